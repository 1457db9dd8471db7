"""Fill short gaps, and build lag matrices a block of rows at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers, blocks, map_threads, sums_and_products

# This many empty cells or absent rows in a row are a short gap. More break the series.
SHORT_GAP = 3


@dataclass(frozen=True)
class Series:
    """Rows in time order: rising whole-number times, and (n, p) values with NaN for gaps."""

    times: Integers
    values: Floats

    def __getitem__(self, rows: slice | Flags) -> Series:
        return Series(self.times[rows], self.values[rows])

    def without(self, rows: Flags) -> Series:
        return self[~rows] if rows.any() else self

    def only(self, columns: Integers) -> Series:
        is_all = np.array_equal(columns, np.arange(self.values.shape[1]))
        return self if is_all else Series(self.times, self.values.take(columns, axis=1))

    @property
    def usual_step(self) -> float:
        return float(np.median(np.diff(self.times)))

    @property
    def typical(self) -> Floats:
        """A value near each variable's median, taken from a sample of the rows."""
        some = np.concatenate([self.values[:: len(self.values) // 100 + 1], [np.fmin.reduce(self.values)]])
        ordered = np.sort(some, axis=0)
        return np.asarray(ordered[np.isfinite(ordered).sum(axis=0) // 2, np.arange(some.shape[1])])

    def breaks(self, step: float) -> Flags:
        """The rows that follow a long stretch of absent ones."""
        return np.diff(self.times, prepend=self.times[:1]) > (SHORT_GAP + 1.5) * step

    def filled(self, step: float, look_ahead: bool) -> Floats:
        """The values with short gaps interpolated.

        Without `look_ahead`, the last reading is carried forward into the first cells of any gap.
        """
        gappy = np.flatnonzero(np.isnan(self.values.sum(axis=0)))
        if not len(gappy):
            return self.values
        filled = self.values.copy()
        stretch = np.cumsum(self.breaks(step))
        for column in (filled[:, j] for j in gappy):
            empty, known = np.flatnonzero(np.isnan(column)), np.flatnonzero(~np.isnan(column))
            following = np.searchsorted(known, empty)
            inside = (following > 0) & ((following < len(known)) | (not look_ahead))
            empty = empty[inside]
            before = known[following[inside] - 1]
            end = known[following[inside]] if look_ahead else empty
            short = (end - before <= SHORT_GAP + look_ahead) & (stretch[end] == stretch[before])
            if look_ahead and short.any():
                column[empty[short]] = np.interp(empty[short], known, column[known])
            else:
                column[empty[short]] = column[before[short]]
        return filled

    def depth(self, unusable: Flags, step: float) -> Integers:
        """How many rows of unbroken history each row has; −1 if it is `unusable` itself."""
        rows = np.arange(len(unusable))
        return rows - np.maximum.accumulate(np.where(unusable, rows + 1, rows * self.breaks(step)))

    def complete_depth(self, filled: Floats, step: float, excluded: Flags | bool = False) -> Integers:
        """Each row's `depth` for a fit, which can use only rows whose `filled` values are complete."""
        depth = self.depth(np.isnan(filled.sum(axis=1)) | excluded, step)
        # A row with no reading at all may bridge a gap, but says nothing itself.
        return depth if filled is self.values else np.where(np.isnan(self.values).all(axis=1), -1, depth)


@dataclass(frozen=True)
class Lagging:
    """Makes z(t) = [x(t), x(t−1), …, x(t−L)], less an origin that keeps large values precise."""

    lags: int
    origin: Floats

    @property
    def width(self) -> int:
        return len(self.origin) * (self.lags + 1)

    def matrix(self, values: Floats, rows: Integers) -> Floats:
        windows = values.take(rows[:, None] - np.arange(self.lags + 1), axis=0)
        windows -= self.origin
        return windows.reshape(len(rows), self.width)

    def map[Result](
        self, function: Callable[[Floats], Result], values: Floats, rows: Integers
    ) -> list[Result]:
        """Apply a function to blocks of the lag matrix, which is never built whole."""
        parts = (rows[part] for part in blocks(len(rows), self.width, 2 * self.width))
        return map_threads(lambda part: function(self.matrix(values, part)), parts, len(rows) * self.width)

    def sums(self, values: Floats, rows: Integers) -> Sums:
        # Few large parts, since each holds a (width, width) matrix until they are added up.
        def add_up(part: Integers) -> Sums:
            matrices = (self.matrix(values, part[each]) for each in blocks(len(part), self.width, self.width))
            return reduce(Sums.plus, (Sums(len(each), *sums_and_products(each)) for each in matrices))

        parts = np.array_split(rows, 2) if len(blocks(len(rows), self.width)) > 1 else [rows]
        return reduce(Sums.plus, map_threads(add_up, parts, len(rows) * self.width))


@dataclass(frozen=True)
class Sums:
    """The count, column sums and cross products of rows of a lag matrix."""

    count: int
    columns: Floats
    products: Floats

    def plus(self, other: Sums, sign: int = 1) -> Sums:
        return Sums(
            self.count + sign * other.count,
            self.columns + sign * other.columns,
            self.products + sign * other.products,
        )

    @property
    def mean(self) -> Floats:
        return self.columns / self.count

    def covariance(self, centre: Floats | None = None) -> Floats:
        """The covariance about the mean, or about another centre."""
        scatter = self.products - np.outer(self.columns, self.mean)
        if centre is not None:
            scatter += self.count * np.outer(self.mean - centre, self.mean - centre)
        return scatter / (self.count - 1)

    @property
    def deviation(self) -> Floats:
        """Each column's standard deviation.

        A constant column gets its size, or 1, so that dividing by it magnifies no rounding error.
        """
        squares = self.products.diagonal()
        scatter = squares - self.columns * self.mean
        variance = np.where(scatter > 1e-12 * squares, scatter, squares) / (self.count - 1)
        return np.sqrt(np.where(variance > 0, variance, 1.0))
