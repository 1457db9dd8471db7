"""Read time-ordered data a stretch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eigenrank.messages.errors import NotReadyError
from eigenrank.methods.arrays import Integers
from eigenrank.schemas.stages import TIMES
from eigenrank.sources.loading import load
from eigenrank.sources.times import Clock, as_stamps
from eigenrank.sources.wanted import WantedColumns, wanted_for_series
from eigenrank.spec.series import SeriesSpec, Stretch
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series.readings import Readings, tidy_readings


@dataclass(frozen=True)
class Timeline:
    """The distinct `times` of a source, and how to find their rows.

    `rows` is all of a frame or a parsed file, and only the time column of a database or Parquet file.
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

    def check(self, spec: SeriesSpec | None) -> None:
        TIMES.validate(TIMES.frame(time=as_stamps(self.times)))

    def span(self, stretch: Stretch | None) -> slice:
        first, last = (
            self.clock.bound(getattr(stretch, end, None), end == "last") for end in ("first", "last")
        )
        return slice(int(np.searchsorted(self.times, first)), self.count_until(last))

    def count_until(self, time: int) -> int:
        """How many of the times are not after this one."""
        return int(np.searchsorted(self.times, time, "right"))

    def read(self, span: slice, variables: Sequence[str] | None, optional: Sequence[str] = ()) -> Readings:
        """The readings at these places: of the `variables`, or else of every column of numbers."""
        start, stop = (span.start, span.stop) if self.firsts is None else self.firsts[[span.start, span.stop]]
        rows = self.rows.iloc[slice(start, stop) if self.order is None else self.order[start:stop]]
        wanted = wanted_for_series(self.spec, variables)
        if self.is_whole:
            rows = load(self.spec, wanted, rows, optional, self.origin)[1].rows
            counts = 1 if self.firsts is None else np.diff(self.firsts[span.start : span.stop + 1])
            return tidy_readings(rows, np.repeat(self.times[span], counts), variables, self.spec)
        written = rows[self.spec.time]
        wanted = replace(wanted, between=(written.min(), written.max()))
        rows = load(self.spec, wanted, None, optional)[1].rows
        times = self.clock.read(rows[self.spec.time], self.origin)
        inside = np.flatnonzero((times >= self.times[span.start]) & (times <= self.times[span.stop - 1]))
        inside = inside[np.argsort(times[inside], kind="stable")]
        rows = rows if np.array_equal(inside, np.arange(len(rows))) else rows.take(inside)
        readings = tidy_readings(rows, times[inside], variables, self.spec)
        if not np.array_equal(readings.series.times, self.times[span]):
            raise NotReadyError(f"{self.origin} changed while it was being read. Run again.")
        return readings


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
    is_whole = frame is not None or not spec.source or not spec.source.is_queryable
    is_file = is_whole and frame is None
    origin, loaded = load(
        spec,
        wanted_for_series(spec, spec.variables) if is_file else WantedColumns((spec.time,), (spec.time,)),
        frame,
    )
    clock = Clock.of(loaded.rows[spec.time], spec.timezone)
    times = clock.read(loaded.rows[spec.time], origin)
    order = np.argsort(times, kind="stable") if (times[1:] < times[:-1]).any() else None
    times = times if order is None else times[order]
    is_first = np.append(True, times[1:] != times[:-1])
    firsts = None if is_first.all() else np.append(np.flatnonzero(is_first), len(times))
    return Timeline(
        spec,
        origin,
        clock,
        loaded.rows,
        is_whole,
        times if firsts is None else times[is_first],
        order,
        firsts,
    )


@step
def read_stretch(timeline: Timeline, stretch: Stretch | None) -> Readings | None:
    """Read the values of a stretch of time.

    Args:
        timeline: The result of `read_timeline`.
        stretch: Such as the spec's `train`. None is the whole timeline.
    Returns:
        The readings; None if the source has no rows in the stretch.
    Raises:
        InputError: A variable's column is missing, or there is no column of numbers.
    """
    span = timeline.span(stretch)
    return timeline.read(span, timeline.spec.variables) if span.stop > span.start else None
