"""One group's part of a published run: its rows of the tables and matrices, as reports read them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.methods.arrays import Integers
from eigenrank.methods.recipe import Recipe
from eigenrank.reports.pivoting import positions, records, rows_with
from eigenrank.schemas.results import RANKED
from eigenrank.spec.indicators import Indicator
from eigenrank.spec.recipe import recipe_for

if TYPE_CHECKING:
    from eigenrank.reports.report_data import ReportData

_CHANGES = ("rank_change", "like_for_like_change", "grade_before", "points_change")


@dataclass(frozen=True)
class GroupResults:
    """One group's rows of a report's tables."""

    report: ReportData
    name: str
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict, init=False, repr=False, compare=False)

    def table(self, name: str) -> pd.DataFrame:
        """The group's rows of one of the run's result tables."""
        if name not in self._tables:
            self._tables[name] = self.own_rows(self.report.run.frame(name)).reset_index(drop=True)
        return self._tables[name]

    def own_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows of a table that belong to this group."""
        return rows_with(rows, "group_name", [self.name])

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The group's entities, best first, and then those that have no rank."""
        return self.table("ranking")

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The rows of the ranking that have a rank."""
        return self.ranking[: (self.ranking["status"] == RANKED).sum()]

    @cached_property
    def verdict(self) -> dict[Any, Any]:
        """The group's row of `verdicts`."""
        return records(self.table("verdicts"))[0]

    @cached_property
    def weights(self) -> pd.DataFrame:
        """The group's rows of `weights`, one for each indicator."""
        return self.table("weights")

    @cached_property
    def names(self) -> list[str]:
        """The names of the indicators that count in this period, in the order of the matrices' columns."""
        return self.weights["indicator"].tolist()

    @cached_property
    def indicators(self) -> list[Indicator]:
        """What the spec says of each of those indicators."""
        return [self.report.spec.indicators[name] for name in self.names]

    @property
    def signed_weights(self) -> NDArray[np.float64]:
        """The indicators' weights, with a minus where doing better lowers the score."""
        return np.asarray(self.weights["weight"].to_numpy() * np.sign(self.weights["coefficient"].to_numpy()))

    @property
    def heaviest(self) -> Integers:
        """The indicators' columns, from the largest weight to the smallest."""
        return np.argsort(-self.weights["weight"].to_numpy(), kind="stable")

    @cached_property
    def retained_shares(self) -> NDArray[np.float64]:
        """The share of the variance of each principal component that is retained."""
        components = self.table("components")
        return components["share"].to_numpy()[components["retained"].to_numpy(bool)]

    @cached_property
    def recipe(self) -> Recipe:
        """The choices by which the group's model was fitted."""
        return recipe_for(self.report.spec, self.report.run.period)

    @property
    def has_components(self) -> bool:
        """Whether principal components have a part in its weights, so that they belong in its report."""
        return any({"pca", "distinct"} & {*node.methods} for node in self.recipe.walk())

    @cached_property
    def is_by_factors(self) -> bool:
        """Whether its weights are those of the stored factors, which are of all the indicators together."""
        return self.recipe.uses_factors and not self.recipe.members and bool(self.weights["weight"].any())

    @cached_property
    def _fitted_rows(self) -> pd.DataFrame | None:
        """Its rows of the baseline that scored it, if one did."""
        baseline = self.report.run.baseline
        if not baseline or not self.has_baseline:
            return None
        return self.own_rows(baseline.rows)

    @property
    def has_baseline(self) -> bool:
        """Whether it was scored by a baseline's model, and not by one fitted on this period."""
        return bool(pd.notna(self.ranking["baseline_id"].iloc[0]))

    @property
    def reasons(self) -> list[str]:
        """The reasons for its verdict, in the report's language."""
        return list(self.verdict[self.report.words_column("reasons")].splitlines())

    @property
    def fitted_periods(self) -> list[str]:
        """The periods that the group's baseline was fitted on; none if it has a model of its own."""
        return [] if self._fitted_rows is None else sorted(self._fitted_rows["period"].unique())

    @property
    def is_pooled(self) -> bool:
        """Whether its model was fitted on all of its periods together, as a panel."""
        return self.report.spec.baseline == "pooled" and bool(self.fitted_periods)

    @property
    def fitted_values(self) -> NDArray[np.float64]:
        """The values that its model was fitted on, in their own units."""
        if self._fitted_rows is None or not (baseline := self.report.run.baseline):
            return self.matrix("contributions", "value")
        return baseline.values.loc[self._fitted_rows.index, self.names].to_numpy()

    @cached_property
    def coupling_history(self) -> pd.DataFrame:
        """Its rows of `coupling` up to this period, the oldest first."""
        now = self.table("coupling").assign(period=self.report.run.period)
        return pd.concat([self.own_rows(self.report.past_coupling), now], ignore_index=True)

    @cached_property
    def is_sum(self) -> bool:
        """Whether the score is a weighted sum, in every dimension too."""
        return bool((self.table("tree")["aggregation"] == "sum").all())

    @cached_property
    def findings(self) -> pd.DataFrame:
        """The group's findings and the whole period's, warnings first."""
        rows = self.report.run.tables["findings"]
        rows = rows_with(rows, "group_name", ["", self.name]).assign(
            message=lambda each: each[self.report.words_column("message")]
        )
        return rows.sort_values("severity", ascending=False, kind="stable")

    @cached_property
    def _span(self) -> slice:
        """The group's rows of the run's matrices."""
        own = np.flatnonzero(self.report.run.grids["contributions"].entities["group_name"] == self.name)
        return slice(own[0], own[-1] + 1)

    @cached_property
    def ranked_ids(self) -> "pd.Series[str]":
        """The ids of the ranked entities, in the order of the matrices' rows."""
        return self.report.run.grids["contributions"].entities["entity"][self._span]

    def raw_values(self, entities: pd.DataFrame) -> NDArray[np.float64]:
        """The source's values of these entities, ranked or not, before any gap or outlier was treated."""
        originals = self.report.run.grids["originals"]
        own = np.flatnonzero(positions(originals.entities["group_name"], [self.name]) == 0)
        # A row of values is stored among the originals only if it was not scored as it stood.
        found = positions(entities["entity"], originals.entities["entity"].iloc[own])
        values = np.empty((len(entities), len(originals.labels)))
        stored: Integers = own[found[found >= 0]]
        values[found >= 0] = originals.matrices["value"][stored]
        if len(scored := entities.index[found < 0]):
            values[found < 0] = self.matrix("contributions", "value")[self._matrix_rows[scored]]
        return values

    def matrix(self, grid: str, measure: str, entities: pd.DataFrame | None = None) -> NDArray[Any]:
        """One measure of a grid, with a row for each of these entities, or for all in order of id.

        `entities` are rows of `ranked`, with the index that they have there.
        """
        matrix = self.report.run.grids[grid].matrices[measure][self._span]
        if entities is None:
            return matrix
        rows: Integers = self._matrix_rows[entities.index]
        return np.asarray(matrix[rows])

    @cached_property
    def _matrix_rows(self) -> Integers:
        """For each ranked entity, best first, its row of the matrices."""
        return positions(self.ranked["entity"], self.ranked_ids)

    def effects(self, entities: pd.DataFrame) -> NDArray[np.float64]:
        """What each indicator adds to the score of each of these entities, less what it adds on average."""
        usual = self.matrix("contributions", "contribution").mean(axis=0)
        return np.asarray(self.matrix("contributions", "contribution", entities) - usual)

    @cached_property
    def sorted_values(self) -> NDArray[np.float64]:
        """The values that were scored, with each indicator's column sorted on its own."""
        values = self.matrix("contributions", "value").copy("F")
        values.sort(axis=0)
        return values

    @cached_property
    def history(self) -> pd.DataFrame:
        """The group's rows of the ranking in each period up to this one."""
        return self.own_rows(self.report.history)

    @cached_property
    def periods(self) -> list[str]:
        """The periods in which the group appears, oldest first."""
        return list(self.history["period"].unique())

    @cached_property
    def has_one_scale(self) -> bool:
        """Whether scores compare across its periods: as points by one method, or under one baseline."""
        if self.report.lead == "points":
            return self.report.has_one_method
        baselines = self.history["baseline_id"][self.history["rank"].notna()].unique()
        return len(baselines) == 1 and bool(pd.notna(baselines[0]))

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The changes of rank and points, and `grade_before`, row for row with the ranking."""
        now = rows_with(self.history, "period", [self.report.run.period])
        rows = positions(self.ranking["entity"], now["entity"])
        return pd.DataFrame({name: now[name].array.take(rows, allow_fill=True) for name in _CHANGES})

    @cached_property
    def has_grades_before(self) -> bool:
        """Whether any entity had a grade in the period before."""
        return bool(self.changes["grade_before"].notna().any())

    @cached_property
    def beside_rank(self) -> "dict[str, pd.Series[Any]]":
        """The further columns that are shown beside the ranks, by the key of their heading."""
        columns, ranked = {}, self.ranked
        if not self.changes["like_for_like_change"].equals(self.changes["rank_change"]):
            columns["like_for_like"] = self.changes["like_for_like_change"][: len(ranked)]
        if (ranked["source_rows"] > 1).any():
            columns["source_rows"] = ranked["source_rows"]
        if (
            self.recipe.method == "pca"
            and not self.recipe.uses_factors
            and self.verdict["sign_rule"] != "largest"
        ):
            textbook = list(self.report.run.grids["comparison"].labels).index("textbook")
            columns["textbook_rank"] = pd.Series(
                self.matrix("comparison", "rank", ranked)[:, textbook], dtype="Int64"
            )
        return columns

    @cached_property
    def graded_by_decision(self) -> set[str]:
        """The ids of the entities whose grade an adjustment has set."""
        adjusted = self.table("adjusted")
        return set(adjusted["entity"][adjusted["kind"] == "grade"])

    def given_points(self, entities: pd.DataFrame) -> NDArray[np.float64]:
        """The sum of the bonuses and penalties of each of these entities, as the spec gives them."""
        return self._sum_of_adjustments("points", entities)

    def extra_scores(self, entities: pd.DataFrame) -> NDArray[np.float64]:
        """What bonuses and penalties add to the score of each of these entities."""
        return self._sum_of_adjustments("contribution", entities)

    def _sum_of_adjustments(self, column: str, entities: pd.DataFrame) -> NDArray[np.float64]:
        adjusted = self.table("adjusted")
        rows, given = positions(adjusted["entity"], entities["entity"]), adjusted[column].to_numpy(np.float64)
        sums = np.zeros(len(entities))
        np.add.at(sums, rows[rows >= 0], np.nan_to_num(given[rows >= 0]))
        return sums

    def by_component(self, column: str) -> NDArray[np.float64]:
        """A column of `loadings` as a matrix, with the components down and the indicators across."""
        return self.table("loadings")[column].to_numpy(np.float64).reshape(-1, len(self.weights))
