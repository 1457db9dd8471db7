"""Frames and matrices into DuckDB, and back."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenrank.schemas.table import Table
from eigenrank.sources.connections import Connection

# Rows are turned into lists a few at a time, so that a large matrix is never copied whole.
_BATCH_CELLS = 500_000


def with_lists(keys: pa.Table, matrices: dict[str, NDArray[Any]]) -> Iterator[pa.RecordBatch]:
    """Batches of the keys' rows, with each matrix as a column of lists. NaN becomes NULL."""
    width = next(iter(matrices.values())).shape[1]
    size = _BATCH_CELLS // max(width, 1) + 1
    for start in range(0, len(keys), size):
        batch = keys[start : start + size].combine_chunks().to_batches()[0]
        offsets = pa.array(np.arange(len(batch) + 1, dtype=np.int32) * width)
        for name, matrix in matrices.items():
            cells = matrix[start : start + size].ravel()
            batch = batch.append_column(
                name, pa.ListArray.from_arrays(offsets, pa.array(cells, from_pandas=True))
            )
        yield batch


def from_lists(lists: pa.ChunkedArray, width: int) -> NDArray[Any]:
    return np.array(pc.list_flatten(lists).to_numpy().reshape(len(lists), width), order="F")


def to_arrow_table(connection: Connection, sql: str, *parameters: object) -> pa.Table:
    return connection.sql(sql, params=parameters).to_arrow_table()


def fetch_frame(connection: Connection, sql: str, *parameters: object) -> pd.DataFrame:
    frame: pd.DataFrame = to_arrow_table(connection, sql, *parameters).to_pandas()
    return frame


def fetch(connection: Connection, table: Table, sql: str, *parameters: object) -> pd.DataFrame:
    """The result of a query, as a frame with the table's columns and types."""
    found = to_arrow_table(connection, sql, *parameters).select(table.names)
    return table.frame(
        **found.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get, date_as_object=False)
    )


def to_table(frame: pd.DataFrame) -> pa.Table:
    return pa.table({str(name): pa.array(column, from_pandas=True) for name, column in frame.items()})


def insert(connection: Connection, table: str, batches: Iterable[pa.RecordBatch]) -> None:
    """Insert the batches into a table. Each is made only when DuckDB is ready to write it."""
    remaining = iter(batches)
    if (first := next(remaining, None)) is not None:
        connection.register(
            "incoming", pa.RecordBatchReader.from_batches(first.schema, chain([first], remaining))
        )
        connection.execute(f"INSERT INTO {table} BY NAME FROM temp.incoming")
        connection.unregister("incoming")
