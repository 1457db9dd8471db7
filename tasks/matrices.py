"""Convert between the tasks' frames and the methods' column-major matrices, and slice them by group."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.methods.arrays import Floats


def group_slices(entities: pd.DataFrame) -> dict[str, slice]:
    """Where each group's rows lie, in entities sorted by group."""
    groups = entities["group_name"].array
    starts = [0, *(np.flatnonzero(groups[1:] != groups[:-1]) + 1).tolist(), len(groups)]
    return {groups[start]: slice(start, stop) for start, stop in pairwise(starts) if stop > start}


def to_matrix(values: pd.DataFrame, indicators: Iterable[str]) -> Floats:
    names = list(indicators)
    return np.asfortranarray((values if names == list(values.columns) else values[names]).to_numpy())


def to_frame(matrix: Floats, indicators: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame(matrix, columns=list(indicators), copy=False)


def join_groups(blocks: list[NDArray[Any]]) -> NDArray[Any]:
    """The groups' (n, p) matrices as one, still column-major."""
    return blocks[0] if len(blocks) == 1 else np.concatenate([block.T for block in blocks], axis=1).T
