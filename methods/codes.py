"""Numbers that stand for no value, such as −9 and 999."""

import re
from itertools import takewhile

import numpy as np
from scipy import special

from eigenrank.methods.arrays import Floats, Integers

_CODE = re.compile(r"-[1-9]|-77|-88|-?(?:9+[6-9]|7{3,}|8{3,}|99+\.9+)")
_FEWEST_OTHERS = 10
_FEWEST_DISTINCT = 4
# A tail is judged by this many of its outermost distinct values.
_TAIL = 10
# A value is too frequent if the tail would give that many of it with less than this probability.
_CHANCE = 1e-4


def looks_like_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.12g}"))


def is_ordinary(code: float) -> bool:
    """Whether a number that looks like a code is also an everyday value, such as −5, 97 or 99."""
    return -10 < code < 100


def find_codes(values: Floats, counts: Integers) -> list[float]:
    """The missing-value codes among a column's sorted, distinct `values`, which occur `counts` times.

    A code is written like one, lies apart from the other values, and is more frequent than their tail allows.
    """
    low, high = (len(list(takewhile(looks_like_code, side))) for side in (values, values[::-1]))
    others = slice(low, len(values) - high)
    if len(values[others]) < _FEWEST_DISTINCT or counts[others].sum() < _FEWEST_OTHERS:
        return []
    below = _codes_beyond(-values[: others.stop][::-1], counts[: others.stop][::-1], low)
    # Among prices such as 19 and 49, 99 is just another price.
    are_prices = np.mean([f"{each:.12g}".endswith("9") for each in values[others][-_TAIL:]]) >= 0.5
    above = _codes_beyond(values[low:], counts[low:], 0 if are_prices else high)
    return [*(-below[::-1]).tolist(), *above.tolist()]


def _codes_beyond(rising: Floats, counts: Integers, candidates: int) -> Floats:
    """The codes among the last few values, the `candidates`.

    They begin at the first candidate that lies apart, provided that it or one beside it is too frequent.
    """
    for k in range(len(rising) - candidates, len(rising)):
        value, edge, step = rising[k], rising[k - 1], min(np.diff(rising[:k]).min(), 1.0)
        # A code of one digit is told by its sign alone, which sets it apart even from 0.
        has_own_sign = edge <= 0 < value and value - edge > step
        # Percentages are often 97 or 99, so a code must be twice the size of any other value.
        is_far = value > max(9, 2 * edge) and value - edge >= (edge - rising[0]) / 2
        if has_own_sign or is_far:
            tail = rising[:k][-_TAIL:]
            expected = counts[k - 3 : k].mean() * step * _tail_density(tail - tail[0], rising[k:] - edge)
            # One 98 is no proof, but many a 99 beside it is.
            is_beside = rising[k:] - value < value - edge
            if (special.gammainc(counts[k:], expected)[is_beside] < _CHANCE).any():
                return rising[k:]
    return rising[:0]


def _tail_density(excesses: Floats, gaps: Floats) -> Floats:
    """The probability density of a value at each of these distances beyond the tail.

    The tail is taken to be exponential, with a scale that is known only from the `excesses` in it.
    """
    total, k = excesses.sum(), len(excesses) - 1
    return np.asarray(k / total * (total / (total + gaps)) ** (k + 1))
