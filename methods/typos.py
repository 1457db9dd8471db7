"""Values that look like a slipped decimal or an extra zero."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from eigenrank.methods.arrays import Floats
from eigenrank.methods.boxplot import FAR_REACH, USUAL_REACH, Box, Interval

_SLIPS = (10.0, 100.0, 1000.0)
# An entity's other periods confirm a slip when the corrected value is within this factor of them.
_CONFIRMATION = 1.5
# A value that is striking in its own period needs less: only that the correction is the nearest power of ten.
_LOOSE_CONFIRMATION = math.sqrt(10)
# A leap is striking if the indicator's own tail, and the value's last digit, make it less likely than this.
_LEAP_CHANCE = 0.005
# A typed number has no more significant digits than this.
_MOST_DIGITS = 9
# With a median change of this share, a fall of 90% is over four deviations.
_STEADY = 0.14


@dataclass(frozen=True)
class Typo:
    """A value that would be ordinary if multiplied by any of `corrections`, of which the best is first.

    One that is not `striking` could well be chance, and counts only if other periods confirm it.
    """

    row: int
    value: float
    corrections: tuple[float, ...]
    striking: bool

    def is_usual(self, other_periods: Floats) -> bool:
        """Whether the entity has had a value of this size in another period."""
        return bool((np.abs(other_periods - self.value) <= np.abs(other_periods + self.value) / 2).any())

    def confirmed_by(self, usual: float) -> float | None:
        """The correction that brings the value to the entity's usual one, if any does."""
        factor = _LOOSE_CONFIRMATION if self.striking else _CONFIRMATION
        for correction in self.corrections:
            if usual and 1 / factor <= self.value * correction / usual <= factor:
                return correction
        return None


def is_steady(values: Floats, other_periods: Floats) -> bool:
    """Whether (n,) values are so near their (k, n) other periods that a tenfold fall cannot be chance."""
    known = np.isfinite(values + other_periods) & (other_periods != 0)
    changes = np.abs((values - other_periods)[known] / other_periods[known])
    return bool(len(changes) and np.median(changes) < _STEADY)


def may_have_typos(values: Floats) -> bool:
    """A quick test before sorting: whether only a few values lie within a factor of two of an extreme."""
    ends = (np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan))
    near = (values < max(ends[0] / 2, ends[0] * 2), values > min(ends[1] / 2, ends[1] * 2))
    return bool(min(map(np.count_nonzero, near)) <= _most_typos(len(values)))


def _most_typos(count: int) -> int:
    return 2 + count // 500


def find_typos(values: Floats, ordered: Floats, box: Box) -> list[Typo]:
    """The few far values that a factor of two separates from the rest, and a power of ten brings back."""
    far = box.fences(FAR_REACH)
    # A value typed too small may stand out only once logged.
    floor = max(far.low, box.log_fences(FAR_REACH).low) if ordered[0] > 0 else far.low
    below, low_chance = _leap(ordered[::-1], int(np.searchsorted(ordered, floor)))
    above, high_chance = _leap(ordered, len(ordered) - int(np.searchsorted(ordered, far.high, "right")))
    if not below and not above:
        return []
    rest = ordered[below : len(ordered) - above]
    usual = box.fences(USUAL_REACH)
    low, high = min(rest[0], usual.low), max(rest[-1], usual.high)
    typical = box.median or box.q3 or box.q1
    decimals = max(map(_decimals, rest[:: len(rest) // 200 + 1].tolist()))
    typos = []
    for row in Interval(rest[0], rest[-1]).outside(values):
        value = float(values[row])
        edge, chance = (rest[-1], high_chance) if value > rest[-1] else (rest[0], low_chance)
        corrections = [slip if abs(value) < abs(edge) else 1 / slip for slip in _SLIPS]
        fitting = [
            each for each in corrections if low <= value * each <= high and _is_typed(value, each, decimals)
        ]
        if fitting:
            fitting.sort(key=lambda factor: abs(math.log(abs(value * factor / typical))))
            chance *= _digit_chance(value, fitting[0], decimals)
            typos.append(Typo(int(row), value, tuple(fitting), chance < _LEAP_CHANCE))
    return typos


def _leap(outward: Floats, far_count: int) -> tuple[int, float]:
    """How many of the last values lie beyond a leap by a factor of two, and the chance of so wide a leap.

    More than a few are a cluster, and no slips. In a power-law tail, k times the k-th gap between the logs is
    exponential. Hill's estimator gives its mean, and k² shares one allowance among the leaps that are tried.
    """
    for k in range(min(far_count, _most_typos(len(outward))), 0, -1):
        inner, outer = outward[-k - 1 : len(outward) - k + 1].tolist()
        if inner * outer > 0 and (leap := abs(math.log(outer / inner))) >= math.log(2):
            tail = outward[:-k][-max(len(outward) // 4, 10) :]
            logs = np.log(np.abs(tail[np.sign(tail) == np.sign(inner)]))
            excess = np.abs(logs - logs[0]).sum()
            return k, k**2 * float(excess / (excess + k * leap)) ** (len(logs) - 1)
    return 0, 1.0


def _decimals(value: float) -> float:
    """How many decimals a number has: −2 for 1,200, and infinity if it is too long to be typed."""
    mantissa, _, exponent = f"{abs(value):.{_MOST_DIGITS + 3}e}".partition("e")
    digits = len(mantissa.replace(".", "").rstrip("0"))
    if digits > _MOST_DIGITS:
        return math.inf
    return digits - 1 - int(exponent) if digits else -math.inf


def _is_typed(value: float, correction: float, decimals: float) -> bool:
    """Whether the value could have been typed: it is no quotient, and corrected has no unusual decimals."""
    if math.isinf(_decimals(value)):
        return math.isinf(decimals) and not _is_quotient(value)
    return _decimals(value * correction) <= decimals


def _is_quotient(value: float) -> bool:
    """Whether the value is a ratio of two whole numbers too small to match all of its digits by chance."""
    near = Fraction(value).limit_denominator(100_000)
    return abs(near.numerator) * near.denominator < 1e11 and math.isclose(near, value, rel_tol=1e-14)


def _digit_chance(value: float, correction: float, decimals: float) -> float:
    """A factor for how likely a real value is to have such digits.

    One real value in ten ends in a zero, and few have extra decimals. A value too long to type is likelier
    real.
    """
    if math.isinf(own := _decimals(value)):
        return 10.0
    return 0.1 if correction < 1 or own > decimals else 1.0
