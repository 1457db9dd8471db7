"""Means and covariances of a sample, and of the sample less some of its rows.

A subset's moments come from subtracting the dropped rows from the whole sample's cross products, so
a refit costs as much as the rows that it drops. Arrays may have a leading axis of B subsets, `...`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers, cross_products, fill_columns, reciprocal_or_zero

# Subtraction loses digits when the dropped rows held nearly all of a column's squares.
_CANCELLATION = 1e-4
# A subset's column whose variance is below this, in squared ranges of the sample, is constant.
_NO_VARIANCE = 1e-28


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
    def whole(self) -> "Moments":
        return self.without(np.empty(0, dtype=np.intp))

    @cached_property
    def _row_major(self) -> Floats:
        return np.ascontiguousarray(self.reduced)

    def without(self, dropped: Integers) -> "Moments":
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
        varies = _diagonal(covariance) > _NO_VARIANCE
        return Moments(self, dropped, count, varies, mean, covariance)


@dataclass(frozen=True)
class Moments:
    """Statistics of the `count` rows of a sample that are left in each subset."""

    sample: Sample
    dropped: Integers
    count: int
    varies: Flags
    reduced_mean: Floats
    reduced_covariance: Floats

    @property
    def mean(self) -> Floats:
        return self.sample.origin + self.sample.unit * self.reduced_mean

    @property
    def deviation(self) -> Floats:
        """The standard deviation, with ddof = 1."""
        return self.sample.unit * np.sqrt(_diagonal(self.reduced_covariance) * self.varies)

    @property
    def correlation(self) -> Floats:
        return self.covariance(self.deviation)

    def covariance(self, spread: Floats) -> Floats:
        """(..., p, p) covariance of values / spread; zero wherever a column is constant."""
        factor = self.sample.unit * reciprocal_or_zero(spread) * self.varies
        return self.reduced_covariance * factor[..., :, None] * factor[..., None, :]

    @cached_property
    def kept(self) -> Flags:
        """(..., n): which rows each subset holds."""
        kept = np.ones((*self.dropped.shape[:-1], len(self.sample.values)), dtype=bool)
        np.put_along_axis(kept, self.dropped, False, axis=-1)
        return kept

    def extremes(self) -> tuple[Floats, Floats]:
        """Each column's minimum and maximum, looked for again only where the sample's was dropped."""
        lowest = np.broadcast_to(self.sample.lowest, self.varies.shape).copy()
        highest = np.broadcast_to(self.sample.highest, self.varies.shape).copy()
        if self.dropped.size:
            for j, column in enumerate(self.sample.values.T):
                lost = ~(self.kept[..., column.argmin()] & self.kept[..., column.argmax()])
                remaining = np.where(self.kept[lost], column, np.nan)
                lowest[..., j][lost] = np.fmin.reduce(remaining, axis=-1)
                highest[..., j][lost] = np.fmax.reduce(remaining, axis=-1)
        return lowest, highest

    def column(self, j: int) -> Floats:
        """(..., count) values of one column in each subset."""
        values = np.broadcast_to(self.sample.values[:, j], self.kept.shape)
        return values[self.kept].reshape(*self.kept.shape[:-1], self.count)


def _diagonal(matrices: Floats) -> Floats:
    return np.diagonal(matrices, axis1=-2, axis2=-1)
