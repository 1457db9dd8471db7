"""Say what a monitor's training showed, and whether its alarms and its silence can be trusted."""

from typing import Any

import numpy as np

from eigenrank.messages.errors import listed
from eigenrank.messages.series_findings import A_WEEK, SeriesFinding
from eigenrank.methods.arrays import Flags, Floats
from eigenrank.methods.series import plant_checks
from eigenrank.methods.series.fitting import Fitted
from eigenrank.methods.series.lagging import Lagging, Series
from eigenrank.methods.series.rehearsal import Rehearsal
from eigenrank.schemas.findings import Findings
from eigenrank.sources.times import Clock
from eigenrank.spec.series import MonitorSpec
from eigenrank.tasks.series.monitor.models import episodes_per_week
from eigenrank.tasks.series.timeline import Timeline

_LIKE_LOADINGS = 0.9
# In a variable's standard deviations: any monitor should see a step of this size.
_PLAIN_STEP = 5.0
_LEAST_ROWS_TO_PROMISE = 800
# A rehearsal fails with this many times the false alarms asked for, and this many rows more.
_UNSTEADY, _SPARE_ALARMS = 3, 10
# In medians of the statistic. Steady plants have 2 to 10.
_HIGHEST_LIMIT = 20.0


def report_trust(
    fitted: Fitted,
    rehearsal: Rehearsal | None,
    names: list[str],
    clock: Clock,
    spec: MonitorSpec,
    findings: Findings,
) -> None:
    """Add the findings on whether the monitor keeps its false-alarm rate, and would see a fault."""
    monitor, rate = fitted.monitor, spec.false_alarm_rate
    least = max(_LEAST_ROWS_TO_PROMISE, 3 * monitor.lagging.width)
    if not rehearsal or len(fitted.rows) < least:
        findings.add(SeriesFinding.LITTLE_TRAINING, count=len(fitted.rows), least=least)
    if rehearsal:
        figures: dict[str, Any] = {
            "share": rehearsal.alarms / rehearsal.rows,
            "rows": rehearsal.rows,
            "rate": rate,
        }
        a_week = float(f"{episodes_per_week(rehearsal, monitor.step):.2g}")
        weekly = A_WEEK.filled(count=a_week) if a_week and not clock.is_numeric else ""
        findings.add(SeriesFinding.REHEARSED, episodes=rehearsal.episodes, weekly=weekly, **figures)
        if rehearsal.alarms > _UNSTEADY * rate * rehearsal.rows + _SPARE_ALARMS:
            findings.add(SeriesFinding.UNSTEADY, names=_chief(rehearsal.shares, names), **figures)
    _report_blind_spots(fitted, names, spec, findings)


def _report_blind_spots(fitted: Fitted, names: list[str], spec: MonitorSpec, findings: Findings) -> None:
    """Add a finding for each measurement that drifts, and one if upsets have raised the limit."""
    monitor = fitted.monitor
    measured = [names[j] for j in monitor.tags.measured]
    deviation, steps = monitor.own_limits.deviation[: len(measured)], monitor.detectable_steps
    for j in np.flatnonzero(fitted.wandering.limits > _PLAIN_STEP).tolist():
        if spec.drift == "alarm":
            findings.add(SeriesFinding.DRIFT_WATCHED, indicator=measured[j])
        elif steps[j] > _PLAIN_STEP * deviation[j]:
            findings.add(
                SeriesFinding.DRIFT_FOLLOWED,
                indicator=measured[j],
                step=steps[j],
                times=steps[j] / deviation[j],
            )
    if fitted.height > _HIGHEST_LIMIT:
        roughest = [measured[j] for j in np.argsort(-fitted.roughness)[:8] if fitted.roughness[j] > 1]
        findings.add(SeriesFinding.HIGH_LIMIT, times=fitted.height, names=listed(roughest or measured))


def report_fit(
    fitted: Fitted, series: Series, excluded: Flags, timeline: Timeline, spec: MonitorSpec, findings: Findings
) -> None:
    """Add the findings on spikes, and on choices in the spec that suit these rows badly."""
    monitor = fitted.monitor
    if len(fitted.spikes):
        first = timeline.clock.show(series.times[fitted.spikes[0]])
        findings.add(SeriesFinding.SPIKES, count=len(fitted.spikes), first=first)
    if spec.limits == "theory":
        findings.add(SeriesFinding.THEORY)
    measurements = series.only(monitor.tags.measured)
    lagging = Lagging(monitor.lagging.lags, monitor.lagging.origin[: len(monitor.tags.measured)])
    cosine = plant_checks.scaling_agreement(measurements.filled(monitor.step, True), fitted.rows, lagging)
    if cosine < _LIKE_LOADINGS:
        findings.add(SeriesFinding.SCALING, cosine=cosine)
    if spec.retrain:
        standard, rows = plant_checks.thinned(measurements.values[~excluded])
        cycle = plant_checks.cycle_length(standard) * rows[1] * monitor.step
        if cycle and (cycles := timeline.clock.length(spec.retrain.window) / cycle) < 5:
            findings.add(SeriesFinding.SHORT_WINDOW, cycles=cycles)


def _chief(shares: Floats, names: list[str]) -> str:
    return listed([names[j] for j in np.argsort(-shares)[:5] if shares[j] >= shares.max() / 2])
