"""Gather what a report shows from the warehouse."""

import json
from collections.abc import Sequence

import numpy as np

from eigenrank.messages.words import Words
from eigenrank.methods.weighting import METHODS
from eigenrank.reports.report_data import ReportData
from eigenrank.schemas.runs import Run
from eigenrank.schemas.views import RESULT_VIEWS
from eigenrank.spec.evaluation import Spec
from eigenrank.warehouse import reading
from eigenrank.warehouse.stored_runs import find_runs, stored_spec

_MOST_PAST_PERIODS = 16
_MOST_PAST_RANKS = 1_500_000


def load_report_data(
    spec: Spec, period: str | None = None, at_hand: Sequence[Run] = (), with_history: bool = True
) -> ReportData:
    """A period that the views show: the latest, by default. Its run is not read again if it is `at_hand`."""
    runs = reading.list_runs(spec.warehouse, spec.name)
    record = find_runs(runs, spec, period, None).iloc[-1]
    run = (
        next((each for each in at_hand if each.run_id == record["run_id"]), None)
        or reading.read_run(spec.warehouse, record["run_id"])[0]
    )
    shown = runs["period"][runs["is_current"]].tolist()
    count = np.clip(_MOST_PAST_RANKS // len(run.tables["ranking"]), 1, _MOST_PAST_PERIODS)
    periods = shown[: shown.index(run.period) + 1][-count:] if with_history and len(shown) > 1 else []
    columns = ["period", "group_name", "entity", "rank", "rank_change"]
    history = reading.read_view(spec.warehouse, RESULT_VIEWS["ranking"], spec.name, columns, period=periods)
    methods = {name: Words(method.english, method.chinese) for name, method in METHODS.items()}
    spec_then = stored_spec(record["spec"], run.run_id)
    return ReportData(
        run,
        spec_then,
        spec.language,
        history,
        methods,
        json.loads(record["versions"]),
        record["state"] == "locked",
    )
