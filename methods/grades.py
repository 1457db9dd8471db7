"""Grades: tiers of a ranking, by share of the entities, by score or by points."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Floats, Integers
from eigenrank.methods.marks import Marks

# A score that misses a level's bound only by rounding error still has that level.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Grading:
    """How a ranking is cut into k levels, `by` share, score or points.

    A level's bound is the share of the entities in it or above, or its lowest score or points. The best
    level is first. A grade goes by the rank, so tied entities share the better one.
    """

    by: str
    bounds: tuple[float, ...]

    def last_ranks(self, marks: Marks) -> Integers:
        """The (..., k) worst rank in each level, for (..., n) marks."""
        *batch, n = marks.computed.shape
        if self.by == "share":
            return np.broadcast_to(self.sizes_from_top(n), (*batch, len(self.bounds)))
        shown = marks.points if self.by == "points" else marks.score_100
        counts = [(shown >= bound - _ROUNDING).sum(axis=-1) for bound in self.bounds]
        return np.stack(counts, axis=-1)

    def sizes_from_top(self, n: int) -> Integers:
        """How many of n entities are in each level or above it, when grading by share."""
        return np.asarray(np.floor(np.array(self.bounds) * n + 0.5 + _ROUNDING), dtype=np.int64)


@dataclass(frozen=True)
class Grades:
    """Each entity's grade, and its chance: the share of the draws that give the same grade.

    `levels` count from 0 for the best. An entity below all k levels has k.
    """

    levels: Integers
    chances: Floats

    @classmethod
    def of(
        cls, ranks: Integers, last_ranks: Integers, drawn: Integers | None, drawn_last: Integers | None
    ) -> Grades:
        """Grade the ranks. `drawn` are the draws' (B, n) ranks, and `drawn_last` their (B, k) last ranks."""
        levels = np.searchsorted(last_ranks, ranks)
        if drawn is None or drawn_last is None:
            return cls(levels, np.full(len(ranks), np.nan))
        kept = np.zeros(len(ranks), np.int32)
        for own, last in zip(drawn, drawn_last, strict=True):
            kept += np.searchsorted(last, own) == levels
        return cls(levels, kept / len(drawn))

    def overruled(self, levels: Mapping[int, int]) -> Grades:
        """These grades with some rows' levels set by a decision, which holds in every draw."""
        own, chances, rows = self.levels.copy(), self.chances.copy(), list(levels)
        own[rows], chances[rows] = list(levels.values()), np.where(np.isnan(chances[rows]), np.nan, 1.0)
        return Grades(own, chances)


def upset_by_ties(levels: Integers, last_ranks: Integers) -> list[tuple[int, int, int]]:
    """The levels that ties have emptied or resized by over a quarter, with their real and intended sizes."""
    meant = np.diff(last_ranks, prepend=0)
    sizes = np.bincount(levels, minlength=len(meant))[: len(meant)]
    is_upset = (np.abs(sizes - meant) > np.maximum(meant / 4, 2)) | ((sizes == 0) & (meant > 0))
    return [(int(level), int(sizes[level]), int(meant[level])) for level in np.flatnonzero(is_upset)]
