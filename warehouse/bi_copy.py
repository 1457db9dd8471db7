"""A copy of the views for BI servers, which shows new results on a connection that is held open.

A process that has the warehouse open goes on seeing the file that it opened. So beside it lies a small
database that is never replaced, of the same views over Parquet files. A run's files never change, and
one further file, swapped in last, says which runs are shown.
"""

import glob
import shutil
from dataclasses import dataclass
from pathlib import Path

from eigenrank.schemas.history import PROVENANCE, RUN_TABLES
from eigenrank.sources.connections import Connection, attached, literal, rows
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.warehouse.layout import (
    HISTORY,
    STATES,
    has_history,
    layout_fingerprint,
    rebind_users_views,
    refuse_taken_names,
    view_statements,
)

# A pattern that matches no file is an error, so a run that is never shown has an empty file of each table.
# Its folder must sort last: DuckDB plans from the first file, and would read every run's if that were empty.
_EMPTY_RUN = 9
_PENDING = ".pending"
# The states are CSV, which DuckDB opens once in a query. It would misread Parquet that is replaced meanwhile.
_CSV = {"header": "true", "delim": "','", "quote": literal('"'), "escape": literal('"'), "nullstr": "'NULL'"}


def database_of(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.stem}_bi.duckdb")


def is_current(warehouse: Path) -> bool:
    """Whether the last change reached the copy, and the copy has this release's layout where it was made."""
    folder = _folder(warehouse.resolve())
    return not any(folder.glob(f"*{_PENDING}")) and _written_script(warehouse.resolve()).startswith(
        _stamp(folder)
    )


@dataclass(frozen=True)
class Staged:
    """Files that readers do not see yet, the views over them, and the folders that are of no more use.

    Under a new layout, the runs' files are all `rewritten`.
    """

    warehouse: Path
    script: str
    stale: set[Path]
    rewritten: list[Path]

    def switch(self) -> None:
        for file in self.rewritten:
            target = _folder(self.warehouse) / "runs" / file.parent.name / file.name
            target.parent.mkdir(exist_ok=True)
            file.replace(target)
        if (pending := _folder(self.warehouse) / f"{STATES}{_PENDING}").exists():
            pending.replace(pending.with_suffix(".csv"))
        # The views name the files by absolute path, so they are made again if the warehouse has moved.
        if self.script != _written_script(self.warehouse):
            _write_views(self.warehouse, self.script)
        for folder in self.stale:
            shutil.rmtree(folder, ignore_errors=True)


def stage(connection: Connection, warehouse: Path, mode: int) -> Staged:
    """Write the files of the warehouse-to-be, whose permissions are `mode`."""
    folder = _folder(warehouse)
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    # Whoever may not read the warehouse may not read its copy.
    if folder.stat().st_mode & 0o044 != mode & 0o044:
        folder.chmod(0o700 | mode & 0o066 | (mode & 0o044) >> 2)
    needed = {f"run_number={each}": each for each in _run_numbers(connection, PROVENANCE.name)}
    present = {each.name for each in (folder / "runs").glob("run_number=*")}
    anew = folder / f"runs{_PENDING}"
    shutil.rmtree(anew, ignore_errors=True)
    if present and not _written_script(warehouse).startswith(_stamp(folder)):
        targets = {anew / name: number for name, number in needed.items()}
    else:
        targets = {folder / "runs" / name: number for name, number in needed.items() if name not in present}
    if targets:
        _write_runs(connection, targets, folder / f"run{_PENDING}")
    options = ", ".join(f"{key} {value}" for key, value in _CSV.items())
    states = literal(folder / f"{STATES}{_PENDING}")
    connection.execute(f"COPY (FROM {HISTORY}.{STATES}) TO {states} (FORMAT csv, FORCE_QUOTE *, {options})")
    stale = {anew, *(folder / "runs" / name for name in present - set(needed))}
    return Staged(warehouse, _script(connection, folder), stale, list(anew.glob("*/*")))


def _write_runs(connection: Connection, numbers: dict[Path, int], pending: Path) -> None:
    """Each run's folder appears whole, with a file for each table that it has rows in."""
    filled = {each.name: _run_numbers(connection, each.name, min(numbers.values())) for each in RUN_TABLES}
    # Keeping the rows in order would hold a large run in memory twice.
    connection.execute("SET preserve_insertion_order = false")
    for target, number in numbers.items():
        shutil.rmtree(pending, ignore_errors=True)
        pending.mkdir()
        for name in (name for name, runs in filled.items() if number in runs):
            connection.execute(
                f"COPY (SELECT * EXCLUDE (run_number) FROM {HISTORY}.{name} WHERE run_number = {number}) "
                f"TO {literal(pending / f'{name}.parquet')} (FORMAT parquet, ROW_GROUP_SIZE_BYTES '16MB')"
            )
        target.parent.mkdir(exist_ok=True)
        pending.rename(target)


def _run_numbers(connection: Connection, table: str, least: int = 0) -> set[int]:
    found = rows(connection, f"SELECT DISTINCT run_number FROM {HISTORY}.{table} WHERE run_number >= {least}")
    return {_EMPTY_RUN, *(number for (number,) in found)}


def _folder(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.stem}_bi_files")


def _stamp(folder: Path) -> str:
    """The first line of the views' script, which says what layout and place the copy was made for."""
    return f"-- {fingerprint([layout_fingerprint(), str(folder)])}\n"


def _root(folder: Path) -> str:
    """The start of a quoted pattern for files in the folder."""
    return literal(f"{glob.escape(folder.as_posix())}/")[:-1]


def _script(connection: Connection, folder: Path) -> str:
    by_run = "hive_partitioning = true, hive_types = {'run_number': 'BIGINT'}"
    sources = {
        each.name: f"read_parquet({_root(folder)}runs/*/{each.name}.parquet', {by_run})"
        for each in RUN_TABLES
    }
    off = ("auto_detect", "allow_quoted_nulls", "parallel", "hive_partitioning")
    options = ", ".join(f"{key} = {value}" for key, value in (_CSV | dict.fromkeys(off, "false")).items())
    described = rows(connection, f"DESCRIBE {HISTORY}.{STATES}")
    columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind, *_ in described)
    sources[STATES] = f"read_csv({_root(folder)}{STATES}.csv', {options}, columns = {{{columns}}})"
    views = (f"CREATE OR REPLACE VIEW {HISTORY}.{name} AS FROM {source}" for name, source in sources.items())
    return ";\n".join(
        [f"{_stamp(folder)}CREATE SCHEMA IF NOT EXISTS {HISTORY}", *views, *view_statements(), ""]
    )


def _written_script(warehouse: Path) -> str:
    script = _folder(warehouse) / "views.sql"
    return script.read_text("utf-8") if script.exists() and database_of(warehouse).exists() else ""


def _write_views(warehouse: Path, script: str) -> None:
    folder, database = _folder(warehouse), database_of(warehouse)
    pending = folder / f"views{_PENDING}"
    for leftover in folder.glob(f"{pending.name}*"):
        leftover.unlink()
    if database.exists():
        shutil.copy(database, pending)
    with attached(pending, read_only=False) as connection:
        if not has_history(connection, STATES):
            refuse_taken_names(connection, database)
        connection.execute(f"BEGIN; {script} COMMIT")
        rebind_users_views(connection)
        connection.execute("CHECKPOINT")
    pending.replace(database)
    (folder / "views.sql").write_text(script, "utf-8")
