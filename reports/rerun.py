"""Screen and rank a published group again, as a run would after some of one entity's values had changed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from eigenrank.methods import boxplot
from eigenrank.methods.arrays import Flags, Floats, select_rows
from eigenrank.methods.combinations import unusual_combinations
from eigenrank.methods.marks import Marking
from eigenrank.methods.model import Model, fit
from eigenrank.methods.moments import Sample
from eigenrank.methods.orientation import Orientation, fit_orientation
from eigenrank.methods.ranks import rank
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.pivoting import pivoted
from eigenrank.schemas.results import EXCLUDED
from eigenrank.sources.averages import peer_averages
from eigenrank.spec.recipe import directions_of, recipe_for

# From an indicator's column to its new value.
type Changes = Mapping[int, float]


class Rerun:
    """One group's run from its screening for outliers on, which can be repeated with changed values.

    Attributes:
        given: The values before that screening, with NaN for a gap that an average will fill. The ranked
            entities come first, and then those that were left out as outliers, who may come back.
        called: Each entity's id and label.
    """

    def __init__(self, group: GroupResults, published: tuple[Orientation, Model]) -> None:
        ranking, ranked, period = group.ranking, group.ranked, group.report.run.period
        self.group, self.spec = group, group.report.spec
        self.names = group.names
        # Whoever the spec itself excludes is never judged, and so is no outlier.
        outliers = group.findings["entity"][group.findings["code"].str.endswith("_outlier")]
        left_out = ranking[(ranking["status"] == EXCLUDED) & ranking["entity"].isin(outliers)]
        entities = pd.concat([ranked, left_out])
        given = group.raw_values(entities)
        carried = pivoted(group.table("carried"), "value", entity=entities["entity"], indicator=self.names)
        self.given = np.asfortranarray(np.where(np.isnan(given), carried, given))
        self.peers = pd.factorize(entities["peer_group"], use_na_sentinel=False)[0]
        self.called = entities[["entity", "entity_label"]].to_numpy().tolist()
        self.bonus, self.per_point = group.given_points(entities), self.spec.per_point
        self.grading = self.spec.grades.grading if self.spec.grades else None

        own_spec = self.spec.in_period(period)
        self.order = list(map(self.names.index, own_spec.indicators))
        self.directions, self.recipe = directions_of(own_spec), recipe_for(self.spec, period)
        self.baseline = published if group.has_baseline else None
        self.ends = (group.verdict["score_at_60"], group.verdict["score_at_100"]) if self.baseline else None

    def is_faithful(self) -> bool:
        """Whether screening the unchanged values again gives the published ones.

        It does not if the run screened an entity that it then left unranked for its gaps.
        """
        kept, values = self._screened({}, 0)
        published = self.group.matrix("contributions", "value", self.group.ranked)
        is_same_field = np.array_equal(kept, np.arange(len(kept)) < len(published))
        return is_same_field and np.allclose(values, published, rtol=1e-9, atol=0)

    def outcome(self, row: int, changes: Changes) -> tuple[int, int] | None:
        """An entity's rank and grade level after these changes; None, if it is excluded as an outlier."""
        kept, values = self._screened(changes, row)
        if not kept[row]:
            return None
        bonus = self.bonus[kept]
        marking = Marking(self.per_point, bonus if bonus.any() else None, self.spec.decimals)
        marks = marking.marks(self._scores(values), self.ends)
        place = int(rank(marks.merit)[kept[:row].sum()])
        return place, int(np.searchsorted(self.grading.last_ranks(marks), place)) if self.grading else 0

    def _screened(self, changes: Changes, row: int) -> tuple[Flags, Floats]:
        """Which entities would be ranked, and on what values."""
        values, kept = self.given.copy("F"), np.ones(len(self.given), dtype=bool)
        values[row, list(changes)] = list(changes.values())
        if self.spec.outliers == "winsorize":
            for j, box in _boxes(values).items():
                fences = box.fences(boxplot.USUAL_REACH)
                values[:, j] = np.clip(values[:, j], fences.low, fences.high)
        if self.spec.outliers in ("exclude", "exclude_combinations"):
            kept[self._outliers(values)] = False
            values = select_rows(values, kept)
        if (method := self.spec.missing.method) in ("mean", "median") and (gaps := np.isnan(values)).any():
            averages = peer_averages(values, [self.peers[kept]], method)
            values[gaps] = averages[gaps]
        return kept, values

    def _outliers(self, values: Floats) -> list[int]:
        """The rows that the spec excludes as outliers, and does not list under `accept`."""
        complete, period = np.flatnonzero(~np.isnan(values).any(axis=1)), self.group.report.run.period
        names = self.names if self.spec.robustness.draw_by == "values" else []
        boxes, cells = _boxes(values), list[tuple[int, int]]()
        if found := unusual_combinations(values[complete], boxes, names):
            cells += zip(complete[found.rows].tolist(), (each[0] for each in found.causes), strict=True)
        if self.spec.outliers == "exclude":
            cells += [(row, j) for j, box in boxes.items() for row in box.far_fences().outside(values[:, j])]

        def is_accepted(row: int, j: int) -> bool:
            return any(
                each.covers(period, self.called[row], [self.names[j]], values[row, j])
                for each in self.spec.accept
            )

        return [row for row, j in cells if not is_accepted(row, j)]

    def _scores(self, values: Floats) -> Floats:
        """The scores of these values: under the baseline if there is one, or else under a new fit."""
        if self.baseline:
            orientation, model = self.baseline
            return model.apply(orientation.apply(values))
        values = values[:, self.order]
        sample = Sample.of(fit_orientation(values, self.directions, self.spec.skew).apply(values))
        return fit(sample.whole, self.recipe).scores(sample)


def _boxes(values: Floats) -> dict[int, boxplot.Box]:
    """The boxplot of each column that has one."""
    return {j: found.box for j, column in enumerate(values.T) if (found := boxplot.inspect(column))}
