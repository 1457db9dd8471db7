"""Put indicators on one scale. Every scaling is (value − centre) / spread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenrank.methods.arrays import Flags, Floats
from eigenrank.methods.moments import Moments

# These make each deviation estimate the standard deviation of normal data.
_MEDIAN_DEVIATION_FACTOR = 1.482602218505602
_MEAN_DEVIATION_FACTOR = 1.2533141373155003


@dataclass(frozen=True)
class Scaler:
    """The (..., p) centre and spread of each indicator. A constant indicator has spread 1.

    Under a cap, `bounds` are the lowest and the highest that each scaled value may be.
    """

    centre: Floats
    spread: Floats
    bounds: tuple[Floats, Floats] | None = None

    def scale(self, values: Floats, j: int) -> Floats:
        """(..., n) scaled values of indicator j."""
        scaled = (values - self.centre[..., j, None]) / self.spread[..., j, None]
        return np.clip(scaled, *(each[..., j, None] for each in self.bounds)) if self.bounds else scaled

    def apply(self, values: Floats) -> Floats:
        """Scale (..., p) values, with one for each indicator."""
        scaled = (values - self.centre) / self.spread
        return np.clip(scaled, *self.bounds, out=scaled) if self.bounds else scaled


def _zscore(moments: Moments) -> Scaler:
    return Scaler(moments.mean, moments.deviation)


def _minmax(moments: Moments) -> Scaler:
    lowest, highest = moments.extremes
    return Scaler(lowest, highest - lowest)


def _minmax100(moments: Moments) -> Scaler:
    scaler = _minmax(moments)
    return Scaler(scaler.centre, scaler.spread / 100)


def _robust(moments: Moments) -> Scaler:
    centre, spread = np.empty(moments.varies.shape), np.empty(moments.varies.shape)
    for j in range(moments.varies.shape[-1]):
        values = moments.column(j)
        centre[..., j] = median(values)
        deviations = np.abs(values - centre[..., j, None])
        middle = median(deviations)
        mean = deviations.mean(axis=-1)
        # The MAD is zero, or rounding error, once half of the values are the same.
        spread[..., j] = np.where(
            middle > 1e-12 * mean, _MEDIAN_DEVIATION_FACTOR * middle, _MEAN_DEVIATION_FACTOR * mean
        )
    return Scaler(centre, spread)


def median(values: Floats) -> Floats:
    """The median along the last axis.

    It partitions at one place, which NumPy vectorizes. `np.median` uses several, and is five times as slow.
    """
    count = values.shape[-1]
    parted = np.partition(values, count // 2, axis=-1)
    middle: Floats = (parted[..., : (count + 1) // 2].max(axis=-1) + parted[..., count // 2]) / 2
    return middle


def _vector(moments: Moments) -> Scaler:
    length = np.hypot(np.sqrt(moments.count) * moments.mean, np.sqrt(moments.count - 1) * moments.deviation)
    return Scaler(np.zeros_like(length), length)


def _none(moments: Moments) -> Scaler:
    return Scaler(np.zeros(moments.varies.shape), np.ones(moments.varies.shape))


SCALINGS: dict[str, Callable[[Moments], Scaler]] = {
    "zscore": _zscore,
    "minmax": _minmax,
    "minmax100": _minmax100,
    "robust": _robust,
    "vector": _vector,
    "none": _none,
}


def fit_scaler(
    moments: Moments, scaling: str, goalposts: Sequence[tuple[float, float] | None] = ()
) -> Scaler:
    """Fit the named scaling.

    Under min-max, a column's `goalposts` stand in for its extremes.
    """
    scaler = SCALINGS[scaling](moments)
    centre, spread = scaler.centre, np.where(moments.varies, scaler.spread, 1.0)
    if scaling.startswith("minmax") and any(goalposts):
        low, high = np.array([each or (np.nan, np.nan) for each in goalposts]).T
        centre = np.where(np.isnan(low), centre, low)
        spread = np.where(np.isnan(low), spread, (high - low) / top_of(scaling))
    return Scaler(centre, spread)


def with_cap(scaler: Scaler, moments: Moments, cap: float, is_free: Flags) -> Scaler:
    """The scaler, holding each indicator that `is_free` within `cap` standard deviations of its mean."""
    reach = np.where(is_free & moments.varies, cap * moments.deviation, np.inf)
    return replace(scaler, bounds=(scaler.apply(moments.mean - reach), scaler.apply(moments.mean + reach)))


def top_of(scaling: str) -> float:
    """The scaled value of the best entity under this min-max scaling."""
    return 100.0 if scaling == "minmax100" else 1.0
