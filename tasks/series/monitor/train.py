"""Fit a monitor, choose its lags, and say what its training showed."""

from collections import Counter
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, NotReadyError, listed
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.methods.arrays import Flags
from eigenrank.methods.series import plant_checks
from eigenrank.methods.series.lag_choice import LagEvidence, weigh_lags
from eigenrank.methods.series.lagging import Lagging, Series
from eigenrank.methods.series.monitor import Fitted, fit_monitor, least_rows
from eigenrank.schemas.findings import Findings
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.series import MonitorSpec
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series import inspection
from eigenrank.tasks.series.data_quality import DataQuality
from eigenrank.tasks.series.inspection import evidence_tables
from eigenrank.tasks.series.monitor.models import Trained, settings_of, spec_key
from eigenrank.tasks.series.monitor.progress import Progress
from eigenrank.tasks.series.readings import Readings
from eigenrank.tasks.series.timeline import Timeline

# More lags must spare at least this share of the validation rows' errors.
_WORTH_A_LAG = 0.01
_LIKE_LOADINGS = 0.9


@step
def train(
    timeline: Timeline, training: Readings | None, spec: MonitorSpec, progress: Progress | None = None
) -> Trained:
    """Fit a monitor on a stretch of normal running, unless that very model is stored.

    Args:
        timeline: The result of `read_timeline`.
        training: The result of `read_stretch`.
        progress: The result of `recall_progress`, if the model is to be published.
    Returns:
        The model, with its findings.
    Raises:
        NotReadyError: The stretch has no rows.
        InputError: It has too few, or too many variables.
    """
    stored = progress.trained if progress else []
    # Sources often drop their oldest rows. That is no reason to lose the model.
    if stored and timeline.times[0] > stored[-1].stretch[0]:
        return stored[-1]
    if not training:
        first, last = map(timeline.clock.show, timeline.times[[0, -1]])
        raise NotReadyError(
            f"{timeline.origin} has no rows in the training stretch: "
            f"it runs from {first} to {last}. Correct train."
        )
    others = pd.DataFrame({"": training.series.times, "fault": training.faults})
    key = fingerprint(spec_key(spec), training.frame, others) if progress else ""
    for each in stored:
        if each.key == key:
            return each
    report_progress(f"Training on {len(training.faults):,} rows")
    return _fit(timeline, training, spec, key, 1 + len(progress.versions) if progress else 1)


def _fit(timeline: Timeline, training: Readings, spec: MonitorSpec, key: str, version: int) -> Trained:
    findings = Findings(spec)
    clock = timeline.clock
    names, constants = inspection.usable_variables(training, timeline, findings)
    inspection.check_width(len(names), 0 if spec.lags == "auto" else spec.lags)
    series = training.only(names)
    step = series.usual_step
    seldom_repeats = plant_checks.repeat_shares(series.values) < 0.3
    DataQuality().add(training, series.times[0]).report(findings, timeline)
    inspection.report_sampling(series, step, findings)
    inspection.report_stuck(series, names, seldom_repeats, clock, findings)
    excluded, drifting = inspection.find_faults_and_drift(series, names, training.faults, clock, findings)
    followed = drifting & (spec.drift == "follow" and spec.model != "pca" and spec.lags != 0)
    origin = series.typical

    @cache
    def fit(lags: int) -> Fitted | None:
        return fit_monitor(series, step, excluded, Lagging(lags, origin, followed), settings_of(spec))

    evidence = weigh_lags(series, step, excluded, followed)
    fewest = int(spec.model == "dipca" or followed.any())
    errors = _validation_errors(timeline, training, names, spec, fit, range(fewest, len(evidence.bic)))
    lags = _choose_lags(spec, evidence, errors, fewest)
    if not (fitted := fit(lags)):
        raise InputError(
            f"{timeline.origin}: {len(names)} variables with "
            f"{lags} lags need {least_rows(len(names), lags):,} normal training rows without long gaps, "
            f"and the stretch has {(~excluded).sum():,} at most. Lengthen it, or use fewer of either."
        )
    for column in np.flatnonzero(drifting):
        findings.add(
            SeriesFinding.DRIFT_FOLLOWED if followed.any() else SeriesFinding.DRIFT_WATCHED,
            indicator=names[column],
        )
    _report_fit(fitted, series, names, excluded, timeline, spec, findings)
    findings.add(SeriesFinding.LAGS, lags=lags, bic=evidence.bic.argmin(), aic=evidence.aic.argmin())
    tables = evidence_tables(evidence, names, lags, version, errors)
    stretch = (int(series.times[0]), int(series.times[-1]))
    return Trained(
        version,
        key,
        key,
        fitted.monitor,
        names,
        constants,
        seldom_repeats.tolist(),
        stretch,
        len(fitted.rows),
        findings.frame(),
        tables,
    )


def _validation_errors(
    timeline: Timeline,
    training: Readings,
    names: list[str],
    spec: MonitorSpec,
    fit: Callable[[int], Fitted | None],
    tried: range,
) -> dict[int, tuple[float, float]]:
    """The shares of false and of missed alarms under each number of lags, given labelled faults."""
    if spec.lags != "auto" or spec.model == "pca":
        return {}
    if spec.validation:
        span = timeline.span(spec.validation)
        if span.stop <= span.start or not (training := timeline.read(span, names)).faults.any():
            raise InputError(
                f"{timeline.origin} has no labelled fault in the validation stretch. Correct validation."
            )
    errors, faults = {}, training.faults
    for lags in tried if faults.any() else ():
        if fitted := fit(lags):
            alarms = fitted.monitor.score(training.only(names))[:, 2] > fitted.monitor.limits[2]
            errors[lags] = (
                float((alarms & ~faults).sum() / max((~faults).sum(), 1)),
                float((~alarms[faults]).mean()),
            )
    return errors


def _choose_lags(
    spec: MonitorSpec, evidence: LagEvidence, errors: dict[int, tuple[float, float]], fewest: int
) -> int:
    if spec.lags != "auto" or spec.model == "pca":
        return 0 if spec.lags == "auto" else spec.lags
    if errors:
        least = min(map(sum, errors.values()))
        return min(lags for lags, each in errors.items() if sum(each) <= least + _WORTH_A_LAG)
    return max(evidence.for_monitoring, fewest)


def _report_fit(
    fitted: Fitted,
    series: Series,
    names: list[str],
    excluded: Flags,
    timeline: Timeline,
    spec: MonitorSpec,
    findings: Findings,
) -> None:
    lagging, step = fitted.monitor.lagging, fitted.monitor.step
    if len(fitted.spikes):
        findings.add(
            SeriesFinding.SPIKES,
            count=len(fitted.spikes),
            first=timeline.clock.show(series.times[fitted.spikes[0]]),
        )
    if (share := len(fitted.spikes) / (len(fitted.rows) + len(fitted.spikes))) > spec.false_alarm_rate:
        chief = Counter(
            np.nan_to_num(fitted.monitor.fault_shares(series, fitted.spikes)).argmax(axis=1).tolist()
        )
        culprits = listed([names[column] for column, _ in chief.most_common(3)])
        findings.add(SeriesFinding.FREQUENT_SPIKES, share=share, names=culprits, rate=spec.false_alarm_rate)
    if len(fitted.rows) < 3 * lagging.width:
        findings.add(SeriesFinding.LITTLE_TRAINING, count=len(fitted.rows), columns=lagging.width)
    if spec.limits == "theory":
        findings.add(SeriesFinding.THEORY)
    if (
        cosine := plant_checks.scaling_agreement(series.filled(step, look_ahead=True), fitted.rows, lagging)
    ) < _LIKE_LOADINGS:
        findings.add(SeriesFinding.SCALING, cosine=cosine)
    if spec.retrain:
        standard, rows = plant_checks.thinned(series.values[~excluded])
        cycle = plant_checks.cycle_length(standard) * rows[1] * step
        if cycle and (cycles := timeline.clock.length(spec.retrain.window) / cycle) < 5:
            findings.add(SeriesFinding.SHORT_WINDOW, cycles=cycles)
