"""Serve specs: their schedules, and the deployments that the Prefect UI runs."""

import asyncio
import ipaddress
import logging
import os
import re
import signal
import threading
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.exceptions import ObjectNotFound
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.settings import get_current_settings
from prefect.states import Cancelled, Scheduled
from prefect.types.entrypoint import EntrypointType

from eigenrank.flows import ranking, series
from eigenrank.messages.errors import EigenrankError
from eigenrank.server.reaching import prefect_server
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.spec.loading import load_publishable
from eigenrank.spec.periods import Calendar
from eigenrank.spec.schedule import next_time
from eigenrank.tasks.ingestion.catch_up import missed_times
from eigenrank.tasks.runtime.artifacts import site_link
from eigenrank.tasks.runtime.flow_run import SERVED, SERVES_REPORTS
from eigenrank.tasks.shelf import front_page

_LOG = logging.getLogger("eigenrank")
_RUNS_AT_ONCE = 4


def serve(paths: Sequence[Path], host: str, port: int) -> None:
    """Runs until it is interrupted or terminated."""
    specs = {path.absolute(): load_publishable(path, Job) for path in paths}
    for name, uses in Counter(map(_deployment_name, specs.values())).items():
        if uses > 1:
            raise EigenrankError(f'{uses} specs are named "{name}". Give each a name of its own.')
    settings = get_current_settings()
    password = None if settings.api.url else settings.server.api.auth_string
    if not settings.api.url and not _is_loopback(host) and not (password and password.get_secret_value()):
        raise EigenrankError(
            f"Anyone who can reach {host} could run programs through Prefect. "
            "Set PREFECT_SERVER_API_AUTH_STRING to user:password, or leave out --host."
        )
    # Until the runner takes them over, any of these stops `serve`.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    with prefect_server(host, port, list(specs)) as reach:
        url = reach()
        os.environ |= {SERVED: "1", SERVES_REPORTS: "" if settings.api.url else "1"}
        # A run that waits for late data holds its place, so each spec adds one.
        runner = Runner(
            "eigenrank", pause_on_shutdown=False, prefetch_seconds=0, limit=_RUNS_AT_ONCE + len(specs)
        )
        sites = (
            [f"{url.removesuffix('/api')}/reports"]
            if not settings.api.url
            else [str(front_page(each)) for each in specs.values()]
        )
        _LOG.info("Results: %s", ", ".join(dict.fromkeys(sites)))
        for path, spec in specs.items():
            _LOG.info("Serving %s: %s", spec.name, _serve_one(runner, path, spec))
        _LOG.info("Prefect UI: %s. Stop with Ctrl-C.", settings.ui_url or url.removesuffix("/api"))
        started = datetime.now(UTC)
        asyncio.run(_run(runner))
        _record_cancellations(list(specs.values()), started)
        _LOG.info("Stopped. Any run that was in progress is cancelled.")


def _serve_one(runner: Runner, path: Path, spec: Job) -> str:
    """Deploy a spec's flows, and say when it next falls due. A schedule that was paused stays so."""
    crons = spec.schedule.crons(getattr(spec, "calendar", Calendar())) if spec.schedule else []
    flow = ranking.scheduled if isinstance(spec, Spec) else getattr(series, spec.kind)
    is_paused, inactive = _paused(f"{flow.name}/{_deployment_name(spec)}")
    schedules = [Cron(line, timezone=str(spec.zone), active=line not in inactive) for line in crons]
    active = [line for line in crons if line not in inactive and not is_paused]
    if isinstance(spec, Spec):
        _deploy(runner, ranking.backfill, path, spec)
        deployment = _deploy(runner, flow, path, spec, schedules=schedules, paused=is_paused)
        if active:
            _catch_up(deployment, spec)
    else:
        # Its next run takes up whatever was missed. Runs build on each other, so they take turns.
        _deploy(runner, flow, path, spec, schedules=schedules, paused=is_paused, concurrency_limit=1)
    if not spec.schedule:
        return "no schedule"
    due = min((next_time(line, spec.now()) for line in active), default=None)
    return f"{spec.schedule.every} ({spec.zone}), " + (f"next due {due:%Y-%m-%d %H:%M}" if due else "paused")


def _paused(name: str) -> tuple[bool, set[str]]:
    """Whether the whole deployment is paused, and the cron lines of its paused schedules."""
    with get_client(sync_client=True) as client:
        try:
            deployment = client.read_deployment_by_name(name)
        except ObjectNotFound:
            return False, set()
    inactive = {getattr(each.schedule, "cron", "") for each in deployment.schedules if not each.active}
    return deployment.paused, inactive


async def _run(runner: Runner) -> None:
    """Whichever signal comes, the runner cancels its flow runs and ends their processes."""
    for name in ("SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), runner.handle_sigterm)
    if hasattr(signal, "pthread_sigmask"):
        # Ctrl-C reaches the runs' processes too, which would crash before they could be cancelled.
        # They inherit this block, and a thread takes the signal for the runner.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        threading.Thread(target=_forward_interrupt, daemon=True).start()
    sweeper = asyncio.create_task(_cancel_latecomers(runner))
    await runner.start()
    sweeper.cancel()


async def _cancel_latecomers(runner: Runner) -> None:
    """The runner misses a run that is starting as it stops, and would wait for as long as that run does."""
    while True:
        await asyncio.sleep(2)
        if runner.stopping:
            await runner.cancel_all()


def _record_cancellations(specs: Sequence[Job], started: datetime) -> None:
    """Mark as cancelled the runs that the stopped runner ended, but left recorded as in progress.

    The runner may close its connection as soon as a run's process has gone, before it records why.
    """
    in_progress = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
    ours = {"name": {"any_": list(map(_deployment_name, specs))}}
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(
            deployment_filter=DeploymentFilter.model_validate(ours),
            flow_run_filter=FlowRunFilter.model_validate(in_progress),
        ):
            if run.state and run.state.timestamp >= started:
                client.set_flow_run_state(run.id, Cancelled(message="serve was stopped."), force=True)


def _forward_interrupt() -> None:
    signal.sigwait({signal.SIGINT})
    os.kill(os.getpid(), signal.SIGTERM)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _deployment_name(spec: Job) -> str:
    return re.sub(r"[/%&<>.]", "-", spec.name)


def _deploy(runner: Runner, flow: Flow[..., Any], path: Path, spec: Job, **options: Any) -> UUID:
    deployment: Any = flow.to_deployment(
        _deployment_name(spec),
        parameters={"spec": str(path)},
        description=" ".join(filter(None, ((flow.description or "").partition("\n")[0], site_link()))),
        entrypoint_type=EntrypointType.MODULE_PATH,
        **options,
    )
    return cast(UUID, runner.add_deployment(deployment))


def _catch_up(deployment_id: UUID, spec: Spec) -> None:
    """Queue a run for each time that fell due while nothing was serving."""
    with get_client(sync_client=True) as client:
        now = datetime.now(UTC)
        late = client.read_flow_runs(
            deployment_filter=DeploymentFilter.model_validate({"id": {"any_": [deployment_id]}}),
            flow_run_filter=FlowRunFilter.model_validate(
                {"state": {"type": {"any_": ["SCHEDULED"]}}, "expected_start_time": {"before_": now}}
            ),
        )
        queued = [run.expected_start_time for run in late if run.expected_start_time]
        for due in missed_times(spec, client.read_deployment(deployment_id).created or now, queued):
            _LOG.info("Catching up %s, which fell due at %s", spec.name, f"{due:%Y-%m-%d %H:%M}")
            client.create_flow_run_from_deployment(deployment_id, state=Scheduled(scheduled_time=due))
