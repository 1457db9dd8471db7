"""A trained monitor with what is known of it, as rows of the warehouse and back."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import WarehouseError
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.methods.arrays import Floats
from eigenrank.methods.series.detectors import Settings
from eigenrank.methods.series.monitor import Monitor
from eigenrank.methods.series.rehearsal import Rehearsal
from eigenrank.methods.series.tags import Roles
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.monitors import MONITOR_ARRAYS, MONITOR_MODELS, STATISTICS
from eigenrank.schemas.results import FINDINGS
from eigenrank.schemas.runs import Run
from eigenrank.schemas.table import stack
from eigenrank.sources.times import SECOND, Clock, as_stamps, as_time
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.series import MonitorSpec
from eigenrank.tasks.series.monitor.model_tables import model_tables
from eigenrank.tasks.series.monitor.stored_form import FORM, from_arrays, to_arrays

# A key leaves out these choices, the first release's defaults. So a changed default makes a new model.
_UNSTATED = {"kind": "monitor", "model": "dpca", "lags": "auto", "components": 0.85, "false_alarm_rate": 0.01}
_UNSTATED |= {
    "alarm": "residual",
    "limits": "cross_validated",
    "scaling": "zscore",
    "drift": "follow",
    "columns": {},
}


@dataclass(frozen=True)
class Trained:
    """A trained monitor, with what is known of its training.

    Attributes:
        key, base: Equal for the same choices and rows; and that of the model that sliding windows began from.
        variables, named: The columns that it reads, and those of them that are text.
        stretches: The first and last time of each.
        learnt: The same of the episodes that it was told are normal.
        evidence: Its rows of other tables; None once it is stored.
    """

    version: int
    key: str
    base: str
    monitor: Monitor
    variables: list[str]
    named: list[str]
    seldom_repeats: list[bool]
    stretches: list[tuple[int, int]]
    rows: int
    findings: pd.DataFrame
    evidence: dict[str, pd.DataFrame] | None = None
    rehearsal: Rehearsal | None = None
    learnt: Sequence[tuple[int, int]] = ()

    @property
    def first_time(self) -> int:
        return min(first for first, _ in self.stretches)

    @property
    def last_time(self) -> int:
        return max(last for _, last in self.stretches)

    def check(self, spec: MonitorSpec) -> None:
        Run(tables={FINDINGS.name: self.findings, **(self.evidence or {})}).check(spec)


def settings_of(spec: MonitorSpec) -> Settings:
    return Settings(**{each.name: getattr(spec, each.name) for each in fields(Settings)})


def roles_of(spec: MonitorSpec, variables: Sequence[str], named: Collection[str]) -> Roles:
    """What the spec says of these variables, of which the `named` ones are text."""
    return Roles(np.isin(variables, list(named)), np.isin(variables, spec.inputs or []), bool(spec.variables))


def with_bounds(monitor: Monitor, spec: MonitorSpec, variables: Sequence[str]) -> Monitor:
    """The monitor with the spec's limits in engineering units, if it has any."""
    if not spec.bounds:
        return monitor
    stated = [spec.bounds.get(name) for name in variables]
    ends = [(each.min, each.max) if each else (None, None) for each in stated]
    return replace(monitor, bounds=np.array(ends, np.float64).T)


def min_duration_of(spec: MonitorSpec, clock: Clock) -> int:
    return clock.length(spec.min_duration, "min_duration") if spec.min_duration else 0


def episodes_per_week(rehearsal: Rehearsal, step: float) -> float:
    return rehearsal.episodes * 7 * 86_400 * SECOND / (rehearsal.rows * step)


def spec_key(spec: MonitorSpec) -> str:
    """A hash that is equal for specs that train and score alike."""
    operational = {"name", "source", "warehouse", "publish_to", "schedule", "report", "language"}
    # Numbers were seconds before a spec could say so.
    operational |= {"time_numbers"} if spec.time_numbers == "seconds" else set()
    choices = spec.model_dump(mode="json", exclude=operational, exclude_none=True)
    return fingerprint({key: value for key, value in choices.items() if value != _UNSTATED.get(key)})


def stored_tables(trained: Trained, spec: MonitorSpec, clock: Clock) -> dict[str, pd.DataFrame]:
    """A model's rows of the warehouse's tables; none if it is stored already."""
    if trained.evidence is None:
        return {}
    monitor, kernel = trained.monitor, trained.monitor.detector.row_kernel
    details = {
        "form": FORM,
        "base": trained.base,
        "variables": trained.variables,
        "named": trained.named,
        "stretches": trained.stretches,
        "learnt": trained.learnt,
        "has_offset": clock.has_offset,
        "lively": trained.seldom_repeats,
        "findings": trained.findings.to_numpy().tolist(),
        "language": spec.language,
        "step": monitor.step,
    }
    record = {
        "model_version": trained.version,
        "model": spec.model,
        "lags": monitor.lagging.lags,
        "components": kernel.retained if kernel else monitor.detector.loadings.shape[1],
        "trained_from": as_stamps(trained.first_time),
        "trained_to": as_stamps(trained.last_time),
        "trained_rows": trained.rows,
        **{f"{name}_limit": limit for name, limit in zip(STATISTICS, monitor.limits, strict=True)},
        "is_retrained": trained.key != trained.base,
        "time_is_number": clock.is_numeric,
        "spec_key": spec_key(spec),
        "data_key": trained.key,
        "details": json.dumps(details),
        "min_duration": min_duration_of(spec, clock) / SECOND,
    }
    if rehearsal := trained.rehearsal:
        weekly = None if clock.is_numeric else episodes_per_week(rehearsal, monitor.step)
        record |= {
            "checked_rows": rehearsal.rows,
            "checked_false_alarms": rehearsal.alarms / rehearsal.rows,
            "checked_episodes": rehearsal.episodes,
            "checked_episodes_per_week": weekly,
        }
    arrays = (
        (trained.version, name, np.array(array.shape, np.int64), array.ravel())
        for name, array in to_arrays(monitor).items()
    )
    return {
        MONITOR_MODELS.name: MONITOR_MODELS.from_records([record]),
        MONITOR_ARRAYS.name: MONITOR_ARRAYS.from_rows(arrays),
        **model_tables(monitor, trained.variables, trained.version),
        **trained.evidence,
    }


def load_model(record: dict[Any, Any], arrays: Mapping[str, Floats], spec: MonitorSpec) -> Trained:
    """Make a trained monitor from its row of `monitor_models` and its arrays."""
    details = json.loads(record["details"])
    place = f"{spec.warehouse}: model {record['model_version']} of {spec.name}"
    try:
        if details["form"] > FORM:
            raise WarehouseError(
                f"{place} has form {details['form']}, and this eigenrank reads {FORM}. Upgrade it."
            )
        findings = FINDINGS.from_rows(details["findings"])
        if details["language"] != spec.language:
            findings = findings.assign(message=findings["translation"], translation=findings["message"])
        whole = as_time(record["trained_from"]), as_time(record["trained_to"])
        if details["form"] == 1:
            outdated = Findings(spec)
            outdated.add(SeriesFinding.OUTDATED_MODEL, version=record["model_version"])
            findings = stack([outdated.frame(), findings])
        return Trained(
            version=record["model_version"],
            key=record["data_key"],
            base=details["base"],
            monitor=from_arrays(arrays, record["model"], details["form"]),
            variables=details["variables"],
            named=details.get("named", []),
            seldom_repeats=details["lively"],
            stretches=[(first, last) for first, last in details.get("stretches", [whole])],
            rows=record["trained_rows"],
            findings=findings,
            learnt=[(first, last) for first, last in details.get("learnt", [])],
        )
    except KeyError as error:
        raise WarehouseError(f"{place} lacks {error}. Restore the warehouse from a backup.") from None
