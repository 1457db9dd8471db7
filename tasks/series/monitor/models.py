"""A trained monitor with what is known of it, as rows of the warehouse and back."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.methods.series.detectors import Settings
from eigenrank.methods.series.monitor import Monitor
from eigenrank.methods.series.storage import from_arrays, to_arrays
from eigenrank.schemas.fingerprints import fingerprint
from eigenrank.schemas.results import FINDINGS
from eigenrank.schemas.series import MONITOR_ARRAYS, MONITOR_MODELS, STATISTICS
from eigenrank.sources.times import as_stamps, as_time
from eigenrank.spec.series import MonitorSpec
from eigenrank.warehouse.series import read_arrays


@dataclass(frozen=True)
class Trained:
    """`constants` are the variables left out, with their value, and `lively` says which seldom repeat one.

    `base` is the `key` of the model that sliding windows began from. `evidence` is None once it is stored.
    """

    version: int
    key: str
    base: str
    monitor: Monitor
    variables: list[str]
    constants: dict[str, float]
    lively: list[bool]
    stretch: tuple[int, int]
    rows: int
    findings: pd.DataFrame
    evidence: dict[str, pd.DataFrame] | None = field(default=None)

    def check(self) -> None:
        FINDINGS.validate(self.findings)


def settings_of(spec: MonitorSpec) -> Settings:
    return Settings(
        spec.model,
        spec.components,
        spec.false_alarm_rate,
        spec.alarm,
        spec.limits,
        spec.scaling,
        spec.smoothing,
    )


def spec_key(spec: MonitorSpec) -> str:
    operational = {"name", "source", "warehouse", "schedule", "report", "language"}
    return fingerprint(spec.model_dump(mode="json", exclude=operational, exclude_defaults=True))


def stored_tables(trained: Trained, spec: MonitorSpec, time_is_number: bool) -> dict[str, pd.DataFrame]:
    """Nothing, for a model that is stored already."""
    if trained.evidence is None:
        return {}
    monitor, kernel = trained.monitor, trained.monitor.detector.row_kernel
    details = {name: getattr(trained, name) for name in ("base", "variables", "constants", "lively")}
    details |= {
        "findings": trained.findings.to_numpy().tolist(),
        "language": spec.language,
        "step": monitor.step,
    }
    record = {
        "model_version": trained.version,
        "model": spec.model,
        "lags": monitor.lagging.lags,
        "components": kernel.retained if kernel else monitor.detector.loadings.shape[1],
        "trained_from": as_stamps(trained.stretch[0]),
        "trained_to": as_stamps(trained.stretch[1]),
        "trained_rows": trained.rows,
        **{f"{name}_limit": limit for name, limit in zip(STATISTICS, monitor.limits, strict=True)},
        "is_retrained": trained.key != trained.base,
        "time_is_number": time_is_number,
        "spec_key": spec_key(spec),
        "data_key": trained.key,
        "details": json.dumps(details),
    }
    arrays = (
        (trained.version, name, np.array(array.shape, np.int64), array.ravel())
        for name, array in to_arrays(monitor)
    )
    return {
        MONITOR_MODELS.name: MONITOR_MODELS.from_records([record]),
        MONITOR_ARRAYS.name: MONITOR_ARRAYS.from_rows(arrays),
        **trained.evidence,
    }


def load_model(record: dict[str, Any], spec: MonitorSpec) -> Trained:
    """`record` is its row of `monitor_models`."""
    details = json.loads(record["details"])
    version = record["model_version"]
    findings = FINDINGS.from_rows(details["findings"])
    if details["language"] != spec.language:
        findings = findings.assign(message=findings["translation"], translation=findings["message"])
    stretch = as_time(record["trained_from"]), as_time(record["trained_to"])
    monitor = from_arrays(Monitor, read_arrays(spec.warehouse, spec.name, version))
    return Trained(
        version,
        record["data_key"],
        details["base"],
        monitor,
        details["variables"],
        details["constants"],
        details["lively"],
        stretch,
        record["trained_rows"],
        findings,
    )


def watches_alike(record: dict[str, Any], trained: Trained, spec: MonitorSpec) -> bool:
    """Whether a stored model had this spec and these variables, whatever it was trained on."""
    variables = json.loads(record["details"])["variables"]
    return bool(record["spec_key"] == spec_key(spec) and variables == trained.variables)
