"""Ranks from scores."""

import numpy as np

from eigenrank.methods.arrays import EPSILON, Floats, Integers, blocks, reciprocal_or_zero

MIN_ENTITIES = 3
# Scores closer than this share of their range are equal but for rounding.
_TIE = 1e-12


def rank(scores: Floats) -> Integers:
    """Rank (..., n) scores along the last axis: 1 is the highest, and ties share the lower number."""
    rankings = scores.reshape(-1, scores.shape[-1])
    ranks = np.empty(rankings.shape, dtype=np.int32)
    for part in blocks(*rankings.shape):
        _fill_ranks(rankings[part], ranks[part])
    return ranks.reshape(scores.shape)


def _fill_ranks(scores: Floats, ranks: Integers) -> None:
    best, worst = scores.max(axis=1, keepdims=True), scores.min(axis=1, keepdims=True)
    tolerance = _TIE * (best - worst) + 8 * EPSILON * np.maximum(np.abs(best), np.abs(worst))

    # Sorting integers that hold a score in their high bits and its cell in the low ones is
    # twice as fast as an argsort, and resolves scores more finely than the tolerance.
    cell_bits = scores.size.bit_length()
    steps = 2.0 ** (62 - cell_bits) * reciprocal_or_zero(best - worst + tolerance)
    # Buffers are reused, since fresh memory costs more than the arithmetic.
    behind = np.subtract(best, scores, order="C")
    keys = np.multiply(behind, steps, out=behind).astype(np.int64)
    keys <<= cell_bits
    keys |= np.arange(scores.size).reshape(scores.shape)
    keys.sort(axis=1)
    cells = np.bitwise_and(keys, (1 << cell_bits) - 1, out=behind.view(np.int64))
    keys >>= cell_bits
    tied = np.diff(keys, axis=1) <= (tolerance * steps).astype(np.int64)

    places = np.tile(np.arange(1, scores.shape[1] + 1, dtype=np.int32), (len(scores), 1))
    if tied.any():
        places[:, 1:][tied] = 0
        np.maximum.accumulate(places, axis=1, out=places)
    ranks.reshape(-1)[cells.reshape(-1)] = places.reshape(-1)


def centred_ranks(ranks: Integers) -> Floats:
    """The (n,) ranks as a centred unit vector, so that the dot product of two is Spearman's correlation.

    Tied entities get the middle of their places. The vector is NaN if all are tied.
    """
    sharing = np.bincount(ranks)
    by_place = np.arange(len(sharing)) + (sharing - len(ranks)) / 2 - 1
    length = np.sqrt(by_place**2 @ sharing)
    return np.asarray((by_place / (length or np.nan)).take(ranks))


def top_size(n: int) -> int:
    """How many of n entities make up the top: a tenth, and at least five."""
    return min(n, max(5, n // 10))


def share_displaced(ranks: Integers, other: Integers, top: int) -> Floats:
    """The share of the best `top` in `ranks` that fall out of the top in each of (..., n) other rankings."""
    share: Floats = (other[..., ranks <= top] > top).mean(axis=-1)
    return share
