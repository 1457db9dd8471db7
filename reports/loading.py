"""Gather what a report shows from the warehouse."""

import json
from collections.abc import Sequence

import numpy as np

from eigenrank.reports.report_data import ReportData
from eigenrank.schemas.runs import Run
from eigenrank.schemas.views import RESULT_VIEWS
from eigenrank.spec.evaluation import Spec
from eigenrank.warehouse.reading import find_runs, list_runs, read_run, read_view, stored_spec

_MOST_PAST_PERIODS = 16
_MOST_PAST_RANKS = 1_500_000


def load_report_data(
    spec: Spec, period: str | None = None, at_hand: Sequence[Run] = (), with_history: bool = True
) -> ReportData:
    """A period that the views show: the latest, by default. A run that is `at_hand` is not read again."""
    runs = list_runs(spec.warehouse, spec.name)
    record = find_runs(runs, spec, period, None).iloc[-1]
    run_id = record["run_id"]
    run = (
        next((each for each in at_hand if each.run_id == run_id), None) or read_run(spec.warehouse, run_id)[0]
    )
    shown = runs["period"][runs["is_current"]].tolist()
    count = np.clip(_MOST_PAST_RANKS // len(run.tables["ranking"]), 1, _MOST_PAST_PERIODS)
    periods = shown[: shown.index(run.period) + 1][-count:] if with_history and len(shown) > 1 else []
    columns = ["period", "group_name", "entity", "rank", "rank_change", "like_for_like_change"]
    history = read_view(spec.warehouse, RESULT_VIEWS["ranking"], spec.name, columns, period=periods)
    return ReportData(
        run,
        stored_spec(record["spec"], run_id),
        spec.language,
        history,
        json.loads(record["versions"]),
        record["state"] == "locked",
    )
