"""Read time-ordered data a stretch at a time, as one row of numbers for each distinct time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Flags, Floats, Integers, map_threads
from eigenrank.methods.series.lagging import Series
from eigenrank.schemas.cells import LARGEST_NUMBER, as_numbers, as_text
from eigenrank.schemas.errors import InputError, NotReadyError, listed
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.panels import check_readings
from eigenrank.schemas.series.finding_kinds import SeriesFinding
from eigenrank.schemas.series.spec import SeriesSpec, Stretch
from eigenrank.schemas.series.times import Clock
from eigenrank.schemas.source import Wanted
from eigenrank.tasks.loading import load
from eigenrank.tasks.step import step

_NORMAL = ("0", "0.0", "false", "no", "n", "ok", "none", "normal", "good", "正常", "否")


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

    def span(self, stretch: Stretch | None) -> slice:
        first, last = (
            self.clock.bound(getattr(stretch, end, None), end == "last") for end in ("first", "last")
        )
        return slice(int(np.searchsorted(self.times, first)), int(np.searchsorted(self.times, last, "right")))

    def read(self, span: slice, variables: Sequence[str] | None, optional: Sequence[str] = ()) -> "Readings":
        """Without `variables`, every column that is mostly numbers."""
        start, stop = (span.start, span.stop) if self.firsts is None else self.firsts[[span.start, span.stop]]
        rows = self.rows.iloc[slice(start, stop) if self.order is None else self.order[start:stop]]
        wanted = self.spec.model_copy(update={"variables": variables and tuple(variables)}).wanted
        if self.is_whole:
            rows = load(self.spec, wanted, rows, optional, self.origin)[1].rows
            counts = 1 if self.firsts is None else np.diff(self.firsts[span.start : span.stop + 1])
            return _tidy(rows, np.repeat(self.times[span], counts), variables, self.spec)
        written = rows[self.spec.time]
        rows = load(self.spec, replace(wanted, between=(written.min(), written.max())), None, optional)[
            1
        ].rows
        times = self.clock.read(rows[self.spec.time], self.origin)
        inside = np.flatnonzero((times >= self.times[span.start]) & (times <= self.times[span.stop - 1]))
        inside = inside[np.argsort(times[inside], kind="stable")]
        readings = _tidy(
            rows if np.array_equal(inside, np.arange(len(rows))) else rows.take(inside),
            times[inside],
            variables,
            self.spec,
        )
        if not np.array_equal(readings.series.times, self.times[span]):
            raise NotReadyError(f"{self.origin} changed while it was being read. Run again.")
        return readings


@dataclass(frozen=True)
class Readings:
    """`texts` has, by variable, the times of cells that were no number and one of them.

    `repeats` are times too.
    """

    series: Series
    variables: list[str]
    faults: Flags
    repeats: Integers
    texts: dict[str, tuple[Integers, str]] = field(default_factory=dict)

    @property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            self.series.values, pd.Index(self.series.times, copy=False), self.variables, copy=False
        )

    def only(self, variables: Sequence[str]) -> Series:
        columns = [self.variables.index(name) for name in variables]
        everything = columns == list(range(len(self.variables)))
        return (
            self.series if everything else Series(self.series.times, self.series.values.take(columns, axis=1))
        )

    def check(self) -> None:
        check_readings(self.frame)


@dataclass
class Blemishes:
    """Counts the text and the repeated times of many stretches, for one finding each."""

    texts: dict[str, tuple[int, str]] = field(default_factory=dict)
    repeats: list[int] = field(default_factory=list)

    def add(self, readings: Readings, since: int) -> "Blemishes":
        for name, (times, text) in readings.texts.items():
            if count := int((times >= since).sum()):
                self.texts[name] = (count + self.texts.get(name, (0, ""))[0], text)
        self.repeats += readings.repeats[readings.repeats >= since].tolist()
        return self

    def report(self, findings: Findings, timeline: Timeline) -> None:
        for name, (count, text) in self.texts.items():
            findings.add(SeriesFinding.TEXT, indicator=name, count=count, text=text)
        if self.repeats:
            findings.add(
                SeriesFinding.DUPLICATES, count=len(self.repeats), first=timeline.clock.show(self.repeats[0])
            )
        if timeline.order is not None:
            findings.add(SeriesFinding.UNSORTED)


@step
def read_timeline(spec: SeriesSpec, frame: pd.DataFrame | None = None) -> Timeline:
    """Read the times of the spec's source, or of `frame` in its place."""
    is_whole = frame is not None or not spec.source or not spec.source.is_queryable
    is_file = is_whole and frame is None
    origin, loaded = load(spec, spec.wanted if is_file else Wanted((spec.time,), (spec.time,)), frame)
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
    """None if the source has no rows in it."""
    span = timeline.span(stretch)
    return timeline.read(span, timeline.spec.variables) if span.stop > span.start else None


def _tidy(rows: pd.DataFrame, times: Integers, variables: Sequence[str] | None, spec: SeriesSpec) -> Readings:
    others = (spec.time, getattr(spec, "labels", None))
    columns, texts = {}, {}
    for name in variables or (
        name for name in rows.columns if name not in others and rows[name].dtype.kind not in "Mm"
    ):
        numbers = as_numbers(rows[name])
        if max(np.fmax.reduce(numbers), -np.fmin.reduce(numbers)) > LARGEST_NUMBER:
            unread = np.abs(numbers) > LARGEST_NUMBER
            if not variables and unread.sum() >= np.isfinite(numbers).sum():
                continue
            texts[name] = times[unread], str(rows[name].iloc[int(unread.argmax())])
            numbers = np.where(unread, np.nan, numbers)
        columns[name] = numbers
    if not columns:
        raise InputError(
            f"There is no column of numbers beside {spec.time}. "
            f"The columns are: {listed(list(rows.columns), 20)}."
        )
    values = _row_major(list(columns.values()))
    faults = _is_fault(rows[others[1]]) if others[1] else np.zeros(len(rows), dtype=bool)
    repeated = times[1:] == times[:-1]
    if repeated.any():
        values, faults = (
            pd.DataFrame(each).groupby(times).mean().to_numpy(copy=True) for each in (values, faults)
        )
        values = np.ascontiguousarray(values)
        faults = faults[:, 0] > 0
    return Readings(
        Series(times[np.append(True, ~repeated)], values), list(columns), faults, times[1:][repeated], texts
    )


def _row_major(columns: list[Floats]) -> Floats:
    """A block at a time, since writing a whole column would touch every row's cache line."""
    values = np.empty((len(columns[0]), len(columns)))

    def fill(start: int) -> None:
        values[start : start + 2_048] = np.array([column[start : start + 2_048] for column in columns]).T

    map_threads(fill, range(0, len(values), 2_048), values.size)
    return values


def _is_fault(labels: "pd.Series[Any]") -> Flags:
    if labels.dtype.kind in "biuf":
        return np.nan_to_num(as_numbers(labels)).astype(bool)
    return np.asarray(~as_text(labels).fillna("0").str.lower().isin(_NORMAL))
