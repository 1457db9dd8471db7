"""Fit a monitor, choose its lags, and say what its training showed."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, NotReadyError, counted, did_you_mean, listed
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.methods.arrays import Integers
from eigenrank.methods.series import plant_checks
from eigenrank.methods.series.fitting import Fitted, fit_monitor, least_rows
from eigenrank.methods.series.lag_choice import LagEvidence, weigh_lags
from eigenrank.methods.series.rehearsal import rehearse
from eigenrank.methods.series.tags import Tags, is_counter
from eigenrank.schemas.findings import Findings
from eigenrank.sources.survey.clues import names_calendar
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.series import MonitorSpec
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series import inspection
from eigenrank.tasks.series.data_quality import DataQuality
from eigenrank.tasks.series.monitor.acknowledging import Acknowledged
from eigenrank.tasks.series.monitor.fit_findings import report_fit, report_trust
from eigenrank.tasks.series.monitor.models import (
    Trained,
    min_duration_of,
    roles_of,
    settings_of,
    spec_key,
    with_bounds,
)
from eigenrank.tasks.series.monitor.progress import Progress
from eigenrank.tasks.series.monitor.stored_form import FORM
from eigenrank.tasks.series.readings import Readings
from eigenrank.tasks.series.timeline import Timeline

# More lags must spare at least this share of the validation rows' errors.
_WORTH_A_LAG = 0.01


@step
def train(
    timeline: Timeline, training: Readings | None, spec: MonitorSpec, progress: Progress | None = None
) -> Trained:
    """Fit a monitor on a stretch of normal running, unless that very model is stored.

    Args:
        timeline: The result of `read_timeline`, or one of `split_units`.
        training: The result of `read_stretch`.
        progress: The result of `recall_progress`, if the model is to be published.
    Returns:
        The model, with its findings.
    Raises:
        NotReadyError: The stretch has no rows.
        InputError: It has too few, or too many variables.
    """
    stored, acknowledged = (progress.trained, progress.acknowledged) if progress else ([], Acknowledged())
    if kept := _outlasting_its_rows(stored, timeline, acknowledged.of("normal")):
        return kept
    if not training:
        first, last = map(timeline.clock.show, timeline.times[[0, -1]])
        message = f"{timeline.origin} has no rows in the training stretch: it runs from {first} to {last}."
        fix = "Correct train."
        if timeline.unit:
            fix += " A unit or mode needs a stretch of its own, or leaving out under running."
        raise NotReadyError(f"{message} {fix}")
    stated_times = training.series.times
    training = _as_acknowledged(training, timeline, spec, acknowledged)
    others = pd.DataFrame({"": training.series.times, "fault": training.faults})
    # A model that comes back after an undoing is a new version, so that the latest is the one in use.
    key = (
        fingerprint([spec_key(spec), FORM, acknowledged.withdrawn], training.frame, others)
        if progress
        else ""
    )
    for each in stored:
        if each.key == key:
            return each
    report_progress(f"Training on {len(training.faults):,} rows")
    trained = _fit(timeline, training, stated_times, spec, key, 1 + len(progress.versions) if progress else 1)
    return replace(trained, learnt=acknowledged.of("normal"))


def _outlasting_its_rows(
    stored: Sequence[Trained], timeline: Timeline, learnt: list[tuple[int, int]]
) -> Trained | None:
    """The stored model to go on with, if the source has dropped rows that it was fitted on; else None."""
    has_training = not stored or timeline.times[0] <= stored[-1].first_time
    has_learnt = np.isin([first for first, _ in learnt], timeline.times).all()
    if has_training and has_learnt:
        return None
    kept = next((each for each in reversed(stored) if list(each.learnt) == learnt), None)
    if not kept and not has_training:
        raise InputError(
            f"{timeline.origin} no longer has the training rows, so the model cannot learn or forget "
            "an episode. Move train to a stretch that the source has, and try again."
        )
    return kept


def _as_acknowledged(
    training: Readings, timeline: Timeline, spec: MonitorSpec, acknowledged: Acknowledged
) -> Readings:
    """The training rows, with the normal episodes added and the acknowledged faults marked."""
    if acknowledged.of("normal"):
        is_wanted = acknowledged.covers("normal", timeline.times) | np.isin(
            timeline.times, training.series.times
        )
        training = timeline.read(np.flatnonzero(is_wanted), spec.variables)
    return replace(training, faults=training.faults | acknowledged.covers("fault", training.series.times))


def _fit(
    timeline: Timeline, training: Readings, stated_times: Integers, spec: MonitorSpec, key: str, version: int
) -> Trained:
    """Fit on all the training rows, and judge the training by those at the times that `train` states.

    The other rows were acknowledged as normal. They are known to differ, which calls for no warning.
    """
    findings, clock = Findings(spec), timeline.clock
    min_duration = min_duration_of(spec, clock)
    DataQuality().add(training, training.series.times[0]).report(findings, timeline)
    if (~training.stopped).sum() < min(inspection.LEAST_ROWS, len(training.stopped)):
        raise InputError(
            f"{timeline.origin}: running holds in only {(~training.stopped).sum()} of the "
            f"{len(training.stopped):,} training rows. Correct running or train."
        )
    training = training.where(~training.stopped)
    inspection.check_length(len(training.faults), timeline)
    inspection.check_labels(training.faults)
    step = training.series.usual_step
    names, tags = _usable_variables(training, step, timeline, spec, findings)
    series, roles = training.only(names), roles_of(spec, names, training.named)
    measured, measurements = [names[j] for j in tags.measured], series.only(tags.measured)
    inspection.check_width(len(tags.variables), 0 if spec.lags == "auto" else spec.lags)
    seldom_repeats = plant_checks.repeat_shares(series.values) < 0.3
    seldom_repeats[tags.owners] = False
    is_learnt = ~np.isin(series.times, stated_times)
    inspection.report_sampling(series.without(is_learnt), step, clock, findings)
    inspection.report_stuck(series, names, seldom_repeats, clock, findings)
    excluded = training.faults | inspection.placeholder_rows(measurements, measured, findings)
    inspection.report_faults(measurements.without(excluded | is_learnt), measured, clock, findings)

    @cache
    def fit(lags: int) -> Fitted | None:
        return fit_monitor(series, step, excluded, tags, lags, settings_of(spec))

    evidence = weigh_lags(measurements, step, excluded, len(tags.variables))
    fewest = int(spec.model == "dipca")
    errors = _validation_errors(timeline, training, names, spec, fit, range(fewest, len(evidence.bic)))
    lags = _choose_lags(spec, evidence, errors, fewest)
    if not (fitted := fit(lags)):
        raise InputError(
            f"{timeline.origin}: a model of {counted(len(names), 'variable')} with "
            f"{counted(lags, 'lag')} needs {least_rows(len(tags.variables), lags):,} normal training rows "
            f"without long gaps, and the stretch has {(~excluded).sum():,} at most. "
            "Lengthen it, or use fewer of either."
        )
    rehearsal = rehearse(series, step, excluded | is_learnt, roles, lags, settings_of(spec), min_duration)
    report_trust(fitted, rehearsal, names, clock, spec, findings)
    report_fit(fitted, series, excluded, timeline, spec, findings)
    inspection.report_lags(evidence, lags, findings)
    times = timeline.times
    return Trained(
        version=version,
        key=key,
        base=key,
        monitor=with_bounds(fitted.monitor, spec, names),
        variables=names,
        named=[name for name in names if name in training.named],
        seldom_repeats=seldom_repeats.tolist(),
        stretches=[
            (int(times[span.start]), int(times[span.stop - 1])) for span in timeline.spans(spec.train)
        ],
        rows=len(fitted.rows),
        findings=findings.frame(),
        evidence=inspection.evidence_tables(evidence, measured, lags, version, errors),
        rehearsal=rehearsal,
    )


def _usable_variables(
    training: Readings, step: float, timeline: Timeline, spec: MonitorSpec, findings: Findings
) -> tuple[list[str], Tags]:
    """The variables that can be watched, and their roles. A finding names each of the others."""
    names = training.variables
    inspection.check_width(len(names), 0)
    tags = Tags.of(training.series.without(training.faults), step, roles_of(spec, names, training.named))
    states = Counter(tags.owners.tolist())
    kept = tags.numbers.tolist()
    for j in tags.measured.tolist() if spec.variables else ():
        if is_counter(training.series.values[:, j]):
            findings.add(SeriesFinding.WATCHED_COUNTER, indicator=names[j])
    for j in sorted({*range(len(names))} - {*kept}):
        name = names[j]
        # Next month would be a new state.
        is_calendar = j in states and not timeline.spec.variables and names_calendar(name)
        if j in states and not is_calendar:
            kept.append(j)
            if states[j] == 1 and name not in timeline.spec.conditions:
                findings.add(SeriesFinding.CONSTANT, indicator=name)
        elif name not in training.named and is_counter(training.series.values[:, j]):
            findings.add(SeriesFinding.COUNTER, indicator=name)
        elif is_calendar or len(training.named.get(name, ())) > 2:
            findings.add(SeriesFinding.NO_STATE, indicator=name)
        else:
            findings.add(SeriesFinding.MOSTLY_EMPTY, indicator=name)
    if not len(tags.measured):
        raise InputError(
            f"{timeline.origin}: no measurement varies in the stretch to fit. Every variable is constant, "
            "mostly empty or a state such as on and off. Choose another stretch, or other variables."
        )
    watched = [names[j] for j in sorted(kept)]
    for name in (name for name in (*(spec.bounds or ()), *(spec.inputs or ())) if name not in watched):
        raise InputError(
            f'{timeline.origin}: "{name}" is under bounds or inputs, but is no variable that can be watched.'
            f"{did_you_mean(name, watched)} Correct its name, or train on a stretch that has its readings."
        )
    if states_of := [names[j] for j in kept if states[j] > 1]:
        findings.add(SeriesFinding.STATES, names=listed(states_of, 20))
    return watched, tags.only(np.sort(kept))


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
        labelled = timeline.read(span, names, training.named) if span.stop > span.start else None
        if not labelled or not labelled.faults.any():
            raise InputError(
                f"{timeline.origin} has no labelled fault in the validation stretch. Correct validation."
            )
        training = labelled
    faults = training.faults
    if not faults.any():
        return {}
    errors = {}
    for lags in tried:
        if fitted := fit(lags):
            alarms = fitted.monitor.score(training.only(names)).alarms
            false_share = (alarms & ~faults).sum() / max(int((~faults).sum()), 1)
            errors[lags] = float(false_share), float((~alarms[faults]).mean())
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
