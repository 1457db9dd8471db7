"""Columns of text, built in Arrow so that long result tables share their strings."""

from collections.abc import Sequence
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


def to_arrow(column: "pd.Series[Any]") -> pa.ChunkedArray:
    return pa.chunked_array(pa.array(column))


def from_arrow(array: pa.Array | pa.ChunkedArray) -> ExtensionArray:
    return pd.arrays.ArrowStringArray(array, dtype=TEXT)  # type: ignore[call-arg]


def repeated(labels: Sequence[str | None], counts: ArrayLike) -> ExtensionArray:
    """Each label, its count of times over. A long run is one block, referred to many times."""
    lengths = np.broadcast_to(counts, len(labels))
    texts = pa.array(labels, pa.large_string())
    if len(labels) > 1 and lengths.sum() <= _BLOCK * len(labels):
        return from_arrow(texts.take(np.repeat(np.arange(len(labels)), lengths)))
    chunks = []
    for text, length in zip(texts, lengths.tolist(), strict=True):
        block = pa.repeat(text, min(length, _BLOCK))
        chunks += [block] * (length // _BLOCK) + [block[: length % _BLOCK]]
    return from_arrow(pa.chunked_array(chunks, texts.type))


def tiled(column: "pd.Series[str]", times: int) -> ExtensionArray:
    """The column so many times end to end, without copying it."""
    return from_arrow(pa.chunked_array(to_arrow(column).chunks * times, pa.large_string()))


def sort_order(column: "pd.Series[str]") -> NDArray[np.intp]:
    """The positions that sort a column of ids.

    At a million ids, Arrow's own sort would add a quarter to a whole evaluation.
    """
    text = to_arrow(column).combine_chunks()
    keys = _leading_bytes(text)
    order = np.argsort(keys)
    same = np.diff(keys[order]) == 0
    if same.any():
        tied = np.append(same, False) | np.append(False, same)
        order[tied] = order[tied][pc.sort_indices(text.take(order[tied]))]
    return order


def are_plainly_distinct(column: "pd.Series[str]") -> bool:
    """True only if no two ids are the same. It is quick, and may be False although they all differ."""
    return not column.hasnans and bool(
        np.diff(np.sort(_leading_bytes(to_arrow(column).combine_chunks()))).all()
    )


def _leading_bytes(ids: pa.Array) -> NDArray[np.uint64]:
    """Ids mostly differ within eight bytes of where they first do, and those sort as one number."""
    text = ids.cast(pa.large_binary())
    shared = len(commonprefix(list(pc.min_max(text).as_py().values())))  # noqa: RUF071  (no paths)
    padded = pc.binary_replace_slice(text, shared + 8, shared + 8, bytes(8))
    leading = pc.binary_slice(padded, shared, shared + 8).cast(pa.binary(8))
    return np.asarray(leading.view(pa.uint64()).to_numpy().view(">u8"), np.uint64)
