"""Matrices as Arrow lists, one a row, and back."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# Rows are turned into lists a few at a time, so that a large matrix is never copied whole.
_BATCH_CELLS = 500_000


def with_lists(keys: pa.Table, matrices: dict[str, NDArray[Any]]) -> Iterator[pa.RecordBatch]:
    """The keys' rows, each with its row of every matrix. NaN becomes NULL."""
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


def to_matrix(lists: pa.ChunkedArray, width: int) -> NDArray[Any]:
    return np.array(pc.list_flatten(lists).to_numpy().reshape(len(lists), width), order="F")
