"""The Parquet files of one table in the copy for BI servers. A file never changes once it is there."""

import os
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from eigenrank.sources.connections import Connection
from eigenrank.warehouse.files import share_like

# Each table has an empty file, since a pattern that matches no file is an error. Its name must sort last,
# because DuckDB plans a query from the first file.
_EMPTY = "empty"
_BATCH_ROWS = 65_536
_FEW_ROWS = 5_000


class ParquetFolder:
    """A table's folder. Each file is written at `pending` first, and has permissions `like` the warehouse."""

    def __init__(self, connection: Connection, folder: Path, pending: Path, like: os.stat_result) -> None:
        self._connection, self._folder, self._pending, self._like = connection, folder, pending, like
        folder.mkdir(exist_ok=True)
        share_like(folder, like)

    def keep_runs(self, source: str, sizes: dict[int, int]) -> set[Path]:
        """Give each run a file of its rows of the source, unless it has one, and return the files needed.

        `sizes` has the number of rows of each run, by the run's number.
        """
        files = {number: self._folder / f"{number}.parquet" for number in sizes}
        lacking = [number for number, file in files.items() if not self._has(file)]
        small = [number for number in lacking if sizes[number] <= _FEW_ROWS]
        queries = [f"run_number = {number}" for number in lacking if sizes[number] > _FEW_ROWS]
        # Small runs share a query, which would otherwise cost more than their files.
        queries += [f"run_number IN {small} ORDER BY run_number"] if small else []
        for condition in queries:
            reader = self._read(f"FROM {source} WHERE {condition}")
            for number, pieces in groupby(_split_by_run(reader), itemgetter(0)):
                self._write(files[number], reader.schema, (batch for _, batch in pieces))
        return {*files.values(), self._keep_empty(source)}

    def keep_whole(self, source: str, name: str) -> set[Path]:
        """Write all the rows of the source under a new name, and return the files that the folder needs."""
        file, reader = self._folder / f"{name}.parquet", self._read(f"FROM {source}")
        self._write(file, reader.schema, reader)
        return {file, self._keep_empty(source)}

    def _keep_empty(self, source: str) -> Path:
        if not self._has(file := self._folder / f"{_EMPTY}.parquet"):
            self._write(file, self._read(f"FROM {source} LIMIT 0").schema, ())
        return file

    def _has(self, file: Path) -> bool:
        """Whether the file is there, and not a link that is about to go. Its permissions are renewed."""
        if is_there := file.exists() and not file.is_symlink():
            share_like(file, self._like)
        return is_there

    def _read(self, sql: str) -> pa.RecordBatchReader:
        return self._connection.sql(sql).to_arrow_reader(_BATCH_ROWS)

    def _write(self, file: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        # Arrow's writer takes half the time of DuckDB's, if it does not try to shrink the lists of scores.
        plain = [each.name for each in schema if not pa.types.is_nested(each.type)]
        options = {"use_dictionary": plain, "write_statistics": plain}
        with parquet.ParquetWriter(
            self._pending, schema, compression=dict.fromkeys(plain, "snappy"), **options
        ) as writer:
            for batch in batches:
                writer.write_batch(batch)
        share_like(self._pending, self._like)
        self._pending.replace(file)


def _split_by_run(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Batches that are in the order of their runs, cut into pieces of one run each, with its number."""
    for batch in batches:
        numbers = np.unique(batch["run_number"].to_numpy(), return_index=True, return_counts=True)
        for number, start, length in zip(*numbers, strict=True):
            yield int(number), batch.slice(start, length)
