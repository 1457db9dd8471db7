"""Test each group's ranking against variants and refits, and gather the period's result tables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenrank.methods import robustness, verdict
from eigenrank.methods.arrays import Flags, Integers
from eigenrank.schemas.findings import reason
from eigenrank.schemas.results import CHECKS, COMPARISON, FINDINGS, INPUTS, RANKING, VERDICT_REASONS
from eigenrank.schemas.runs import Run
from eigenrank.schemas.spec import Spec
from eigenrank.schemas.table import stack
from eigenrank.schemas.text import joined, repeated, to_arrow
from eigenrank.tasks.model_tables import cell_keys, model_tables
from eigenrank.tasks.stages import GroupFit, Scored, group_slices
from eigenrank.tasks.step import step

# Every refit's rank of every entity is held at once, in four bytes.
MAX_REFIT_RANKS = 500_000_000


@dataclass(frozen=True)
class _Tested:
    variants: list[robustness.Variant]
    refits: robustness.Refits | None
    verdict: verdict.Verdict


@step
def compare(scored: Scored, spec: Spec) -> Run:
    """Add variants, rank ranges and verdicts. The result is ready to publish."""
    screened = scored.oriented.screened
    panel, standing = screened.panel, screened.standing[screened.is_ranked]
    ranks = scored.scores["rank"].to_numpy(np.int32)
    outlier, suspect = standing["outlier"].to_numpy(), standing["suspect"].to_numpy()
    tested = {}
    for group, rows in screened.groups.items():
        resamples = _resamples(scored, len(ranks[rows]), spec)
        tested[group] = _test(scored.fits[group], ranks[rows], outlier[rows], suspect[rows], resamples, spec)
    tables = {
        **model_tables(scored, spec),
        RANKING.name: _ranking(scored, tested),
        COMPARISON.name: _comparison(scored, tested),
        VERDICT_REASONS.name: VERDICT_REASONS.from_rows(
            _verdict_row(group, scored.fits[group], each) for group, each in tested.items()
        ),
        FINDINGS.name: stack([panel.findings, screened.findings, scored.findings]),
        CHECKS.name: panel.checks,
        INPUTS.name: INPUTS.frame(
            **cell_keys(panel.entities, list(panel.values.columns)), value=panel.values.to_numpy().ravel("F")
        ),
    }
    return Run(panel.period, tables)


def _resamples(scored: Scored, n: int, spec: Spec) -> int:
    asked = spec.robustness.resamples
    resamples = robustness.automatic_resamples(n) if asked == "auto" else asked
    if resamples * n > MAX_REFIT_RANKS:
        raise scored.oriented.screened.panel.refusal(
            f"{resamples:,} refits of {n:,} entities are past the limit of {MAX_REFIT_RANKS:,} ranks.",
            [],
            f"Set robustness.resamples to {MAX_REFIT_RANKS // n:,} or less.",
        )
    return resamples


def _test(
    fitted: GroupFit, ranks: Integers, outlier: Flags, suspect: Flags, resamples: int, spec: Spec
) -> _Tested:
    variants, refits = robustness.variants(fitted.sample, fitted.model, outlier), None
    if resamples:
        dropped = robustness.draw_dropped(len(ranks), resamples, spec.robustness.drop, spec.robustness.seed)
        refitted = robustness.refit_ranks(fitted.sample, fitted.model.recipe, dropped)
        refits = robustness.summarize_refits(ranks, refitted)
    return _Tested(
        variants, refits, verdict.judge(ranks, fitted.suitability, variants, refits, int(suspect.sum()))
    )


def _ranking(scored: Scored, tested: dict[str, _Tested]) -> pd.DataFrame:
    """Every entity, best first within its group, and the unranked last."""
    screened = scored.oriented.screened
    entities, ranked = screened.panel.entities, np.flatnonzero(screened.is_ranked)
    numbers = {
        name: np.full(len(entities), np.nan) for name in (*scored.scores.columns, "rank_low", "rank_high")
    }
    for name, column in scored.scores.items():
        numbers[str(name)][ranked] = column.to_numpy(np.float64)
    for group, rows in screened.groups.items():
        if refits := tested[group].refits:
            numbers["rank_low"][ranked[rows]], numbers["rank_high"][ranked[rows]] = (
                refits.rank_low,
                refits.rank_high,
            )

    groups, n = group_slices(entities), len(entities)
    sizes = [rows.stop - rows.start for rows in groups.values()]
    # The row goes in the key so that ties stay in entity order, without a slower stable sort.
    keys = np.nan_to_num(numbers["rank"], nan=n + 1).astype(np.int64) * n + np.arange(n)
    order = np.concatenate([np.sort(keys[rows]) % n for rows in groups.values()])
    counts = [scored.fits[group].suitability.n if group in tested else 0 for group in groups]
    return RANKING.frame(
        group_name=entities["group_name"],
        entity=entities["entity"].array.take(order),
        entity_label=entities["entity_label"].array.take(order),
        status=screened.standing["status"].array.take(order),
        verdict=repeated(
            [tested[group].verdict.level if group in tested else None for group in groups], sizes
        ),
        ranked_count=np.repeat(counts, sizes),
        **{name: column[order] for name, column in numbers.items()},
    )


def _comparison(scored: Scored, tested: dict[str, _Tested]) -> pd.DataFrame:
    screened = scored.oriented.screened
    groups, variants = zip(
        *((group, one) for group, each in tested.items() for one in each.variants), strict=True
    )
    sizes = [len(variant.scores) for variant in variants]
    entities = to_arrow(screened.ranked["entity"])
    return COMPARISON.frame(
        group_name=repeated(groups, sizes),
        variant=repeated([variant.name for variant in variants], sizes),
        entity=joined([entities[screened.groups[group]] for group in groups]),
        score=np.concatenate([variant.scores for variant in variants]),
        rank=np.concatenate([variant.ranks for variant in variants]),
    )


def _verdict_row(group: str, fitted: GroupFit, tested: _Tested) -> tuple[object, ...]:
    refits, data = tested.refits, fitted.suitability
    reasons = [reason(each.code, each.figures) for each in tested.verdict.reasons]
    held = reason("held", {"refits": refits.count}) if refits else reason("held_without_refits", {})
    return (
        group,
        tested.verdict.level,
        "\n".join(reasons) or held,
        data.n,
        fitted.model.recipe.sign,
        refits.count if refits else 0,
        refits.mean_range if refits else np.nan,
        data.bartlett_p,
        data.cronbach_alpha,
    )
