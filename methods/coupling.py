"""The coupling coordination of two or more dimensions, whose scores run from 0 to 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from eigenrank.methods.arrays import Floats, Integers, reciprocal_or_zero
from eigenrank.methods.draws import UncertainValues, draws_of
from eigenrank.methods.model import Model

LEVELS = 10
# Differences of scores below this are rounding error.
_ROUNDING = 1e-9
_NEARLY_ZERO = 1e-13


@dataclass(frozen=True)
class Coupling:
    """The coupling figures of n entities, from their (..., n, k) scores in k dimensions.

    `shares` are the dimensions' (k) weights in the development index, and need not sum to 1. Every figure is
    NaN for an entity whose scores are NaN.
    """

    scores: Floats
    shares: Floats

    @classmethod
    def of(cls, scores: Floats, shares: Sequence[float]) -> Coupling:
        """The coupling of these scores.

        An entity that has a score outside 0 to 1 gets no figures.
        """
        is_within = (np.abs(scores - 0.5) <= 0.5 + _ROUNDING).all(axis=-1, keepdims=True)
        # Roots would turn the rounding error of a score of 0 into a visible degree.
        exact = np.where(scores < _NEARLY_ZERO, 0.0, np.minimum(scores, 1.0))
        return cls(np.where(is_within, exact, np.nan), np.array(shares))

    @cached_property
    def coupling(self) -> Floats:
        """C: the scores' geometric mean over their arithmetic mean; 0 if they are all 0."""
        geometric = (self.scores ** (1 / len(self.shares))).prod(axis=-1)
        return np.asarray(np.minimum(geometric * reciprocal_or_zero(self.scores.mean(axis=-1)), 1.0))

    @cached_property
    def development(self) -> Floats:
        """T: the scores' weighted mean."""
        return np.asarray(self.scores @ (self.shares / self.shares.sum()))

    @cached_property
    def coordination(self) -> Floats:
        """D = √(C T)."""
        return np.sqrt(self.coupling * self.development)

    @property
    def lagging(self) -> Integers:
        """The position of the dimension with the lowest score, or −1 if several share it."""
        is_lowest = self.scores <= self.scores.min(axis=-1, keepdims=True) + _ROUNDING
        return np.where(is_lowest.sum(axis=-1) == 1, is_lowest.argmax(axis=-1), -1)


def level_of(coordination: ArrayLike) -> Floats:
    """The level of coordination: from 1, for D under 0.1, to 10, for D of 0.9 or more."""
    return np.asarray(np.minimum(np.floor(LEVELS * np.asarray(coordination) + _ROUNDING) + 1, LEVELS))


def dimension_scores(model: Model, values: Floats, names: Sequence[str]) -> Floats:
    """The (..., n, k) scores of oriented values in the named dimensions."""
    return np.stack([model.dimensions[name].scores(model.columns(values)) for name in names], axis=-1)


def drawn_coordination(
    draws: Sequence[Model],
    scaling: str,
    values: Floats,
    uncertain: UncertainValues | None,
    shares: Mapping[str, float],
) -> Floats:
    """The (B, n) coordination D in the draws that have the published scaling.

    The other draws are left out, since z-scores do not run from 0 to 1. An entity that a refit left out may
    lie beyond its extremes, so scores are held within 0 and 1.
    """
    drawn = []
    for model, numbers in zip(draws, draws_of(draws), strict=True):
        if model.recipe.scaling == scaling:
            scores = dimension_scores(model, values, list(shares))
            if uncertain:
                scores[:, uncertain.rows] = dimension_scores(model, uncertain.oriented(numbers), list(shares))
                scores[:, uncertain.rows] = scores[:, uncertain.twins]
            drawn.append(Coupling.of(np.clip(scores, 0, 1), list(shares.values())).coordination)
    return np.concatenate(drawn)
