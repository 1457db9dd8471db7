"""Tell what kind of thing a column holds, by its own values and name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.messages.errors import SpecError, did_you_mean, listed
from eigenrank.schemas.coercion import as_numbers, as_text
from eigenrank.sources.names import fold_name
from eigenrank.sources.survey import clues
from eigenrank.sources.written_numbers import are_numbers
from eigenrank.sources.written_periods import is_period_piece, names_period, plain_period, serial_day
from eigenrank.spec.periods import parse_day

# Weekly figures have five dates in a month.
_MOST_DAYS_OF_A_PERIOD = 5


class Kind(StrEnum):
    """What a column holds. Each value says why such a column is left out, if it is."""

    NUMBERS = "has numbers that do not fit the layout"
    TEXT = "is text"
    EMPTY = "is empty"
    TIMES = "has dates or years, which do not divide the rows into periods"
    PARTS_OF_YEARS = "has periods, or parts of them, that are not needed"
    STAMP = "says when the file was made"
    ID = "is an id or a code"
    FIXED = "is a whole number that never changes for an entity, as an id is"
    COUNTER = "numbers the rows"
    COORDINATE = "is a coordinate"
    BOUND = "is the uncertainty of another"
    SKIPPED = "is skipped"


class Place(NamedTuple):
    """A text outside the columns: the key of `layout` that gives it a role, and its row if it is a title."""

    key: str
    row: int | None = None

    def layout(self, role: str) -> dict[str, Any]:
        return {self.key: role} | ({"title_row": self.row} if self.row else {})


@dataclass(eq=False)
class Column:
    """A column with its `labels` in the header; or, for each row, the text of a `place` such as its sheet."""

    name: str
    cells: "pd.Series[Any]"
    labels: Sequence[str] = ()
    place: Place | None = None

    @cached_property
    def texts(self) -> list[str]:
        """Up to 2,000 of the column's distinct values, from all along it."""
        spaced = self.cells.iloc[:: len(self.cells) // 20_000 + 1]
        distinct = as_text(pd.Series(spaced.dropna().unique()).head(2_000)).dropna().tolist()
        # pandas writes a column of years that has a gap as 2018.0.
        if all(clues.is_year(text.removesuffix(".0")) for text in distinct):
            return [text.removesuffix(".0") for text in distinct]
        return [text for text in distinct if text[-1].isdecimal() or not clues.is_blank(text)]

    @cached_property
    def codes(self) -> NDArray[np.intp]:
        """A number from 0 for each distinct value. Case does not count, nor does the day of a month."""
        codes, distinct = pd.factorize(self.cells, use_na_sentinel=False)
        texts = as_text(pd.Series(distinct)).fillna("").str.lower()
        if self.kind == Kind.TIMES:
            texts = texts.map(lambda text: month_of(text.upper()) or text)
        return pd.factorize(texts)[0][codes]

    @cached_property
    def count(self) -> int:
        """How many distinct values the column has."""
        return int(self.codes.max()) + 1

    @cached_property
    def blanks(self) -> int:
        return int(as_text(self.cells).isna().sum())

    @cached_property
    def dates_events(self) -> bool:
        """Whether the column's dates are scattered within months, as those of orders are."""
        months = {*map(month_of, self.texts)} if self.kind == Kind.TIMES else {None}
        return None not in months and len(self.texts) > _MOST_DAYS_OF_A_PERIOD * len(months)

    @cached_property
    def is_whole(self) -> bool:
        """Whether the column has only whole numbers, with no sign or separator."""
        return bool(self.texts) and all(map(str.isdecimal, self.texts))

    @cached_property
    def is_even(self) -> bool:
        """Whether all values are equally long."""
        return len({*map(len, self.texts)}) == 1

    @cached_property
    def has_addresses(self) -> bool:
        """Whether the column has only mail addresses."""
        return bool(self.texts) and self._all_match(r"\S+@\S+\.\w+")

    @cached_property
    def is_named_as_id(self) -> bool:
        """Whether the heading is that of an id. A "no." in a row below the first is a unit."""
        return clues.names_id(self.name) and not any(map(clues.is_unit, self.labels[1:]))

    @cached_property
    def is_code(self) -> bool:
        """Whether the heading or the values are those of codes, such as DEU or E06000001."""
        is_terse = self._all_match(r"'?[A-Z0-9][A-Z0-9_./-]{0,17}") and len({*map(len, self.texts)}) <= 3
        is_generated = len(self.texts) > 5 and self.is_even and self._all_match(r"[A-Za-z0-9_-]{9,}")
        return self.is_named_as_id or is_terse or is_generated

    @cached_property
    def kind(self) -> Kind:
        """What the column alone shows it to hold. Its neighbours, or the user, may overrule that."""
        if not self.texts:
            return Kind.EMPTY
        if self._all_match(r"'\d+|=\"\d+\"") or (self.is_whole and clues.is_kind_of_entity(self.name)):
            return Kind.ID
        # A stray word does not make a column text: evaluating it will name the cell.
        is_numeric = self.cells.dtype.kind in "biuf" or bool(are_numbers(self.texts).mean() >= 0.8)
        if kind := self._kind_of_time(is_numeric):
            return kind
        if self.place or not is_numeric:
            return Kind.TEXT
        if self.is_whole and self._counts_rows():
            return Kind.COUNTER
        is_padded = self._all_match(r"\w+") and any(re.fullmatch(r"0\d+|\d{16,}", t) for t in self.texts)
        if is_padded or (self.is_whole and self.is_named_as_id):
            return Kind.ID
        return Kind.COORDINATE if clues.names_coordinate(self.name) else Kind.NUMBERS

    def _all_match(self, pattern: str) -> bool:
        return all(re.fullmatch(pattern, text) for text in self.texts)

    def _kind_of_time(self, is_numeric: bool) -> Kind | None:
        name, texts, is_timed = self.name, self.texts, clues.names_time(self.name)
        # Any number of four digits could be a year.
        could_be_amounts = not is_timed and self._all_match(r"\d+\.?\d*")
        if not could_be_amounts and all(names_period(plain_period(text)) for text in texts):
            is_stamp = clues.names_stamp(name) or (len(texts) == 1 and ":" in texts[0])
            return Kind.STAMP if is_stamp else Kind.TIMES
        if all(map(clues.is_year, texts)) or (clues.names_date(name) and all(map(serial_day, texts))):
            return Kind.TIMES
        # Periods in a form that we do not know are no entities: a run will say that it cannot read them.
        if is_timed and not is_numeric and self._all_match(r".*(?:19|20)\d\d.*"):
            return Kind.TIMES
        part = "month" if clues.names_part_of_year(name) else None
        if (is_timed or part or not is_numeric) and all(is_period_piece(text, part) for text in texts):
            return Kind.PARTS_OF_YEARS
        return None

    def _counts_rows(self) -> bool:
        """Whether the heading is a counter's. An index, or a column with no heading, must also count up."""
        if not clues.names_counter(self.name):
            return False
        steps = np.diff(np.nan_to_num(as_numbers(self.cells), posinf=0))
        return bool(5 * (steps == 1).sum() > 4 * len(steps)) or not re.match(r"(?i)column|index$", self.name)


def combinations(*columns: Column) -> int:
    """How many distinct combinations of values these columns have."""
    rows = pd.DataFrame({each.name: each.codes for each in columns})
    return int((~rows.duplicated()).sum()) if columns else 1


def are_twins(first: Column, second: Column) -> bool:
    """Whether two columns name the same things, as a code and a name do, with few exceptions."""
    return combinations(first, second) <= 1.35 * min(first.count, second.count)


def find_column(written: str, names: list[str], kind: str) -> str:
    """The name that the user means, whatever its case and spaces."""
    for name in sorted(names, key=lambda name: name != written):
        if fold_name(name) == fold_name(written):
            return name
    raise SpecError(
        f'There is no {kind} "{written}".{did_you_mean(written, names)} There are: {listed(names, 40)}.'
    )


def month_of(text: str) -> int | None:
    """The number of the month that a date lies in, counted from year 0."""
    day = parse_day(text) or serial_day(text)
    return day.year * 12 + day.month if day else None
