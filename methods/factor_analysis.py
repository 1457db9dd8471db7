"""What SPSS prints beside a PCA: sampling adequacy, communalities, rotation and score coefficients."""

from dataclasses import dataclass

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Floats, reciprocal_or_zero

_MOST_SWEEPS = 1_000


@dataclass(frozen=True)
class Factors:
    """(p, k) loadings of the retained components, rotated or not.

    Centred scaled values times `score_coefficients` give component scores of variance 1.
    """

    loadings: Floats
    score_coefficients: Floats
    communalities: Floats


def sampling_adequacy(correlation: Floats) -> tuple[float, Floats]:
    """Kaiser, Meyer and Olkin's measure, overall and for each variable, of an invertible matrix."""
    inverse = np.linalg.inv(correlation)
    off_diagonal = 1 - np.eye(len(correlation))
    plain = (correlation**2 * off_diagonal).sum(axis=0)
    partial = (inverse**2 / np.outer(inverse.diagonal(), inverse.diagonal()) * off_diagonal).sum(axis=0)
    overall = plain.sum(keepdims=True) * reciprocal_or_zero((plain + partial).sum(keepdims=True))
    return float(overall[0]), plain * reciprocal_or_zero(plain + partial)


def extract(analysis: pca.Analysis, sign: pca.SignRule, rotate: bool) -> Factors:
    components, retained = analysis.components, analysis.retained
    vectors = (components.eigenvectors * pca.signs(components, sign)[0])[:, retained]
    roots = np.sqrt(components.eigenvalues[retained])
    loadings, coefficients = vectors * roots, vectors / roots
    variances = components.eigenvectors**2 @ components.eigenvalues
    communalities = (loadings**2).sum(axis=1) * reciprocal_or_zero(variances)
    if rotate and len(roots) > 1:
        rotation = varimax(loadings)
        loadings, coefficients = loadings @ rotation, coefficients @ rotation
    return Factors(loadings, coefficients, communalities)


def varimax(loadings: Floats) -> Floats:
    """The (k, k) rotation, by Kaiser's turns of one pair of factors at a time, with his normalization.

    The largest factor is first, and each sums above 0.
    """
    p, k = loadings.shape
    unit = loadings * reciprocal_or_zero(np.linalg.norm(loadings, axis=1, keepdims=True))
    # A row for each factor: its normalized loadings, then its column of the rotation.
    factors = np.hstack([unit.T, np.eye(k)])
    # Pairs that share no factor are turned together. Over these k rounds, every two factors meet once.
    pairs = np.array(np.triu_indices(k, 1))
    rounds = [pairs[:, pairs.sum(axis=0) % k == total] for total in range(k)]
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for first, second in rounds:
            both = factors[first] + 1j * factors[second]
            squares = both[:, :p] ** 2
            criterion = (squares**2).sum(axis=1) - squares.sum(axis=1) ** 2 / p
            angles = np.where(np.abs(criterion) > 1e-12, np.angle(criterion) / 4, 0.0)
            both *= np.exp(-1j * angles)[:, None]
            factors[first], factors[second] = both.real, both.imag
            largest = np.abs(angles).max(initial=largest)
        if largest < 1e-10:
            break
    rotation = factors[:, p:].T
    rotated = loadings @ rotation
    order = np.argsort(-(rotated**2).sum(axis=0), kind="stable")
    return np.asarray((rotation * np.where(rotated.sum(axis=0) < 0, -1.0, 1.0))[:, order])
