"""A text file or a workbook as sheets of text, before anything in them has a meaning."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from eigenrank.messages.errors import InputError, did_you_mean, listed
from eigenrank.spec.source import Source

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# A header is looked for in so many rows.
HEAD_ROWS = 100
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030", "cp1252"]
_DELIMITERS = {",": ",", ";": ";", "tab": "\t", "|": "|"}


@dataclass(frozen=True)
class Body:
    """The columns below a header, which cells a workbook stored as numbers, and which lines fell short."""

    columns: list[pa.Array]
    typed: list[NDArray[np.bool_]]
    short: NDArray[np.bool_]


@dataclass(frozen=True)
class Sheet:
    """A workbook's sheet, or a text file as one delimiter splits it. `below(k)` reads what follows row k."""

    name: str
    head: list[list[str]]
    below: Callable[[int], Body]


def read_sheets(source: Source) -> list[Sheet]:
    try:
        return _workbook(source) if source.path.suffix.lower() in WORKBOOKS else _text_file(source)
    except (CalamineError, csv.Error) as error:
        raise InputError(
            f"{source.path} cannot be read: {error}. Save it again as .xlsx or CSV, with no password."
        ) from None


def _text_file(source: Source) -> list[Sheet]:
    data = source.path.read_bytes()
    encoding = (
        source.encoding
        or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    )
    try:
        text = data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{source.path} is not text in {error.encoding}, at byte {error.start:,}. "
            "Save it as UTF-8, or set source.encoding."
        ) from None
    rows = max(HEAD_ROWS, source.header_row or 0)
    sheets = []
    for name in [source.delimiter] if source.delimiter else _DELIMITERS:
        head = list(islice(_records(text[:2_000_000], _DELIMITERS[name]), rows))
        sheets.append(Sheet(name, head, partial(_lines_below, text, _DELIMITERS[name], head, source.path)))
    return sheets


def _records(text: str, delimiter: str) -> Iterable[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def _lines_below(text: str, delimiter: str, head: list[list[str]], path: Path, header: int) -> Body:
    """Arrow parses the lines that are as wide as the header, and hands over the others."""
    width = len(head[header])
    ragged = dict[int, list[str]]()

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = next(iter(_records(row.text, delimiter)), [])
        return "skip"

    names = [str(k) for k in range(width)]
    data = text.encode() + b"\n"
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(use_threads=False, column_names=names, block_size=1 << 24),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    short = np.zeros(len(table) + len(ragged), dtype=bool)
    for number, cells in ragged.items():
        if number > header and (
            any(cell.strip() for cell in cells[width:]) or any("\n" in cell for cell in cells)
        ):
            raise InputError(
                f"{path.name}, row {number + 1} has {len(cells)} cells, and the header {width}. "
                f'Put quotes around a cell that has "{delimiter}" in it, and close every quote.'
            )
        short[number] = True
    if ragged:
        padded = [[*cells, *[""] * width][:width] for cells in ragged.values()]
        table = pa.concat_tables([table, pa.table(list(zip(*padded, strict=True)), names)])
        table = table.take(np.argsort(np.concatenate([np.flatnonzero(~short), list(ragged)])))
    columns = [column[header + 1 :].combine_chunks() for column in table.columns]
    return Body(columns, [np.zeros(len(columns[0]), dtype=bool)] * width, short[header + 1 :])


def _workbook(source: Source) -> list[Sheet]:
    sheets = []
    with CalamineWorkbook.from_filelike(io.BytesIO(source.path.read_bytes())) as book:
        if source.sheet and source.sheet not in book.sheet_names:
            raise InputError(
                f"{source.path} has no sheet "
                f'"{source.sheet}".{did_you_mean(source.sheet, book.sheet_names)} Correct source.sheet. '
                f"It has: {listed(book.sheet_names)}."
            )
        visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        for name in [source.sheet] if source.sheet else visible:
            sheet = book.get_sheet_by_name(name, load_merged_cells=source.path.suffix.lower() != ".ods")
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
            # A cell that is merged downwards, such as a region, holds for each of its rows.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            head = [list(map(_as_text, row)) for row in rows[: max(HEAD_ROWS, source.header_row or 0)]]
            sheets.append(Sheet(name, head, partial(_rows_below, rows)))
    return sheets


def _rows_below(rows: Sequence[Sequence[object]], header: int) -> Body:
    columns = [column[1:] for column in zip_longest(*rows[header:], fillvalue="")]
    return Body(
        [pa.array(list(map(_as_text, column)), pa.string()) for column in columns],
        [np.array([type(cell) in (float, int) for cell in column], dtype=bool) for column in columns],
        np.zeros(len(rows) - header - 1, dtype=bool),
    )


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return str(int(cell))
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, date) else str(cell)


def percent_columns(path: Path, sheet: str, header: int) -> set[int]:
    """The columns whose first numbers an xlsx file shows as percentages. Calamine reads no formats."""
    import openpyxl

    lean = Counter[int]()
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
            book[sheet].reset_dimensions()
            for cell in chain.from_iterable(book[sheet].iter_rows(header + 2, header + HEAD_ROWS)):
                if isinstance(cell.value, int | float):
                    # In quotes or after a backslash, the sign is only text.
                    lean[cell.column - 1] += 1 if "%" in re.sub(r'".*?"|\\.', "", cell.number_format) else -1
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: its cell formats cannot be read: {error}. Save it again as .xlsx."
        ) from None
    return {column for column, balance in lean.items() if balance > 0}
