"""Look rows up by their keys, and turn long tables into matrices.

pandas can do all of this, but takes milliseconds each time on the smallest table, which adds up in a report.
"""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenrank.methods.arrays import Integers

type Keys = Sequence[str] | pd.Series[str]


def positions(keys: Keys, among: Keys) -> Integers:
    """The position of each key among the others, or -1 for a key that is not there."""
    found = pc.index_in(_to_arrow(keys), _to_arrow(among))
    return np.asarray(found.fill_null(-1))


def _to_arrow(keys: Keys) -> pa.Array | pa.ChunkedArray:
    return pa.array(keys.array if isinstance(keys, pd.Series) else keys, pa.large_string())


def rows_with(rows: pd.DataFrame, name: str, keys: Keys) -> pd.DataFrame:
    """The rows that have one of these keys in the named column. Rows that lie together are not copied."""
    found = np.flatnonzero(positions(rows[name], keys) >= 0)
    first, end = (found[0], found[-1] + 1) if len(found) else (0, 0)
    return rows.iloc[first:end] if end - first == len(found) else rows.iloc[found]


def pivoted(rows: pd.DataFrame, measure: str, kind: type = float, **axes: Keys) -> NDArray[Any]:
    """A column of a long table as a matrix, with NaN where the table has no value.

    The two `axes` name the key columns, and give the keys of the matrix's rows and then of its columns.
    """
    down, across = (positions(rows[name], keys) for name, keys in axes.items())
    is_wanted = (down >= 0) & (across >= 0)
    matrix: NDArray[Any] = np.full([len(keys) for keys in axes.values()], np.nan, kind)
    matrix[down[is_wanted], across[is_wanted]] = rows[measure].to_numpy(kind, na_value=np.nan)[is_wanted]
    return matrix


def records(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """Each row as a dictionary. Most tables of decisions are empty, and pandas is slow even on those."""
    return cast("list[dict[str, Any]]", rows.to_dict("records")) if len(rows) else []
