"""A time column as whole microseconds. Numbers count as seconds, unless they are Excel's days."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.messages.errors import InputError, SpecError, counted
from eigenrank.schemas.coercion import as_numbers, as_text
from eigenrank.sources.written_periods import serial_day
from eigenrank.spec.periods import Calendar, parse_day, parse_period

SECOND = 1_000_000
NEVER = np.iinfo(np.int64).min
_LARGEST_NUMBER = 2e11
_EXCEL_DAYS = (32_874, 55_153)
_OFFSET = r":\d\d(?:\.\d+)? ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$"


@dataclass(frozen=True)
class Clock:
    """How a column's times are read: in UTC if they have an offset or there is a `zone`, else as written."""

    column: str
    zone: str | None
    is_numeric: bool
    has_offset: bool = False
    has_excel_days: bool = False

    @classmethod
    def of(cls, column: "pd.Series[Any]", zone: str | None, numbers: str | None = None) -> Clock:
        """The clock of a time column. `numbers` is the spec's word on what numbers in it are."""
        if numbers == "excel_days":
            return cls(str(column.name), zone, is_numeric=False, has_excel_days=True)
        if not numbers and could_be_excel_days(column):
            first = float(np.nanmin(as_numbers(column)))
            raise InputError(
                f'Column "{column.name}": {first:g} may be a count of seconds, or Excel\'s number for '
                f"{serial_day(str(int(first)))}. Add time_numbers: excel_days or time_numbers: seconds."
            )
        head = column.dropna().head(100)
        is_numeric = column.dtype.kind in "iuf" or (
            column.dtype.kind != "M" and bool(np.isfinite(as_numbers(head)).all())
        )
        has_offset = not is_numeric and any(re.search(_OFFSET, str(each)) for each in head[:1])
        return cls(str(column.name), zone, is_numeric, has_offset)

    def read(self, column: "pd.Series[Any]", origin: str) -> NDArray[np.int64]:
        """The column's times in microseconds. `origin` names the source in an error."""
        if self.is_numeric:
            numbers = as_numbers(column) if column.dtype.kind != "M" else np.full(len(column), np.nan)
            is_readable = np.abs(numbers) < _LARGEST_NUMBER
            times = np.where(is_readable, np.round(numbers * SECOND), NEVER).astype(np.int64)
        else:
            times = self._instants(column)
        if len(unread := np.flatnonzero(times == NEVER)):
            details = (f'row {column.index[row] + 1}: "{column.iloc[row]}"' for row in unread.tolist())
            fix = f"Write times as 2026-01-31 08:15:00, or all as numbers below {_LARGEST_NUMBER:g}."
            fix += f" A clock change may have skipped them in {self.zone}." if self.zone else ""
            raise InputError(
                f'{origin}, column "{self.column}": {counted(len(unread), "time")} cannot be read.',
                details,
                fix,
                len(unread),
            )
        return times

    def _instants(self, column: "pd.Series[Any]") -> NDArray[np.int64]:
        if column.dtype.kind == "M":
            stamps = pd.DatetimeIndex(column)
        elif self.has_excel_days and np.isfinite(days := as_numbers(column)).any():
            days = np.where(np.abs(days) < _EXCEL_DAYS[1] * 2, days, np.nan)
            stamps = pd.DatetimeIndex(pd.to_datetime(days, unit="D", origin="1899-12-30")).round("s")
        else:
            text = as_text(column)
            has_offset = text.str.contains(_OFFSET)
            # Among times with an offset, one without could be in any zone.
            text = text.where(has_offset) if has_offset.any() else text
            stamps = pd.DatetimeIndex(
                pd.to_datetime(text, format="ISO8601", errors="coerce", utc=bool(has_offset.any()))
            )
            if stamps.hasnans and not has_offset.any():
                starts = text.where(np.asarray(stamps.isna())).map(_start_of, na_action="ignore")
                stamps = stamps.where(stamps.notna(), pd.DatetimeIndex(starts))
        if self.zone and stamps.tz is None:
            # When clocks go back, the earlier of two equal readings is the summer one.
            is_newest_first = (stamps[1:] < stamps[:-1]).sum() > (stamps[1:] > stamps[:-1]).sum()
            is_summer = ~stamps.duplicated("last" if is_newest_first else "first")
            stamps = stamps.tz_localize(self.zone, ambiguous=is_summer, nonexistent="NaT")
        return np.asarray((stamps.tz_convert(None) if stamps.tz else stamps).as_unit("us")).view(np.int64)

    def bound(self, written: str | None, is_end: bool) -> int:
        """The first or the last microsecond of a time, a day or a period."""
        if written is None:
            return -NEVER - 1 if is_end else NEVER + 1
        text = written.strip()
        if not self.is_numeric and is_end and ":" not in text:
            period, day = parse_period(text), parse_day(text)
            if after := Calendar().end(period) if period else day and day + timedelta(days=1):
                return self.bound(after.isoformat(), is_end=False) - 1
        try:
            return int(replace(self, has_excel_days=False).read(pd.Series([text]), "")[0])
        except InputError:
            example = "a number" if self.is_numeric else "2026-01-31 or 2026-01-31 08:15"
            raise SpecError(
                f'"{written}" is not a time like those of "{self.column}". Write {example}.'
            ) from None

    def length(self, written: float | timedelta, key: str = "retrain") -> int:
        """A length of time from the spec's `key`, in microseconds."""
        if isinstance(written, timedelta) == self.is_numeric:
            how = "a plain number" if self.is_numeric else "its unit, as in 30d"
            raise SpecError(f'{key}: write each length with {how}, to suit column "{self.column}".')
        return round((written.total_seconds() if isinstance(written, timedelta) else written) * SECOND)

    @property
    def zone_name(self) -> str | None:
        """The zone in which times are shown; None if they are numbers, or nothing says."""
        return None if self.is_numeric else self.zone or ("UTC" if self.has_offset else None)

    @property
    def zone_note(self) -> str:
        """The zone in brackets, to follow a time or a heading; empty if there is none."""
        return f" ({self.zone_name})" if self.zone_name else ""

    def local(self, stored: "pd.Series[Any]") -> "pd.Series[Any]":
        """A column of the warehouse's times as numbers, if they were, or in their zone."""
        if self.is_numeric:
            return stored.astype("datetime64[us]").astype("int64") / SECOND
        return stored.dt.tz_localize("UTC").dt.tz_convert(self.zone_name) if self.zone_name else stored

    def texts(self, stored: "pd.Series[Any]") -> list[str]:
        """The warehouse's times as text, without the zone, and with seconds only if any has them."""
        local = self.local(stored)
        if self.is_numeric:
            return [f"{number:.12g}" for number in local]
        local = local.dt.tz_localize(None)
        texts = local.astype(str)
        has_seconds = not local.eq(local.dt.floor("min")).all()
        return list(texts if has_seconds else texts.str[:16])

    def show(self, time: int | np.integer[Any]) -> str:
        """One time in microseconds, as a message shows it."""
        if self.is_numeric:
            return f"{time / SECOND:.12g}"
        stamp = pd.Timestamp(int(time), unit="us")
        if self.zone:
            stamp = stamp.tz_localize("UTC").tz_convert(self.zone)
        return str(stamp).removesuffix(" 00:00:00")


def could_be_excel_days(column: "pd.Series[Any]") -> bool:
    """Whether every time is a number that Excel gives to a day from 1990 to 2050."""
    if column.dtype.kind == "M" or not np.isfinite(as_numbers(column.dropna().head(1))).any():
        return False
    numbers = as_numbers(column)
    return bool(_EXCEL_DAYS[0] <= np.nanmin(numbers) and np.nanmax(numbers) <= _EXCEL_DAYS[1])


def _start_of(text: str) -> pd.Timestamp | None:
    if period := parse_period(text):
        return pd.Timestamp(Calendar().start(period))
    day = None if ":" in text else parse_day(text)
    return pd.Timestamp(day) if day else None


def as_stamps(times: NDArray[Any] | int) -> NDArray[np.datetime64]:
    return np.asarray(times, dtype=np.int64).view("datetime64[us]")


def as_time(stamp: pd.Timestamp) -> int:
    return int(stamp.as_unit("us").asm8.view(np.int64))
