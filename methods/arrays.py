"""Array types and the few array operations that every method shares.

Matrices are (n entities, p indicators) and column-major, since most passes go down a column.
"""

import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock, current_thread
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.float64]
Integers = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)

# Below this many cells, handing work to threads costs more than it saves.
_THREADED_CELLS = 400_000
_MOST_THREADS = 8
# This many cells stay in cache. With far fewer, threads would spend their time waiting for the GIL.
_BLOCK_CELLS = 150_000
# A batch of refits works on about this many cells.
_BATCH_CELLS = 750_000
_BLAS_LIMIT = Lock()
_blas_controller = cache(ThreadpoolController)


def map_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], cells: int
) -> list[Result]:
    """Apply a function that releases the GIL to each item; `cells` is the size of the whole job."""
    # A thread of the pool that waited for the others could wait for ever.
    if cells < _THREADED_CELLS or current_thread().name.startswith(__name__):
        return [function(item) for item in items]
    return list(_pool(os.getpid()).map(function, items))


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """The thread pool of this process. Each process has its own, since a fork inherits no threads."""
    return ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS), __name__)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, since its idle threads spin and halve the speed of ours.

    The limit is the whole process's, so one caller at a time sets it, and that caller restores it.
    """
    with ExitStack() as held:
        if _BLAS_LIMIT.acquire(blocking=False):
            held.callback(_BLAS_LIMIT.release)
            held.enter_context(_blas_controller().limit(limits=1, user_api="blas"))
        yield


def blocks(count: int, cells_each: int, least: int = 1) -> list[slice]:
    """Cut `count` items into slices that fit in cache, but of no fewer than `least` items."""
    return _slices(max(count, 1), max(_BLOCK_CELLS // max(cells_each, 1), least))


def batches(count: int, cells_each: int, least: int = 4) -> list[slice]:
    """Cut `count` jobs into slices that are each worth a thread, and of no fewer than `least` jobs."""
    return _slices(count, max(_BATCH_CELLS // cells_each, least))


def _slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def row_blocks(values: Floats) -> list[slice]:
    """Cut a matrix's rows into blocks that fit in cache.

    A block has several times as many rows as columns, so that its (p, p) products cost little to add.
    """
    return blocks(len(values), values.shape[1], 8 * values.shape[1])


def map_blocks[Result](function: Callable[[Floats], Result], values: Floats) -> list[Result]:
    """Apply a function to consecutive blocks of rows."""
    return map_threads(lambda rows: function(values[rows]), row_blocks(values), values.size)


def join_blocks(function: Callable[[Floats], Floats], values: Floats, parts: list[slice]) -> Floats:
    """Apply a function to each part of the rows, and join its (..., m) results into one (..., n) array."""
    first = function(values[parts[0]])
    if len(parts) == 1:
        return first
    joined = np.empty((*first.shape[:-1], len(values)))
    joined[..., parts[0]] = first
    map_threads(lambda rows: np.copyto(joined[..., rows], function(values[rows])), parts[1:], values.size)
    return joined


def sums_and_products(rows: Floats) -> tuple[Floats, Floats]:
    """The (..., p) column sums and the (..., p, p) Gram matrix of (..., m, p) rows."""
    return np.ones(rows.shape[-2]) @ rows, rows.mT @ rows


def cross_products(values: Floats, prepare: Callable[[Floats], Floats] = np.asarray) -> tuple[Floats, Floats]:
    """The column sums and the Gram matrix of (n, p) values, with `prepare` applied to each block of rows."""
    sums, products = zip(*map_blocks(lambda rows: sums_and_products(prepare(rows)), values), strict=True)
    return np.sum(sums, axis=0), np.sum(products, axis=0)


def column_extremes(values: Floats) -> tuple[Floats, Floats]:
    """Each column's minimum and maximum."""
    lowest, highest = np.array(map_threads(lambda each: (each.min(), each.max()), values.T, values.size)).T
    return lowest, highest


def fill_columns(shape: tuple[int, ...], fill: Callable[[int, Floats], object]) -> Floats:
    """A new (n, p) matrix, of which `fill(j, column)` writes column j while it is in cache."""
    matrix = np.empty(shape, order="F")
    map_threads(lambda j: fill(j, matrix[:, j]), range(shape[1]), matrix.size)
    return matrix


def select_rows(values: Floats, selected: Flags) -> Floats:
    """The selected rows, still column-major, and without a copy when all are selected."""
    return values if selected.all() else values.T.compress(selected, axis=1).T


def reciprocal_or_zero(values: Floats) -> Floats:
    """1 / values; and 0 for one that is not positive, or so small that what follows would overflow."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values > 1e-280)


def shares_of(weights: Floats) -> Floats:
    """The (..., p) weights, scaled so that their absolute values sum to 1, unless all are 0."""
    return weights * reciprocal_or_zero(np.abs(weights).sum(axis=-1, keepdims=True))


def continued_log(values: Floats, lowest: Floats) -> Floats:
    """The log, continued by its tangent below the lowest value fitted, so that it stays finite and rising."""
    return np.log(np.maximum(values, lowest)) + np.minimum(values - lowest, 0.0) / lowest


def order_by_values(values: Floats, names: Sequence[str]) -> Integers:
    """An order of (n, p) rows that depends on their values alone, so that ids cannot change a random draw.

    Rows are sorted by a weighted sum, in which each column's name seeds an arbitrary factor, so only equal
    rows tie. Neither the columns' order nor their units change the result.
    """
    factors = np.array([np.random.default_rng(zlib.crc32(name.encode())).uniform(1, 2) for name in names])
    lowest, highest = column_extremes(values)
    slopes = factors * reciprocal_or_zero(highest - lowest)
    return np.argsort(join_blocks(lambda rows: (rows - lowest) @ slopes, values, row_blocks(values)))
