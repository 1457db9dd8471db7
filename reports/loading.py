"""Gather what a report shows from the warehouse."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from eigenrank.messages.words import Language
from eigenrank.reports.pivoting import records, rows_with
from eigenrank.reports.report_data import MOST_EXACT_CELLS, ReportData
from eigenrank.schemas.runs import Run
from eigenrank.schemas.table import Table
from eigenrank.schemas.views import CATEGORY_MEANS, INPUTS, RESULT_VIEWS, REVISED_INPUTS
from eigenrank.spec.evaluation import Spec
from eigenrank.warehouse.reading import find_runs, list_runs, read_run, read_view, stored_spec

_MOST_PAST_PERIODS = 24
_MOST_PAST_RANKS = 1_500_000
_MOST_VALUES_AHEAD = 50_000
_HISTORY = ["period", "group_name", "entity", "rank", "score", "score_100", "baseline_id"]
_HISTORY += ["rank_change", "like_for_like_change", "grade", "grade_before", "points", "points_change"]
_OBSTACLES = ["period", "group_name", "entity", "indicator", "obstacle_degree"]
_WEIGHTS = ["period", "group_name", "indicator", "indicator_label", "weight"]
_VALUES = ["period", "group_name", "entity", "indicator", "value"]


class ReportLoader:
    """Loads one evaluation's reports. Use it within one `reading` of the warehouse, so that they agree.

    A query takes much longer than a small period's rows do. So each one reads some later periods as well, and
    keeps them for the reports that follow.

    Attributes:
        runs: Every run of the evaluation, oldest period first.
        shown: For each period that the views show, the record of its run.
        at_hand: The runs that are in memory already, by their ids. They are not read again.
    """

    def __init__(self, spec: Spec, at_hand: Sequence[Run] = ()) -> None:
        self.spec, self.at_hand = spec, {each.run_id: each for each in at_hand}
        self.runs = list_runs(spec.warehouse, spec.name)
        self.shown = {each["period"]: each for each in records(self.runs[self.runs["is_current"]])}
        self._superseded = defaultdict(list)
        for each in records(self.runs[self.runs["state"] == "superseded"]):
            self._superseded[each["period"]].append(each)
        self._kept: dict[str, tuple[set[str], pd.DataFrame]] = {}

    def find(self, period: str | None) -> str:
        """The label of the shown period that a user has named, or of the latest."""
        return str(find_runs(self.runs, self.spec, period, None)["period"].iloc[-1])

    def reissued_on(self, period: str) -> date | None:
        """The day on which the shown results of a period replaced different ones; None if they never did."""
        issues = [*self._superseded[period], self.shown[period]]
        changes = [new for old, new in pairwise(issues) if str(old["fingerprint"]) != str(new["fingerprint"])]
        return changes[-1]["finished_at"].date() if changes else None

    def load(self, period: str, language: Language, with_history: bool = True) -> ReportData:
        """The data of a shown period's report."""
        record, shown = self.shown[period], list(self.shown)
        run_id, place = record["run_id"], shown.index(period)
        run = self.at_hand.get(run_id) or read_run(self.spec.warehouse, run_id)[0]
        spec = stored_spec(record["spec"], run_id)
        values = run.grids["contributions"].matrices["value"].size
        read = partial(
            self._read, ahead=shown[place:][: min(_MOST_VALUES_AHEAD // values, _MOST_PAST_PERIODS)]
        )

        count = np.clip(_MOST_PAST_RANKS // len(run.tables["ranking"]), 1, _MOST_PAST_PERIODS)
        periods = shown[: place + 1][-count:] if with_history and len(shown) > 1 else []
        earlier, exact_periods = periods[:-1], MOST_EXACT_CELLS // values
        # Figures go into one table only if they were worked out alike.
        coupled = [each for each in earlier if _couples_alike(self.shown[each]["spec"], spec)]
        alike = [each for each in earlier if self.shown[each]["algorithm"] == record["algorithm"]]
        revised = read(REVISED_INPUTS, [period])
        return ReportData(
            run,
            spec,
            language,
            history=_under_present_names(read(RESULT_VIEWS["ranking"], periods, _HISTORY), spec),
            versions=json.loads(record["versions"]),
            is_locked=record["state"] == "locked",
            past_weights=read(RESULT_VIEWS["weights"], periods, _WEIGHTS),
            category_means=read(CATEGORY_MEANS, (periods or [period]) if spec.category else []),
            before=read(INPUTS, earlier[-1:], _VALUES) if earlier and exact_periods else None,
            revised=rows_with(revised, "run_id", [run_id]),
            has_one_method=len({self.shown[each]["method_key"] for each in periods}) == 1,
            reissued_on=self.reissued_on(period),
            past_coupling=_under_present_names(read(RESULT_VIEWS["coupling"], coupled), spec),
            past_obstacles=read(RESULT_VIEWS["obstacles"], alike[::-1][:exact_periods], _OBSTACLES),
        )

    def _read(
        self, view: Table, periods: list[str], columns: list[str] | None = None, *, ahead: list[str]
    ) -> pd.DataFrame:
        """A view's rows of these periods. A query that is needed for them also reads the periods `ahead`."""
        if not periods:
            return view.from_rows([])
        if view.name not in self._kept or not self._kept[view.name][0].issuperset(periods):
            wanted = {*periods, *ahead}
            rows = read_view(self.spec.warehouse, view, self.spec.name, columns, period=sorted(wanted))
            self._kept[view.name] = wanted, rows
        return rows_with(self._kept[view.name][1], "period", periods)


def _couples_alike(stored: str, spec: Spec) -> bool:
    """Whether a stored spec couples the same dimensions, in the same shares, as this one."""
    return bool(spec.coupling) and json.loads(stored).get("coupling") == spec.coupling


def _under_present_names(history: pd.DataFrame, spec: Spec) -> pd.DataFrame:
    """Earlier periods' rows, with old names replaced by the spec's aliases. Merged entities stay apart."""
    if not spec.aliases:
        return history
    renamed = history.assign(entity=history["entity"].replace(spec.aliases))
    is_merged = renamed.duplicated(["period", "group_name", "entity"], keep=False)
    return history.assign(entity=renamed["entity"].mask(is_merged, history["entity"]))
