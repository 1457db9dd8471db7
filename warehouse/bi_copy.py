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

# A pattern that matches no file is an error. This one must sort last: DuckDB plans from the first.
_EMPTY = "empty"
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


def database_of(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.stem}_bi.duckdb")


@dataclass(frozen=True)
class Staged:
    """Files that readers do not use yet: those `needed` in the `folder`, and the views over them."""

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
    """Write the files that the warehouse-to-be needs and the copy lacks, with permissions `like` its own."""
    folder = warehouse.with_name(f"{warehouse.stem}_bi_files") / layout_fingerprint()[:8]
    # Keeping the rows in order would hold a large run in memory twice.
    connection.execute("SET preserve_insertion_order = false")
    for name, sql in {"listed": _LISTED, "filed": _FILED_UNDER}.items():
        connection.execute(f"CREATE OR REPLACE TEMP TABLE {name} AS {sql}")
    snapshot = uuid4().hex
    queries = {
        folder / name / f"{key}.parquet": sql for (name, key), sql in _files(connection, snapshot).items()
    }
    for each in (folder.parent, folder, *{file.parent for file in queries}):
        each.mkdir(exist_ok=True)
        share_like(each, like)
    pending = folder / _PENDING
    for file, sql in queries.items():
        if file.is_symlink() or not file.exists():
            connection.execute(
                f"COPY ({sql}) TO {literal(pending)} (FORMAT parquet, ROW_GROUP_SIZE_BYTES '16MB')"
            )
            share_like(pending, like)
            pending.replace(file)
        share_like(file, like)
    options = ", ".join(f"{key} {value}" for key, value in _CSV.items())
    states, listed = folder / f"{STATES}.{_PENDING}", f"SELECT *, '{snapshot}' AS snapshot FROM temp.listed"
    connection.execute(f"COPY ({listed}) TO {literal(states)} (FORMAT csv, FORCE_QUOTE *, {options})")
    share_like(states, like)
    return Staged(warehouse, folder, set(queries), _script(rows(connection, f"DESCRIBE {listed}"), folder))


def _files(connection: Connection, snapshot: str) -> dict[tuple[str, str], str]:
    """The query of each file, by its table and its name. The list of all runs is new in every `snapshot`."""
    runs = f"SELECT *, '{snapshot}' AS snapshot FROM runs"
    files, sources = {}, []
    for table in _TABLES:
        stored = f"{HISTORY}.{table.name}"
        files[table.name, _EMPTY] = f"FROM {stored} LIMIT 0"
        if table.name in _CARRIED_ON:
            stored = (
                "(SELECT stored.* REPLACE (coalesce(filed_under, run_number) AS run_number) "
                f"FROM {stored} AS stored LEFT JOIN temp.filed USING (run_number) "
                f"WHERE {'time <= valid_until' if 'time' in table.names else 'true'})"
            )
        sources.append((table.name, stored))
    has_rows = " UNION ALL ".join(
        f"SELECT DISTINCT {k}, run_number FROM {stored} SEMI JOIN temp.listed USING (run_number)"
        for k, (_, stored) in enumerate(sources)
    )
    for k, number in rows(connection, has_rows):
        name, stored = sources[k]
        files[name, str(number)] = f"FROM {stored} WHERE run_number = {number}"
    return files | {(RUNS_VIEW.name, _EMPTY): f"{runs} LIMIT 0", (RUNS_VIEW.name, snapshot): runs}


def _script(described: list[tuple[Any, ...]], folder: Path) -> str:
    """The views, for states with the `described` columns."""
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
