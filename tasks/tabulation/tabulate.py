"""Lay a period's scores and tests out as result tables."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.messages.verdicts import REASONS
from eigenrank.methods.arrays import map_threads
from eigenrank.methods.ranks import top_size
from eigenrank.methods.sensitivity import CHOICES
from eigenrank.methods.verdict import NOTABLE_SHARE
from eigenrank.schemas import results
from eigenrank.schemas.table import stack
from eigenrank.schemas.text import repeated
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.matrices import group_slices
from eigenrank.tasks.stages import GroupComparison, Scored, ScoredGroup


def result_tables(scored: Scored, tested: dict[str, GroupComparison], spec: Spec) -> dict[str, pd.DataFrame]:
    screened = scored.oriented.screened
    panel = screened.panel
    tables = {
        results.RANKING: _ranking(scored, tested),
        results.AGREEMENT: results.AGREEMENT.from_rows(_agreement(tested)),
        results.VERDICT_REASONS: results.VERDICT_REASONS.from_records(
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


def _ranking(scored: Scored, tested: dict[str, GroupComparison]) -> pd.DataFrame:
    """Every entity, best first within its group, and the unranked last."""
    screened, baseline = scored.oriented.screened, scored.oriented.baseline
    entities = screened.panel.entities
    groups = group_slices(entities)
    n = len(entities)
    columns: dict[str, Any] = _numbers(scored, tested)
    # The row goes in the key so that ties stay in entity order, without a slower stable sort.
    keys = np.fmin(columns["rank"], n + 1).astype(np.int64) * n + np.arange(n)
    order = np.concatenate([np.sort(keys[rows]) % n for rows in groups.values()])

    texts = {
        "entity": entities["entity"],
        "status": screened.standing["status"],
        "peer_group": entities["peers"],
    }
    if not entities["entity_label"].equals(entities["entity"]):
        texts["entity_label"] = entities["entity_label"]
    columns = {name: column.array for name, column in texts.items()} | columns
    columns = dict(
        zip(columns, map_threads(lambda each: each.take(order), columns.values(), 8 * n), strict=True)
    )
    columns.setdefault("entity_label", columns["entity"].copy())
    for end in ("rank_low", "rank_high"):
        columns.setdefault(end, pd.arrays.IntegerArray(np.zeros(n, np.int64), np.ones(n, bool)))

    sizes = [rows.stop - rows.start for rows in groups.values()]
    fits = [scored.groups.get(group) for group in groups]
    return results.RANKING.frame(
        group_name=entities["group_name"],
        verdict=repeated(
            [tested[group].verdict.level if group in tested else None for group in groups], sizes
        ),
        ranked_count=np.repeat([len(each.sample.values) if each else 0 for each in fits], sizes),
        baseline_id=repeated(
            [baseline.id if baseline and each and each.on_baseline else None for each in fits], sizes
        ),
        **columns,
    )


def _numbers(scored: Scored, tested: dict[str, GroupComparison]) -> dict[str, NDArray[Any]]:
    """Row for row with the entities, and NaN for one that is not ranked."""
    screened = scored.oriented.screened
    numbers = {str(name): column.to_numpy() for name, column in scored.scores.items()}
    if refits := [each.refits for each in tested.values() if each.refits]:
        numbers["rank_low"] = np.concatenate([each.rank_low for each in refits])
        numbers["rank_high"] = np.concatenate([each.rank_high for each in refits])
    if not screened.is_ranked.all():
        source = np.where(screened.is_ranked, np.cumsum(screened.is_ranked) - 1, -1)
        numbers = {name: np.append(column, np.nan)[source] for name, column in numbers.items()}
    return numbers | {"distance": screened.standing["distance"].to_numpy()}


def _agreement(tested: dict[str, GroupComparison]) -> Iterator[Sequence[object]]:
    for group, each in tested.items():
        variants = each.variants
        for name, correlation, displaced in zip(
            variants.names, variants.correlations, variants.top_displaced, strict=True
        ):
            yield group, name, correlation, top_size(variants.ranks.shape[1]), 1 - displaced


def _verdict(
    name: str, group: ScoredGroup, tested: GroupComparison, limit: float | None, spec: Spec
) -> dict[str, object]:
    refits, data, recipe = tested.refits, group.fitted.suitability, group.fitted.model.recipe
    held = REASONS["held"].filled(refits=refits.count) if refits else REASONS["held_without_refits"]
    reasons = [REASONS[each.code].filled(**each.figures) for each in tested.verdict.reasons] or [held]
    variants = tested.variants
    share, variant = max(zip(variants.top_displaced.tolist(), variants.names, strict=True))
    if share > NOTABLE_SHARE and not tested.verdict.reasons:
        top = top_size(len(group.sample.values))
        reasons.append(REASONS["other_methods"].filled(variant=variant, share=share, top=top))
    text, translation = map("\n".join, zip(*(each.first(spec.language) for each in reasons), strict=True))
    return {
        "group_name": name,
        "verdict": tested.verdict.level,
        "reasons": text,
        "translation": translation,
        "ranked_count": len(group.sample.values),
        "fitted_count": data.n,
        "sign_rule": recipe.sign if recipe.uses_pca else None,
        "refits": refits.count if refits else 0,
        "mean_rank_range": refits.mean_range if refits else None,
        "bartlett_p": data.bartlett_p,
        "bartlett_chi_square": data.bartlett_statistic,
        "bartlett_df": data.p * (data.p - 1) // 2,
        "cronbach_alpha": data.cronbach_alpha,
        "kmo": data.kmo,
        "score_at_60": group.score_range[0],
        "score_at_100": group.score_range[1],
        "distance_limit": limit,
    }


def _sensitivity(scored: Scored, tested: dict[str, GroupComparison]) -> pd.DataFrame:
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


def _influence(tested: dict[str, GroupComparison], indicators: list[str]) -> Iterator[Sequence[object]]:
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
