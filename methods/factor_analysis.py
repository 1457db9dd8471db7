"""Factor analysis as SPSS does it: sampling adequacy, varimax, regression scores and their composite."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Flags, Floats, reciprocal_or_zero

_MOST_SWEEPS = 1_000
# A sum of loadings below this share of their length is rounding error.
_LEVEL = 1e-6


@dataclass(frozen=True)
class Factors:
    """The retained components as factors, rotated or not, with (p, k) loadings.

    Centred scaled values times `score_coefficients` give component scores of variance 1.
    """

    loadings: Floats
    score_coefficients: Floats
    communalities: Floats

    @property
    def variances(self) -> Floats:
        """Each factor's sum of squared loadings."""
        return np.asarray((self.loadings**2).sum(axis=0))


def sampling_adequacy(correlation: Floats) -> tuple[float, Floats]:
    """Kaiser, Meyer and Olkin's measure, overall and for each variable, of an invertible matrix."""
    inverse = np.linalg.inv(correlation)
    off_diagonal = 1 - np.eye(len(correlation))
    plain = (correlation**2 * off_diagonal).sum(axis=0)
    partial = (inverse**2 / np.outer(inverse.diagonal(), inverse.diagonal()) * off_diagonal).sum(axis=0)
    overall = plain.sum(keepdims=True) * reciprocal_or_zero((plain + partial).sum(keepdims=True))
    return float(overall[0]), plain * reciprocal_or_zero(plain + partial)


def extract(analysis: pca.Analysis, sign: pca.SignRule, rotate: bool) -> Factors:
    """The factors of one analysis: its retained components, signed, and rotated by varimax if asked."""
    components, retained = analysis.components, analysis.retained
    vectors = (components.eigenvectors * pca.signs(components, sign)[0])[:, retained]
    roots = np.sqrt(components.eigenvalues[retained])
    loadings, coefficients = vectors * roots, vectors / roots
    variances = components.eigenvectors**2 @ components.eigenvalues
    communalities = (loadings**2).sum(axis=1) * reciprocal_or_zero(variances)
    if rotate and len(roots) > 1:
        rotation = varimax(loadings[None])[0]
        loadings, coefficients = loadings @ rotation, coefficients @ rotation
    return Factors(loadings, coefficients, communalities)


def composite_coefficients(analysis: pca.Analysis, denominator: pca.Denominator) -> Floats:
    """(..., p) coefficients of z-scores that give Σⱼ (rotated varianceⱼ / Σ variance) × factor scoreⱼ."""
    components = analysis.components
    coefficients = np.zeros(components.varies.shape)
    for fits, loadings, score_coefficients in _rotate_each(analysis):
        coefficients[fits] = np.matvec(score_coefficients, (loadings**2).sum(axis=-2))
    counted = analysis.retained | (denominator == "all")
    return coefficients * reciprocal_or_zero((components.eigenvalues * counted).sum(axis=-1, keepdims=True))


def has_turned_factor(published: pca.Analysis, refits: pca.Analysis) -> Flags:
    """For each refit, whether a rotated factor points against the published factor most like it."""
    own = extract(published, "sum", rotate=True).loadings
    turned = np.zeros(len(refits.retained), dtype=bool)
    for fits, loadings, _ in _rotate_each(refits):
        # A refit with more or fewer factors has other factors altogether, which is reported on its own.
        if loadings.shape[-1] == own.shape[-1]:
            likeness = (own / np.linalg.norm(own, axis=0)).T @ loadings
            turned[fits] = (likeness.max(axis=-2) < -likeness.min(axis=-2)).any(axis=-1)
    return turned


def _rotate_each(analysis: pca.Analysis) -> Iterator[tuple[Flags, Floats, Floats]]:
    """Rotate a batch of fits, taking together those that have the same number k of factors.

    Yields a mask of those fits, their (B, p, k) loadings and their score coefficients.
    """
    components, counts = analysis.components, analysis.retained.sum(axis=-1)
    for k in np.unique(counts[counts > 0]):
        fits = np.asarray(counts == k)
        vectors = components.eigenvectors[fits][..., :k]
        roots = np.sqrt(components.eigenvalues[fits][:, None, :k])
        rotation = varimax(vectors * roots)
        yield fits, (vectors * roots) @ rotation, (vectors / roots) @ rotation


def varimax(loadings: Floats) -> Floats:
    """The (B, k, k) varimax rotations of (B, p, k) loadings, with Kaiser's normalization.

    Factors are turned in pairs, as Kaiser did. As in SPSS, the largest factor is first, and each one's
    loadings sum above 0.
    """
    count, p, k = loadings.shape
    unit = loadings * reciprocal_or_zero(np.linalg.norm(loadings, axis=-1, keepdims=True))
    # A row for each factor: its normalized loadings, then its column of the rotation.
    factors = np.concatenate([unit.mT, np.broadcast_to(np.eye(k), (count, k, k))], axis=-1)
    moving = np.arange(count)
    for _ in range(_MOST_SWEEPS):
        factors[moving], largest_turns = _sweep(factors[moving], p)
        if not len(moving := moving[largest_turns >= 1e-10]):
            break
    rotation = factors[..., p:].mT
    rotated = loadings @ rotation
    order = np.argsort(-(rotated**2).sum(axis=-2, keepdims=True), axis=-1, kind="stable")
    return np.take_along_axis(rotation * _signs(rotated), order, axis=-1)


def _sweep(factors: Floats, p: int) -> tuple[Floats, Floats]:
    """The (B, k, p + k) factors after every pair of them has been turned once, and the (B) largest angles."""
    count, k, _ = factors.shape
    pairs, largest = np.array(np.triu_indices(k, 1)), np.zeros(count)
    # Pairs that share no factor are turned together. Over these k rounds, every two factors meet once.
    for first, second in (pairs[:, pairs.sum(axis=0) % k == total] for total in range(k)):
        both = factors[:, first] + 1j * factors[:, second]
        squares = both[..., :p] ** 2
        criterion = (squares**2).sum(axis=-1) - squares.sum(axis=-1) ** 2 / p
        angles = np.where(np.abs(criterion) > 1e-12, np.angle(criterion) / 4, 0.0)
        both *= np.exp(-1j * angles)[..., None]
        factors[:, first], factors[:, second] = both.real, both.imag
        largest = np.maximum(largest, np.abs(angles).max(axis=-1, initial=0))
    return factors, largest


def is_level(loadings: Floats) -> Flags:
    """Which factors have (..., p, k) loadings that sum to 0, so that SPSS's rule cannot sign them."""
    return np.asarray(np.abs(loadings.sum(axis=-2)) < _LEVEL * np.linalg.norm(loadings, axis=-2))


def _signs(loadings: Floats) -> Floats:
    """The (B, 1, k) signs that make each factor's loadings sum above 0.

    Where they sum to 0, the first loading decides, or else rounding error would.
    """
    is_loaded = np.abs(loadings) > _LEVEL * np.linalg.norm(loadings, axis=-2, keepdims=True)
    first = np.take_along_axis(loadings, is_loaded.argmax(axis=-2, keepdims=True), axis=-2)
    lean = np.where(is_level(loadings)[:, None], first, loadings.sum(axis=-2, keepdims=True))
    return np.where(lean < 0, -1.0, 1.0)
