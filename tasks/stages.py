"""What each task hands to the next. Each stage holds the one before it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.methods.diagnostics import Suitability
from eigenrank.methods.model import Model
from eigenrank.methods.moments import Sample
from eigenrank.methods.orientation import Orientation
from eigenrank.schemas import panels, results
from eigenrank.schemas.errors import explain
from eigenrank.schemas.runs import PeriodRefusedError


@dataclass(frozen=True)
class Ingested:
    """The source with a column for each indicator, and which of its rows lie in each period.

    `positions` has every period, oldest first. `periods` are those to evaluate.
    """

    origin: str
    rows: pd.DataFrame
    required: tuple[str, ...]
    positions: dict[str, Integers]
    periods: tuple[str, ...]
    findings: pd.DataFrame

    def rows_of(self, period: str) -> pd.DataFrame:
        positions = self.positions[period]
        return self.rows if len(positions) == len(self.rows) else self.rows.take(positions)

    def check(self) -> None:
        panels.has_columns(self.required).validate(self.rows, inplace=True)


@dataclass(frozen=True)
class Panel:
    """One period: its entities, their values row for row, and the outcomes of the user's rules."""

    period: str
    place: str
    entities: pd.DataFrame
    values: pd.DataFrame
    checks: pd.DataFrame
    findings: pd.DataFrame

    def refusal(
        self, problem: str, details: Iterable[str], fix: str, total: int | None = None
    ) -> PeriodRefusedError:
        return PeriodRefusedError(explain(f"{self.place}: {problem}", details, fix, total), self.checks)

    def check(self) -> None:
        panels.ENTITIES.validate(self.entities)
        panels.VALUES_WITH_GAPS.validate(self.values, inplace=True)
        panels.has_rows(len(self.entities)).validate(self.values, inplace=True)


@dataclass(frozen=True)
class Screened:
    """Every entity's standing, and the values to score: a row for each ranked entity, with no gaps."""

    panel: Panel
    standing: pd.DataFrame
    values: pd.DataFrame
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
        panels.VALUES.validate(self.values, inplace=True)
        panels.has_rows(len(self.ranked)).validate(self.values, inplace=True)


@dataclass(frozen=True)
class Oriented:
    """The screened values turned so that more is better, and each group's way of turning them."""

    screened: Screened
    values: pd.DataFrame
    orientations: dict[str, Orientation]

    @property
    def period(self) -> str:
        return self.screened.period

    def check(self) -> None:
        panels.VALUES.validate(self.values, inplace=True)
        panels.has_rows(len(self.screened.ranked)).validate(self.values, inplace=True)


@dataclass(frozen=True)
class GroupFit:
    sample: Sample
    model: Model
    suitability: Suitability


@dataclass(frozen=True)
class Scored:
    """The scores of the ranked entities, each group's model, and each value's part in its score."""

    oriented: Oriented
    scores: pd.DataFrame
    fits: dict[str, GroupFit]
    contributions: pd.DataFrame
    findings: pd.DataFrame

    @property
    def period(self) -> str:
        return self.oriented.period

    def check(self) -> None:
        panels.SCORES.validate(self.scores)
        panels.has_rows(len(self.oriented.values)).validate(self.scores, inplace=True)
        panels.VALUES.validate(self.contributions, inplace=True)


def group_slices(entities: pd.DataFrame) -> dict[str, slice]:
    """Where each group's rows lie, in entities sorted by group."""
    groups = entities["group_name"].array
    starts = [0, *(np.flatnonzero(groups[1:] != groups[:-1]) + 1).tolist(), len(groups)]
    return {groups[start]: slice(start, stop) for start, stop in pairwise(starts) if stop > start}


def to_matrix(values: pd.DataFrame, indicators: Iterable[str]) -> Floats:
    names = list(indicators)
    return np.asfortranarray((values if names == list(values.columns) else values[names]).to_numpy())


def to_frame(matrix: Floats, indicators: Iterable[str]) -> pd.DataFrame:
    return pd.DataFrame(matrix, columns=list(indicators), copy=False)


def join_groups(blocks: list[Floats]) -> Floats:
    """The groups' (n, p) matrices as one, still column-major."""
    return blocks[0] if len(blocks) == 1 else np.concatenate([block.T for block in blocks], axis=1).T
