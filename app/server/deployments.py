"""Deploy a spec's flows with their schedules and descriptions, and keep what was changed in the UI."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import DeploymentScheduleCreate, DeploymentUpdate
from prefect.client.schemas.objects import DeploymentSchedule
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.schedules import CronSchedule
from prefect.exceptions import ObjectNotFound
from prefect.runner import Runner
from prefect.types.entrypoint import EntrypointType

from eigenrank.flows import ranking, series
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.spec.periods import Calendar
from eigenrank.spec.schedule import next_time
from eigenrank.tasks.runtime.artifacts import inert, site_link

# The slugs of the schedules that come from the spec begin so.
_FROM_SPEC = "from-the-spec-"
_RELEASE = "eigenrank "


@dataclass(frozen=True)
class Served:
    """A spec that is being served, with `all` of its deployments and the `deployment` with its schedule."""

    spec: Job
    deployment: UUID
    all: list[UUID]

    def next_due(self, client: SyncPrefectClient) -> datetime | None:
        """When the spec's own schedule next falls due, unless it has none or is paused."""
        return _next_due(client.read_deployment(self.deployment), self.spec)

    def describe(self, client: SyncPrefectClient) -> None:
        """Keep the next run in the description, since Prefect lists none that is over 100 days away."""
        deployment, timetable = client.read_deployment(self.deployment), ""
        if schedule := self.spec.schedule:
            due = _next_due(deployment, self.spec)
            timetable = f"Schedule: {inert(schedule.every)} ({inert(self.spec.zone)})"
            timetable += "." if due else ", paused."
            # Each change makes Prefect plan its runs anew, which could lose one that is near.
            if due and due - self.spec.now() > timedelta(days=1, hours=1):
                timetable += f" Next due {due:%Y-%m-%d %H:%M}."
        description = _description(_scheduled_flow(self.spec), timetable)
        if description != deployment.description:
            client.update_deployment(self.deployment, DeploymentUpdate(description=description))


def deployment_name(spec: Job) -> str:
    return re.sub(r"[/%&<>.]", "-", spec.name)


def deploy(client: SyncPrefectClient, runner: Runner, path: Path, spec: Job) -> Served:
    """Deploy a spec's flows. What was paused or added in the UI stays so."""
    flow = _scheduled_flow(spec)
    try:
        before = client.read_deployment_by_name(f"{flow.name}/{deployment_name(spec)}")
    except ObjectNotFound:
        before = None
    schedules = _schedules(spec, before)
    options: dict[str, Any] = {"schedules": schedules, "paused": bool(before and before.paused)}
    if isinstance(spec, Spec):
        others = [_add(runner, ranking.backfill, path, spec)]
    else:
        # Runs build on each other, so they take turns.
        options["concurrency_limit"] = 1
        others = [_add(runner, series.acknowledge, path, spec)] if spec.kind == "monitor" else []
    deployment = _add(runner, flow, path, spec, **options)
    # Where every schedule has a slug, Prefect keeps those that it is not given.
    for each in client.read_deployment_schedules(deployment):
        if _is_from_spec(each) and each.slug not in {schedule.slug for schedule in schedules}:
            client.delete_deployment_schedule(deployment, each.id)
    served = Served(spec, deployment, [deployment, *others])
    served.describe(client)
    return served


def _scheduled_flow(spec: Job) -> Flow[..., Any]:
    return ranking.scheduled if isinstance(spec, Spec) else cast(Flow[..., Any], getattr(series, spec.kind))


def _description(flow: Flow[..., Any], timetable: str = "") -> str:
    return " ".join(filter(None, ((flow.description or "").partition("\n")[0], timetable, site_link())))


def _add(runner: Runner, flow: Flow[..., Any], path: Path, spec: Job, **options: Any) -> UUID:
    deployment: Any = flow.to_deployment(
        deployment_name(spec),
        parameters={"spec": str(path)},
        description=_description(flow),
        version=_RELEASE + version("eigenrank"),
        entrypoint_type=EntrypointType.MODULE_PATH,
        **options,
    )
    return cast(UUID, runner.add_deployment(deployment))


def _is_from_spec(schedule: DeploymentSchedule) -> bool:
    return (schedule.slug or "").startswith(_FROM_SPEC)


def _next_due(deployment: DeploymentResponse, spec: Job) -> datetime | None:
    active = [each for each in deployment.schedules if each.active and not deployment.paused]
    times = (
        next_time(each.schedule.cron, spec.now())
        for each in active
        if _is_from_spec(each) and isinstance(each.schedule, CronSchedule)
    )
    return min(times, default=None)


def _schedules(spec: Job, before: DeploymentResponse | None) -> list[DeploymentScheduleCreate]:
    """The spec's schedules, and those added in the UI. One that replaces a paused schedule is paused."""
    existing = before.schedules if before else []
    replaced = [each for each in existing if _is_from_spec(each)]
    if spec.schedule and before and not (before.version or "").startswith(_RELEASE):
        replaced = _made_first(existing)
    was_active = {getattr(each.schedule, "cron", ""): each.active for each in replaced}
    lines = spec.schedule.crons(getattr(spec, "calendar", Calendar())) if spec.schedule else []
    own = [
        DeploymentScheduleCreate(
            schedule=CronSchedule(cron=line, timezone=str(spec.zone)),
            active=was_active.get(line, all(was_active.values())),
            slug=f"{_FROM_SPEC}{number}",
        )
        for number, line in enumerate(lines, 1)
    ]
    added = [
        DeploymentScheduleCreate(
            schedule=each.schedule, active=each.active, slug=each.slug, parameters=each.parameters
        )
        for each in existing
        if each not in replaced
    ]
    return [*own, *added]


def _made_first(schedules: list[DeploymentSchedule]) -> list[DeploymentSchedule]:
    """The schedules that release 0.2.0 made from the spec: the oldest ones without a slug.

    That release made them all together, each time that it started.
    """
    made = [(each.created, each) for each in schedules if each.created and not each.slug]
    first = min((created for created, _ in made), default=None)
    return [each for created, each in made if first and created - first < timedelta(seconds=1)]
