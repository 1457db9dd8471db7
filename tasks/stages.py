"""What each task hands to the next. Each stage holds the one before it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from eigenrank.messages.errors import error_text
from eigenrank.methods.arrays import Flags, Integers
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.moments import Sample
from eigenrank.methods.orientation import Orientation
from eigenrank.methods.robustness import Refits, Variants
from eigenrank.methods.sensitivity import Sensitivity
from eigenrank.methods.verdict import Verdict
from eigenrank.schemas import results
from eigenrank.schemas import stages as panels
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.fingerprints import fingerprint
from eigenrank.schemas.runs import PeriodRefusedError
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.matrices import group_slices

# An entity's usual value is the median of so many periods on each side, so that a trend hides nothing.
NEAREST_PERIODS = 2


@dataclass(frozen=True)
class Ingested:
    """The source with a column for each indicator, and which of its rows lie in each period.

    `positions` has every period, oldest first. `periods` are those to evaluate, and `unfinished`
    those that were left out of them because they have not ended.
    """

    origin: str
    rows: pd.DataFrame
    required: tuple[str, ...]
    positions: dict[str, Integers]
    periods: tuple[str, ...]
    findings: pd.DataFrame
    unfinished: tuple[str, ...] = ()

    def rows_of(self, period: str) -> pd.DataFrame:
        positions = self.positions[period]
        return self.rows if len(positions) == len(self.rows) else self.rows.take(positions)

    def neighbours(self, period: str) -> tuple[list[str], list[str]]:
        """The earlier periods and the later ones, each from the nearest outwards."""
        periods = list(self.positions)
        here = periods.index(period)
        return periods[:here][::-1], periods[here + 1 :]

    def around(self, period: str, spec: Spec) -> "Ingested":
        """Only the rows that evaluating one period looks at, for sending to another process."""
        earlier, later = self.neighbours(period) if period in self.positions else ([], [])
        needed = {
            period,
            *later[:NEAREST_PERIODS],
            *(earlier if spec.missing.method == "previous" else earlier[:NEAREST_PERIODS]),
        }
        parts = {name: rows if name in needed else rows[:0] for name, rows in self.positions.items()}
        kept = np.sort(np.concatenate(list(parts.values())))
        return replace(
            self,
            rows=self.rows.take(kept),
            positions={name: np.searchsorted(kept, rows) for name, rows in parts.items()},
        )

    def group_count(self, spec: Spec) -> int:
        return self.rows[spec.group].nunique() if spec.group else 1

    def check(self) -> None:
        panels.check_columns(self.rows, self.required)


@dataclass(frozen=True)
class Panel:
    """One period: its entities, their values row for row, and the outcomes of the user's rules.

    `carried` has the earlier values that may fill its gaps, so that nothing else is needed to score it.
    """

    period: str
    place: str
    entities: pd.DataFrame
    values: pd.DataFrame
    checks: pd.DataFrame
    carried: pd.DataFrame
    findings: pd.DataFrame

    def fingerprint(self, spec: Spec, baseline: Baseline | None) -> str:
        """Equal for runs that must give the same results."""
        choices = spec.model_dump(
            mode="json", exclude={"source", "warehouse", "schedule", "dask", "report"}, exclude_defaults=True
        )
        warnings = self.findings[self.findings["severity"] == "warning"][["message"]]
        return fingerprint(
            [choices, baseline and baseline.id], self.entities, self.values, self.carried, warnings
        )

    def refusal(
        self, problem: str, details: Iterable[str], fix: str, total: int | None = None
    ) -> PeriodRefusedError:
        return PeriodRefusedError(error_text(f"{self.place}: {problem}", details, fix, total), self.checks)

    def check(self) -> None:
        panels.ENTITIES.validate(self.entities)
        panels.check_values(self.values, self.entities, gaps=True)


@dataclass(frozen=True)
class Screened:
    """Every entity's standing, and the values to score: a row for each ranked entity, with no gaps."""

    panel: Panel
    standing: pd.DataFrame
    values: pd.DataFrame
    distance_limits: dict[str, float]
    findings: pd.DataFrame

    @property
    def period(self) -> str:
        return self.panel.period

    @cached_property
    def is_ranked(self) -> Flags:
        return (self.standing["status"] == results.RANKED).to_numpy()

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The entities that `values` has rows for."""
        return self.panel.entities if self.is_ranked.all() else self.panel.entities[self.is_ranked]

    @cached_property
    def groups(self) -> dict[str, slice]:
        return group_slices(self.ranked)

    def check(self) -> None:
        panels.STANDING.validate(self.standing)
        panels.check_values(self.values, self.ranked)


@dataclass(frozen=True)
class Oriented:
    """The screened values turned so that more is better, and each group's way of turning them."""

    screened: Screened
    values: pd.DataFrame
    orientations: dict[str, Orientation]
    baseline: Baseline | None
    findings: pd.DataFrame

    @property
    def period(self) -> str:
        return self.screened.period

    def check(self) -> None:
        panels.check_values(self.values, self.screened.ranked)


@dataclass(frozen=True)
class ScoredGroup:
    """A group's fit, the sample that it scored, and the scores that are shown as 60 and 100."""

    fitted: GroupFit
    sample: Sample
    score_range: tuple[float, float]

    @property
    def on_baseline(self) -> bool:
        return self.sample is not self.fitted.sample


@dataclass(frozen=True)
class GroupComparison:
    variants: Variants
    refits: Refits | None
    sensitivity: Sensitivity | None
    verdict: Verdict


@dataclass(frozen=True)
class Scored:
    """The scores of the ranked entities, each group's model, and each value's part in its score."""

    oriented: Oriented
    scores: pd.DataFrame
    groups: dict[str, ScoredGroup]
    contributions: pd.DataFrame
    findings: pd.DataFrame

    @property
    def period(self) -> str:
        return self.oriented.period

    def check(self) -> None:
        panels.SCORES.validate(self.scores)
        panels.check_values(self.contributions, self.scores)
