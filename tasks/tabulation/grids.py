"""Lay out the results that have a value for each entity and indicator, variant, dimension or component."""

import numpy as np

from eigenrank.methods.arrays import Floats, select_rows
from eigenrank.methods.model import Model
from eigenrank.methods.ranks import rank
from eigenrank.schemas import results
from eigenrank.schemas.grid import Grid
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.matrices import join_groups, to_matrix
from eigenrank.tasks.stages import GroupComparison, Scored, Screened

# `pca.scores: auto` stores component scores up to so many entities.
_MOST_WITH_SCORES = 100_000


def result_grids(scored: Scored, tested: dict[str, GroupComparison], spec: Spec) -> dict[str, Grid]:
    screened = scored.oriented.screened
    names = list(spec.indicators)
    ranked = screened.ranked
    variants = [each.variants for each in tested.values()]
    parts = {
        "value": to_matrix(screened.values, names),
        "contribution": to_matrix(scored.contributions, names),
    }
    others = {
        "score": join_groups([each.scores.T for each in variants]),
        "rank": join_groups([each.ranks.T for each in variants]),
    }
    grids = [
        Grid(results.CONTRIBUTIONS, ranked, names, parts),
        Grid(results.COMPARISON, ranked, variants[0].names, others),
        _originals(screened, names),
    ]
    if spec.dimensions:
        grids.append(_dimensions(scored))
    if spec.pca.scores is True or (spec.pca.scores == "auto" and len(ranked) <= _MOST_WITH_SCORES):
        grids.append(_component_scores(scored))
    return {grid.table.name: grid for grid in grids}


def _originals(screened: Screened, names: list[str]) -> Grid:
    kept_apart = ~screened.is_ranked | screened.standing["treated"].to_numpy()
    values = select_rows(to_matrix(screened.panel.values, names), kept_apart)
    return Grid(results.ORIGINALS, screened.panel.entities[kept_apart], names, {"value": values})


def _dimensions(scored: Scored) -> Grid:
    def node_scores(model: Model, values: Floats) -> dict[str, Floats]:
        return {node.name: node.scores(model.columns(values)) for node, _ in model.root.walk() if node.name}

    groups = [node_scores(each.fitted.model, each.sample.values) for each in scored.groups.values()]
    scores = [
        np.array(list(each.values())).reshape(len(each), len(group.sample.values))
        for each, group in zip(groups, scored.groups.values(), strict=True)
    ]
    matrices = {
        "score": join_groups([each.T for each in scores]),
        "rank": join_groups([rank(each).T for each in scores]),
    }
    return Grid(results.DIMENSIONS, scored.oriented.screened.ranked, list(groups[0]), matrices)


def _component_scores(scored: Scored) -> Grid:
    screened = scored.oriented.screened
    by_group = [each.fitted.component_scores(each.sample) for each in scored.groups.values()]
    widest = max(each.shape[1] for each in by_group)
    padded = [
        each
        if each.shape[1] == widest
        else np.pad(each, ((0, 0), (0, widest - each.shape[1])), constant_values=np.nan)
        for each in by_group
    ]
    labels = [str(number + 1) for number in range(widest)]
    return Grid(
        results.COMPONENT_SCORES, screened.ranked, labels, {"score": join_groups(padded)}, ragged=True
    )
