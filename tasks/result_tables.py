"""Lay a period's scores and tests out as result tables."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Floats, select_rows
from eigenrank.methods.model import Model
from eigenrank.methods.ranks import rank, top_size
from eigenrank.methods.sensitivity import CHOICES
from eigenrank.schemas import results
from eigenrank.schemas.grid import Grid
from eigenrank.schemas.reasons import REASONS
from eigenrank.schemas.spec import Spec
from eigenrank.schemas.table import stack
from eigenrank.schemas.text import repeated
from eigenrank.tasks.stages import Scored, ScoredGroup, Screened, Tested, group_slices, join_groups, to_matrix

# `pca.scores: auto` stores component scores up to so many entities.
_MOST_WITH_SCORES = 100_000


def result_tables(scored: Scored, tested: dict[str, Tested], spec: Spec) -> dict[str, pd.DataFrame]:
    screened = scored.oriented.screened
    panel = screened.panel
    tables = {
        results.RANKING: _ranking(scored, tested),
        results.AGREEMENT: results.AGREEMENT.from_rows(_agreement(tested)),
        results.VERDICT_REASONS: results.VERDICT_REASONS.from_rows(
            _verdict(group, scored.groups[group], each, screened.distance_limits.get(group), spec)
            for group, each in tested.items()
        ),
        results.FINDINGS: stack(
            [panel.findings, screened.findings, scored.oriented.findings, scored.findings]
        ),
        results.CHECKS: panel.checks,
        results.CARRIED: panel.carried,
    }
    if spec.sensitivity:
        tables[results.SENSITIVITY] = _sensitivity(scored, tested)
        tables[results.INFLUENCE] = results.INFLUENCE.from_rows(_influence(tested, list(spec.indicators)))
    return {table.name: rows for table, rows in tables.items() if len(rows) or table in results.MAIN_TABLES}


def result_grids(scored: Scored, tested: dict[str, Tested], spec: Spec) -> dict[str, Grid]:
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


def _ranking(scored: Scored, tested: dict[str, Tested]) -> pd.DataFrame:
    """Every entity, best first within its group, and the unranked last."""
    screened, baseline = scored.oriented.screened, scored.oriented.baseline
    entities = screened.panel.entities
    groups = group_slices(screened.panel.entities)
    n = len(screened.is_ranked)
    numbers = {str(name): column.to_numpy(np.float64) for name, column in scored.scores.items()}
    for end in ("rank_low", "rank_high"):
        numbers[end] = np.concatenate(
            [
                getattr(each.refits, end, np.full(each.variants.ranks.shape[1], np.nan))
                for each in tested.values()
            ]
        )
    if not screened.is_ranked.all():
        source = np.where(screened.is_ranked, np.cumsum(screened.is_ranked) - 1, -1)
        numbers = {name: np.append(column, np.nan)[source] for name, column in numbers.items()}
    numbers["distance"] = screened.standing["distance"].to_numpy()

    # The row goes in the key so that ties stay in entity order, without a slower stable sort.
    keys = np.fmin(numbers["rank"], n + 1).astype(np.int64) * n + np.arange(n)
    order = np.concatenate([np.sort(keys[rows]) % n for rows in groups.values()])
    sizes = [rows.stop - rows.start for rows in groups.values()]
    fits = [scored.groups.get(group) for group in groups]
    ids = entities["entity"].array.take(order)
    same = entities["entity_label"].equals(entities["entity"])
    status = screened.standing["status"]
    return results.RANKING.frame(
        group_name=entities["group_name"],
        entity=ids,
        entity_label=ids.copy() if same else entities["entity_label"].array.take(order),
        status=status if screened.is_ranked.all() else status.array.take(order),
        peer_group=entities["peers"].array.take(order),
        verdict=repeated(
            [tested[group].verdict.level if group in tested else None for group in groups], sizes
        ),
        ranked_count=np.repeat([len(each.sample.values) if each else 0 for each in fits], sizes),
        baseline_id=repeated(
            [baseline.id if baseline and each and each.on_baseline else None for each in fits], sizes
        ),
        **{name: column[order] for name, column in numbers.items()},
    )


def _agreement(tested: dict[str, Tested]) -> Iterator[Sequence[object]]:
    for group, each in tested.items():
        variants = each.variants
        for name, correlation, displaced in zip(
            variants.names, variants.correlations, variants.top_displaced, strict=True
        ):
            yield group, name, correlation, top_size(variants.ranks.shape[1]), 1 - displaced


def _verdict(
    name: str, group: ScoredGroup, tested: Tested, limit: float | None, spec: Spec
) -> Sequence[object]:
    refits, data, recipe = tested.refits, group.fitted.suitability, group.fitted.model.recipe
    held = REASONS["held"].filled(refits=refits.count) if refits else REASONS["held_without_refits"]
    reasons = [REASONS[each.code].filled(**each.figures) for each in tested.verdict.reasons] or [held]
    text, translation = map("\n".join, zip(*(each.first(spec.language) for each in reasons), strict=True))
    return (
        *(
            name,
            tested.verdict.level,
            text,
            len(group.sample.values),
            recipe.sign if recipe.uses_pca else None,
        ),
        *((refits.count, refits.mean_range) if refits else (0, np.nan)),
        *(
            data.bartlett_p,
            data.cronbach_alpha,
            data.bartlett_statistic,
            data.p * (data.p - 1) // 2,
            data.kmo,
        ),
        *(data.n, *group.score_range, limit, translation),
    )


def _sensitivity(scored: Scored, tested: dict[str, Tested]) -> pd.DataFrame:
    varied = [each.sensitivity for each in tested.values() if each.sensitivity]
    sizes = [len(each.top_chance) for each in varied]
    return results.SENSITIVITY.frame(
        **scored.oriented.screened.ranked,
        rank=scored.scores["rank"],
        top_k=np.repeat([each.top for each in varied], sizes),
        trials=np.repeat([each.trials for each in varied], sizes),
        **{
            name: np.concatenate([getattr(each, name) for each in varied])
            for name in ("rank_low", "rank_high", "top_chance")
        },
    )


def _influence(tested: dict[str, Tested], indicators: list[str]) -> Iterator[Sequence[object]]:
    choices = [*((choice, "") for choice in CHOICES), *(("indicator", name) for name in indicators)]
    for group, each in tested.items():
        if varied := each.sensitivity:
            for k in np.argsort(-varied.shifts, kind="stable"):
                yield (
                    group,
                    *choices[k],
                    varied.shifts[k],
                    varied.variance_shares[k] if k < len(CHOICES) else np.nan,
                )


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
    widest = max(each.fitted.factors.loadings.shape[1] for each in scored.groups.values())
    scores = np.full((len(screened.ranked), widest), np.nan, order="F")
    for group, each in scored.groups.items():
        own = each.fitted.component_scores(each.sample)
        scores[screened.groups[group], : own.shape[1]] = own
    labels = [str(number + 1) for number in range(widest)]
    return Grid(results.COMPONENT_SCORES, screened.ranked, labels, {"score": scores}, ragged=True)
