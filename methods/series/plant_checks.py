"""Find what is not steady running in a stretch of plant data: faults, stuck sensors and cycles."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Flags, Floats, Integers, reciprocal_or_zero
from eigenrank.methods.scaling import median
from eigenrank.methods.series.detectors import RIDGE
from eigenrank.methods.series.folds import robust_scale
from eigenrank.methods.series.lagging import Lagging

STUCK_ROWS = 30
_BLOCKS = 20
_MOST_ROWS = 10_000


def thinned(values: Floats) -> tuple[Floats, Integers]:
    """Evenly spaced rows, standardized, with gaps at the mean; and which rows they are."""
    rows = np.arange(0, len(values), len(values) // _MOST_ROWS + 1)
    known = np.isfinite(values[rows])
    filled = np.where(known, values[rows], 0.0)
    centred = (filled - filled.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known
    return centred * reciprocal_or_zero(centred.std(axis=0)), rows


def find_faults(standard: Floats, rows: Integers, n: int) -> tuple[Flags, Flags]:
    """Flag which of n rows hold a fault, and which variables have it. `standard` and `rows` are `thinned`.

    A variable has a fault if it is steady but for one excursion. One that wanders even without it has
    none.
    """
    blocks = np.array_split(standard, _BLOCKS)
    far = _far_blocks(standard)
    # A smaller fault shows in what the other variables do not explain, which it then disturbs for all.
    far = far if far.any() else _far_blocks(_unexplained(standard))
    drifting = _wanders(standard)
    for j in np.flatnonzero(drifting & far.any(axis=0)):
        if steady := [block for block, beside in zip(blocks, _widened(far[:, j]), strict=True) if not beside]:
            drifting[j] = _wanders(np.concatenate(steady))[j]
    far &= ~drifting
    starts = [part[0] for part in np.array_split(rows, _BLOCKS)]
    return np.repeat(_widened(far.any(axis=1)), np.diff([*starts, n])), np.asarray(far.any(axis=0))


def _wanders(standard: Floats) -> Flags:
    """Flag the variables that move slowly in a way that the other variables do not explain."""
    own = _unexplained(standard)
    return (_slow_share(standard, 5) > 0.2) & (_slow_share(own, min(_BLOCKS, len(own))) > 0.5)


def _unexplained(standard: Floats) -> Floats:
    """Multiples of each variable's residuals when it is regressed on the others."""
    return np.asarray(
        standard @ np.linalg.inv(np.atleast_2d(np.cov(standard.T)) + RIDGE * np.eye(standard.shape[1]))
    )


def _far_blocks(values: Floats) -> Flags:
    """Flag, as (20, p), each twentieth of the rows whose median is five robust deviations from the rest."""
    blocks = _blocks(values, _BLOCKS)
    means, medians = blocks.mean(axis=-1), median(blocks)
    between = 1.4826 * median(np.abs(means - median(means.T)).T)
    within = median(blocks.std(axis=-1).T)
    far: Flags = np.abs(medians - median(medians.T)) > 5 * np.hypot(between, within)
    return far & (within > 1e-9)


def _blocks(values: Floats, count: int) -> Floats:
    """(count, p, m) stretches of equal length, which leave out at most a row between them."""
    starts = [part[0] for part in np.array_split(np.arange(len(values)), count)]
    return np.ascontiguousarray(values[np.add.outer(starts, np.arange(len(values) // count))].mT)


def _widened(blocks: Any) -> Flags:
    """The flags, with each one's two neighbours set too."""
    return np.convolve(blocks, np.ones(3), "same") > 0


def _slow_share(values: Floats, blocks: int) -> Floats:
    """The share of each variable's variance that lies between the means of this many blocks."""
    means = _blocks(values, blocks).mean(axis=-1)
    return np.asarray(means.var(axis=0) * reciprocal_or_zero(values.var(axis=0)))


def repeat_shares(values: Floats) -> Floats:
    """How often each variable repeats its last value: the median share over twenty blocks of rows."""
    blocks = _blocks(values[-_MOST_ROWS:], _BLOCKS)
    return median((blocks[..., 1:] == blocks[..., :-1]).sum(axis=-1).T / max(blocks.shape[-1] - 1, 1))


def placeholders(values: Floats) -> Iterator[tuple[int, float]]:
    """Yield each variable that has a placeholder such as −999, with that value.

    A placeholder is an extreme that recurs, ten times as far from the other values as their range.

    Spikes that are so frequent no longer stand out in the fit, and would blind it to their variable.
    """
    some = values[:: len(values) // _MOST_ROWS + 1]
    for extremes in (np.fmin.reduce(some), np.fmax.reduce(some)):
        counts = (some == extremes).sum(axis=0)
        for j in np.flatnonzero((counts >= 3) & (counts < len(some) / 4)).tolist():
            others = np.unique(some[np.isfinite(some[:, j]) & (some[:, j] != extremes[j]), j])
            if len(others) >= 5 and np.abs(others - extremes[j]).min() > 10 * np.ptp(others):
                yield j, float(extremes[j])


def stuck_stretches(values: Floats, seldom_repeats: Flags) -> Iterator[tuple[int, int, int]]:
    """Yield each stuck variable, with the first row and the length of its longest run of one value."""
    half = STUCK_ROWS // 2
    may_be_stuck = seldom_repeats & (values[half::half] == values[:-half:half]).any(axis=0)
    for j in np.flatnonzero(may_be_stuck).tolist():
        edges = np.flatnonzero(np.diff(values[:, j], prepend=np.nan, append=np.nan) != 0)
        longest = int(np.diff(edges).argmax())
        if (length := int(edges[longest + 1] - edges[longest])) >= STUCK_ROWS:
            yield j, int(edges[longest]), length


def cycle_length(standard: Floats) -> int:
    """The period, in these rows, at which the first principal component repeats itself; 0 if it does not."""
    leading = standard @ np.linalg.eigh(standard.T @ standard).eigenvectors[:, -1]
    power = np.abs(np.fft.rfft(leading, 2 * len(leading))) ** 2
    correlation = np.fft.irfft(power)[: len(leading) // 2]
    negative = np.flatnonzero(correlation < 0)
    peak = int(negative[0] + correlation[negative[0] :].argmax()) if len(negative) else 0
    return peak if correlation[peak] > 0.4 * correlation[0] else 0


def scaling_agreement(values: Floats, rows: Integers, lagging: Lagging) -> float:
    """The cosine between the leading loadings under z-scores and under robust scaling."""
    rows = rows[:: len(rows) // 3_000 + 1]
    sums = lagging.sums(values, rows)
    plain, robust = (
        pca.decompose(sums.covariance() / np.outer(spread, spread), np.ones(len(spread), dtype=bool))
        for spread in (sums.deviation, robust_scale(values, rows, lagging)[1])
    )
    # Components of like size may swap places without anything having changed.
    alike = plain.eigenvectors[:, plain.eigenvalues >= 0.7 * plain.eigenvalues[0]]
    return float(np.linalg.norm(robust.eigenvectors[:, 0] @ alike))
