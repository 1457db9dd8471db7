"""Whether the data suit PCA, and what in a fitted model deserves a second look."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from eigenrank.methods.arrays import Floats, Integers, reciprocal_or_zero, shares_of
from eigenrank.methods.factor_analysis import sampling_adequacy
from eigenrank.methods.model import Model
from eigenrank.methods.moments import Moments
from eigenrank.methods.pca import Analysis

WEAK_CORRELATION = 0.2
NEAR_COPY = 0.95
_OVERLAP = 0.7
_OPPOSED = -0.3
_CLOSE_EIGENVALUES = 0.1
_SINGULAR = 1e-10


@dataclass(frozen=True)
class Suitability:
    """Measures of the correlations among the p indicators that vary.

    They are NaN without a second indicator, and KMO and Bartlett's test also if the matrix is singular.
    """

    n: int
    p: int
    weak_share: float
    bartlett_statistic: float
    bartlett_p: float
    cronbach_alpha: float
    kmo: float
    kmo_each: Floats
    redundant: list[Integers]


def assess(moments: Moments) -> Suitability:
    """Measure how well the correlations among the indicators suit PCA."""
    varying = np.flatnonzero(moments.varies)
    n = moments.count
    p = len(varying)
    kmo = np.nan
    kmo_each = np.full(len(moments.varies), np.nan)
    if p < 2:
        return Suitability(n, p, np.nan, np.nan, np.nan, np.nan, np.nan, kmo_each, [])
    correlation = moments.correlation[np.ix_(varying, varying)]
    pairs = correlation[np.triu_indices(p, 1)]
    eigenvalues, eigenvectors = np.linalg.eigh(correlation)
    redundant = _near_copies(correlation)
    if n > p:
        # With no more entities than indicators, every indicator is a combination of the others.
        involved = np.flatnonzero((eigenvectors[:, eigenvalues < _SINGULAR] ** 2).sum(axis=1) > 1e-6)
        if not np.isin(involved, np.concatenate([[], *redundant])).all():
            redundant.append(involved)
    statistic = np.nan
    if eigenvalues[0] >= _SINGULAR:
        kmo, kmo_each[varying] = sampling_adequacy(correlation)
        statistic = max(-(n - 1 - (2 * p + 5) / 6) * float(np.log(eigenvalues).sum()), 0.0)
    return Suitability(
        n,
        p,
        weak_share=float((np.abs(pairs) < WEAK_CORRELATION).mean()),
        bartlett_statistic=statistic,
        bartlett_p=float(special.chdtrc(p * (p - 1) / 2, statistic)),
        kmo=kmo,
        kmo_each=kmo_each,
        cronbach_alpha=p / (p - 1) * (1 - p / max(float(correlation.sum()), _SINGULAR)),
        redundant=[varying[members] for members in redundant],
    )


def opposed(moments: Moments) -> dict[int, float]:
    """The indicators that go against the sum of the others, as a reversed one does, with that correlation."""
    correlation = moments.correlation
    with_others = correlation.sum(axis=0) - correlation.diagonal()
    variance = correlation.sum() - 2 * with_others - correlation.diagonal()
    against = with_others * reciprocal_or_zero(np.sqrt(np.where(variance > _SINGULAR, variance, 0.0)))
    return {int(j): float(against[j]) for j in np.flatnonzero(against < _OPPOSED)}


def most_redundant(moments: Moments, surplus: int) -> list[int]:
    """Up to `surplus` columns to drop. Each in turn is one of the most correlated pair that is left."""
    strength = np.abs(moments.correlation) * (1 - np.eye(len(moments.varies)))
    dropped: list[int] = []
    while len(dropped) < surplus and strength.max() >= _OVERLAP:
        pair = np.unravel_index(strength.argmax(), strength.shape)
        dropped.append(int(max(pair, key=lambda column: strength[column].sum())))
        strength[dropped[-1]] = strength[:, dropped[-1]] = 0.0
    return dropped


def are_unrelated(data: Suitability) -> bool:
    """Whether the indicators have too little in common for the textbook's PCA to find."""
    # With two indicators KMO is always a half.
    return data.weak_share > 0.5 or data.bartlett_p >= 0.01 or (data.p > 2 and data.kmo < 0.5)


def _near_copies(correlation: Floats) -> list[Integers]:
    """Sets of indicators that near-perfect correlations link."""
    cluster = np.arange(len(correlation))
    for first, second in np.argwhere(np.triu(np.abs(correlation) >= NEAR_COPY, 1)):
        cluster[cluster == cluster[second]] = cluster[first]
    return [np.flatnonzero(cluster == label) for label in np.flatnonzero(np.bincount(cluster) > 1)]


def dominant(model: Model, moments: Moments) -> dict[int, float]:
    """The indicators that move scores by over twice an equal share, each with its share.

    That threshold is held between 30% and 80%.
    """
    p = int(moments.varies.sum())
    if p < 2:
        return {}
    shares = shares_of(np.abs(model.coefficients) * moments.deviation / model.scaler.spread)
    return {int(j): float(shares[j]) for j in np.flatnonzero(shares > np.clip(2 / p, 0.3, 0.8))}


def close_eigenvalues(analysis: Analysis) -> Integers:
    """The retained components whose eigenvalue is within a tenth of the next."""
    values = analysis.components.eigenvalues
    return np.flatnonzero(analysis.retained[:-1] & (values[1:] > (1 - _CLOSE_EIGENVALUES) * values[:-1]))
