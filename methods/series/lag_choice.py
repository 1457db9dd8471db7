"""How many lags a series needs, with the evidence."""

from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, reciprocal_or_zero
from eigenrank.methods.series.detectors import RIDGE, innovations
from eigenrank.methods.series.lagging import Lagging, Series

_MOST_TRIED = 5
_MOST_COLUMNS = 600
_MOST_ROWS = 5_000
_CHARTED = 20
# The PACF of noisy sensors tails off slowly, so it alone is not followed further than this.
_MODEST = 2
_ROWS_PER_COLUMN = 3


@dataclass(frozen=True)
class LagEvidence:
    """The evidence for a number of lags.

    `acf` and `pacf` are (K, p) correlations at lags 1 to K, which chance keeps within ± `band`. `aic` and
    `bic` are the criteria of a vector autoregression with 0, 1, … lags.
    """

    acf: Floats
    pacf: Floats
    band: float
    aic: Floats
    bic: Floats

    @property
    def significant(self) -> Floats:
        """The share of the variables with a partial autocorrelation at each lag tried, from 0."""
        return np.append(1.0, (np.abs(self.pacf) > self.band).mean(axis=1))[: len(self.bic)]

    @property
    def for_monitoring(self) -> int:
        """The number of lags that a monitor takes: BIC's, or the PACF's up to 2 if that is more.

        BIC pays for p² coefficients a lag, so with many variables it stops short.
        """
        by_pacf = int(np.cumprod(self.significant[1:] >= 0.25).sum())
        return max(int(self.bic.argmin()), min(by_pacf, _MODEST))


def weigh_lags(series: Series, step: float, excluded: Flags, width: int = 0) -> LagEvidence:
    """The evidence for each number of lags that leaves three of the latest rows for each lagged column.

    A model whose `width` is more than these variables has as many columns for each lag.
    """
    p = series.values.shape[1]
    total = int((~excluded).sum())
    latest = slice(np.flatnonzero(~excluded)[-max(_MOST_ROWS, 10 * p) :][0], None)
    series, excluded = series[latest], excluded[latest]
    values = series.filled(step, look_ahead=True)
    depth = series.complete_depth(values, step, excluded)
    most = min(_MOST_TRIED, max(_MOST_COLUMNS // p - 1, 1))
    rows_per_lag = _ROWS_PER_COLUMN * max(p, width)
    while most and (depth >= most).sum() * total / (~excluded).sum() < rows_per_lag * (most + 1):
        most -= 1
    usable = depth >= 0
    if usable.sum() < 2:
        return LagEvidence(np.zeros((0, p)), np.zeros((0, p)), 1.0, np.zeros(1), np.zeros(1))
    origin = values[usable].mean(axis=0)
    sums = Lagging(most, origin).sums(values, np.flatnonzero(depth >= most))
    covariance = sums.covariance() / np.outer(sums.deviation, sums.deviation)
    fits = []
    for end in range(p, p * (most + 2), p):
        residuals = innovations(covariance[:end, :end], p)
        unexplained = residuals.T @ covariance[:end, :end] @ residuals
        fits.append(np.linalg.slogdet(unexplained + RIDGE * np.eye(p)).logabsdet)
    penalty = np.arange(most + 1) * p * p / sums.count
    charted = min(_CHARTED, max(len(values) // 4, most))
    acf = _autocorrelations(np.where(usable[:, None], values - origin, 0.0), charted)
    return LagEvidence(
        acf=acf,
        pacf=_partial(acf),
        band=2.58 / np.sqrt(usable.sum()),
        aic=fits + 2 * penalty,
        bic=fits + np.log(sums.count) * penalty,
    )


def _autocorrelations(centred: Floats, lags: int) -> Floats:
    sums = np.array(
        [np.einsum("ij,ij->j", centred[lag:], centred[: len(centred) - lag]) for lag in range(lags + 1)]
    )
    return np.asarray(sums[1:] * reciprocal_or_zero(sums[0]))


def _partial(acf: Floats) -> Floats:
    """The partial autocorrelations of every variable at once, by Durbin and Levinson's recursion."""
    partial = np.empty(acf.shape)
    coefficients = acf[:0]
    for k in range(len(acf)):
        left = 1 - (coefficients * acf[:k]).sum(axis=0)
        partial[k] = (acf[k] - (coefficients * acf[:k][::-1]).sum(axis=0)) * reciprocal_or_zero(left)
        coefficients = np.vstack([coefficients - partial[k] * coefficients[::-1], partial[k]])
    return partial
