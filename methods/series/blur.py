"""Readings that say less than they did in training: absent ones, and ones that have lost their decimals.

Both are taken as known only up to a variance, so the other variables are still scored.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers

# This many readings in a row on a coarser grid are no accident.
_ROUNDED_ROWS = 8
_REMEMBERED_ROWS = 50
# In standard deviations. A stuck sensor is on every grid, and must stay in view.
_COARSEST = 2.0
_SAMPLED = 2_000


@dataclass(frozen=True)
class Blur:
    """How uncertain the readings are: (n,) variances for each column that is rounded or has gaps.

    A variance is infinite while the row's lag window has a gap in that column.
    """

    variances: dict[int, Floats]

    @classmethod
    def of(cls, values: Floats, lags: int, finest: Floats, deviation: Floats) -> Blur:
        """Find the gaps and the rounding in (n, q) values.

        `finest` is, for each measurement, the finest power of ten to which rounding would matter.
        """
        variances = dict(_rounding(values[:, : len(finest)], finest, deviation))
        for j in np.flatnonzero(np.isnan(values.sum(axis=0))).tolist():
            variances[j] = np.where(
                _any_of_last(np.isnan(values[:, j]), lags + 1), np.inf, variances.get(j, 0.0)
            )
        return cls(variances)

    def groups(self, rows: Integers) -> Iterator[tuple[Integers, Integers, Floats]]:
        """Group the `rows` by their blur. Yields their places, the blurred columns and the variances."""
        columns = np.array(list(self.variances), dtype=np.intp)
        if not len(columns) or not len(rows):
            yield np.arange(len(rows)), columns[:0], np.zeros(0)
            return
        table = np.column_stack([each[rows] for each in self.variances.values()])
        changes = np.append(True, (table[1:] != table[:-1]).any(axis=1))
        patterns, kinds = np.unique(table[changes], axis=0, return_inverse=True)
        kinds = kinds[np.cumsum(changes) - 1]
        places = np.split(np.argsort(kinds, kind="stable"), np.cumsum(np.bincount(kinds))[:-1])
        for own, pattern in zip(places, patterns, strict=True):
            yield own, columns[pattern > 0], pattern[pattern > 0]

    def gaps(self, width: int) -> Iterator[tuple[Integers, Flags]]:
        """Group the rows by the columns that they lack. Yields the rows, and a flag for each column."""
        absent = {j: np.where(np.isinf(each), each, 0.0) for j, each in self.variances.items()}
        for rows, columns, _ in Blur(absent).groups(np.arange(len(next(iter(absent.values()), ())))):
            if len(columns):
                yield rows, np.isin(np.arange(width), columns)


def resolution_of(values: Floats) -> Floats:
    """Each column's least difference between two values, in a sample of the rows."""
    steps = np.diff(np.sort(values[:: len(values) // _SAMPLED + 1], axis=0), axis=0)
    least = np.where(steps > 0, steps, np.inf).min(axis=0)
    return np.where(np.isfinite(least), least, 0.0)


def finest_grid(resolution: Floats, noise: Floats) -> Floats:
    """The finest power of ten that is coarser than the `resolution`, and not lost in the `noise`."""
    return np.asarray(10.0 ** np.ceil(np.log10(np.maximum(1.5 * resolution, noise / 2))))


def _rounding(values: Floats, finest: Floats, deviation: Floats) -> Iterator[tuple[int, Floats]]:
    """Yield each column that has been rounded more coarsely, with the (n,) variances that this adds."""
    # Such a run of rows has the first of these or two neighbours, so most columns need no closer look.
    sampled = _on_grid(values[:: _ROUNDED_ROWS // 2], finest)
    suspects = sampled[:1].any(axis=0) | (sampled[1:] & sampled[:-1]).any(axis=0)
    for j in np.flatnonzero(suspects).tolist():
        column, grid = values[:, j], finest[j]
        is_rounded = np.ones(len(column), dtype=bool)
        variances = np.zeros(len(column))
        while grid <= _COARSEST * deviation[j] and is_rounded.any():
            on_grid = _on_grid(column, grid)
            # A pump at rest reads 0, whatever its resolution, so only other readings count.
            telling = np.cumsum(on_grid & (column != 0))
            since_off_grid = telling - np.maximum.accumulate(np.where(on_grid, -_ROUNDED_ROWS, telling))
            recent = telling - np.pad(telling, (_REMEMBERED_ROWS, 0))[: len(telling)]
            is_unbroken = ~_any_of_last(~on_grid, _REMEMBERED_ROWS)
            is_rounded &= (np.minimum(since_off_grid, recent) >= _ROUNDED_ROWS) | (is_unbroken & (recent > 0))
            variances[is_rounded] = grid**2 / 12
            grid *= 10
        if variances.any():
            yield j, variances


def _on_grid(values: Floats, grid: Floats | float) -> Flags:
    steps = values / grid
    return np.asarray(np.abs(steps - np.rint(steps)) < 1e-3)


def _any_of_last(flags: Flags, rows: int) -> Flags:
    """For each row, whether any flag is set in it or in the rows just before, `rows` in all."""
    counts = np.cumsum(flags)
    return np.concatenate([counts[:rows], counts[rows:] - counts[:-rows]]) > 0
