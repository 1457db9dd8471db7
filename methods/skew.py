"""Bounds and logs for an indicator's values, and COINr's rule for choosing them when it is skewed."""

from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Floats, continued_log

_MOST_SKEW = 2.0
_MOST_KURTOSIS = 3.5
_MOST_POINTS = 5


@dataclass(frozen=True)
class Treatment:
    """How an indicator is treated: held within `floor` and `cap`, then logged. NaN means unused."""

    floor: float = np.nan
    cap: float = np.nan
    log_origin: float = np.nan
    lowest: float = np.nan

    def apply(self, values: Floats) -> Floats:
        values = self.bounded(values)
        if np.isnan(self.log_origin):
            return values
        return continued_log(values - self.log_origin, np.array(self.lowest - self.log_origin))

    def bounded(self, values: Floats) -> Floats:
        if np.isnan([self.floor, self.cap]).all():
            return values
        return np.fmin(np.fmax(values, self.floor), self.cap)


def fit_treatment(values: Floats, count_ties: bool) -> Treatment:
    """Choose the treatment of a skewed indicator by COINr's rule.

    Values on the skewed side are winsorized one by one, up to five points. If that is not enough, logs are
    taken instead. Without `count_ties`, tied points count as one.
    """
    distinct = np.unique(values)
    treatment = Treatment()
    low = high = 0
    while side := _skewed_side(treated := treatment.apply(values)):
        points = np.count_nonzero(treated != values) if count_ties else low + high
        if side < 0:
            low += 1
        else:
            high += 1
        # Winsorizing must not leave a constant.
        if points >= _MOST_POINTS or low + high > len(distinct) - 2:
            return Treatment(log_origin=distinct[0] - 0.01 * (distinct[-1] - distinct[0]), lowest=distinct[0])
        treatment = Treatment(distinct[low] if low else np.nan, distinct[-1 - high] if high else np.nan)
    return treatment


def _skewed_side(values: Floats) -> int:
    """The side of the long tail, +1 or −1; or 0, unless skewness and excess kurtosis are both too large.

    Both are defined as in Excel and SPSS.
    """
    n = len(values)
    width = np.ptp(values)
    if n < 4 or width <= 1e-13 * np.abs(values).max():
        return 0
    centred = (values - values.mean()) / width
    squares = centred**2
    second = squares.mean()
    third = (squares * centred).mean()
    fourth = (squares**2).mean()
    skewness = third / second**1.5 * np.sqrt(n * (n - 1)) / (n - 2)
    kurtosis = ((n + 1) * (fourth / second**2 - 3) + 6) * (n - 1) / ((n - 2) * (n - 3))
    return int(np.sign(skewness)) if abs(skewness) >= _MOST_SKEW and kurtosis >= _MOST_KURTOSIS else 0
