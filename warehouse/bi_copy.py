"""A copy of the views for BI servers, which shows new results on a connection that is held open.

A process that has the warehouse open goes on seeing the file that it opened. So beside it lies a small
database that is never replaced, of the same views over Parquet files. Each table has a file for each run
that a view can show, and that file never changes. One further file, swapped in last, lists those runs.
"""

import glob
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from eigenrank.schemas.history import PROVENANCE, RUN_TABLES
from eigenrank.schemas.monitors import MONITOR_TABLES
from eigenrank.schemas.series import EVIDENCE_TABLES
from eigenrank.schemas.table import Table
from eigenrank.schemas.views import RUNS_VIEW
from eigenrank.sources.connections import Connection, attached, literal, rows
from eigenrank.warehouse.files import make_folder, share_like
from eigenrank.warehouse.layout import (
    HISTORY,
    STATES,
    has_history,
    layout_fingerprint,
    rebind_users_views,
    refuse_taken_names,
    view_statements,
)
from eigenrank.warehouse.parquet_files import ParquetFolder

_PENDING = "pending"
_RETIRED = "retired"
# The states are CSV, which DuckDB opens once in a query. It would misread Parquet that is replaced meanwhile.
_CSV = {"header": "true", "delim": "','", "quote": literal('"'), "escape": literal('"'), "nullstr": "'NULL'"}
_LISTED = f"FROM {HISTORY}.{STATES} WHERE is_current OR is_last_attempt OR state = 'draft'"
# A monitor's rows are all filed under its latest run, so that frequent runs do not pile up.
_FILED_UNDER = f"""
SELECT run.run_number, run.valid_until, shown.run_number AS filed_under
FROM {HISTORY}.{STATES} AS run JOIN {HISTORY}.{STATES} AS shown USING (evaluation, period)
WHERE shown.is_current AND run.kind = 'monitor'
"""
_TABLES = tuple(table for table in RUN_TABLES if table.name != PROVENANCE.name)
_CARRIED_ON = {table.name for table in (*MONITOR_TABLES, *EVIDENCE_TABLES)}


def _source_of(table: Table) -> str:
    """SQL for a stored table's rows, each with the number of the run that it is filed under."""
    if table.name not in _CARRIED_ON:
        return f"{HISTORY}.{table.name}"
    return (
        "(SELECT stored.* REPLACE (coalesce(filed_under, run_number) AS run_number) "
        f"FROM {HISTORY}.{table.name} AS stored LEFT JOIN temp.filed USING (run_number) "
        f"WHERE {'time <= valid_until' if 'time' in table.names else 'true'})"
    )


_SOURCES = {table.name: _source_of(table) for table in _TABLES}


def database_of(warehouse: Path) -> Path:
    """The path of the database that BI servers connect to."""
    return warehouse.with_name(f"{warehouse.stem}_bi.duckdb")


@dataclass(frozen=True)
class Staged:
    """The copy's new files, written but not yet used by readers.

    `needed` are the files in `folder` that the new state reads, and `script` makes the views over them.
    """

    warehouse: Path
    folder: Path
    needed: set[Path]
    script: str

    def switch(self) -> None:
        """Make readers use the staged files, and clear away those that are no longer needed."""
        root, like = self.folder.parent, self.warehouse.stat()
        (self.folder / f"{STATES}.{_PENDING}").replace(self.folder / f"{STATES}.csv")
        # The views name the files by absolute path, so they are made again if the warehouse has moved.
        written = root / "views.sql"
        is_current = written.exists() and written.read_text("utf-8") == self.script
        if not (is_current and database_of(self.warehouse).exists()):
            _write_views(self.warehouse, root, self.script)
        for each in (written, database_of(self.warehouse)):
            share_like(each, like)
        for earlier_layout in {*root.iterdir()} - {written, self.folder}:
            if earlier_layout.is_dir():
                shutil.rmtree(earlier_layout, ignore_errors=True)
            else:
                earlier_layout.unlink()
        self._retire({*self.folder.glob("*/*.parquet")} - self.needed, like)

    def _retire(self, files: set[Path], like: os.stat_result) -> None:
        """Turn files that are no longer needed into links, which the next change deletes.

        A query that has listed the file can then still open it, and the next one does not list it.
        """
        retired = self.folder / _RETIRED
        shutil.rmtree(retired, ignore_errors=True)
        make_folder(retired, like)
        for file in files:
            kept, link = retired / f"{file.parent.name}-{file.stem}", retired / "link"
            with suppress(OSError):
                if not file.is_symlink():
                    kept.hardlink_to(file)
                    link.symlink_to(Path("..", _RETIRED, kept.name))
                    link.replace(file)
                    continue
            # Windows keeps a file that is open, which no view reads any more.
            with suppress(PermissionError, FileNotFoundError):
                file.unlink()


def stage(connection: Connection, warehouse: Path, like: os.stat_result) -> Staged:
    """Write the files that the copy lacks for the edited warehouse, with permissions `like` its own."""
    folder = warehouse.with_name(f"{warehouse.stem}_bi_files") / layout_fingerprint()[:8]
    for name, sql in {"listed": _LISTED, "filed": _FILED_UNDER}.items():
        connection.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {sql}")
    for each in (folder.parent, folder):
        each.mkdir(exist_ok=True)
        share_like(each, like)
    snapshot, needed = uuid4().hex, set()
    for name, sizes in _listed_runs(connection).items():
        files = ParquetFolder(connection, folder / name, folder / _PENDING, like)
        needed |= files.keep_runs(_SOURCES[name], sizes)
    # The list of all runs is new in every snapshot.
    files = ParquetFolder(connection, folder / RUNS_VIEW.name, folder / _PENDING, like)
    needed |= files.keep_whole(f"(SELECT *, '{snapshot}' AS snapshot FROM runs)", snapshot)
    options = ", ".join(f"{key} {value}" for key, value in _CSV.items())
    states, listed = folder / f"{STATES}.{_PENDING}", f"SELECT *, '{snapshot}' AS snapshot FROM temp.listed"
    connection.execute(f"COPY ({listed}) TO {literal(states)} (FORMAT csv, FORCE_QUOTE *, {options})")
    share_like(states, like)
    return Staged(warehouse, folder, needed, _script(rows(connection, f"DESCRIBE {listed}"), folder))


def _listed_runs(connection: Connection) -> dict[str, dict[int, int]]:
    """For each table, how many rows each listed run has in it, by the numbers of the runs that have any."""
    sql = " UNION ALL ".join(
        f"SELECT {literal(name)}, histogram(run_number) FROM {source} "
        "SEMI JOIN temp.listed USING (run_number)"
        for name, source in _SOURCES.items()
    )
    return {name: sizes or {} for name, sizes in rows(connection, sql)}


def _script(described: list[tuple[Any, ...]], folder: Path) -> str:
    """The SQL that makes the copy's views. `described` are the columns of the file of run states."""
    root = literal(f"{glob.escape(folder.as_posix())}/")[:-1]

    def parquet(name: str) -> str:
        return f"read_parquet({root}{name}/**', hive_partitioning = false)"

    off = ("auto_detect", "allow_quoted_nulls", "parallel", "hive_partitioning")
    options = ", ".join(f"{key} = {value}" for key, value in (_CSV | dict.fromkeys(off, "false")).items())
    columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind, *_ in described)
    sources = {table.name: parquet(table.name) for table in _TABLES}
    sources[STATES] = f"read_csv({root}{STATES}.csv', {options}, columns = {{{columns}}})"
    runs = f"FROM {parquet(RUNS_VIEW.name)} WHERE snapshot = (SELECT max(snapshot) FROM {HISTORY}.{STATES})"
    views = (f"CREATE OR REPLACE VIEW {HISTORY}.{name} AS FROM {source}" for name, source in sources.items())
    first = f"CREATE SCHEMA IF NOT EXISTS {HISTORY}; DROP VIEW IF EXISTS {HISTORY}.{PROVENANCE.name}"
    return ";\n".join([first, *views, *view_statements({RUNS_VIEW.name: runs}), ""])


def _write_views(warehouse: Path, root: Path, script: str) -> None:
    """Run the script in a copy of the BI database, and swap that in. Users' own views are kept."""
    database, pending = database_of(warehouse), root / f"views.{_PENDING}"
    for leftover in root.glob(f"{pending.name}*"):
        leftover.unlink()
    if database.exists():
        shutil.copy(database, pending)
    with attached(pending, read_only=False) as connection:
        if not has_history(connection, STATES):
            refuse_taken_names(connection, database)
        connection.execute(f"BEGIN; {script} COMMIT")
        rebind_users_views(connection)
        connection.execute("CHECKPOINT")
    share_like(pending, warehouse.stat())
    pending.replace(database)
    (root / "views.sql").write_text(script, "utf-8")
