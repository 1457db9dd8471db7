"""Test each group's ranking against variants and refits, and gather the period's results."""

from typing import Any

import numpy as np

from eigenrank.methods import robustness, sensitivity, verdict
from eigenrank.methods.arrays import Flags, Integers
from eigenrank.methods.ranks import top_size
from eigenrank.schemas.runs import Run
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.matrices import to_matrix
from eigenrank.tasks.runtime.cluster import on_cluster, start_all
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import GroupComparison, Scored, ScoredGroup
from eigenrank.tasks.tabulation.grids import result_grids
from eigenrank.tasks.tabulation.models import model_tables
from eigenrank.tasks.tabulation.tabulate import result_tables

# Every trial's rank of every entity is held at once, in four bytes.
MAX_TRIAL_RANKS = 500_000_000


@step
def compare(scored: Scored, spec: Spec) -> Run:
    """Add variants, rank ranges and verdicts. The result is ready to publish."""
    screened = scored.oriented.screened
    spec = spec.in_period(scored.period)
    ranks = scored.scores["rank"].to_numpy(np.int32)
    suspect = screened.standing["suspect"].to_numpy()[screened.is_ranked]
    gaps = (
        np.isnan(to_matrix(screened.panel.values, spec.indicators))[screened.is_ranked]
        if spec.sensitivity
        else suspect
    )
    calls: list[dict[str, Any]] = [
        {
            "group": scored.groups[group],
            "ranks": ranks[rows],
            "suspects": int(suspect[rows].sum()),
            "gaps": gaps[rows],
            "resamples": _resamples(scored, scored.groups[group], spec),
            "spec": spec,
        }
        for group, rows in screened.groups.items()
    ]
    if on_cluster() and len(calls) > 1:
        outcomes = [wait() for wait in start_all(step(compare_group), calls)]
    else:
        outcomes = [compare_group(**call) for call in calls]
    tested = dict(zip(screened.groups, outcomes, strict=True))
    tables = model_tables(scored, spec) | result_tables(scored, tested, spec)
    return Run(scored.period, tables, result_grids(scored, tested, spec), scored.oriented.baseline)


def _resamples(scored: Scored, group: ScoredGroup, spec: Spec) -> int:
    n = max(len(group.sample.values), len(group.fitted.outliers))
    asked = spec.robustness.resamples
    resamples = robustness.automatic_resamples(n) if asked == "auto" else asked
    draws = spec.sensitivity.draws if spec.sensitivity else 0
    for key, trials, each in (
        ("robustness.resamples", resamples, 1),
        ("sensitivity.draws", draws, sensitivity.most_trials(1)),
    ):
        if trials * each * n > MAX_TRIAL_RANKS:
            raise scored.oriented.screened.panel.refusal(
                f"{trials * each:,} trials of {n:,} entities are past the limit of "
                f"{MAX_TRIAL_RANKS:,} ranks.",
                [],
                f"Set {key} to {MAX_TRIAL_RANKS // (each * n):,} or less.",
            )
    return resamples


def compare_group(
    group: ScoredGroup, ranks: Integers, suspects: int, gaps: Flags, resamples: int, spec: Spec
) -> GroupComparison:
    fitted, sample, seed = group.fitted, group.sample, spec.robustness.seed
    variants = robustness.rank_variants(fitted.variants, sample, ranks)
    refits = None
    varied = None
    if resamples:
        models = fitted.refits(resamples, spec.robustness.drop, seed, len(ranks))
        refits = robustness.summarize_refits(ranks, robustness.rank_batches(models, sample))
    if asked := spec.sensitivity:
        top = min(asked.top or top_size(len(ranks)), len(ranks))
        varied = sensitivity.vary_choices(
            fitted.sample, sample, gaps, fitted.model.recipe, asked.draws, asked.weight_noise, top, seed
        )
    return GroupComparison(
        variants,
        refits,
        varied,
        verdict.judge(fitted.suitability, fitted.under_pca, variants, refits, suspects),
    )
