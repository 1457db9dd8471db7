"""Columns of text, built in Arrow so that long result tables share their strings."""

from collections.abc import Sequence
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
    """A column with each label repeated `counts` times. A long run reuses one block, to save memory."""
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
    """The column repeated end to end, without copying it."""
    return from_arrow(pa.chunked_array(to_arrow(column).chunks * times, pa.large_string()))


def are_in(columns: Sequence["pd.Series[str]"], others: Sequence["pd.Series[str]"]) -> NDArray[np.bool_]:
    """Which rows of these columns are also rows of the others."""
    separator = pa.scalar("\0", pa.large_string())
    own, other = (pc.binary_join_element_wise(*map(to_arrow, each), separator) for each in (columns, others))
    return np.array(pc.is_in(own, other))


def sort_order(column: "pd.Series[str]") -> NDArray[np.intp]:
    """The positions that sort a column of text. Equal texts keep their order."""
    return np.asarray(pc.sort_indices(to_arrow(column).combine_chunks()), np.intp)
