"""Columns of text, built in Arrow so that long result tables share their strings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike
from pandas.api.extensions import ExtensionArray

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
_BLOCK = 16_384


def to_arrow(column: "pd.Series[Any] | ExtensionArray") -> pa.ChunkedArray:
    array = pa.array(column)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def from_arrow(array: pa.Array | pa.ChunkedArray) -> ExtensionArray:
    return pd.array(array, dtype=TEXT)


def repeated(labels: Sequence[str | None], counts: ArrayLike) -> ExtensionArray:
    """Each label, its count of times over. A long run is one block, referred to many times."""
    lengths = np.broadcast_to(counts, len(labels))
    if lengths.sum() <= _BLOCK * len(labels):
        return from_arrow(pa.array(labels, pa.large_string()).take(np.repeat(np.arange(len(labels)), lengths)))
    chunks = []
    for label, length in zip(labels, lengths.tolist(), strict=True):
        block = pa.repeat(pa.scalar(label, pa.large_string()), min(length, _BLOCK))
        chunks += [block] * (length // _BLOCK) + [block[: length % _BLOCK]]
    return from_arrow(pa.chunked_array(chunks))


def tiled(column: "pd.Series[str]", times: int) -> ExtensionArray:
    """A column, so many times over; without copying it, if it is long."""
    tiles = pa.chunked_array(to_arrow(column).chunks * times, pa.large_string())
    return from_arrow(tiles if len(column) > _BLOCK else tiles.combine_chunks())
