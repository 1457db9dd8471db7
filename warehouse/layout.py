"""The warehouse's tables and views, made from their declarations in `schemas`."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

import duckdb

from eigenrank.messages.errors import WarehouseError, listed
from eigenrank.messages.findings import Finding
from eigenrank.schemas.grid import measures_of
from eigenrank.schemas.history import HISTORY_TABLES, RUN_TABLES
from eigenrank.schemas.results import ADJUSTMENTS
from eigenrank.schemas.table import Table
from eigenrank.schemas.views import FIRM_GRADE, VIEWS
from eigenrank.sources.connections import Connection, identifier, literal, rows
from eigenrank.spec.fingerprints import fingerprint

HISTORY = "run_history"
# The view that says which runs count. Every other view reads only it and the RUN_TABLES.
STATES = "run_states"
STORED_TABLES = (*RUN_TABLES, *HISTORY_TABLES)


def table_statements() -> list[str]:
    statements = [f"CREATE SCHEMA {HISTORY}"]
    for table in STORED_TABLES:
        columns = ", ".join(
            f"{identifier(column.name)} {column.kind.sql}{'' if column.nullable else ' NOT NULL'}"
            for column in table.columns
        )
        statements.append(f"CREATE TABLE {HISTORY}.{table.name} ({columns})")
    return statements


@cache
def refresh_script() -> str:
    """The SQL that makes every view anew, and comments on the stored tables."""
    comments = (line for table in STORED_TABLES for line in comment_statements("TABLE", f"{HISTORY}.", table))
    return ";\n".join([states_statement(), *view_statements(), *comments])


def layout_fingerprint() -> str:
    return fingerprint([table_statements(), refresh_script()])


def states_statement() -> str:
    return f"CREATE OR REPLACE VIEW {HISTORY}.{STATES} AS {view_query(Table(STATES, '', (), ()))}"


def refuse_taken_names(connection: Connection, path: Path, ours: Collection[str] = ()) -> None:
    """Refuse a database in which a user's own table or view has the name of one of our views."""
    existing = rows(
        connection,
        "SELECT lower(table_name), table_type = 'VIEW' FROM information_schema.tables "
        "WHERE table_catalog = current_database() AND table_schema = 'main'",
    )
    theirs = {name for name, is_view in existing if not (is_view and name in ours)}
    if taken := [view.name for view in VIEWS if view.name in theirs]:
        raise WarehouseError(
            f"{path} has its own {listed(taken)}, which eigenrank needs for a view. "
            "Rename that, or set warehouse in the spec to another file."
        )


def has_history(connection: Connection, name: str) -> bool:
    """Whether the history schema has a table or view of this name."""
    sql = (
        "FROM information_schema.tables "
        "WHERE table_catalog = current_database() AND table_schema = ? AND table_name = ?"
    )
    return bool(rows(connection, sql, HISTORY, name))


def view_statements(queries: Mapping[str, str] | None = None) -> list[str]:
    """The SQL that makes every view and its comments. `queries` replace the queries of some views."""
    statements = []
    for view in VIEWS:
        columns = ", ".join(map(identifier, view.names))
        query = (queries or {}).get(view.name) or view_query(view)
        statements += [
            f"CREATE OR REPLACE VIEW {view.name} AS SELECT {columns} FROM ({query})",
            *comment_statements("VIEW", "", view),
        ]
    return statements


def view_query(view: Table) -> str:
    """A view's query: its own SQL file, or else its table's rows for the runs that are shown."""
    own = files("eigenrank.warehouse.views") / f"{view.name}.sql"
    if own.is_file():
        wording = Finding.METHOD_CHANGED.value
        texts = {
            "code": wording.code,
            "severity": wording.severity,
            "adjustments": ADJUSTMENTS,
            **wording.message._asdict(),
        }
        return Template(own.read_text("utf-8")).substitute(
            {name: literal(text) for name, text in texts.items()}, firm_grade=FIRM_GRADE
        )
    shown = f"FROM {HISTORY}.{view.name} AS stored JOIN {HISTORY}.run_states AS run USING (run_number)"
    if not view.across:
        # Every model of a monitor stays in use, on the rows that it scored.
        counts = (
            "run.is_current OR run.kind = 'monitor'" if "model_version" in view.names else "run.is_current"
        )
        return (
            f"SELECT run.evaluation AS {view.names[0]}, run.period, run.period AS unit, run.run_id, "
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


def comment_statements(kind: str, schema: str, table: Table) -> list[str]:
    name = schema + table.name
    columns = (
        f"COMMENT ON COLUMN {name}.{identifier(each.name)} IS {literal(each.meaning)}"
        for each in table.columns
    )
    return [f"COMMENT ON {kind} {name} IS {literal(table.grain)}", *columns]


def rebind_users_views(connection: Connection) -> None:
    """Make the users' own views again, with their comments.

    DuckDB 1.x refuses a view of `SELECT *` whose table has gained a column, until it is made again.
    """
    views = (
        "SELECT schema_name, view_name, sql, comment FROM duckdb_views() WHERE NOT internal "
        f"AND database_name = current_database() AND schema_name <> '{HISTORY}' AND view_name NOT IN ? "
        "ORDER BY view_oid"
    )
    for schema, view, sql, comment in rows(connection, views, [each.name for each in VIEWS]):
        name = f"{identifier(schema)}.{identifier(view)}"
        columns = "SELECT column_name, comment FROM duckdb_columns() WHERE schema_name = ? AND table_name = ?"
        comments = {
            f"COLUMN {name}.{identifier(each)}": text
            for each, text in rows(connection, columns, schema, view)
        }
        # A view that was broken already stays as it is.
        with suppress(duckdb.Error):
            connection.execute(sql.replace("CREATE", "CREATE OR REPLACE", 1))
            for target, text in {f"VIEW {name}": comment, **comments}.items():
                if text:
                    connection.execute(f"COMMENT ON {target} IS {literal(text)}")
