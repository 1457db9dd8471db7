"""Score what a monitor has not scored yet, or score again from a given time."""

import json
from collections import defaultdict

from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.methods.series.episodes import Episode
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.series_runs import Progress, SeriesRun
from eigenrank.schemas.table import stack
from eigenrank.sources.times import NEVER
from eigenrank.spec.series import MonitorSpec
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series.monitor.models import Trained, load_model, stored_tables
from eigenrank.tasks.series.monitor.progress import first_change
from eigenrank.tasks.series.monitor.retraining import watch_and_retrain
from eigenrank.tasks.series.monitor.watcher import Watcher
from eigenrank.tasks.series.timeline import Timeline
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
    clock, done = timeline.clock, progress.last_time
    findings = Findings(spec.language)
    after = done
    if done is not None and first is not None:
        after = min(done, max(clock.bound(first, is_end=False), int(timeline.times[0])) - 1)
    changed = first_change(timeline, trained, spec, progress)
    if changed is not None and after is not None and changed <= after:
        findings.add(SeriesFinding.RESCORED, first=clock.show(changed))
        after = changed - 1
    start = 0 if after is None else timeline.count_until(after)
    stop = timeline.count_until(max(clock.bound(last, is_end=True), NEVER if done is None else done))
    if start == stop and trained.evidence is None and not progress.failed_last:
        return None
    if progress.models and trained.evidence is not None:
        findings.add(SeriesFinding.NEW_MODEL, version=trained.version)

    report_progress(f"Scoring {stop - start:,} rows")
    watcher = _resume(timeline, trained, spec, progress, after)
    models = [trained]
    if spec.retrain:
        models += watch_and_retrain(watcher, trained, spec, progress, after, range(start, stop), findings)
    else:
        watcher.advance(start, stop)

    tables = defaultdict(list, monitor_rows=watcher.rows, monitor_causes=watcher.causes)
    for model in models:
        for name, rows in stored_tables(model, spec, clock.is_numeric).items():
            tables[name].append(rows)
    found = stack([findings.frame(), watcher.findings(), trained.findings])
    tables["findings"].append(found.drop_duplicates(["code", "indicator"], ignore_index=True))
    return SeriesRun(dict(tables), replaces_after=after, follows=progress.last_run)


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
