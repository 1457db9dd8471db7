"""What is unusual within one indicator: boxplot fences, and values that look like a slipped decimal."""

import math
from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Floats, Integers

USUAL_REACH = 1.5
FAR_REACH = 3.0
_FEW_VALUES = 5
# Kelly's skewness, from the 10th, 50th and 90th percentile, so that outliers cannot cause it.
_RIGHT_SKEW = 0.1
_SLIPS = (10.0, 100.0, 1000.0)
# An entity's other periods confirm a slip when the corrected value is within this factor of them.
_CONFIRMATION = 1.5
_LEAP_CHANCE = 0.005
# With a median change of this share, a fall of 90% is over four deviations.
_STEADY = 0.14


@dataclass(frozen=True)
class Interval:
    low: float
    high: float

    def outside(self, values: Floats) -> Integers:
        return np.flatnonzero((values < self.low) | (values > self.high))


@dataclass(frozen=True)
class Box:
    """One indicator's quartiles.

    `log_origin` lies below all of its values. `symmetry_origin` is as much lower again as makes the
    logged values symmetric: a plain log gives anything that runs down to zero a long left tail.
    """

    q1: float
    median: float
    q3: float
    right_skewed: bool
    log_origin: float
    symmetry_origin: float

    def fences(self, reach: float) -> Interval:
        width = reach * (self.q3 - self.q1)
        return Interval(self.q1 - width, self.q3 + width)

    def log_fences(self, reach: float) -> Interval:
        """The fences of log(value − log_origin), in the indicator's own units."""
        low, high = self.q1 - self.log_origin, self.q3 - self.log_origin
        factor = math.exp(min(reach * math.log(high / low), 300.0))
        return Interval(self.log_origin + low / factor, self.log_origin + high * factor)

    def far_fences(self) -> Interval:
        """Outside these, a value is beyond 3 IQR, and still so after a log if right-skewed."""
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
class Typo:
    """A row whose value would be ordinary if multiplied by any of `corrections`, the best first.

    One that is not `striking` could well be chance, and counts only if other periods confirm it.
    """

    row: int
    value: float
    corrections: tuple[float, ...]
    striking: bool

    def confirmed_by(self, usual: float) -> float | None:
        """The correction that brings the value to the entity's usual one, if any does."""
        for correction in self.corrections:
            if usual and 1 / _CONFIRMATION <= self.value * correction / usual <= _CONFIRMATION:
                return correction
        return None


@dataclass(frozen=True)
class Inspection:
    box: Box
    outliers: Integers
    typos: list[Typo]


def inspect(values: Floats) -> Inspection | None:
    """Screen (n,) values, ignoring NaN. None if their IQR is 0 or they take at most five values."""
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    box = _fit_box(ordered)
    if box is None:
        return None
    fences = box.far_fences()
    any_outside = ordered[0] < fences.low or ordered[-1] > fences.high
    outliers = fences.outside(values) if any_outside else np.empty(0, dtype=np.intp)
    return Inspection(box, outliers, _find_typos(values, ordered, box))


def is_steady(values: Floats, other_periods: Floats) -> bool:
    """Whether (n,) values are so near their (k, n) others that a fall to a tenth cannot be chance."""
    known = np.isfinite(values + other_periods) & (other_periods != 0)
    changes = np.abs((values - other_periods)[known] / other_periods[known])
    return bool(len(changes) and np.median(changes) < _STEADY)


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
        return Box(
            q1, median, q3, True, log_origin, min(log_origin, median - above / (above - below) * below)
        )
    return Box(q1, median, q3, False, log_origin, log_origin)


def _quantile(ordered: Floats, share: float) -> float:
    below, fraction = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(below) : int(below) + 2].tolist()
    return float(low + fraction * (high - low))


def _find_typos(values: Floats, ordered: Floats, box: Box) -> list[Typo]:
    """Far values that a factor of two separates from the rest, and a power of ten brings back."""
    far = box.fences(FAR_REACH)
    below = np.searchsorted(ordered, far.low)
    above = np.searchsorted(ordered, far.high, "right")
    lowest = striking_below = max(_leaps(ordered[::-1], int(below)), default=float(ordered[0]))
    highest = min(_leaps(ordered, len(ordered) - int(above)), default=float(ordered[-1]))
    if ordered[0] > 0:
        # A value typed too small may stand out only once logged.
        for edge in _leaps(ordered[::-1], int(np.searchsorted(ordered, box.log_fences(FAR_REACH).low))):
            lowest = max(lowest, edge)
            if _improbable_leap(ordered, edge):
                striking_below = max(striking_below, edge)
    if (lowest, highest) == (ordered[0], ordered[-1]):
        return []

    usual = box.fences(USUAL_REACH)
    low = min(lowest, usual.low)
    high = max(highest, usual.high)
    typical = box.median or box.q3 or box.q1
    typos = []
    for row in Interval(lowest, highest).outside(values):
        value = float(values[row])
        too_small = abs(value) < abs(highest if value > highest else lowest)
        corrections = [slip if too_small else 1 / slip for slip in _SLIPS]
        if fitting := [factor for factor in corrections if low <= value * factor <= high]:
            fitting.sort(key=lambda factor: abs(math.log(abs(value * factor / typical))))
            typos.append(Typo(int(row), value, tuple(fitting), not striking_below <= value <= highest))
    return typos


def _leaps(outward: Floats, far_count: int) -> list[float]:
    """The values from which the next, one of the final `far_count`, is a factor of two away."""
    if not far_count:
        return []
    inner, outer = outward[-far_count - 1 : -1], outward[-far_count:]
    larger, smaller = np.maximum(np.abs(inner), np.abs(outer)), np.minimum(np.abs(inner), np.abs(outer))
    edges: list[float] = inner[(np.sign(inner) * np.sign(outer) > 0) & (larger >= 2 * smaller)].tolist()
    return edges


def _improbable_leap(ordered: Floats, edge: float) -> bool:
    """Whether the leap down from `edge` is unlikely, given how the rest thin out towards zero.

    With F(x) ∝ xᵃ in the lower tail, the k-th smallest value is under 1/r of the next with chance
    r^(−ak). Hill's estimator gives a, and 1/k² shares one allowance among the leaps that may be tried.
    """
    k = int(np.searchsorted(ordered, edge))
    tail = np.log(ordered[k : k + max(len(ordered) // 4, 10)])
    inverse_exponent = float((tail[-1] - tail[:-1]).mean())
    leap = math.log(edge) - math.log(ordered[k - 1])
    return k * leap > inverse_exponent * math.log(k**2 / _LEAP_CHANCE)
