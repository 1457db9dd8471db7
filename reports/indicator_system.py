"""The report's sections on what was measured: the indicator system, and descriptive statistics."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports.blocks import Block
from eigenrank.reports.method_text import direction_text
from eigenrank.reports.precision import quantile_of_sorted
from eigenrank.reports.report_data import GroupResults
from eigenrank.reports.tables import column, label_with_unit


def ancestors(name: str, parents: dict[str, str]) -> list[str]:
    """The dimensions or the theme that something is in, the widest first."""
    return [*ancestors(parents[name], parents), parents[name]] if name in parents else []


def in_system_order(group: GroupResults) -> pd.DataFrame:
    """The group's rows of `weights`, with those of one dimension together, and each one's `path` to it."""
    spec = group.report.spec
    parents = spec.parents
    place = {name: k for k, name in enumerate([*spec.dimensions, *spec.themes, *spec.indicators])}
    paths = [ancestors(name, parents) for name in group.names]
    order = sorted(range(len(paths)), key=lambda k: [place[each] for each in paths[k]] + [len(place)])
    return (
        group.weights[["indicator", "indicator_label", "weight", "coefficient"]]
        .assign(path=pd.Series(list(map(tuple, paths))))
        .iloc[order]
    )


def indicator_system(group: GroupResults, text: Texts, _entities: pd.DataFrame) -> Iterator[Block]:
    spec, rows = group.report.spec, in_system_order(group)
    indicators, labels = [spec.indicators[name] for name in rows["indicator"]], spec.labels
    weights = rows["weight"] * np.sign(rows["coefficient"])
    # A path's total is that of its narrowest dimension, with whatever lies below that.
    totals = {
        path: weights[[each[: len(path)] == path for each in rows["path"]]].sum()
        for path in set(rows["path"])
        if path
    }
    dimensions = [
        column(text("dimension"), (" / ".join(map(labels.__getitem__, path)) for path in rows["path"])),
        column(text("dimension_weight"), map(totals.get, rows["path"]), ".4f"),
    ]
    listing = [
        *(dimensions if spec.parents else []),
        column(text("indicator"), rows["indicator_label"]),
        column(text("direction"), (direction_text(each, text) for each in indicators)),
        column(text("unit"), (each.unit for each in indicators)),
        column(text("weight"), weights, ".4f"),
    ]
    yield Block("heading", text("indicator_system"))
    yield Block("table", text("indicator_system"), listing, sheet="indicator_system")
    if (weights < 0).any():
        yield Block("paragraph", text("signed_weights"))


def descriptive_statistics(group: GroupResults, text: Texts, _entities: pd.DataFrame) -> Iterator[Block]:
    """Of the whole panel if its periods are pooled, as a paper gives them; and otherwise of this period."""
    spec, rows = group.report.spec, in_system_order(group)
    if spec.baseline == "pooled" and group.fitted_periods:
        ordered, periods = np.sort(group.fitted_values, axis=0), group.fitted_periods
        note = text("described_pool", n=len(ordered), first=periods[0], last=periods[-1])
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
        column(text("indicator"), (label_with_unit(name, spec) for name in rows["indicator"])),
        column(text("observations"), [len(ordered)] * len(rows), ",d"),
        *(
            column(text(key), each[rows.index], ",.3f" if is_moderate else ",.5g")
            for key, each in figures.items()
        ),
    ]
    yield Block("table", text("descriptives"), listing, sheet="descriptives")
    yield Block("paragraph", f"{note} {text('described_values')}")
