"""Change the warehouse whole or not at all, without ever blocking a reader.

DuckDB allows one writer or many readers on a file. So a change is made in a copy, which is then
renamed over the file. Readers keep the file that they opened.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb
from filelock import FileLock

from eigenrank.messages.errors import WarehouseError
from eigenrank.sources.connections import Connection, attached, wait_for_lock
from eigenrank.warehouse import bi_copy
from eigenrank.warehouse.files import share_like
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.migrations import bring_up_to_date
from eigenrank.warehouse.reading import no_results


@contextmanager
def editing(warehouse: Path, must_exist: bool = False) -> Iterator[Connection]:
    """A connection to an up-to-date copy, which replaces the warehouse if the block ends without an error."""
    path = warehouse.resolve()
    draft = path.with_name(f"{path.stem}-draft{path.suffix}.tmp")
    outcome = "cannot be written, and is as it was"
    if must_exist and not path.exists():
        raise no_results(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"), ExitStack() as cleanup:
            _discard(draft)
            cleanup.callback(_discard, draft)
            guard = cleanup.enter_context(ExitStack())
            if path.exists():
                _copy_guarded(path, draft, guard)
            with attached(draft, read_only=False) as connection:
                # By default, five row groups for each thread wait in memory to be written.
                connection.execute("SET write_buffer_row_group_count = 1")
                bring_up_to_date(connection, path)
                connection.begin()
                identity = f"{HISTORY}.identity"
                connection.execute(f"INSERT INTO {identity} SELECT uuid() WHERE NOT EXISTS (FROM {identity})")
                yield connection
                connection.commit()
                connection.execute("CHECKPOINT")
                staged = bi_copy.stage(connection, path, draft.stat())
            with suppress(FileNotFoundError):
                share_like(Path(f"{path}.lock"), draft.stat())
            if os.name == "nt":
                # Windows cannot rename over an open file, which also keeps writers safe there.
                guard.close()
            if not path.exists():
                # A log left by a deleted warehouse would be replayed into the new one.
                _log_of(path).unlink(missing_ok=True)
            wait_for_lock(path, lambda: draft.replace(path))
            outcome = f"was written, but {bi_copy.database_of(path).name} lags behind it until the next run"
            wait_for_lock(bi_copy.database_of(path), staged.switch)
    except (duckdb.BinderException, duckdb.CatalogException) as error:
        raise WarehouseError(
            f"{path} {outcome}: its tables were altered. Restore it from a backup.\n{error}"
        ) from None
    except (OSError, duckdb.Error) as error:
        raise WarehouseError(
            f"{path} {outcome}. "
            f"Check the spec's warehouse, the folder's permissions and the free space.\n{error}"
        ) from None


def _copy_guarded(path: Path, draft: Path, guard: ExitStack) -> None:
    """Copy the file, and keep writers out until `guard` closes: their work would be lost in the swap."""

    def share() -> None:
        if _log_of(path).exists():
            with attached(path, read_only=False) as connection:
                connection.execute("CHECKPOINT")
        guard.enter_context(attached(path))

    wait_for_lock(path, share)
    # Closing any handle on a file drops the process's POSIX locks on it, so this one stays open too.
    original = guard.enter_context(path.open("rb"))
    with draft.open("wb") as copy:
        share_like(draft, path.stat())
        shutil.copyfileobj(original, copy)


def _log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")


def _discard(draft: Path) -> None:
    draft.unlink(missing_ok=True)
    _log_of(draft).unlink(missing_ok=True)
