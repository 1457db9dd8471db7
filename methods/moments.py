"""Statistics of a sample, and of the sample less some of its rows.

A subset's moments come from subtracting the dropped rows from the whole sample's cross products, so
a refit costs as much as the rows that it drops. Arrays may have a leading axis of B subsets, `...`.
"""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenrank.methods.arrays import (
    Flags,
    Floats,
    Integers,
    cross_products,
    fill_columns,
    map_blocks,
    reciprocal_or_zero,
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
        """(..., p, p)."""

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
    """(n, p) values, with `reduced` = (values − origin) / unit.

    Reduced values lie in [−1, 1], so that values near 1e9 keep their precision and none overflows.
    """

    values: Floats
    lowest: Floats
    highest: Floats
    origin: Floats
    unit: Floats
    reduced: Floats
    sums: Floats
    products: Floats

    @classmethod
    def of(cls, values: Floats) -> "Sample":
        lowest, highest = values.min(axis=0), values.max(axis=0)
        spaced = np.sort(values[:: len(values) // 100 + 1], axis=0)
        origin = spaced[len(spaced) // 2]
        unit = np.where(highest > lowest, highest - lowest, 1.0)
        reduced = fill_columns(
            values.shape,
            lambda j, out: np.divide(np.subtract(values[:, j], origin[j], out=out), unit[j], out=out),
        )
        return cls(values, lowest, highest, origin, unit, reduced, *cross_products(reduced))

    @cached_property
    def whole(self) -> "Subsets":
        # Of a copy, since a circle of references would keep the arrays in memory long after their use.
        return copy(self).without(np.empty(0, dtype=np.intp))

    @cached_property
    def extreme_rows(self) -> Integers:
        """(p, 2) rows that hold each column's minimum and maximum."""
        return np.array([(column.argmin(), column.argmax()) for column in self.values.T])

    @cached_property
    def log_sums(self) -> Floats:
        blocks = map_blocks(lambda rows: _x_log_x((rows - self.lowest) / self.unit).sum(axis=0), self.values)
        return np.asarray(np.sum(blocks, axis=0))

    @cached_property
    def _row_major(self) -> Floats:
        return np.ascontiguousarray(self.reduced)

    def project(self, slopes: Floats, centre: Floats) -> Floats:
        """(..., n) sums of slope × (value − centre), for (..., p) slopes and centres."""
        sums: Floats = (slopes * self.unit) @ self.reduced.T
        sums += (slopes * (self.origin - centre)).sum(axis=-1, keepdims=True)
        return sums

    def without(self, dropped: Integers) -> "Subsets":
        """The moments of what is left after dropping (..., d) distinct rows."""
        count = len(self.values) - dropped.shape[-1]
        # Gathering the rows of many subsets repays a row-major copy.
        rows = self._row_major.take(dropped, axis=0) if dropped.ndim > 1 else self.reduced[dropped]
        mean = (self.sums - np.ones(dropped.shape[-1]) @ rows) / count
        scatter = self.products - rows.mT @ rows - count * mean[..., :, None] * mean[..., None, :]
        imprecise = (_diagonal(scatter) < _CANCELLATION * _diagonal(self.products)).any(axis=-1)
        for subset in map(tuple, np.argwhere(imprecise)):
            kept = np.delete(self.reduced, dropped[subset], axis=0)
            mean[subset] = kept.mean(axis=0)
            kept -= mean[subset]
            scatter[subset] = kept.T @ kept
        covariance = scatter / (count - 1)
        variance = _diagonal(covariance)
        varies = variance > _NO_VARIANCE
        return Subsets(self.origin, self.unit, count, varies, mean, variance, covariance, self, dropped)

    def subsets(self, dropped: Integers) -> Moments:
        """The same as `without`, in whichever form is quicker to fit."""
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
        lowest = np.broadcast_to(self.sample.lowest, self.varies.shape).copy()
        highest = np.broadcast_to(self.sample.highest, self.varies.shape).copy()
        if self.dropped.size:
            lost = ~self._kept[..., self.sample.extreme_rows]
            for end, (extreme, reduce) in enumerate(((lowest, np.fmin.reduce), (highest, np.fmax.reduce))):
                for j in np.unique(np.nonzero(lost[..., end])[-1]):
                    remaining = np.where(self._kept[lost[..., j, end]], self.sample.values[:, j], np.nan)
                    extreme[..., j][lost[..., j, end]] = reduce(remaining, axis=-1)
        return lowest, highest

    def column(self, j: int) -> Floats:
        values = np.broadcast_to(self.sample.values[:, j], self._kept.shape)
        return values[self._kept].reshape(*self._kept.shape[:-1], self.count)

    def log_sums(self) -> Floats:
        sample = self.sample
        lowest = self.extremes[0]
        dropped = (sample.values[self.dropped] - sample.lowest) / self.unit
        sums: Floats = sample.log_sums - _x_log_x(dropped).sum(axis=-2)
        raised = lowest > sample.lowest
        for j in np.unique(np.nonzero(raised)[-1]):
            above = (sample.values[:, j] - lowest[..., j][raised[..., j], None]) * self._kept[raised[..., j]]
            sums[..., j][raised[..., j]] = _x_log_x(above / self.unit[j]).sum(axis=-1)
        return sums


@dataclass(frozen=True)
class Stack(Moments):
    """Subsets that each hold their own values, such as the scores of dimensions under each refit."""

    columns: Floats
    centred: Floats

    @classmethod
    def of(cls, columns: Floats) -> "Stack":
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
        return self.centred @ self.centred.mT / (self.count - 1)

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
        return np.asarray(_x_log_x(above_minimum).sum(axis=-1))


def _is_wide(n: int, p: int) -> bool:
    """Whether n rows are far less to work on than their (p, p) cross products."""
    return p > max(n, _MANY_COLUMNS)


def _x_log_x(values: Floats) -> Floats:
    """Four times as fast as SciPy's xlogy, which is not vectorized."""
    logs = np.maximum(values, 1e-300)
    return np.multiply(np.log(logs, out=logs), values, out=logs)


def _diagonal(matrices: Floats) -> Floats:
    return np.diagonal(matrices, axis1=-2, axis2=-1)
