"""Fit each group's model and score its entities."""

import numpy as np

from eigenrank.methods.diagnostics import assess
from eigenrank.methods.model import Recipe, fit
from eigenrank.methods.moments import Sample
from eigenrank.methods.ranks import display_scores, rank
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.panels import SCORES
from eigenrank.schemas.spec import Spec
from eigenrank.tasks.diagnose import diagnose
from eigenrank.tasks.stages import GroupFit, Oriented, Scored, join_groups, to_frame, to_matrix
from eigenrank.tasks.step import step


@step
def score(oriented: Oriented, spec: Spec) -> Scored:
    """Scale, weight and add up the oriented values, and rank the sums within each group."""
    screened, names = oriented.screened, list(spec.indicators)
    values = to_matrix(oriented.values, names)
    recipe = Recipe(spec.scaling, spec.pca.components, spec.pca.sign, spec.pca.denominator)
    fits, contributions, findings = {}, [], Findings()
    scores, display, ranks = np.empty((3, len(values)))
    for group, rows in screened.groups.items():
        sample = Sample.of(values[rows])
        model = fit(sample.whole, recipe)
        fits[group] = GroupFit(sample, model, assess(sample.whole))
        contributions.append(model.contributions(values[rows]))
        scores[rows] = contributions[-1].sum(axis=1)
        display[rows], ranks[rows] = display_scores(scores[rows]), rank(scores[rows])
        diagnose(findings, group, fits[group], ranks[rows], spec)
    if not any(fitted.model.coefficients.any() for fitted in fits.values()):
        raise screened.panel.refusal(
            "every indicator is constant, so nothing tells the entities apart.",
            [],
            "Check that the data has been loaded, or add an indicator on which they differ.",
        )
    return Scored(
        oriented,
        SCORES.frame(score=scores, score_100=display, rank=ranks),
        fits,
        to_frame(join_groups(contributions), names),
        findings.frame(),
    )
