"""Lay out the results that have a value for each entity and indicator, variant, dimension or component."""

import numpy as np

from eigenrank.methods.aggregation import ideal_distances
from eigenrank.methods.arrays import select_rows
from eigenrank.methods.coupling import dimension_scores
from eigenrank.methods.obstacles import obstacle_degrees
from eigenrank.methods.ranks import rank
from eigenrank.schemas.grid import Grid
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.matrices import join_groups, to_matrix
from eigenrank.tasks.stages import Compared, Scored, Screened

# `pca.scores: auto` stores component scores up to this many entities.
_MOST_WITH_SCORES = 100_000


def result_grids(scored: Compared, spec: Spec) -> dict[str, Grid]:
    """All of a period's grids, by table name."""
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
        _obstacles(scored, names),
    ]
    for table, measure, numbers in (
        ("standard_errors", "standard_error", scored.standard_errors),
        ("gate_values", "value", scored.gate_values),
    ):
        if numbers.shape[1]:
            grids.append(
                Grid(table, scored.entities, numbers.columns.tolist(), {measure: numbers.to_numpy()})
            )
    model = next(iter(scored.models.values())).fitted.model
    if model.dimensions:
        grids.append(_dimensions(scored, list(model.dimensions)))
    nodes = {"": model.root, **model.dimensions}
    if by_topsis := [name for name, node in nodes.items() if node.aggregation == "topsis"]:
        grids.append(_topsis(scored, by_topsis))
    if spec.pca.scores is True or (spec.pca.scores == "auto" and len(ranked) <= _MOST_WITH_SCORES):
        grids.append(_component_scores(scored))
    return {grid.name: grid for grid in grids}


def _originals(screened: Screened, names: list[str]) -> Grid:
    """The values before treatment, of the entities that are unranked or have had a value changed."""
    kept_apart = ~screened.is_ranked | screened.standing["treated"].to_numpy()
    values = select_rows(to_matrix(screened.source_values, names), kept_apart)
    return Grid("originals", screened.entities[kept_apart], names, {"value": values})


def _obstacles(scored: Scored, names: list[str]) -> Grid:
    by_group = [
        obstacle_degrees(each.fitted.model, each.fitted.sample, each.sample.values)
        for each in scored.models.values()
    ]
    return Grid("obstacles", scored.ranked, names, {"obstacle_degree": join_groups(by_group)})


def _dimensions(scored: Scored, names: list[str]) -> Grid:
    by_group = [
        dimension_scores(each.fitted.model, each.sample.values, names) for each in scored.models.values()
    ]
    ranks = [rank(np.ascontiguousarray(each.T)).T for each in by_group]
    return Grid(
        "dimensions", scored.ranked, names, {"score": join_groups(by_group), "rank": join_groups(ranks)}
    )


def _topsis(scored: Scored, names: list[str]) -> Grid:
    by_group = []
    for group in scored.models.values():
        model = group.fitted.model
        nodes, columns = {"": model.root, **model.dimensions}, model.columns(group.sample.values)
        by_group.append([ideal_distances(nodes[name].weighted_members(columns)) for name in names])
    to_best, to_worst = np.concatenate(by_group, axis=-1).transpose(1, 2, 0)
    return Grid("topsis", scored.ranked, names, {"to_best": to_best, "to_worst": to_worst})


def _component_scores(scored: Scored) -> Grid:
    by_group = [each.fitted.component_scores(each.sample) for each in scored.models.values()]
    widest = max(each.shape[1] for each in by_group)
    for k, scores in enumerate(by_group):
        if lacking := widest - scores.shape[1]:
            by_group[k] = np.pad(scores, ((0, 0), (0, lacking)), constant_values=np.nan)
    labels = [str(number + 1) for number in range(widest)]
    return Grid("component_scores", scored.ranked, labels, {"score": join_groups(by_group)})
