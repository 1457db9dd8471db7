"""Keep one spec's rows of the views in PostgreSQL, as tables with keys and comments.

A view is split into parts: periods, or a monitor's days. A table there remembers each part's digest, so only
the parts that differ are sent, and of those only the rows that differ are written.
"""

import io
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pyarrow import csv

from eigenrank.messages.errors import InputError, WarehouseError
from eigenrank.schemas.table import BIGINT, DOUBLE, VARCHAR, Column, Table
from eigenrank.schemas.views import VIEWS_BY_KIND
from eigenrank.sources.connections import Connection, identifier, literal, rows
from eigenrank.sources.postgres import connected
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.job import Job
from eigenrank.warehouse.layout import comment_statements
from eigenrank.warehouse.reading import reading

if TYPE_CHECKING:
    from psycopg import Connection as Postgres

_PARTS = "eigenrank_parts"
_POSITION = Column("position", BIGINT, "Tells apart the rows of one period, in no particular order.")
_BATCH_ROWS = 100_000

# Digests by table and part. Under the part None is that of the table's layout.
_Digests = dict[tuple[str, str | None], str]


def update_postgres(spec: Job) -> None:
    """Make the spec's `publish_to`, if it has one, equal to the warehouse, in one transaction."""
    if not (target := spec.publish_to):
        return
    schema = identifier(target.schema_name)
    try:
        with connected(target.url_env, "publish_to") as postgres:
            # Runs take turns, and each reads the warehouse when its turn has come, so the last has it all.
            postgres.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [f"eigenrank {schema}"])
            digests = _prepare(postgres, target.schema_name, spec.name)
            with reading(spec.warehouse) as warehouse:
                for view in map(_keyed, VIEWS_BY_KIND[spec.kind]):
                    _lay_out(postgres, schema, view, digests)
                    _update(postgres, warehouse, schema, view, spec.name, digests)
    except InputError as error:
        raise WarehouseError(
            f"The warehouse is up to date, but PostgreSQL lags behind it until the next run.\n{error}"
        ) from None


def _run(postgres: Postgres[Any], statement: str) -> Any:
    """A statement that has its names and values in it already."""
    return postgres.execute(statement.encode())


def _keyed(view: Table) -> Table:
    """The view with a primary key: its own, or else a number for each row of a period."""
    if view.key:
        return view
    return replace(view, key=(*view.names[:2], _POSITION.name), columns=(*view.columns, _POSITION))


def _prepare(postgres: Postgres[Any], schema_name: str, job: str) -> _Digests:
    """Make the schema and its table of digests if they are absent, and read the job's digests."""
    schema = identifier(schema_name)
    _run(postgres, "SET LOCAL standard_conforming_strings = on")
    # A monitor's parts are its days as text, which must be written as DuckDB writes them.
    _run(postgres, "SET LOCAL DateStyle = ISO")
    # Until statistics know a period, the planner takes it for one row, and would compare all pairs of rows.
    _run(postgres, "SET LOCAL enable_nestloop = off")
    # IF NOT EXISTS would need the right to create, which a role that was given a schema may lack.
    if not postgres.execute("SELECT FROM pg_namespace WHERE nspname = %s", [schema_name]).rowcount:
        _run(postgres, f"CREATE SCHEMA {schema}")
    parts = f"{schema}.{_PARTS}"
    if not _exists(postgres, parts):
        columns = "job text, table_name text, part text, digest text"
        _run(postgres, f"CREATE TABLE {parts} ({columns}, PRIMARY KEY (job, table_name, part))")
        _run(postgres, f"COMMENT ON TABLE {parts} IS 'What eigenrank last wrote to the other tables.'")
    found = _run(
        postgres, f"SELECT job, table_name, part, digest FROM {parts} WHERE job IN ('', {literal(job)})"
    )
    return {(table, part if owner else None): digest for owner, table, part, digest in found}


def _exists(postgres: Postgres[Any], table: str) -> bool:
    return bool(postgres.execute("SELECT WHERE to_regclass(%s) IS NOT NULL", [table]).rowcount)


def _lay_out(postgres: Postgres[Any], schema: str, view: Table, digests: _Digests) -> None:
    """Make the table, or add the columns that a new release has. Grants and views on it are kept."""
    table = f"{schema}.{view.name}"
    columns = [
        f"{identifier(each.name)} {'float8' if each.kind is DOUBLE else each.kind.sql}"
        for each in view.columns
    ]
    key = ", ".join(map(identifier, view.key))
    statements = [
        f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(columns)}, PRIMARY KEY ({key}))",
        f"ALTER TABLE {table} {', '.join(f'ADD COLUMN IF NOT EXISTS {each}' for each in columns)}",
        *comment_statements("TABLE", f"{schema}.", view),
    ]
    exists, layout = _exists(postgres, table), fingerprint(statements)
    if exists and (view.name, None) not in digests:
        raise InputError(
            f"It has a table {table} that eigenrank did not make. Set publish_to.schema to another."
        )
    if not exists or digests[view.name, None] != layout:
        _run(postgres, ";".join(statements))
        _remember(postgres, schema, "", view, {"": layout})


def _update(
    postgres: Postgres[Any], warehouse: Connection, schema: str, view: Table, job: str, digests: _Digests
) -> None:
    """Send the job's parts of a view whose digests have changed."""
    table, own = f"{schema}.{view.name}", f"{identifier(view.names[0])} = {literal(job)}"
    part, select = _part_of(view), _select(view, own)
    found = rows(
        warehouse, f"SELECT {part}, count(*), sum(hash(row))::VARCHAR FROM ({select}) AS row GROUP BY 1"
    )
    now = {name: f"{count} {total}" for name, count, total in found}
    before = {
        name: digest for (each, name), digest in digests.items() if each == view.name and name is not None
    }
    # Rows that someone else has deleted or added show in the count.
    (count,) = _run(postgres, f"SELECT count(*) FROM {table} WHERE {own}").fetchone()
    is_intact = count == sum(int(digest.split()[0]) for digest in before.values())
    changed = [name for name in {*now, *before} if not is_intact or now.get(name) != before.get(name)]
    if is_intact and not changed:
        return
    where = f"{part} IN ({', '.join(map(literal, changed))})" if is_intact else "true"
    _replace_rows(postgres, table, view, f"{own} AND {where}", warehouse, f"FROM ({select}) WHERE {where}")
    _remember(postgres, schema, job, view, {name: now.get(name) for name in changed})


def _replace_rows(
    postgres: Postgres[Any], table: str, view: Table, where: str, warehouse: Connection, query: str
) -> None:
    """Make the table's rows `where` equal to the warehouse's `query`, writing only those that differ."""
    names = ", ".join(map(identifier, view.names))
    _run(postgres, f"CREATE TEMP TABLE incoming AS SELECT {names} FROM {table} LIMIT 0")
    with postgres.cursor().copy("COPY pg_temp.incoming FROM STDIN (FORMAT csv)") as copy:
        for batch in warehouse.sql(query).to_arrow_reader(_BATCH_ROWS):
            text = io.BytesIO()
            csv.write_csv(batch, text, csv.WriteOptions(include_header=False))
            copy.write(text.getvalue())
    same_key = " AND ".join(f"new.{name} = old.{name}" for name in map(identifier, view.key))
    old, new = (", ".join(f"{side}.{identifier(name)}" for name in view.names) for side in ("old", "new"))
    for statement in (
        "ANALYZE pg_temp.incoming",
        f"DELETE FROM {table} AS old WHERE {where} AND NOT EXISTS "
        f"(SELECT FROM pg_temp.incoming AS new WHERE {same_key} AND ({old}) IS NOT DISTINCT FROM ({new}))",
        f"INSERT INTO {table} ({names}) SELECT * FROM pg_temp.incoming AS new "
        f"WHERE NOT EXISTS (SELECT FROM {table} AS old WHERE {where} AND {same_key})",
        "DROP TABLE pg_temp.incoming",
    ):
        _run(postgres, statement)


def _part_of(view: Table) -> str:
    """SQL for a row's part, which both databases read alike."""
    if "time" in view.key:
        return "substr(CAST(time AS VARCHAR), 1, 10)" if view.names[0] == "monitor" else "''"
    return "period" if "period" in view.names else "''"


def _select(view: Table, own: str) -> str:
    """The query of the job's `own` rows, without NUL, which PostgreSQL's text cannot hold."""
    names = [identifier(each.name) for each in view.columns if each is not _POSITION]
    columns = [
        f"replace({name}, chr(0), '') AS {name}" if each.kind is VARCHAR else name
        for name, each in zip(names, view.columns, strict=False)
    ]
    if _POSITION in view.columns:
        columns.append(
            f"row_number() OVER (PARTITION BY period ORDER BY {', '.join(names)}) AS {_POSITION.name}"
        )
    return f"SELECT {', '.join(columns)} FROM {view.name} WHERE {own}"


def _remember(
    postgres: Postgres[Any], schema: str, job: str, view: Table, digests: Mapping[str, str | None]
) -> None:
    """Store the digests of these parts. None forgets a part."""
    own, parts = f"{literal(job)}, {literal(view.name)}", ", ".join([*map(literal, digests), "NULL"])
    _run(postgres, f"DELETE FROM {schema}.{_PARTS} WHERE (job, table_name) = ({own}) AND part IN ({parts})")
    values = [f"({own}, {literal(part)}, {literal(digest)})" for part, digest in digests.items() if digest]
    if values:
        _run(postgres, f"INSERT INTO {schema}.{_PARTS} VALUES {', '.join(values)}")
