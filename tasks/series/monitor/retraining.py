"""Refit a monitor on a sliding window. A change is the new normal only once it has lasted a whole window."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eigenrank.messages.errors import SpecError, counted
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.methods.arrays import Integers
from eigenrank.methods.series.episodes import near_frequent_alarms
from eigenrank.methods.series.fitting import fit_monitor, least_rows
from eigenrank.methods.series.rehearsal import rehearse
from eigenrank.methods.series.tags import Tags
from eigenrank.schemas.findings import Findings
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.series import MonitorSpec, Retraining
from eigenrank.tasks.series.inspection import LEAST_ROWS
from eigenrank.tasks.series.monitor.acknowledging import Acknowledged
from eigenrank.tasks.series.monitor.models import Trained, min_duration_of, roles_of, settings_of
from eigenrank.tasks.series.monitor.progress import Progress
from eigenrank.tasks.series.monitor.watcher import Watcher, read_for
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
    for place, end in _due_refits(spec.retrain, timeline, trained.last_time, start, places.stop).items():
        alarms = np.append(alarms[alarms > end - window], watcher.advance(start, place))
        start = place
        model = _retrained(
            watcher.trained,
            timeline,
            (end - window, end),
            alarms,
            progress.acknowledged,
            spec,
            len(versions) + 1,
            findings,
        )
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
    needed = least_rows(len(trained.monitor.tags.variables), trained.monitor.lagging.lags)
    if every < _LEAST_ROWS_BETWEEN:
        raise SpecError(
            f"retrain.every is about {counted(round(every), 'row')}. "
            f"Make it {_LEAST_ROWS_BETWEEN} rows or more."
        )
    if window < needed:
        raise SpecError(
            f"retrain.window is about {counted(round(window), 'row')}, and this model needs {needed:,}. "
            "Lengthen it."
        )


def _due_refits(
    retrain: Retraining, timeline: Timeline, trained_to: int, start: int, stop: int
) -> dict[int, int]:
    """For each refit that is due, the place of the first row after its window, and the window's end.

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
    acknowledged: Acknowledged,
    spec: MonitorSpec,
    version: int,
    findings: Findings,
) -> Trained | None:
    """Refit on the window's rows that are away from faults and frequent alarms; None if under half are.

    Once the trouble has outlasted every row that the current model knows, all rows are fitted.
    """
    span = slice(*np.searchsorted(timeline.times, window, "right").tolist())
    if span.stop <= span.start:
        return None
    readings = read_for(current, timeline, span)
    readings = readings.where(~readings.stopped)
    series, monitor = readings.series, current.monitor
    if len(series.times) < LEAST_ROWS:
        return None
    troubled = near_frequent_alarms(np.isin(series.times, alarms)) & ~acknowledged.covers(
        "normal", series.times
    )
    is_shift = troubled.mean() > 0.5 and window[0] >= current.last_time
    excluded = readings.faults | acknowledged.covers("fault", series.times) | (troubled & (not is_shift))
    if excluded.mean() > 0.5:
        return None
    roles, lags = roles_of(spec, current.variables, current.named), monitor.lagging.lags
    normal = series.without(excluded)
    tags = Tags.of(normal, monitor.step, roles)
    # A sensor that is absent or stuck for now would drop out, and come back unwatched.
    if not np.isin(monitor.tags.measured, tags.measured).all():
        return None
    if not (fitted := fit_monitor(series, monitor.step, excluded, tags, lags, settings_of(spec))):
        return None
    if is_shift:
        findings.add(
            SeriesFinding.SHIFT_LEARNT,
            first=timeline.clock.show(series.times[0]),
            last=timeline.clock.show(series.times[-1]),
        )
    min_duration = min_duration_of(spec, timeline.clock)
    return replace(
        current,
        version=version,
        key=fingerprint([current.base, window], readings.frame, pd.DataFrame({"": excluded})),
        monitor=replace(fitted.monitor, bounds=monitor.bounds),
        stretches=[(int(normal.times[0]), int(normal.times[-1]))],
        rows=len(fitted.rows),
        evidence={},
        rehearsal=rehearse(series, monitor.step, excluded, roles, lags, settings_of(spec), min_duration),
    )
