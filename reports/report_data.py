"""What a report is made from: one published run, with the periods before it."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.messages.words import Language
from eigenrank.reports.group_results import GroupResults
from eigenrank.schemas.runs import Run
from eigenrank.schemas.views import RESULT_VIEWS, REVISED_INPUTS
from eigenrank.spec.evaluation import Spec

# Up to so many values, a report has each of them.
MOST_EXACT_CELLS = 300_000


@dataclass(frozen=True)
class ReportData:
    """A published run, with the `spec` that it was made with and the `language` to write in.

    Attributes:
        history: The rows of `ranking` in the periods up to this one; none if there is no other period.
        versions: The versions of eigenrank and of the libraries that made the run.
        past_weights: The rows of `weights` in the same periods.
        category_means: The rows of that view in the same periods.
        before: The `inputs` of the period before, unless there are too many to show.
        revised: The run's rows of `revised_inputs`.
        has_one_method: Whether all of those periods were scored by the same method.
        reissued_on: When the period was last published with other data or another spec than before, if ever.
        past_coupling: The rows of `coupling` in the periods before this one.
        past_obstacles: The rows of `obstacles` in the periods before this one.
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
    reissued_on: date | None = None
    past_coupling: pd.DataFrame = field(default_factory=lambda: RESULT_VIEWS["coupling"].from_rows([]))
    past_obstacles: pd.DataFrame = field(default_factory=lambda: RESULT_VIEWS["obstacles"].from_rows([]))

    @cached_property
    def lead(self) -> str:
        """The column of the ranking that people read first: points, if there are any, or else score_100."""
        return "points" if self.run.tables["ranking"]["points"].notna().any() else "score_100"

    @property
    def lead_format(self) -> str:
        """The format in which the lead column is shown."""
        return f".{self.spec.shown_decimals}f"

    @property
    def shown_per_score(self) -> float:
        """What effects on the score are multiplied by, so that they are in points where there are any."""
        return 1 / self.spec.per_point if self.lead == "points" and self.spec.per_point else 1.0

    @cached_property
    def groups(self) -> list[GroupResults]:
        """The groups that were ranked."""
        return [GroupResults(self, name) for name in self.run.tables["verdicts"]["group_name"]]

    @cached_property
    def periods(self) -> list[str]:
        """The periods of the history, oldest first; none if there is only this one."""
        return list(self.history["period"].unique())

    @property
    def undated_title(self) -> str:
        """The report's title, without a period."""
        return self.spec.title or Texts(self.language)("title", name=self.spec.name.replace("_", " "))

    @property
    def title(self) -> str:
        """The report's title, with its period."""
        return self.in_period(self.undated_title)

    def in_period(self, title: str, period: str = "") -> str:
        """A title, with this period after it, or else the report's own if it has one."""
        period = period or self.run.period
        return Texts(self.language)("title_of", title=title, period=period) if period else title

    def with_distinct_names(self) -> ReportData:
        """The same report, with ids added to the labels that several entities of a group share."""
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
        """The name of the stored column whose text is in the report's language: `own`, or the translation."""
        return own if self.language == self.spec.language else "translation"
