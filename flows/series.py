"""The flows over time-ordered data: monitoring, and dynamic factors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from prefect import flow

from eigenrank.messages.errors import InputError, SpecError
from eigenrank.schemas.runs import Run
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
    train,
    watch,
)


@dataclass(frozen=True)
class Outcome:
    """What a flow run did. `run` is None if there was nothing new, and `episodes` are a monitor's new ones.

    `known_messages` are about a training that an earlier run did.
    """

    run: Run | None
    report: Path | None = None
    episodes: pd.DataFrame = field(default_factory=pd.DataFrame)
    time_is_number: bool = False
    known_messages: Sequence[str] = ()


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
        timeline = with_retries(read_timeline, settings.schedule)(settings)
        progress = recall_progress(timeline, settings, first_time)
        trained = train(timeline, read_stretch(timeline, settings.train), settings, progress)
        run = watch(timeline, trained, settings, progress, last_time=last_time)
    if not run:
        return Outcome(None)
    publish([run], settings)
    # A backfill goes over the past on purpose. Late and corrected rows may bring news.
    episodes = announce_alarms(settings, progress.last_time if first_time else run.replaces_after)
    report = report_series(settings) if settings.report else None
    known_messages = trained.findings["message"].tolist() if trained.evidence is None else []
    return Outcome(run, report, episodes, timeline.clock.is_numeric, known_messages)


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
    return Outcome(run, report_series(settings) if settings.report else None)


@contextmanager
def _failure_published(spec: Job) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        publish([Run.failed("", error)], spec)
        raise
