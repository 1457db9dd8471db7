"""Turn every indicator so that more is better."""

from itertools import compress

import numpy as np

from eigenrank.messages.errors import counted, listed
from eigenrank.messages.findings import Finding
from eigenrank.methods.arrays import Floats
from eigenrank.methods.orientation import Orientation, fit_orientation
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.coercion import SMALLEST_NUMBER
from eigenrank.schemas.findings import Findings
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.recipe import directions_of
from eigenrank.tasks.baseline import as_fitted
from eigenrank.tasks.matrices import join_groups, to_frame, to_matrix
from eigenrank.tasks.preparation.entities import display_names
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import FittedBaseline, Memory, Oriented, Screened


@step
def orient(
    screened: Screened, spec: Spec, baseline: FittedBaseline | Baseline | Memory | None = None
) -> Oriented:
    """Apply each indicator's direction, with the maxima of each group, or of that group in the baseline.

    Args:
        screened: The result of `screen`.
        baseline: The result of `pool`, `fit_baseline` or `recall`, unless the spec has `baseline: each`.
    Returns:
        The period, with its values turned so that more is better.
    Raises:
        InputError: A value has no reciprocal or log, or an indicator is too small to compute with.
    """
    if isinstance(baseline, Memory):
        baseline = baseline.baselines.get(screened.baseline_key)
    if spec.baseline != "each" and baseline is None:
        raise TypeError(f"baseline: {spec.baseline} needs a baseline. Pass the result of pool.")
    fitted = as_fitted(baseline, spec)
    spec, findings = spec.in_period(screened.period), Findings(spec)
    values = to_matrix(screened.values, spec.indicators)
    _check_signs(screened, values, spec)
    orientations, oriented = {}, []
    for group, rows in screened.groups.items():
        own = fitted.orientations.get(group) if fitted else None
        if fitted and not own:
            findings.add(Finding.NO_BASELINE, group)
        orientations[group] = own = own or fit_orientation(values[rows], directions_of(spec), spec.skew)
        _check_sizes(screened, values[rows], own, spec)
        oriented.append(own.apply(values[rows]))
        _report_treatments(findings, screened, group, values[rows], own, spec)
    if fitted:
        periods = sorted(fitted.baseline.rows["period"].unique())
        span = listed(periods) if len(periods) <= 8 else f"{periods[0]}–{periods[-1]} ({len(periods)})"
        is_outside = spec.baseline == "pooled" and screened.period not in periods
        findings.add(Finding.OUTSIDE_THE_POOL if is_outside else Finding.BASELINE, periods=span)
    turned = to_frame(join_groups(oriented), spec.indicators)
    return screened.extended(Oriented, findings, oriented=turned, orientations=orientations, baseline=fitted)


def _report_treatments(
    findings: Findings, screened: Screened, group: str, values: Floats, orientation: Orientation, spec: Spec
) -> None:
    """Report the indicators that were logged for their skew, and the values that were held within bounds."""
    for name, direction, column in zip(spec.indicators, orientation.directions, values.T, strict=True):
        if not (treatment := direction.treatment):
            continue
        if not direction.is_treated and not np.isnan(treatment.log_origin):
            findings.add(Finding.SKEW_LOGGED, group, indicator=name, origin=treatment.log_origin)
        bounded = treatment.bounded(column)
        if len(moved := np.flatnonzero(bounded != column)):
            rows = screened.groups[group].start + moved
            ids, shown = screened.ranked["entity"].iloc[rows].tolist(), display_names(screened.ranked, rows)
            finding = Finding.BOUNDED if direction.is_treated else Finding.SKEW_WINSORIZED
            findings.add(
                finding, group, ids, name, shown, value=column[moved].tolist(), fence=bounded[moved].tolist()
            )


def _check_signs(screened: Screened, values: Floats, spec: Spec) -> None:
    """Refuse values that are too low for an indicator's reciprocal or log.

    1/x and a log do not exist at zero, and below zero 1/x would put the best values last.
    """
    for column, (name, indicator) in zip(values.T, spec.indicators.items(), strict=True):
        if indicator.least is None:
            continue
        if len(rows := np.flatnonzero(column - indicator.least < SMALLEST_NUMBER)):
            what = "a reciprocal" if indicator.reciprocal else "a log"
            key = "reciprocal: true" if indicator.reciprocal else "transform"
            ids, count = screened.ranked["entity"], counted(len(rows), "is", "are")
            details = (f'{spec.entity.id} "{ids.iloc[row]}", {name}: {column[row]:g}' for row in rows)
            problem = f"{what} needs values above {indicator.least:g}, and {count} not."
            raise screened.refusal(problem, details, f"Correct them, or remove {key}.", len(rows))


def _check_sizes(screened: Screened, values: Floats, orientation: Orientation, spec: Spec) -> None:
    """Refuse an indicator whose values are too small to compute with, lest it pass for a constant."""
    # Between goalposts it is never taken for flat, but the variants scale it without them.
    doubted = orientation.flat | np.array([each.has_fixed_scale for each in spec.indicators.values()])
    for name, column in compress(zip(spec.indicators, values.T, strict=True), doubted):
        if 0 < np.ptp(column) <= 2 * np.abs(column).max() < SMALLEST_NUMBER:
            problem = f"every value of {name} is under {SMALLEST_NUMBER:g} in size."
            raise screened.refusal(problem, [], "Give it in a smaller unit.")
