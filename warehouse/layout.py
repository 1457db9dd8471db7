"""The warehouse's tables and views, made from their declarations in `schemas`."""

from importlib.resources import files
from pathlib import Path

from eigenrank.schemas.errors import WarehouseError, listed
from eigenrank.schemas.results import RESULT_TABLES
from eigenrank.schemas.runs import RUNS
from eigenrank.schemas.table import BIGINT, Column, Table
from eigenrank.schemas.views import PUBLISHED_AT, VIEWS
from eigenrank.warehouse.connections import Connection, identifier, literal, rows

FORMAT_VERSION = 1
HISTORY = "run_history"

# Rows are filed under a rising integer, so that DuckDB skips the blocks of every other run.
RUN_NUMBER = Column("run_number", BIGINT, "The run, numbered in order of publication.")

_STORED = (
    Table(RUNS.name, RUNS.grain, (RUN_NUMBER, *RUNS.columns, PUBLISHED_AT)),
    *(Table(table.name, table.grain, (RUN_NUMBER, *table.columns)) for table in RESULT_TABLES),
    Table("format", "One row.", (Column("version", BIGINT, "The version of this layout."),)),
)


def prepare(connection: Connection, path: Path) -> None:
    """Lay out a database that is not yet a warehouse."""
    if is_warehouse(connection, path):
        return
    existing = rows(
        connection,
        "SELECT lower(table_name) FROM information_schema.tables "
        "WHERE table_catalog = current_database() AND table_schema = 'main'",
    )
    if taken := [view.name for view in VIEWS if (view.name,) in existing]:
        raise WarehouseError(
            f"{path} is not an eigenrank warehouse, and has its own {listed(taken)}. "
            "Set warehouse in the spec to another file."
        )
    connection.execute(f"CREATE SCHEMA {HISTORY}")
    for table in _STORED:
        columns = ", ".join(
            f"{identifier(column.name)} {column.kind.sql}{'' if column.nullable else ' NOT NULL'}"
            for column in table.columns
        )
        connection.execute(f"CREATE TABLE {HISTORY}.{table.name} ({columns})")
        _comment(connection, "TABLE", f"{HISTORY}.{table.name}", table)
    connection.execute(f"INSERT INTO {HISTORY}.format VALUES ({FORMAT_VERSION})")
    connection.execute(f"CREATE VIEW {HISTORY}.current_runs AS {_sql('current_runs')}")
    for view in VIEWS:
        columns = ", ".join(map(identifier, view.names))
        connection.execute(f"CREATE VIEW {view.name} AS SELECT {columns} FROM ({_sql(view.name)})")
        _comment(connection, "VIEW", view.name, view)


def is_warehouse(connection: Connection, path: Path) -> bool:
    """Raises if it is one of a later format, which this release might damage."""
    sql = (
        "FROM duckdb_tables() WHERE database_name = current_database() AND schema_name = ? AND table_name = ?"
    )
    if not rows(connection, sql, HISTORY, "format"):
        return False
    version = rows(connection, f"SELECT version FROM {HISTORY}.format")[0][0]
    if version > FORMAT_VERSION:
        raise WarehouseError(
            f"{path} has format {version}, and this eigenrank knows formats up to {FORMAT_VERSION}. "
            "Upgrade eigenrank. The file was not touched."
        )
    return True


def _sql(view: str) -> str:
    own = files("eigenrank.warehouse.views") / f"{view}.sql"
    if own.is_file():
        return own.read_text("utf-8")
    return (
        f"SELECT run.evaluation, run.period, run.run_id, stored.* FROM {HISTORY}.{view} AS stored "
        f"JOIN {HISTORY}.current_runs AS run USING (run_number)"
    )


def _comment(connection: Connection, kind: str, name: str, table: Table) -> None:
    statements = [f"COMMENT ON {kind} {name} IS {literal(table.grain)}"]
    statements += [
        f"COMMENT ON COLUMN {name}.{identifier(column.name)} IS {literal(column.meaning)}"
        for column in table.columns
    ]
    connection.execute("; ".join(statements))
