"""Find the tables in a sheet's first rows, and each one's titles, header and columns of numbers."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.sources.names import TOTAL
from eigenrank.sources.parts import spread_header
from eigenrank.sources.survey.clues import is_blank
from eigenrank.sources.written_numbers import are_numbers
from eigenrank.sources.written_periods import BUDDHIST_YEAR, joined_period, names_period

# The kinds of cell. A MARK stands for no value, and a year is a TIME and not a NUMBER.
EMPTY, MARK, WORD, TIME, NUMBER = range(5)
_MOST_HEADER_ROWS = 4
_FEWEST_ROWS = 3


@dataclass(frozen=True)
class Grid:
    """Some rows of a sheet, all as wide: the trimmed text of each cell, and its kind."""

    texts: NDArray[np.object_]
    kinds: NDArray[np.int8]

    @classmethod
    def of(cls, rows: list[list[str]]) -> Grid:
        width = max(map(len, rows))
        texts = np.array([[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows], object)
        codes, distinct = pd.factorize(texts.ravel())
        kinds = np.array(list(map(_kind_of_cell, distinct, are_numbers(distinct), strict=True)), np.int8)
        kinds = kinds[codes].reshape(texts.shape)
        for k, row in enumerate(texts):
            # 2566 is an amount, unless all the numbers in its row could be years too.
            numbers = row[kinds[k] == NUMBER]
            if all(map(BUDDHIST_YEAR.match, numbers)) and len({*numbers}) > 1:
                kinds[k, kinds[k] == NUMBER] = TIME
        return cls(texts, kinds)

    @cached_property
    def widths(self) -> NDArray[np.intp]:
        """How many cells of each row hold anything."""
        return np.asarray((self.kinds > EMPTY).sum(axis=1))

    def cells(self, row: int) -> list[str]:
        return list(filter(None, self.texts[row]))


def _kind_of_cell(text: str, is_number: bool) -> int:
    if re.search(r"(?<![\d.])(?:19|20)\d\d|[-/.].*[-/.]", text) and names_period(joined_period([text])):
        return TIME
    if is_number:
        return WORD if re.fullmatch(r"0\d+", text) else NUMBER
    return EMPTY if not text else MARK if is_blank(text) else WORD


@dataclass(frozen=True)
class Head:
    """The beginning of one table in a grid: its header is in the rows from `top` to before `start`.

    The rows of its body go up to before `stop`. The `numeric` columns hold mostly numbers.
    """

    grid: Grid
    top: int
    start: int
    stop: int
    numeric: list[int]

    @property
    def header(self) -> list[list[str]]:
        return list(self.grid.texts[self.top : self.start].tolist())

    @property
    def titles(self) -> list[str]:
        """The text of each row from the top of the sheet to the end of the header."""
        return [" ".join(" ".join(row).split()) for row in self.grid.texts[: self.start]]

    @cached_property
    def labels(self) -> list[list[str]]:
        """Each column's labels in the header, top first."""
        return spread_header(self.header or [[""] * self.grid.texts.shape[1]])

    @cached_property
    def stubs(self) -> list[int]:
        """The columns that name the rows: all that hold anything but numbers."""
        filled = np.flatnonzero((self.grid.kinds[self.start : self.stop] > MARK).any(axis=0))
        return [k for k in filled.tolist() if k not in self.numeric]

    @property
    def leading_stubs(self) -> list[int]:
        """The stubs before the first numbers. Later ones, such as remarks, may differ between sheets."""
        return [k for k in self.stubs if k < min(self.numeric, default=0)] or self.stubs

    @property
    def size(self) -> int:
        """How many cells the columns of numbers have in the grid."""
        return len(self.numeric) * (self.stop - self.start)

    @property
    def next_row(self) -> str | None:
        """The first cell below the table, if another table follows it."""
        return next(filter(None, self.grid.texts[self.stop :].ravel()), None)

    @property
    def has_sections(self) -> bool:
        """Whether rows of one cell divide the whole body into sections."""
        rows = [self.grid.cells(k) for k in range(self.start, self.stop) if self.grid.widths[k]]
        lone = [k for k, (row, below) in enumerate(pairwise(rows)) if len(row) == 1 < len(below)]
        # Where each block has the header again, the first one's heading stands above it.
        repeats_header = all(rows[k + 1] == self.grid.cells(self.top) for k in lone)
        return bool(lone) and (repeats_header or (len(lone) > 1 and lone[0] <= 1))

    @cached_property
    def filled_down(self) -> list[int]:
        """The columns of names that have one only where it changes, as a pivot table's first ones do."""
        found = []
        for k, following in pairwise(self.leading_stubs if self.numeric else ()):
            cells, names = self.column(k), list(filter(None, self.column(k)))
            leaves_no_row_bare = all(map(any, zip(cells, self.column(following), strict=True)))
            is_sparse = cells and cells[0] and len(names) <= len(cells) / 2 and leaves_no_row_bare
            own = [name for name in names if not re.search(TOTAL, name)]
            if is_sparse and (k != self.stubs[0] or len(set(own)) == len(own)):
                found.append(k)
        return found

    def column(self, k: int) -> list[str]:
        """A column's cells in the body, without the rows that are headings or notes."""
        rows = slice(self.start, self.stop)
        return list(self.grid.texts[rows, k][self.grid.widths[rows] > 1])


def heads_in(grid: Grid, widest: int, is_stated: bool) -> list[Head]:
    """The tables of a sheet, one below the other.

    Args:
        widest: The first row that is about as wide as the sheet's rows.
        is_stated: Whether the user has said that the header begins in that row.
    """
    starts = _table_starts(grid)
    starts = [widest, *(row for row in starts if row > widest + _MOST_HEADER_ROWS)] if is_stated else starts
    if len(starts) < 2:
        return [_head_at(grid, widest, len(grid.texts), widest if is_stated else 0)]
    with_numbers = np.flatnonzero((grid.kinds == NUMBER).any(axis=1))
    ends = [int(with_numbers[with_numbers < row].max(initial=widest)) + 1 for row in starts[1:]]
    ceilings = [widest if is_stated else 0, *ends]
    return [_head_at(grid, *each) for each in zip(starts, [*ends, len(grid.texts)], ceilings, strict=True)]


def head_of_database(grid: Grid) -> Head:
    """The head of a table whose first row is its header for certain."""
    return Head(grid, 0, 1, len(grid.texts), _numeric_columns(grid, 0, len(grid.texts)))


def _table_starts(grid: Grid) -> list[int]:
    """The rows that follow a gap or a title, and put new names over several rows of numbers."""
    has_numbers = (grid.kinds == NUMBER).any(axis=1)
    follows_gap = np.append(True, grid.widths[:-1] < 2)
    worded = np.flatnonzero(follows_gap & ~has_numbers & (grid.widths > 1)).tolist()
    starts: dict[tuple[str, ...], int] = {}
    for row, following in pairwise([*worded, len(grid.texts)]):
        numbers = grid.kinds[row:following] == NUMBER
        is_over_numbers = numbers.any(axis=0) & (grid.kinds[row] > MARK)
        if numbers.any(axis=1).sum() >= _FEWEST_ROWS and is_over_numbers.any():
            starts.setdefault(tuple(grid.cells(row)), row)
    return list(starts.values())


def _head_at(grid: Grid, row: int, stop: int, ceiling: int) -> Head:
    """The table around this row, which is in its header unless it has none. It reaches up to `ceiling`."""
    numeric = _numeric_columns(grid, row, stop)
    under = grid.kinds[:, numeric]
    filled, numbers = (under > MARK).sum(axis=1), (under == NUMBER).sum(axis=1)
    has_labels = (filled > 0) & (numbers == 0)
    if numeric and 2 * numbers[row] >= filled[row] and not counts_up(grid.texts[row, numeric]):
        has_header_above = row > ceiling and has_labels[row - 1]
        if not has_header_above:
            return Head(grid, row, row, stop, numeric)
        row -= 1
    top, start = row, row + 1
    while start < stop - 1 and start - top < _MOST_HEADER_ROWS:
        if not has_labels[start] and not _numbers_the_columns(grid, start, numeric):
            break
        start += 1
    while (
        top > ceiling
        and start - top < _MOST_HEADER_ROWS
        and has_labels[top - 1]
        and not _is_title(grid, top - 1)
    ):
        top -= 1
    # Under several header rows, pandas gives the names of the first columns a row of their own.
    is_bare = (grid.widths > 0) & ~(under > EMPTY).any(axis=1)
    last = np.flatnonzero(numbers[:stop]).max(initial=start)
    start += bool(start - top > 1 and is_bare[start] and is_bare[start:last].sum() == 1)
    return Head(grid, top, start, stop, numeric)


def _numeric_columns(grid: Grid, row: int, stop: int) -> list[int]:
    """The columns that hold mostly numbers below this row, but for a first one that only counts the rows."""
    rows = [k for k in range(row + 1, stop) if grid.widths[k] > 1] or [row]
    kinds = grid.kinds[rows]
    is_numeric = (kinds == NUMBER).any(axis=0) & (
        2 * (kinds >= TIME).sum(axis=0) >= (kinds > MARK).sum(axis=0)
    )
    is_numeric[0] &= not counts_up(grid.texts[rows, 0])
    return list(np.flatnonzero(is_numeric).tolist())


def _numbers_the_columns(grid: Grid, row: int, numeric: list[int]) -> bool:
    """Whether a row counts up and, unlike the next, has no name. An entity's ratings may be 3, 4 and 5."""
    own, following = (
        max(map(len, each), default=0) for each in np.delete(grid.texts[row : row + 2], numeric, 1)
    )
    return counts_up(grid.texts[row, numeric]) and own <= 1 < following


def counts_up(cells: Collection[str]) -> bool:
    """Whether the cells are 1, 2, 3 and so on, which only number the rows or columns."""
    numbers = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,3}", cell)]
    return len(numbers) == len(cells) > 2 and {*np.diff(numbers)} == {1}


def _is_title(grid: Grid, row: int) -> bool:
    """Whether a row above the header has one cell, or else two that begin at the edge, as a caption does."""
    first, below = grid.texts[row : row + 2, 0]
    return bool(grid.widths[row] == 1 or (grid.widths[row] == 2 and first and below and first != below))
