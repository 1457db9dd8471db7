"""Read time-ordered data a stretch at a time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, NotReadyError
from eigenrank.methods.arrays import Integers
from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.runs import utc_now
from eigenrank.schemas.stages import TIMES
from eigenrank.sources.derivation import Derivation
from eigenrank.sources.loading import find_columns, load
from eigenrank.sources.long_series import read_long_series
from eigenrank.sources.times import Clock, as_stamps
from eigenrank.sources.wanted import WantedColumns, wanted_for_series
from eigenrank.spec.series import MAX_UNITS, SeriesSpec, Stretch
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series.readings import Readings, is_stopped, tidy_readings

_NO_UNIT = "(empty)"


@dataclass(frozen=True)
class Timeline:
    """The distinct `times` of a source, and how to find their rows.

    `rows` is all of a frame or a parsed file, and only the time and unit of a database or Parquet file.
    `order` sorts the rows, if they need it, and `firsts` says where each time begins in that order.
    """

    spec: SeriesSpec
    origin: str
    clock: Clock
    rows: pd.DataFrame
    is_whole: bool
    times: Integers
    order: Integers | None
    firsts: Integers | None
    unit: str = ""
    read_at: datetime | None = None

    @property
    def period(self) -> str:
        """The unit, which a monitor's runs have in place of a period."""
        return self.unit

    def check(self, spec: SeriesSpec | None) -> None:
        TIMES.validate(self._time_frame)

    @cached_property
    def _time_frame(self) -> pd.DataFrame:
        """The times as one frame for all steps, so that a run checks them once."""
        return TIMES.frame(time=as_stamps(self.times))

    def span(self, stretch: Stretch | None) -> slice:
        """The places of a stretch's times; of all times, without a stretch."""
        first = self.clock.bound(stretch.first if stretch else None, is_end=False)
        last = self.clock.bound(stretch.last if stretch else None, is_end=True)
        return slice(int(np.searchsorted(self.times, first)), self.count_until(last))

    def spans(self, stretches: Stretch | Sequence[Stretch] | None) -> list[slice]:
        """The places of each stretch that has any rows."""
        spans = map(self.span, stretches if isinstance(stretches, Sequence) else [stretches])
        return [span for span in spans if span.stop > span.start]

    def count_until(self, time: int) -> int:
        """How many of the times are not after this one."""
        return int(np.searchsorted(self.times, time, "right"))

    def read(
        self,
        span: slice | Integers,
        variables: Sequence[str] | None,
        named: Collection[str] | None = None,
        optional: Sequence[str] = (),
    ) -> Readings:
        """The readings at these rising places: of the `variables`, or else of every column."""
        wanted = wanted_for_series(self.spec, variables, named or ())
        times = self.times[span]
        places = span if self.firsts is None else self._rows_of(span)
        rows = self.rows.iloc[places if self.order is None else self.order[places]]
        if self.is_whole:
            rows = find_columns(rows, wanted.columns, optional, self.origin)
            counts = 1 if self.firsts is None else np.diff(self.firsts)[span]
            return tidy_readings(rows, np.repeat(times, counts), variables, named, self.spec)
        written, per = rows[self.spec.time], self.spec.unit_column
        wanted = replace(wanted, between=(written.min(), written.max()))
        if per and self.unit != _NO_UNIT:
            wanted = replace(wanted, having=(per, rows[per].unique().tolist()))
        rows = load(self.spec, wanted, None, optional)[1].rows
        rows = rows[_units_of(rows[per]) == self.unit] if per else rows
        found = self.clock.read(rows[self.spec.time], self.origin)
        inside = np.flatnonzero(
            (found >= times[0]) & (found <= times[-1]) if isinstance(span, slice) else np.isin(found, times)
        )
        inside = inside[np.argsort(found[inside], kind="stable")]
        rows = rows if np.array_equal(inside, np.arange(len(rows))) else rows.take(inside)
        readings = tidy_readings(rows, found[inside], variables, named, self.spec)
        if not np.array_equal(readings.series.times, times):
            raise NotReadyError(f"{self.origin} changed while it was being read. Run again.")
        return readings

    def _rows_of(self, span: slice | Integers) -> slice | Integers:
        """The places among the sorted rows that have these times, where a time may have several rows."""
        assert self.firsts is not None
        if isinstance(span, slice):
            return slice(*self.firsts[[span.start, span.stop]])
        return np.flatnonzero(np.repeat(np.isin(np.arange(len(self.times)), span), np.diff(self.firsts)))


@step
def read_timeline(spec: SeriesSpec, frame: pd.DataFrame | None = None) -> Timeline:
    """Read the times of the spec's source. A database's values are read later, a stretch at a time.

    Args:
        frame: Rows to take in place of the source's.
    Returns:
        The distinct times, in order.
    Raises:
        NotReadyError: The source is absent, empty or locked.
        InputError: A column is missing, or a time cannot be read.
    """
    if long := getattr(spec, "long", None):
        return replace(
            _timeline(spec, *read_long_series(spec, long, frame), is_whole=True), read_at=utc_now()
        )
    keys = (spec.time, *filter(None, [spec.unit_column]))
    # A stretch is picked by the source's own times and units, which is not possible if those are worked out.
    is_whole = (
        frame is not None
        or not spec.source
        or not spec.source.is_queryable
        or any(map(Derivation.of(spec).makes, keys))
    )
    read_at = utc_now()
    is_file = is_whole and frame is None
    origin, loaded = load(
        spec, wanted_for_series(spec, spec.variables) if is_file else WantedColumns(keys, keys), frame
    )
    return replace(_timeline(spec, origin, loaded.rows, is_whole), read_at=read_at)


@step
def split_units(timeline: Timeline) -> list[Timeline]:
    """Give each unit or operating mode a timeline of its own.

    Args:
        timeline: The result of `read_timeline`.
    Returns:
        One for each value of the spec's column `per`; without that key, the same one.
    Raises:
        InputError: That column has too many values.
    """
    spec, rows = timeline.spec, timeline.rows
    if not (per := spec.unit_column):
        return [timeline]
    # A mode that never counts as running needs no model.
    rows = rows[~is_stopped(rows, {name: each for name, each in spec.conditions.items() if name == per})]
    if rows.empty:
        raise InputError(f'{timeline.origin}: running holds for no value of "{per}". Correct it.')
    by_unit = rows.groupby(_units_of(rows[per]))
    if by_unit.ngroups > MAX_UNITS:
        raise InputError(
            f'{timeline.origin}, column "{per}" has {by_unit.ngroups:,} values, and per takes {MAX_UNITS} at '
            "most. Name the column of units or operating modes, or select some with a query."
        )
    return [
        _timeline(spec, f"{timeline.origin}, {per} {unit}", own, timeline.is_whole, str(unit))
        for unit, own in by_unit
    ]


@step
def read_stretch(timeline: Timeline, stretch: Stretch | Sequence[Stretch] | None) -> Readings | None:
    """Read the values of a stretch of time, or of several.

    Args:
        timeline: The result of `read_timeline`, or one of `split_units`.
        stretch: Such as the spec's `train`. None is the whole timeline.
    Returns:
        The readings; None if the source has no rows in the stretch.
    Raises:
        InputError: A variable's column is missing, or there is no column of numbers.
    """
    if not (spans := timeline.spans(stretch)):
        return None
    places = spans[0] if len(spans) == 1 else np.unique(np.concatenate([np.r_[span] for span in spans]))
    return timeline.read(places, timeline.spec.variables)


def _units_of(column: "pd.Series[Any]") -> "pd.Series[str]":
    return as_text(column).fillna(_NO_UNIT)


def _timeline(spec: SeriesSpec, origin: str, rows: pd.DataFrame, is_whole: bool, unit: str = "") -> Timeline:
    clock = Clock.of(rows[spec.time], spec.timezone, spec.time_numbers)
    times = clock.read(rows[spec.time], origin)
    order = np.argsort(times, kind="stable") if (times[1:] < times[:-1]).any() else None
    times = times if order is None else times[order]
    is_first = np.append(True, times[1:] != times[:-1])
    firsts = None if is_first.all() else np.append(np.flatnonzero(is_first), len(times))
    return Timeline(
        spec, origin, clock, rows, is_whole, times if firsts is None else times[is_first], order, firsts, unit
    )
