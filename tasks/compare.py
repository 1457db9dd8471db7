"""Compare each group's ranking with its variants and refits, and judge it."""

import numpy as np

from eigenrank.messages.errors import InputError
from eigenrank.methods import robustness, sensitivity, verdict
from eigenrank.methods.arrays import Flags, Integers
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.ranks import top_size
from eigenrank.methods.robustness import Alternatives
from eigenrank.schemas.stages import RANGES
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.matrices import to_matrix
from eigenrank.tasks.runtime.cluster import on_cluster, start_all
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Compared, GroupComparison, Scored, ScoredGroup

# Every trial's rank of every entity is held at once, in four bytes.
MAX_TRIAL_RANKS = 500_000_000


@step
def compare(scored: Scored, spec: Spec) -> Compared:
    """Rank each group again under other choices and without some entities, and give it a verdict.

    Args:
        scored: The result of `score`.
    Returns:
        The period, with its variants, rank ranges and verdicts, for `tabulate` or `publish`.
    Raises:
        InputError: The refits or the sensitivity's trials are past their limit.
    """
    ranks = scored.scores["rank"].to_numpy(np.int32)
    suspect = scored.standing["suspect"].to_numpy()[scored.is_ranked]
    names = spec.in_period(scored.period).indicators
    gaps = np.isnan(to_matrix(scored.source_values, names if spec.sensitivity else []))[scored.is_ranked]
    shared = scored.baseline.alternatives if scored.baseline and scored.baseline.spec == spec else {}
    calls = [
        (
            scored.models[group],
            shared.get(group),
            ranks[rows],
            int(suspect[rows].sum()),
            gaps[rows],
            spec,
            scored.place,
        )
        for group, rows in scored.groups.items()
    ]
    if on_cluster() and len(calls) > 1:
        outcomes = [wait() for wait in start_all(step(compare_group), calls)]
    else:
        outcomes = [compare_group(*call) for call in calls]
    ends = [[each.refits.rank_low, each.refits.rank_high] for each in outcomes if each.refits]
    low, high = np.hstack(ends) if ends else ([], [])
    comparisons = dict(zip(scored.groups, outcomes, strict=True))
    return scored.extended(
        Compared, comparisons=comparisons, ranges=RANGES.frame(rank_low=low, rank_high=high)
    )


def compare_group(
    group: ScoredGroup,
    shared: Alternatives | None,
    ranks: Integers,
    suspects: int,
    gaps: Flags,
    spec: Spec,
    place: str,
) -> GroupComparison:
    """Compare one group. The baseline's `shared` alternatives serve one that is no larger than its own."""
    fitted, sample, choices = group.fitted, group.sample, spec.robustness
    if not shared or len(ranks) > len(fitted.outliers):
        shared = fit_alternatives(fitted, len(ranks), spec, place)
    variants = robustness.rank_variants(shared.variants, sample, ranks)
    refits = (
        robustness.summarize_refits(ranks, robustness.rank_batches(shared.refits, sample))
        if shared.refits
        else None
    )
    varied = None
    if asked := spec.sensitivity:
        top = min(asked.top or top_size(len(ranks)), len(ranks))
        varied = sensitivity.vary_choices(
            fitted.sample,
            sample,
            gaps,
            fitted.model.recipe,
            choices.methods,
            asked.draws,
            asked.weight_noise,
            top,
            choices.seed,
        )
    judged = verdict.judge(fitted.suitability, fitted.under_pca, variants, refits, suspects)
    return GroupComparison(variants, refits, varied, judged)


def fit_alternatives(fitted: GroupFit, scored: int, spec: Spec, place: str) -> Alternatives:
    """The variants and refits of a model that is to score so many entities."""
    choices, n = spec.robustness, max(scored, len(fitted.outliers))
    resamples = robustness.automatic_resamples(n) if choices.resamples == "auto" else choices.resamples
    draws = spec.sensitivity.draws if spec.sensitivity else 0
    for key, count, each in (
        ("robustness.resamples", resamples, 1),
        ("sensitivity.draws", draws, sensitivity.most_trials(len(choices.methods))),
    ):
        if count * each * n > MAX_TRIAL_RANKS:
            raise InputError(
                f"{place}: {count * each:,} trials of {n:,} entities are past the limit of "
                f"{MAX_TRIAL_RANKS:,} ranks.\nSet {key} to {MAX_TRIAL_RANKS // (each * n):,} or less."
            )
    refits = []
    if resamples:
        dropped = robustness.draw_dropped(len(fitted.outliers), resamples, choices.drop, choices.seed)
        refits = robustness.refit(fitted.sample, fitted.model.recipe, dropped, scored)
    return Alternatives(robustness.fit_variants(fitted, choices.methods), refits)
