"""Common factors of economic series: make each stationary, then take PCA of the lag matrix."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import special

from eigenrank.methods import pca
from eigenrank.methods.arrays import Flags, Floats, Integers, reciprocal_or_zero
from eigenrank.methods.series.lagging import Lagging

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
SIGNIFICANCE = 0.05
# A difference too many costs a little noise, and one too few makes a spurious factor.
_CLEARLY = 0.01
_SEASONAL = 1e-6
_MOST_LEAD = 4
_MOST_TESTED = 5_000
_MOST_FACTORS = 20
# In interquartile ranges from the median, as McCracken and Ng have it.
_EXTREME = 10


@dataclass(frozen=True)
class DynamicFactors:
    """(m, k) factors of variance 1, and their (k, L + 1, p) correlations with each lagged series.

    `leads` are in rows, against the first factor's main series, and NaN if they are unclear.
    `ties` are the correlations there.
    """

    values: Floats
    loadings: Floats
    components: pca.Components
    leads: Floats
    ties: Floats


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


def seasonal_pattern(values: Floats, seasons: Integers) -> Floats:
    """Each row's seasonal mean, about the whole mean; zeros unless an F test leaves no doubt of it."""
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


def choose_transform(values: Floats, seasons: Integers) -> str:
    """The fewest differences that make it stationary; of logs, if it grows or stays well above zero."""
    known = values[np.isfinite(values)]
    if unit_root_p(known) < _CLEARLY:
        return "none"
    once, twice = "difference", "second_difference"
    if known.min() > 0:
        growth = np.diff(np.log(known))
        has_trend = abs(growth.mean()) * np.sqrt(len(growth)) > 2 * growth.std()
        # The log of a rate that comes near zero would swing wildly there.
        if has_trend or known.min() > known.max() / 10:
            once, twice = "log_difference", "log_second_difference"
    changes = transformed(known, once)
    changes -= seasonal_pattern(changes, seasons[np.isfinite(values)])
    return once if unit_root_p(changes) < _CLEARLY else twice


def extremes(values: Floats) -> Flags:
    """The values that would make a factor of their own."""
    lower, middle, upper = np.nanquantile(values, [0.25, 0.5, 0.75], axis=0)
    return np.asarray((np.abs(values - middle) > _EXTREME * (upper - lower)) & (upper > lower))


def bai_ng(values: Floats) -> int:
    """The number of factors, at least one, with the least of Bai and Ng's second criterion.

    Each correlation is of the rows that have both series, since filled gaps would make factors of their own.
    """
    eigenvalues = np.linalg.eigvalsh(_pairwise_correlations(values))[::-1]
    rows, columns = 1 / np.mean(1 / np.isfinite(values).sum(axis=0)), values.shape[1]
    shorter = min(rows, columns)
    counts = np.arange(1, max(min(_MOST_FACTORS, int(shorter) // 4), 1) + 1)
    left = np.maximum(np.abs(eigenvalues).sum() - np.cumsum(eigenvalues)[counts - 1], 1e-300)
    penalty = counts * (rows + columns) / (rows * columns) * np.log(shorter)
    return int(counts[np.argmin(np.log(left) + penalty)])


def _pairwise_correlations(values: Floats) -> Floats:
    known = np.isfinite(values).astype(np.float64)
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    squares = np.square(centred).T @ known
    return np.asarray(centred.T @ centred * reciprocal_or_zero(np.sqrt(squares * squares.T)))


def completed(values: Floats, rule: pca.Retention) -> Floats:
    """The panel with its gaps estimated from its factors, by Stock and Watson's EM algorithm."""
    from statsmodels.multivariate.pca import PCA

    gaps = np.isnan(values)
    if not gaps.any():
        return values
    analysis = pca.analyse(_pairwise_correlations(values), np.ones(values.shape[1], dtype=bool), rule)
    count = int(analysis.retained.sum())
    # It would drop the rows and the series that have fewer values than there are factors.
    count = min(count, _MOST_FACTORS, int((~gaps).sum(axis=0).min()), int((~gaps).sum(axis=1).min()))
    with warnings.catch_warnings(action="ignore"):
        estimate = PCA(values, count, missing="fill-em", method="eig", tol_em=1e-4).projection
    return np.where(gaps, estimate, values)


def extract_factors(
    values: Floats, observed: Floats, rows: Integers, lags: int, rule: pca.Retention
) -> DynamicFactors:
    """From `values` without gaps in these rows and their lags. Leads go by what was `observed` of them."""
    lagging = Lagging(lags, values[rows].mean(axis=0))
    sums = lagging.sums(values, rows)
    correlation = sums.covariance() / np.outer(sums.deviation, sums.deviation)
    analysis = pca.analyse(correlation, correlation.diagonal() > 0.5, rule)
    own = analysis.components
    roots = np.sqrt(own.eigenvalues[analysis.retained])
    vectors = (own.eigenvectors * pca.signs(own, "sum")[0])[:, analysis.retained]
    factors = np.concatenate(
        lagging.map(lambda block: (block - sums.mean) / sums.deviation @ (vectors / roots), values, rows)
    )
    leads, ties = _leads(observed, rows, factors[:, 0], lags)
    return DynamicFactors(factors, (vectors * roots).T.reshape(len(roots), lags + 1, -1), own, leads, ties)


def _leads(values: Floats, rows: Integers, factor: Floats, lags: int) -> tuple[Floats, Floats]:
    """Where each series' correlation with the factor peaks, refined by a parabola through its neighbours."""
    centred = values - np.nanmean(values, axis=0)
    padded = np.pad(centred, ((_MOST_LEAD + lags, _MOST_LEAD), (0, 0)), constant_values=np.nan)
    shifts = np.arange(-_MOST_LEAD, lags + _MOST_LEAD + 1)

    def correlations(shifted: Floats) -> Floats:
        known, filled = np.isfinite(shifted), np.nan_to_num(shifted)
        return np.asarray(
            factor @ filled * reciprocal_or_zero(np.sqrt(factor**2 @ known * (filled**2).sum(axis=0)))
        )

    cross = np.array([correlations(padded[rows + _MOST_LEAD + lags - shift]) for shift in shifts])
    peak = np.abs(cross).argmax(axis=0)
    series = np.arange(values.shape[1])
    before, top, after = (
        np.abs(cross)[np.clip(peak + move, 0, len(shifts) - 1), series] for move in (-1, 0, 1)
    )
    leads = shifts[peak] + (after - before) / 2 * reciprocal_or_zero(2 * top - before - after)
    leads -= np.quantile(leads, 0.5, weights=top**2 + 1e-12, method="inverted_cdf")
    # A peak that is within a standard error of the search's edge may really lie beyond it.
    is_clear = top - np.abs(cross[[0, -1]]).max(axis=0) > (1 - top**2) / np.sqrt(len(rows))
    return np.where(is_clear, leads, np.nan), cross[peak, series]
