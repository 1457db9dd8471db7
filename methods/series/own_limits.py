"""Each measurement's own limits, on its level, on its swings and on its spikes.

The joint statistic predicts a slow ramp away, and one limit serves all of its variables. These limits see
the ramp, and no other variable can widen them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import ndimage, special

from eigenrank.methods.arrays import (
    Flags,
    Floats,
    Integers,
    join_blocks,
    map_threads,
    reciprocal_or_zero,
    row_blocks,
)
from eigenrank.methods.scaling import median
from eigenrank.methods.series.blur import Blur
from eigenrank.methods.series.lagging import Series, Sums

# A level is the median of this many rows. The latest few must agree, so that the all-clear comes soon.
LEVEL_ROWS = 31
_LATEST_ROWS = 5
# In standard deviations. Plants move less than this from season to season, whatever their training showed.
LEAST_DRIFT = 4.0
# A trend that goes on for several training lengths is degradation, however usual.
_MOST_DRIFT = 12.0
_CHANCE_OF_DRIFT = 1e-5
# Keeps the relations between near copies from being trusted far from the training rows.
_SHRINKAGE = 0.1
_SWING_ROWS = 10
_SWING_MARGIN = 2.0
# A spike is this many times as far out as any value in training, and at least this many deviations.
_SPIKE_MARGIN, _LEAST_SPIKE = 1.25, 6.0
_MOST_BLOCKS = 2_000
_LEAST_BLOCKS = 12


class Excess(NamedTuple):
    """A column that passes its own limit of a `kind` in some rows, with its (n,) multiples of that limit."""

    column: int
    kind: str
    ratios: Floats


@dataclass(frozen=True)
class OwnLimits:
    """The limits of each measurement alone, in a model of q columns whose first m are measurements.

    A measurement's level is how far it is from what the other columns imply, in its own deviations.

    Attributes:
        mean, deviation: (q,), in training.
        precision: (q, q), the inverse of their correlations.
        drift: (m,) limits of the levels.
        swing: (m,) limits of the mean change from row to row.
        spike: (m,) limits of one value's distance from the mean, and from the values just before it.
    """

    mean: Floats
    deviation: Floats
    precision: Floats
    drift: Floats
    swing: Floats
    spike: Floats

    def levels(self, values: Floats, blur: Blur) -> Floats:
        """The (n, m) level of each measurement in each row.

        An empty cell has the level 0, and takes no part in the levels of the others.
        """
        weights = self.precision / self.precision.diagonal()
        levels = join_blocks(partial(self._levels, weights, None), values, row_blocks(values)).T
        for rows, gone in blur.gaps(len(self.mean)):
            part = self.precision[:, gone]
            rest = self.precision - part @ np.linalg.solve(part[gone], part.T)
            levels[rows] = self._levels(
                rest * reciprocal_or_zero(rest.diagonal() * ~gone), gone, values[rows]
            ).T
        return levels

    def _levels(self, weights: Floats, gone: Flags | None, values: Floats) -> Floats:
        """The (m, n) levels, from (q, q) weights in which the columns that are `gone` take no part."""
        m = len(self.drift)
        standard = values - self.mean
        standard *= 1 / self.deviation
        # A variable that is far out of its range says no more of the others.
        within = standard.clip(-LEAST_DRIFT, LEAST_DRIFT)
        beyond = np.subtract(standard, within, out=standard)[:, :m]
        if gone is not None:
            within, beyond = np.where(gone, 0.0, within), np.nan_to_num(beyond)
        return np.asarray(within @ weights[:, :m] + beyond).T

    def excesses(self, series: Series, breaks: Flags, blur: Blur) -> Iterator[Excess]:
        """Yield each measurement's limits that these rows may pass."""
        values = series.values
        levels = self.levels(values, blur)
        for j in np.flatnonzero(np.maximum(levels.max(axis=0), -levels.min(axis=0)) > self.drift).tolist():
            lasting, latest = (np.abs(_trailing_median(levels[:, j], n)) for n in (LEVEL_ROWS, _LATEST_ROWS))
            # It must have moved itself, or else it is another variable that has left it.
            moved = np.abs(_trailing_median((values[:, j] - self.mean[j]) / self.deviation[j], LEVEL_ROWS))
            yield Excess(j, "drift", np.minimum(np.minimum(lasting, latest), 2 * moved) / self.drift[j])
        swings = map_threads(partial(self._swings, values, breaks, blur), row_blocks(values), values.size)
        for j in np.flatnonzero(np.max([each.max(axis=0) for each in swings], axis=0) > 1).tolist():
            yield Excess(j, "swing", np.concatenate([each[:, j] for each in swings]))
        m = len(self.spike)
        furthest = np.fmax(np.fmax.reduce(values) - self.mean, self.mean - np.fmin.reduce(values))[:m]
        for j in np.flatnonzero(furthest > self.spike).tolist():
            away = values[:, j] - self.mean[j]
            # A level that has moved for good is a drift, and its rows are no spikes.
            sudden = away - _trailing_median(away, LEVEL_ROWS)
            yield Excess(j, "spike", np.nan_to_num(np.minimum(np.abs(away), np.abs(sudden))) / self.spike[j])

    def _swings(self, values: Floats, breaks: Flags, blur: Blur, rows: slice) -> Floats:
        """(rows, m) mean changes over the latest rows, as multiples of their limits."""
        m, read = len(self.drift), slice(max(rows.start - _SWING_ROWS, 0), rows.stop)
        changes = _changes(values[read, :m], breaks[read])
        for j, variances in blur.variances.items():
            if j < m:
                changes[:, j] = np.maximum(changes[:, j] - np.sqrt(12 * variances[read]), 0.0)
        changes *= 1 / (_SWING_ROWS * self.swing)
        # A huge change would cost the running sum its precision.
        totals = np.cumsum(changes.clip(0.0, 100.0, out=changes), axis=0)
        totals[_SWING_ROWS:] = totals[_SWING_ROWS:] - totals[:-_SWING_ROWS]
        return totals[rows.start - read.start :]


@dataclass(frozen=True)
class Wandering:
    """How far the levels of m measurements wandered in training, when they were held out of the fit.

    `usual` is their root mean square, `greatest` their largest size, and `independent` their effective
    number.
    """

    usual: Floats
    greatest: Floats
    independent: Floats

    @property
    def limits(self) -> Floats:
        """Each measurement's limit on its level, in standard deviations."""
        return np.asarray(np.maximum(self._interval.clip(LEAST_DRIFT, _MOST_DRIFT), self.greatest))

    @property
    def excess_variances(self) -> Floats:
        """The variance that each level's prediction interval implies, beyond what training had."""
        implied = (self._interval.clip(max=_MOST_DRIFT) / special.ndtri(_CHANCE_OF_DRIFT / 2)) ** 2
        return np.asarray(np.maximum(implied - self.usual**2, 0.0))

    @property
    def _interval(self) -> Floats:
        """Half the width of each level's prediction interval. It is very wide for a trend."""
        quantile = -special.stdtrit(np.maximum(self.independent - 1, 1), _CHANCE_OF_DRIFT / 2)
        return np.asarray(quantile * self.usual * np.sqrt(1 + 1 / self.independent))

    @property
    def variances(self) -> Floats:
        """The variance of the difference between each level's means in two stretches like the training."""
        return np.asarray(2 * self.usual**2 / self.independent)


def precision_of(sums: Sums, deviation: Floats) -> Floats:
    """The inverse of the correlations among a lag matrix's unlagged columns, shrunk a little."""
    q = len(deviation)
    correlation = sums.covariance()[:q, :q] / np.outer(deviation, deviation)
    return np.asarray(np.linalg.inv(correlation + _SHRINKAGE * np.eye(q)))


def wandering_of(values: Floats, folds: Sequence[Integers], fits: Sequence[OwnLimits]) -> Wandering:
    """Measure the levels in blocks of each fold's rows, under the one of `fits` made without that fold."""
    n = sum(map(len, folds))
    length = max(min(LEVEL_ROWS, n // _LEAST_BLOCKS), 1)
    stride = length * (n // length // _MOST_BLOCKS + 1)
    places = np.add.outer(np.arange(0, n - length + 1, stride), np.arange(length))
    is_wanted = np.zeros(n, dtype=bool)
    is_wanted[places] = True
    wanted = np.split(is_wanted, np.cumsum([len(fold) for fold in folds])[:-1])
    levels = [
        fit.levels(values[fold[own]], Blur({})) for fit, fold, own in zip(fits, folds, wanted, strict=True)
    ]
    medians = median(np.ascontiguousarray(np.concatenate(levels).reshape(len(places), length, -1).mT))
    return Wandering(np.sqrt(np.mean(medians**2, axis=0)), np.abs(medians).max(axis=0), _independent(medians))


def swing_limits(measurements: Floats, unusable: Flags) -> Floats:
    """Each measurement's limit on its mean change, which is well beyond the largest in training.

    The change into an `unusable` row does not count.
    """
    changes = _changes(measurements, unusable)
    blocks = changes[: len(changes) // _SWING_ROWS * _SWING_ROWS].reshape(-1, _SWING_ROWS, changes.shape[1])
    largest = blocks.sum(axis=1).max(axis=0) / _SWING_ROWS
    return np.where(largest > 0, _SWING_MARGIN * largest, np.inf)


def spike_limits(measurements: Floats, limits: OwnLimits) -> Floats:
    """Each measurement's limit on one value: well beyond these normal rows, and beyond its drift limit."""
    m = measurements.shape[1]
    furthest = np.abs(measurements - limits.mean[:m]).max(axis=0)
    return np.asarray(
        np.maximum(_SPIKE_MARGIN * furthest, np.maximum(limits.drift, _LEAST_SPIKE) * limits.deviation[:m])
    )


def _changes(values: Floats, skipped: Flags) -> Floats:
    changes = np.zeros(values.shape)
    np.subtract(values[1:], values[:-1], out=changes[1:])
    np.abs(changes, out=changes)
    changes[skipped] = 0.0
    return np.asarray(np.fmax(changes, 0.0, out=changes))


def _trailing_median(column: Floats, rows: int) -> Floats:
    padded = np.concatenate([np.zeros(rows), np.nan_to_num(column)])
    return np.asarray(ndimage.median_filter(padded, rows, origin=rows // 2)[rows:])


def _independent(series: Floats) -> Floats:
    """The effective sample size, from the autocorrelations up to the first that is negative."""
    n = len(series)
    power = np.abs(np.fft.rfft(series - series.mean(axis=0), 2 * n, axis=0)) ** 2
    covariances = np.fft.irfft(power, axis=0)[:n]
    correlations = covariances * reciprocal_or_zero(covariances[0])
    until_negative = correlations * np.cumprod(correlations > 0, axis=0)
    return np.asarray(n / np.maximum(2 * until_negative.sum(axis=0) - 1, 1))
