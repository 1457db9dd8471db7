"""Load published runs."""

import json

from eigenrank.schemas.errors import WarehouseError, did_you_mean, listed
from eigenrank.schemas.periods import period_label
from eigenrank.schemas.runs import Run
from eigenrank.schemas.spec import Spec
from eigenrank.warehouse import reading


def choose_runs(spec: Spec, period: str | None = None, run_id: str | None = None) -> dict[str, str]:
    """The period of each run that the views show, oldest first, by run id; or of the one asked for."""
    runs = reading.list_runs(spec.warehouse, spec.name)
    if run_id:
        runs = runs[runs["run_id"].str.startswith(run_id.lower()) & (runs["status"] == "succeeded")]
        if len(runs) != 1:
            raise WarehouseError(
                f'{spec.name} has {len(runs)} successful runs whose id begins with "{run_id}". eigenrank '
                f"runs lists them."
            )
    else:
        runs = runs[runs["is_current"]]
        shown = runs["period"].tolist()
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
    return dict(zip(runs["run_id"], runs["period"], strict=True))


def load_run(spec: Spec, run_id: str) -> tuple[Run, Spec]:
    """A run's tables, and the spec that it was made with."""
    run, stored = reading.read_run(spec.warehouse, run_id)
    return run, Spec.parse(json.loads(stored), place=f"The spec stored with run {run_id}")
