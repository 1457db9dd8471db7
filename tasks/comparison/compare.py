"""Compare each group's ranking with its variants and draws, and judge it."""

from collections import Counter
from typing import NamedTuple
from uuid import uuid4

import numpy as np

from eigenrank.messages.errors import InputError, listed
from eigenrank.messages.findings import Finding
from eigenrank.methods import draws, sensitivity, verdict
from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.methods.draws import DrawPlan, UncertainValues
from eigenrank.methods.grades import Grades
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.ranks import top_size
from eigenrank.methods.variants import fit_variants, rank_variants
from eigenrank.methods.verdict import CAUTION, Reason
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.results import KEYS
from eigenrank.schemas.stages import RANGES
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.comparison.uncertainty import uncertain_values
from eigenrank.tasks.matrices import to_matrix
from eigenrank.tasks.runtime.cluster import on_cluster, start_all
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Alternatives, Compared, GroupComparison, Scored, ScoredGroup

# Every trial's rank of every entity is held at once, in four bytes.
MAX_TRIAL_RANKS = 500_000_000
# A choice of the textbook's that flips in more refits than this could as well have gone the other way.
_FLIP_SHARE = 0.05
_FLIP_FINDINGS = {"sign_flip": Finding.SIGN_FLIPS, "count_flip": Finding.COUNT_FLIPS}


class _Group(NamedTuple):
    """All that comparing one group takes, which may be sent to another process."""

    model: ScoredGroup
    shared: Alternatives | None
    scores: Floats
    ranks: Integers
    suspects: int
    uneven_totals: int
    gaps: Flags
    uncertain: UncertainValues | None


@step
def compare(scored: Scored, spec: Spec) -> Compared:
    """Rank each group again under other choices and random draws, and give it a verdict.

    Args:
        scored: The result of `score`.
    Returns:
        The period, with its variants, rank ranges and verdicts, for `tabulate` or `publish`.
    Raises:
        InputError: The draws or the sensitivity's trials are past their limit.
    """
    ranks = scored.scores["rank"].to_numpy(np.int32)
    suspect = scored.standing["suspect"].to_numpy()[scored.is_ranked]
    names = spec.in_period(scored.period).indicators if spec.sensitivity else {}
    gaps = np.isnan(to_matrix(scored.source_values, names))[scored.is_ranked]
    shared = scored.baseline.alternatives if scored.baseline and scored.baseline.spec == spec else {}
    uneven_totals = _uneven_totals(scored)
    calls = []
    for group, rows in scored.groups.items():
        inputs = _Group(
            model=scored.models[group],
            shared=shared.get(group),
            scores=scored.scores["score"].to_numpy()[rows],
            ranks=ranks[rows],
            suspects=int(suspect[rows].sum()),
            uneven_totals=uneven_totals[group],
            gaps=gaps[rows],
            uncertain=uncertain_values(scored, group, spec),
        )
        calls.append((inputs, spec.in_period(scored.period), scored.place))
    if on_cluster() and len(calls) > 1:
        outcomes = [wait() for wait in start_all(step(compare_group), calls)]
    else:
        outcomes = [compare_group(*call) for call in calls]

    comparisons, findings = dict(zip(scored.groups, outcomes, strict=True)), Findings(spec)
    for group, each in comparisons.items():
        for reason in each.verdict.reasons:
            if finding := _FLIP_FINDINGS.get(reason.code):
                findings.add(finding, group, dimension=reason.dimension, share=reason.figures["share"])
    ends = [[each.ranges.rank_low, each.ranges.rank_high] for each in outcomes if each.ranges]
    low, high = np.hstack(ends) if ends else ([], [])
    return scored.extended(
        Compared,
        findings,
        comparisons=comparisons,
        run_id=str(uuid4()),
        ranges=RANGES.frame(rank_low=low, rank_high=high),
    )


def compare_group(group: _Group, spec: Spec, place: str) -> GroupComparison:
    fitted, sample, ranks, choices = group.model.fitted, group.model.sample, group.ranks, spec.robustness
    others = group.shared
    # The baseline's draws were sized for a group no larger than its own.
    if not others or len(ranks) > len(fitted.outliers):
        others = fit_alternatives(fitted, len(ranks), spec, place)
    variants = rank_variants(others.variants, sample, ranks)
    ranges = varied = grades = drawn = drawn_last = None
    grading = spec.grades.grading if spec.grades else None
    if others.draws:
        baseline = fitted.sample if group.model.on_baseline else None
        drawn, drawn_last = draws.rank_batches(others.draws, sample, group.uncertain, grading, baseline)
        ranges = draws.summarize_draws(ranks, drawn)
    if grading:
        last_ranks = grading.last_ranks(group.scores, group.model.score_range)
        grades = Grades.of(ranks, last_ranks, drawn, drawn_last)
    if asked := spec.sensitivity:
        varied = sensitivity.vary_choices(
            fitted.sample,
            sample,
            group.gaps,
            fitted.model.recipe,
            methods=choices.methods,
            draws=asked.draws,
            noise=asked.weight_noise,
            top=min(asked.top or top_size(len(ranks)), len(ranks)),
            seed=choices.seed,
        )
    judged = verdict.judge(fitted, variants, ranges, _doubts(group, others))
    return GroupComparison(variants, ranges, varied, judged, grades)


def _doubts(group: _Group, others: Alternatives) -> list[Reason]:
    """The reasons for caution that screening, scoring and the textbook's flips give."""
    doubts = []
    if group.suspects:
        doubts.append(Reason(CAUTION, "suspect_typo", {"count": group.suspects}))
    if group.uneven_totals:
        doubts.append(Reason(CAUTION, "uneven_total", {"count": group.uneven_totals}))
    if group.model.reversed:
        doubts.append(Reason(CAUTION, "reversed", {"names": listed(group.model.reversed)}))
    for dimension, flips in others.flips.items():
        shares = {"sign_flip": flips.sign, "count_flip": flips.components}
        doubts += [
            Reason(CAUTION, code, {"share": share}, dimension)
            for code, share in shares.items()
            if share > _FLIP_SHARE
        ]
    return doubts


def _uneven_totals(scored: Scored) -> Counter[str]:
    """By group, how many of the ranked entities have such a finding."""
    is_uneven = scored.findings["code"] == Finding.UNEVEN_TOTAL.value.code
    if not is_uneven.any():
        return Counter()
    return Counter(scored.findings[is_uneven].merge(scored.ranked, on=list(KEYS))["group_name"])


def fit_alternatives(fitted: GroupFit, scored: int, spec: Spec, place: str) -> Alternatives:
    """The variants and draws of a model that is to score so many entities."""
    choices, n = spec.robustness, max(scored, len(fitted.outliers))
    resamples = draws.automatic_resamples(n) if choices.resamples == "auto" else choices.resamples
    trials = spec.sensitivity.draws if spec.sensitivity else 0
    for key, count, each in (
        ("robustness.resamples", resamples, 1),
        ("sensitivity.draws", trials, sensitivity.most_trials(len(choices.methods))),
    ):
        if count * each * n > MAX_TRIAL_RANKS:
            raise InputError(
                f"{place}: {count * each:,} trials of {n:,} entities are past the limit of "
                f"{MAX_TRIAL_RANKS:,} ranks.\nSet {key} to {MAX_TRIAL_RANKS // (each * n):,} or less."
            )
    names = tuple(spec.indicators)
    variants, recipe = fit_variants(fitted, choices.methods), fitted.model.recipe
    if not resamples:
        return Alternatives(variants, [], {})
    plan = DrawPlan(resamples, choices.vary, choices.drop, choices.weight_noise, choices.seed, names)
    # A dimension of other dimensions has no columns of its own to decompose.
    nodes = [node for node in recipe.walk() if node.uses_textbook and len(list(node.walk())) == 1]
    flips = {node.name: draws.find_flips(fitted.sample_of(node), node, spec.pca.sign, plan) for node in nodes}
    return Alternatives(variants, draws.draw_models(fitted.sample, recipe, plan, scored), flips)
