"""The source as `ingest` hands it on: its rows by period, and what has been worked out from them."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, cast

import numpy as np
import pandas as pd
from pandera.pandas import DataFrameSchema

from eigenrank.messages.errors import listed
from eigenrank.methods.arrays import Integers
from eigenrank.schemas.contract import enforce, row_check
from eigenrank.schemas.results import FINDINGS
from eigenrank.sources.partial_periods import DateSpans
from eigenrank.sources.thin_periods import ThinPeriod
from eigenrank.sources.totals import Totals
from eigenrank.spec.evaluation import Spec

# An entity's usual value is the median of this many periods on each side, so that a trend hides nothing.
NEAREST_PERIODS = 2
ALL_PERIODS = "*"


def periods_looked_at(
    periods: list[str], evaluated: Collection[str], spec: Spec, reach: int = NEAREST_PERIODS
) -> set[str]:
    """The periods whose rows are needed to evaluate some of them, not counting those of a baseline.

    They are the `reach` nearest on each side, and all that could fill a gap.
    """
    before = len(periods) if spec.missing.method in ("previous", "interpolate") else reach
    after = len(periods) if spec.missing.method == "interpolate" else reach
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
