"""Control limits, and the smoothing that they must allow for."""

from itertools import accumulate

import numpy as np
from scipy import special

from eigenrank.methods.arrays import Floats
from eigenrank.methods.series.detectors import Detector

# The smoothed statistic remembers at most this multiple of its limit, so that the all-clear comes soon.
MEMORY = 4.0
_TAIL_ROWS = 50
_FEW_ROWS = 10


def smooth(raw: Floats, weight: float, usual: float, limit: float = np.inf, last: float = np.nan) -> Floats:
    """The exponentially weighted moving average of `raw`, going on from the level `last`.

    After a NaN it starts again from the `usual` value.
    """
    if weight == 1:
        return raw
    most = MEMORY * limit
    kept = 1 - weight

    def advance(level: float, weighted: float) -> float:
        return weighted + kept * (level if level <= most else most if level > most else usual)

    levels = accumulate((weight * raw).tolist(), advance, initial=last)
    return np.fromiter(levels, np.float64, len(raw) + 1)[1:]


def soften(raw: Floats, knee: float) -> Floats:
    """The statistic, made logarithmic above the knee so that one transient makes no long episode."""
    return np.minimum(raw, knee) + knee * np.log(np.maximum(raw / knee, 1.0)) if knee < np.inf else raw


def held_out_limit(raw: Floats, weight: float, rate: float) -> float:
    """An upper quantile of the smoothed statistic, with an exponential tail beyond its highest values.

    The rate is lowered by a standard error of its estimate, since later rows are never calmer than these.
    """
    smoothed = smooth(raw, weight, float(raw.mean()))
    expected = len(raw) * rate
    expected /= 1 + 1 / np.sqrt(max(expected * weight, 1.0))
    count = int(max(expected, min(_TAIL_ROWS, len(raw) / 10), 1))
    highest = np.partition(smoothed, -count - 1)[-count - 1 :]
    excess = highest[1:] - highest[0]
    # Capped where an exponential tail hardly reaches, so that one upset does not stretch it.
    tail = highest[0] + np.minimum(excess, 6 * np.median(excess)).mean() * np.log(count / expected)
    return float(max(tail, np.quantile(smoothed, 1 - expected / len(raw)) if expected >= _FEW_ROWS else 0.0))


def theory_limits(detector: Detector, n: int, weights: Floats, rate: float) -> Floats:
    """The three limits for independent normal rows: from F for each T², and Jackson–Mudholkar for SPE."""
    k = detector.loadings.shape[1]
    rest = detector.eigenvalues[k:]
    limits: list[float] = []
    for dimensions, weight in zip((k, 0, detector.whitening.shape[1]), weights.tolist(), strict=True):
        scale = (n * n - 1) / (n * (n - dimensions))
        mean, variance = (
            (scale * dimensions, 2 * scale**2 * dimensions) if dimensions else (rest.sum(), 2 * rest @ rest)
        )
        if weight < 1 or not variance:
            limits.append(_scaled_chi_square(mean, variance * weight / (2 - weight), rate))
        elif dimensions:
            limits.append(float(mean * special.fdtri(dimensions, n - dimensions, 1 - rate)))
        else:
            limits.append(_jackson_mudholkar(rest, rate))
    return np.array(limits)


def _scaled_chi_square(mean: float, variance: float, rate: float) -> float:
    """The upper quantile of the multiple of a χ² that has these moments."""
    if variance > 0:
        return float(variance / (2 * mean) * special.chdtri(2 * mean**2 / variance, rate))
    return mean


def _jackson_mudholkar(eigenvalues: Floats, rate: float) -> float:
    first, second, third = (float((eigenvalues**power).sum()) for power in (1, 2, 3))
    h = 1 - 2 * first * third / (3 * second**2)
    if h < 0.01:
        return _scaled_chi_square(first, 2 * second, rate)
    inner = special.ndtri(1 - rate) * h * np.sqrt(2 * second) / first + 1 + second * h * (h - 1) / first**2
    return float(first * inner ** (1 / h))
