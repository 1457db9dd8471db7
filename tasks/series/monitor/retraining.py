"""Refit a monitor on a sliding window, without learning a fault as the new normal."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eigenrank.messages.errors import SpecError
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.methods.arrays import Integers
from eigenrank.methods.series.episodes import near_frequent_alarms
from eigenrank.methods.series.monitor import fit_monitor, least_rows
from eigenrank.schemas.findings import Findings
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.series import MonitorSpec, Retraining
from eigenrank.tasks.series.monitor.models import Trained, settings_of
from eigenrank.tasks.series.monitor.progress import Progress
from eigenrank.tasks.series.monitor.watcher import Watcher
from eigenrank.tasks.series.timeline import Timeline

_LEAST_ROWS_BETWEEN = 20


def watch_and_retrain(
    watcher: Watcher,
    trained: Trained,
    spec: MonitorSpec,
    progress: Progress,
    places: range,
    findings: Findings,
) -> list[Trained]:
    """Score these places of the timeline, refitting whenever a window ends. Returns the new models."""
    assert spec.retrain
    timeline = watcher.timeline
    _check_retraining(spec.retrain, timeline, trained)
    window = timeline.clock.length(spec.retrain.window)
    alarms = np.array(progress.alarm_times, dtype=np.int64)
    versions = progress.versions | {trained.key: trained.version}
    new, held = [], []
    start = places.start
    for place, end in _due_refits(spec.retrain, timeline, trained.stretch[1], start, places.stop).items():
        alarms = np.append(alarms[alarms > end - window], watcher.advance(start, place))
        start = place
        model = _retrained(watcher.trained, timeline, (end - window, end), alarms, spec, len(versions) + 1)
        if not model:
            held.append(end)
            continue
        if model.key not in versions:
            versions[model.key] = model.version
            new.append(model)
        watcher.trained = replace(model, version=versions[model.key])
    watcher.advance(start, places.stop)
    if held:
        findings.add(SeriesFinding.RETRAINING_HELD, count=len(held), first=timeline.clock.show(held[0]))
    return new


def _check_retraining(retrain: Retraining, timeline: Timeline, trained: Trained) -> None:
    window, every = (
        timeline.clock.length(each) / trained.monitor.step for each in (retrain.window, retrain.every)
    )
    needed = least_rows(len(trained.variables), trained.monitor.lagging.lags)
    if every < _LEAST_ROWS_BETWEEN:
        raise SpecError(
            f"retrain.every is about {every:.0f} rows. Make it {_LEAST_ROWS_BETWEEN} rows or more."
        )
    if window < needed:
        raise SpecError(
            f"retrain.window is about {window:.0f} rows, and this model needs {needed:,}. Lengthen it."
        )


def _due_refits(
    retrain: Retraining, timeline: Timeline, trained_to: int, start: int, stop: int
) -> dict[int, int]:
    """The end of a window, by the place in the timeline of the first row after it.

    Windows end at whole steps after the training stretch, so no split into runs moves them.
    """
    every = timeline.clock.length(retrain.every)
    before = max(start - 1, 0)
    steps = np.maximum((timeline.times[before:stop] - trained_to - 1) // every, 0)
    return {
        before + int(row): trained_to + int(steps[row]) * every for row in np.flatnonzero(np.diff(steps)) + 1
    }


def _retrained(
    current: Trained,
    timeline: Timeline,
    window: tuple[int, int],
    alarms: Integers,
    spec: MonitorSpec,
    version: int,
) -> Trained | None:
    """None while the plant is in trouble, or if too little of the window was free of it."""
    span = slice(*np.searchsorted(timeline.times, window, "right").tolist())
    if span.stop <= span.start:
        return None
    readings = timeline.read(span, current.variables)
    monitor = current.monitor
    series = readings.series
    excluded = near_frequent_alarms(np.isin(series.times, alarms)) | readings.faults
    if (
        excluded[-1]
        or excluded.mean() > 0.5
        or not (np.fmax.reduce(series.values) > np.fmin.reduce(series.values)).all()
    ):
        return None
    if not (fitted := fit_monitor(series, monitor.step, excluded, monitor.lagging, settings_of(spec))):
        return None
    key = fingerprint([current.base, window], readings.frame, pd.DataFrame({"": excluded}))
    stretch = int(series.times[0]), int(series.times[-1])
    return replace(
        current,
        version=version,
        key=key,
        monitor=fitted.monitor,
        stretch=stretch,
        rows=len(fitted.rows),
        evidence={},
    )
