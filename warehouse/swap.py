"""Change the warehouse whole or not at all, without ever blocking a reader.

DuckDB allows one writer or many readers on a file. So a change is made in a copy, which is then
renamed over the file. Readers keep the file that they opened.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import duckdb
from filelock import FileLock

from eigenrank.schemas.errors import WarehouseError
from eigenrank.warehouse.connections import Connection, attached, is_lock_conflict
from eigenrank.warehouse.layout import prepare

T = TypeVar("T")

DEFAULT_WAIT_SECONDS = 30


@contextmanager
def editing(warehouse: Path) -> Iterator[Connection]:
    """A connection whose changes replace the warehouse if the block ends without an error."""
    path = warehouse.resolve()
    draft = path.with_name(f"{path.stem}-draft{path.suffix}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"), ExitStack() as cleanup:
            _discard(draft)
            cleanup.callback(_discard, draft)
            guard = cleanup.enter_context(ExitStack())
            if path.exists():
                _copy_guarded(path, draft, guard)
            with attached(draft, read_only=False) as connection:
                connection.begin()
                prepare(connection, path)
                yield connection
                connection.commit()
                connection.execute("CHECKPOINT")
            if os.name == "nt":
                # Windows cannot rename over an open file, which also keeps writers safe there.
                guard.close()
            if not path.exists():
                # A log left by a deleted warehouse would be replayed into the new one.
                _log_of(path).unlink(missing_ok=True)
            _patiently(path, lambda: draft.replace(path))
    except (OSError, duckdb.Error) as error:
        raise WarehouseError(
            f"{path} cannot be written, and is as it was. Check the spec's warehouse, "
            f"the folder's permissions and the free space.\n{error}"
        ) from None


def _copy_guarded(path: Path, draft: Path, guard: ExitStack) -> None:
    """Copy the file, and keep writers out until `guard` closes: their work would be lost in the swap."""

    def share() -> None:
        if _log_of(path).exists():
            with attached(path, read_only=False) as connection:
                connection.execute("CHECKPOINT")
        guard.enter_context(attached(path))

    _patiently(path, share)
    # Closing any handle on a file drops the process's POSIX locks on it, so this one stays open too.
    original = guard.enter_context(path.open("rb"))
    with draft.open("wb") as copy:
        shutil.copymode(path, draft)
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(draft, path.stat().st_uid if os.geteuid() == 0 else -1, path.stat().st_gid)
        shutil.copyfileobj(original, copy, 1 << 22)


def _patiently(path: Path, action: Callable[[], T]) -> T:
    """Try again while someone else holds the file, then fail naming them."""
    seconds = float(os.environ.get("EIGENRANK_WAIT_SECONDS", DEFAULT_WAIT_SECONDS))
    deadline = time.monotonic() + seconds
    while True:
        try:
            return action()
        except (PermissionError, duckdb.Error) as error:
            if isinstance(error, duckdb.Error) and not is_lock_conflict(error):
                raise
            if time.monotonic() >= deadline:
                raise WarehouseError(
                    f"{path} is held by another program, which did not let go in {seconds:g} s. "
                    f"Close it there, or open it read-only, then run again.\n{error}"
                ) from None
            time.sleep(0.2)


def _log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")


def _discard(draft: Path) -> None:
    draft.unlink(missing_ok=True)
    _log_of(draft).unlink(missing_ok=True)
