"""Common factors of economic series: make each stationary, then take PCA of the lag matrix."""

import warnings
from dataclasses import dataclass

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Floats, Integers, reciprocal_or_zero
from eigenrank.methods.series.lagging import Lagging

# Whether logs are taken, and then how many differences.
TRANSFORMS = {
    "none": (False, 0),
    "log": (True, 0),
    "difference": (False, 1),
    "log_difference": (True, 1),
    "second_difference": (False, 2),
    "log_second_difference": (True, 2),
}
SIGNIFICANCE = 0.05
# A difference too many costs a little noise, and one too few makes a spurious factor.
_CLEARLY = 0.01
_MOST_LEAD = 4
_MOST_TESTED = 5_000


@dataclass(frozen=True)
class DynamicFactors:
    """(m, k) factors of variance 1, and their (k, L + 1, p) correlations with each lagged series.

    `leads` are in rows, against the first factor's main series; `ties` are the correlations there.
    """

    values: Floats
    loadings: Floats
    components: pca.Components
    leads: Floats
    ties: Floats


def transformed(values: Floats, name: str) -> Floats:
    logged, differences = TRANSFORMS[name]
    return np.diff(np.log(values) if logged else values, differences, prepend=[np.nan] * differences)


def unit_root_p(values: Floats) -> float:
    """The augmented Dickey–Fuller test's p-value: small for a stationary series."""
    from statsmodels.tsa.stattools import adfuller

    known = values[np.isfinite(values)][-_MOST_TESTED:]
    if np.ptp(known) <= 1e-10 * np.abs(known).max():
        return 0.0
    with warnings.catch_warnings(action="ignore"):
        return float(np.nan_to_num(adfuller((known - known.mean()) / known.std(), autolag="AIC")[1], nan=1.0))


def choose_transform(values: Floats) -> str:
    """The fewest differences that make it stationary; of logs, if its changes grow with its level."""
    known = values[np.isfinite(values)]
    if unit_root_p(known) < _CLEARLY:
        return "none"
    changes = np.abs(np.diff(known))
    low = known[:-1] <= np.median(known)
    logged = (
        known.min() > 0 and 0 < low.sum() < len(low) and changes[~low].mean() > 1.25 * changes[low].mean()
    )
    once, twice = (
        ("log_difference", "log_second_difference") if logged else ("difference", "second_difference")
    )
    return once if unit_root_p(transformed(known, once)) < _CLEARLY else twice


def extract_factors(values: Floats, rows: Integers, lags: int, components: pca.Retention) -> DynamicFactors:
    p = values.shape[1]
    lagging = Lagging(lags, values[rows].mean(axis=0), np.zeros(p, dtype=bool))
    sums = lagging.sums(values, rows)
    correlation = sums.covariance() / np.outer(sums.deviation, sums.deviation)
    analysis = pca.analyse(correlation, correlation.diagonal() > 0.5, components)
    own = analysis.components
    roots = np.sqrt(analysis.components.eigenvalues[analysis.retained])
    vectors = (own.eigenvectors * pca.signs(own, "sum")[0])[:, analysis.retained]
    factors = np.concatenate(
        lagging.map(lambda block: (block - sums.mean) / sums.deviation @ (vectors / roots), values, rows)
    )
    leads, ties = _leads(values, rows, factors[:, 0], lags)
    return DynamicFactors(factors, (vectors * roots).T.reshape(-1, lags + 1, p), own, leads, ties)


def _leads(values: Floats, rows: Integers, factor: Floats, lags: int) -> tuple[Floats, Floats]:
    """Where each series' correlation with the factor peaks, refined by a parabola through its neighbours."""
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    padded = np.pad(
        centred * reciprocal_or_zero(centred.std(axis=0)), ((_MOST_LEAD + lags, _MOST_LEAD), (0, 0))
    )
    shifts = np.arange(-_MOST_LEAD, lags + _MOST_LEAD + 1)
    cross = np.array([factor @ padded[rows + _MOST_LEAD + lags - shift] / len(rows) for shift in shifts])
    peak = np.abs(cross).argmax(axis=0)
    series = np.arange(values.shape[1])
    before, top, after = (
        np.abs(cross)[np.clip(peak + move, 0, len(shifts) - 1), series] for move in (-1, 0, 1)
    )
    leads = shifts[peak] + (after - before) / 2 * reciprocal_or_zero(2 * top - before - after)
    return leads - np.quantile(leads, 0.5, weights=top**2 + 1e-12, method="inverted_cdf"), cross[peak, series]
