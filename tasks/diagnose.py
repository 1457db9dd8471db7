"""Turn what is doubtful about one group's model into findings."""

from functools import partial
from typing import Protocol

import numpy as np

from eigenrank.methods import diagnostics, pca
from eigenrank.methods.arrays import Floats
from eigenrank.methods.model import Model
from eigenrank.schemas.errors import listed
from eigenrank.schemas.findings import Finding, Findings
from eigenrank.schemas.spec import Spec
from eigenrank.tasks.stages import GroupFit


class _Report(Protocol):
    def __call__(self, finding: Finding, /, **figures: object) -> None: ...


def diagnose(findings: Findings, group: str, fitted: GroupFit, ranks: Floats, spec: Spec) -> None:
    report: _Report = partial(findings.add, group=group)
    names, model = list(spec.indicators), fitted.model
    _diagnose_data(report, fitted, names)
    _diagnose_signs(
        report, model, names, departed=spec.pca.sign == "auto" and model.recipe.sign == "absolute"
    )
    for column, share in diagnostics.dominant(model, fitted.sample.whole).items():
        report(Finding.DOMINANT_INDICATOR, indicator=names[column], share=share)
    for component in diagnostics.close_eigenvalues(model):
        report(Finding.CLOSE_EIGENVALUES, component=component + 1, following=component + 2)
    sharing = np.bincount(ranks.astype(np.intp))
    if tied := int(sharing[sharing > 1].sum()):
        report(Finding.MANY_TIES if tied > len(ranks) / 4 else Finding.SOME_TIES, count=tied, n=len(ranks))


def _diagnose_data(report: _Report, fitted: GroupFit, names: list[str]) -> None:
    data = fitted.suitability
    if data.n < 5 * data.p:
        finding = Finding.SMALL_SAMPLE if data.n < 3 * data.p else Finding.MODEST_SAMPLE
        report(finding, n=data.n, p=data.p, least=3 * data.p)
    if data.weak_share > 0.5:
        report(Finding.WEAK_CORRELATION, share=data.weak_share)
    for column in np.flatnonzero(~fitted.model.components.varies):
        report(Finding.CONSTANT_INDICATOR, indicator=names[column])
    for columns in data.redundant:
        alike = sorted(names[column] for column in columns)
        report(Finding.REDUNDANT_INDICATORS, indicator=alike[0], names=listed(alike))


def _diagnose_signs(report: _Report, model: Model, names: list[str], departed: bool) -> None:
    """Say why `auto` left the textbook, or else what the rule in use does to an indicator."""
    components, rule = model.components, "largest" if departed else model.recipe.sign
    coefficients = pca.coefficients(components, model.retained, rule, model.recipe.denominator)
    if rule != "absolute":
        for component in np.flatnonzero(pca.signs(components, rule)[1] & model.retained):
            report(
                Finding.TEXTBOOK_TOSS_UP if departed else Finding.SIGN_TOSS_UP,
                rule=rule,
                component=component + 1,
            )
    for column in np.flatnonzero(pca.underweighted(coefficients, components.varies)):
        coefficient = coefficients[column]
        if coefficient < 0:
            finding = Finding.TEXTBOOK_PUNISHES if departed else Finding.PUNISHED
        else:
            finding = Finding.TEXTBOOK_NEGLECTS if departed else Finding.NEGLECTED
        weight = coefficient / np.abs(coefficients).sum()
        report(finding, indicator=names[column], coefficient=coefficient, weight=weight)
