"""A stretch of time-ordered data, as one row of numbers for each distinct time."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, listed
from eigenrank.methods.arrays import Flags, Floats, Integers, map_threads
from eigenrank.methods.series.lagging import Series
from eigenrank.schemas.coercion import LARGEST_NUMBER, as_numbers, as_text
from eigenrank.schemas.contract import check_numbers
from eigenrank.schemas.stages import TIMES
from eigenrank.schemas.table import with_columns
from eigenrank.sources.times import as_stamps
from eigenrank.sources.units import find_unit_column
from eigenrank.spec.series import MAX_VARIABLES, Condition, MonitorSpec, SeriesSpec

_NORMAL = ("0", "0.0", "false", "no", "n", "ok", "none", "normal", "good", "正常", "否")


@dataclass(frozen=True)
class Readings:
    """A row of numbers for each distinct time of a stretch.

    Attributes:
        faults, stopped: The rows that the labels call faulty, and those not running, which are empty.
        repeats: The times that came twice.
        texts: By variable, the times of cells that were no number, and one such cell.
        named: The variables of text, whose values are codes; each with the text of its codes.
    """

    series: Series
    variables: list[str]
    faults: Flags
    stopped: Flags
    repeats: Integers
    texts: dict[str, tuple[Integers, str]] = field(default_factory=dict)
    named: dict[str, dict[float, str]] = field(default_factory=dict)

    @property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.series.values, columns=self.variables, copy=False)

    def only(self, variables: Sequence[str]) -> Series:
        return self.series.only(pd.Index(self.variables).get_indexer(pd.Index(variables)))

    def where(self, rows: Flags) -> Readings:
        if rows.all():
            return self
        return replace(self, series=self.series[rows], faults=self.faults[rows], stopped=self.stopped[rows])

    def check(self, spec: SeriesSpec | None) -> None:
        TIMES.validate(TIMES.frame(time=as_stamps(self.series.times)))
        check_numbers(self.frame, self.variables, len(self.series.times), gaps=True)


def tidy_readings(
    rows: pd.DataFrame,
    times: Integers,
    variables: Sequence[str] | None,
    named: Collection[str] | None,
    spec: SeriesSpec,
) -> Readings:
    """Turn a source's rows into numbers, for the `variables` or else for every column.

    `named` lists the variables of text. If it is None, each column's cells decide.
    """
    others = (spec.time, spec.label_column, spec.unit_column)
    is_monitor = isinstance(spec, MonitorSpec)
    stated = named if named is not None else getattr(spec, "categorical", None) or ()
    columns, texts, codes = {}, {}, {}
    for name in variables or (
        name for name in rows.columns if name not in others and rows[name].dtype.kind not in "Mm"
    ):
        numbers = as_numbers(rows[name])
        has_text = max(np.fmax.reduce(numbers), -np.fmin.reduce(numbers)) > LARGEST_NUMBER
        unread = np.abs(numbers) > LARGEST_NUMBER if has_text else np.zeros(0, dtype=bool)
        is_text = has_text and unread.sum() >= np.isfinite(numbers).sum()
        if name in stated or (is_text and is_monitor and named is None):
            columns[name], codes[name] = _as_codes(rows[name])
        elif not has_text:
            columns[name] = numbers
        elif variables or not is_text:
            texts[name] = times[unread], str(rows[name].iloc[int(unread.argmax())])
            columns[name] = np.where(unread, np.nan, numbers)
    if not columns:
        raise InputError(
            f"There is no column of numbers beside {spec.time}. "
            f"The columns are: {listed(list(rows.columns), 20)}."
        )
    values = _row_major(list(columns.values()))
    faults = _is_fault(rows[spec.label_column]) if spec.label_column else np.zeros(len(rows), dtype=bool)
    stopped = is_stopped(rows, spec.conditions)
    values[stopped] = np.nan
    repeated = times[1:] == times[:-1]
    firsts = np.flatnonzero(np.append(True, ~repeated))
    if repeated.any():
        if is_monitor and named is None and (per := find_unit_column(rows, times, rows.columns)):
            raise InputError(
                f'Each time has a row for each "{per}", and they are not to be averaged. Add per: {per}.'
            )
        if not is_monitor and (names := find_unit_column(rows, times, rows.columns, MAX_VARIABLES)):
            raise InputError(
                f'Each time has a row for each "{names}", and they are not to be averaged. If those are the '
                f"series, add long: {{indicator: {names}, value: {list(columns)[-1]}}}; "
                "or select one with where."
            )
        by_time = pd.DataFrame(values, columns=list(columns)).groupby(times)
        values = np.array(with_columns(by_time.mean(), by_time[list(codes)].last()), order="C")
        faults, stopped = np.logical_or.reduceat(faults, firsts), np.logical_and.reduceat(stopped, firsts)
    series = Series(times[firsts], values)
    return Readings(series, list(columns), faults, stopped, times[1:][repeated], texts, codes)


def _as_codes(column: "pd.Series[Any]") -> tuple[Floats, dict[float, str]]:
    """A number for each cell, which depends on its text alone, so that it is the same in every run."""
    places, texts = pd.factorize(as_text(column))
    codes = [float(zlib.crc32(_plain(text).encode())) for text in texts]
    return np.append(codes, np.nan)[places], dict(zip(codes, texts, strict=True))


def _plain(text: str) -> str:
    folded = text.casefold()
    return {"true": "1", "false": "0", "1.0": "1", "0.0": "0"}.get(folded, folded)


def is_stopped(rows: pd.DataFrame, conditions: Mapping[str, Condition]) -> Flags:
    """Flag the rows in which a condition of running fails.

    An empty cell fails none, or a dead sensor would switch the monitor off.
    """
    stopped = np.zeros(len(rows), dtype=bool)
    for name, condition in conditions.items():
        if condition.equals:
            codes = _as_codes(rows[name])[0]
            stopped |= ~np.isnan(codes) & ~np.isin(codes, _as_codes(pd.Series(condition.equals))[0])
        else:
            numbers = np.nan_to_num(as_numbers(rows[name]), nan=np.nan, posinf=np.nan)
            stopped |= numbers < (-np.inf if condition.min is None else condition.min)
            stopped |= numbers > (np.inf if condition.max is None else condition.max)
    return stopped


def _row_major(columns: list[Floats]) -> Floats:
    """Join the columns into a matrix by blocks of rows, which suits the processor's cache."""
    values = np.empty((len(columns[0]), len(columns)))

    def fill(start: int) -> None:
        values[start : start + 2_048] = np.array([column[start : start + 2_048] for column in columns]).T

    map_threads(fill, range(0, len(values), 2_048), values.size)
    return values


def _is_fault(labels: "pd.Series[Any]") -> Flags:
    if labels.dtype.kind in "biuf":
        return np.nan_to_num(as_numbers(labels)).astype(bool)
    return np.asarray(~as_text(labels).fillna("0").str.lower().isin(_NORMAL))


def checksums(values: Floats, faults: Flags) -> Integers:
    """A checksum of each row of (n, p) values. Its factors are odd, so a change in any one value shows."""
    factors = np.arange(1, 2 * values.shape[1], 2) * 0x1E3779B97F4A7C15
    bits = values.view(np.int64)
    return np.asarray((bits ^ (bits >> 32)) @ factors + faults)
