"""Principal components: decomposing, retaining, signing, and the coefficients that they give.

Every function takes one decomposition or a batch: arrays may have a leading axis, `...`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from eigenrank.methods.arrays import EPSILON, Flags, Floats, Integers, shares_of
from eigenrank.methods.moments import Moments, Stack

Retention = Literal["auto", "kaiser", "elbow"] | int | float
SignRule = Literal["auto", "largest", "sum", "absolute"]
Denominator = Literal["retained", "all"]

# Relative differences below these are rounding error.
_EQUAL_EIGENVALUES = 1e-9
_EQUAL_ENTRIES = 1e-6
# `sign: auto` keeps the textbook only if every indicator gets this much of an equal share.
LEAST_SHARE = 0.5


@dataclass(frozen=True)
class Components:
    """The principal components: (..., p) descending eigenvalues, and (..., p, p) eigenvectors in columns.

    The eigenvectors' signs are arbitrary.
    """

    eigenvalues: Floats
    eigenvectors: Floats
    varies: Flags

    @property
    def shares(self) -> Floats:
        return shares_of(self.eigenvalues)

    @cached_property
    def eigenspace(self) -> Integers:
        """A number for each component, which equal eigenvalues share. Their eigenvectors are not unique."""
        larger, smaller = self.eigenvalues[..., :-1], self.eigenvalues[..., 1:]
        numbers = np.zeros(self.eigenvalues.shape, dtype=np.intp)
        np.cumsum(larger - smaller > _EQUAL_EIGENVALUES * larger, axis=-1, out=numbers[..., 1:])
        return numbers

    @cached_property
    def repeated(self) -> Flags:
        """Which components share a positive eigenvalue with another."""
        equal = np.diff(self.eigenspace, axis=-1, prepend=-1, append=-1) == 0
        repeated: Flags = (equal[..., :-1] | equal[..., 1:]) & (self.eigenvalues > 0)
        return repeated


@dataclass(frozen=True)
class Analysis:
    """The principal components, and which of them are retained."""

    components: Components
    retained: Flags


def analyse(covariance: Floats, varies: Flags, rule: Retention) -> Analysis:
    components = decompose(covariance, varies)
    return Analysis(components, retain(components, rule))


def analyse_moments(moments: Moments, spread: Floats, rule: Retention) -> Analysis:
    """Decompose the covariance of the values divided by `spread`, and choose the components to keep.

    A wide stack has only as many components as it has rows.
    """
    if not (isinstance(moments, Stack) and moments.is_wide):
        return analyse(moments.covariance(spread), moments.varies, rule)
    vectors, sizes, _ = np.linalg.svd(moments.root(spread), full_matrices=False)
    components = _without_noise(sizes**2, vectors, moments.varies)
    return Analysis(components, retain(components, rule))


def decompose(covariance: Floats, varies: Flags) -> Components:
    ascending, vectors = np.linalg.eigh(covariance)
    return _without_noise(ascending[..., ::-1], vectors[..., ::-1], varies)


def _without_noise(eigenvalues: Floats, vectors: Floats, varies: Flags) -> Components:
    noise = 16 * EPSILON * varies.shape[-1] * eigenvalues[..., :1]
    return Components(np.where(eigenvalues > noise, eigenvalues, 0.0), vectors * varies[..., None], varies)


def retain(components: Components, rule: Retention) -> Flags:
    """Which components the rule keeps. Equal eigenvalues are kept or dropped together."""
    shares = components.shares
    indicators = components.varies.sum(axis=-1, keepdims=True)
    position = np.arange(shares.shape[-1])
    if isinstance(rule, int):
        count = np.full(indicators.shape, min(rule, len(position)))
    elif rule == "kaiser":
        count = (shares * indicators > 1 + _EQUAL_EIGENVALUES).sum(axis=-1, keepdims=True)
    elif rule == "elbow":
        count = _elbow(shares)
    else:
        goal = np.where(indicators > 15, 0.90, 0.85) if rule == "auto" else np.array(rule)
        count = (np.cumsum(shares, axis=-1) - shares < goal - _EQUAL_EIGENVALUES).sum(axis=-1, keepdims=True)
    last = np.take_along_axis(components.eigenspace, np.maximum(count, 1) - 1, axis=-1)
    return (components.eigenspace <= last) & (components.eigenvalues > 0)


def _elbow(shares: Floats) -> Integers:
    """How many components come before the scree plot's elbow.

    The elbow is the component furthest below the line from the first to the last.
    """
    position = np.arange(shares.shape[-1])
    last = np.maximum((shares > 0).sum(axis=-1, keepdims=True) - 1, 0)
    first_share = shares[..., :1]
    last_share = np.take_along_axis(shares, last, axis=-1)
    line = first_share + (last_share - first_share) * position / np.maximum(last, 1)
    depth = np.where(position <= last, line - shares, 0.0)
    deepest: Flags = depth >= depth.max(axis=-1, keepdims=True) - _EQUAL_EIGENVALUES
    return np.asarray(deepest.argmax(axis=-1, keepdims=True))


def signs(components: Components, rule: SignRule) -> tuple[Floats, Flags]:
    """The (..., p) signs of the eigenvectors, and which of them are toss-ups.

    Every rule but `sum` is taken as `largest`. A sign is a toss-up if the rule cannot decide it, or if the
    eigenvalue is repeated.
    """
    vectors = components.eigenvectors
    lean = vectors.sum(axis=-2) if rule == "sum" else vectors.max(axis=-2) + vectors.min(axis=-2)
    is_level = np.abs(lean) < _EQUAL_ENTRIES
    if is_level.any():
        # Rounding error must not decide, or a run would not verify on another machine.
        first = (np.abs(vectors) > _EQUAL_ENTRIES).argmax(axis=-2, keepdims=True)
        lean = np.where(is_level, np.take_along_axis(vectors, first, axis=-2)[..., 0, :], lean)
    return np.where(lean < 0, -1.0, 1.0), is_level | components.repeated


def coefficients(components: Components, retained: Flags, sign: SignRule, denominator: Denominator) -> Floats:
    """The textbook's (..., p) coefficients: Σⱼ (λⱼ / Σλ) vⱼ over the retained components."""
    weights = components.shares * retained
    if denominator == "retained":
        weights = shares_of(weights)
    result: Floats = np.matvec(signed_vectors(components, sign), weights)
    return result


def signed_vectors(components: Components, sign: SignRule) -> Floats:
    """The eigenvectors as they enter a score. A toss-up enters by its magnitudes, whatever the rule."""
    if sign == "absolute":
        return _magnitudes(components)
    direction, toss_up = signs(components, sign)
    return np.where(
        toss_up[..., None, :], _magnitudes(components), components.eigenvectors * direction[..., None, :]
    )


def _magnitudes(components: Components) -> Floats:
    """The eigenvectors' absolute values.

    Where eigenvalues repeat, it is the root mean square over the eigenspace, which is the same in every
    basis.
    """
    if not components.repeated.any():
        return np.abs(components.eigenvectors)
    together = components.eigenspace[..., :, None] == components.eigenspace[..., None, :]
    magnitudes: Floats = np.sqrt(components.eigenvectors**2 @ (together / together.sum(-2, keepdims=True)))
    return magnitudes


def resolve_sign(components: Components, retained: Flags) -> SignRule:
    """The sign rule that `auto` chooses for one decomposition."""
    return "absolute" if is_unsound(components, retained) else "largest"


def is_unsound(components: Components, retained: Flags) -> Flags:
    """For each fit, whether the textbook's signs are a toss-up, or leave an indicator short of weight."""
    short = underweighted(coefficients(components, retained, "largest", "retained"), components.varies)
    return np.asarray((signs(components, "largest")[1] & retained).any(axis=-1) | short.any(axis=-1))


def underweighted(coefficients: Floats, varies: Flags) -> Flags:
    """The indicators whose coefficient is negative or under half an equal share."""
    total = np.abs(coefficients).sum(axis=-1, keepdims=True)
    short: Flags = coefficients * varies.sum(axis=-1, keepdims=True) < LEAST_SHARE * total
    return varies & short
