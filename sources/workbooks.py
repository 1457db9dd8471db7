"""A workbook as sheets of text. Only the sheets that are used are read beyond their heads."""

import io
import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from eigenrank.messages.errors import InputError, did_you_mean, listed
from eigenrank.sources.cell_formats import (
    XLSX,
    percent_cells,
    streamed_sheet,
    unstored_formulas,
    workbook_format,
)
from eigenrank.sources.sheets import HEAD_ROWS, UNSTORED, Body, Sheet
from eigenrank.spec.source import Source

MAX_CELLS = 50_000_000
# Gives a sheet's first rows, or all of them, each as wide as the others.
_Rows = Callable[[int | None], list[list[Any]]]


def workbook_sheets(source: Source) -> list[Sheet]:
    """The sheets that the source names, or else the visible ones."""
    path, sheets = source.path, []
    named = source.sheets or ([source.sheet] if source.sheet else [])
    with CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes())) as book:
        for name in (name for name in named if name not in book.sheet_names):
            raise InputError(
                f'{path} has no sheet "{name}".{did_you_mean(name, book.sheet_names)} Correct source.sheet. '
                f"It has: {listed(book.sheet_names)}."
            )
        has_stray_cell = _has_stray_cell(path)
        for name in named or [e.name for e in book.sheets_metadata if e.visible == SheetVisibleEnum.Visible]:
            streamed = streamed_sheet(path, name) if has_stray_cell else None
            rows: _Rows
            if streamed and _is_mostly_empty(streamed.max_row or 0, streamed.max_column or 0, path):
                rows = partial(_filled_rows, streamed, path)
            else:
                has_merges = path.suffix.lower() != ".ods"
                sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
                rows = partial(_all_rows, sheet, sheet.merged_cell_ranges if has_merges else [], path)
            head = [list(map(_as_text, row)) for row in rows(HEAD_ROWS + (source.header_row or 0))]
            sheets.append(Sheet(name, head, partial(_rows_below, rows, path, name)))
    return sheets


def _is_mostly_empty(height: int, width: int, path: Path) -> bool:
    """Whether a sheet has more cells than its file has bytes, so that most must be empty."""
    return height * width > max(path.stat().st_size, 1_000_000)


def _has_stray_cell(path: Path) -> bool:
    """Whether a sheet reaches far beyond its table. Calamine takes memory for all of that area."""
    if workbook_format(path) not in XLSX or not is_zipfile(path):
        return False
    with ZipFile(path) as book:
        starts = b"".join(book.open(each).read(2_000) for each in book.namelist() if "worksheets/" in each)
    corners = re.findall(rb'dimension ref="\w+:([A-Z]+)(\d+)"', starts)
    return any(_is_mostly_empty(int(row), 26 ** len(letters), path) for letters, row in corners)


def _check_area(height: int, width: int, path: Path, sheet: str) -> None:
    if height * width > MAX_CELLS:
        raise InputError(
            f"{path.name}, sheet {sheet}: {height:,} rows of {width:,} cells are past the limit of "
            f"{MAX_CELLS:,} cells. Delete what lies outside the table, or save it as CSV."
        )


def _all_rows(sheet: CalamineSheet, merged: Sequence[Any], path: Path, count: int | None) -> list[list[Any]]:
    """A sheet's first `count` rows, or all of them, as Calamine reads them."""
    if count is None:
        _check_area(sheet.total_height, sheet.total_width, path, sheet.name)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, nrows=count)
    # A cell that is merged downwards, such as a region, holds for each of its rows.
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _filled_rows(sheet: Any, path: Path, count: int | None) -> list[list[Any]]:
    """A streamed sheet's rows, up to the last row and column that show something."""
    sheet.reset_dimensions()
    filled = {
        (top, left): cell
        for top, row in enumerate(sheet.iter_rows(max_row=count, values_only=True))
        for left, cell in enumerate(row)
        if cell is not None and str(cell).strip()
    }
    height, width = (max((place[axis] for place in filled), default=-1) + 1 for axis in (0, 1))
    _check_area(height, width, path, sheet.title)
    return [[filled.get((top, left), "") for left in range(width)] for top in range(height)]


def _rows_below(read: _Rows, path: Path, sheet: str, header: range) -> Body:
    """The body below a header: its cells as text, and the kind of each."""
    rows = read(None)
    columns = [column[header.stop :] for column in zip(*rows, strict=True)]
    typed = np.array([[type(cell) in (float, int) for cell in column] for column in columns], dtype=np.int8).T
    shown = percent_cells(path, sheet, (len(rows), len(columns)))[header.stop :]
    unstored = unstored_formulas(path, sheet, (len(rows), len(columns)))[header.stop :]
    return Body(
        [pa.array(list(map(_as_text, column)), pa.string()) for column in columns],
        np.zeros(len(typed), dtype=bool),
        np.where(unstored, UNSTORED, typed + typed * shown).astype(np.int8),
    )


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18:
        return str(int(cell))
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, date) else str(cell)
