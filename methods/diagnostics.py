"""Whether the data suit PCA, and what in a fitted model deserves a second look."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from eigenrank.methods.arrays import Floats, Integers, reciprocal_or_zero
from eigenrank.methods.model import Model
from eigenrank.methods.moments import Moments

WEAK_CORRELATION = 0.2
NEAR_COPY = 0.95
_CLOSE_EIGENVALUES = 0.1
_SINGULAR = 1e-10


@dataclass(frozen=True)
class Suitability:
    """Measures of the correlations among the p indicators that vary. NaN needs a second indicator."""

    n: int
    p: int
    weak_share: float
    bartlett_p: float
    cronbach_alpha: float
    redundant: list[Integers]


def assess(moments: Moments) -> Suitability:
    varying = np.flatnonzero(moments.varies)
    n, p = moments.count, len(varying)
    if p < 2:
        return Suitability(n, p, np.nan, np.nan, np.nan, [])
    correlation = moments.correlation[np.ix_(varying, varying)]
    pairs = correlation[np.triu_indices(p, 1)]
    eigenvalues, eigenvectors = np.linalg.eigh(correlation)
    redundant = _near_copies(correlation)
    if n > p:
        # With fewer entities than that, every indicator is a combination of the others.
        involved = np.flatnonzero((eigenvectors[:, eigenvalues < _SINGULAR] ** 2).sum(axis=1) > 1e-6)
        if not np.isin(involved, np.concatenate([[], *redundant])).all():
            redundant.append(involved)
    return Suitability(
        n,
        p,
        weak_share=float((np.abs(pairs) < WEAK_CORRELATION).mean()),
        bartlett_p=_bartlett_p(eigenvalues, n),
        cronbach_alpha=p / (p - 1) * (1 - p / max(float(correlation.sum()), _SINGULAR)),
        redundant=[varying[members] for members in redundant],
    )


def _bartlett_p(eigenvalues: Floats, n: int) -> float:
    p = len(eigenvalues)
    if n <= p:
        return np.nan
    statistic = -(n - 1 - (2 * p + 5) / 6) * np.log(np.maximum(eigenvalues, 1e-300)).sum()
    return float(special.chdtrc(p * (p - 1) / 2, max(statistic, 0.0)))


def _near_copies(correlation: Floats) -> list[Integers]:
    """Sets of indicators that near-perfect correlations link."""
    cluster = np.arange(len(correlation))
    for first, second in np.argwhere(np.triu(np.abs(correlation) >= NEAR_COPY, 1)):
        cluster[cluster == cluster[second]] = cluster[first]
    return [np.flatnonzero(cluster == label) for label in np.flatnonzero(np.bincount(cluster) > 1)]


def dominant(model: Model, moments: Moments) -> dict[int, float]:
    """Indicators, with their share, that move scores by twice an equal share (within 30–80%)."""
    p = int(moments.varies.sum())
    if p < 2:
        return {}
    sway = np.abs(model.coefficients) * moments.deviation / model.scaler.spread
    shares = sway * reciprocal_or_zero(sway.sum(keepdims=True))
    return {int(j): float(shares[j]) for j in np.flatnonzero(shares > np.clip(2 / p, 0.3, 0.8))}


def close_eigenvalues(model: Model) -> Integers:
    """The retained components whose eigenvalue is within a tenth of the next."""
    values = model.components.eigenvalues
    return np.flatnonzero(model.retained[:-1] & (values[1:] > (1 - _CLOSE_EIGENVALUES) * values[:-1]))
