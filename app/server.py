"""Reach a Prefect server for one command: the configured one, or else a temporary one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock
from prefect.client.orchestration import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

from eigenrank.schemas.errors import EigenrankError
from eigenrank.tasks.step import report_progress

_START_SECONDS = 180
# On exit the server cancels the events that it is still recording, which loses task runs. Held in
# one batch until then, they are written as it shuts down instead.
_TEMPORARY_SERVER = {
    f"PREFECT_SERVER_SERVICES_{service}_{setting}": value
    for service in ("TASK_RUN_RECORDER", "EVENT_PERSISTER")
    for setting, value in (("BATCH_SIZE", "10000"), ("FLUSH_INTERVAL", "3600"))
}


@contextmanager
def prefect_server() -> Iterator[None]:
    settings = get_current_settings()
    if settings.api.url:
        check_reachable(settings.api.url)
        yield
        return

    report_progress("Starting a temporary Prefect server; --direct runs without one")
    from prefect.server.api.server import SubprocessASGIServer

    server = SubprocessASGIServer()
    os.environ.update(_TEMPORARY_SERVER | dict(os.environ))
    settings.home.mkdir(parents=True, exist_ok=True)
    try:
        # Two servers that start together would both migrate Prefect's database.
        with FileLock(settings.home / "eigenrank-start.lock"):
            try:
                server.start(timeout=_START_SECONDS)
            except RuntimeError as error:
                raise EigenrankError(
                    f"Prefect's server did not start. Add --direct to do without.\n{error}"
                ) from None
        with temporary_settings({PREFECT_API_URL: server.api_url}):
            try:
                yield
            finally:
                APILogWorker.drain_all()
                EventsWorker.drain_all()
    finally:
        server.stop()


def check_reachable(url: str) -> None:
    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise EigenrankError(
                f"The Prefect server at {url} cannot be reached: {error}\n"
                "Start it, unset PREFECT_API_URL, or add --direct."
            )
