"""Load published runs."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from eigenrank.methods.weighting import METHODS
from eigenrank.schemas.dossier import Dossier
from eigenrank.schemas.errors import WarehouseError, did_you_mean, listed
from eigenrank.schemas.periods import EXAMPLES, parse_period, period_label
from eigenrank.schemas.runs import Run
from eigenrank.schemas.spec import Spec
from eigenrank.schemas.views import RESULT_VIEWS
from eigenrank.schemas.words import Words
from eigenrank.warehouse import reading

_MOST_PAST_PERIODS = 16
_MOST_PAST_RANKS = 1_500_000


def choose_runs(spec: Spec, run_id: str | None = None) -> dict[str, str]:
    """The period of each run that the views show, oldest first, by run id; or of the one asked for."""
    runs = _chosen(reading.list_runs(spec.warehouse, spec.name), spec, None, run_id)
    return dict(zip(runs["run_id"], runs["period"], strict=True))


def _chosen(runs: pd.DataFrame, spec: Spec, period: str | None, run_id: str | None) -> pd.DataFrame:
    if run_id:
        runs = runs[runs["run_id"].str.startswith(run_id.lower()) & (runs["status"] == "succeeded")]
        if len(runs) != 1:
            raise WarehouseError(
                f'{spec.name} has {len(runs)} successful runs whose id begins with "{run_id}". '
                "eigenrank runs lists them."
            )
    else:
        runs = runs[runs["is_current"]]
        shown = runs["period"].tolist()
        if period and not parse_period(period) and period not in shown:
            raise WarehouseError(f'"{period}" is not a period. Write periods as {EXAMPLES}.')
        if period is not None:
            runs = runs[runs["period"] == period_label(period)]
        if runs.empty:
            has = (
                f" It shows {listed(shown[::-1])}.{did_you_mean(period or '', shown)}"
                if shown
                else " Evaluate it first."
            )
            raise WarehouseError(
                f"{spec.warehouse} shows no ranking of {spec.name} {period or ''}".strip() + f".{has}"
            )
    return runs


def load_run(spec: Spec, run_id: str) -> tuple[Run, Spec]:
    """A run's tables, and the spec that it was made with."""
    run, stored = reading.read_run(spec.warehouse, run_id)
    return run, _stored_spec(stored, run_id)


def load_dossier(
    spec: Spec, period: str | None = None, at_hand: Sequence[Run] = (), with_history: bool = True
) -> Dossier:
    """A period that the views show: the latest, by default. Its run is not read again if it is `at_hand`."""
    runs = reading.list_runs(spec.warehouse, spec.name)
    record = _chosen(runs, spec, period, None).iloc[-1]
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
    spec_then = _stored_spec(record["spec"], run.run_id)
    return Dossier(
        run,
        spec_then,
        spec.language,
        history,
        methods,
        json.loads(record["versions"]),
        record["state"] == "locked",
    )


def _stored_spec(stored: str, run_id: str) -> Spec:
    return Spec.parse(json.loads(stored), place=f"The spec stored with run {run_id}")
