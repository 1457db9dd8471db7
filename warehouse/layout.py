"""The warehouse's tables and views, made from their declarations in `schemas`."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from string import Template

from eigenrank.messages.errors import WarehouseError, listed
from eigenrank.messages.findings import Finding
from eigenrank.schemas.grid import measures_of
from eigenrank.schemas.history import HISTORY_TABLES, RUN_TABLES
from eigenrank.schemas.table import Table
from eigenrank.schemas.views import VIEWS
from eigenrank.sources.connections import Connection, identifier, literal, rows

FORMAT_VERSION = 1
HISTORY = "run_history"
# The view that says which runs count. Every other view reads only it and the RUN_TABLES.
STATES = "run_states"


def prepare(connection: Connection, path: Path) -> None:
    """Lay out a database that is not yet a warehouse."""
    if is_warehouse(connection, path):
        return
    refuse_taken_names(connection, path)
    statements = [f"CREATE SCHEMA {HISTORY}"]
    for table in (*RUN_TABLES, *HISTORY_TABLES):
        columns = ", ".join(
            f"{identifier(column.name)} {column.kind.sql}{'' if column.nullable else ' NOT NULL'}"
            for column in table.columns
        )
        statements += [
            f"CREATE TABLE {HISTORY}.{table.name} ({columns})",
            *_comments("TABLE", f"{HISTORY}.", table),
        ]
    statements += [
        f"CREATE VIEW {HISTORY}.{STATES} AS {_query(Table(STATES, '', ()))}",
        f"INSERT INTO {HISTORY}.format VALUES ({FORMAT_VERSION})",
        *view_statements(),
    ]
    connection.execute(";\n".join(statements))


def refuse_taken_names(connection: Connection, path: Path) -> None:
    existing = rows(
        connection,
        "SELECT lower(table_name) FROM information_schema.tables "
        "WHERE table_catalog = current_database() AND table_schema = 'main'",
    )
    if taken := [view.name for view in VIEWS if (view.name,) in existing]:
        raise WarehouseError(
            f"{path} was not made by eigenrank, and has its own {listed(taken)}. "
            "Set warehouse in the spec to another file."
        )


def has_history(connection: Connection, name: str) -> bool:
    sql = (
        "FROM information_schema.tables "
        "WHERE table_catalog = current_database() AND table_schema = ? AND table_name = ?"
    )
    return bool(rows(connection, sql, HISTORY, name))


def is_warehouse(connection: Connection, path: Path) -> bool:
    """Raises if it is one of a later format, which this release might damage."""
    if not has_history(connection, "format"):
        return False
    version = rows(connection, f"SELECT version FROM {HISTORY}.format")[0][0]
    if version > FORMAT_VERSION:
        raise WarehouseError(
            f"{path} has format {version}, and this eigenrank knows formats up to {FORMAT_VERSION}. "
            "Upgrade eigenrank. The file was not touched."
        )
    return True


def view_statements() -> list[str]:
    statements = []
    for view in VIEWS:
        columns = ", ".join(map(identifier, view.names))
        statements += [
            f"CREATE OR REPLACE VIEW {view.name} AS SELECT {columns} FROM ({_query(view)})",
            *_comments("VIEW", "", view),
        ]
    return statements


def _query(view: Table) -> str:
    own = files("eigenrank.warehouse.views") / f"{view.name}.sql"
    if own.is_file():
        wording = Finding.METHOD_CHANGED.value
        texts = {"code": wording.code, "severity": wording.severity, **wording.message._asdict()}
        return Template(own.read_text("utf-8")).substitute(
            {name: literal(text) for name, text in texts.items()}
        )
    shown = f"FROM {HISTORY}.{view.name} AS stored JOIN {HISTORY}.run_states AS run USING (run_number)"
    if not view.across:
        # Every model of a monitor stays in use, on the rows that it scored.
        counts = (
            "run.is_current OR run.kind = 'monitor'" if "model_version" in view.names else "run.is_current"
        )
        return (
            f"SELECT run.evaluation AS {view.names[0]}, run.period, run.run_id, "
            f"stored.* {shown} WHERE {counts}"
        )
    (across,) = (column for column in view.columns if column.name == view.across)
    measures = [column.name for column in measures_of(replace(view, columns=view.columns[4:]))]
    return (
        "FROM (SELECT run.evaluation, run.period, run.run_id, "
        f"stored.group_name, stored.entity, unnest(axis.labels)::{across.kind.sql} AS {across.name}, "
        f"{', '.join(f'unnest(stored.{name}) AS {name}' for name in measures)} {shown} "
        f"JOIN {HISTORY}.labels AS axis USING (run_number) "
        f"WHERE run.is_current AND axis.table_name = {literal(view.name)}) WHERE {measures[0]} IS NOT NULL"
    )


def _comments(kind: str, schema: str, table: Table) -> list[str]:
    name = schema + table.name
    columns = (
        f"COMMENT ON COLUMN {name}.{identifier(each.name)} IS {literal(each.meaning)}"
        for each in table.columns
    )
    return [f"COMMENT ON {kind} {name} IS {literal(table.grain)}", *columns]
