"""Opening DuckDB, and putting users' text into its SQL."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
from tenacity import RetryError, Retrying, retry_if_exception, stop_after_delay, wait_fixed

from eigenrank.messages.errors import EigenrankError, WarehouseHeldError

Connection = duckdb.DuckDBPyConnection

DEFAULT_WAIT_SECONDS = 30


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def in_memory() -> Connection:
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET enable_progress_bar = false")
    return connection


def scratch_cursor() -> Connection:
    """A cursor for work on tables in memory. Opening a database for each would take longer than the work."""
    return _scratch_database(os.getpid()).cursor()


@cache
def _scratch_database(process: int) -> Connection:
    connection = in_memory()
    # Threads would add rows in another order each time, and a period would never count as unchanged.
    connection.execute("SET threads = 1; SET temp_directory = ''")
    # Users' expressions run here.
    connection.execute("SET enable_external_access = false")
    return connection


@contextmanager
def attached(path: Path, read_only: bool = True) -> Iterator[Connection]:
    """A connection to the file as it is now.

    `duckdb.connect(path)` would share this process's earlier view of a file that has been replaced.
    """
    # DuckDB 2's own format cannot be opened by the 1.x drivers in BI tools.
    options = "READ_ONLY" if read_only else "READ_WRITE" if path.exists() else "STORAGE_VERSION 'v1.0.0'"
    with in_memory() as connection:
        # The connection's own database has that name.
        alias = " AS memory_file" if path.name.lower().partition(".")[0] == "memory" else ""
        connection.execute(f"ATTACH {literal(path)}{alias} (TYPE duckdb, {options})")
        name = rows(connection, "SELECT database_name FROM duckdb_databases() WHERE path IS NOT NULL")[0][0]
        connection.execute(f"USE {identifier(name)}")
        yield connection


def rows(connection: Connection, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
    return connection.execute(sql, parameters).fetchall()


def is_lock_conflict(error: BaseException) -> bool:
    """Whether another process, or another connection of this one, has the file open."""
    signs = ("Could not set lock", "file handle conflict", "used by another process", "already open")
    return isinstance(error, duckdb.Error) and any(sign in str(error) for sign in signs)


def wait_seconds() -> float:
    """How long a run waits for a lock that another program holds."""
    written = os.environ.get("EIGENRANK_WAIT_SECONDS") or str(DEFAULT_WAIT_SECONDS)
    with suppress(ValueError):
        if float(written) >= 0:
            return float(written)
    raise EigenrankError(f'EIGENRANK_WAIT_SECONDS is "{written}". Set it to a number of seconds, such as 30.')


def wait_for_lock[T](path: Path, action: Callable[[], T]) -> T:
    """Try again while someone else holds the file, then fail naming them."""
    seconds = wait_seconds()
    held = retry_if_exception(lambda error: isinstance(error, PermissionError) or is_lock_conflict(error))
    try:
        return Retrying(stop=stop_after_delay(seconds), wait=wait_fixed(0.2), retry=held)(action)
    except RetryError as error:
        raise WarehouseHeldError(
            f"{path} is held by another program, which did not let go in {seconds:g} s. "
            f"Close it there, or open it read-only, then run again.\n{error.last_attempt.exception()}"
        ) from None
