"""Publish a monitor's or a factor analysis's run, tell Prefect of new alarms, and write the report."""

from pathlib import Path

import pandas as pd
from prefect.events import emit_event

from eigenrank.messages.errors import counted, listed
from eigenrank.reports.factors import factors_report
from eigenrank.reports.monitor import monitor_report
from eigenrank.schemas.runs import FAILED, RUNS, SUCCEEDED, job_record, utc_now
from eigenrank.schemas.series_runs import Progress, SeriesRun
from eigenrank.sources.times import NEVER, as_stamps
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.tasks.announce import attach
from eigenrank.tasks.report import report_folder, save
from eigenrank.tasks.runtime.flow_run import flow_run_id, in_flow_run, log, report_progress, tell_operator
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series.timeline import Timeline
from eigenrank.warehouse import series, series_reading

ALARM_EVENT = "eigenrank.alarm.started"
_MOST_EVENTS = 1_000


@step
def recall_progress(timeline: Timeline, spec: MonitorSpec) -> Progress:
    return series.progress(spec.warehouse, spec.name, int(timeline.times[0]))


@step
def publish_series(run: SeriesRun, spec: MonitorSpec | FactorsSpec) -> Path:
    """Add the run to the spec's warehouse, whole or not at all."""
    own = {
        "period": "",
        "run_id": run.run_id,
        "kind": spec.kind,
        "status": FAILED if run.error else SUCCEEDED,
        "error": run.error,
        "finished_at": utc_now(),
        "replaces_after": as_stamps(NEVER if run.replaces_after is None else run.replaces_after),
    }
    record = RUNS.from_records([job_record(spec, flow_run_id()) | own])
    RUNS.validate(record)
    report_progress(f"Writing {spec.warehouse.name}")
    series.publish(spec.warehouse, record, run)
    return spec.warehouse


@step
def announce_alarms(spec: MonitorSpec, after: int | None) -> pd.DataFrame:
    """The episodes that began after that time, outside training, and that no earlier run had.

    In a flow run, each becomes a Prefect event.
    """
    episodes = series_reading.episodes(spec.warehouse, spec.name, after)
    if in_flow_run() and len(episodes):
        variables = listed(episodes["variables"].unique().tolist())
        tell_operator(f"{spec.name}: {counted(len(episodes), 'new episode')} of alarms, in {variables}.")
        if len(episodes) > _MOST_EVENTS:
            log(f"Of {len(episodes):,} new episodes, the latest {_MOST_EVENTS:,} become events.")
        resource = {
            "prefect.resource.id": f"eigenrank.monitor.{spec.name}",
            "prefect.resource.name": spec.name,
        }
        for episode in (
            episodes.tail(_MOST_EVENTS)
            .astype({name: str for name in episodes if str(name).endswith("_time")})
            .to_dict("records")
        ):
            emit_event(ALARM_EVENT, resource, payload={str(key): value for key, value in episode.items()})
        attach(spec.name, "alarms", f"{spec.name}: new alarms", episodes[::-1])
    return episodes


@step
def report_series(spec: MonitorSpec | FactorsSpec, folder: Path | None = None) -> Path:
    if isinstance(spec, MonitorSpec):
        page = monitor_report(
            series_reading.monitor_results(spec.warehouse, spec.name), spec.name, spec.language
        )
    else:
        page = factors_report(
            series_reading.factor_results(spec.warehouse, spec.name), spec.name, spec.language
        )
    return save((folder or report_folder(spec)) / "report.html", page.encode(), spec)
