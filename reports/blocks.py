"""The elements that a report's sections are made of, whether it is a page, a workbook, Word or PDF."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched
from typing import Literal
from unicodedata import east_asian_width

import numpy as np
import pandas as pd

from eigenrank.reports.columns import ShownColumn, ShownTable
from eigenrank.reports.page import numbers

MOST_BARS = 35
MOST_LINES = 8
# So many digits of a table fit across a page.
PAGE_LETTERS = 100
# Texts that are longer than this are wrapped: always, and where room is short.
_LONGEST_TEXT, _LONGEST_IN_A_CRUSH = 36, 14
_PADDING = 2


@dataclass(frozen=True)
class Bar:
    """A row of a chart: a bar from `start` to `end`, with a dot at `mark` if it has one, all from 0 to 1."""

    name: str
    figure: str
    start: float
    end: float
    mark: float | None = None


@dataclass(frozen=True)
class Lines:
    """A line chart: each series' name and values, with None in a gap, and round ticks for its axis."""

    periods: list[str]
    series: list[tuple[str, list[float | None]]]
    ticks: list[float]


@dataclass(frozen=True)
class Block:
    """One element of a report. The `text` of a table or a figure is its caption, after its `number`.

    A table that the workbook has too names the label of its `sheet`. Where a table is too wide for
    paper, each of its parts repeats the first so many `keys` of its columns. `axis` labels both ends of the
    bars' scale.
    """

    kind: Literal["heading", "subheading", "paragraph", "item", "table", "figure"]
    text: str
    table: ShownTable = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    axis: tuple[str, ...] = ()
    lines: Lines | None = None
    number: int = 0
    sheet: str = ""
    keys: int = 1


def without_empty_columns(listing: ShownTable) -> ShownTable:
    """The table without the columns that have no value at all."""
    return [each for each in listing if any(map(pd.notna, each.cells))]


def width_needed(own: ShownColumn) -> int:
    """The width, in letters, that a column needs. A Chinese character takes two, and a heading may wrap."""
    # Capitals make a heading's words a little wider than digits.
    parts = [*(f"{word} " for word in own.heading.split()), *own.texts, ""]
    longest = max(len(each) + sum(east_asian_width(letter) in "WF" for letter in each) for each in parts)
    return _PADDING + min(longest, _LONGEST_TEXT)


def least_width(own: ShownColumn) -> int:
    """The width, in letters, that a column can shrink to. A text may be wrapped, and a number may not."""
    return min(width_needed(own), _PADDING + (_LONGEST_TEXT if own.format else _LONGEST_IN_A_CRUSH))


def split_to_fit(listing: ShownTable, keys: int) -> list[ShownTable]:
    """The table in as few even parts as fit across a page, each of which begins with the `keys`."""
    widths = list(map(least_width, listing))
    room, count = PAGE_LETTERS - sum(widths[:keys]), len(listing) - keys
    sizes = (-(-count // parts) for parts in range(1, count + 1))
    size = next(
        (each for each in sizes if max(map(sum, batched(widths[keys:], each, strict=False))) <= room), 1
    )
    return [[*listing[:keys], *part] for part in batched(listing[keys:], size, strict=False)] or [listing]


def shares_chart(caption: str, names: Iterable[str], shares: Iterable[float]) -> Block:
    """A bar chart of the first shares. A share below zero runs to the left."""
    shown = list(zip(names, shares, strict=True))[:MOST_BARS]
    ends = [0.0, *(share for _, share in shown)]
    low, width = min(ends), np.ptp(ends).item() or 1
    bars = [
        Bar(
            name,
            f"{share:.1%}".replace("-", "−"),
            (min(share, 0) - low) / width,
            (max(share, 0) - low) / width,
        )
        for name, share in shown
    ]
    return Block("figure", caption, bars=bars)


def lines_chart(caption: str, periods: Sequence[str], series: Mapping[str, Iterable[float]]) -> Block:
    """A chart with a line for each series, over the periods."""
    values = np.array([list(each) for each in series.values()], dtype=float)
    named = list(zip(series, numbers(values), strict=True))
    return Block(
        "figure", caption, lines=Lines(list(periods), named, _ticks(values[~np.isnan(values)].tolist()))
    )


def _ticks(values: list[float]) -> list[float]:
    """About five round numbers that span the values."""
    low, high = min(values, default=0), max(values, default=0)
    rough = max(high - low, abs(high) / 100, 1e-3) / 4
    power = 10 ** np.floor(np.log10(rough))
    step = power * next(each for each in (1, 2, 5, 10) if each * power >= rough)
    first = np.floor(low / step)
    return list(numbers(step * np.arange(first, max(np.ceil(high / step), first + 1) + 1), 9))
