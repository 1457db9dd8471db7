"""Fit each group's model and score its entities."""

from functools import partial

import numpy as np

from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.moments import Sample
from eigenrank.methods.ranks import display_scores, rank
from eigenrank.methods.recipe import Recipe
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.stages import SCORES
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.recipe import recipe_for
from eigenrank.tasks.baseline import fitted_once
from eigenrank.tasks.matrices import group_slices, join_groups, to_frame, to_matrix
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.scoring.diagnose import diagnose
from eigenrank.tasks.stages import Oriented, Scored, ScoredGroup


@step
def score(oriented: Oriented, spec: Spec) -> Scored:
    """Scale, weight and combine the oriented values, and rank the scores within each group."""
    recipe, spec = recipe_for(spec, oriented.period), spec.in_period(oriented.period)
    screened = oriented.screened
    names = list(spec.indicators)
    baseline = oriented.baseline
    values = to_matrix(oriented.values, names)
    outliers = screened.standing["outlier"].to_numpy()[screened.is_ranked]
    in_baseline = group_slices(baseline.rows) if baseline else {}
    groups = {}
    contributions = []
    findings = Findings(spec.language)
    scores, display = np.empty((2, len(values)))
    ranks = np.empty(len(values), dtype=np.int64)
    for group, rows in screened.groups.items():
        if baseline and group in in_baseline:
            make = partial(_fit_baseline, oriented, baseline, group, in_baseline[group], recipe, spec)
            fitted = fitted_once(baseline, (spec.as_stored(), group), make)
            sample = Sample.of(values[rows])
        else:
            fitted = GroupFit.of(values[rows], outliers[rows], recipe, spec.pca.rotation == "varimax")
            sample = fitted.sample
        _refuse_negative_weights(oriented, fitted, names)
        contributions.append(fitted.model.contributions(values[rows]))
        scores[rows] = fitted.model.add_up(contributions[-1], sample)
        ends = (scores[rows].min(), scores[rows].max()) if sample is fitted.sample else fitted.score_range
        groups[group] = ScoredGroup(fitted, sample, ends)
        display[rows] = display_scores(scores[rows], *ends)
        ranks[rows] = rank(scores[rows])
        diagnose(findings, group, fitted, ranks[rows], spec)
    if not any(each.fitted.model.coefficients.any() for each in groups.values()):
        raise screened.panel.refusal(
            "every indicator is constant, so nothing tells the entities apart.",
            [],
            "Check that the data has been loaded, or add an indicator on which they differ.",
        )
    scored = SCORES.frame(score=scores, score_100=display, rank=ranks)
    return Scored(oriented, scored, groups, to_frame(join_groups(contributions), names), findings.frame())


def _fit_baseline(
    oriented: Oriented, baseline: Baseline, group: str, rows: slice, recipe: Recipe, spec: Spec
) -> GroupFit:
    values = oriented.orientations[group].apply(to_matrix(baseline.values[rows], spec.indicators))
    return GroupFit.of(
        values, baseline.rows["outlier"].to_numpy()[rows], recipe, spec.pca.rotation == "varimax"
    )


def _refuse_negative_weights(oriented: Oriented, fitted: GroupFit, names: list[str]) -> None:
    model = fitted.model
    if not model.is_linear and len(negative := np.flatnonzero(model.coefficients < 0)):
        raise oriented.screened.panel.refusal(
            "geometric and topsis cannot take a negative weight.",
            [f"{names[column]}: {model.coefficients[column]:.3g}" for column in negative],
            "Use pca.sign: auto or absolute.",
        )
