"""Grades: tiers of a ranking, by share of the entities or by score."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenrank.methods.arrays import Floats, Integers

# A score that is a level's lowest but for rounding error has that level.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Grading:
    """How a ranking is cut into k levels, `by` share or by score.

    A level's bound is the share of the entities in it or above, or its lowest score from 60 to 100. The best
    level is first. A grade goes by the rank, so tied entities share the better one.
    """

    by: str
    bounds: tuple[float, ...]

    def last_ranks(self, scores: Floats, ends: tuple[Any, Any] | None = None) -> Integers:
        """(..., k): the worst rank in each level, for (..., n) scores. `ends` are shown as 60 and 100."""
        bounds = np.array(self.bounds)
        if self.by == "share":
            counts = np.floor(bounds * scores.shape[-1] + 0.5 + _ROUNDING).astype(np.int64)
            return np.broadcast_to(counts, (*scores.shape[:-1], len(bounds)))
        ends = ends or (scores.min(axis=-1), scores.max(axis=-1))
        lowest, highest = (np.asarray(end)[..., None] for end in ends)
        least = lowest + (highest - lowest) * (bounds - 60 - _ROUNDING) / 40
        # Equal scores are all shown as 80.
        least = np.where(highest > lowest, least, np.where(bounds <= 80, -np.inf, np.inf))
        return np.stack([(scores >= least[..., k, None]).sum(axis=-1) for k in range(len(bounds))], axis=-1)


@dataclass(frozen=True)
class Grades:
    """Each entity's level, from 0, and k if it is below them all; and the share of the draws that agree."""

    levels: Integers
    chances: Floats

    @classmethod
    def of(
        cls, ranks: Integers, last_ranks: Integers, drawn: Integers | None, drawn_last: Integers | None
    ) -> Grades:
        """`drawn` are the (B, n) ranks of the draws, and `drawn_last` their (B, k) last ranks."""
        levels = np.searchsorted(last_ranks, ranks)
        if drawn is None or drawn_last is None:
            return cls(levels, np.full(len(ranks), np.nan))
        kept = np.zeros(len(ranks), np.int32)
        for own, last in zip(drawn, drawn_last, strict=True):
            kept += np.searchsorted(last, own) == levels
        return cls(levels, kept / len(drawn))


def upset_by_ties(levels: Integers, last_ranks: Integers) -> list[tuple[int, int, int]]:
    """The levels that ties have emptied or moved by over a quarter, with their real and meant sizes."""
    meant = np.diff(last_ranks, prepend=0)
    sizes = np.bincount(levels, minlength=len(meant))[: len(meant)]
    is_upset = (np.abs(sizes - meant) > np.maximum(meant / 4, 2)) | ((sizes == 0) & (meant > 0))
    return [(int(level), int(sizes[level]), int(meant[level])) for level in np.flatnonzero(is_upset)]
