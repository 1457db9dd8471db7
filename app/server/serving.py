"""Serve specs: their schedules, and the deployments that the Prefect UI runs."""

import asyncio
import ipaddress
import logging
import os
import signal
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
from filelock import FileLock, Timeout
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.exceptions import PrefectException
from prefect.runner import Runner
from prefect.settings import get_current_settings
from prefect.states import Cancelled, Crashed

from eigenrank.messages.errors import EigenrankError
from eigenrank.server.backlog import Backlog, end_unfinished
from eigenrank.server.deployments import Served, deploy, deployment_name
from eigenrank.server.reaching import prefect_server
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.job import Job
from eigenrank.spec.loading import load_publishable
from eigenrank.tasks.notification.channels import channels_of
from eigenrank.tasks.runtime.served import serving
from eigenrank.tasks.shelf import front_page

_LOG = logging.getLogger("eigenrank")
_RUNS_AT_ONCE = 4
# How often a backlog's next run is looked for, and a description brought up to date.
_BACKLOG_SECONDS, _DESCRIPTION_SECONDS = 1, 30

_Chore = Callable[[SyncPrefectClient], None]


def serve(paths: Sequence[Path], host: str, port: int) -> None:
    """Serve these specs until the process is interrupted or terminated."""
    specs = {path.absolute(): load_publishable(path, Job) for path in paths}
    for name, uses in Counter(map(deployment_name, specs.values())).items():
        if uses > 1:
            raise EigenrankError(f'{uses} specs are named "{name}". Give each a name of its own.')
    for spec in specs.values():
        _refuse_wrong_channels(spec)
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
    with _served_alone(specs.values()), prefect_server(host, port, list(specs)) as reach:
        home = reach().removesuffix("/api")
        with serving(specs, "" if settings.api.url else f"{home}/reports"):
            sites = map(str, map(front_page, specs.values())) if settings.api.url else [f"{home}/reports"]
            _LOG.info("Results: %s", ", ".join(dict.fromkeys(sites)))
            _serve(specs, settings.ui_url or home)


@contextmanager
def _served_alone(specs: Iterable[Job]) -> Iterator[None]:
    """Refuse a spec that another `serve` has, whose running flows this one would mark as crashed."""
    with ExitStack() as locks:
        for spec in specs:
            lock = FileLock(f"{spec.warehouse}.serve-{fingerprint(spec.name)[:8]}.lock", blocking=False)
            try:
                locks.enter_context(lock)
            except Timeout:
                raise EigenrankError(
                    f"Another eigenrank serve is serving {spec.name}. Stop it first."
                ) from None
        yield


def _serve(specs: dict[Path, Job], ui: str) -> None:
    # A run that waits for late data holds its place, so each spec adds one.
    runner = Runner(
        "eigenrank", pause_on_shutdown=False, prefetch_seconds=0, limit=_RUNS_AT_ONCE + len(specs)
    )
    with get_client(sync_client=True) as client:
        served = [deploy(client, runner, path, spec) for path, spec in specs.items()]
        end_unfinished(client, served, Crashed(message="serve ended without stopping this run."))
        for each in served:
            _LOG.info("Serving %s: %s", each.spec.name, _timetable(client, each))
        chores: list[tuple[_Chore, float]] = [
            (Backlog(client, each).advance, _BACKLOG_SECONDS) for each in served
        ]
    chores += [(each.describe, _DESCRIPTION_SECONDS) for each in served]
    _LOG.info("Prefect UI: %s. Stop with Ctrl-C.", ui)
    asyncio.run(_run(runner, chores))
    # The runner may close its connection as soon as a run's process has gone, before it records why.
    with get_client(sync_client=True) as client:
        end_unfinished(client, served, Cancelled(message="serve was stopped."))
    _LOG.info("Stopped. Any run that was in progress is cancelled.")


def _timetable(client: SyncPrefectClient, served: Served) -> str:
    if not (schedule := served.spec.schedule):
        return "no schedule"
    due = served.next_due(client)
    return f"{schedule.every} ({served.spec.zone}), " + (
        f"next due {due:%Y-%m-%d %H:%M}" if due else "paused"
    )


def _refuse_wrong_channels(spec: Job) -> None:
    """Refuse a wrong URL under `notify` now, and not only once there is something to tell."""
    if notify := spec.notify:
        for channel in channels_of(notify):
            if channel.service is None:
                raise EigenrankError(channel.failure(notify))


async def _run(runner: Runner, chores: Sequence[tuple[_Chore, float]]) -> None:
    """Run Prefect's runner and the chores until a signal comes, which cancels the flow runs."""
    for name in ("SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), runner.handle_sigterm)
    if hasattr(signal, "pthread_sigmask"):
        # Ctrl-C reaches the runs' processes too, which would crash before they could be cancelled.
        # They inherit this block, and a thread takes the signal for the runner.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        threading.Thread(target=_forward_interrupt, daemon=True).start()
    beside = [_cancel_latecomers(runner), *(_repeat(runner, *each) for each in chores)]
    tasks = list(map(asyncio.create_task, beside))
    await runner.start()
    for task in tasks:
        task.cancel()


async def _cancel_latecomers(runner: Runner) -> None:
    """Keep cancelling runs while the runner stops, since it misses one that is just starting."""
    while True:
        await asyncio.sleep(2)
        if runner.stopping:
            await runner.cancel_all()


async def _repeat(runner: Runner, chore: _Chore, seconds: float) -> None:
    with get_client(sync_client=True) as client:
        while not runner.stopping:
            # A server that is away for a moment is asked again next time.
            with suppress(httpx.HTTPError, PrefectException):
                await asyncio.to_thread(chore, client)
            await asyncio.sleep(seconds)


def _forward_interrupt() -> None:
    signal.sigwait({signal.SIGINT})
    os.kill(os.getpid(), signal.SIGTERM)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
