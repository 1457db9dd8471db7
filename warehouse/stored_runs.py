"""Load published runs."""

import json

import pandas as pd

from eigenrank.messages.errors import WarehouseError, did_you_mean, listed
from eigenrank.schemas.runs import Run
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import EXAMPLES, parse_period, period_label
from eigenrank.warehouse import reading


def choose_runs(spec: Spec, run_id: str | None = None) -> dict[str, str]:
    """The period of each run that the views show, oldest first, by run id; or of the one asked for."""
    runs = find_runs(reading.list_runs(spec.warehouse, spec.name), spec, None, run_id)
    return dict(zip(runs["run_id"], runs["period"], strict=True))


def find_runs(runs: pd.DataFrame, spec: Spec, period: str | None, run_id: str | None) -> pd.DataFrame:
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
    return run, stored_spec(stored, run_id)


def stored_spec(stored: str, run_id: str) -> Spec:
    return Spec.parse(json.loads(stored), place=f"The spec stored with run {run_id}")
