"""From a model's scores to what is ranked and graded: with bonuses and penalties, as points, and rounded."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from eigenrank.methods.arrays import Floats, reciprocal_or_zero

# A half that rounding error has made a little less is still rounded up.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Marking:
    """The rules that turn one group's scores into what is ranked: the scale, bonuses and rounding.

    Attributes:
        per_point: The score of one point, if scores lie on a fixed scale of 0 to 100 points.
        bonus: Each entity's extra points, if any has some. Without a fixed scale, they count in `score_100`.
        decimals: What the points, or else the scores of 60 to 100, are rounded to before they are ranked.
        like: The published marks, if these scores are on another scale and must first be given the same
            mean and spread.
    """

    per_point: float | None = None
    bonus: Floats | None = None
    decimals: int | None = None
    like: Marks | None = None

    @property
    def is_plain(self) -> bool:
        """Whether the model's scores are ranked as they are."""
        return self.bonus is None and self.decimals is None

    def marks(self, scores: Floats, ends: tuple[Any, Any] | None = None) -> Marks:
        """Apply these rules to (..., n) scores.

        `ends` are the two scores that are shown as 60 and 100: by default, the lowest and the highest.
        """
        if self.like is None or self.is_plain:
            return Marks(self, scores, ends)
        centred = scores - scores.mean(axis=-1, keepdims=True)
        standard = centred * reciprocal_or_zero(scores.std(axis=-1, keepdims=True))
        return Marks(self, self.like.computed.mean() + self.like.computed.std() * standard, self.like.ends)


@dataclass(frozen=True)
class Marks:
    """The (..., n) scores that a model has `computed`, and what its marking makes of them."""

    marking: Marking
    computed: Floats
    given_ends: tuple[Any, Any] | None

    @cached_property
    def ends(self) -> tuple[Any, Any]:
        return self.given_ends or (self.computed.min(axis=-1), self.computed.max(axis=-1))

    @property
    def per_point(self) -> Floats:
        """What one point adds to a score, as a (..., 1) array."""
        lowest, highest = self.ends
        return np.asarray(self.marking.per_point or (highest - lowest) / 40)[..., None]

    @cached_property
    def scores(self) -> Floats:
        """The scores with bonuses and penalties, which take no entity past 0 or 100 points."""
        if (bonus := self.marking.bonus) is None:
            return self.computed
        adjusted = self.computed + bonus * self.per_point
        if top := 100 * (self.marking.per_point or 0):
            return np.where(bonus == 0, adjusted, np.clip(adjusted, 0, top))
        return adjusted

    @property
    def score_100(self) -> Floats:
        """The scores mapped linearly, with the ends at 60 and 100; or 80, if those are the same."""
        lowest, highest = (np.asarray(end)[..., None] for end in self.ends)
        width = np.where(highest > lowest, highest - lowest, np.inf)
        shown = np.where(highest > lowest, 60, 80) + 40 * ((self.scores - lowest) / width)
        return shown if self.marking.per_point else self._rounded(shown)

    @property
    def points(self) -> Floats:
        """The scores as points from 0 to 100, or NaN if there is no fixed scale."""
        return self._rounded(np.clip(self.scores / (self.marking.per_point or np.nan), 0, 100))

    @property
    def merit(self) -> Floats:
        """The figure that is ranked: the score, or under `decimals` the rounded points or `score_100`."""
        if self.marking.decimals is None:
            return self.scores
        return self.points if self.marking.per_point else self.score_100

    def for_other_methods(self) -> Marking:
        """The same marking, for scores on another scale than these."""
        return replace(self.marking, like=self)

    def _rounded(self, values: Floats) -> Floats:
        """The values rounded to the marking's decimals. Halves go up, as they do on paper and in Excel."""
        if self.marking.decimals is None:
            return values
        scale = 10.0**self.marking.decimals
        return np.asarray(np.floor((values + _ROUNDING) * scale + 0.5) / scale)
