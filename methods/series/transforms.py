"""Make series stationary: the transforms, the tests for a unit root, and the choice that rests on them."""

import warnings

import numpy as np
from scipy import special
from scipy.sparse.csgraph import connected_components

from eigenrank.methods.arrays import Floats, Integers, reciprocal_or_zero

# Whether logs are taken, and then how many differences. They are in the order of FRED-MD's codes, 1 to 7.
TRANSFORMS = {
    "none": (False, 0),
    "difference": (False, 1),
    "second_difference": (False, 2),
    "log": (True, 0),
    "log_difference": (True, 1),
    "log_second_difference": (True, 2),
    "growth_difference": (False, 1),
}
_SIGNIFICANCE = 0.05
_CLEARLY = 0.01
_SEASONAL = 1e-6
_MOST_TESTED = 5_000
# Two series that are so correlated share about half of their variance.
_AKIN = 0.7
_LEAST_SHARED_ROWS = 24


def transformed(values: Floats, name: str) -> Floats:
    logged, differences = TRANSFORMS[name]
    if name == "growth_difference":
        before = np.append(np.nan, values[:-1])
        values = values / np.where(before == 0, np.nan, before) - 1
    return np.diff(np.log(values) if logged else values, differences, prepend=[np.nan] * differences)


def unit_root_p(values: Floats) -> float:
    """The augmented Dickey–Fuller test's p-value: small for a stationary series."""
    from statsmodels.tsa.stattools import adfuller

    known = values[np.isfinite(values)][-_MOST_TESTED:]
    if np.ptp(known) <= 1e-10 * np.abs(known).max():
        return 0.0
    with warnings.catch_warnings(action="ignore"):
        return float(np.nan_to_num(adfuller((known - known.mean()) / known.std(), autolag="AIC")[1], nan=1.0))


def _drifts(values: Floats) -> bool:
    """Whether the KPSS test, which presumes a series to be stationary, finds clearly that it is not."""
    from statsmodels.tsa.stattools import kpss

    known = values[np.isfinite(values)][-_MOST_TESTED:]
    # It warns whenever its p-value is beyond its table.
    with warnings.catch_warnings(action="ignore"):
        test = kpss(known / known.std(), nlags=int(np.cbrt(len(known))), result_object=True)
    return bool(test.pvalue <= _CLEARLY)


def _persists(values: Floats) -> bool:
    """Whether a difference would lower the series' variance, as it does beyond an autocorrelation of 0.5."""
    known = values[np.isfinite(values)]
    return bool(np.diff(known).var() < known.var())


def may_wander(values: Floats, p: float) -> bool:
    """Whether a series whose `unit_root_p` is `p` gives cause to doubt that it is stationary.

    That test often fails on a short series of mere noise, so the series must also persist or drift.
    """
    return p >= _SIGNIFICANCE and (_persists(values) or _drifts(values))


def seasonal_pattern(values: Floats, seasons: Integers) -> Floats:
    """For each row, how far its season's mean is from the whole mean; 0 unless an F test is sure of it."""
    known = np.isfinite(values)
    centred = values[known] - values[known].mean()
    counts = np.bincount(seasons[known], minlength=seasons.max() + 1)
    pattern = (np.bincount(seasons[known], centred, len(counts)) / np.maximum(counts, 1))[seasons]
    k, between = np.count_nonzero(counts), float(pattern[known] @ pattern[known])
    if k < 2 or len(centred) < 3 * k:
        return np.zeros(len(values))
    ratio = between / (k - 1) / np.maximum((centred @ centred - between) / (len(centred) - k), 1e-300)
    is_seasonal = special.fdtrc(k - 1, len(centred) - k, ratio) < _SEASONAL
    return np.asarray(pattern) if is_seasonal else np.zeros(len(values))


def kinds(levels: Floats, seasons: Integers) -> list[Integers]:
    """The columns of (n, p) levels, in groups of one kind.

    Two series are of one kind if both their levels and their changes move together. So are the ends of a
    chain of such pairs, like the shortest and the longest rate of a yield curve.
    """
    changes = np.column_stack([_adjusted(level, "difference", seasons) for level in levels.T])
    correlations = [_correlations_where_shared(each) for each in (levels, changes)]
    count, labels = connected_components(np.minimum.reduce(correlations) > _AKIN, directed=False)
    return [np.flatnonzero(labels == label) for label in range(count)]


def _correlations_where_shared(values: Floats) -> Floats:
    """Each pair's correlation about its means in the rows that have both; 0 if those rows are few."""
    known = np.isfinite(values).astype(np.float64)
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    counts, sums = known.T @ known, centred.T @ known
    products = counts * (centred.T @ centred) - sums * sums.T
    spreads = np.sqrt(np.maximum(counts * (np.square(centred).T @ known) - sums**2, 0))
    related = np.where(counts >= _LEAST_SHARED_ROWS, products * reciprocal_or_zero(spreads * spreads.T), 0.0)
    return np.asarray(related)


def choose_transform(levels: Floats, seasons: Integers) -> str:
    """The one transform for (n, m) series of one kind.

    A difference too few makes a spurious factor, so they are differenced unless most are clearly stationary.
    A second difference would give a false lead, so it needs evidence that the changes of most still wander.
    """
    prefix = "log_" if _suit_logs(levels, seasons) else ""
    # High peaks can pass for a return to the mean, so a series that suits logs must pass in logs too.
    scales = (levels, np.log(levels)) if prefix else (levels,)
    if all(np.mean([unit_root_p(level) < _CLEARLY for level in each.T]) > 0.5 for each in scales):
        return "none"
    changes = (_changes(level, f"{prefix}difference", seasons) for level in levels.T)
    wander = [_persists(each) and unit_root_p(each) >= _CLEARLY and _drifts(each) for each in changes]
    return f"{prefix}second_difference" if np.mean(wander) > 0.5 else f"{prefix}difference"


def _suit_logs(levels: Floats, seasons: Integers) -> bool:
    """Whether (n, m) series are all positive, and either most have a trend or all stay well above zero."""
    lowest, highest = np.nanmin(levels, axis=0), np.nanmax(levels, axis=0)
    if lowest.min() <= 0:
        return False
    growths = [_changes(level, "log_difference", seasons) for level in levels.T]
    have_trend = [abs(each.mean()) * np.sqrt(len(each)) > 2 * each.std() for each in growths]
    # The log of a rate that comes near zero would swing wildly there.
    return bool(np.mean(have_trend) > 0.5 or (lowest > highest / 10).all())


def _changes(level: Floats, transform: str, seasons: Integers) -> Floats:
    """The seasonally adjusted changes from each known value to the next."""
    known = np.isfinite(level)
    return _adjusted(level[known], transform, seasons[known])[1:]


def _adjusted(level: Floats, transform: str, seasons: Integers) -> Floats:
    """The transformed series, without its seasonal pattern."""
    values = transformed(level, transform)
    return values - seasonal_pattern(values, seasons)
