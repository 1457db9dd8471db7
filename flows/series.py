"""The flows over time-ordered data: monitoring, and dynamic factors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from prefect import flow

from eigenrank.messages.errors import InputError, SpecError
from eigenrank.schemas.runs import Run, failures_of
from eigenrank.spec.job import Job
from eigenrank.spec.loading import load_publishable
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.tasks.runtime.flow_run import tell_failure
from eigenrank.tasks.runtime.step import with_retries
from eigenrank.tasks.series import (
    announce_alarms,
    find_factors,
    make_stationary,
    publish,
    read_stretch,
    read_timeline,
    recall_progress,
    report_series,
    split_units,
    train,
    watch,
)
from eigenrank.tasks.series.timeline import Timeline


@dataclass(frozen=True)
class Outcome:
    """What a flow run did. It has no `runs` if nothing was new, and else one for each unit that had news.

    `episodes` are a monitor's new ones, and `known_messages` are about a training that an earlier run did.
    """

    runs: Sequence[Run] = ()
    report: Path | None = None
    episodes: pd.DataFrame = field(default_factory=pd.DataFrame)
    timeline: Timeline | None = None
    known_messages: Sequence[str] = ()

    @property
    def run(self) -> Run | None:
        """The only run of a spec without units."""
        return self.runs[0] if self.runs else None


@flow(name="monitor", persist_result=False, on_failure=[tell_failure])
def monitor(spec: str, first_time: str | None = None, last_time: str | None = None) -> Outcome:
    """Score the rows that are new since the last run, and publish their alarms.

    Args:
        spec: The absolute path of the spec file.
        first_time: To backfill, score again from this time on, such as 2026-02-01 or 2026-02-01 08:15.
        last_time: Leave new rows after this time for a later run.
    """
    settings = load_publishable(spec, MonitorSpec)
    if not settings.train:
        raise SpecError(f"{spec}: key train is required. Add train: {{from: 2026-01-01, to: 2026-01-31}}.")
    with _failure_published(settings):
        timelines = split_units(with_retries(read_timeline, settings.schedule)(settings))
    runs, since, known_messages = [], {}, []
    for timeline in timelines:
        try:
            progress = recall_progress(timeline, settings, first_time)
            trained = train(timeline, read_stretch(timeline, settings.train), settings, progress)
            run = watch(timeline, trained, settings, progress, last_time=last_time)
        except InputError as error:
            runs.append(Run.failed(timeline.unit, error))
            continue
        if run:
            runs.append(run)
            # A backfill goes over the past on purpose. Late and corrected rows may bring news.
            since[timeline.unit] = progress.last_time if first_time else run.replaces_after
            known_messages += trained.findings["message"].tolist() if trained.evidence is None else []
    if not runs:
        return Outcome()
    publish(runs, settings)
    episodes = announce_alarms(settings, since) if since else pd.DataFrame()
    report = report_series(settings, None, timelines) if since and settings.report else None
    if failures := failures_of(runs):
        raise InputError(failures + ("\nThe other units were published." if since else ""))
    return Outcome(runs, report, episodes, timelines[0], known_messages)


@flow(name="factors", persist_result=False, on_failure=[tell_failure])
def factors(spec: str) -> Outcome:
    """Find the common factors of economic series, and publish them.

    Args:
        spec: The absolute path of the spec file.
    """
    settings = load_publishable(spec, FactorsSpec)
    with _failure_published(settings):
        timeline = with_retries(read_timeline, settings.schedule)(settings)
        run = find_factors(timeline, make_stationary(timeline, settings), settings)
    publish([run], settings)
    return Outcome([run], report_series(settings) if settings.report else None)


@contextmanager
def _failure_published(spec: Job) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        publish([Run.failed("", error)], spec)
        raise
