"""Turn every indicator so that more is better."""

from functools import partial
from itertools import compress

import numpy as np

from eigenrank.messages.errors import InputError, counted, listed
from eigenrank.messages.findings import Finding
from eigenrank.methods.arrays import Floats
from eigenrank.methods.orientation import Orientation, fit_orientation
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.coercion import SMALLEST_NUMBER
from eigenrank.schemas.findings import Findings
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.recipe import direction_of
from eigenrank.tasks.baseline import fitted_once
from eigenrank.tasks.matrices import group_slices, join_groups, to_frame, to_matrix
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Oriented, Screened


@step
def orient(screened: Screened, spec: Spec, baseline: Baseline | None = None) -> Oriented:
    """Apply each indicator's direction, with the maxima of each group, or of that group in the baseline."""
    spec, findings = spec.in_period(screened.period), Findings(spec.language)
    if spec.baseline != "each" and baseline is None:
        raise TypeError(f"baseline: {spec.baseline} needs a baseline. Pass the result of pool.")
    values = to_matrix(screened.values, spec.indicators)
    _check_reciprocals(screened, values, spec)
    directions = [direction_of(indicator) for indicator in spec.indicators.values()]
    fit = partial(fit_orientation, directions=directions, treat_skew=spec.skew == "treat")
    in_baseline = (
        fitted_once(baseline, spec.as_stored(), partial(_orient_baseline, baseline, spec, fit))
        if baseline
        else {}
    )
    orientations, oriented = {}, []
    for group, rows in screened.groups.items():
        orientations[group] = in_baseline[group] if group in in_baseline else fit(values[rows])
        _check_sizes(screened, values[rows], orientations[group], spec)
        oriented.append(orientations[group].apply(values[rows]))
        if baseline and group not in in_baseline:
            findings.add(Finding.NO_BASELINE, group)
        _report_treatments(findings, screened, group, values[rows], orientations[group], spec)
    if baseline:
        periods = sorted(baseline.rows["period"].unique())
        findings.add(
            Finding.BASELINE,
            periods=listed(periods) if len(periods) <= 8 else f"{periods[0]}–{periods[-1]} ({len(periods)})",
        )
    return Oriented(
        screened, to_frame(join_groups(oriented), spec.indicators), orientations, baseline, findings.frame()
    )


def _orient_baseline(baseline: Baseline, spec: Spec, fit: partial[Orientation]) -> dict[str, Orientation]:
    values = to_matrix(baseline.values, spec.indicators)
    for column, (name, indicator) in enumerate(spec.indicators.items()):
        if indicator.reciprocal and values[:, column].min() < SMALLEST_NUMBER:
            raise InputError(
                f"The baseline has a value of {name} that is not above 0. Remove reciprocal: true."
            )
    return {group: fit(values[rows]) for group, rows in group_slices(baseline.rows).items()}


def _report_treatments(
    findings: Findings, screened: Screened, group: str, values: Floats, orientation: Orientation, spec: Spec
) -> None:
    for name, direction, column in zip(spec.indicators, orientation.directions, values.T, strict=True):
        if not (treatment := direction.treatment):
            continue
        if not np.isnan(treatment.log_origin):
            findings.add(Finding.SKEW_LOGGED, group, indicator=name, origin=treatment.log_origin)
            continue
        treated = treatment.apply(column)
        for row in np.flatnonzero(treated != column):
            entity = screened.ranked["entity"].iloc[screened.groups[group].start + row]
            findings.add(Finding.SKEW_WINSORIZED, group, entity, name, value=column[row], fence=treated[row])


def _check_reciprocals(screened: Screened, values: Floats, spec: Spec) -> None:
    """1/x does not exist at zero, and below zero it would put the best values last."""
    cells = [
        (row, column, name)
        for column, (name, indicator) in enumerate(spec.indicators.items())
        if indicator.reciprocal
        for row in np.flatnonzero(values[:, column] < SMALLEST_NUMBER)
    ]
    if cells:
        entities = screened.ranked["entity"]
        raise screened.panel.refusal(
            f"a reciprocal needs values above 0, and {counted(len(cells), 'is', 'are')} not.",
            (
                f'{spec.entity.id} "{entities.iloc[row]}", {name}: {values[row, j]:g}'
                for row, j, name in cells
            ),
            "Correct them, or remove reciprocal: true.",
            len(cells),
        )


def _check_sizes(screened: Screened, values: Floats, orientation: Orientation, spec: Spec) -> None:
    """An indicator that is too small to compute with must not pass for a constant."""
    for name, column in compress(zip(spec.indicators, values.T, strict=True), orientation.flat):
        if 0 < np.ptp(column) <= 2 * np.abs(column).max() < SMALLEST_NUMBER:
            problem = f"every value of {name} is under {SMALLEST_NUMBER:g} in size."
            raise screened.panel.refusal(problem, [], "Give it in a smaller unit.")
