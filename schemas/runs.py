"""A run is one attempt at one period: what it yields, and what is recorded about it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from uuid import uuid4

import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.catalogue import MAIN_TABLES, RESULT_TABLES
from eigenrank.schemas.factors import FACTOR_TABLES
from eigenrank.schemas.grid import Grid
from eigenrank.schemas.monitors import MONITOR_TABLES
from eigenrank.schemas.results import BASELINE_ID
from eigenrank.schemas.series import EVIDENCE_TABLES
from eigenrank.schemas.table import BIGINT, DATE, TIMESTAMP, VARCHAR, Column, Table
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import ALGORITHM_VERSION, method_key, spec_identity
from eigenrank.spec.job import Job
from eigenrank.spec.periods import parse_period
from eigenrank.spec.questions import Question, questions_in_words

SUCCEEDED = "succeeded"
FAILED = "failed"

EVALUATION = Column("evaluation", VARCHAR, "The spec's name.")
PERIOD = Column(
    "period", VARCHAR, "2024, 2024-H1, 2024-Q1 or 2024-03; '' without periods. For a monitor, its unit."
)
RUN_ID = Column("run_id", VARCHAR, "The run: one attempt at one period.")
PERIOD_START = Column("period_start", DATE, "The period's first day.", nullable=True)
FLOW_RUN_ID = Column("flow_run_id", VARCHAR, "The Prefect flow run; NULL with --direct.", nullable=True)
SPEC = Column("spec", VARCHAR, "The spec with every default filled in, as JSON.")
VERSIONS = Column("versions", VARCHAR, "The versions of eigenrank and its libraries, as JSON.")
ALGORITHM = Column(
    "algorithm", BIGINT, "The version of the computation, which rises whenever results change.", nullable=True
)

READ_AT = Column(
    "read_at", TIMESTAMP, "When the source was last read with this result, in UTC.", nullable=True
)
IDENTITY = Column(
    "identity", VARCHAR, "Hashes that tell this spec from another of the same name.", nullable=True
)
KEPT_BASELINE = Column(
    "kept_baseline",
    VARCHAR,
    "A fingerprint of the period's corrected values, if the stored baseline was kept although they differ.",
    True,
)

RUNS = Table(
    "runs",
    "One row for each attempt at a period, failed ones too.",
    ("run_id",),
    (
        EVALUATION,
        PERIOD,
        RUN_ID,
        Column("kind", VARCHAR, "evaluation, monitor or factors."),
        Column("status", VARCHAR, "succeeded or failed."),
        Column("error", VARCHAR, "Why the run failed.", nullable=True),
        Column("finished_at", TIMESTAMP, "When the evaluation ended, in UTC."),
        PERIOD_START,
        Column("previous_period", VARCHAR, "The calendar period before this one.", nullable=True),
        FLOW_RUN_ID,
        Column("seed", BIGINT, "The seed of the refits.", nullable=True),
        Column("language", VARCHAR, "The language of its findings: en or zh."),
        Column(
            "method_key",
            VARCHAR,
            "A key shared by runs with the same indicators and method, whose ranks can be compared.",
            True,
        ),
        Column(
            "fingerprint",
            VARCHAR,
            "A hash shared by runs of the same inputs, spec and baseline.",
            nullable=True,
        ),
        Column(BASELINE_ID.name, VARCHAR, "The baseline used; NULL with baseline: each.", nullable=True),
        Column(
            "replaces_after",
            TIMESTAMP,
            "For a monitor, the time after which this run scored readings; NULL if it scored them all.",
            True,
        ),
        SPEC,
        VERSIONS,
        ALGORITHM,
        READ_AT,
        IDENTITY,
        KEPT_BASELINE,
    ),
    {
        "a failed run has an error, and no other has": lambda rows: (
            (rows["status"] == FAILED) == rows["error"].notna()
        )
    },
)

SERIES_TABLES = (*MONITOR_TABLES, *EVIDENCE_TABLES, *FACTOR_TABLES)
_TABLES = {table.name: table for table in (*RESULT_TABLES, *SERIES_TABLES)}


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


@dataclass(frozen=True)
class Run:
    """The result tables of one period, or of a series, by name; or the error that stopped it.

    Attributes:
        skipped: Nothing had changed since the last run, so it has neither tables nor an error.
        questions: The open questions, if they are what stopped it.
        kept_baseline: A fingerprint of its values, if they differ from a stored baseline that was kept.
        is_absent: It failed because the source does not have the period.
        read_at: When reading the source began. Of two runs, the later reading wins.
        follows: For a monitor, the id of the run that this one continues.
        replaces_after: For a monitor, the time after which this run's rows replace earlier ones.
    """

    period: str = ""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    grids: dict[str, Grid] = field(default_factory=dict)
    baseline: Baseline | None = None
    fingerprint: str | None = None
    error: str | None = None
    questions: tuple[Question, ...] = ()
    kept_baseline: str | None = None
    skipped: bool = False
    is_absent: bool = False
    read_at: datetime | None = None
    follows: str | None = None
    replaces_after: int | None = None
    run_id: str = field(default_factory=lambda: str(uuid4()))
    finished_at: datetime = field(default_factory=utc_now)

    @classmethod
    def failed(cls, period: str, error: InputError) -> Run:
        tables = {} if error.checks is None else {"checks": error.checks}
        return cls(period, tables, error=str(error), questions=error.questions)

    @property
    def has_results(self) -> bool:
        return not self.error and not self.skipped

    def frame(self, name: str, copy: bool = True) -> pd.DataFrame:
        """The rows of the named result table. Unless `copy` is true, changing them may change the run."""
        if name in self.grids:
            return self.grids[name].frame(copy)
        return self.tables[name].copy(deep=False) if name in self.tables else _TABLES[name].from_rows([])

    def check(self, spec: Job | None) -> None:
        required = MAIN_TABLES if self.has_results and isinstance(spec, Spec) else ()
        for name in {*self.tables, *self.grids, *(table.name for table in required)}:
            if name in self.grids:
                self.grids[name].check()
            else:
                _TABLES[name].validate(self.tables.get(name, pd.DataFrame()))


def open_questions(runs: Sequence[Run]) -> tuple[Question, ...]:
    return tuple(question for run in runs for question in run.questions)


def failures_of(runs: Sequence[Run], spec: Job) -> str:
    """The text that says why runs failed: each distinct error, and then all their open questions."""
    failures = list(dict.fromkeys(run.error for run in runs if run.error and not run.questions))
    if isinstance(spec, Spec) and (questions := open_questions(runs)):
        failures.append(questions_in_words(questions, spec))
    return "\n\n".join(failures)


def describe_runs(runs: Sequence[Run], spec: Job, flow_run_id: str | None = None) -> pd.DataFrame:
    """The rows of the `runs` table that describe these runs."""
    shared = {
        "evaluation": spec.name,
        "kind": spec.kind,
        "flow_run_id": flow_run_id,
        "language": spec.language,
        "spec": spec.as_stored(),
        "versions": _library_versions(),
        "algorithm": ALGORITHM_VERSION,
        "identity": spec_identity(spec),
    }
    records = []
    for run in runs:
        record = shared | vars(run) | {"status": FAILED if run.error else SUCCEEDED}
        record["read_at"] = run.read_at or run.finished_at
        record["baseline_id"] = run.baseline and run.baseline.id
        if isinstance(spec, Spec):
            record |= {"seed": spec.robustness.seed, "method_key": method_key(spec, run.period)}
            if period := parse_period(run.period):
                record |= {
                    "period_start": spec.calendar.start(period),
                    "previous_period": str(period.shifted(-1)),
                }
        records.append(record)
    return RUNS.from_records(records)


@cache
def _library_versions() -> str:
    packages = ("eigenrank", "numpy", "scipy", "pandas", "duckdb", "pandera", "great-expectations", "prefect")
    return json.dumps({package: version(package) for package in packages})
