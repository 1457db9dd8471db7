"""An entity's strengths and weaknesses, by the one measure that cards, reports and `explain` share."""

from functools import cached_property

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.methods.arrays import Floats
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.precision import on_grid, quantile_of_sorted, rounding_grid

MOST_NAMED = 3
# A strength is better than at least this share of the others, and a weakness is worse.
_CLEARLY = 0.6
_WORDS = {"positive": ("is_high", "is_low"), "negative": ("is_low", "is_high")}


class Standing:
    """Where some ranked entities of a group stand on each indicator. Matrices have a row for each of them.

    Attributes:
        effects: What each indicator adds to the score, less what it adds on average.
        ideals: The (p, 2) ends of each target or interval; NaN for the other indicators.
        ordered: The whole group's values, with each column sorted.
        grid: What a figure that rests on the others is rounded to, before it is shown to an entity.
        shortfalls: The obstacle degrees; NaN for an entity that falls short on nothing.
    """

    def __init__(self, group: GroupResults, entities: pd.DataFrame) -> None:
        self.group = group
        self.indicators = group.indicators
        self.labels = list(map(group.report.spec.labels.__getitem__, group.names))
        self.ideals = np.column_stack([group.weights["ideal_low"], group.weights["ideal_high"]])
        self.coefficients = group.weights["coefficient"].to_numpy()
        self.values = group.matrix("contributions", "value", entities)
        self.source_values = group.raw_values(entities)
        self.effects = group.effects(entities)
        self.shortfalls = group.matrix("obstacles", "obstacle_degree", entities)
        self.ordered = group.sorted_values
        self.grid = rounding_grid(self.ordered)
        self.medians = quantile_of_sorted(self.ordered, 0.5)

    def coarse(self, values: Floats) -> Floats:
        """The values rounded to the grid. A value that needs a reciprocal never becomes zero."""
        rounded = on_grid(values, self.grid)
        return np.where(
            [each.reciprocal for each in self.indicators], np.maximum(rounded, self.grid), rounded
        )

    @property
    def starts(self) -> Floats:
        """The values that a target is a change from: the source's own, or the filled-in one in a gap."""
        return np.where(np.isnan(self.source_values), self.values, self.source_values)

    @property
    def places(self) -> Floats:
        """Each value's place in the group, from 0 for the worst to 1 for the best. Ties share a place."""
        beaten, beaten_by = self._counts / (len(self.ordered) - 1)
        return np.asarray((1 + beaten - beaten_by) / 2)

    @property
    def ranks(self) -> Floats:
        """Each entity's rank on each indicator alone."""
        return np.asarray(self._counts[1] + 1)

    @property
    def best_quartiles(self) -> Floats:
        """The value that a quarter of the group reach or better; for a target or interval, the distance."""
        merits = [np.quantile(self._merit(column, j), 0.75) for j, column in enumerate(self.ordered.T)]
        signs = [1 if each.direction == "positive" else -1 for each in self.indicators]
        return np.asarray(np.multiply(signs, merits))

    def clearest(self, row: int, helps: bool) -> list[int]:
        """An entity's clear strengths if `helps`, or else its weaknesses, with the largest effect first."""
        sizes = self._signed_effects[row] * (1 if helps else -1)
        return [k for k in np.argsort(-sizes, kind="stable").tolist() if sizes[k] > 0]

    def in_words(self, row: int, helps: bool, text: Texts) -> list[str]:
        """An entity's chief strengths, or else weaknesses, as phrases such as "low Poverty"."""
        phrases = []
        for k in self.clearest(row, helps)[:MOST_NAMED]:
            good, bad = _WORDS.get(self.indicators[k].direction, ("is_on_target", "is_off_target"))
            # Under a negative coefficient it is the bad value that helps.
            is_good = helps == (self.coefficients[k] >= 0)
            phrases.append(text(good if is_good else bad, name=self.labels[k]))
        return phrases

    def _merit(self, values: Floats, j: int) -> Floats:
        """Values of one indicator, turned so that more is better."""
        low, high = self.ideals[j]
        if not np.isnan(low):
            return np.asarray(-np.abs(values - np.clip(values, low, high)))
        return values if self.indicators[j].direction == "positive" else -values

    @cached_property
    def _counts(self) -> Floats:
        """Two matrices: how many of the group's values each value beats, and how many beat it."""
        counts = np.empty((2, *self.values.shape))
        for j, column in enumerate(self.ordered.T):
            everyone, own = np.sort(self._merit(column, j), kind="stable"), self._merit(self.values[:, j], j)
            counts[0, :, j] = np.searchsorted(everyone, own)
            counts[1, :, j] = len(everyone) - np.searchsorted(everyone, own, "right")
        return counts

    @cached_property
    def _signed_effects(self) -> Floats:
        """The effects, with 0 for each that is no clear strength or weakness."""
        beaten, beaten_by = self._counts / (len(self.ordered) - 1)
        sides = (beaten >= _CLEARLY) * 1.0 - (beaten_by >= _CLEARLY)
        # It must not look level with the median on a card, where that is rounded.
        for j, shown in enumerate(self.coarse(self.medians)):
            if self.indicators[j].direction in _WORDS:
                lead = self._merit(self.values[:, j] - shown, j)
                sides[:, j] *= lead * sides[:, j] > self.grid[j] / 10
        shortfalls = self.shortfalls
        is_largest_shortfall = (shortfalls > 0) & (shortfalls == shortfalls.max(axis=1, keepdims=True))
        sides *= np.sign(self.coefficients)
        is_clear = (
            (sides * self.effects > 0) & ~np.isnan(self.source_values) & ~(is_largest_shortfall & (sides > 0))
        )
        return np.asarray(np.where(is_clear, self.effects, 0.0))
