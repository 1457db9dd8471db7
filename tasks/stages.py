"""What each step of an evaluation hands to the next."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.messages.findings import Finding
from eigenrank.methods.arrays import Flags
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
from eigenrank.schemas.contract import check_numbers
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.inputs import CARRIED, CORRECTED
from eigenrank.schemas.results import CHECKS, FINDINGS, KEYS
from eigenrank.schemas.stages import ENTITIES, RANGES, SCORES, STANDING
from eigenrank.schemas.table import stack
from eigenrank.schemas.text import are_in
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import run_fingerprint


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
        is_own = (self.findings["code"] == finding.value.code).to_numpy()
        return self.are_among(self.findings[is_own]) if is_own.any() else np.zeros(len(self.entities), bool)

    def are_among(self, rows: pd.DataFrame) -> Flags:
        """Which of the entities have any of these rows of a table."""
        if not len(rows):
            return np.zeros(len(self.entities), dtype=bool)
        return are_in([self.entities[key] for key in KEYS], [rows[key] for key in KEYS])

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
