"""Turn every indicator so that more is better."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from eigenrank.methods.arrays import EPSILON, Flags, Floats, fill_columns
from eigenrank.methods.skew import Treatment, fit_treatment

# The square of a smaller range, or its reciprocal, could leave the floating-point numbers.
_LEAST_RANGE = 1e-120


@dataclass(frozen=True)
class Direction:
    """Which values of one indicator are best. A target is an interval of no width."""

    kind: Literal["positive", "negative", "reciprocal", "interval"]
    low: float = 0.0
    high: float = 0.0
    treatment: Treatment | None = None

    def measure(self, values: Floats) -> Floats:
        """What is turned: the treated values, or their distance from the interval."""
        if self.kind == "interval":
            return np.abs(values - np.clip(values, self.low, self.high))
        return self.treatment.apply(values) if self.treatment else values


@dataclass(frozen=True)
class Orientation:
    """How each of p indicators is turned.

    `anchors` holds the maximum of a negative indicator, the largest distance of an interval, and
    otherwise NaN. `flat` marks indicators whose oriented values differ by rounding error at most.
    """

    directions: tuple[Direction, ...]
    anchors: Floats
    flat: Flags

    def apply(self, values: Floats) -> Floats:
        """Orient (n, p) values, which need not be the ones fitted."""

        def fill(j: int, out: Floats) -> None:
            kind = self.directions[j].kind
            column = self.directions[j].measure(values[:, j])
            if self.flat[j]:
                out[:] = 0.0
            elif kind == "positive":
                out[:] = column
            elif kind == "reciprocal":
                np.divide(1.0, column, out=out)
            else:
                np.subtract(self.anchors[j], column, out=out)

        return fill_columns(values.shape, fill)


def fit_orientation(values: Floats, directions: Sequence[Direction], treat_skew: bool = False) -> Orientation:
    lowest, highest = values.min(axis=0), values.max(axis=0)
    magnitude = np.maximum(np.abs(lowest), np.abs(highest))
    fitted = list(directions)
    for j, direction in enumerate(directions):
        if treat_skew and direction.kind in ("positive", "negative"):
            fitted[j] = replace(direction, treatment=fit_treatment(values[:, j]))
        if direction.kind == "interval" or fitted[j].treatment:
            measured = fitted[j].measure(values[:, j])
            lowest[j], highest[j] = measured.min(), measured.max()
        if fitted[j].treatment:
            magnitude[j] = max(abs(lowest[j]), abs(highest[j]))
    anchored = [direction.kind in ("negative", "interval") for direction in directions]
    # 6.9 and 7.1 are equally far from 7, though not in binary: scaling would magnify the difference.
    flat = highest - lowest <= np.maximum(4 * EPSILON * magnitude, _LEAST_RANGE)
    return Orientation(tuple(fitted), np.where(anchored, highest, np.nan), flat)
