"""A stretch of time-ordered data, as one row of numbers for each distinct time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, listed
from eigenrank.methods.arrays import Flags, Floats, Integers, map_threads
from eigenrank.methods.series.lagging import Series
from eigenrank.schemas.coercion import LARGEST_NUMBER, as_numbers, as_text
from eigenrank.schemas.contract import check_numbers
from eigenrank.schemas.stages import TIMES
from eigenrank.sources.times import as_stamps
from eigenrank.spec.series import SeriesSpec

_NORMAL = ("0", "0.0", "false", "no", "n", "ok", "none", "normal", "good", "正常", "否")


@dataclass(frozen=True)
class Readings:
    """A row of numbers for each distinct time of a stretch, and whether the labels call it a fault.

    `repeats` are the times that came twice. `texts` has, by variable, the times of cells that were no number,
    and one such cell.
    """

    series: Series
    variables: list[str]
    faults: Flags
    repeats: Integers
    texts: dict[str, tuple[Integers, str]] = field(default_factory=dict)

    @property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.series.values, columns=self.variables, copy=False)

    def only(self, variables: Sequence[str]) -> Series:
        columns = [self.variables.index(name) for name in variables]
        everything = columns == list(range(len(self.variables)))
        return (
            self.series if everything else Series(self.series.times, self.series.values.take(columns, axis=1))
        )

    def check(self, spec: SeriesSpec | None) -> None:
        TIMES.validate(TIMES.frame(time=as_stamps(self.series.times)))
        check_numbers(self.frame, self.variables, len(self.series.times), gaps=True)


def tidy_readings(
    rows: pd.DataFrame, times: Integers, variables: Sequence[str] | None, spec: SeriesSpec
) -> Readings:
    others = (spec.time, spec.label_column)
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


def checksums(values: Floats, faults: Flags) -> Integers:
    """One number for each row of (n, p) values. Odd factors let no change in one value go unseen."""
    factors = np.arange(1, 2 * values.shape[1], 2) * 0x1E3779B97F4A7C15
    bits = values.view(np.int64)
    return np.asarray((bits ^ (bits >> 32)) @ factors + faults)
