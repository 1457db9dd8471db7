"""The report's sections on what was measured: the indicator system, and descriptive statistics."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports.blocks import Block
from eigenrank.reports.columns import column
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.method_text import direction_text, in_prose
from eigenrank.reports.precision import quantile_of_sorted
from eigenrank.reports.tables import label_with_unit


def ancestors(name: str, parents: dict[str, str]) -> list[str]:
    """The dimensions, or the theme, that an indicator or dimension is in, the widest first."""
    return [*ancestors(parents[name], parents), parents[name]] if name in parents else []


def in_system_order(group: GroupResults) -> dict[int, tuple[str, ...]]:
    """Each indicator's column and the dimensions that it is in, with those of one dimension together."""
    spec, parents = group.report.spec, group.report.spec.parents
    place = {name: k for k, name in enumerate([*spec.dimensions, *spec.themes, *spec.indicators])}
    paths = enumerate(tuple(ancestors(name, parents)) for name in group.names)
    return dict(sorted(paths, key=lambda each: [*map(place.__getitem__, each[1]), len(place)]))


def indicator_system(group: GroupResults, text: Texts, _entities: pd.DataFrame) -> Iterator[Block]:
    """The section that lists each indicator with its dimension, direction, unit and weight."""
    spec, order = group.report.spec, in_system_order(group)
    indicators, labels, paths = [group.indicators[k] for k in order], spec.labels, list(order.values())
    weights = group.signed_weights[list(order)]
    # A path's total is that of its narrowest dimension, with whatever lies below that.
    totals = {
        path: weights[[each[: len(path)] == path for each in paths]].sum() for path in set(paths) if path
    }
    dimensions = [
        column(text("dimension"), (" / ".join(map(labels.__getitem__, path)) for path in paths)),
        column(text("dimension_weight"), map(totals.get, paths), ".4f"),
    ]
    listing = [
        *(dimensions if spec.parents else []),
        column(text("indicator"), group.weights["indicator_label"].iloc[list(order)]),
        column(text("direction"), (direction_text(each, text) for each in indicators)),
        column(text("unit"), (each.unit for each in indicators)),
        column(text("weight"), weights, ".4f"),
    ]
    yield Block("heading", text("indicator_system"))
    yield Block("table", text("indicator_system"), listing, sheet="indicator_system", covers="fit")
    if (weights < 0).any():
        yield Block("paragraph", text("signed_weights"))


def descriptive_statistics(group: GroupResults, text: Texts, _entities: pd.DataFrame) -> Iterator[Block]:
    """The table of each indicator's mean and spread: over all periods if they are pooled, or this one."""
    spec, order = group.report.spec, list(in_system_order(group))
    if group.is_pooled:
        ordered, periods = np.sort(group.fitted_values, axis=0), group.fitted_periods
        note = text("described_pool", n=len(ordered), span=in_prose(periods, text))
    else:
        ordered = group.sorted_values
        note = text("described_period", n=len(ordered))
    figures = {
        "mean": ordered.mean(axis=0),
        "deviation": ordered.std(axis=0, ddof=1),
        "minimum": ordered[0],
        "median": quantile_of_sorted(ordered, 0.5),
        "maximum": ordered[-1],
    }
    # Three decimals line up, but would hide what varies little, and pad what is huge.
    varies_enough = (figures["deviation"][ordered[-1] > ordered[0]] >= 0.05).all()
    is_moderate = varies_enough and np.abs(ordered[[0, -1]]).max() < 1e7
    listing = [
        column(text("indicator"), (label_with_unit(group.names[k], spec, text) for k in order)),
        column(text("observations"), [len(ordered)] * len(order), ",d"),
        *(column(text(key), each[order], ",.3f" if is_moderate else ",.5g") for key, each in figures.items()),
    ]
    yield Block(
        "table",
        text("descriptives"),
        listing,
        sheet="descriptives",
        covers="fit" if group.is_pooled else "period",
    )
    yield Block("paragraph", f"{note} {text('described_values')}")
