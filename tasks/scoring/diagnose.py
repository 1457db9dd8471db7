"""Turn what is doubtful about one group's model into findings, and advise on the method."""

from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np
import pandas as pd

from eigenrank.messages.errors import listed
from eigenrank.messages.findings import Finding
from eigenrank.messages.labels import setting_in_words
from eigenrank.messages.method_findings import MethodFinding
from eigenrank.methods import diagnostics, pca
from eigenrank.methods.arrays import Integers
from eigenrank.methods.factor_analysis import is_level
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.model import fit
from eigenrank.methods.moments import Sample
from eigenrank.methods.ranks import rank
from eigenrank.methods.weighting import METHODS
from eigenrank.schemas.findings import Findings
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.preparation.entities import display_names


class _Report(Protocol):
    def __call__(self, finding: MethodFinding, /, **figures: object) -> None: ...


def diagnose(findings: Findings, group: str, fitted: GroupFit, ranks: Integers, spec: Spec) -> None:
    """Add the findings about one group's data, weights, signs and ties."""
    report: _Report = partial(findings.add, group=group)
    names = list(spec.indicators)
    model = fitted.model
    recipe = fitted.model.recipe
    _diagnose_data(report, fitted, names, findings)
    if not any(node.stated for node in recipe.walk()):
        _advise(report, fitted, names, findings)
    if fitted.suitability.n < 3 * fitted.suitability.p and any(node.blend for node in recipe.walk()):
        report(MethodFinding.COMBINED_ON_FEW, n=fitted.suitability.n, p=fitted.suitability.p)
    if recipe.uses_textbook and not recipe.members:
        _diagnose_signs(report, fitted, names, departed=spec.pca.sign == "auto" and recipe.sign == "absolute")
        for component in diagnostics.close_eigenvalues(fitted.analysis):
            report(MethodFinding.CLOSE_EIGENVALUES, component=component + 1, following=component + 2)
    else:
        punished = MethodFinding.PUNISHED_BY_FACTORS if recipe.uses_factors else MethodFinding.PUNISHED
        for column in np.flatnonzero(model.coefficients < 0):
            report(punished, indicator=names[column], coefficient=model.coefficients[column])
    if recipe.uses_factors and not recipe.members:
        for factor in np.flatnonzero(is_level(fitted.factors.loadings)):
            report(MethodFinding.LEVEL_FACTOR, factor=factor + 1)
    # Where the spec states weights or dimensions, a large share is intended.
    if METHODS[recipe.method].from_data and not recipe.members and not any(recipe.goalposts):
        for j, share in diagnostics.dominant(model, fitted.sample.whole).items():
            report(MethodFinding.DOMINANT_INDICATOR, indicator=names[j], share=share)
    sharing = np.bincount(ranks)
    if tied := int(sharing[sharing > 1].sum()):
        # Ties that the spec's own rounding makes are intended.
        are_many = tied > len(ranks) / 4 and spec.decimals is None
        report(MethodFinding.MANY_TIES if are_many else MethodFinding.SOME_TIES, count=tied, n=len(ranks))


def report_unused_rotation(findings: Findings, group: str, fitted: GroupFit, scored: Sample) -> None:
    """Tell someone who asks for rotated tables if scores from those factors would rank differently."""
    recipe = fitted.model.recipe
    if recipe.rotation == "none" or recipe.formula == "factors" or not fitted.under_pca:
        return
    by_factors = fit(fitted.sample.whole, recipe.throughout(formula="factors"))
    if count := int((rank(by_factors.scores(scored)) != rank(fitted.model.scores(scored))).sum()):
        findings.add(MethodFinding.ROTATION_UNUSED, group, count=count, n=len(scored.values))


def report_opposed(findings: Findings, group: str, fitted: GroupFit, spec: Spec) -> list[str]:
    """Report the indicators whose direction seems reversed, and return their labels."""
    found = []
    for column, correlation in diagnostics.opposed(fitted.inliers).items():
        name, indicator = list(spec.indicators.items())[column]
        # A table of points says a second time which end is better.
        is_confirmed = indicator.trade_off or indicator.points
        if indicator.direction in ("positive", "negative") and not is_confirmed:
            findings.add(
                Finding.REVERSED,
                group,
                indicator=name,
                correlation=correlation,
                direction=setting_in_words(indicator.direction),
            )
            found.append(indicator.label or name)
    return found


def report_capped(
    findings: Findings, group: str, fitted: GroupFit, scored: Sample, ranked: pd.DataFrame, names: list[str]
) -> None:
    """For each indicator, say which entities have a value that the cap holds back."""
    scaler = fitted.model.scaler
    for j, name in enumerate(names if scaler.bounds else ()):
        column = scored.values[:, j]
        excess = np.abs(replace(scaler, bounds=None).scale(column, j) - scaler.scale(column, j))
        if len(rows := np.flatnonzero(excess)):
            shown = display_names(ranked, rows[np.argsort(-excess[rows], kind="stable")])
            findings.add(
                MethodFinding.CAPPED, group, indicator=name, cap=fitted.model.recipe.cap, names=listed(shown)
            )


def _diagnose_data(report: _Report, fitted: GroupFit, names: list[str], findings: Findings) -> None:
    """Report small samples, weak correlations, and constant or redundant indicators."""
    recipe = fitted.model.recipe
    for dimension, data in fitted.under_pca.items():
        if data.n < 5 * data.p:
            finding = MethodFinding.SMALL_SAMPLE if data.n < 3 * data.p else MethodFinding.MODEST_SAMPLE
            report(finding, dimension=dimension, n=data.n, p=data.p, least=3 * data.p)
        if data.weak_share > 0.5:
            finding = (
                MethodFinding.LITTLE_OVERLAP
                if recipe.formula == "distinct"
                else MethodFinding.WEAK_CORRELATION
            )
            report(finding, dimension=dimension, share=data.weak_share)
        elif data.cronbach_alpha < 0.5:
            report(MethodFinding.LOW_ALPHA, dimension=dimension, alpha=data.cronbach_alpha)
    if fitted.under_pca and fitted.suitability.p > 1 and np.isnan(fitted.suitability.kmo):
        report(MethodFinding.SINGULAR)
    for column in np.flatnonzero(~fitted.sample.whole.varies & (fitted.model.coefficients == 0)):
        report(MethodFinding.CONSTANT_INDICATOR, indicator=names[column])
    for columns in fitted.suitability.redundant:
        alike = sorted(names[column] for column in columns)
        is_handled = recipe.counts_copies_once and not recipe.members
        report(
            MethodFinding.SHARED_WEIGHT if is_handled else MethodFinding.REDUNDANT_INDICATORS,
            indicator=alike[0],
            names=findings.listed(alike),
        )


def _advise(report: _Report, fitted: GroupFit, names: list[str], findings: Findings) -> None:
    """Recommend another method, where the one in use does not suit the data."""
    data, recipe = fitted.suitability, fitted.model.recipe
    if data.p < 2 or recipe.members:
        return
    if data.n < 3 * data.p and recipe.uses_pca:
        report(MethodFinding.ADVISE_SMALL, n=data.n, p=data.p)
        most = max(data.n // 3, 2)
        if surplus := diagnostics.most_redundant(fitted.sample.whole, data.p - most):
            report(
                MethodFinding.DROP_INDICATORS,
                n=data.n,
                most=most,
                names=findings.listed((names[j] for j in surplus), 20),
            )
    elif data.n >= 3 * data.p and data.redundant and not recipe.counts_copies_once:
        report(MethodFinding.ADVISE_DUPLICATED)
    elif recipe.retains_components and diagnostics.are_unrelated(data):
        report(MethodFinding.ADVISE_UNRELATED)


def _diagnose_signs(report: _Report, fitted: GroupFit, names: list[str], departed: bool) -> None:
    """Say why `sign: auto` departed from the textbook, or else what the rule in use does to an indicator."""
    components, retained, recipe = fitted.analysis.components, fitted.analysis.retained, fitted.model.recipe
    rule = "largest" if departed else recipe.sign
    coefficients = pca.coefficients(components, retained, rule, recipe.denominator)
    if rule != "absolute":
        for component in np.flatnonzero(pca.signs(components, rule)[1] & retained):
            report(
                MethodFinding.TEXTBOOK_TOSS_UP if departed else MethodFinding.SIGN_TOSS_UP,
                rule=setting_in_words(rule),
                component=component + 1,
            )
    for column in np.flatnonzero(pca.underweighted(coefficients, components.varies)):
        coefficient = coefficients[column]
        if coefficient < 0:
            finding = MethodFinding.TEXTBOOK_PUNISHES if departed else MethodFinding.PUNISHED
        else:
            finding = MethodFinding.TEXTBOOK_NEGLECTS if departed else MethodFinding.NEGLECTED
        weight = coefficient / np.abs(coefficients).sum()
        report(finding, indicator=names[column], coefficient=coefficient, weight=weight)
