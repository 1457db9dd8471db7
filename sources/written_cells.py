"""Read the numbers and dates in a tidy table of text."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenrank.messages.errors import InputError
from eigenrank.schemas.coercion import NO_VALUE
from eigenrank.schemas.text import to_arrow
from eigenrank.sources.cross_table import TidyTable
from eigenrank.sources.names import fold_name
from eigenrank.sources.sheets import NUMBER, PERCENTAGE
from eigenrank.sources.wanted import WantedColumns
from eigenrank.sources.written_dates import iso_dates
from eigenrank.sources.written_numbers import (
    WrittenNumbers,
    are_numbers,
    decimal_mark,
    has_codes,
    without_unit,
)
from eigenrank.spec.source import Source


def read_written(
    table: TidyTable, source: Source, wanted: WantedColumns, usual: str | None
) -> tuple[pa.Table, bool]:
    """The wanted columns, and whether any has percentages. `usual` is the file's usual decimal mark."""
    names = list(table.cells.columns)
    cells = {k: _texts(table.cells.iloc[:, k]) for k in wanted.among(names)}
    label = value = None
    if wanted.long:
        positions = {fold_name(names[k]): k for k in cells}
        label = positions.get(fold_name(wanted.long.indicator))
        value = positions.get(fold_name(wanted.long.value))

    def written(k: int, name: str, rows: NDArray[np.intp] | None = None) -> WrittenNumbers:
        kinds = np.zeros(len(cells[k]), np.int8) if table.kinds is None else table.kinds[:, k]
        own, kinds = (cells[k], kinds) if rows is None else (cells[k].take(rows), kinds[rows])
        own = without_unit(own) if wanted.is_survey or name in wanted.numbers else own
        return WrittenNumbers(name, own, kinds >= NUMBER, kinds == PERCENTAGE)

    numbers = {k: written(k, names[k]) for k in cells if wanted.may_be_number(names[k]) and k != value}
    # Each indicator of a long table has its own units and marks, so it is read as a column of its own.
    groups: dict[int, NDArray[np.intp]] = {}
    if label is not None and value is not None:
        labels = pd.Series(cells[label], dtype=pd.ArrowDtype(pa.string()))
        sought = set(map(fold_name, (*wanted.numbers, *wanted.derivation.inputs))) - set(
            map(fold_name, wanted.texts)
        )
        for name, rows in labels.groupby(labels).indices.items():
            if wanted.is_survey or fold_name(str(name)) in sought:
                key = len(names) + len(groups)
                groups[key] = np.asarray(rows)
                numbers[key] = written(value, str(name), groups[key])
    try:
        read = _read_numbers(numbers, source, wanted, usual)
    except InputError as error:
        raise InputError(f"{source.origin}: {error}") from None
    for k in cells.keys() - numbers.keys() - {value}:
        cells[k] = _read_names(names[k], cells[k], source, wanted)
    if value is not None and groups:
        cells[value] = _merged(
            cells[value], [(rows, read.get(k, numbers[k].cells)) for k, rows in groups.items()]
        )
    columns = [read.get(k, column) for k, column in cells.items()]
    return pa.table(columns, [names[k] for k in cells]), any(each.has_percent for each in numbers.values())


def _read_names(name: str, cells: pa.Array, source: Source, wanted: WantedColumns) -> pa.Array:
    """A column of trimmed text that is no number; if it is the time, with its dates in ISO form."""
    # Excel is told to keep an id's zeros by ="007".
    if pc.any(pc.starts_with(cells, '="')).as_py():
        cells = pc.replace_substring_regex(cells, '^="(.*)"$', r"\1")
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.replace_substring(cells, "\N{NO-BREAK SPACE}", " ")
    try:
        is_time = fold_name(name) == fold_name(wanted.time or "")
        if not is_time:
            return cells
        return iso_dates(name, pc.replace_substring_regex(cells, r"^(\d{4})\.0$", r"\1"), source.date_order)
    except InputError as error:
        raise InputError(f"{source.origin}: {error}") from None


def _texts(column: "pd.Series[str]") -> pa.Array:
    return to_arrow(column).cast(pa.string()).combine_chunks().fill_null("")


def _merged(column: pa.Array, pieces: list[tuple[NDArray[np.intp], pa.Array]]) -> pa.Array:
    """The column with these rows replaced: numbers if all of it is, and text otherwise."""
    rows = np.concatenate([each for each, _ in pieces])
    is_numbers = len(rows) == len(column) and all(each.type == pa.float64() for _, each in pieces)
    arrays = [each if is_numbers else each.cast(pa.string()) for _, each in pieces]
    order = len(rows) + np.arange(len(column))
    order[rows] = np.arange(len(rows))
    return pa.concat_arrays(arrays if is_numbers else [*arrays, column]).take(order)


def _read_numbers(
    columns: dict[int, WrittenNumbers], source: Source, wanted: WantedColumns, usual: str | None
) -> dict[int, pa.Array]:
    """The columns that are read as numbers: those that must be, and any other that mostly is."""
    required = set(map(fold_name, wanted.numbers))
    in_file = {
        mark
        for column in columns.values()
        if not required or fold_name(column.name) in (*required, *map(fold_name, wanted.derivation.inputs))
        for mark in column.marks
    }
    read, inputs = {}, set(map(fold_name, wanted.derivation.inputs)) - required
    for k, column in columns.items():
        is_input = fold_name(column.name) in inputs
        if is_input and not _is_for_numbers(column.cells):
            continue
        is_compared = fold_name(column.name) in map(fold_name, wanted.compared_above_one)
        if is_compared and source.path.suffix.lower() == ".xlsb" and _may_be_fractions(column):
            raise InputError(
                f'Column "{column.name}" may be shown as percentages, and the spec compares it with a number '
                "above 1. The formats of xlsb cannot be read: save it as .xlsx."
            )
        if is_compared and column.has_percent and not source.percent:
            raise InputError(
                f'Column "{column.name}" has percentages, and the spec compares it with a number above 1. '
                "Set source.percent to points (12% is 12) or fraction (12% is 0.12)."
            )
        try:
            numbers = column.read(source.decimal or decimal_mark(column, in_file, usual), source.percent)
        except InputError:
            if fold_name(column.name) in required or is_input:
                raise
            continue
        if (
            fold_name(column.name) in required
            or is_input
            or numbers.type == pa.float64()
            or are_numbers(numbers.drop_null()).mean() > 0.5
        ):
            read[k] = numbers
    return read


def _may_be_fractions(column: WrittenNumbers) -> bool:
    """Whether all of a workbook column's numbers lie between −1 and 1."""
    return bool(
        column.typed.any() and (np.abs(column.cells.filter(column.typed).cast(pa.float64())) <= 1).all()
    )


def _is_for_numbers(cells: pa.Array) -> bool:
    """Whether an expression's input is read as numbers here, where the file's own conventions are known."""
    distinct = cells.unique()
    filled = distinct.filter(pc.invert(pc.match_substring_regex(distinct, NO_VALUE)))
    return bool(2 * are_numbers(filled).sum() >= len(filled)) and not has_codes(filled)
