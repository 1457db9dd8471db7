"""Serve specs: their schedules, and the deployments that the Prefect UI runs."""

import asyncio
import ipaddress
import logging
import os
import re
import signal
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.settings import PREFECT_API_AUTH_STRING, get_current_settings, temporary_settings
from prefect.states import Scheduled
from prefect.types.entrypoint import EntrypointType

from eigenrank.flows import ranking, series
from eigenrank.messages.errors import EigenrankError
from eigenrank.server import prefect_server
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.spec.loading import load_publishable
from eigenrank.spec.periods import Calendar
from eigenrank.tasks.ingestion.catch_up import missed_times
from eigenrank.tasks.runtime.flow_run import SERVED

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
    # Until the runner takes them over, these stop `serve` as Ctrl-C does.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    with (
        temporary_settings({PREFECT_API_AUTH_STRING: password.get_secret_value()} if password else {}),
        prefect_server(host, port) as reach,
    ):
        url = reach()
        os.environ[SERVED] = "1"
        # A run that waits for late data holds its place, so each spec adds one.
        runner = Runner(
            "eigenrank", pause_on_shutdown=False, prefetch_seconds=0, limit=_RUNS_AT_ONCE + len(specs)
        )
        for path, spec in specs.items():
            crons = spec.schedule.crons(getattr(spec, "calendar", Calendar())) if spec.schedule else []
            if isinstance(spec, Spec):
                _deploy(runner, ranking.backfill, path, spec, [])
                _catch_up(_deploy(runner, ranking.scheduled, path, spec, crons), spec)
            else:
                # Its next run takes up whatever was missed. Runs build on each other, so they take turns.
                _deploy(runner, getattr(series, spec.kind), path, spec, crons, at_once=1)
            _LOG.info(
                "Serving %s: %s",
                spec.name,
                f"{spec.schedule.every} ({spec.zone})" if spec.schedule else "no schedule",
            )
        _LOG.info("Prefect UI: %s. Stop with Ctrl-C.", settings.ui_url or url.removesuffix("/api"))
        asyncio.run(_run(runner))
        _LOG.info("Stopped. Any run that was in progress is cancelled.")


async def _run(runner: Runner) -> None:
    """Whichever signal comes, the runner cancels its flow runs and ends their processes."""
    for name in ("SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), runner.handle_sigterm)
    await runner.start()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _deployment_name(spec: Job) -> str:
    return re.sub(r"[/%&<>.]", "-", spec.name)


def _deploy(
    runner: Runner,
    flow: Flow[..., Any],
    path: Path,
    spec: Job,
    crons: Sequence[str],
    at_once: int | None = None,
) -> UUID:
    deployment: Any = flow.to_deployment(
        _deployment_name(spec),
        schedules=[Cron(line, timezone=str(spec.zone)) for line in crons],
        concurrency_limit=at_once,
        parameters={"spec": str(path)},
        description=(flow.description or "").partition("\n")[0],
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    return cast(UUID, runner.add_deployment(deployment))


def _catch_up(deployment_id: UUID, spec: Spec) -> None:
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
