"""Bring a warehouse of an earlier release up to date.

`NNN_what.sql` in this folder turns format NNN − 1 into format NNN. A released one is never edited.
The views, and the keys that are worked out from stored specs, need no migration: they are made again.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from eigenrank.messages.errors import SpecError, WarehouseError, counted
from eigenrank.schemas.table import Table
from eigenrank.schemas.views import VIEWS
from eigenrank.sources.connections import Connection, identifier, rows
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import baseline_key, method_key
from eigenrank.warehouse.layout import (
    HISTORY,
    STORED_TABLES,
    has_history,
    layout_fingerprint,
    rebind_users_views,
    refresh_script,
    refuse_taken_names,
    table_statements,
)

_SCRIPTS = {int(each.name[:3]): each for each in files(__name__).iterdir() if each.name.endswith(".sql")}
FORMAT_VERSION = max(_SCRIPTS)


def stored_format(connection: Connection, path: Path) -> int | None:
    """The warehouse's format number, or None if the file is no warehouse.

    A later format than this release knows raises an error, since we might damage it.
    """
    if not has_history(connection, "format"):
        return None
    version: int = rows(connection, f"SELECT version FROM {HISTORY}.format")[0][0]
    if version > FORMAT_VERSION:
        raise WarehouseError(
            f"{path} has format {version}, and this eigenrank knows formats up to {FORMAT_VERSION}. "
            "Upgrade eigenrank. The file was not touched."
        )
    return version


def is_up_to_date(connection: Connection, path: Path) -> bool:
    """Whether the warehouse has this release's format, with every table, column and view."""
    return (
        stored_format(connection, path) == FORMAT_VERSION
        and not _lacking(connection, {HISTORY: STORED_TABLES, "main": VIEWS})
        and rows(connection, f"SELECT layout FROM {HISTORY}.format") == [(layout_fingerprint(),)]
    )


def bring_up_to_date(connection: Connection, path: Path) -> None:
    """Lay out or migrate a copy of the warehouse at `path`. A failure leaves the copy half done."""
    if is_up_to_date(connection, path):
        return
    if (version := stored_format(connection, path)) is None:
        connection.execute(
            ";".join([*table_statements(), f"INSERT INTO {HISTORY}.format VALUES (0, '', [])"])
        )
    for number in range((version or FORMAT_VERSION) + 1, FORMAT_VERSION + 1):
        connection.execute(_SCRIPTS[number].read_text("utf-8"))
    if lacking := _lacking(connection, {HISTORY: STORED_TABLES}):
        headline = f"{path} lacks {counted(len(lacking), 'column')} that eigenrank stored in it."
        raise WarehouseError(headline, lacking, "Restore it from a backup. The file was not touched.")
    _refresh_views(connection, path)
    rebind_users_views(connection)
    _refresh_keys(connection)


def _lacking(connection: Connection, schemas: Mapping[str, Sequence[Table]]) -> list[str]:
    """The declared columns that the database lacks, as schema.table.column."""
    sql = "SELECT concat_ws('.', schema_name, table_name, column_name) FROM duckdb_columns()"
    present = set(rows(connection, f"{sql} WHERE database_name = current_database()"))
    needed = (
        f"{schema}.{table.name}.{name}"
        for schema in schemas
        for table in schemas[schema]
        for name in table.names
    )
    return [name for name in needed if (name,) not in present]


def _refresh_views(connection: Connection, path: Path) -> None:
    ((ours,),) = rows(connection, f"SELECT views FROM {HISTORY}.format")
    refuse_taken_names(connection, path, ours)
    dropped = (f"DROP VIEW IF EXISTS {identifier(name)}" for name in ours)
    connection.execute(";".join(["BEGIN", *dropped, refresh_script(), "COMMIT"]))
    sql = f"UPDATE {HISTORY}.format SET version = ?, layout = ?, views = ?"
    rows(connection, sql, FORMAT_VERSION, layout_fingerprint(), [view.name for view in VIEWS])


def _refresh_keys(connection: Connection) -> None:
    """Work out each stored run's `method_key` and `baseline_key` again, as this release does.

    New runs can then still be compared with earlier ones, and find their baselines, when the spec gains a
    key.
    """
    sql = (
        f"SELECT spec, period, list(run_number), list(baseline_id) FROM {HISTORY}.runs "
        f"JOIN {HISTORY}.provenance USING (run_number) WHERE kind = 'evaluation' GROUP BY ALL"
    )
    for stored, period, numbers, baselines in rows(connection, sql):
        # A spec that names a method which is no longer installed keeps its keys.
        with suppress(SpecError):
            spec = Spec.parse(json.loads(stored))
            sql = f"UPDATE {HISTORY}.runs SET method_key = ? WHERE run_number IN ?"
            rows(connection, sql, method_key(spec, period), numbers)
            sql = f"UPDATE {HISTORY}.baselines SET baseline_key = ? WHERE baseline_id IN ?::VARCHAR[]"
            rows(connection, sql, baseline_key(spec, period), baselines)
