"""Compare each group's ranking with its variants and draws, and judge it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.messages.method_findings import MethodFinding
from eigenrank.messages.words import ordinal
from eigenrank.methods import draws, sensitivity, verdict
from eigenrank.methods.arrays import Flags, Integers
from eigenrank.methods.draws import DrawPlan, UncertainValues
from eigenrank.methods.grades import Grades, upset_by_ties
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.orientation import Orientation
from eigenrank.methods.ranks import top_size
from eigenrank.methods.variants import USUAL_CAP, Variants, fit_other_costs, fit_variants, rank_variants
from eigenrank.methods.verdict import CAUTION, Reason
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.stages import RANGES
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.comparison.coupling import couple, report_uncoupled
from eigenrank.tasks.comparison.doubts import doubts_by_group
from eigenrank.tasks.comparison.uncertainty import uncertain_values
from eigenrank.tasks.matrices import to_matrix
from eigenrank.tasks.preparation.entities import display_name
from eigenrank.tasks.runtime.cluster import on_cluster, start_all
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Alternatives, Compared, GroupComparison, Scored, ScoredGroup

# Every trial's rank of every entity is held at once, in four bytes.
MAX_TRIAL_RANKS = 500_000_000
# A sign or a count of components that flips in over this share of refits could have gone either way.
_FLIP_SHARE = 0.05
# These reasons for a verdict are findings too, which say what to do.
_ALSO_FINDINGS = {
    "sign_flip": MethodFinding.SIGN_FLIPS,
    "count_flip": MethodFinding.COUNT_FLIPS,
    "tied_grade": MethodFinding.TIED_GRADE,
    "one_value": MethodFinding.ONE_VALUE,
}
# TOPSIS can treat costs in two ways. Where one is a variant, a finding says that the ranking used the other.
_COSTS = {"costs_ideal": MethodFinding.COSTS_REFLECTED, "costs_reflect": MethodFinding.COSTS_KEPT}


class _Group(NamedTuple):
    """Everything needed to compare one group, in a form that can be sent to another process."""

    model: ScoredGroup
    orientation: Orientation
    shared: Alternatives | None
    ranks: Integers
    entities: pd.DataFrame
    doubts: list[Reason]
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
    names = spec.in_period(scored.period).indicators if spec.sensitivity else {}
    gaps = np.isnan(to_matrix(scored.source_values, names))[scored.is_ranked]
    shared = scored.baseline.alternatives if scored.baseline and scored.baseline.spec == spec else {}
    doubts = doubts_by_group(scored)
    calls = []
    for group, rows in scored.groups.items():
        inputs = _Group(
            model=scored.models[group],
            orientation=scored.orientations[group],
            shared=shared.get(group),
            ranks=ranks[rows],
            entities=scored.ranked[rows],
            doubts=doubts[group],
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
        _report(findings, group, each, ranks[scored.groups[group]])
        if spec.coupling:
            report_uncoupled(findings, scored, group, each.coupling, spec)
    ends = [[each.ranges.rank_low, each.ranges.rank_high] for each in outcomes if each.ranges]
    low, high = np.hstack(ends) if ends else ([], [])
    return scored.extended(
        Compared,
        findings,
        comparisons=comparisons,
        run_id=str(uuid4()),
        ranges=RANGES.frame(rank_low=low, rank_high=high),
    )


def _report(findings: Findings, group: str, compared: GroupComparison, ranks: Integers) -> None:
    """Add the findings that follow from one group's comparison."""
    for reason in compared.verdict.reasons:
        if finding := _ALSO_FINDINGS.get(reason.code):
            figures: Any = reason.figures
            findings.add(finding, group, dimension=reason.dimension, **figures)
    for name, others in zip(compared.variants.names, compared.variants.ranks, strict=True):
        if name in _COSTS:
            findings.add(_COSTS[name], group, count=int((others != ranks).sum()), n=len(ranks))


def compare_group(group: _Group, spec: Spec, place: str) -> GroupComparison:
    """Rank one group under its variants, draws and sensitivity trials; then grade it and judge it."""
    fitted, sample, ranks, choices = group.model.fitted, group.model.sample, group.ranks, spec.robustness
    others, marks = group.shared, group.model.marks
    # The baseline's draws were sized for a group no larger than its own.
    if not others or len(ranks) > len(fitted.outliers):
        others = fit_alternatives(fitted, group.orientation, len(ranks), spec, place)
    variants = rank_variants(others.variants, sample, ranks, marks)
    ranges = varied = grades = drawn = drawn_last = None
    doubts = [*group.doubts, *_flips(others), *_bought_first_place(group, others, variants, spec)]
    grading = spec.grades.grading if spec.grades else None
    if others.draws:
        baseline = fitted.sample if group.model.on_baseline else None
        drawn, drawn_last = draws.rank_batches(
            others.draws, sample, group.uncertain, grading, baseline, marks.marking
        )
        ranges = draws.summarize_draws(ranks, drawn)
    if spec.grades and grading:
        last_ranks = grading.last_ranks(marks)
        grades = Grades.of(ranks, last_ranks, drawn, drawn_last)
        doubts += [
            Reason(CAUTION, "tied_grade", {"grade": spec.grades.names[level], "size": size, "meant": meant})
            for level, size, meant in upset_by_ties(grades.levels, last_ranks)
        ]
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
            marking=marks.for_other_methods(),
        )
    judged = verdict.judge(fitted, ranks, variants, ranges, doubts)
    coupling = couple(group.model, group.entities, others.draws, group.uncertain, spec)
    return GroupComparison(variants, ranges, varied, judged, grades, coupling)


def _flips(others: Alternatives) -> Iterator[Reason]:
    """A reason for caution wherever refits often flip a component's sign or keep another number of them."""
    for dimension, flips in others.flips.items():
        for code, share in (("sign_flip", flips.sign), ("count_flip", flips.components)):
            if share > _FLIP_SHARE:
                yield Reason(CAUTION, code, {"share": share}, dimension)


def _bought_first_place(group: _Group, others: Alternatives, variants: Variants, spec: Spec) -> list[Reason]:
    """A reason for caution, if the winner owes its place to one extreme value."""
    if not (capped := others.variants.get("cap")):
        return []
    model, capped_ranks = group.model, variants.ranks[variants.names.index("cap")]
    found = verdict.bought_first_place(
        model.fitted.model, capped, model.sample.values, group.ranks, capped_ranks
    )
    if not found:
        return []
    row, column = found
    winner = display_name(group.entities, row)
    cause, place = list(spec.labels.values())[column], ordinal(int(capped_ranks[row]))
    return [
        Reason(CAUTION, "one_value", {"winner": winner, "cause": cause, "place": place, "cap": USUAL_CAP})
    ]


def fit_alternatives(
    fitted: GroupFit, orientation: Orientation, scored: int, spec: Spec, place: str
) -> Alternatives:
    """Fit the variants and draws of a model that will score `scored` entities."""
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
    variants = fit_variants(fitted, choices.methods) | fit_other_costs(fitted, orientation)
    recipe = fitted.model.recipe
    if not resamples:
        return Alternatives(variants, [], {})
    plan = DrawPlan(
        resamples, choices.vary, choices.drop, choices.weight_noise, choices.seed, names, choices.draw_by
    )
    # A dimension of other dimensions has no columns of its own to decompose.
    nodes = [node for node in recipe.walk() if node.retains_components and len(list(node.walk())) == 1]
    flips = {}
    for node in nodes:
        own = replace(plan, indicators=tuple(names[j] for j in node.columns) or names)
        flips[node.name] = draws.find_flips(fitted.sample_of(node), node, spec.pca.sign, own)
    return Alternatives(variants, draws.draw_models(fitted.sample, recipe, plan, scored), flips)
