"""Gather what a report shows from the warehouse."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from eigenrank.reports.report_data import MOST_EXACT_CELLS, ReportData
from eigenrank.schemas.runs import Run
from eigenrank.schemas.table import Table
from eigenrank.schemas.views import CATEGORY_MEANS, INPUTS, RESULT_VIEWS, REVISED_INPUTS
from eigenrank.spec.evaluation import Spec
from eigenrank.warehouse.reading import find_runs, list_runs, read_run, reading, select_view, stored_spec

_MOST_PAST_PERIODS = 24
_MOST_PAST_RANKS = 1_500_000
_HISTORY = ["period", "group_name", "entity", "rank", "score", "score_100", "baseline_id"]
_HISTORY += ["rank_change", "like_for_like_change", "grade", "grade_before", "points", "points_change"]
_OBSTACLES = ["period", "group_name", "entity", "indicator", "obstacle_degree"]
_WEIGHTS = ["period", "group_name", "indicator", "indicator_label", "weight"]


def load_report_data(
    spec: Spec, period: str | None = None, at_hand: Sequence[Run] = (), with_history: bool = True
) -> ReportData:
    """A period that the views show: the latest, by default. A run that is `at_hand` is not read again."""
    with reading(spec.warehouse) as connection:

        def read(view: Table, columns: list[str] | None, periods: list[str]) -> pd.DataFrame:
            return select_view(connection, view, spec.name, columns, period=periods)

        runs = list_runs(spec.warehouse, spec.name)
        record = find_runs(runs, spec, period, None).iloc[-1]
        run_id = record["run_id"]
        run = next((each for each in at_hand if each.run_id == run_id), None)
        run = run or read_run(spec.warehouse, run_id)[0]
        shown = runs["period"][runs["is_current"]].tolist()
        count = np.clip(_MOST_PAST_RANKS // len(run.tables["ranking"]), 1, _MOST_PAST_PERIODS)
        periods = shown[: shown.index(run.period) + 1][-count:] if with_history and len(shown) > 1 else []
        values = run.grids["contributions"].matrices["value"].size
        spec_then = stored_spec(record["spec"], run_id)
        earlier = runs[runs["is_current"] & runs["period"].isin(periods[:-1])]
        # Figures go into one table only if they were worked out alike.
        coupled = [
            each
            for each, stored in earlier[["period", "spec"]].to_numpy()
            if _couples_alike(stored, spec_then)
        ]
        alike = earlier["period"][earlier["algorithm"] == record["algorithm"]].tolist()
        return ReportData(
            run,
            spec_then,
            spec.language,
            _under_present_names(read(RESULT_VIEWS["ranking"], _HISTORY, periods), spec_then),
            json.loads(record["versions"]),
            record["state"] == "locked",
            read(RESULT_VIEWS["weights"], _WEIGHTS, periods),
            read(CATEGORY_MEANS, None, periods or [run.period]),
            read(INPUTS, None, periods[-2:-1]) if len(periods) > 1 and values <= MOST_EXACT_CELLS else None,
            select_view(connection, REVISED_INPUTS, spec.name, run_id=run_id),
            runs["method_key"][runs["is_current"] & runs["period"].isin(periods)].nunique() == 1,
            _under_present_names(read(RESULT_VIEWS["coupling"], None, coupled), spec_then),
            read(RESULT_VIEWS["obstacles"], _OBSTACLES, alike[::-1][: MOST_EXACT_CELLS // values]),
        )


def _couples_alike(stored: str, spec: Spec) -> bool:
    return bool(spec.coupling) and json.loads(stored).get("coupling") == spec.coupling


def _under_present_names(history: pd.DataFrame, spec: Spec) -> pd.DataFrame:
    """An earlier period may have been published under an old name. Two that have merged since stay apart."""
    if not spec.aliases:
        return history
    renamed = history.assign(entity=history["entity"].replace(spec.aliases))
    is_merged = renamed.duplicated(["period", "group_name", "entity"], keep=False)
    return history.assign(entity=renamed["entity"].mask(is_merged, history["entity"]))
