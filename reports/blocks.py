"""The elements that a report's sections are made of, whether it is a page, a workbook, Word or PDF."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from eigenrank.reports.columns import ShownTable, cell_text
from eigenrank.reports.page import numbers

MOST_BARS = 35
MOST_LINES = 8

# Whose figures a table or a chart has: the report's period, the periods that the weights were fitted on, or
# periods that it names itself.
type Coverage = Literal["period", "fit", "named"]


@dataclass(frozen=True)
class Bar:
    """A row of a chart: a bar from `start` to `end`, with a dot at `mark` if it has one.

    In a block, all three run from 0 to 1 along the axis.
    """

    name: str
    figure: str
    start: float
    end: float
    mark: float | None = None


@dataclass(frozen=True)
class Axis:
    """The scale of a chart's values: what it measures, and its ticks with their labels."""

    title: str
    ticks: list[float]
    labels: list[str]


@dataclass(frozen=True)
class Lines:
    """A line chart: each series' name and values, with None in a gap. `across` says what the periods are."""

    across: str
    periods: list[str]
    series: list[tuple[str, list[float | None]]]


@dataclass(frozen=True)
class Block:
    """One element of a report. The `text` of a table or a figure is its caption, after its `number`.

    Attributes:
        covers: The periods that a table's or a figure's caption is dated with.
        sheet: The label of a table's sheet, if the workbook has it too.
        keys: How many of a table's first columns are repeated in each part, if it is too wide for paper.
        together: The other columns come in sets of so many, which are never parted.
    """

    kind: Literal["heading", "subheading", "paragraph", "item", "table", "figure", "heading_on_new_page"]
    text: str
    table: ShownTable = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    axis: Axis | None = None
    lines: Lines | None = None
    number: int = 0
    covers: Coverage = "period"
    sheet: str = ""
    keys: int = 1
    together: int = 1


def without_empty_columns(listing: ShownTable) -> ShownTable:
    """The table without the columns that have no value at all."""
    return [each for each in listing if any(map(pd.notna, each.cells))]


def bars_chart(caption: str, axis: Axis, bars: Iterable[Bar]) -> Block:
    """A chart of bars, whose ends and marks are given in the units of the axis."""

    def along(value: float) -> float:
        return (value - axis.ticks[0]) / (axis.ticks[-1] - axis.ticks[0])

    placed = [
        Bar(
            each.name,
            each.figure,
            along(each.start),
            along(each.end),
            None if each.mark is None else along(each.mark),
        )
        for each in bars
    ]
    return Block("figure", caption, bars=placed, axis=axis)


def shares_chart(
    caption: str, measure: str, names: Iterable[str], shares: Iterable[float], covers: Coverage = "period"
) -> Block:
    """A bar chart of the first shares, which are of this `measure`. A share below zero runs to the left."""
    shown = list(zip(names, shares, strict=True))[:MOST_BARS]
    bars = (Bar(name, cell_text(share, ".1%"), min(share, 0), max(share, 0)) for name, share in shown)
    axis = value_axis(measure, [0, *(share for _, share in shown)], is_share=True)
    return replace(bars_chart(caption, axis, bars), covers=covers)


def lines_chart(
    caption: str,
    across: str,
    periods: Sequence[str],
    measure: str,
    series: Mapping[str, Iterable[float]],
    covers: Coverage = "named",
) -> Block:
    """A chart with a line for each series of this `measure`, over the periods."""
    values = np.array([list(each) for each in series.values()], dtype=float)
    lines = Lines(across, list(periods), list(zip(series, numbers(values), strict=True)))
    axis = value_axis(measure, values[~np.isnan(values)].tolist())
    return Block("figure", caption, axis=axis, lines=lines, covers=covers)


def value_axis(title: str, values: Sequence[float], is_share: bool = False) -> Axis:
    """An axis of about five round numbers that span the values. Shares are labelled in percent."""
    low, high = min(values, default=0), max(values, default=0)
    rough = max(high - low, abs(high) / 100, 1e-3) / 5
    power = 10 ** np.floor(np.log10(rough))
    step = power * next(each for each in (1, 2, 5, 10) if each * power >= rough)
    first = np.floor(low / step)
    ticks = list(numbers(step * np.arange(first, max(np.ceil(high / step), first + 1) + 1), 9))
    decimals = max(int(-np.floor(np.log10(step) + 1e-9)) - 2 * is_share, 0)
    return Axis(title, ticks, [cell_text(each, f",.{decimals}{'%' if is_share else 'f'}") for each in ticks])


def rank_axis(title: str, worst: int) -> Axis:
    """An axis of whole ranks, from the first to the `worst` or a little beyond."""
    ticks = [1, *(each for each in value_axis(title, [0, max(worst, 5)]).ticks if each > 1)]
    return Axis(title, ticks, [f"{each:,.0f}" for each in ticks])
