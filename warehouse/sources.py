"""Read a table, view or query from a DuckDB file, which is opened read-only."""

from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa

from eigenrank.schemas.errors import InputError, NotReadyError, SpecError, did_you_mean, listed
from eigenrank.schemas.source import Source
from eigenrank.schemas.spec import Spec
from eigenrank.warehouse.connections import Connection, attached, identifier, is_lock_conflict, literal, rows


def read_source(source: Source, spec: Spec) -> pd.DataFrame:
    """The source's rows, in the columns that the spec can have a use for."""
    path = source.path
    if not path.is_file():
        hint = did_you_mean(path.name, (other.name for other in path.parent.glob("*")))
        raise NotReadyError(
            f"{path}: there is no such file.{hint} Correct source.database; it is relative to the spec."
        )
    try:
        with attached(path) as connection:
            connection.execute(f"SET TimeZone = {literal(spec.timezone or 'UTC')}")
            connection.execute(f"SET file_search_path = {literal(path.parent)}")
            relation = connection.sql(_select(connection, source))
            return _fetch(relation, spec)
    except duckdb.Error as error:
        if is_lock_conflict(error):
            raise NotReadyError(
                f"{path} is open for writing elsewhere. Close it there, then run again.\n{error}"
            ) from None
        raise InputError(f"{path} cannot be read. Check the spec's source.\n{error}") from None


def _select(connection: Connection, source: Source) -> str:
    if source.query:
        if [each.type for each in connection.extract_statements(source.query)] != [
            duckdb.StatementType.SELECT
        ]:
            raise SpecError("source.query must be a single SELECT. Move anything else out of it.")
        return source.query
    found = rows(
        connection,
        "SELECT table_catalog, table_schema, table_name FROM information_schema.tables "
        "WHERE table_catalog = current_database()",
    )
    names = {
        name if schema == "main" else f"{schema}.{name}": (catalog, schema, name)
        for catalog, schema, name in found
    }
    wanted = str(source.table).casefold()
    for written, (catalog, schema, name) in names.items():
        if wanted in (written.casefold(), f"{schema}.{name}".casefold()):
            return "FROM " + ".".join(map(identifier, (catalog, schema, name)))
    raise NotReadyError(
        f'{source.database} has no table or view "{source.table}".{did_you_mean(wanted, names)} '
        f"Correct source.table. It has: {listed(list(names), 20) or 'none'}."
    )


def _fetch(relation: duckdb.DuckDBPyRelation, spec: Spec) -> pd.DataFrame:
    folded = [name.strip().casefold() for name in relation.columns]
    wanted = {name.casefold() for name in spec.columns}
    # An expectation may be about any column, and a misspelt name needs them all for a suggestion.
    everything = bool(spec.expectations) or not wanted <= set(folded)
    period = spec.period.column.casefold() if spec.period else None
    selected, names = [], []
    for position, (name, kind) in enumerate(zip(relation.columns, map(str, relation.types), strict=True)):
        if folded[position] == period and kind == "TIMESTAMP WITH TIME ZONE" and not spec.timezone:
            raise SpecError(
                f'Column "{name}" holds instants, whose period depends on the time zone. '
                "Say whose calendar counts, as in timezone: Asia/Shanghai."
            )
        if everything or folded[position] in wanted:
            is_key = folded[position] in (key.casefold() for key in spec.key_columns)
            selected.append(f"#{position + 1}{_cast(kind, is_key)} AS c{position}")
            names.append(name)
    table = relation.project(", ".join(selected)).to_arrow_table().combine_chunks()
    frame: pd.DataFrame = table.to_pandas(types_mapper=pd.ArrowDtype)
    return frame.set_axis(names, axis="columns")


def _cast(kind: str, is_key: bool) -> str:
    """Bring the types that pandas holds as slow Python objects to ones that it does not."""
    if kind.startswith("ENUM") or kind == "UUID":
        return "::VARCHAR"
    if kind.startswith("DECIMAL") or kind.endswith("HUGEINT"):
        return "::VARCHAR" if is_key else "::DOUBLE"
    return ""


def create_database(path: Path, table: str, frame: pd.DataFrame) -> None:
    with attached(path, read_only=False) as connection:
        connection.from_arrow(pa.Table.from_pandas(frame, preserve_index=False)).create(identifier(table))
