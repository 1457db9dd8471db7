"""Reach PostgreSQL, directly or through a pooler. No message has the URL or its password."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from eigenrank.messages.errors import InputError, NotReadyError, did_you_mean, listed
from eigenrank.sources.connections import wait_seconds

if TYPE_CHECKING:
    from psycopg import Connection as Postgres

_EXAMPLE = "postgresql://user:password@host/database"
_DEFAULTS: dict[str, Any] = {
    "connect_timeout": 10,
    "client_encoding": "utf8",
    "fallback_application_name": "eigenrank",
}
_LONGEST_TIMEOUT_MS = 2**31 - 1
_HOLDERS = """
SELECT concat('process ', pid, ' of user ', usename, ' (' || nullif(application_name, '') || ')')
FROM pg_stat_activity WHERE pid = ANY (pg_blocking_pids(%s)) ORDER BY pid
"""


@contextmanager
def connected(variable: str, place: str, read_only: bool = False) -> Iterator[Postgres[Any]]:
    """A transaction at the URL in this environment variable. `place` is its key in the spec.

    Raises:
        NotReadyError: The server cannot be reached, or another client holds a lock for too long.
        InputError: It refuses a statement.
    """
    try:
        import psycopg
    except ImportError:
        raise InputError(
            f'{place} needs PostgreSQL\'s driver. Run: pip install "eigenrank[postgres]"'
        ) from None
    settings, seconds, holders = _settings_in(variable, place), max(wait_seconds(), 1), list[str]()
    # A pooler gives each transaction any of its sessions, so nothing may be left in one: no prepared
    # statement, and no setting.
    connect = partial(psycopg.connect, prepare_threshold=None, **_DEFAULTS | settings)
    try:
        with connect() as connection:
            connection.read_only = read_only or None
            with _limited_waits(connection, connect, seconds, holders):
                yield connection
    except psycopg.errors.LockNotAvailable:
        raise NotReadyError(
            f"{place}: PostgreSQL at {variable} is locked by {listed(holders) or 'another client'}, which "
            f"did not let go in {seconds:g} s. End that transaction, or raise EIGENRANK_WAIT_SECONDS."
        ) from None
    except psycopg.Error as error:
        said = " ".join(str(error).split())
        said = said.replace(settings["password"], "***") if settings.get("password") else said
        is_temporary = isinstance(error, psycopg.OperationalError | psycopg.errors.UndefinedTable)
        kind = NotReadyError if is_temporary else InputError
        raise kind(
            f"{place}: PostgreSQL at {variable} says: {said}\nCheck the server, the URL and the spec."
        ) from None


def _settings_in(variable: str, place: str) -> dict[str, Any]:
    """The parts of the URL in an environment variable."""
    from psycopg.pq import Conninfo

    if not (url := os.environ.get(variable, "").strip()):
        raise InputError(f"{place}: the environment variable {variable} is not set. Set it to {_EXAMPLE}.")
    # A password with one of these would be taken for a part of the host's name, and shown as that.
    if not re.match(r"\w[\w+]*://[^/?#@]*(?:@[^?]*@|:[^/?#@]*[/?#][^=]*@)", url):
        if settings := _parsed(url):
            return settings
        address, _, options = url.rpartition("?")
        known = [each.keyword.decode() for each in Conninfo.get_defaults()]
        unknown = [name for name, _ in parse_qsl(options, keep_blank_values=True) if name not in known]
        # What follows an @ or a password may be a part of that password.
        if unknown and _parsed(address) and not re.search("@|password=", options):
            name = unknown[0]
            hint = " Write sslmode=require." if name.lower() == "ssl" else did_you_mean(name, known)
            raise InputError(
                f'{place}: the URL in {variable} has the option "{name}", which PostgreSQL\'s driver does '
                f"not take.{hint or ' Remove it.'}"
            )
    raise InputError(
        f"{place}: {variable} is not a URL like {_EXAMPLE}. In a password, write @ as %40, / as %2F and % "
        "as %25."
    )


def _parsed(url: str) -> dict[str, Any]:
    from psycopg import Error
    from psycopg.conninfo import conninfo_to_dict

    try:
        # BI tools write the driver into the scheme.
        return conninfo_to_dict(re.sub(r"^(\w+)\+\w+://", r"\1://", url))
    except Error:
        return {}


@contextmanager
def _limited_waits(
    connection: Postgres[Any], connect: Callable[[], Postgres[Any]], seconds: float, holders: list[str]
) -> Iterator[None]:
    """Give up on a lock after so many seconds, and keep in `holders` who is in the way.

    The server tells that only during the wait, so a second connection asks it a few times in each.
    """
    from psycopg import Error

    timeout = f"{min(1_000 * seconds, _LONGEST_TIMEOUT_MS):.0f}"
    ((process, _),) = connection.execute(
        "SELECT pg_backend_pid(), set_config('lock_timeout', %s, true)", [timeout]
    )
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(min(seconds / 3, 60)):
            with suppress(Error), connect() as second:
                holders[:] = [each for (each,) in second.execute(_HOLDERS, [process])] or holders

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
