"""Keep one spec's rows of the views in PostgreSQL, as tables with keys and comments.

A view is split into parts: periods, or a monitor's days. A table there remembers each part's digest, so only
the parts that differ are written again.
"""

import dataclasses
import io

from pyarrow import csv

from eigenrank.messages.errors import InputError, WarehouseError
from eigenrank.schemas.table import BIGINT, VARCHAR, Column, Table
from eigenrank.schemas.views import VIEWS, VIEWS_BY_KIND
from eigenrank.sources.connections import Connection, identifier, literal, rows
from eigenrank.sources.postgres_connection import connected
from eigenrank.spec.job import Job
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
            # Each run reads the warehouse when its turn has come, so the last has it all.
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
    """The view with a primary key: its own, or else a number for each row of a period."""
    if view.key:
        return view
    key = (*view.names[:2], _POSITION.name)
    return dataclasses.replace(view, key=key, columns=(*view.columns, _POSITION))


def _update(schema: Schema, warehouse: Connection, view: Table, job: str, mend: bool) -> None:
    """Write the job's parts of a view whose digests have changed."""
    table, job_column = schema.table(view.name), identifier(view.names[0])
    part, select = _part_of(view), _select(view, f"{job_column} = {literal(job)}")
    found = rows(
        warehouse, f"SELECT {part}, count(*), sum(hash(row))::VARCHAR FROM ({select}) AS row GROUP BY 1"
    )
    spellings = {fitted(name, schema.codec): name for name, *_ in found}
    now = {fitted(name, schema.codec): f"{count} {total}" for name, count, total in found}
    before, own = schema.notes(job, view.name), f"{job_column} = {schema.text(job)}"
    # Rows that someone else has deleted or added show in the count.
    (count,) = schema.run(f"SELECT count(*) FROM {table} WHERE {own}").fetchone()
    is_intact = not mend and count == sum(int(digest.split()[0]) for digest in before.values())
    changed = [name for name in {*now, *before} if not is_intact or now.get(name) != before.get(name)]
    if is_intact and not changed:
        return

    def among(parts: list[str]) -> str:
        return f"{part} IN ({', '.join([*map(literal, parts), 'NULL'])})" if is_intact else "true"

    schema.run(f"DELETE FROM {table} WHERE {own} AND {among(changed)}")
    sent = among([spellings[name] for name in changed if name in now])
    _send(schema, view, warehouse, f"FROM ({select}) WHERE {sent}")
    schema.note(job, view.name, {name: now.get(name) for name in changed})


def _send(schema: Schema, view: Table, warehouse: Connection, query: str) -> None:
    """Add the rows of the warehouse's query to the view's table."""
    names = ", ".join(map(identifier, view.names))
    statement = f"COPY {schema.table(view.name)} ({names}) FROM STDIN (FORMAT csv)"
    with schema.postgres.cursor().copy(statement.encode()) as copy:
        for batch in warehouse.sql(query).to_arrow_reader(_BATCH_ROWS):
            written = io.BytesIO()
            csv.write_csv(batch, written, csv.WriteOptions(include_header=False))
            text = written.getvalue()
            copy.write(fitted(text.decode(), schema.codec) if schema.codec else text)


def _part_of(view: Table) -> str:
    """SQL for a row's part, which both databases read alike."""
    if view.name in _BY_DAY:
        return f"substr(CAST({_BY_DAY[view.name]} AS VARCHAR), 1, 10)"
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
