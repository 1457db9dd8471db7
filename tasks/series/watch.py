"""Score what a monitor has not scored yet, or score again from a given time."""

import json
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenrank.methods.series.episodes import Episode
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.series.finding_kinds import SeriesFinding
from eigenrank.schemas.series.runs import Progress, SeriesRun
from eigenrank.schemas.series.spec import MonitorSpec
from eigenrank.schemas.table import stack
from eigenrank.tasks.flow_run import report_progress
from eigenrank.tasks.series.models import Trained, load_model, model_tables
from eigenrank.tasks.series.readings import Timeline
from eigenrank.tasks.series.retraining import check_retraining, due_refits, retrained
from eigenrank.tasks.series.watcher import Watcher
from eigenrank.tasks.step import step
from eigenrank.warehouse import series as stored


@step
def watch(
    timeline: Timeline,
    trained: Trained,
    spec: MonitorSpec,
    progress: Progress,
    first: str | None = None,
    last: str | None = None,
) -> SeriesRun | None:
    """None if there is nothing to publish.

    Scoring again from `first` goes on to the last time scored, since each row depends on those before.
    """
    times, clock, done = timeline.times, timeline.clock, progress.last_time
    after = (
        done
        if done is None or first is None
        else min(done, max(clock.bound(first, False), int(times[0])) - 1)
    )
    start = 0 if after is None else int(np.searchsorted(times, after, "right"))
    stop = max(
        int(
            np.searchsorted(
                times, max(clock.bound(last, True), times[0] - 1 if done is None else done), "right"
            )
        ),
        start,
    )
    findings = Findings(spec.language)
    if done is not None and first is None and start > progress.scored:
        findings.add(SeriesFinding.LATE_ROWS, last=clock.show(done), count=start - progress.scored)
    elif start == stop and trained.evidence is None and not progress.failed_last:
        return None
    if progress.models and trained.evidence is not None:
        findings.add(SeriesFinding.NEW_MODEL, version=trained.version)

    report_progress(f"Scoring {stop - start:,} rows")
    tables: dict[str, list[pd.DataFrame]] = defaultdict(list)
    watcher = _resume(timeline, trained, spec, progress, after)
    models = [trained]
    if spec.retrain:
        check_retraining(spec.retrain, timeline, trained)
        window = clock.length(spec.retrain.window)
        held = []
        alarms = (
            [stored.alarm_times(spec.warehouse, spec.name, after - window, after)]
            if after is not None
            else []
        )
        versions = {each["data_key"]: each["model_version"] for each in progress.models} | {
            trained.key: trained.version
        }
        for place, end in due_refits(spec.retrain, timeline, trained.stretch[1], start, stop).items():
            for rows in watcher.advance(start, place):
                tables["monitor_rows"].append(rows)
                alarms.append(rows["time"][rows["episode_start"].notna()].to_numpy().view(np.int64))
            start = place
            alarms = [np.concatenate([np.zeros(0, np.int64), *alarms])]
            alarms[0] = alarms[0][alarms[0] > end - window]
            if not (
                model := retrained(
                    watcher.trained, timeline, (end - window, end), alarms[0], spec, len(versions) + 1
                )
            ):
                held.append(end)
            elif model.key in versions:
                watcher.trained = replace(model, version=versions[model.key])
            else:
                watcher.trained, versions[model.key] = model, model.version
                models.append(model)
        if held:
            findings.add(SeriesFinding.RETRAINING_HELD, count=len(held), first=clock.show(held[0]))
    tables["monitor_rows"] += watcher.advance(start, stop)
    for model in models:
        for name, rows in model_tables(model, spec, clock.is_numeric).items():
            tables[name].append(rows)
    found = stack([findings.frame(), watcher.findings(), trained.findings]).drop_duplicates(
        ["code", "indicator"], ignore_index=True
    )
    return SeriesRun(
        {**tables, "monitor_causes": watcher.causes, "findings": [found]}, None, after, progress.last_run
    )


def _resume(
    timeline: Timeline, trained: Trained, spec: MonitorSpec, progress: Progress, after: int | None
) -> Watcher:
    """As the watcher stood when it had scored everything up to that time."""
    state = None if after is None else stored.state_at(spec.warehouse, spec.name, after)
    if not state:
        return Watcher(timeline, trained)
    version, statistics, episode = state
    (record,) = (each for each in progress.models if each["model_version"] == version)
    continues = json.loads(record["details"])["base"] == trained.base
    model = load_model(record, spec) if continues and version != trained.version else trained
    return Watcher(timeline, model, statistics if continues else None, Episode(*episode) if episode else None)
