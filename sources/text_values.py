"""What the texts of a column stand for: numbers, dates, or words that the spec rates or lists as no value."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenrank.messages.errors import InputError
from eigenrank.schemas.coercion import NO_VALUE, TRUTHS, rating_of
from eigenrank.sources.written_dates import iso_dates
from eigenrank.sources.written_numbers import WrittenNumbers, are_numbers, decimal_mark, has_codes
from eigenrank.spec.periods import parse_day
from eigenrank.spec.source import Source

_WITH_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d?:\d\d")
_WITH_OFFSET = re.compile(r":\d\d(?:\.\d+)? ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$")


@dataclass(frozen=True)
class TextValues:
    """The SQL type of what a column's distinct texts stand for, and each as DuckDB would write it.

    A text that means no value is None. One that cannot be read stays as it is, and is among the `unread`.
    """

    sql_type: str
    plain: list[str | None]
    unread: Sequence[str] = ()

    @property
    def is_date(self) -> bool:
        return self.sql_type.startswith(("DATE", "TIME"))


def read_texts(
    name: str, texts: Sequence[str], ratings: Mapping[str, float] | None, source: Source | None
) -> TextValues | None:
    """The column as numbers or as dates, if at least half of its distinct texts are; or else None."""
    if ratings or (
        texts and all(rating_of(each, TRUTHS) is not None or re.match(NO_VALUE, each) for each in texts)
    ):
        rated = (rating_of(each, ratings or TRUTHS) for each in texts)
        plain = [
            (None if re.match(NO_VALUE, text) else f"{text} (not rated)")
            if number is None
            else f"{number:.15g}"
            for text, number in zip(texts, rated, strict=True)
        ]
        return TextValues(_number_type(plain), plain)
    cells = pa.array(texts, pa.string())
    is_empty = np.asarray(pc.match_substring_regex(cells, NO_VALUE))
    half = (len(texts) - is_empty.sum()) / 2
    if are_numbers(cells).sum() >= half and not has_codes(cells):
        written = WrittenNumbers(name, cells, *np.zeros((2, len(cells)), dtype=bool))
        numbers = written.read(decimal_mark(written, set(), "."), source.percent if source else None)
        numbers = numbers.cast(pa.string())
        unread = cells.filter(~are_numbers(numbers) & ~is_empty).to_pylist()
        return TextValues(_number_type(plain := numbers.to_pylist()), plain, unread)
    days = list(map(_as_date, iso_dates(name, cells, source.date_order if source else None).to_pylist()))
    if not (dates := list(filter(None, days))) or len(dates) < half:
        return None
    sql_type = (
        "TIMESTAMPTZ"
        if any(map(_WITH_OFFSET.search, dates))
        else "TIMESTAMP"
        if any(map(_WITH_TIME.match, dates))
        else "DATE"
    )
    return TextValues(
        sql_type,
        [None if empty else day or text for text, day, empty in zip(texts, days, is_empty, strict=True)],
        [text for text, day, empty in zip(texts, days, is_empty, strict=True) if not (day or empty)],
    )


def is_number_or_date(text: str) -> bool:
    """Whether people could mean a number or a date by this text."""
    cells = pa.array([text])
    readings = (iso_dates("", cells, order)[0].as_py() for order in ("dmy", "mdy"))
    try:
        return bool(are_numbers(cells)[0]) or any(map(_as_date, readings))
    except InputError:
        return True


def _number_type(plain: Sequence[str | None]) -> str:
    """The SQL type for these numbers. Whole ones stay whole, as make_date and the like need them."""
    cells = pa.array(plain, pa.string())
    numbers = cells.filter(are_numbers(cells))
    return (
        "BIGINT"
        if pc.all(pc.match_substring_regex(numbers, r"^-?\d{1,9}$"), min_count=0).as_py()
        else "DOUBLE"
    )


def _as_date(text: str) -> str | None:
    if _WITH_TIME.match(text):
        return text
    return day.isoformat() if (day := parse_day(text)) else None
