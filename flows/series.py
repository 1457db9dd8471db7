"""The flows over time-ordered data: monitoring, and dynamic factors."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd
from prefect import flow

from eigenrank.flows.forms import OptionalText
from eigenrank.messages.errors import EigenrankError, InputError, RefusedError, SpecError
from eigenrank.schemas.contract import checked_once
from eigenrank.schemas.runs import Run
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.tasks.publication import IncompletePublicationError, Publication, complete, despite_problems
from eigenrank.tasks.runtime.clones import load_for_run
from eigenrank.tasks.runtime.flow_run import name_flow_run, tell_failure
from eigenrank.tasks.runtime.step import with_retries
from eigenrank.tasks.series import (
    announce_alarms,
    copy_to_postgres,
    find_factors,
    make_stationary,
    notify,
    notify_alarms,
    publish,
    read_stretch,
    read_timeline,
    recall_progress,
    report_series,
    split_units,
    summarize_factors,
    summarize_monitor,
    train,
    watch,
)
from eigenrank.tasks.series.monitor.acknowledging import Acknowledgement, find_acknowledgement
from eigenrank.tasks.series.monitor.status import Status, monitor_status
from eigenrank.tasks.series.report import renew_series
from eigenrank.tasks.series.timeline import Timeline
from eigenrank.tasks.shelf import has_files
from eigenrank.tasks.unattended import unattended


@dataclass(frozen=True)
class Outcome:
    """What a flow run did. It has no `runs` if nothing was new, and else one for each unit that had news.

    `episodes` are a monitor's new ones, and `known_messages` are about a training that an earlier run did.
    Its `status` says whether it is watching, and `said` is an acknowledgement that it has stored.
    """

    runs: Sequence[Run] = ()
    report: Path | None = None
    episodes: pd.DataFrame = field(default_factory=pd.DataFrame)
    timeline: Timeline | None = None
    known_messages: Sequence[str] = ()
    status: Status = field(default_factory=Status)
    said: Acknowledgement | None = None

    @property
    def run(self) -> Run | None:
        """The only run of a spec without units."""
        return self.runs[0] if self.runs else None


@flow(name="monitor", persist_result=False, on_failure=[tell_failure])
@unattended
def monitor(
    spec: str, first_time: OptionalText = "", last_time: OptionalText = "", replace: bool = False
) -> Outcome:
    """Score the rows that are new since the last run, and publish their alarms.

    Args:
        spec: The absolute path of the spec file.
        first_time: To backfill, score again from this time on, such as 2026-02-01 or 2026-02-01 08:15.
        last_time: Leave new rows after this time for a later run.
        replace: Take the place of a different spec that has the same name.
    """
    settings = _load_monitor(spec)
    runs: list[Run] = []
    timelines = []
    with _failure_among(runs):
        timelines = split_units(with_retries(read_timeline, settings.schedule)(settings))
    if timelines and first_time and last_time:
        _refuse_backwards(timelines[0], first_time, last_time)
    return _watch_units(settings, timelines, runs, first_time, last_time, replace)


@flow(name="acknowledge", persist_result=False, on_failure=[tell_failure])
@unattended
def acknowledge(
    spec: str,
    alarm: str,
    verdict: Literal["normal", "fault", "known", "undone"],
    reason: OptionalText = "",
    silence: OptionalText = "",
    unit: OptionalText = "",
) -> Outcome:
    """Say what an episode of alarms was, and score any new rows in that light.

    Args:
        spec: The absolute path of the spec file.
        alarm: The episode's start, as the report shows it, such as 2026-02-01 08:15.
        verdict: normal is learnt, fault is never learnt, and known is silenced. undone takes a verdict back.
        reason: Why you say so. It is kept with the episode.
        silence: How long a known episode is silenced, such as 12h or 7d. By default, a day.
        unit: Needed only if several units have an episode that starts then.
    """
    settings = _load_monitor(spec)
    timelines = split_units(read_timeline(settings))
    with _as_refusal():
        said = find_acknowledgement(timelines, settings, alarm, verdict, reason, silence, unit)
    return _watch_units(settings, timelines, [], said=said)


def _load_monitor(spec: str) -> MonitorSpec:
    settings = load_for_run(spec, MonitorSpec)
    if not settings.train:
        raise SpecError(f"{spec}: key train is required. Add train: {{from: 2026-01-01, to: 2026-01-31}}.")
    name_flow_run(settings.name)
    return settings


@checked_once()
def _watch_units(
    settings: MonitorSpec,
    timelines: list[Timeline],
    runs: list[Run],
    first_time: str | None = None,
    last_time: str | None = None,
    replace: bool = False,
    said: Acknowledgement | None = None,
) -> Outcome:
    """Train and score each unit, publish the runs, and tell people. `runs` has any that failed earlier."""
    since, announced, known_messages = {}, {}, []
    for timeline in timelines:
        is_meant = said is not None and said.unit == timeline.unit
        with _as_refusal() if is_meant else _failure_among(runs, timeline.unit):
            progress = recall_progress(timeline, settings, first_time or None)
            progress = progress.acknowledging(said) if said and is_meant else progress
            trained = train(timeline, read_stretch(timeline, settings.train), settings, progress)
            if run := watch(timeline, trained, settings, progress, last_time=last_time or None):
                runs.append(run)
            since[timeline.unit] = progress.after
            # A backfill goes over the past on purpose. Late and corrected rows may bring news.
            announced[timeline.unit] = progress.last_time if first_time else progress.after
            if trained.evidence is None:
                known_messages += trained.findings["message"].tolist()
    publication = publish(runs, settings, replace=replace, with_postgres=False)
    episodes = announce_alarms(settings, announced) if announced else pd.DataFrame()
    first = next(iter(timelines), None)
    status = monitor_status(settings, first.clock) if first else Status()
    publication = _with_report(publication, settings, timelines, status)
    publication = _tell_and_copy(
        publication, settings, first if announced else None, episodes, status, replace
    )
    summarize_monitor(publication, settings, first, episodes, since, status, said)
    outcome = Outcome(publication.runs, publication.report, episodes, first, known_messages, status, said)
    try:
        complete(publication)
    except IncompletePublicationError as error:
        error.outcome = outcome
        raise
    return outcome


@flow(name="factors", persist_result=False, on_failure=[tell_failure])
@unattended
def factors(spec: str, replace: bool = False) -> Outcome:
    """Find the common factors of economic series, and publish them.

    Args:
        spec: The absolute path of the spec file.
        replace: Take the place of a different spec that has the same name.
    """
    settings = load_for_run(spec, FactorsSpec)
    name_flow_run(settings.name)
    runs: list[Run] = []
    with _failure_among(runs):
        timeline = with_retries(read_timeline, settings.schedule)(settings)
        runs.append(find_factors(timeline, make_stationary(timeline, settings), settings))
    publication = _with_report(despite_problems(partial(publish, runs, settings, replace=replace)), settings)
    if settings.notify:
        publication = notify(publication, settings)
    summarize_factors(publication, settings)
    return Outcome(complete(publication).runs, publication.report)


def _refuse_backwards(timeline: Timeline, first_time: str, last_time: str) -> None:
    if timeline.clock.bound(first_time, is_end=False) > timeline.clock.bound(last_time, is_end=True):
        raise SpecError(f"The range runs backwards, from {first_time} to {last_time}. Swap its ends.")


def _tell_and_copy(
    publication: Publication,
    spec: MonitorSpec,
    timeline: Timeline | None,
    new: pd.DataFrame,
    status: Status,
    replace: bool,
) -> Publication:
    """Send the notifications and copy to PostgreSQL. Alarms go first, since PostgreSQL may be slow."""
    sent_early = None
    if spec.notify and timeline:
        sent_early = notify_alarms(publication, spec, timeline.clock, new, status.states)
    if spec.publish_to:
        publication = despite_problems(partial(copy_to_postgres, publication, spec, replace))
    return notify(publication, spec, sent_early) if spec.notify else publication


@contextmanager
def _failure_among(runs: list[Run], unit: str = "") -> Iterator[None]:
    """Turn bad input into a failed run among the `runs`, so that it stops no other unit."""
    try:
        yield
    except InputError as error:
        runs.append(Run.failed(unit, error))


@contextmanager
def _as_refusal() -> Iterator[None]:
    """Refuse an acknowledgement that cannot be followed. That is no failure of the monitor."""
    try:
        yield
    except (SpecError, InputError) as error:
        raise RefusedError(str(error)) from None


def _with_report(
    publication: Publication,
    spec: MonitorSpec | FactorsSpec,
    timelines: Sequence[Timeline] = (),
    status: Status | None = None,
) -> Publication:
    """The publication with its report written, or with a problem if that failed."""
    states = status.states if status else ()
    try:
        if spec.report and any(run.has_results for run in publication.runs):
            return dataclasses.replace(
                publication, report=report_series(spec, None, timelines, states=states)
            )
        if (spec.report or has_files(spec)) and spec.warehouse.exists():
            renew_series(spec, timelines, states)
        return publication
    except (OSError, EigenrankError) as error:
        return publication.with_problem(f"The results were published, but not the report: {error}")
