"""The elements that a report's sections are made of, whether it is a page, a workbook, Word or PDF."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from eigenrank.reports.page import numbers
from eigenrank.reports.tables import ShownTable

MOST_BARS = 35
MOST_LINES = 8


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
    """A chart over periods: each line's name and values, with None for a gap, and the axis's `ticks`."""

    periods: list[str]
    series: list[tuple[str, list[float | None]]]
    ticks: list[float]


@dataclass(frozen=True)
class Block:
    """One element of a report. The `text` of a table or a figure is its caption, after its `number`.

    A table that the workbook has too names the label of its `sheet`. Where a table is too wide for
    paper, each of its parts repeats the first so many `keys` of its columns.
    """

    kind: Literal["heading", "subheading", "paragraph", "item", "table", "figure"]
    text: str
    table: ShownTable = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    lines: Lines | None = None
    number: int = 0
    sheet: str = ""
    keys: int = 1


def without_empty_columns(listing: ShownTable) -> ShownTable:
    return [each for each in listing if pd.notna(list(each.cells)).any()]


def shares_chart(caption: str, names: Iterable[str], shares: Iterable[float]) -> Block:
    """A bar for each of the first shares. One below zero runs to the left."""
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
