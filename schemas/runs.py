"""A run is one attempt at one period: what it yields, and what is recorded about it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from uuid import uuid4

import pandas as pd

from eigenrank.schemas.errors import InputError
from eigenrank.schemas.periods import parse_period
from eigenrank.schemas.results import RESULT_TABLES
from eigenrank.schemas.spec import Spec
from eigenrank.schemas.table import BIGINT, DATE, TIMESTAMP, VARCHAR, Column, Table

SUCCEEDED, FAILED = "succeeded", "failed"

EVALUATION = Column("evaluation", VARCHAR, "The spec's name.")
PERIOD = Column("period", VARCHAR, "2024, 2024-H1, 2024-Q1 or 2024-03; '' without periods.")
RUN_ID = Column("run_id", VARCHAR, "The run: one attempt at one period.")
PERIOD_START = Column("period_start", DATE, "The period's first day.", nullable=True)

RUNS = Table(
    "runs",
    "One row for each attempt at a period, failed ones too.",
    (
        EVALUATION,
        PERIOD,
        RUN_ID,
        Column("status", VARCHAR, "succeeded or failed."),
        Column("error", VARCHAR, "Why it failed.", nullable=True),
        Column("finished_at", TIMESTAMP, "When the evaluation ended, in UTC."),
        PERIOD_START,
        Column("previous_period", VARCHAR, "The calendar period before this one.", nullable=True),
        Column("flow_run_id", VARCHAR, "The Prefect flow run; NULL with --direct.", nullable=True),
        Column("seed", BIGINT, "The seed of the refits."),
        Column("method_key", VARCHAR, "Equal for runs whose indicators and method let ranks be compared."),
        Column("spec", VARCHAR, "The spec with every default filled in, as JSON."),
        Column("versions", VARCHAR, "The versions of eigenrank and its libraries, as JSON."),
    ),
)


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


@dataclass(frozen=True)
class Run:
    """The result tables of one period, by name, or the error that stopped it."""

    period: str
    tables: dict[str, pd.DataFrame]
    error: str | None = None
    run_id: str = field(default_factory=lambda: str(uuid4()))
    finished_at: datetime = field(default_factory=utc_now)

    @classmethod
    def failed(cls, period: str, error: Exception) -> "Run":
        checks = error.checks if isinstance(error, PeriodRefusedError) else None
        return cls(period, {} if checks is None else {"checks": checks}, str(error))

    def check(self) -> None:
        for table in RESULT_TABLES:
            if table.name in self.tables or not self.error:
                table.validate(self.tables[table.name])


class PeriodRefusedError(InputError):
    """Bad input found once the user's rules had run. Their outcomes are kept with the failed run."""

    def __init__(self, message: str, checks: pd.DataFrame | None = None) -> None:
        super().__init__(message)
        self.checks = checks


class PeriodsFailedError(InputError):
    """Raised once every period has had its turn. `runs` has the good ones too."""

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__("\n\n".join(dict.fromkeys(run.error for run in runs if run.error)))
        self.runs = runs

    def __reduce__(self) -> tuple[object, ...]:
        return InputError, self.args


def describe_runs(runs: Sequence[Run], spec: Spec, flow_run_id: str | None = None) -> pd.DataFrame:
    """The runs' rows in `runs`."""
    periods = [parse_period(run.period) for run in runs]
    return RUNS.frame(
        evaluation=[spec.name] * len(runs),
        period=[run.period for run in runs],
        run_id=[run.run_id for run in runs],
        status=[FAILED if run.error else SUCCEEDED for run in runs],
        error=[run.error for run in runs],
        finished_at=[run.finished_at for run in runs],
        period_start=[period and spec.calendar.start(period) for period in periods],
        previous_period=[period and str(period.shifted(-1)) for period in periods],
        flow_run_id=[flow_run_id] * len(runs),
        seed=[spec.robustness.seed] * len(runs),
        method_key=[_method_key(spec)] * len(runs),
        spec=[spec.model_dump_json()] * len(runs),
        versions=[_versions()] * len(runs),
    )


def _method_key(spec: Spec) -> str:
    choices = spec.model_dump(
        mode="json",
        include={
            "indicators": {"__all__": {"direction", "reciprocal", "target", "interval"}},
            **dict.fromkeys(("method", "aggregation", "scaling", "pca"), True),
        },
    )
    return hashlib.sha256(json.dumps(choices, sort_keys=True).encode()).hexdigest()[:16]


@cache
def _versions() -> str:
    packages = ("eigenrank", "numpy", "scipy", "pandas", "duckdb", "pandera", "great-expectations", "prefect")
    return json.dumps({package: version(package) for package in packages})
