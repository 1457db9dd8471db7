"""What `eigenrank serve` tells its flow runs, through their environment."""

import os
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from pydantic import BaseModel

from eigenrank.spec.job import Job

_VARIABLE = "EIGENRANK_SERVED"
_SECONDS_TO_STOP = 5
# The keys of a spec that say whom to tell of a failure.
CONTACT_KEYS = ("name", "kind", "warehouse", "language", "notify")


class _Served(BaseModel):
    """What `serve` passes to its flow runs, as JSON in an environment variable.

    Attributes:
        lifeline: A file that `serve` keeps locked for as long as it lives.
        reports_url: Where it serves the results site, unless it has joined another server.
        contacts: By each spec's path, the keys that say whom to tell, as they were when `serve` started.
    """

    lifeline: Path
    reports_url: str
    contacts: dict[str, dict[str, Any]]


def _served() -> _Served | None:
    return _Served.model_validate_json(os.environ[_VARIABLE]) if is_served() else None


@contextmanager
def serving(specs: Mapping[Path, Job], reports_url: str) -> Iterator[None]:
    """Within this block, the processes that this one starts know that `serve` started them."""
    contacts = {str(path): {key: getattr(spec, key) for key in CONTACT_KEYS} for path, spec in specs.items()}
    with TemporaryDirectory(prefix="eigenrank-") as folder, FileLock(lifeline := Path(folder, "serve.lock")):
        os.environ[_VARIABLE] = _Served(
            lifeline=lifeline, reports_url=reports_url, contacts=contacts
        ).model_dump_json()
        try:
            yield
        finally:
            del os.environ[_VARIABLE]


def is_served() -> bool:
    return bool(os.environ.get(_VARIABLE))


def served_reports() -> str:
    """The address of the results site, if `serve` has one."""
    return served.reports_url if (served := _served()) else ""


def served_contact(spec: str) -> dict[str, Any]:
    """The spec's keys that say whom to notify, as they were when `serve` started.

    The file itself may have become unreadable since.
    """
    return served.contacts.get(spec, {}) if (served := _served()) else {}


def end_with_serve() -> None:
    """End this process if `serve` is killed, so that a waiting run does not outlive it."""
    if not (served := _served()):
        return

    def watch() -> None:
        with FileLock(served.lifeline, poll_interval=1):
            pass
        # This lets Prefect record a crash, if its server is still there.
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_SECONDS_TO_STOP)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
