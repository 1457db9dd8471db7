"""Columns of text, built in Arrow so that long result tables share their strings."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike
from pandas.api.extensions import ExtensionArray

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
_BLOCK = 8_192


def to_arrow(column: "pd.Series[Any] | ExtensionArray") -> pa.ChunkedArray:
    array = column.array if isinstance(column, pd.Series) else column
    array = array.__arrow_array__() if isinstance(array, pd.arrays.ArrowExtensionArray) else pa.array(array)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def from_arrow(array: pa.Array | pa.ChunkedArray) -> ExtensionArray:
    text: ExtensionArray = pd.arrays.ArrowStringArray(array, dtype=TEXT)  # type: ignore[call-arg]
    return text


def repeated(labels: Sequence[str | None], counts: ArrayLike) -> ExtensionArray:
    """Each label, its count of times over. A long run is one block, referred to many times."""
    lengths = np.broadcast_to(counts, len(labels))
    if lengths.sum() <= _BLOCK * len(labels):
        return from_arrow(
            pa.array(labels, pa.large_string()).take(np.repeat(np.arange(len(labels)), lengths))
        )
    chunks = []
    for label, length in zip(labels, lengths.tolist(), strict=True):
        block = _block(label)
        chunks += [block] * (length // _BLOCK) + [block[: length % _BLOCK]]
    return from_arrow(pa.chunked_array(chunks))


@lru_cache(maxsize=64)
def _block(label: str | None) -> pa.Array:
    return pa.repeat(pa.scalar(label, pa.large_string()), _BLOCK)


def joined(parts: Sequence[pa.ChunkedArray]) -> ExtensionArray:
    """Arrays of text end to end; without copying them, if they are long."""
    whole = pa.chunked_array([chunk for part in parts for chunk in part.chunks], pa.large_string())
    return from_arrow(whole if len(whole) > _BLOCK * len(parts) else whole.combine_chunks())


def tiled(column: "pd.Series[str]", times: int) -> ExtensionArray:
    return joined([to_arrow(column)] * times)
