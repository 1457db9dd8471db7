"""Run the spec's `columns` and `where`: on rows that have been read, or within a large source."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from eigenrank.messages.errors import InputError, did_you_mean, listed
from eigenrank.messages.findings import Finding
from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.table import with_columns
from eigenrank.schemas.text import to_arrow
from eigenrank.sources.connections import Connection, identifier, literal, scratch_cursor
from eigenrank.sources.cross_table import REARRANGED
from eigenrank.sources.databases import with_plain_type
from eigenrank.sources.derivation import Derivation, Step
from eigenrank.sources.expressions import AS_TEXT, TO_CAST, TO_MATCH, UnclearValueError
from eigenrank.sources.markers import without_markers
from eigenrank.sources.names import fold_name
from eigenrank.sources.text_values import TextValues, is_number_or_date, read_texts
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job

_PLAIN_VALUE = re.compile(r"-?\d+(?:\.\d+)?|\d{4}-\d\d-\d\d(?:[ T].*)?")
# Or else 0 / 0 would be NaN, which is greater than any limit.
STRICT_ARITHMETIC = "SET SESSION ieee_floating_point_ops = false"
_MOST_LISTED = 8
_NOT_FINITE = "the result is no finite number"


@dataclass(frozen=True)
class Input:
    """A column of the source, as an expression sees it.

    `sql` gives its cells. If those are text, `read` tells what they stand for, and `plain` is the SQL for
    that.
    """

    sql: str
    read: Callable[[], TextValues | None] | None = None
    plain: str = ""

    @cached_property
    def values(self) -> TextValues | None:
        return self.read() if self.read else None

    def as_used(self, use: str, compared_with: list[str]) -> str:
        """The SQL for one use of the column, given the texts that it is compared with.

        Numbers and dates that were written as text stay text where they are searched, or compared with a
        word.
        """
        if use == AS_TEXT:
            return self.sql if self.read else f"CAST({self.sql} AS VARCHAR)"
        if self.read and not self.values:
            return self.sql
        unlike = [each for each in compared_with if not _PLAIN_VALUE.fullmatch(each)]
        if written := next(filter(is_number_or_date, unlike), None):
            raise UnclearValueError(written)
        if unlike or not self.values or (use == TO_MATCH and compared_with and self.values.unread):
            return self.sql
        return self.plain if use == TO_CAST else f"CAST({self.plain} AS {self.values.sql_type})"


def sql_of(step: Step, inputs: Mapping[str, Input], columns: Mapping[str, str]) -> str:
    """A step's SQL. `inputs`, and the `columns` of the earlier steps, are by their folded names."""

    def resolve(name: str, use: str, compared_with: list[str]) -> str:
        key = fold_name(name)
        return (Input(columns[key]) if key in step.uses else inputs[key]).as_used(use, compared_with)

    return step.expression.to_sql(resolve)


def run_step(relation: duckdb.DuckDBPyRelation, step: Step, sql: str, alias: str) -> duckdb.DuckDBPyRelation:
    """The relation with a step's result as one more column."""
    relation = relation.project(f"*, {sql} AS {alias}")
    kind = str(relation.types[-1])
    if not step.name and kind != "BOOLEAN":
        raise step.expression.error("It must be true or false for each row, as in amount > 0.")
    if kind == "INTERVAL":
        raise step.expression.error(
            "It gives a length of time. Count its days with date_diff('day', FROM, TO)."
        )
    result = with_plain_type(alias, kind, is_key=False)
    if kind in ("DOUBLE", "FLOAT"):
        result = f"CASE WHEN NOT isfinite({alias}) THEN error({literal(_NOT_FINITE)}) ELSE {alias} END"
    return relation.project(f"* REPLACE ({result} AS {alias})")


def ratings_in(column: str, spec: Job) -> Mapping[str, float] | None:
    """The ratings of an indicator or a gate that is read from this column."""
    if not isinstance(spec, Spec):
        return None
    names = [name for name, own in spec.measures.items() if own == column]
    return next(filter(None, map(spec.ratings_of, names)), None)


def derive(
    rows: pd.DataFrame, derivation: Derivation, spec: Job, origin: str, findings: Findings | None = None
) -> pd.DataFrame:
    """The rows that `where` keeps, with the columns that are worked out. They keep their index."""
    if not derivation:
        return rows
    names = _find_inputs(rows, derivation, origin)
    cells = (
        without_markers(rows[list(names.values())], names.values(), spec) if isinstance(spec, Spec) else rows
    )
    arrays: dict[str, Any] = {"place": np.arange(len(rows))}
    inputs = {
        key: _as_input(cells[name], f"input_{k}", arrays, spec) for k, (key, name) in enumerate(names.items())
    }
    steps = derivation.steps
    columns = {fold_name(step.name): f"result_{k}" for k, step in enumerate(steps)}
    try:
        queries = [sql_of(step, inputs, columns) for step in steps]
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    table = pa.table(arrays)
    with scratch_cursor() as cursor:
        cursor.execute(f"SET TimeZone = {literal(spec.timezone or 'UTC')}; {STRICT_ARITHMETIC}")
        for step, sql, alias in zip(steps, queries, columns.values(), strict=True):
            result = _result_of(step, sql, table, cursor, _Places(rows, names, inputs, spec, origin))
            table = table.append_column(alias, result) if step.name else table.filter(result)
            if findings is not None and not step.name and result.null_count:
                findings.add(Finding.UNDECIDED_ROWS, count=result.null_count)
    if not len(table) and len(rows) and derivation.where:
        raise InputError(f"{origin}: no row is left by {derivation.where.expression}. Correct it.")
    rows = rows if len(table) == len(rows) else rows.take(table["place"].to_numpy())
    made = {
        step.name: pd.arrays.ArrowExtensionArray(table[columns[key]])
        for key, step in derivation.columns.items()
    }
    hidden = [name for name in rows.columns if derivation.makes(str(name))]
    return with_columns(rows.drop(columns=hidden), made)


def _find_inputs(rows: pd.DataFrame, derivation: Derivation, origin: str) -> dict[str, str]:
    """The source's spelling of each input, by its folded name."""
    known = [str(name) for name in rows.columns]
    found = {}
    for step in derivation.steps:
        for name in step.inputs:
            alike = [each for each in known if fold_name(each) == fold_name(name)]
            if len(matches := [each for each in alike if each == name] or alike) > 1:
                raise InputError(
                    f'{origin}: {len(matches)} columns are called "{name}".',
                    [str(step.expression)],
                    "Rename one.",
                )
            if not matches:
                hint = (
                    " It is worked out only further down."
                    if derivation.makes(name) and name != step.name
                    else did_you_mean(name, known)
                )
                fix = f"A text goes in 'single' quotes. The columns are: {listed(known, 40)}."
                raise InputError(f'{origin} has no column "{name}".{hint}', [str(step.expression)], fix)
            found[fold_name(name)] = matches[0]
    return found


def _as_input(column: "pd.Series[Any]", alias: str, arrays: dict[str, Any], spec: Job) -> Input:
    """Add a column to `arrays`, and return it as an input. Its texts are parsed only if that is needed."""
    ratings = ratings_in(str(column.name), spec)
    if column.dtype.kind in "biufM" and not ratings:
        cells = to_arrow(column)
        if pa.types.is_floating(cells.type):
            cells = _as_whole_numbers(column.to_numpy(np.float64, na_value=np.nan))
        arrays[alias] = (
            cells.cast(pa.int64()) if pa.types.is_integer(cells.type) and cells.type.bit_width < 64 else cells
        )
        return Input(alias)
    arrays[alias] = to_arrow(texts := as_text(column))

    def read() -> TextValues | None:
        codes, distinct = pd.factorize(texts)
        if values := read_texts(str(column.name), distinct.tolist(), ratings, spec.source):
            arrays[f"plain_{alias}"] = pa.array(values.plain, pa.string()).take(
                pa.array(codes, mask=codes < 0)
            )
        return values

    return Input(alias, read, f"plain_{alias}")


def _as_whole_numbers(numbers: Any) -> pa.Array:
    """The numbers as integers if all are small and whole, since make_date and the like refuse floats."""
    cells = pa.array(numbers, from_pandas=True)
    known = numbers[~np.isnan(numbers)]
    return (
        cells.cast(pa.int64()) if (np.abs(known) < 1e6).all() and (known == np.rint(known)).all() else cells
    )


@dataclass(frozen=True)
class _Places:
    """The rows that a step ran on, with all that an error needs to name a cell and suggest a fix."""

    rows: pd.DataFrame
    names: Mapping[str, str]
    inputs: Mapping[str, Input]
    spec: Job
    origin: str

    def describe(self, place: int, step: Step) -> Iterator[str]:
        row = self.rows.iloc[place]
        if self.rows.index.name != REARRANGED:
            yield f"row {self.rows.index[place] + 1}"
        keys = self.spec.key_columns if isinstance(self.spec, Spec) else []
        for name in dict.fromkeys([*keys, *(self.names[fold_name(each)] for each in step.inputs)]):
            if name in row:
                yield f'{name} "{"" if pd.isna(row[name]) else row[name]!s:.60}"'

    def way_to_no_value(self, place: int, step: Step) -> str:
        """Advice on what to write so that the failing row, and those like it, get no value instead."""
        for key in map(fold_name, step.inputs):
            name, values = self.names[key], self.inputs[key].values
            if not values or str(self.rows[name].iloc[place]).strip() not in values.unread:
                continue
            if len(values.unread) > _MOST_LISTED or not isinstance(self.spec, Spec):
                return f"use TRY_CAST({identifier(name)} AS {'DATE' if values.is_date else 'DOUBLE'})."
            return f"write missing_values: {json.dumps({name: sorted(values.unread)}, ensure_ascii=False)}"
        return "divide by nullif(DIVISOR, 0), or put TRY(...) around the part that fails."


def _result_of(step: Step, sql: str, table: pa.Table, cursor: Connection, places: _Places) -> pa.ChunkedArray:
    """Run a step on the table, and return its column. An error names the first row that fails."""

    def run(part: pa.Table) -> pa.ChunkedArray:
        return run_step(cursor.from_arrow(part), step, sql, "result").project("result").to_arrow_table()[0]

    def cause_in(part: pa.Table) -> str:
        try:
            run(part)
        except duckdb.Error as error:
            return re.split(
                r"\n| when casting from source column| in expression ", str(error).partition("Error: ")[2]
            )[0].rstrip(". ")
        return ""

    try:
        return run(table)
    except duckdb.Error:
        if cause := cause_in(table[:0]):
            raise step.expression.error(f"{cause}.") from None
    # DuckDB does not say which row it failed on, so halve them until one is left.
    while len(table) > 1:
        half = len(table) // 2
        table = table[:half] if cause_in(table[:half]) else table[half:]
    place = table["place"][0].as_py()
    where = ", ".join(places.describe(place, step))
    raise InputError(
        f"{places.origin}: a row cannot be used in {step.expression}",
        [where, f"{cause_in(table)}."],
        "Correct the cell, or leave its row out with where. To get no value there instead, "
        + places.way_to_no_value(place, step),
    )
