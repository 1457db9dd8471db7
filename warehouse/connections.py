"""Opening DuckDB, and putting users' text into its SQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

Connection = duckdb.DuckDBPyConnection


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


@contextmanager
def attached(path: Path, read_only: bool = True) -> Iterator[Connection]:
    """A connection to the file as it is now.

    `duckdb.connect(path)` would share this process's earlier view of a file that has been replaced.
    """
    # DuckDB 2's own format cannot be opened by the 1.x drivers in BI tools.
    options = "READ_ONLY" if read_only else "READ_WRITE" if path.exists() else "STORAGE_VERSION 'v1.0.0'"
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(f"ATTACH {literal(path)} (TYPE duckdb, {options})")
        name = rows(connection, "SELECT database_name FROM duckdb_databases() WHERE path IS NOT NULL")[0][0]
        connection.execute(f"USE {identifier(name)}")
        yield connection


def rows(connection: Connection, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
    return connection.execute(sql, parameters).fetchall()


def insert(connection: Connection, table: str, frame: pd.DataFrame | pa.Table) -> None:
    arrow = pa.Table.from_pandas(frame, preserve_index=False) if isinstance(frame, pd.DataFrame) else frame
    connection.register("incoming", arrow)
    connection.execute(f"INSERT INTO {table} BY NAME FROM temp.incoming")
    connection.unregister("incoming")


def is_lock_conflict(error: duckdb.Error) -> bool:
    """Whether another process, or another connection of this one, has the file open."""
    signs = ("Could not set lock", "file handle conflict", "used by another process", "already open")
    return any(sign in str(error) for sign in signs)
