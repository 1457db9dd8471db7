"""Common factors of economic series: whether they have any, how many, and which series lead them."""

import warnings
from dataclasses import dataclass

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Flags, Floats, Integers, reciprocal_or_zero
from eigenrank.methods.series.lagging import Lagging

_MOST_LEAD = 4
_MOST_TESTED = 5_000
_MOST_FACTORS = 20
_CHANCE_DRAWS = 40
# In interquartile ranges from the median, as McCracken and Ng have it.
_EXTREME = 10


@dataclass(frozen=True)
class DynamicFactors:
    """The factors of p series, and how each series relates to them.

    `values` are the (m, k) factors, of variance 1. `loadings` are their (k, L + 1, p) correlations with
    each lagged series. `leads` are in rows, against the first factor's main series, and NaN if unclear.
    `ties` are the series' correlations with the first factor at those leads.
    """

    values: Floats
    loadings: Floats
    components: pca.Components
    leads: Floats
    ties: Floats


@dataclass(frozen=True)
class Comovement:
    """The `shares` of the variance in a panel's components, and the most that `chance` gives the first."""

    shares: Floats
    chance: float

    @property
    def has_factor(self) -> bool:
        return bool(self.shares[0] > self.chance + 1e-9)


def comovement(values: Floats, lags: int) -> Comovement:
    """Compare (n, p) series, which may have gaps, with unrelated ones: Horn's parallel analysis.

    Persistent series correlate more by chance than noise does. So each draw gives every series random Fourier
    phases, which keeps its autocorrelation, and then its own gaps.
    """
    centred = (values - np.nanmean(values, axis=0))[-_MOST_TESTED:]
    known = np.isfinite(centred)

    def shares(panel: Floats) -> Floats:
        filled = np.where(known, panel, 0.0)
        lagged = np.hstack([filled[lag : len(filled) - lags + lag] for lag in range(lags + 1)])
        lagged *= reciprocal_or_zero(np.linalg.norm(lagged, axis=0))
        return np.asarray(np.linalg.eigvalsh(lagged.T @ lagged)[::-1] / lagged.shape[1])

    spectrum = np.abs(np.fft.rfft(np.nan_to_num(centred), axis=0))
    rng = np.random.default_rng(0)
    draws = [
        shares(np.fft.irfft(spectrum * np.exp(2j * np.pi * rng.random(spectrum.shape)), len(centred), 0))[0]
        for _ in range(_CHANCE_DRAWS)
    ]
    # Unrelated series pass three standard deviations about once in a hundred times.
    return Comovement(shares(centred), float(np.mean(draws) + 3 * np.std(draws, ddof=1)))


def extremes(values: Floats) -> Flags:
    """Flag the values that are so far from their series' median that they would make a factor."""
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


def velicer(values: Floats) -> int:
    """The number of factors that leaves the least mean squared partial correlation: Velicer's MAP test.

    It overlooks a factor of only two or three series, so the search starts at the elbow of the scree plot.
    The elbow alone overlooks a factor that the first one dwarfs, such as the slope of a yield curve.
    """
    p = values.shape[1]
    analysis = pca.analyse(_pairwise_correlations(values), np.ones(p, dtype=bool), "elbow")
    loadings = analysis.components.eigenvectors * np.sqrt(analysis.components.eigenvalues)

    def partial_correlation(count: int) -> float:
        left = loadings[:, count:]
        left = left * reciprocal_or_zero(np.linalg.norm(left, axis=1, keepdims=True))
        return float(np.square(left @ left.T).mean())

    elbow = max(int(analysis.retained.sum()), 1)
    return min(range(elbow, max(min(p // 2, _MOST_FACTORS), elbow) + 1), key=partial_correlation)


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
    """Extract the factors of these `rows` of `values`, which have no gaps there or in their lags.

    The leads are worked out from the `observed` values, in which the gaps are still empty.
    """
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
    """Each series' lead over the factor, and its correlation at that lead.

    The lead is where the correlation peaks, refined by a parabola through the neighbouring shifts.
    """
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
