"""Turn every indicator so that more is better."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from eigenrank.methods.arrays import EPSILON, Flags, Floats, column_extremes, fill_columns
from eigenrank.methods.skew import Treatment, fit_treatment

# The square of a smaller range, or its reciprocal, could leave the floating-point numbers.
_LEAST_RANGE = 1e-120


@dataclass(frozen=True)
class Direction:
    """Which values of one indicator are best, and how they are treated before they are oriented.

    A target is an interval of no width. `points` has a few values and the points that each earns; if it is
    given, the points are scored. A negative indicator becomes max − x if it `is_reflected`, and otherwise −x,
    which keeps its norm.
    """

    kind: Literal["positive", "negative", "reciprocal", "interval"]
    low: float = 0.0
    high: float = 0.0
    goalposts: tuple[float, float] | None = None
    log_origin: float = np.nan
    winsorize: float | None = None
    treatment: Treatment | None = None
    points: tuple[tuple[float, ...], tuple[float, ...]] | None = None
    is_reflected: bool = True

    @property
    def oriented_goalposts(self) -> tuple[float, float] | None:
        """What the worse and the better goalpost become once they are treated and turned."""
        if not self.goalposts:
            return (0.0, 100.0) if self.points else None
        posts = np.array(self.goalposts)
        low, high = self.stated_treatment(posts).apply(posts).tolist()
        return (low, high) if self.kind == "positive" else (0.0, high - low)

    @property
    def is_treated(self) -> bool:
        return bool(self.goalposts or self.winsorize) or not np.isnan(self.log_origin)

    def stated_treatment(self, values: Floats) -> Treatment:
        """The bounds and the log that the spec asks for, on these values."""
        floor, cap = self.goalposts or (np.nan, np.nan)
        if self.winsorize:
            floor, cap = np.quantile(values, [self.winsorize, 1 - self.winsorize]).tolist()
        lowest = values.min() if np.isnan(floor) else floor
        return Treatment(floor, cap, self.log_origin, np.nan if np.isnan(self.log_origin) else float(lowest))

    def measure(self, values: Floats) -> Floats:
        """The figures to orient: the treated values, their points, or their distance from the interval."""
        if self.points:
            return np.interp(values, *self.points)
        if self.kind == "interval":
            return np.asarray(np.abs(values - np.clip(values, self.low, self.high)))
        return self.treatment.apply(values) if self.treatment else values


@dataclass(frozen=True)
class Orientation:
    """How each of p indicators is turned.

    `anchors` holds the maximum of a negative indicator (0 unless it is reflected), the largest distance of
    an interval, and otherwise NaN. `flat` marks indicators whose oriented values differ by rounding error
    at most.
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
            elif kind == "positive" or self.directions[j].points:
                out[:] = column
            elif kind == "reciprocal":
                np.divide(1.0, column, out=out)
            else:
                np.subtract(self.anchors[j], column, out=out)

        return fill_columns(values.shape, fill)


def fit_orientation(values: Floats, directions: Sequence[Direction], skew: str = "keep") -> Orientation:
    """Fit each indicator's treatment and anchor to (n, p) values. `skew` is the spec's key."""
    lowest, highest = column_extremes(values)
    magnitude = np.maximum(np.abs(lowest), np.abs(highest))
    fitted = list(directions)
    for j, direction in enumerate(directions):
        if direction.points:
            lowest[j], highest[j], magnitude[j] = 0.0, 100.0, 100.0
            continue
        if direction.is_treated:
            fitted[j] = replace(direction, treatment=direction.stated_treatment(values[:, j]))
        elif skew != "keep" and direction.kind in ("positive", "negative"):
            fitted[j] = replace(direction, treatment=fit_treatment(values[:, j], count_ties=skew == "treat"))
        if direction.kind == "interval" or fitted[j].treatment:
            measured = fitted[j].measure(
                np.array(direction.goalposts) if direction.goalposts else values[:, j]
            )
            lowest[j], highest[j] = measured.min(), measured.max()
        if fitted[j].treatment:
            magnitude[j] = max(abs(lowest[j]), abs(highest[j]))
    anchored = [each.kind in ("negative", "interval") and not each.points for each in directions]
    # 6.9 and 7.1 are equally far from 7, though not in binary: scaling would magnify the difference.
    flat = highest - lowest <= np.maximum(4 * EPSILON * magnitude, _LEAST_RANGE)
    anchors = np.where([each.is_reflected for each in directions], highest, 0.0)
    return Orientation(tuple(fitted), np.where(anchored, anchors, np.nan), flat)
