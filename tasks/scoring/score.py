"""Fit each group's model and score its entities."""

import numpy as np

from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.moments import Sample
from eigenrank.methods.ranks import rank
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.stages import SCORES
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.recipe import recipe_for
from eigenrank.tasks.baseline import as_fitted
from eigenrank.tasks.matrices import join_groups, to_frame, to_matrix
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.scoring.adjustments import marking_for, report_adjustments
from eigenrank.tasks.scoring.diagnose import diagnose, report_capped, report_opposed, report_unused_rotation
from eigenrank.tasks.stages import Oriented, Scored, ScoredGroup


@step
def score(oriented: Oriented, spec: Spec) -> Scored:
    """Scale, weigh and combine the oriented values, and rank the scores within each group.

    Args:
        oriented: The result of `orient`.
    Returns:
        The period, with its scores, ranks, contributions and models.
    Raises:
        InputError: Every indicator is constant, or the aggregation cannot take a negative weight.
    """
    recipe, baseline = recipe_for(spec, oriented.period), as_fitted(oriented.baseline, spec)
    whole_spec, spec = spec, spec.in_period(oriented.period)
    names = list(spec.indicators)
    values = to_matrix(oriented.oriented, names)
    outliers = oriented.standing["outlier"].to_numpy()[oriented.is_ranked]
    models, parts = {}, []
    findings = Findings(spec)
    report_adjustments(findings, oriented, whole_spec)
    scores, display, points = np.empty((3, len(values)))
    ranks = np.empty(len(values), dtype=np.int64)
    for group, rows in oriented.groups.items():
        shared = baseline.fits.get(group) if baseline else None
        fitted = shared or GroupFit.of(values[rows], outliers[rows], recipe)
        sample = Sample.of(values[rows]) if shared else fitted.sample
        _refuse_negative_weights(oriented, fitted, names)
        parts.append(fitted.model.contributions(values[rows]))
        marking = marking_for(oriented.ranked[rows], oriented.period, whole_spec)
        marks = marking.marks(fitted.model.add_up(parts[-1], sample), fitted.score_range if shared else None)
        scores[rows], display[rows], points[rows] = marks.scores, marks.score_100, marks.points
        ranks[rows] = rank(marks.merit)
        opposed = report_opposed(findings, group, fitted, spec)
        report_capped(findings, group, fitted, sample, oriented.ranked[rows], names)
        report_unused_rotation(findings, group, fitted, sample)
        diagnose(findings, group, fitted, ranks[rows], spec)
        models[group] = ScoredGroup(fitted, sample, marks, bool(shared), opposed)
    if not whole_spec.has_points and not any(
        each.fitted.sample.whole.varies.any() for each in models.values()
    ):
        fix = "Check that the data has been loaded, or add an indicator on which they differ."
        raise oriented.refusal("every indicator is constant, so nothing tells the entities apart.", [], fix)
    table = SCORES.frame(score=scores, score_100=display, rank=ranks, points=points)
    contributions = to_frame(join_groups(parts), names)
    return oriented.extended(
        Scored, findings, scores=table, contributions=contributions, models=models, baseline=baseline
    )


def _refuse_negative_weights(oriented: Oriented, fitted: GroupFit, names: list[str]) -> None:
    model = fitted.model
    if not model.is_linear and len(negative := np.flatnonzero(model.coefficients < 0)):
        raise oriented.refusal(
            "geometric and topsis cannot take a negative weight.",
            [f"{names[column]}: {model.coefficients[column]:.3g}" for column in negative],
            "Use pca.formula: distinct.",
        )
