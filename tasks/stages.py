"""What each step of an evaluation hands to the next."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, cast

import numpy as np
import pandas as pd
from pandera.pandas import DataFrameSchema

from eigenrank.messages.errors import InputError, listed
from eigenrank.messages.findings import Finding
from eigenrank.methods.arrays import Flags, Integers
from eigenrank.methods.draws import Flips, Ranges
from eigenrank.methods.grades import Grades
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.marks import Marks
from eigenrank.methods.model import Model
from eigenrank.methods.moments import Sample
from eigenrank.methods.orientation import Orientation
from eigenrank.methods.sensitivity import Sensitivity
from eigenrank.methods.variants import Variants
from eigenrank.methods.verdict import Verdict
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.contract import check_numbers, enforce, row_check
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.results import CARRIED, CHECKS, CORRECTED, FINDINGS, KEYS
from eigenrank.schemas.stages import ENTITIES, RANGES, SCORES, STANDING
from eigenrank.schemas.table import stack
from eigenrank.sources.partial_periods import DateSpans
from eigenrank.sources.thin_periods import ThinPeriod
from eigenrank.sources.totals import Totals
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import run_fingerprint

# An entity's usual value is the median of this many periods on each side, so that a trend hides nothing.
NEAREST_PERIODS = 2
ALL_PERIODS = "*"


def periods_looked_at(periods: list[str], evaluated: Collection[str], spec: Spec) -> set[str]:
    """The periods whose rows are needed to evaluate some of them, not counting those of a baseline."""
    before = len(periods) if spec.missing.method in ("previous", "interpolate") else NEAREST_PERIODS
    after = len(periods) if spec.missing.method == "interpolate" else NEAREST_PERIODS
    places = (k for k, period in enumerate(periods) if period in evaluated)
    return {period for k in places for period in periods[max(k - before, 0) : k + after + 1]}


class Memo:
    """A cache of what has been worked out from one source.

    It is not a dict, because Prefect would search a dict for futures.
    """

    def __init__(self) -> None:
        self.results: dict[tuple[str, str], tuple[Spec, Any]] = {}

    def remember[T](self, subject: str, period: str, spec: Spec, work_out: Callable[[], T]) -> T:
        """The result of `work_out`, which is called once for each subject, period and spec."""
        known = self.results.get((subject, period))
        if not known or (known[0] is not spec and known[0] != spec):
            known = self.results[subject, period] = spec, work_out()
        return cast(T, known[1])

    def of_all_periods(self) -> Memo:
        """A memo of only the results about the whole source, which a part of it could not work out again."""
        memo = Memo()
        memo.results = {key: each for key, each in self.results.items() if key[1] == ALL_PERIODS}
        return memo


@dataclass(frozen=True)
class Ingested:
    """The source's rows, with a column for each indicator, sorted into periods.

    Attributes:
        origin: What messages call the source.
        stated: For a long source, which cells had a row.
        positions: The rows of every period, oldest first. A large source has none for a period that the
            evaluation does not need.
        periods: The periods to evaluate.
        left_out: The periods that are not evaluated, because they have not ended or are partial.
        partial: The periods of which the source has only some dates, with the first and the last.
        thin: The periods with few rows in many of their months, which raise a question unless `named`.
        named: The periods that the user asked for by name.
        totals: The totals of each entity's rows, if the database has added them up.
    """

    origin: str
    rows: pd.DataFrame
    stated: pd.DataFrame | None
    positions: dict[str, Integers]
    periods: tuple[str, ...]
    findings: pd.DataFrame
    left_out: tuple[str, ...] = ()
    partial: DateSpans = field(default_factory=dict)
    thin: dict[str, ThinPeriod] = field(default_factory=dict)
    named: tuple[str, ...] = ()
    read_at: datetime | None = None
    totals: Totals = field(default_factory=dict)
    memo: Memo = field(default_factory=Memo, compare=False, repr=False)

    def place_of(self, period: str) -> str:
        """How messages name one of the source's periods."""
        return f"{self.origin}, {period}" if period else self.origin

    def is_whole(self, period: str, spec: Spec) -> bool:
        return not (period in self.partial or period in self.thin or spec.is_unfinished(period))

    def rows_of(self, period: str) -> pd.DataFrame:
        positions = self.positions[period]
        return self.rows if len(positions) == len(self.rows) else self.rows.take(positions)

    def complete_among(self, periods: Iterable[str], spec: Spec) -> list[str]:
        """The periods that have ended. Partial ones are left out, unless none is whole."""
        ended = [period for period in periods if not spec.is_unfinished(period)]
        return [period for period in ended if period not in self.partial] or ended

    def neighbours(self, period: str) -> tuple[list[str], list[str]]:
        """The earlier periods and the later ones, each from the nearest outwards."""
        periods = list(self.positions)
        here = periods.index(period)
        return periods[:here][::-1], periods[here + 1 :]

    def nearest(self, period: str) -> list[str]:
        """The few periods on each side that show an entity's usual values."""
        return [other for side in self.neighbours(period) for other in side[:NEAREST_PERIODS]]

    def is_read_for(self, period: str, spec: Spec) -> bool:
        """Whether the rows have been read of every period that is needed to evaluate this one."""
        needed = periods_looked_at(list(self.positions), [period], spec)
        return all(len(self.positions[each]) for each in needed)

    def around(self, period: str, spec: Spec) -> Ingested:
        """The source with only the rows needed to evaluate one period, for sending to another process."""
        needed = periods_looked_at(list(self.positions), [period], spec)
        parts = {name: rows if name in needed else rows[:0] for name, rows in self.positions.items()}
        kept = np.sort(np.concatenate(list(parts.values())))
        return replace(
            self,
            rows=self.rows.take(kept),
            memo=self.memo.of_all_periods(),
            positions={name: np.searchsorted(kept, rows) for name, rows in parts.items()},
        )

    def group_count(self, spec: Spec) -> int:
        return self.rows[spec.group].nunique() if spec.group else 1

    def check(self, spec: Spec) -> None:
        present = row_check(
            f"has_columns({listed(list(spec.measures.values()))})",
            lambda rows: {*spec.name_columns, *spec.measures.values()} <= {*rows},
        )
        enforce(DataFrameSchema(checks=present, name="ingested"), self.rows)
        if len(self.findings):
            FINDINGS.validate(self.findings)


@dataclass(frozen=True)
class Memory:
    """What a run recalls from the warehouse: each period's last fingerprint, and the baselines by key.

    `kept_baselines` are the fingerprints of corrected periods for which the stored baseline is to be kept.
    """

    fingerprints: dict[str, str] = field(default_factory=dict)
    baselines: dict[str, Baseline] = field(default_factory=dict)
    kept_baselines: frozenset[str] = frozenset()

    def check(self, spec: Spec) -> None:
        for baseline in self.baselines.values():
            baseline.check(spec)


@dataclass(frozen=True)
class Alternatives:
    """What a group's model is compared with: variants by name, draws in batches, and flips by dimension."""

    variants: dict[str, Model]
    draws: list[Model]
    flips: dict[str, Flips]


@dataclass(frozen=True)
class FittedBaseline:
    """A baseline, with everything that one spec fits on each of its groups, once for all periods."""

    baseline: Baseline
    spec: Spec
    orientations: dict[str, Orientation]
    fits: dict[str, GroupFit]
    alternatives: dict[str, Alternatives]

    def check(self, spec: Spec) -> None:
        self.baseline.check(spec)


@dataclass(frozen=True, kw_only=True)
class Stage:
    """One period on its way through the steps: its entities, sorted, and what has been found so far.

    `place` is what messages call it, and `checks` has the outcomes of the user's rules. `carried` has the
    other periods' values that may fill its gaps, so that nothing else is needed to score it.
    `standard_errors` and `gate_values` are row for row with the entities, and often have no column.
    `is_summary` marks the entities that only sum up others. `corrected` has the values that the spec
    replaced.
    """

    period: str
    place: str
    entities: pd.DataFrame
    checks: pd.DataFrame
    carried: pd.DataFrame
    corrected: pd.DataFrame
    standard_errors: pd.DataFrame
    gate_values: pd.DataFrame
    is_summary: Flags
    findings: pd.DataFrame

    def extended[S: Stage](self, kind: type[S], found: Findings | None = None, /, **added: Any) -> S:
        """The next stage: this one's fields, with those that a step has added and what it has found."""
        findings = stack([self.findings, found.frame()]) if found else self.findings
        return kind(**{**vars(self), "findings": findings, **added})

    def have_finding(self, finding: Finding) -> Flags:
        """Which of the entities have a finding of this kind."""
        own = self.findings[self.findings["code"] == finding.value.code]
        found = np.zeros(len(self.entities), dtype=bool)
        if len(own):
            named = self.entities[list(KEYS)].assign(row=np.arange(len(found))).merge(own[list(KEYS)])
            found[named["row"]] = True
        return found

    def refusal(self, problem: str, details: Iterable[str], fix: str, total: int | None = None) -> InputError:
        """The error that stops this period."""
        error = InputError(f"{self.place}: {problem}", details, fix, total)
        error.checks = self.checks
        return error

    def check(self, spec: Spec | None) -> None:
        ENTITIES.validate(self.entities)
        for table, rows in (
            (CHECKS, self.checks),
            (CARRIED, self.carried),
            (CORRECTED, self.corrected),
            (FINDINGS, self.findings),
        ):
            if len(rows):
                table.validate(rows)
        for numbers in (self.standard_errors, self.gate_values):
            if numbers.shape[1]:
                check_numbers(numbers, numbers.columns, len(self.entities), gaps=True)

    def _check_values(self, values: pd.DataFrame, rows: int, spec: Spec | None, gaps: bool = False) -> None:
        check_numbers(values, spec.in_period(self.period).indicators if spec else values.columns, rows, gaps)


@dataclass(frozen=True, kw_only=True)
class Panel(Stage):
    """A validated period. Its `values` are row for row with the entities, with NaN for a gap."""

    values: pd.DataFrame

    def fingerprint(self, spec: Spec, baseline_id: str | None) -> str:
        """A hash of the period's inputs, spec and baseline, by which an unchanged period is skipped."""
        warnings = self.findings[self.findings["severity"] == "warning"][["message"]]
        inputs = (
            self.entities,
            self.values,
            self.carried,
            self.corrected,
            self.standard_errors,
            self.gate_values,
        )
        return run_fingerprint(spec, self.period, baseline_id, *inputs, warnings)

    def check(self, spec: Spec | None) -> None:
        super().check(spec)
        self._check_values(self.values, len(self.entities), spec, gaps=True)


@dataclass(frozen=True, kw_only=True)
class Screened(Stage):
    """A screened period. `standing`, `is_ranked` and `source_values` are row for row with the entities.

    `values` are the ones to score, row for row with the `ranked` entities, which `groups` slices.
    `kept_baseline` is a fingerprint of them, if they differ from the baseline's and that is kept.
    """

    standing: pd.DataFrame
    is_ranked: Flags
    source_values: pd.DataFrame
    ranked: pd.DataFrame
    groups: dict[str, slice]
    values: pd.DataFrame
    distance_limits: dict[str, float]
    baseline_key: str
    kept_baseline: str | None = None

    def check(self, spec: Spec | None) -> None:
        super().check(spec)
        STANDING.validate(self.standing)
        self._check_values(self.source_values, len(self.standing), spec, gaps=True)
        self._check_values(self.values, len(self.ranked), spec)


@dataclass(frozen=True, kw_only=True)
class Oriented(Screened):
    """A period with its values `oriented` so that more is better, and each group's way of turning them."""

    oriented: pd.DataFrame
    orientations: dict[str, Orientation]
    baseline: FittedBaseline | None

    def check(self, spec: Spec | None) -> None:
        super().check(spec)
        self._check_values(self.oriented, len(self.ranked), spec)


@dataclass(frozen=True)
class ScoredGroup:
    """One group's fitted model, the sample that it scored, and the resulting marks.

    `reversed` has the labels of the indicators whose direction seems reversed.
    """

    fitted: GroupFit
    sample: Sample
    marks: Marks
    on_baseline: bool
    reversed: list[str]


@dataclass(frozen=True, kw_only=True)
class Scored(Oriented):
    """A period with the ranked entities' scores, each value's part in them, and each group's model."""

    scores: pd.DataFrame
    contributions: pd.DataFrame
    models: dict[str, ScoredGroup]

    def check(self, spec: Spec | None) -> None:
        super().check(spec)
        SCORES.validate(self.scores)
        self._check_values(self.contributions, len(self.scores), spec)


@dataclass(frozen=True)
class GroupComparison:
    """How one group's ranking stands up to other choices and to the draws, and the verdict on it.

    `coupling` has its rows of that table, whose ranges come from the same draws.
    """

    variants: Variants
    ranges: Ranges | None
    sensitivity: Sensitivity | None
    verdict: Verdict
    grades: Grades | None
    coupling: pd.DataFrame


@dataclass(frozen=True, kw_only=True)
class Compared(Scored):
    """A period with each group's comparison, and the ranked entities' `ranges`, unless refits are off."""

    comparisons: dict[str, GroupComparison]
    ranges: pd.DataFrame
    # Publishing the same result twice adds one run.
    run_id: str

    def check(self, spec: Spec | None) -> None:
        super().check(spec)
        RANGES.validate(self.ranges)
