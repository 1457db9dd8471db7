"""Find the table in a file: its sheet, its header, its end, and the numbers and dates in it."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenrank.messages.errors import InputError, listed
from eigenrank.sources.names import TOTAL, fold_name
from eigenrank.sources.sheets import WORKBOOKS, Sheet, percent_columns, read_sheets
from eigenrank.sources.wanted import WantedColumns
from eigenrank.sources.written_dates import iso_dates
from eigenrank.sources.written_numbers import WrittenNumbers, decimal_mark
from eigenrank.spec.source import Source

_NUMBER = re.compile(r"\W*\d[\d\W]*")
_NOTE = re.compile(
    r"(?i)[:：]|^[#*※(（\x1a]|^(?:notes?|sources?|generated|exported|end of)\b|^(?:注|备注|说明|数据来源)"
)


@dataclass(frozen=True)
class FileTable:
    """The table found in a file.

    `rows` are its rows' places in the file, from 0. `ignored` has the notes and totals left out, by row.
    """

    table: pa.Table
    rows: NDArray[np.intp]
    ignored: dict[int, str]
    sheet: str | None
    has_percentages: bool


def read_file(source: Source, wanted: WantedColumns) -> FileTable:
    sheets = read_sheets(source)
    is_workbook = source.path.suffix.lower() in WORKBOOKS
    sheet, header = _find_header(sheets, source, wanted, is_workbook)
    body = sheet.below(header)
    columns = [pc.utf8_trim_whitespace(column) for column in body.columns]
    names = [" ".join(name.split()) for name in sheet.head[header]]
    keys = [k for k, name in enumerate(names) if fold_name(name) in map(fold_name, wanted.keys)]
    kept, ignored = _data_rows(columns, body.short, keys or [0])
    chosen = wanted.among(names)
    in_percent = (
        percent_columns(source.path, sheet.name, header) if _formats_matter(source, wanted) else set()
    )
    cells = {k: columns[k] if kept.all() else columns[k].filter(kept) for k in chosen}
    numbers = {
        k: WrittenNumbers(names[k], cells[k], body.typed[k][kept], k in in_percent)
        for k in chosen
        if wanted.may_be_number(names[k])
    }
    try:
        cells |= _read_numbers(
            numbers, source, wanted, "." if not is_workbook and sheet.name == "," else None
        )
        for k in chosen:
            if k not in numbers:
                # Excel is told to keep an id's zeros by ="007".
                cells[k] = pc.replace_substring_regex(cells[k], '^="(.*)"$', r"\1")
                cells[k] = pc.replace_substring(cells[k], "\N{NO-BREAK SPACE}", " ")
            if fold_name(names[k]) == fold_name(wanted.time or ""):
                cells[k] = iso_dates(names[k], cells[k], source.date_order)
    except InputError as error:
        raise InputError(f"{source.origin}: {error}") from None
    table = pa.table(list(cells.values()), [names[k] for k in chosen])
    by_row = {header + 1 + row: text for row, text in ignored.items()}
    return FileTable(
        table,
        header + 1 + np.flatnonzero(kept),
        by_row,
        sheet.name if is_workbook and len(sheets) > 1 else None,
        any(each.has_percent for each in numbers.values()),
    )


def _formats_matter(source: Source, wanted: WantedColumns) -> bool:
    """Whether a cell shown as 95% could be meant as 95: by the spec, or by one that is yet to be drafted."""
    in_doubt = not source.percent and bool(wanted.compared_above_one or not wanted.columns)
    return source.path.suffix.lower() in (".xlsx", ".xlsm") and (in_doubt or source.percent == "points")


def _find_header(
    sheets: list[Sheet], source: Source, wanted: WantedColumns, is_workbook: bool
) -> tuple[Sheet, int]:
    """The first row that names the most of the spec's columns; or else the first that is about the widest."""
    sought = set(map(fold_name, wanted.columns))
    candidates = []
    for sheet in sheets:
        widths = [sum(bool(cell.strip()) for cell in row) for row in sheet.head]
        rows = [row for row, width in enumerate(widths) if width and source.header_row in (None, row + 1)]
        if rows:
            usual = float(np.percentile([width for width in widths if width], 75, method="higher"))
            named = {row: len(sought & set(map(fold_name, sheet.head[row]))) for row in rows}
            header = max(rows, key=lambda row: (named[row], widths[row] > 0.6 * usual, -row))
            size = widths[header] * sum(width > 1 for width in widths[header:])
            candidates.append((named[header], size, sheet, header))
    if not candidates:
        raise InputError(
            f"{source.path} has no "
            f"header{f' in row {source.header_row}' if source.header_row else ''}. Check the file."
        )
    complete = [sheet.name for named, _, sheet, _ in candidates if sought and named == len(sought)]
    if is_workbook and len(complete) > 1:
        raise InputError(
            f"{source.origin}: sheets {listed(complete)} all have the spec's columns. "
            "Choose one with source.sheet."
        )
    return max(candidates, key=lambda candidate: candidate[:2])[2:]


def _data_rows(
    columns: list[pa.Array], short: NDArray[np.bool_], keys: list[int]
) -> tuple[NDArray[np.bool_], dict[int, str]]:
    """All but empty rows, units, notes below the table, and totals that belong to no entity or period."""
    filled = np.array([np.asarray(pc.binary_length(column)) > 0 for column in columns])
    counts = filled.sum(axis=0)
    keyed = np.asarray(filled[keys].all(axis=0))
    kept = counts > 0
    ignored = {}

    def cells(row: int) -> list[str]:
        return [column[row].as_py() for column in columns if column[row].as_py()]

    for row in np.flatnonzero(kept & ~keyed).tolist():
        if pc.any(pc.match_substring_regex(pa.array(cells(row)), TOTAL)).as_py():
            kept[row] = False
            ignored[row] = " ".join(cells(row))
    # A row of units follows the header, names no entity, and has no number.
    if len(kept) > 1 and kept[0] and not keyed[0] and not any(map(_NUMBER.fullmatch, cells(0))):
        kept[0] = False
        ignored[0] = " ".join(cells(0))
    # Below the last row that has a number in it, a row is an entity with no values unless it looks otherwise.
    below: list[int] = []
    for row in np.flatnonzero(kept)[::-1].tolist():
        texts = cells(row)
        if any(map(_NUMBER.fullmatch, texts[1:])) and not (
            _NOTE.search(texts[0]) and 2 * len(texts) <= len(columns)
        ):
            break
        below.insert(0, row)
    is_note = False
    for row in below if len(below) < kept.sum() else ():
        is_note = is_note or bool(
            short[row] or not keyed[row] or not counts[row - 1] or _NOTE.search(cells(row)[0])
        )
        if is_note:
            kept[row] = False
            ignored[row] = " ".join(cells(row))
    return kept, ignored


def _read_numbers(
    columns: dict[int, WrittenNumbers], source: Source, wanted: WantedColumns, usual: str | None
) -> dict[int, pa.Array]:
    """A column that need not be numbers is read as such only if most of it is."""
    required = set(map(fold_name, wanted.numbers))
    in_file = {
        mark
        for column in columns.values()
        if not required or fold_name(column.name) in required
        for mark in column.marks
    }
    read = {}
    for k, column in columns.items():
        if (
            column.has_percent
            and not source.percent
            and fold_name(column.name) in map(fold_name, wanted.compared_above_one)
        ):
            raise InputError(
                f'Column "{column.name}" has percentages, and the spec compares it with a number above 1. '
                "Set source.percent to points (12% is 12) or fraction (12% is 0.12)."
            )
        try:
            numbers = column.read(source.decimal or decimal_mark(column, in_file, usual), source.percent)
        except InputError:
            if fold_name(column.name) in required:
                raise
            continue
        if fold_name(column.name) in required or numbers.type == pa.float64() or _mostly_numbers(numbers):
            read[k] = numbers
    return read


def _mostly_numbers(cells: pa.Array) -> bool:
    return bool(pc.mean(pc.match_substring_regex(cells, r"^[-+\d.e]+$")).as_py() > 0.5)
