"""Turn what is doubtful about one group's model into findings, and advise on the method."""

from functools import partial
from typing import Protocol

import numpy as np

from eigenrank.messages.errors import listed
from eigenrank.messages.findings import UNDEFINED, Finding
from eigenrank.methods import diagnostics, pca
from eigenrank.methods.arrays import Integers
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.weighting import METHODS
from eigenrank.schemas.findings import Findings
from eigenrank.spec.evaluation import Spec


class _Report(Protocol):
    def __call__(self, finding: Finding, /, **figures: object) -> None: ...


def diagnose(findings: Findings, group: str, fitted: GroupFit, ranks: Integers, spec: Spec) -> None:
    report: _Report = partial(findings.add, group=group)
    names = list(spec.indicators)
    model = fitted.model
    recipe = fitted.model.recipe
    _diagnose_data(report, fitted, names)
    _advise(report, fitted, names)
    if recipe.uses_pca and not recipe.members:
        _diagnose_signs(report, fitted, names, departed=spec.pca.sign == "auto" and recipe.sign == "absolute")
        for component in diagnostics.close_eigenvalues(fitted.analysis):
            report(Finding.CLOSE_EIGENVALUES, component=component + 1, following=component + 2)
    else:
        for column in np.flatnonzero(model.coefficients < 0):
            report(Finding.PUNISHED, indicator=names[column], coefficient=model.coefficients[column])
    # Where the spec states weights or dimensions, a large share is intended.
    if METHODS[recipe.method].from_data and not recipe.members:
        for j, share in diagnostics.dominant(model, fitted.sample.whole).items():
            report(Finding.DOMINANT_INDICATOR, indicator=names[j], share=share)
    sharing = np.bincount(ranks)
    if tied := int(sharing[sharing > 1].sum()):
        report(Finding.MANY_TIES if tied > len(ranks) / 4 else Finding.SOME_TIES, count=tied, n=len(ranks))


def _diagnose_data(report: _Report, fitted: GroupFit, names: list[str]) -> None:
    for data in fitted.under_pca:
        if data.n < 5 * data.p:
            finding = Finding.SMALL_SAMPLE if data.n < 3 * data.p else Finding.MODEST_SAMPLE
            report(finding, n=data.n, p=data.p, least=3 * data.p)
        if data.weak_share > 0.5:
            report(Finding.WEAK_CORRELATION, share=data.weak_share)
    if fitted.suitability.p > 1 and np.isnan(fitted.suitability.kmo):
        report(Finding.SINGULAR)
    for column in np.flatnonzero(~fitted.sample.whole.varies):
        report(Finding.CONSTANT_INDICATOR, indicator=names[column])
    for columns in fitted.suitability.redundant:
        alike = sorted(names[column] for column in columns)
        report(Finding.REDUNDANT_INDICATORS, indicator=alike[0], names=listed(alike))


def _advise(report: _Report, fitted: GroupFit, names: list[str]) -> None:
    data, recipe = fitted.suitability, fitted.model.recipe
    if data.p < 2:
        return
    kmo = UNDEFINED if np.isnan(data.kmo) else f"{data.kmo:.2f}"
    in_use = recipe.method if recipe.aggregation == "sum" else f"{recipe.method} + {recipe.aggregation}"
    advice = Finding[f"ADVISE_{diagnostics.advise(data).upper()}"]
    report(advice, n=data.n, p=data.p, kmo=kmo, weak=data.weak_share, method=in_use)
    if data.n < 3 * data.p:
        most = max(data.n // 3, 2)
        if surplus := diagnostics.most_redundant(fitted.sample.whole, data.p - most):
            report(
                Finding.DROP_INDICATORS, n=data.n, most=most, names=listed([names[j] for j in surplus], 20)
            )
        if any(node.blend for node in recipe.walk()):
            report(Finding.COMBINED_ON_FEW, n=data.n, p=data.p)


def _diagnose_signs(report: _Report, fitted: GroupFit, names: list[str], departed: bool) -> None:
    """Say why `auto` left the textbook, or else what the rule in use does to an indicator."""
    components, retained, recipe = fitted.analysis.components, fitted.analysis.retained, fitted.model.recipe
    rule = "largest" if departed else recipe.sign
    coefficients = pca.coefficients(components, retained, rule, recipe.denominator)
    if rule != "absolute":
        for component in np.flatnonzero(pca.signs(components, rule)[1] & retained):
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
