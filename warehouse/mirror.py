"""A copy of the views for BI servers, which shows new results on a connection that is held open.

A process that has the warehouse open goes on seeing the file that it opened. So beside it lies a small
database that is never replaced, of the same views over Parquet files. A run's files never change, and
one further file, swapped in last, says which runs are shown.
"""

import glob
import shutil
from pathlib import Path

from eigenrank.schemas.history import RUN_TABLES
from eigenrank.warehouse.connections import Connection, attached, literal, rows
from eigenrank.warehouse.layout import HISTORY, STATE_VIEWS, has_history, refuse_taken_names, view_statements

# A pattern that matches no file is an error, so a run that is never shown has an empty file of each table.
_EMPTY_RUN = 0
_PENDING = ".pending"


def database_of(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.stem}_bi.duckdb")


def is_current(warehouse: Path) -> bool:
    folder = _folder(warehouse.resolve())
    return not any(folder.glob(f"*{_PENDING}")) and not _views_outdated(warehouse.resolve())


def stage(connection: Connection, warehouse: Path, mode: int) -> None:
    """Write whatever the views may need of the warehouse-to-be. Readers see none of it yet."""
    folder = _folder(warehouse)
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    # Whoever may not read the warehouse may not read its copy.
    if folder.stat().st_mode & 0o044 != mode & 0o044:
        folder.chmod(0o700 | mode & 0o066 | (mode & 0o044) >> 2)
    needed = {_EMPTY_RUN, *_run_numbers(connection, "is_current OR is_last_attempt OR state = 'draft'")}
    missing = sorted(number for number in needed if not _run_folder(folder, number).exists())
    filled = {
        table.name: {
            _EMPTY_RUN,
            *(
                number
                for (number,) in rows(
                    connection,
                    f"SELECT DISTINCT run_number FROM {HISTORY}.{table.name} WHERE run_number IN ?",
                    missing,
                )
            ),
        }
        for table in RUN_TABLES
    }
    for number in missing:
        pending = folder / f"run{_PENDING}"
        shutil.rmtree(pending, ignore_errors=True)
        pending.mkdir()
        for name in (name for name, numbers in filled.items() if number in numbers):
            select = f"SELECT * EXCLUDE (run_number) FROM {HISTORY}.{name} WHERE run_number = {number}"
            write_parquet(connection, select, pending / f"{name}.parquet")
        pending.rename(_run_folder(folder, number))
    for name in STATE_VIEWS:
        write_parquet(connection, f"FROM {HISTORY}.{name}", folder / f"{name}{_PENDING}")


def switch(warehouse: Path) -> None:
    folder = _folder(warehouse)
    for name in STATE_VIEWS:
        if (pending := folder / f"{name}{_PENDING}").exists():
            pending.replace(folder / f"{name}.parquet")
    if _views_outdated(warehouse):
        _write_views(warehouse)


def stale_folders(connection: Connection, warehouse: Path) -> list[Path]:
    """The files of runs that were pruned, or whose publication was cut short."""
    folder = _folder(warehouse)
    kept = {_run_folder(folder, number) for number in (_EMPTY_RUN, *_run_numbers(connection, "true"))}
    return [each for each in (folder / "runs").glob("run_number=*") if each not in kept]


def write_parquet(connection: Connection, select: str, path: Path, *parameters: object) -> None:
    rows(connection, f"COPY ({select}) TO {literal(path)} (FORMAT parquet)", *parameters)


def _run_numbers(connection: Connection, condition: str) -> list[int]:
    sql = " UNION ALL ".join(
        f"SELECT run_number FROM {HISTORY}.{name} WHERE {condition}" for name in STATE_VIEWS
    )
    return [number for (number,) in rows(connection, sql)]


def _folder(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.stem}_bi_files")


def _run_folder(folder: Path, number: int) -> Path:
    return folder / "runs" / f"run_number={number}"


def _script(folder: Path) -> str:
    root = glob.escape(folder.as_posix())
    by_run = "hive_partitioning = true, hive_types = {'run_number': 'BIGINT'}"
    sources = {
        name: f"{literal(f'{root}/{name}.parquet')}, hive_partitioning = false" for name in STATE_VIEWS
    }
    sources |= {
        table.name: f"{literal(f'{root}/runs/*/{table.name}.parquet')}, {by_run}" for table in RUN_TABLES
    }
    views = (
        f"CREATE OR REPLACE VIEW {HISTORY}.{name} AS FROM read_parquet({each})"
        for name, each in sources.items()
    )
    return ";\n".join([f"CREATE SCHEMA IF NOT EXISTS {HISTORY}", *views, *view_statements(), ""])


def _views_outdated(warehouse: Path) -> bool:
    """They name the files by absolute path, so they must be made again if the warehouse has moved."""
    script = _folder(warehouse) / "views.sql"
    return not (
        database_of(warehouse).exists()
        and script.exists()
        and script.read_text("utf-8") == _script(script.parent)
    )


def _write_views(warehouse: Path) -> None:
    folder, database = _folder(warehouse), database_of(warehouse)
    pending = folder / f"views{_PENDING}"
    for leftover in folder.glob(f"{pending.name}*"):
        leftover.unlink()
    if database.exists():
        shutil.copy(database, pending)
    with attached(pending, read_only=False) as connection:
        if not has_history(connection, STATE_VIEWS[0]):
            refuse_taken_names(connection, database)
        connection.execute(f"BEGIN; {_script(folder)} COMMIT; CHECKPOINT")
    pending.replace(database)
    (folder / "views.sql").write_text(_script(folder), "utf-8")
