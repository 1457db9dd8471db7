"""Work out which period each row of a source belongs to."""

from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.messages.errors import InputError, counted
from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.text import to_arrow
from eigenrank.sources.cross_table import REARRANGED
from eigenrank.sources.written_periods import plain_period, serial_day, split_year
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import EXAMPLES, MONTHS_IN, Period, parse_day, parse_period
from eigenrank.spec.settings import PeriodColumn


class PlacedRows(NamedTuple):
    """Rows sorted into periods: the `periods`, oldest first, and each row's position in that list.

    `dates` are the distinct dates as written, and `sizes` says how many rows have each.
    """

    periods: list[str]
    numbers: NDArray[np.intp]
    dates: list[str]
    sizes: list[int]

    @classmethod
    def all_in(cls, period: str, count: int) -> PlacedRows:
        """Place all rows in one period, for a source that has no period column."""
        return cls([period], np.zeros(count, dtype=np.intp), [], [])

    @property
    def labels(self) -> NDArray[np.str_]:
        """Each row's period."""
        return np.array(self.periods, np.str_).take(self.numbers)


def number_periods(column: "pd.Series[Any]", spec: Spec, period: PeriodColumn, origin: str) -> PlacedRows:
    """Place each row in its period. A row that cannot be placed could be of any, so it stops them all."""
    place = f'{origin}, column "{period.column}"'
    if column.dtype.kind == "M":
        if spec.timezone and getattr(to_arrow(column[:0]).type, "tz", None):
            column = column.dt.tz_convert(spec.timezone)
        column = (column.dt.year * 100 + column.dt.month) * 100 + column.dt.day
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    texts = [plain_period(text) for text in as_text(pd.Series(distinct)).fillna("")]
    split = _split_years(texts, period, place)
    periods = split or [_read(text, spec, period, place) for text in texts]

    unread = [code for code, read in enumerate(periods) if read is None]
    if unread:
        counts = np.bincount(codes)
        first_rows = np.unique(codes, return_index=True)[1]
        details = [f'"{texts[code]}" in {counted(int(counts[code]), "row")}' for code in unread]
        if column.index.name != REARRANGED:
            rows = column.index[first_rows[unread]] + 1
            details = [f"{detail}, first in row {row}" for detail, row in zip(details, rows, strict=True)]
        headline = f"{place}: {counted(int(counts[unread].sum()), 'row')} cannot be placed in a period."
        fix = f"Write periods as {EXAMPLES}, or as dates such as 2024-03-31."
        raise InputError(headline, details, fix, len(unread))

    ordered = sorted(set(filter(None, periods)))
    if len(lengths := {read.months: str(read) for read in ordered}) > 1:
        raise InputError(
            f"{place} mixes periods of different lengths, such as {' and '.join(lengths.values())}. "
            "Select one kind with source.query, or set period.frequency to the longest."
        )
    numbers = {read: number for number, read in enumerate(ordered)}
    return PlacedRows(
        [str(read) for read in ordered],
        np.array([numbers[read] for read in periods if read])[codes],
        # A split year, such as 2006/07, would be read as a month.
        [] if split else texts,
        np.bincount(codes).tolist(),
    )


def first_day(text: str, spec: Spec) -> date | None:
    """The first day of the period that a text names, or the date that it names."""
    written = parse_period(text)
    return spec.calendar.start(written) if written else parse_day(text) or serial_day(text)


def _split_years(texts: list[str], period: PeriodColumn, place: str) -> list[Period | None]:
    """The years, if every text is a split year such as 2006/07, which alone could be July; or else none."""
    firsts = [split_year(text) for text in texts if text]
    if not firsts or not all(firsts) or period.frequency not in (None, "year"):
        return []
    if len(firsts) == 1 and not period.frequency and parse_period(max(texts)):
        if "/" not in max(texts):
            return []
        raise InputError(f"{place}: {max(texts)} may be a month or a split year. Set period.frequency.")
    later = period.fiscal_year_named_by == "end"
    return [Period(first + later, 1, 12) if first else None for first in map(split_year, texts)]


def _read(text: str, spec: Spec, period: PeriodColumn, place: str) -> Period | None:
    """The period that a text belongs to, or None if the text is no period or date."""
    written, day = parse_period(text), first_day(text, spec)
    if not period.frequency:
        if day and not written:
            raise InputError(
                f"{place} holds dates, such as {day}. Say how long a period is, "
                f"as in period: {{column: {period.column}, frequency: quarter}}."
            )
        return written
    months = MONTHS_IN[period.frequency]
    if written and written.months > months:
        raise InputError(f"{place}: {written} is longer than a {period.frequency}. Correct period.frequency.")
    return spec.calendar.containing(day, months) if day else None
