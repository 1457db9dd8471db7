"""Reach a Prefect server for one command: the configured one, or else one of our own."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.request import getproxies

import httpx
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_URL,
    Settings,
    get_current_settings,
    temporary_settings,
)

from eigenrank.messages.errors import EigenrankError

_START_SECONDS = 180
_STOP_SECONDS = 30
# On exit the server cancels the events that it is still recording, which loses task runs. Held in
# one batch until then, they are written as it shuts down instead.
_TEMPORARY = {
    "PREFECT__SERVER_EPHEMERAL": "1",
    **{
        f"PREFECT_SERVER_SERVICES_{service}_{setting}": value
        for service in ("TASK_RUN_RECORDER", "EVENT_PERSISTER")
        for setting, value in (("BATCH_SIZE", "10000"), ("FLUSH_INTERVAL", "3600"))
    },
}


@contextmanager
def prefect_server(
    host: str = "127.0.0.1", port: int = 0, specs: Sequence[Path] = ()
) -> Iterator[Callable[[], str]]:
    """Start or join a server, and yield a function that waits for it and returns its API's URL.

    The caller can do other work while the server starts.

    Without a port the server is temporary, and has no UI and no scheduler. One of our own also serves the
    reports of the `specs`.
    """
    settings = get_current_settings()
    _bypass_proxy(host)
    if settings.api.url:
        yield partial(_reach, settings.api.url)
        return
    if not port:
        logging.getLogger("eigenrank").info("Starting a temporary Prefect server; --direct runs without one")
    process = _start(host, port, specs, settings)
    try:
        bound = process.stdout.readline().strip() if process.stdout else ""
        if not bound:
            raise EigenrankError(
                "Prefect's server did not start. Choose another --port, or set PREFECT_API_URL to join one."
            )
        local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        url = f"http://{f'[{local}]' if ':' in local else local}:{bound}/api"
        password = settings.server.api.auth_string
        credentials: dict[Any, str] = (
            {PREFECT_API_AUTH_STRING: password.get_secret_value()} if password else {}
        )
        with temporary_settings({PREFECT_API_URL: url, **credentials}):
            try:
                yield partial(_await_start, url)
            finally:
                _flush()
    finally:
        try:
            process.communicate(timeout=_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _start(host: str, port: int, specs: Sequence[Path], settings: Settings) -> subprocess.Popen[str]:
    """Start `process.py`, which prints its port and stops when its standard input closes."""
    settings.home.mkdir(parents=True, exist_ok=True)
    environment = {
        "PREFECT_UI_API_URL": "/api",
        "PREFECT_UI_STATIC_DIRECTORY": str(settings.home / "ui"),
        # By default, any web page that the user has open could call the API.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": f"http://{host}:{port}",
        **({} if port else _TEMPORARY),
        **os.environ,
        **settings.to_environment_variables(exclude_unset=True),
    }
    arguments = map(str, (host, port, settings.home / "eigenrank-start.lock", *specs))
    # In a group of its own it is spared Ctrl-C, and so can still record that the runs were stopped.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "eigenrank.server.process", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        text=True,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _bypass_proxy(host: str) -> None:
    """Exempt this machine's addresses from any proxy in the environment, which Prefect would use."""
    if getproxies():
        exempt = [getproxies().get("no", ""), "127.0.0.1", "localhost", "::1", host.replace("0.0.0.0", "")]
        hosts = dict.fromkeys(name for each in exempt for name in each.split(",") if name.strip(": "))
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = "*" if "*" in hosts else ",".join(hosts)


def _await_start(url: str) -> str:
    """Wait until our own server is ready. Its port is open from the start, so one request is enough."""
    try:
        httpx.get(f"{url}/health", timeout=_START_SECONDS, trust_env=False).raise_for_status()
    except httpx.HTTPError as error:
        raise EigenrankError(
            f"Prefect's server did not start: {error}. Add --direct to do without."
        ) from None
    return url


def _reach(url: str) -> str:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise EigenrankError(
                f"The Prefect server at {url} cannot be reached: {error}\n"
                "Start it, unset PREFECT_API_URL, or add --direct."
            )
    return url


def _flush() -> None:
    """Send the logs and events that Prefect still holds, before the server stops."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    EventsWorker.drain_all()
