"""What a report is made from: one published run, group by group."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenrank.messages.labels import Texts
from eigenrank.messages.words import Language
from eigenrank.methods.recipe import Recipe
from eigenrank.schemas.results import RANKED
from eigenrank.schemas.runs import Run
from eigenrank.schemas.text import to_arrow
from eigenrank.schemas.views import RESULT_VIEWS, REVISED_INPUTS
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.recipe import recipe_for

# Up to so many values, a report has each of them.
MOST_EXACT_CELLS = 300_000


@dataclass(frozen=True)
class ReportData:
    """A published run, with the `spec` that it was made with and the `language` to write in.

    `history`, `past_weights` and `category_means` have rows of the views up to this period, and `before` the
    period before, if its values are wanted. `revised` has the run's rows of `revised_inputs`.
    `past_coupling` and `past_obstacles` have those views' rows of the periods before this one.
    """

    run: Run
    spec: Spec
    language: Language
    history: pd.DataFrame
    versions: dict[str, str]
    is_locked: bool = False
    past_weights: pd.DataFrame = field(default_factory=pd.DataFrame)
    category_means: pd.DataFrame = field(default_factory=pd.DataFrame)
    before: pd.DataFrame | None = None
    revised: pd.DataFrame = field(default_factory=lambda: REVISED_INPUTS.from_rows([]))
    has_one_method: bool = False
    past_coupling: pd.DataFrame = field(default_factory=lambda: RESULT_VIEWS["coupling"].from_rows([]))
    past_obstacles: pd.DataFrame = field(default_factory=lambda: RESULT_VIEWS["obstacles"].from_rows([]))

    @cached_property
    def lead(self) -> str:
        """The column of the ranking that people read first: points, if there are any, or else score_100."""
        return "points" if self.run.tables["ranking"]["points"].notna().any() else "score_100"

    @property
    def lead_format(self) -> str:
        return f".{self.spec.shown_decimals}f"

    @property
    def shown_per_score(self) -> float:
        """What effects on the score are multiplied by, so that they are in points where there are any."""
        return 1 / self.spec.per_point if self.lead == "points" and self.spec.per_point else 1.0

    @cached_property
    def groups(self) -> list[GroupResults]:
        return [GroupResults(self, name) for name in self.run.tables["verdicts"]["group_name"]]

    @cached_property
    def periods(self) -> list[str]:
        """Those of the history, oldest first; none if there is only this one."""
        return list(self.history["period"].unique())

    @property
    def title(self) -> str:
        text = Texts(self.language)
        return self.in_period(self.spec.title or text("title", name=self.spec.name.replace("_", " ")))

    def in_period(self, title: str) -> str:
        """A title, with the period after it if there is one."""
        text = Texts(self.language)
        return text("title_of", title=title, period=self.run.period) if self.run.period else title

    def with_distinct_names(self) -> ReportData:
        """Entities of one group that have the same name are shown with their ids."""
        ranking = self.run.tables["ranking"]
        if not self.spec.entity.label:
            return self
        same = ranking.duplicated(["group_name", "entity_label"], keep=False)
        if not same.any():
            return self
        labels = ranking["entity_label"].mask(same, ranking["entity_label"] + " [" + ranking["entity"] + "]")
        tables = self.run.tables | {"ranking": ranking.assign(entity_label=labels)}
        return replace(self, run=replace(self.run, tables=tables))

    def words_column(self, own: str) -> str:
        """The stored column that has a text in the report's language: its `own`, or its translation."""
        return own if self.language == self.spec.language else "translation"


@dataclass(frozen=True)
class GroupResults:
    """One group's rows of a report's tables."""

    report: ReportData
    name: str

    def table(self, name: str) -> pd.DataFrame:
        rows = self.report.run.frame(name)
        own = rows["group_name"] == self.name
        return rows if own.all() else rows[own].reset_index(drop=True)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """Best first, and the unranked last."""
        return self.table("ranking")

    @cached_property
    def ranked(self) -> pd.DataFrame:
        return self.ranking[: (self.ranking["status"] == RANKED).sum()]

    @cached_property
    def verdict(self) -> dict[Any, Any]:
        return self.table("verdicts").to_dict("records")[0]

    @cached_property
    def weights(self) -> pd.DataFrame:
        return self.table("weights")

    @cached_property
    def recipe(self) -> Recipe:
        return recipe_for(self.report.spec, self.report.run.period)

    @property
    def has_components(self) -> bool:
        """Whether principal components have a part in its weights, so that they belong in its report."""
        return any({"pca", "distinct"} & {*node.methods} for node in self.recipe.walk())

    @property
    def is_by_factors(self) -> bool:
        """Whether its weights are those of the stored factors, which are of all the indicators together."""
        return self.recipe.uses_factors and not self.recipe.members and bool(self.weights["weight"].any())

    @cached_property
    def _fitted_rows(self) -> pd.DataFrame | None:
        """Its rows of the baseline that scored it, if one did."""
        baseline = self.report.run.baseline
        if not baseline or self.ranked["baseline_id"].isna().all():
            return None
        return baseline.rows[baseline.rows["group_name"] == self.name]

    @property
    def fitted_periods(self) -> list[str]:
        """The periods of that baseline; none if the group has a model of its own."""
        return [] if self._fitted_rows is None else sorted(self._fitted_rows["period"].unique())

    @property
    def fitted_values(self) -> NDArray[np.float64]:
        """The values that its model was fitted on, in their own units."""
        if self._fitted_rows is None or not (baseline := self.report.run.baseline):
            return self.matrix("contributions", "value")
        return baseline.values.loc[self._fitted_rows.index, self.weights["indicator"].tolist()].to_numpy()

    @cached_property
    def coupling_history(self) -> pd.DataFrame:
        """Its rows of `coupling` up to this period, the oldest first."""
        past, now = self.report.past_coupling, self.table("coupling").assign(period=self.report.run.period)
        return pd.concat([past[past["group_name"] == self.name], now], ignore_index=True)

    @property
    def is_sum(self) -> bool:
        """Whether the score is a weighted sum, in every dimension too."""
        return bool((self.table("tree")["aggregation"] == "sum").all())

    @cached_property
    def findings(self) -> pd.DataFrame:
        """The group's findings and the whole period's, warnings first."""
        rows = self.report.run.tables["findings"]
        rows = rows[rows["group_name"].isin(["", self.name])].assign(
            message=lambda each: each[self.report.words_column("message")]
        )
        return rows.sort_values("severity", ascending=False, kind="stable")

    @cached_property
    def _span(self) -> slice:
        own = np.flatnonzero(self.report.run.grids["contributions"].entities["group_name"] == self.name)
        return slice(own[0], own[-1] + 1)

    @property
    def ranked_ids(self) -> "pd.Series[str]":
        """In the order of the matrices' rows."""
        return self.report.run.grids["contributions"].entities["entity"][self._span]

    def raw_values(self, entities: pd.DataFrame) -> NDArray[np.float64]:
        """The values of the given ranked entities in the source, before any treatment."""
        values = self.matrix("contributions", "value", entities)
        originals = self.report.run.grids["originals"]
        own = np.flatnonzero(originals.entities["group_name"] == self.name)
        found = pd.Index(originals.entities["entity"].iloc[own]).get_indexer(pd.Index(entities["entity"]))
        values[found >= 0] = originals.matrices["value"][own[found[found >= 0]]]
        return values

    def matrix(self, grid: str, measure: str, entities: pd.DataFrame | None = None) -> NDArray[Any]:
        """A row for each of the given ranked entities, or for them all in order of id."""
        matrix = self.report.run.grids[grid].matrices[measure][self._span]
        ids = self.ranked_ids
        if entities is None:
            return matrix
        wanted = np.flatnonzero(pc.is_in(to_arrow(ids), to_arrow(entities["entity"]).combine_chunks()))
        return matrix[wanted[pd.Index(ids.iloc[wanted]).get_indexer(pd.Index(entities["entity"]))]]

    @cached_property
    def history(self) -> pd.DataFrame:
        return self.report.history[self.report.history["group_name"] == self.name]

    @cached_property
    def periods(self) -> list[str]:
        return list(self.history["period"].unique())

    @cached_property
    def has_one_scale(self) -> bool:
        """Whether its periods' scores can be compared: as points by one method, or under one baseline."""
        if self.report.lead == "points":
            return self.report.has_one_method
        baselines = self.history["baseline_id"][self.history["rank"].notna()].unique()
        return len(baselines) == 1 and bool(pd.notna(baselines[0]))

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The changes of rank and points, and `grade_before`, row for row with the ranking."""
        now = self.history[self.history["period"] == self.report.run.period]
        now = now[["entity", "rank_change", "like_for_like_change", "grade_before", "points_change"]]
        return self.ranking[["entity"]].merge(now, "left")

    @property
    def has_grades_before(self) -> bool:
        return bool(self.changes["grade_before"].notna().any())

    @cached_property
    def beside_rank(self) -> "dict[str, pd.Series[Any]]":
        """The further columns that this ranking is read with, by label, for the ranked entities."""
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
        return set(self.table("adjusted").query("kind == 'grade'")["entity"])

    def given_points(self, entities: pd.DataFrame) -> NDArray[np.float64]:
        """The sum of the bonuses and penalties of each of these entities, as the spec gives them."""
        return self._sum_of_adjustments("points", entities)

    def extra_scores(self, entities: pd.DataFrame) -> NDArray[np.float64]:
        """What bonuses and penalties add to the score of each of these entities."""
        return self._sum_of_adjustments("contribution", entities)

    def _sum_of_adjustments(self, column: str, entities: pd.DataFrame) -> NDArray[np.float64]:
        given = self.table("adjusted").groupby("entity")[column].sum()
        return given.reindex(entities["entity"], fill_value=0.0).to_numpy(np.float64)

    def by_component(self, column: str) -> NDArray[np.float64]:
        """(components, indicators) entries of a column of `loadings`."""
        return self.table("loadings")[column].to_numpy(np.float64).reshape(-1, len(self.weights))
