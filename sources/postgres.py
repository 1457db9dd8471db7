"""Read a table or query in PostgreSQL."""

import io
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from eigenrank.messages.errors import InputError, NotReadyError, did_you_mean
from eigenrank.sources.names import fold_name
from eigenrank.sources.postgres_connection import connected
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.source import Source

if TYPE_CHECKING:
    from psycopg import Connection as Postgres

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
# In bytes. A row cannot be longer than a block.
_LARGEST_BLOCK = 2**30


def query_postgres(source: Source, wanted: WantedColumns, timezone: str | None) -> pd.DataFrame:
    """The source's rows, in the columns that the spec can have a use for. The transaction is read-only."""
    with connected(str(source.url_env), "source", read_only=True) as connection:
        from psycopg import sql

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
    read = [names[position] for position in positions]
    try:
        table = _parsed(text, types)
    except pa.ArrowInvalid:
        table = _parsed_column_by_column(text, types, read, wanted, source)
    frame: pd.DataFrame = table.to_pandas(types_mapper=pd.ArrowDtype)
    return frame.set_axis(read, axis="columns")


def _described(connection: Postgres[Any], relation: Any) -> tuple[list[str], list[str]]:
    """The names of the relation's columns, and those of their types."""
    from psycopg import sql

    # A request for binary results cannot hold a second statement. Unlike a prepared one, it leaves nothing
    # behind in a session that a pooler shares.
    cursor = connection.execute(sql.SQL("SELECT * FROM {} LIMIT 0").format(relation), binary=True)
    columns = cursor.description or []
    # The driver would give an array's code the type of its elements. It is read as text.
    known = {each.oid: each.name for each in connection.adapters.types}
    kinds = [known.get(each.type_code, "text") for each in columns]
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
            table = sql.Identifier(*tables[written])
            return sql.SQL("SELECT {} FROM {}").format(_readable_columns(connection, table), table)
    raise NotReadyError(
        f'PostgreSQL at {source.url_env} has no table or view "{source.table}".'
        f"{did_you_mean(str(source.table), tables)} Correct source.table."
    )


def _readable_columns(connection: Postgres[Any], table: Any) -> Any:
    """The SQL list of the columns that this role may read. If it may read none, it is *, so that it fails."""
    from psycopg import sql

    granted = connection.execute(
        "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped "
        "AND has_column_privilege(attrelid, attnum, 'SELECT') ORDER BY attnum",
        [table.as_string(connection)],
    ).fetchall()
    return sql.SQL(", ").join(sql.Identifier(name) for (name,) in granted) if granted else sql.SQL("*")


def _parsed(text: io.BytesIO, types: dict[str, pa.DataType], block_size: int | None = None) -> pa.Table:
    return csv.read_csv(
        pa.BufferReader(text.getbuffer()),
        csv.ReadOptions(column_names=list(types), skip_rows_after_names=1, block_size=block_size),
        csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=types,
            null_values=[""],
            strings_can_be_null=True,
            true_values=["t"],
            false_values=["f"],
        ),
    )


def _parsed_column_by_column(
    text: io.BytesIO, types: dict[str, pa.DataType], names: list[str], wanted: WantedColumns, source: Source
) -> pa.Table:
    """Parse the CSV slowly, for very long cells and for values such as the date infinity.

    A column with such a value stays text, unless the spec names it.
    """
    as_text = {key: kind if kind == pa.bool_() else pa.string() for key, kind in types.items()}
    table, named = _parsed(text, as_text, _LARGEST_BLOCK), set(map(fold_name, wanted.columns))
    for position, (name, (key, kind)) in enumerate(zip(names, types.items(), strict=True)):
        try:
            table = table.set_column(position, key, table[key].cast(kind))
        except pa.ArrowInvalid as error:
            if fold_name(name) in named:
                raise InputError(
                    f'{source.origin}, column "{name}": a value cannot be read. '
                    f"Correct it, or leave it out in a query.\n{error}"
                ) from None
    return table
