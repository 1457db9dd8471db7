"""Keep one spec's rows of the views in PostgreSQL, as tables with keys and comments.

A view is split into parts: periods, or a monitor's days. A table there remembers each part's digest, so only
the parts that differ are written again.
"""

import dataclasses
import io
from collections import Counter

from pyarrow import csv

from eigenrank.messages.errors import InputError, WarehouseError
from eigenrank.schemas.table import BIGINT, VARCHAR, Column, Table
from eigenrank.schemas.views import SCORECARDS, VIEWS, VIEWS_BY_KIND
from eigenrank.sources.connections import Connection, identifier, literal, rows
from eigenrank.sources.postgres_connection import connected
from eigenrank.spec.job import Job
from eigenrank.warehouse.layout import HISTORY, STATES, layout_fingerprint
from eigenrank.warehouse.postgres.encoding import fitted
from eigenrank.warehouse.postgres.ownership import claim
from eigenrank.warehouse.postgres.tables import Schema
from eigenrank.warehouse.reading import reading

_POSITION = Column("position", BIGINT, "Tells apart the rows of one period, in no particular order.")
_BATCH_ROWS = 100_000
# The tables that grow with every run of a monitor, and the column whose day is a row's part.
_BY_DAY = {
    "monitoring": "time",
    "monitor_signals": "time",
    "monitor_causes": "time",
    "alarms": "start_time",
    "alarm_causes": "start_time",
    "runs": "finished_at",
}


def update_postgres(spec: Job, *, replace: bool = False, mend: bool = False) -> None:
    """Make the spec's `publish_to`, if it has one, equal to the warehouse, in one transaction.

    Args:
        replace: Whether it may take the place of another warehouse's spec of the same name.
        mend: Whether to write every row again, since someone may have edited it.
    """
    if not (target := spec.publish_to):
        return
    views = [_keyed(view) for view in VIEWS_BY_KIND[spec.kind]]
    try:
        with connected(target.url_env, "publish_to") as postgres:
            schema = Schema(postgres, target.schema_name)
            for view in views:
                schema.lay_out(view)
            # The warehouse is read under the schema's lock, so the last run to copy has every result.
            with reading(spec.warehouse) as warehouse:
                claim(schema, warehouse, spec, replace)
                # The spec that this one replaces may have been of another kind.
                others = [each for each in VIEWS if replace and each not in VIEWS_BY_KIND[spec.kind]]
                for view in (
                    *views,
                    *(_keyed(each) for each in others if schema.notes(spec.name, each.name)),
                ):
                    _update(schema, warehouse, view, spec.name, mend)
    except InputError as error:
        raise WarehouseError(
            f"The warehouse is up to date, but PostgreSQL lags behind it until the next run.\n{error}"
        ) from None


def _keyed(view: Table) -> Table:
    """The view with a primary key: its own, or else an added number for each row of a period."""
    if view.key:
        return view
    key = (*view.names[:2], _POSITION.name)
    return dataclasses.replace(view, key=key, columns=(*view.columns, _POSITION))


def _update(schema: Schema, warehouse: Connection, view: Table, job: str, mend: bool) -> None:
    """Write the job's parts of a view whose digests have changed."""
    table, job_column = schema.table(view.name), identifier(view.names[0])
    part, select = _part_of(view), _select(view, f"{job_column} = {literal(job)}")
    found = dict(rows(warehouse, _digests(view, select, job)))
    spellings = {fitted(name, schema.codec): name for name in found}
    now = {spelled: found[name] for spelled, name in spellings.items()}
    # A note has the number of a part's rows, and then its digest.
    noted = {name: note.split() for name, note in schema.notes(job, view.name).items()}
    before, own = {name: digest for name, (_, digest) in noted.items()}, f"{job_column} = {schema.text(job)}"
    # Rows that someone else has deleted or added show in the count.
    (count,) = schema.run(f"SELECT count(*) FROM {table} WHERE {own}").fetchone()
    is_intact = not mend and count == sum(int(size) for size, _ in noted.values())
    changed = [name for name in {*now, *before} if not is_intact or now.get(name) != before.get(name)]
    if is_intact and not changed:
        return

    def among(parts: list[str]) -> str:
        return f"{part} IN ({', '.join([*map(literal, parts), 'NULL'])})" if is_intact else "true"

    schema.run(f"DELETE FROM {table} WHERE {own} AND {among(changed)}")
    sent = among([spellings[name] for name in changed if name in now])
    # The server's index grows fastest at its end.
    in_order = f"ORDER BY {', '.join(map(identifier, view.key))}"
    query = f"SELECT *, {part} AS its_part FROM ({select}) WHERE {sent} {in_order}"
    sizes = _send(schema, view, warehouse, query)
    notes = {name: f"{sizes[spellings[name]]} {now[name]}" if name in now else None for name in changed}
    schema.note(job, view.name, notes)


def _digests(view: Table, select: str, job: str) -> str:
    """The query of each of the job's parts, with a text that changes whenever the part's rows do."""
    if view.across or view is SCORECARDS:
        # These are the large views. Their rows follow from the run that is shown, so they need not be read.
        return (
            f"SELECT period, run_id || '{layout_fingerprint()}' FROM {HISTORY}.{STATES} "
            f"WHERE evaluation = {literal(job)} AND is_current"
        )
    return f"SELECT {_part_of(view)}, sum(hash(row))::VARCHAR FROM ({select}) AS row GROUP BY 1"


def _send(schema: Schema, view: Table, warehouse: Connection, query: str) -> Counter[str]:
    """Add the query's rows to the view's table, and count them by its last column, which has their part."""
    from psycopg.copy import QueuedLibpqWriter

    names, sizes = ", ".join(map(identifier, view.names)), Counter[str]()
    statement = f"COPY {schema.table(view.name)} ({names}) FROM STDIN (FORMAT csv)"
    cursor = schema.postgres.cursor()
    # A thread feeds the server while the next batch is worked out.
    with cursor.copy(statement.encode(), writer=QueuedLibpqWriter(cursor)) as copy:
        for batch in warehouse.sql(query).to_arrow_reader(_BATCH_ROWS):
            sizes.update(
                {each["values"]: each["counts"] for each in batch.columns[-1].value_counts().to_pylist()}
            )
            written = io.BytesIO()
            csv.write_csv(batch.select(view.names), written, csv.WriteOptions(include_header=False))
            # That thread would take an empty text for the end.
            if text := written.getvalue():
                copy.write(fitted(text.decode(), schema.codec) if schema.codec else text)
    return sizes


def _part_of(view: Table) -> str:
    """The SQL expression for the part that a row is in, which DuckDB and PostgreSQL evaluate alike."""
    if view.name in _BY_DAY:
        return f"substr(CAST({_BY_DAY[view.name]} AS VARCHAR), 1, 10)"
    return "period" if "period" in view.names else "''"


def _select(view: Table, own: str) -> str:
    """The query of the rows that meet the condition `own`, without NUL, which PostgreSQL's text refuses."""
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
