"""The sources and specs from which the frozen warehouses were written.

Release 0.1.0 wrote JOBS to warehouse_v1_all_kinds.duckdb.gz. Afterwards, 2024-Q1 of `pooled` was locked and
given a draft, and its 2024-Q2 was withdrawn. `tree` has a superseded run and a failed one. The monitors ran
up to FIRST_RUN_END. `notes`, `leaders` and `my_runs` stand for a user's own table and views.

Release 0.2.0 wrote JOBS_OF_FORMAT_2 to warehouse_v2.duckdb.gz, and then locked 2024-Q1 of `pooled`.
"""

import json

import numpy as np
import pandas as pd

from helpers import Project, plant, quarters, spec_for, suppliers

FIRST_RUN_END = "2026-01-01 07:29"

_QUARTERS = quarters("2024Q1", "2024Q2", "2024Q3", n=24).assign(region=["north", "south"] * 36)
_QUARTERS.loc[30, "b"] = np.nan
_PLANT = plant(520, p=3)
_MONITOR = {"kind": "monitor", "time": "time", "train": {"to": "2026-01-01 04:59"}}

JOBS = {
    "pooled": (
        _QUARTERS,
        spec_for(_QUARTERS, baseline="pooled", missing="previous", pca={"rotation": "varimax"}),
    ),
    "tree": (
        _QUARTERS,
        spec_for(
            _QUARTERS,
            group="region",
            missing="median",
            dimensions={"cost": ["a", "b"], "quality": {"members": ["c", "d"], "method": "entropy"}},
            sensitivity={"draws": 2},
            indicators={"a": {"direction": "negative", "range": [0, 200]}},
        ),
    ),
    "drifting": (
        _PLANT.assign(c=_PLANT["c"] + np.arange(520) / 10),
        _MONITOR | {"retrain": {"window": "5h", "every": "1h"}},
    ),
    "kernel": (_PLANT, _MONITOR | {"model": "kpca", "lags": 1}),
    "inner": (_PLANT, _MONITOR | {"model": "dipca", "lags": 1, "alarm": "t2_or_spe"}),
    "economy": (_PLANT[:120], {"kind": "factors", "time": "time"}),
}

_CODED = _QUARTERS.round(1)
_CODED.loc[[3, 8, 27], "a"] = -999
_ORDERS = pd.concat(suppliers(30, seed=seed) for seed in range(6)).iloc[10:]
_MANY = suppliers(1_600, 2).assign(a=lambda rows: np.exp(rows["a"] / 5), b=lambda rows: np.exp(rows["b"] / 5))
_MANY.loc[:9, "a"] *= np.geomspace(20, 2_000, 10)
_ACCEPTED = [{"entity": "S05", "indicator": "c", "period": "2024Q2", "reason": "real"}]

JOBS_OF_FORMAT_2 = {
    "pooled": JOBS["pooled"],
    "coded": (_CODED, spec_for(_CODED, baseline="pooled", missing="median", accept=_ACCEPTED)),
    "orders": (_ORDERS, spec_for(_ORDERS, aggregate="mean", grades={"levels": {"A": 0.3, "B": 0.7}})),
    "many": (_MANY, spec_for(_MANY, outliers="exclude", robustness={"resamples": 20, "methods": ["equal"]})),
    "kernel": JOBS["kernel"],
    "economy": JOBS["economy"],
}


def job(folder, name):
    """A project that has this job's source and spec, in place of any other's."""
    frame, settings = (JOBS | JOBS_OF_FORMAT_2)[name]
    project = Project(folder)
    project.load(frame)
    project.settings = settings | {"name": name, "source": {"database": "erp.duckdb", "table": "kpis"}}
    project.spec.write_text(json.dumps(project.settings), "utf-8")
    return project
