"""How the time of each feature grows with ten times the entities, periods or history.

Usage: python benchmarks/growth.py [evaluation history outputs]
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import duckdb
import pandas as pd

import eigenrank
from eigenrank.flows.evaluation import evaluate_periods
from eigenrank.reports.explain import explain
from eigenrank.schemas.views import VIEWS_BY_KIND
from eigenrank.tasks import ingest, load_spec, publish
from eigenrank.tasks.shelf import write_reports
from eigenrank.warehouse.exporting import export

from common import side_by_side, simulate, simulate_period

QUERY = "FROM ranking WHERE evaluation = 'test' AND period = '2000-05' ORDER BY rank"


def panel(n, periods, **settings):
    frames = [
        simulate_period(n, 12, k)[0].assign(month=f"{2000 + k // 12}-{k % 12 + 1:02}") for k in range(periods)
    ]
    spec = {"name": "test", "entity": "supplier", "period": "month", "indicators": simulate(3, 12)[1]}
    return pd.concat(frames), spec | {"robustness": {"resamples": 50}, **settings}


def warehouse(folder, n, periods, repeats):
    """A spec whose warehouse has so many runs of each period, and one of those runs."""
    frame, settings = panel(n, periods, warehouse=Path(folder, uuid4().hex, "warehouse.duckdb"))
    spec = load_spec(settings)
    runs = evaluate_periods(ingest(spec, frame=frame), spec)
    for _ in range(repeats):
        publish([replace(run, run_id=str(uuid4())) for run in runs], spec)
    return spec, runs[-1]


def show(name, action, small, large):
    (less, _), (more, _) = side_by_side(lambda: action(*small), lambda: action(*large))
    print(f"| {name} | {less:.3f} s | {more:.3f} s | {more / less:.1f} |", flush=True)


def evaluation(_scratch):
    show("`evaluate`, 20,000 and 200,000 entities", eigenrank.evaluate, panel(20_000, 1), panel(200_000, 1))
    for baseline in ("each", "pooled"):
        sizes = (panel(500, periods, baseline=baseline) for periods in (10, 100))
        show(f"`evaluate`, 10 and 100 periods, `baseline: {baseline}`", eigenrank.evaluate, *sizes)


def history(scratch):
    few, many = warehouse(scratch, 1_000, 10, 1), warehouse(scratch, 1_000, 100, 10)
    for name in ("warehouse", "warehouse_bi"):
        connections = (
            [duckdb.connect(spec.warehouse.with_stem(name), read_only=True)] for spec, _ in (few, many)
        )
        show(
            f"one ranking from `{name}.duckdb`, 10 and 1,000 runs",
            lambda connection: connection.sql(QUERY).df(),
            *connections,
        )
    show(
        "publishing one run, beside 10 and 1,000",
        lambda spec, run: publish([replace(run, run_id=str(uuid4()))], spec),
        few,
        many,
    )


def outputs(scratch):
    sizes = warehouse(scratch, 10_000, 2, 1), warehouse(scratch, 100_000, 2, 1)
    for name, action in {
        "report": lambda spec, _: write_reports(spec, None, None, scratch),
        "export": lambda spec, _: export(spec.warehouse, VIEWS_BY_KIND["evaluation"], "test", scratch),
        "explain": lambda spec, _: explain(spec, "S0000001", None, None, None),
    }.items():
        show(f"`{name}`, 10,000 and 100,000 entities", action, *sizes)


if __name__ == "__main__":
    print("| what | smaller | larger | ratio |\n|---|---|---|---|")
    parts = {each.__name__: each for each in (evaluation, history, outputs)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))
