"""Lay out the results that have a value for each entity and indicator, variant, dimension or component."""

import numpy as np

from eigenrank.methods.arrays import select_rows
from eigenrank.methods.ranks import rank
from eigenrank.schemas.grid import Grid
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.matrices import join_groups, to_matrix
from eigenrank.tasks.stages import Compared, Scored, Screened

# `pca.scores: auto` stores component scores up to so many entities.
_MOST_WITH_SCORES = 100_000


def result_grids(scored: Compared, spec: Spec) -> dict[str, Grid]:
    names = list(spec.indicators)
    ranked = scored.ranked
    variants = [each.variants for each in scored.comparisons.values()]
    parts = {
        "value": to_matrix(scored.values, names),
        "contribution": to_matrix(scored.contributions, names),
    }
    others = {
        "score": join_groups([each.scores.T for each in variants]),
        "rank": join_groups([each.ranks.T for each in variants]),
    }
    grids = [
        Grid("contributions", ranked, names, parts),
        Grid("comparison", ranked, variants[0].names, others),
        _originals(scored, names),
    ]
    for table, measure, numbers in (
        ("standard_errors", "standard_error", scored.standard_errors),
        ("gate_values", "value", scored.gate_values),
    ):
        if numbers.shape[1]:
            grids.append(
                Grid(table, scored.entities, numbers.columns.tolist(), {measure: numbers.to_numpy()})
            )
    if spec.dimensions:
        grids.append(_dimensions(scored))
    if spec.pca.scores is True or (spec.pca.scores == "auto" and len(ranked) <= _MOST_WITH_SCORES):
        grids.append(_component_scores(scored))
    return {grid.name: grid for grid in grids}


def _originals(screened: Screened, names: list[str]) -> Grid:
    kept_apart = ~screened.is_ranked | screened.standing["treated"].to_numpy()
    values = select_rows(to_matrix(screened.source_values, names), kept_apart)
    return Grid("originals", screened.entities[kept_apart], names, {"value": values})


def _dimensions(scored: Scored) -> Grid:
    by_group = []
    for group in scored.models.values():
        model, values = group.fitted.model, group.sample.values
        nodes = [node for node, _ in model.root.walk() if node.name]
        by_group.append(np.reshape([node.scores(model.columns(values)) for node in nodes], (-1, len(values))))
    matrices = {"score": np.hstack(by_group).T, "rank": np.hstack([rank(each) for each in by_group]).T}
    return Grid("dimensions", scored.ranked, [node.name for node in nodes], matrices)


def _component_scores(scored: Scored) -> Grid:
    by_group = [each.fitted.component_scores(each.sample) for each in scored.models.values()]
    widest = max(each.shape[1] for each in by_group)
    for k, scores in enumerate(by_group):
        if lacking := widest - scores.shape[1]:
            by_group[k] = np.pad(scores, ((0, 0), (0, lacking)), constant_values=np.nan)
    labels = [str(number + 1) for number in range(widest)]
    return Grid("component_scores", scored.ranked, labels, {"score": join_groups(by_group)})
