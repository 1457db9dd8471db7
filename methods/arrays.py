"""Array types and the few array operations that every method shares.

Matrices are (n entities, p indicators) and column-major, since most passes go down a column.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)

# Below this many cells, starting threads costs more than it saves.
_THREADED_CELLS = 400_000
_MOST_THREADS = 8

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_threads(function: Callable[[Item], Result], items: Iterable[Item], cells: int) -> list[Result]:
    """Apply a function that releases the GIL to each item; `cells` is the size of the whole job."""
    if cells < _THREADED_CELLS:
        return [function(item) for item in items]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(function, items))


def fill_columns(shape: tuple[int, ...], fill: Callable[[int, Floats], object]) -> Floats:
    """A new (n, p) matrix, of which `fill(j, column)` writes column j while it is in cache."""
    matrix = np.empty(shape, order="F")
    map_threads(lambda j: fill(j, matrix[:, j]), range(shape[1]), matrix.size)
    return matrix


def select_rows(values: Floats, selected: Flags) -> Floats:
    """The selected rows, still column-major, and without a copy when all are selected."""
    return values if selected.all() else values.T.compress(selected, axis=1).T


def reciprocal_or_zero(values: Floats) -> Floats:
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values > 0)
