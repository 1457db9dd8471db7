"""Score what a monitor has not scored yet, or score again from a given time."""

from eigenrank.messages.errors import counted
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.monitors import ACKNOWLEDGEMENTS
from eigenrank.schemas.runs import Run
from eigenrank.schemas.table import stack
from eigenrank.sources.times import NEVER
from eigenrank.spec.series import MonitorSpec
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series.monitor.models import Trained, stored_tables
from eigenrank.tasks.series.monitor.progress import Progress
from eigenrank.tasks.series.monitor.retraining import watch_and_retrain
from eigenrank.tasks.series.monitor.watcher import Watcher
from eigenrank.tasks.series.timeline import Timeline


@step
def watch(
    timeline: Timeline,
    trained: Trained,
    spec: MonitorSpec,
    progress: Progress,
    *,
    last_time: str | None = None,
) -> Run | None:
    """Score the rows after `progress`, retraining as the spec says.

    Args:
        timeline, trained, progress: The results of `read_timeline`, `train` and `recall_progress`.
        last_time: New rows after this time are left for a later run. Rows that were scored before never are,
            since each depends on those before it.
    Returns:
        The run, for `publish`; None if there is nothing to publish.
    Raises:
        InputError: A variable's column is missing, or the source changed while it was read.
    """
    clock, after = timeline.clock, progress.after
    findings = Findings(spec)
    if progress.corrected is not None:
        findings.add(SeriesFinding.RESCORED, first=clock.show(progress.corrected))
    start = 0 if after is None else timeline.count_until(after)
    done = NEVER if progress.last_time is None else progress.last_time
    stop = timeline.count_until(max(clock.bound(last_time, is_end=True), done))
    has_news = trained.evidence is not None or progress.failed_last or progress.said
    if start == stop and not has_news and progress.corrected is None:
        return None
    if progress.versions and trained.evidence is not None:
        findings.add(SeriesFinding.NEW_MODEL, version=trained.version)

    report_progress(f"Scoring {counted(stop - start, 'row')}")
    watcher = Watcher(timeline, trained, episodes=progress.episodes)
    if progress.model and progress.model.base == trained.base:
        watcher.trained, watcher.previous = progress.model, progress.statistics
    models = [trained]
    if spec.retrain:
        models += watch_and_retrain(watcher, trained, spec, progress, range(start, stop), findings)
    else:
        watcher.advance(start, stop)

    parts = watcher.tables
    for model in models:
        for name, rows in stored_tables(model, spec, clock).items():
            parts[name].append(rows)
    if progress.said:
        parts[ACKNOWLEDGEMENTS.name].append(progress.said.row)
    found = stack([findings.frame(), watcher.health.findings(timeline), trained.findings])
    tables = {name: stack(each) for name, each in parts.items() if each}
    tables["findings"] = found.drop_duplicates(["code", "indicator"], ignore_index=True)
    return Run(timeline.unit, tables, replaces_after=after, follows=progress.last_run)
