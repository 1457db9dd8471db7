"""Columns of text, built in Arrow so that long result tables share their strings."""

from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray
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


def sort_order(column: "pd.Series[str]") -> NDArray[np.intp]:
    """Ids mostly differ within eight bytes of where they first do, which sort fast as one number."""
    text = to_arrow(column).combine_chunks().view(pa.large_binary())
    shared = len(commonprefix(list(pc.min_max(text).as_py().values())))  # noqa: RUF071  (no paths)
    heads = pc.ascii_rpad(pc.binary_slice(text, shared, shared + 8).view(pa.large_string()), 8, "\0")
    keys = np.frombuffer(heads.buffers()[2], ">u8", len(text)).astype(np.uint64)
    order = np.argsort(keys)
    same = np.diff(keys[order]) == 0
    if same.any():
        tied = np.append(same, False) | np.append(False, same)
        order[tied] = order[tied][pc.sort_indices(text.take(order[tied]))]
    return order
