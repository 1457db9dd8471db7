"""What is unusual within one indicator: its boxplot and fences."""

import math
from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers

USUAL_REACH = 1.5
FAR_REACH = 3.0
_FEW_VALUES = 5
_CLEAR_GAP = 1.5
# Kelly's skewness, from the 10th, 50th and 90th percentile, so that outliers cannot cause it.
_RIGHT_SKEW = 0.1


@dataclass(frozen=True)
class Interval:
    low: float
    high: float

    def outside(self, values: Floats) -> Integers:
        return np.flatnonzero((values < self.low) | (values > self.high))


@dataclass(frozen=True)
class Box:
    """One indicator's quartiles, with the origins of its logs.

    `log_origin` lies below all of its values. `symmetry_origin` may be lower still, by as much as makes the
    logged values symmetric: a plain log gives a long left tail to anything that runs down to zero.
    """

    q1: float
    median: float
    q3: float
    right_skewed: bool
    log_origin: float
    symmetry_origin: float

    def fences(self, reach: float) -> Interval:
        """The interval that reaches `reach` IQRs beyond the quartiles."""
        width = reach * (self.q3 - self.q1)
        return Interval(self.q1 - width, self.q3 + width)

    def log_fences(self, reach: float) -> Interval:
        """The fences of log(value − log_origin), in the indicator's own units."""
        low, high = self.q1 - self.log_origin, self.q3 - self.log_origin
        factor = math.exp(min(reach * math.log(high / low), 300.0))
        return Interval(self.log_origin + low / factor, self.log_origin + high * factor)

    def far_fences(self) -> Interval:
        """The fences of far outliers: 3 IQRs beyond the quartiles, and after a log too if right-skewed."""
        plain = self.fences(FAR_REACH)
        if not self.right_skewed:
            return plain
        logged = self.log_fences(FAR_REACH)
        return Interval(min(plain.low, logged.low), max(plain.high, logged.high))

    def symmetrize(self, values: Floats, out: Floats) -> None:
        """Write the values, logged if right-skewed, as distances from the median in IQRs."""
        if self.right_skewed:
            q1, median, q3 = (math.log(q - self.symmetry_origin) for q in (self.q1, self.median, self.q3))
            values = np.log(np.subtract(values, self.symmetry_origin, out=out), out=out)
        else:
            q1, median, q3 = self.q1, self.median, self.q3
        np.divide(np.subtract(values, median, out=out), q3 - q1, out=out)


@dataclass(frozen=True)
class Inspection:
    """An indicator's box, the rows of its far values, and its values in order."""

    box: Box
    outliers: Integers
    ordered: Floats

    def apart(self, far: Floats) -> Flags:
        """Which of these far values are separated from the indicator's other values by a clear gap."""
        if not len(far):
            return np.zeros(0, dtype=bool)
        fences = self.box.far_fences()
        ends = (
            np.searchsorted(self.ordered, fences.low),
            np.searchsorted(self.ordered, fences.high, "right") - 1,
        )
        values = np.append(self.ordered[list(ends)], far)
        self.box.symmetrize(values, values)
        return stand_apart(np.abs(values[2:]), np.abs(values[:2]).max())


def stand_apart(distances: Floats, farthest_other: float) -> Flags:
    """Which outliers lie beyond a clear gap. The others only continue the tail, as in most real data."""
    steps = np.sort(np.append(distances, farthest_other))
    nearest: float = steps[1:][steps[1:] >= _CLEAR_GAP * steps[:-1]].min(initial=np.inf)
    return distances >= nearest


def inspect(values: Floats) -> Inspection | None:
    """The box and the far outliers of (n,) values, ignoring NaN.

    It is None if their IQR is 0, or they have at most five distinct values.
    """
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    box = _fit_box(ordered)
    if box is None:
        return None
    fences = box.far_fences()
    any_outside = ordered[0] < fences.low or ordered[-1] > fences.high
    outliers = fences.outside(values) if any_outside else np.empty(0, dtype=np.intp)
    return Inspection(box, outliers, ordered)


def _fit_box(ordered: Floats) -> Box | None:
    if np.count_nonzero(ordered[1:] != ordered[:-1]) < _FEW_VALUES:
        return None
    p10, q1, median, q3, p90 = (_quantile(ordered, share) for share in (0.1, 0.25, 0.5, 0.75, 0.9))
    if q3 - q1 <= 1e-13 * abs(median):
        return None
    lowest = float(ordered[0])
    # The margin keeps zeros from becoming outliers themselves once logged.
    log_origin = 0.0 if lowest > 0 else lowest - (q3 - lowest) / 4
    above, below = p90 - median, median - p10
    if above - below > _RIGHT_SKEW * (above + below) and q3 - q1 > 1e-9 * (q3 - log_origin):
        symmetry_origin = min(log_origin, median - above / (above - below) * below)
        return Box(q1, median, q3, True, log_origin, symmetry_origin)
    return Box(q1, median, q3, False, log_origin, log_origin)


def _quantile(ordered: Floats, share: float) -> float:
    below, fraction = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(below) : int(below) + 2].tolist()
    return float(low + fraction * (high - low))
