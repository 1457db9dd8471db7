"""The ways to combine weighted members into a score."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Floats, continued_log, reciprocal_or_zero

# A geometric mean lifts a member whose worst value is not positive to this share of its range.
GEOMETRIC_FLOOR = 0.01


@dataclass(frozen=True)
class Member:
    """One indicator or dimension that goes into a score.

    It has (..., n) scaled values. Its weight and its fitted extremes are each (..., 1).
    """

    values: Floats
    weight: Floats
    lowest: Floats
    highest: Floats

    def logs(self) -> Floats:
        """The logs of the values, which are first lifted above zero if the lowest fitted one is not."""
        width = self.highest - self.lowest
        lifted = np.where(self.lowest > 0, self.lowest, np.where(width > 0, GEOMETRIC_FLOOR * width, 1.0))
        return continued_log(self.values + (lifted - self.lowest), lifted)

    def squared_gap(self, gap: Floats) -> Floats:
        """The square of the weighted distance to an extreme. It overwrites `gap`.

        A value beyond a fitted extreme is at no distance from it, or improving could lower a score.
        """
        # NumPy's maximum is four times as slow against a lone number.
        weighted = np.maximum(gap, np.zeros(gap.shape[-1]), out=gap) * self.weight
        return np.square(weighted, out=weighted)


@dataclass(frozen=True)
class Aggregation:
    """One way to `combine` members into a score.

    Where the score is not a sum, contributions divide it in proportion to each member's `part`.
    """

    combine: Callable[[Iterable[Member]], Floats]
    part: Callable[[Member], Floats]


def _sum(members: Iterable[Member]) -> Floats:
    return np.asarray(sum(member.weight * member.values for member in members))


def _geometric(members: Iterable[Member]) -> Floats:
    return np.asarray(np.exp(sum(member.weight * member.logs() for member in members)))


def ideal_distances(members: Iterable[Member]) -> tuple[Floats, Floats]:
    """TOPSIS's (..., n) distances D⁺ and D⁻, from the best and from the worst weighted values."""
    from_best = from_worst = np.zeros(())
    for member in members:
        from_best = from_best + member.squared_gap(member.highest - member.values)
        from_worst = from_worst + member.squared_gap(member.values - member.lowest)
    return np.sqrt(from_best), np.sqrt(from_worst)


def _topsis(members: Iterable[Member]) -> Floats:
    from_best, from_worst = ideal_distances(members)
    return from_worst * reciprocal_or_zero(from_best + from_worst)


AGGREGATIONS = {
    "sum": Aggregation(_sum, lambda member: member.weight * member.values),
    "geometric": Aggregation(_geometric, lambda member: member.weight * np.exp(member.logs())),
    "topsis": Aggregation(_topsis, lambda member: member.squared_gap(member.values - member.lowest)),
}
