"""Reach PostgreSQL, and read a table or query there. No message has the URL or its password."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from eigenrank.messages.errors import InputError, NotReadyError, did_you_mean
from eigenrank.sources.names import fold_name
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.source import Source

if TYPE_CHECKING:
    from psycopg import Connection as Postgres

_CONNECT_SECONDS = 10
_ARROW_TYPES = {
    "int2": pa.int64(),
    "int4": pa.int64(),
    "int8": pa.int64(),
    "float4": pa.float32(),
    "float8": pa.float64(),
    "bool": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}
_DECIMALS = ("numeric", "money")


@contextmanager
def connected(variable: str, place: str) -> Iterator[Postgres[Any]]:
    """A transaction at the URL in this environment variable. `place` is its key in the spec.

    Raises:
        NotReadyError: The server cannot be reached.
        InputError: It refuses a statement.
    """
    try:
        import psycopg
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        raise InputError(
            f'{place} needs PostgreSQL\'s driver. Run: pip install "eigenrank[postgres]"'
        ) from None
    example = "postgresql://user:password@host/database"
    if not (url := os.environ.get(variable, "").strip()):
        raise InputError(f"{place}: the environment variable {variable} is not set. Set it to {example}.")
    try:
        # BI tools write the driver into the scheme.
        settings: dict[str, Any] = conninfo_to_dict(re.sub(r"^(\w+)\+\w+://", r"\1://", url))
    except psycopg.Error:
        settings = {}
    # A password with one of these would be taken for a part of the host's name, and shown as that.
    if not settings or re.match(r"\w[\w+]*://[^/?#@]*(?:@[^?]*@|:[^/?#@]*[/?#][^=]*@)", url):
        raise InputError(
            f"{place}: {variable} is not a URL like {example}. In a password, write @ as %40, / as %2F and % "
            "as %25."
        )
    try:
        with psycopg.connect(
            **{"connect_timeout": _CONNECT_SECONDS, "client_encoding": "utf8", **settings}
        ) as connection:
            yield connection
    except psycopg.Error as error:
        said = " ".join(str(error).split())
        said = said.replace(settings["password"], "***") if settings.get("password") else said
        is_temporary = isinstance(error, psycopg.OperationalError | psycopg.errors.UndefinedTable)
        kind = NotReadyError if is_temporary else InputError
        raise kind(
            f"{place}: PostgreSQL at {variable} says: {said}\nCheck the server, the URL and the spec."
        ) from None


def query_postgres(source: Source, wanted: WantedColumns, timezone: str | None) -> pd.DataFrame:
    """The source's rows, in the columns that the spec can have a use for. The transaction is read-only."""
    with connected(str(source.url_env), "source") as connection:
        from psycopg import sql

        connection.read_only = True
        connection.execute(
            "SELECT set_config('TimeZone', %s, true), set_config('DateStyle', 'ISO', true), "
            "set_config('extra_float_digits', '3', true)",
            [timezone or "UTC"],
        )
        relation = sql.SQL("({}\n) AS source").format(
            sql.SQL(source.query.rstrip("; \n")) if source.query else _table(connection, source)
        )
        names, kinds = _described(connection, relation)
        positions = wanted.among(names)
        selected, types = [], {}
        for position in positions:
            name, kind = names[position], kinds[position]
            wanted.check_zone(name, kind == "timestamptz", timezone)
            # An id of type NUMERIC would be written 1003.000.
            template = "trim_scale({}::numeric)" if kind in _DECIMALS else "{}"
            selected.append(sql.SQL(template).format(sql.Identifier(f"c{position}")))
            types[f"c{position}"] = _arrow_type(kind, wanted.may_be_number(name), timezone)
        statement = sql.SQL("COPY (SELECT {} FROM {} ({}) WHERE {}) TO STDOUT (FORMAT csv, HEADER)").format(
            sql.SQL(", ").join(selected),
            relation,
            sql.SQL(", ").join(sql.Identifier(f"c{position}") for position in range(len(names))),
            _row_filter(names, positions, wanted),
        )
        text = io.BytesIO()
        with connection.cursor().copy(statement) as copy:
            text.writelines(copy)
    return _parsed(text, types, source).set_axis([names[position] for position in positions], axis="columns")


def _described(connection: Postgres[Any], relation: Any) -> tuple[list[str], list[str]]:
    """The names of the relation's columns, and those of their types."""
    from psycopg import sql

    # A prepared statement cannot hold a second one.
    cursor = connection.execute(sql.SQL("SELECT * FROM {} LIMIT 0").format(relation), prepare=True)
    columns = cursor.description or []
    kinds = [getattr(connection.adapters.types.get(each.type_code), "name", "text") for each in columns]
    return [each.name for each in columns], kinds


def _arrow_type(kind: str, may_be_number: bool, timezone: str | None) -> pa.DataType:
    if kind in _DECIMALS and may_be_number:
        return pa.float64()
    if kind == "timestamptz":
        return pa.timestamp("us", timezone or "UTC")
    return _ARROW_TYPES.get(kind, pa.string())


def _row_filter(names: list[str], positions: list[int], wanted: WantedColumns) -> Any:
    """The condition that the wanted rows meet. It calls the columns c0, c1 and so on."""
    from psycopg import sql

    conditions: list[sql.Composable] = [sql.SQL("true")]
    for position in positions:
        name, column = fold_name(names[position]), sql.Identifier(f"c{position}")
        if wanted.between and name == fold_name(wanted.time or ""):
            conditions.append(sql.SQL("{} BETWEEN {} AND {}").format(column, *map(str, wanted.between)))
        if wanted.having and name == fold_name(wanted.having[0]):
            values = sql.SQL(", ").join(sql.Literal(str(each)) for each in wanted.having[1])
            conditions.append(sql.SQL("{} IN ({})").format(column, values))
    return sql.SQL(" AND ").join(conditions)


def _table(connection: Postgres[Any], source: Source) -> Any:
    """A SELECT of the table or view whose name, with or without its schema, is this in any case."""
    from psycopg import sql

    found = connection.execute(
        "SELECT nspname, relname, pg_table_is_visible(class.oid) FROM pg_class AS class "
        "JOIN pg_namespace AS space ON space.oid = relnamespace WHERE relkind IN ('r', 'v', 'm', 'p', 'f') "
        "AND nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1, 2"
    ).fetchall()
    tables = {f"{schema}.{name}": (schema, name) for schema, name, _ in found}
    tables |= {name: (schema, name) for schema, name, is_visible in found if is_visible}
    for written in sorted(tables, key=lambda written: written != source.table):
        if written.casefold() == str(source.table).casefold():
            return sql.SQL("SELECT * FROM {}").format(sql.Identifier(*tables[written]))
    raise NotReadyError(
        f'PostgreSQL at {source.url_env} has no table or view "{source.table}".'
        f"{did_you_mean(str(source.table), tables)} Correct source.table."
    )


def _parsed(text: io.BytesIO, types: dict[str, pa.DataType], source: Source) -> pd.DataFrame:
    try:
        table = csv.read_csv(
            pa.BufferReader(text.getbuffer()),
            csv.ReadOptions(column_names=list(types), skip_rows_after_names=1),
            csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=types,
                null_values=[""],
                strings_can_be_null=True,
                true_values=["t"],
                false_values=["f"],
            ),
        )
    except pa.ArrowInvalid as error:
        raise InputError(
            f"{source.origin} has a value that cannot be read. Leave it out in a query.\n{error}"
        ) from None
    frame: pd.DataFrame = table.to_pandas(types_mapper=pd.ArrowDtype)
    return frame
