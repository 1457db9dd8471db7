"""Read a table, view or query from a DuckDB file, which is opened read-only, or a Parquet file."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa

from eigenrank.messages.errors import InputError, NotReadyError, SpecError, did_you_mean, listed
from eigenrank.sources.connections import (
    Connection,
    attached,
    identifier,
    in_memory,
    is_lock_conflict,
    literal,
    rows,
)
from eigenrank.sources.names import fold_name
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.source import Source


@dataclass(frozen=True)
class Selection:
    """The wanted columns of a source, not yet read. The `relation` calls them c0, c1 and so on."""

    connection: Connection
    relation: duckdb.DuckDBPyRelation
    names: list[str]

    @property
    def columns(self) -> dict[str, str]:
        return dict(zip(self.names, self.relation.columns, strict=True))

    @property
    def kinds(self) -> dict[str, str]:
        return dict(zip(self.names, map(str, self.relation.types), strict=True))


def query_source(source: Source, wanted: WantedColumns, timezone: str | None) -> pd.DataFrame:
    """The source's rows, in the columns that the spec can have a use for."""
    with selecting(source, wanted, timezone) as selection:
        return arrow_frame(selection.relation, selection.names)


def arrow_frame(relation: duckdb.DuckDBPyRelation, names: list[str] | None = None) -> pd.DataFrame:
    frame: pd.DataFrame = relation.to_arrow_table().to_pandas(types_mapper=pd.ArrowDtype)
    return frame.set_axis(names or frame.columns, axis="columns")


@contextmanager
def selecting(source: Source, wanted: WantedColumns, timezone: str | None) -> Iterator[Selection]:
    path = source.path
    try:
        with attached(path) if source.database else in_memory() as connection:
            connection.execute(f"SET TimeZone = {literal(timezone or 'UTC')}")
            connection.execute(f"SET file_search_path = {literal(path.parent)}")
            relation, names = _wanted_of(connection.sql(_select(connection, source)), wanted, timezone)
            yield Selection(connection, relation, names)
    except duckdb.Error as error:
        if is_lock_conflict(error):
            raise NotReadyError(
                f"{path} is open for writing elsewhere. Close it there, then run again.\n{error}"
            ) from None
        raise InputError(f"{path} cannot be read. Check the spec's source.\n{error}") from None


def table_names(path: Path) -> list[str]:
    try:
        with attached(path) as connection:
            return list(_tables(connection))
    except duckdb.Error as error:
        raise InputError(
            f"{path} cannot be read. Check the path, and close any program that writes to it.\n{error}"
        ) from None


def _tables(connection: Connection) -> dict[str, tuple[str, ...]]:
    sql = (
        "SELECT table_catalog, table_schema, table_name FROM information_schema.tables "
        "WHERE table_catalog = current_database()"
    )
    return {
        name if schema == "main" else f"{schema}.{name}": (catalog, schema, name)
        for catalog, schema, name in rows(connection, sql)
    }


def _select(connection: Connection, source: Source) -> str:
    if source.file:
        return f"FROM read_parquet({literal(glob.escape(str(source.file)))}, hive_partitioning = false)"
    if source.query:
        statements = [each.type for each in connection.extract_statements(source.query)]
        if statements != [duckdb.StatementType.SELECT]:
            raise SpecError("source.query must be a single SELECT. Move anything else out of it.")
        return source.query
    names = _tables(connection)
    wanted = str(source.table).casefold()
    for written, (catalog, schema, name) in names.items():
        if wanted in (written.casefold(), f"{schema}.{name}".casefold()):
            return "FROM " + ".".join(map(identifier, (catalog, schema, name)))
    raise NotReadyError(
        f'{source.database} has no table or view "{source.table}".{did_you_mean(wanted, names)} Correct '
        f"source.table. It has: {listed(list(names), 20) or 'none'}."
    )


def _wanted_of(
    relation: duckdb.DuckDBPyRelation, wanted: WantedColumns, timezone: str | None
) -> tuple[duckdb.DuckDBPyRelation, list[str]]:
    columns, kinds, selected = relation.columns, list(map(str, relation.types)), list[str]()
    positions = wanted.among(columns)
    for k, position in enumerate(positions):
        name, kind = columns[position], kinds[position]
        wanted.check_zone(name, kind.endswith("WITH TIME ZONE"), timezone)
        selected.append(
            f"{with_plain_type(f'#{position + 1}', kind, not wanted.may_be_number(name))} AS c{k}"
        )
    relation, names = relation.project(", ".join(selected)), [columns[position] for position in positions]
    for k, name in enumerate(map(fold_name, names) if wanted.between else ()):
        if name == fold_name(wanted.time or ""):
            relation = relation.filter(f"c{k} BETWEEN {' AND '.join(map(literal, wanted.between or ()))}")
        if wanted.having and name == fold_name(wanted.having[0]):
            relation = relation.filter(f"c{k} IN ({', '.join(map(literal, wanted.having[1]))})")
    return relation, names


def with_plain_type(column: str, kind: str, is_key: bool) -> str:
    """Bring the types that pandas holds as slow Python objects to ones that it does not."""
    if kind.startswith("ENUM") or kind == "UUID":
        return f"{column}::VARCHAR"
    if kind == "TIMESTAMP_NS":
        return f"{column}::TIMESTAMP"
    if kind.startswith("DECIMAL") or kind.endswith("HUGEINT"):
        if not is_key:
            return f"{column}::DOUBLE"
        # An id or a year of type NUMERIC would be written 1003.000.
        return rf"regexp_replace({column}::VARCHAR, '\.0*$|(\.\d*[1-9])0+$', '\1')"
    return column


def create_database(path: Path, table: str, frame: pd.DataFrame) -> None:
    with attached(path, read_only=False) as connection:
        connection.from_arrow(pa.Table.from_pandas(frame, preserve_index=False)).create(identifier(table))
