"""Statistics of a sample, and of the sample less some of its rows.

A subset's moments come from subtracting the dropped rows from the whole sample's cross products, so
a refit costs as much as the rows that it drops. Arrays may have a leading axis of B subsets, `...`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenrank.methods.arrays import (
    Flags,
    Floats,
    Integers,
    blocks,
    column_extremes,
    cross_products,
    join_blocks,
    map_blocks,
    reciprocal_or_zero,
    row_blocks,
    sums_and_products,
)

# Subtraction loses digits when the dropped rows held nearly all of a column's squares.
_CANCELLATION = 1e-4
# A subset's column whose variance is below this, in squared ranges of the sample, is constant.
_NO_VARIANCE = 1e-28
_MANY_COLUMNS = 100


@dataclass(frozen=True)
class Moments(ABC):
    """Statistics of `count` rows in each subset. Reduced values are (values − origin) / unit."""

    origin: Floats
    unit: Floats
    count: int
    varies: Flags
    reduced_mean: Floats
    reduced_variance: Floats

    @property
    def mean(self) -> Floats:
        return self.origin + self.unit * self.reduced_mean

    @property
    def deviation(self) -> Floats:
        """The standard deviation, with ddof = 1."""
        return self.unit * np.sqrt(self.reduced_variance * self.varies)

    @property
    def correlation(self) -> Floats:
        return self.covariance(self.deviation)

    def covariance(self, spread: Floats) -> Floats:
        """(..., p, p) covariance of values / spread; zero wherever a column is constant."""
        factor = self.unit * reciprocal_or_zero(spread) * self.varies
        return self.reduced_covariance * factor[..., :, None] * factor[..., None, :]

    @property
    @abstractmethod
    def reduced_covariance(self) -> Floats:
        """The (..., p, p) covariance of the reduced values."""

    @property
    @abstractmethod
    def extremes(self) -> tuple[Floats, Floats]:
        """Each column's minimum and maximum."""

    @abstractmethod
    def column(self, j: int) -> Floats:
        """(..., count) values of one column in each subset."""

    @abstractmethod
    def log_sums(self) -> Floats:
        """Σ u ln u down each column, where u = (value − minimum) / unit."""


@dataclass(frozen=True)
class Sample:
    """A table of (n, p) values, with the sums and cross products from which any subset's moments follow.

    Those are of the reduced values, (values − origin) / unit. Reduced values lie in [−1, 1], so that values
    near 1e9 keep their precision and none overflows.
    """

    values: Floats
    lowest: Floats
    highest: Floats
    origin: Floats
    unit: Floats
    sums: Floats
    products: Floats

    @classmethod
    def of(cls, values: Floats) -> Sample:
        lowest, highest = column_extremes(values)
        spaced = np.sort(values[:: len(values) // 100 + 1], axis=0)
        origin = spaced[len(spaced) // 2]
        unit = np.where(highest > lowest, highest - lowest, 1.0)
        totals = cross_products(values, lambda rows: _reduced(rows, origin, unit))
        return cls(values, lowest, highest, origin, unit, *totals)

    @cached_property
    def whole(self) -> Subsets:
        # Of a copy, since a circle of references would keep the arrays in memory long after their use.
        return copy(self).without(np.empty(0, dtype=np.intp))

    @cached_property
    def extreme_rows(self) -> Integers:
        """(p, 2) rows that hold each column's minimum and maximum."""
        return np.array([(column.argmin(), column.argmax()) for column in self.values.T])

    @cached_property
    def log_sums(self) -> Floats:
        sums = map_blocks(lambda rows: _sum_x_log_x(_reduced(rows, self.lowest, self.unit).T), self.values)
        return np.asarray(np.sum(sums, axis=0))

    @cached_property
    def _row_major(self) -> Floats:
        reduced = np.subtract(self.values, self.origin, order="C")
        return np.divide(reduced, self.unit, out=reduced)

    def project(self, slopes: Floats, centre: Floats) -> Floats:
        """(..., n) sums of slope × (value − centre), for (..., p) slopes and centres."""
        at_origin = (slopes * (self.origin - centre)).sum(axis=-1, keepdims=True)
        return join_blocks(
            lambda rows: slopes @ (rows - self.origin).T + at_origin, self.values, row_blocks(self.values)
        )

    def without(self, dropped: Integers) -> Subsets:
        """The moments of what is left after dropping (..., d) distinct rows."""
        count = len(self.values) - dropped.shape[-1]
        sums, products = self._totals_of(dropped)
        mean = (self.sums - sums) / count
        scatter = self.products - products - count * mean[..., :, None] * mean[..., None, :]
        imprecise = (_diagonal(scatter) < _CANCELLATION * _diagonal(self.products)).any(axis=-1)
        for subset in map(tuple, np.argwhere(imprecise)):
            kept = _reduced(np.delete(self.values, dropped[subset], axis=0), self.origin, self.unit)
            mean[subset] = kept.mean(axis=0)
            kept -= mean[subset]
            scatter[subset] = kept.T @ kept
        covariance = scatter / (count - 1)
        variance = _diagonal(covariance)
        varies = variance > _NO_VARIANCE
        return Subsets(self.origin, self.unit, count, varies, mean, variance, covariance, self, dropped)

    def _totals_of(self, rows: Integers) -> tuple[Floats, Floats]:
        """The sums and cross products of (..., d) rows. Many sets are read from a row-major copy."""
        if rows.ndim == 1:
            return sums_and_products(_reduced(self.values[rows], self.origin, self.unit))
        parts = blocks(len(rows), rows.shape[1] * len(self.unit))
        totals = (sums_and_products(self._row_major.take(rows[part], axis=0)) for part in parts)
        sums, products = map(np.concatenate, zip(*totals, strict=True))
        return sums, products

    def subsets(self, dropped: Integers) -> Moments:
        """The moments that `without` gives, in whichever form is quicker to fit."""
        if not _is_wide(*self.values.shape):
            return self.without(dropped)
        kept = np.array([np.delete(self.values, each, axis=0) for each in dropped])
        return Stack.of(kept.mT)


@dataclass(frozen=True)
class Subsets(Moments):
    """Subsets of one sample. Rows are read again only where an extreme of the sample was dropped."""

    covariances: Floats
    sample: Sample
    dropped: Integers

    @property
    def reduced_covariance(self) -> Floats:
        return self.covariances

    @cached_property
    def _kept(self) -> Flags:
        kept = np.ones((*self.dropped.shape[:-1], len(self.sample.values)), dtype=bool)
        np.put_along_axis(kept, self.dropped, False, axis=-1)
        return kept

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        return self._extreme(0, np.min, np.inf), self._extreme(1, np.max, -np.inf)

    def _extreme(self, end: int, reduce: Callable[..., Floats], never: float) -> Floats:
        sample = self.sample
        found = np.broadcast_to((sample.lowest, sample.highest)[end], self.varies.shape).copy()
        if self.dropped.size:
            subsets, columns = np.nonzero(np.atleast_2d(~self._kept[..., sample.extreme_rows[:, end]]))
            for part in blocks(len(columns), len(sample.values)):
                remaining = sample.values.T[columns[part]]
                np.put_along_axis(remaining, np.atleast_2d(self.dropped)[subsets[part]], never, axis=-1)
                np.atleast_2d(found)[subsets[part], columns[part]] = reduce(remaining, axis=-1)
        return found

    def column(self, j: int) -> Floats:
        values = np.broadcast_to(self.sample.values[:, j], self._kept.shape)
        return values[self._kept].reshape(*self._kept.shape[:-1], self.count)

    def log_sums(self) -> Floats:
        sample = self.sample
        lowest = self.extremes[0]
        dropped = _reduced(sample.values[self.dropped], sample.lowest, self.unit)
        sums: Floats = sample.log_sums - _sum_x_log_x(dropped.mT)
        raised = lowest > sample.lowest
        for j in np.unique(np.nonzero(raised)[-1]):
            above = (sample.values[:, j] - lowest[..., j][raised[..., j], None]) * self._kept[raised[..., j]]
            sums[..., j][raised[..., j]] = _sum_x_log_x(above / self.unit[j])
        return sums


@dataclass(frozen=True)
class Stack(Moments):
    """Subsets that each hold their own values, such as the scores of dimensions under each refit."""

    columns: Floats
    centred: Floats

    @classmethod
    def of(cls, columns: Floats) -> Stack:
        """The moments of (..., p, count) columns."""
        lowest, highest = columns.min(axis=-1), columns.max(axis=-1)
        varies = highest - lowest > 1e-13 * np.maximum(np.abs(lowest), np.abs(highest))
        unit = np.where(varies, highest - lowest, 1.0)
        reduced = (columns - lowest[..., None]) / unit[..., None]
        mean = reduced.mean(axis=-1)
        count = columns.shape[-1]
        reduced -= mean[..., None]
        variance = np.vecdot(reduced, reduced) / (count - 1)
        return cls(lowest, unit, count, varies, mean, variance, columns, reduced)

    @cached_property
    def reduced_covariance(self) -> Floats:
        return np.asarray(self.centred @ self.centred.mT / (self.count - 1))

    @property
    def is_wide(self) -> bool:
        return _is_wide(self.count, self.varies.shape[-1])

    def root(self, spread: Floats) -> Floats:
        """(..., p, count) Z, such that Z Zᵀ is `covariance(spread)`."""
        factor = self.unit * reciprocal_or_zero(spread) * self.varies / np.sqrt(self.count - 1)
        return np.asarray(self.centred * factor[..., None])

    @property
    def extremes(self) -> tuple[Floats, Floats]:
        return self.origin, self.origin + self.unit * self.varies

    def column(self, j: int) -> Floats:
        return self.columns[..., j, :]

    def log_sums(self) -> Floats:
        above_minimum = (self.columns - self.origin[..., None]) / self.unit[..., None]
        return _sum_x_log_x(above_minimum)


def _is_wide(n: int, p: int) -> bool:
    """Whether the table is so wide that its n rows are cheaper to work on than its (p, p) cross products."""
    return p > max(n, _MANY_COLUMNS)


def _reduced(values: Floats, origin: Floats, unit: Floats) -> Floats:
    shifted = values - origin
    return np.divide(shifted, unit, out=shifted)


def _sum_x_log_x(values: Floats) -> Floats:
    """Σ x ln x along the last axis, with 0 ln 0 = 0.

    It is four times as fast as SciPy's xlogy, which is not vectorized.
    """
    logs = values + 1e-300
    return np.asarray(np.vecdot(np.log(logs, out=logs), values))


def _diagonal(matrices: Floats) -> Floats:
    return np.diagonal(matrices, axis1=-2, axis2=-1)
