"""Entities whose combination of values is unusual, found so that outliers cannot mask each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from eigenrank.methods.arrays import (
    Flags,
    Floats,
    Integers,
    cross_products,
    join_blocks,
    order_by_values,
    row_blocks,
    sums_and_products,
)

ROWS_PER_INDICATOR = 3
_SUPPORT = 0.75
_FALSE_ALARM = 0.01
_SAMPLE_ROWS = 1500
_MOST_STEPS = 30
# Added to every variance, in squared IQRs, so that rounding in near-copies does not look unusual.
_RIDGE = 1e-3
# In IQRs. Further out changes no decision, and its square would swamp the covariance.
_FARTHEST = 1e4


@dataclass(frozen=True)
class Ellipsoid:
    """A centre, and a matrix that whitens deviations from it."""

    centre: Floats
    whitening: Floats
    log_volume: float

    @classmethod
    def of(cls, count: int, sums: Floats, products: Floats) -> Ellipsoid:
        centre = sums / count
        covariance = (products - count * np.outer(centre, centre)) / (count - 1)
        root = np.linalg.cholesky(covariance + _RIDGE * np.eye(len(centre)))
        return cls(centre, np.linalg.inv(root), float(np.log(np.diagonal(root)).sum()))

    @classmethod
    def around(cls, rows: Floats) -> Ellipsoid:
        return cls.of(len(rows), *sums_and_products(rows))

    def squared_distances(self, rows: Floats) -> Floats:
        def measure(block: Floats) -> Floats:
            whitened = self.whitening @ (block - self.centre).T
            return np.asarray(np.einsum("ij,ij->j", whitened, whitened))

        return join_blocks(measure, rows, row_blocks(rows))

    def terms(self, rows: Floats) -> Floats:
        """Each indicator's part of each row's squared distance, as an (n, p) matrix."""
        deviations = rows - self.centre
        return np.asarray(deviations * (deviations @ (self.whitening.T @ self.whitening)))


@dataclass(frozen=True)
class Outliers:
    """The rows whose combination of values is unusual.

    `distances` has every row's distance from the rest. `causes` has, for each outlier, the columns
    responsible, with the chief one first.
    """

    rows: Integers
    distances: Floats
    cutoff: float
    causes: list[list[int]]


def find_outliers(values: Floats, names: Sequence[str] = ()) -> Outliers:
    """Find the outliers among (n, p) values, given in IQRs from their medians, which are clipped in place.

    It needs 3 rows for each indicator. Among many rows, the search starts from a sample of them. Given the
    columns' `names`, row order cannot change that sample.
    """
    n, p = values.shape
    np.clip(values, -_FARTHEST, _FARTHEST, out=values)
    size = max(_SAMPLE_ROWS, 10 * p)
    if n <= size:
        inside = _minimum_covariance_determinant(values)
    else:
        chosen = np.random.default_rng(0).choice(n, size, replace=False)
        sample = values[order_by_values(values, names)[chosen] if names else chosen]
        core = _minimum_covariance_determinant(sample)
        ellipsoid, cutoff = _readmit(sample, core, n)
        inside = ellipsoid.squared_distances(values) <= cutoff
    ellipsoid, cutoff = _readmit(values, inside, n)
    rows = np.flatnonzero(~inside)
    distances = np.sqrt(ellipsoid.squared_distances(values))
    return Outliers(rows, distances, float(np.sqrt(cutoff)), _causes(ellipsoid.terms(values[rows])))


def _minimum_covariance_determinant(values: Floats) -> Flags:
    """The 75% of the rows with the smallest ellipsoid, by concentration steps from fixed starts.

    The starts follow DetMCD (Hubert, Rousseeuw and Verdonck) and do not depend on column order.
    """
    support = int(np.ceil(_SUPPORT * len(values)))

    def nearest(distances: Floats) -> Flags:
        inside: Flags = distances <= np.partition(distances, support - 1)[support - 1] * (1 + 1e-9)
        return inside

    def concentrate(inside: Flags, steps: int) -> tuple[float, Flags]:
        for _ in range(steps):
            ellipsoid = Ellipsoid.around(values[inside])
            previous = inside
            inside = nearest(ellipsoid.squared_distances(values))
            if np.array_equal(inside, previous):
                break
        return ellipsoid.log_volume, inside

    _, best = min((concentrate(nearest(start), 3) for start in _starts(values)), key=lambda trial: trial[0])
    return concentrate(best, _MOST_STEPS)[1]


def _starts(values: Floats) -> Iterator[Floats]:
    """Squared distances under three rough estimates of shape that outliers sway little."""
    lengths = np.einsum("ij,ij->i", values, values)
    yield lengths
    for bounded in (np.tanh(values), values / np.sqrt(np.maximum(lengths, 1e-12))[:, None]):
        projected = (values @ np.linalg.eigh(bounded.T @ bounded).eigenvectors).T
        ordered = np.sort(projected, axis=1)
        quarter = len(values) // 4
        q1, q3 = ordered[:, [quarter]], ordered[:, [-1 - quarter]]
        yield ((projected - (q1 + q3) / 2) ** 2 / ((q3 - q1) ** 2 + _RIDGE)).sum(axis=0)


def _readmit(values: Floats, inside: Flags, tested: int) -> tuple[Ellipsoid, float]:
    """Grow `inside`, in place, by the rows under the F prediction cut-off until none enters.

    Returns the ellipsoid of the rows then inside, and the cut-off for a squared distance.
    """
    p = values.shape[1]
    all_sums, all_products = cross_products(values)
    while True:
        waiting = np.flatnonzero(~inside)
        rows = values[waiting]
        m = len(values) - len(waiting)
        ellipsoid = Ellipsoid.of(m, all_sums - rows.sum(axis=0), all_products - rows.T @ rows)
        cutoff = p * (m + 1) * (m - 1) / (m * (m - p)) * special.fdtri(p, m - p, 1 - _FALSE_ALARM / tested)
        entering = waiting[ellipsoid.squared_distances(rows) <= cutoff]
        if not len(entering):
            return ellipsoid, float(cutoff)
        inside[entering] = True


def _causes(terms: Floats) -> list[list[int]]:
    """For each row, the fewest columns, up to three, that make up two thirds of its distance."""
    order = np.argsort(-terms, axis=1)[:, :3]
    reached = np.cumsum(np.take_along_axis(terms, order, axis=1), axis=1)
    counts = 1 + (reached < 2 / 3 * terms.sum(axis=1, keepdims=True)).sum(axis=1)
    return [columns[:count] for columns, count in zip(order.tolist(), counts.tolist(), strict=True)]
