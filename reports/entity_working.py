"""One entity's own figures from the report's sections, for `explain`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports.columns import Passage, column
from eigenrank.reports.coupling_tables import coupled_scores, coupling_of, degree_columns
from eigenrank.reports.factor_tables import factor_scores, factor_weights
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.method_working import distance_columns
from eigenrank.reports.obstacle_tables import by_dimension, degrees_of

_MOST_OBSTACLES = 5
_MOST_CHIEF_LOADINGS = 2


def entity_working(group: GroupResults, row: pd.DataFrame, text: Texts) -> Iterator[Passage]:
    """An entity's factor scores, distances, coupling and obstacles, where they apply, from its `row`."""
    for part in (_factors, _distances, _coupling, _obstacles):
        yield from part(group, row, text)


def _factors(group: GroupResults, row: pd.DataFrame, text: Texts) -> Iterator[Passage]:
    """The entity's factor scores, and how they add up to its composite score."""
    if not group.is_by_factors or (scores := factor_scores(group, row)) is None:
        return
    weights, labels = factor_weights(group), group.weights["indicator_label"].tolist()
    chief = (
        text("comma").join(
            "−" * bool(own[k] < 0) + labels[k] for k in np.argsort(-np.abs(own))[:_MOST_CHIEF_LOADINGS]
        )
        for own in group.by_component("rotated_loading")[: len(weights)]
    )
    listing = [
        column(text("factor_heading"), (text("factor", number=k + 1) for k in range(len(weights)))),
        column(text("chief_loadings"), chief),
        column(text("score"), scores[0], "+.4f"),
        column(text("weight"), weights, ".4f"),
        column(text("product"), scores[0] * weights, "+.4f"),
    ]
    yield Passage(text("its_factors", composite=scores[0] @ weights), listing)


def _distances(group: GroupResults, row: pd.DataFrame, text: Texts) -> Iterator[Passage]:
    """The entity's distances from the ideal solutions, under TOPSIS."""
    if grid := group.report.run.grids.get("topsis"):
        names = (group.report.spec.labels.get(name, text("overall")) for name in grid.labels)
        to_best, to_worst = (group.matrix("topsis", each, row)[0] for each in ("to_best", "to_worst"))
        listing = [column(text("dimension"), names), *distance_columns(to_best, to_worst, text)]
        yield Passage(text("ideal_distances"), listing)


def _coupling(group: GroupResults, row: pd.DataFrame, text: Texts) -> Iterator[Passage]:
    """The entity's coupling and coordination, with the scores behind them."""
    if (own := coupling_of(group, row)).empty:
        return
    scores = text("comma").join(f"{each.heading} {each.shown(0)}" for each in coupled_scores(group, own))
    notes = [text("coupled_scores", scores=scores)]
    low, high = own[["coordination_low", "coordination_high"]].iloc[0]
    if not np.isnan(low):
        notes.append(text("coordination_range", low=low, high=high))
    yield Passage(text("coupling"), degree_columns(group, text, own), notes)


def _obstacles(group: GroupResults, row: pd.DataFrame, text: Texts) -> Iterator[Passage]:
    """The entity's largest obstacle degrees."""
    spec, degrees = group.report.spec, degrees_of(group, row)
    largest = degrees.iloc[0].loc[lambda own: own > 0].nlargest(_MOST_OBSTACLES)
    if largest.empty:
        return
    listing = [
        column(text("indicator"), map(spec.labels.get, largest.index)),
        column(text("obstacle_degree"), largest, ".1%"),
    ]
    shares = (
        f"{spec.labels[str(name)]} {each:.1%}" for name, each in by_dimension(group, degrees).iloc[0].items()
    )
    notes = [text("by_dimension", shares=text("comma").join(shares))] if spec.parents else []
    yield Passage(text("its_obstacles"), listing, notes)
