"""Find the tables in a file: their sheets, headers, titles and ends."""

import csv
import re
from collections.abc import Collection, Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from python_calamine import CalamineError

from eigenrank.messages.errors import InputError, listed
from eigenrank.sources.cell_formats import workbook_format
from eigenrank.sources.names import TOTAL, fold_name
from eigenrank.sources.parts import Part, column_names, packed_names, unambiguous, with_letters
from eigenrank.sources.sheets import HEAD_ROWS, UNSTORED, Body, Sheet, text_sheets
from eigenrank.sources.summary_names import SUMMARY
from eigenrank.sources.wanted import WantedColumns
from eigenrank.sources.workbooks import workbook_sheets
from eigenrank.sources.written_numbers import are_numbers
from eigenrank.sources.written_periods import ANY_DATE, names_period, period_in
from eigenrank.spec.layout import Layout
from eigenrank.spec.source import Source

_MOST_NOTES = 500
_STATISTICS = ("Sum", "Count", "Avg", "Average", "Min", "Max", "Unique Count")
_CLOCK_TIME = re.compile(r"\d.*\d:\d\d")
# A row that begins with a time is one of readings, even if it has none.
_TIME_ALONE = re.compile(r"[\d/.-]{8,10}[ T]\d\d?:\d\d[\d:.+Z -]*(?:[AP]M)?")
_NOTE = re.compile(
    r"(?i)[:：]|^[#*※(（\x1a]|^\d\) |^(?:notes?|sources?|generated|exported|end of)\b|^(?:注|备注"
    r"|说明|数据来源)"
)


def read_sheets(source: Source) -> list[Sheet]:
    """A workbook's sheets; or a text file as one sheet for each delimiter that it may have."""
    try:
        return workbook_sheets(source) if workbook_format(source.path) else text_sheets(source)
    except (CalamineError, csv.Error) as error:
        raise InputError(
            f"{source.path} cannot be read: {error}. Save it again as .xlsx or CSV, with no password."
        ) from None


def read_file(source: Source, wanted: WantedColumns) -> list[Part]:
    """The table of a text file or a workbook, or of each sheet that the spec asks for."""
    sheets, layout = read_sheets(source), wanted.layout or Layout()
    choices = [sheets]
    if sheets and sheets[0].tab and (source.sheets or layout.sheet):
        if layout.sheet == "period" and not source.sheets:
            sheets = [each for each in sheets if period_in(each.name)] or sheets
        choices = [[each] for each in sheets if source.sheets or any(map(any, each.head))]
    return [read_table(*find_header(each, source, wanted), source, wanted) for each in choices]


def read_table(sheet: Sheet, top: int, source: Source, wanted: WantedColumns) -> Part:
    """The table whose header begins in row `top` of the sheet."""
    layout = wanted.layout or Layout()
    place = f"{source.path.name}, sheet {sheet.tab}" if sheet.tab else source.path.name
    rows = range(top, top + (0 if source.header_row == 0 else len(layout.header)))
    body = _up_to_its_end(sheet.below(rows), source.ends_before, place)
    columns = [pc.utf8_trim_whitespace(column) for column in body.columns]
    header = [[*row, *[""] * len(columns)][: len(columns)] for row in sheet.head[top : rows.stop] or [[]]]
    names = with_letters(column_names(header, layout), wanted.columns)
    first = next(
        (k for k, name in enumerate(names) if name or pc.any(pc.not_equal(columns[k], "")).as_py()), 0
    )
    keys = [k for k in _places_of(wanted.keys, names) if k not in _places_of(layout.fill_down, names)]
    kept, ignored = _data_rows(columns, body.short, keys or [first], bool(keys) or not layout.fill_down)
    for row in _statistics_rows(columns[first:]):
        kept[row], ignored[row] = False, " ".join(_cells_in(columns, row))
    if wanted.is_survey and first + 1 < len(columns):
        # The keys are not known yet, but a pivot table's total has no second name.
        rows_without = np.flatnonzero(pc.equal(columns[first + 1], ""))
        is_total = np.asarray(pc.match_substring_regex(columns[first].take(rows_without), SUMMARY))
        kept[rows_without] &= ~(is_total | _are_unnumbered(columns[first:], rows_without))
    # A header may be repeated, on each printed page or over each block.
    for row in np.flatnonzero(np.asarray(pc.equal(columns[first], header[0][first].strip())) & kept).tolist():
        if [column[row].as_py() for column in columns] == [cell.strip() for cell in header[0]]:
            kept[row], ignored[row] = False, " ".join(header[0])
    if body.kinds is not None and (unstored := body.kinds == UNSTORED).any():
        unstored[~kept | np.asarray(pc.match_substring_regex(columns[first], TOTAL))] = False
        used = range(len(names)) if wanted.everything else _places_of(wanted.columns, names)
        _refuse_unstored({names[k]: unstored[:, k] for k in used}, rows.stop, place)
    table = pa.table(columns, list(map(str, range(len(columns)))))
    cells = (table if kept.all() else table.filter(kept)).to_pandas(types_mapper=pd.ArrowDtype)
    # A title may be in the header's own row, as a year in its corner.
    titles = [" ".join(" ".join(row).split()) for row in sheet.head[: rows.stop]]
    title = titles[layout.title_row - 1 : layout.title_row] if layout.title_row else titles[:top]
    return Part(
        place,
        header,
        cells.set_axis(range(len(columns)), axis="columns").set_axis(rows.stop + np.flatnonzero(kept)),
        {
            "file": source.path.stem,
            "section": next(filter(None, titles[:top][::-1]), ""),
            "sheet": sheet.tab,
            "title": next(filter(None, title), ""),
        },
        is_written=True,
        kinds=None if body.kinds is None else body.kinds[kept],
        usual_decimal="." if not sheet.tab and sheet.name == "," else None,
        ignored={rows.stop + row: text for row, text in ignored.items()},
    )


def _places_of(sought: Collection[str], names: list[str]) -> list[int]:
    """The positions of the sought columns among these names, whatever their case and spaces."""
    folded = set(map(fold_name, sought))
    forms = zip(names, unambiguous(names), strict=True)
    return [k for k, each in enumerate(forms) if folded & {*map(fold_name, each)}]


def _up_to_its_end(body: Body, ends_before: str | None, place: str) -> Body:
    """The rows above the one that begins with `ends_before`. Raises if a line of them does not fit."""
    if ends_before:
        cells = (pc.utf8_trim_whitespace(column) for column in body.columns)
        firsts = pc.coalesce(*(pc.if_else(pc.equal(each, ""), None, each) for each in cells))
        if (end := firsts.index(ends_before.strip()).as_py()) < 0:
            raise InputError(
                f'{place}: no row below the header begins with "{ends_before}". Correct source.ends_before.'
            )
        body = body.first(end)
    if body.faults:
        raise InputError(body.faults[min(body.faults)])
    return body


def _refuse_unstored(unstored: dict[str, NDArray[np.bool_]], first_row: int, place: str) -> None:
    """Raise if any of these columns has a formula with no stored value."""
    details = [
        f'column "{name}", from row {first_row + int(rows.argmax()) + 1}'
        for name, rows in unstored.items()
        if rows.any()
    ]
    if details:
        raise InputError(
            f"{place} has formulas with no stored value, as when a program writes a workbook.",
            details,
            "Open it in Excel or LibreOffice, and save it again.",
        )


def find_header(sheets: list[Sheet], source: Source, wanted: WantedColumns) -> tuple[Sheet, int]:
    """The sheet and row of the header: the first to name most of the spec's columns, or else to be wide."""
    # A column that is called by its letter is not in the header.
    sought = {fold_name(name) for name in wanted.columns if not re.search(r"column [A-Z]+\)?$", name)}
    candidates = []
    for sheet in sheets:
        widths = [sum(bool(cell.strip()) for cell in row) for row in sheet.head]
        rows = [row for row, width in enumerate(widths) if width and source.header_row in (None, 0, row + 1)]
        if rows:
            usual = float(np.percentile([width for width in widths if width], 75, method="higher"))
            named = {
                row: len(sought & set(map(fold_name, [*sheet.head[row], *packed_names(sheet.head[row][0])])))
                for row in rows
            }
            header = max(rows, key=lambda row: (named[row], widths[row] > 0.6 * usual, -row))
            # Commas in a title and in decimals split a file of semicolons too, but into fewer numbers.
            numbers = int(are_numbers([cell for row in sheet.head[header:] for cell in row]).sum())
            size = numbers, widths[header] * sum(width > 1 for width in widths[header:])
            candidates.append((named[header], size, sheet, header))
    if not candidates:
        where = f" in row {source.header_row}" if source.header_row else ""
        raise InputError(f"{source.path} has no header{where}. Check the file.")
    complete = [sheet.name for named, _, sheet, _ in candidates if sought and named == len(sought)]
    if sheets[0].tab and len(complete) > 1:
        raise InputError(
            f"{source.origin}: sheets {listed(complete)} all have the spec's columns. "
            "Choose one with source.sheet, or say what they name, as in layout: {sheet: period}."
        )
    return max(candidates, key=lambda candidate: candidate[:2])[2:]


def _cells_in(columns: list[pa.Array], row: int) -> list[str]:
    """The cells of a row that are not empty."""
    return list(filter(None, (column[row].as_py() for column in columns)))


def _statistics_rows(columns: list[pa.Array]) -> Iterator[int]:
    """The rows of a report's totals that give a statistic each, as "Subtotal, Sum" and then "Count" do."""
    if len(columns) > 1:
        is_statistic = pc.is_in(columns[1], pa.array(_STATISTICS))
        previous = None
        for row in np.flatnonzero(is_statistic).tolist():
            name = columns[0][row].as_py()
            if re.search(TOTAL, name) if name else previous == row - 1:
                yield (previous := row)


def _are_unnumbered(columns: list[pa.Array], rows: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Which of these rows have figures, and words where the others are numbered: totals, in any language."""
    found = np.zeros(len(rows), dtype=bool)
    numbers = [cell for cell in columns[0][:HEAD_ROWS].to_pylist() if cell.isdecimal()]
    if numbers[:3] == ["1", "2", "3"]:
        found[:] = pc.match_substring_regex(columns[0].take(rows), r"^\D+$")
        found[found] = [are_numbers(_cells_in(columns, row)).any() for row in rows[found].tolist()]
    return found


def _data_rows(
    columns: list[pa.Array], short: NDArray[np.bool_], keys: list[int], keys_are_filled: bool
) -> tuple[NDArray[np.bool_], dict[int, str]]:
    """Which rows are data, and the text of those that are units, notes, or totals with no key."""
    filled = np.array([np.asarray(pc.binary_length(column)) > 0 for column in columns])
    counts = filled.sum(axis=0)
    keyed = np.asarray(filled[keys].all(axis=0) | (not keys_are_filled))
    kept = counts > 0
    ignored = {}

    cells = partial(_cells_in, columns)
    keyless = np.flatnonzero(kept & ~keyed)
    from_first = columns[int(filled.any(axis=1).argmax()) :]
    for row, is_unnumbered in zip(keyless.tolist(), _are_unnumbered(from_first, keyless), strict=True):
        if is_unnumbered or pc.any(pc.match_substring_regex(pa.array(cells(row)), SUMMARY)).as_py():
            kept[row] = False
            ignored[row] = " ".join(cells(row))
    # Reports that were made for printing have lines of dashes.
    for row in np.flatnonzero(counts == 1)[:_MOST_NOTES].tolist():
        kept[row] &= not re.fullmatch(r"([-=_*])\1{9,}", cells(row)[0])
    # A row of units follows the header, names no entity, and has no number.
    if len(kept) > 1 and kept[0] and not keyed[0] and not are_numbers(cells(0)).any():
        kept[0] = False
        ignored[0] = " ".join(cells(0))
    # A report's footer has the day it was printed where the rows above have names, and little else.
    if len(last := np.flatnonzero(kept)[-2:].tolist()) == 2 and 2 * counts[last[1]] <= len(columns):
        above, footer = map(cells, last)
        if ANY_DATE.fullmatch(footer[0]) and not names_period(above[0]):
            kept[last[1]], ignored[last[1]] = False, " ".join(footer)
    # Below the last row that has a number in it, a row is an entity with no values unless it looks otherwise.
    below: list[int] = []
    for row in np.flatnonzero(kept)[::-1][:_MOST_NOTES].tolist():
        texts = cells(row)
        # The colon in a time of day does not begin a note.
        is_worded = _NOTE.search(texts[0]) and not _CLOCK_TIME.match(texts[0])
        if are_numbers(texts[1:]).any() and not (is_worded and 2 * len(texts) <= len(columns)):
            break
        below.insert(0, row)
    else:
        return kept, ignored
    is_note = False
    for row in below:
        is_apart = short[row] or not keyed[row] or not counts[row - 1] or _NOTE.search(cells(row)[0])
        is_note = is_note or bool(is_apart and not _TIME_ALONE.fullmatch(cells(row)[0]))
        if is_note:
            kept[row] = False
            ignored[row] = " ".join(cells(row))
    return kept, ignored
