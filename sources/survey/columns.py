"""Tell what kind of thing each column holds, by its values and its name."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import SpecError, did_you_mean, listed
from eigenrank.schemas.coercion import as_numbers, as_text
from eigenrank.sources.names import fold_name
from eigenrank.sources.survey import clues
from eigenrank.sources.written_numbers import are_numbers
from eigenrank.sources.written_periods import (
    is_period_piece,
    names_period,
    plain_period,
    serial_day,
    split_year,
)
from eigenrank.spec.periods import parse_day, parse_period


class Kind(StrEnum):
    """What a column holds. Each value says why such a column is left out, if it is."""

    NUMBERS = "has numbers that do not fit the layout"
    TEXT = "is text"
    EMPTY = "is empty"
    TIMES = "has dates or years, which do not divide the rows into periods"
    PARTS_OF_YEARS = "has periods, or parts of them, that are not needed"
    STAMP = "says when the file was made"
    ID = "is an id"
    FIXED = "is a whole number that never changes for an entity, as an id is"
    COUNTER = "numbers the rows"
    COORDINATE = "is a coordinate"
    BOUND = "is the uncertainty of another"
    SKIPPED = "is skipped"


@dataclass(frozen=True)
class Column:
    """A column's name, without any unit in it, and its cells."""

    name: str
    cells: "pd.Series[Any]"

    @cached_property
    def texts(self) -> list[str]:
        """Up to 2,000 of its distinct values, from all along it."""
        spaced = self.cells.iloc[:: len(self.cells) // 20_000 + 1]
        distinct = as_text(pd.Series(spaced.dropna().unique()).head(2_000)).dropna()
        # pandas writes a column of years that has a gap as 2018.0.
        distinct = (
            distinct.str.removesuffix(".0") if distinct.str.fullmatch(r"(?:19|20)\d\d\.0").all() else distinct
        )
        return [text for text in distinct.tolist() if text[-1].isdecimal() or not clues.is_blank(text)]

    @cached_property
    def is_whole(self) -> bool:
        return bool(self.texts) and all(text.isdecimal() for text in self.texts)

    @cached_property
    def is_code(self) -> bool:
        """Whether its name or its values are those of codes, such as DEU or E06000001, and not of names."""
        is_terse = all(re.fullmatch(r"'?[A-Z0-9][A-Z0-9_./-]{0,17}", text) for text in self.texts)
        return clues.names_id(self.name) or (is_terse and len({*map(len, self.texts)}) <= 3)

    @cached_property
    def kind(self) -> Kind:
        """As far as the column alone shows it."""
        if not self.texts:
            return Kind.EMPTY
        if self.is_whole and clues.is_kind_of_entity(self.name):
            return Kind.ID
        # A stray word does not make a column text: evaluating it will name the cell.
        is_numeric = self.cells.dtype.kind in "biuf" or bool(are_numbers(self.texts).mean() >= 0.8)
        if kind := self._kind_of_time(is_numeric):
            return kind
        if all(re.fullmatch(r"'\d+|=\"\d+\"", text) for text in self.texts):
            return Kind.ID
        if not is_numeric:
            return Kind.TEXT
        if self.is_whole and self._counts_rows():
            return Kind.COUNTER
        is_padded = any(re.fullmatch(r"0\d+|\d{16,}", text) for text in self.texts)
        if (is_padded and all(map(str.isalnum, self.texts))) or (self.is_whole and clues.names_id(self.name)):
            return Kind.ID
        return Kind.COORDINATE if clues.names_coordinate(self.name) else Kind.NUMBERS

    def _kind_of_time(self, is_numeric: bool) -> Kind | None:
        name, texts, is_timed = self.name, self.texts, clues.names_time(self.name)
        # Any number of four digits could be a year.
        could_be_amounts = (
            is_numeric and not is_timed and all(text.replace(".", "").isdecimal() for text in texts)
        )
        if not could_be_amounts and all(names_period(plain_period(text)) for text in texts):
            return (
                Kind.STAMP if clues.names_stamp(name) or (len(texts) == 1 and ":" in texts[0]) else Kind.TIMES
            )
        if all(map(clues.is_year, texts)) or (clues.names_date(name) and all(map(serial_day, texts))):
            return Kind.TIMES
        # Periods in a form that we do not know are no entities: a run will say that it cannot read them.
        if is_timed and not is_numeric and all(re.search(r"(?:19|20)\d\d", text) for text in texts):
            return Kind.TIMES
        part = "month" if clues.names_part_of_year(name) else None
        if (part or is_timed or not is_numeric) and all(is_period_piece(text, part) for text in texts):
            return Kind.PARTS_OF_YEARS
        return None

    def _counts_rows(self) -> bool:
        if not clues.names_counter(self.name):
            return False
        steps = np.diff(np.nan_to_num(as_numbers(self.cells), posinf=0))
        return bool(5 * (steps == 1).sum() > 4 * len(steps)) or not re.match(r"(?i)column|index$", self.name)


def kinds_by_place(
    columns: dict[str, Column], kinds: dict[str, Kind], rows_apart: set[str]
) -> dict[str, Kind]:
    """The ids and coordinates that show by their place among the names at a table's left edge.

    Args:
        rows_apart: The columns of whole numbers that have a value of their own for each entity.
    """
    found, names = dict[str, Kind](), list(columns)
    serial = {name for name in rows_apart if _is_serial(columns[name])}
    for k, name in enumerate(names):
        after, column = names[k + 1 : k + 2], columns[name]
        is_before_id = any(kinds[each] == Kind.ID or each in serial for each in after)
        is_first = all(kinds[each] == Kind.COUNTER for each in names[:k])
        is_before_name = is_first and any(kinds[each] == Kind.TEXT for each in after)
        is_even = column.is_whole and kinds[name] == Kind.NUMBERS and len({*map(len, column.texts)}) == 1
        if name in serial or (
            (name in rows_apart or (is_first and is_even)) and (is_before_id or is_before_name)
        ):
            found[name] = Kind.ID
        elif kinds[name] == Kind.NUMBERS:
            others = [columns[each] for each in names[k + 2 :] if kinds[each] == Kind.NUMBERS]
            is_pair = _are_coordinates([column, *map(columns.__getitem__, after)], others)
            return found | dict.fromkeys([name, *after] if is_pair else [], Kind.COORDINATE)
    return found


def _is_serial(column: Column) -> bool:
    """Whether whole numbers rise in even steps here and there, and are all as long, as official codes are."""
    steps = np.diff([int(text) for text in column.texts])
    is_even = len(steps) > 4 and steps.min() > 0 and 3 * np.unique_counts(steps).counts.max() > len(steps)
    return bool(is_even) and len({*map(len, column.texts)}) == 1 and len(column.texts[0]) > 3


def _are_coordinates(pair: list[Column], others: list[Column]) -> bool:
    """Whether two columns are degrees, to the five or so decimals that no other measurement has."""

    def share_precise(column: Column) -> float:
        return float(
            np.mean([bool(re.fullmatch(r"-?(?:1[0-7]|\d)?\d\.\d{4,8}", each)) for each in column.texts] or 0)
        )

    return (
        len(pair) == 2
        and all(share_precise(each) > 0.8 for each in pair)
        and any(re.match(r"-?\d\d", text) for each in pair for text in each.texts)
        and bool(others)
        and not any(share_precise(each) > 0.2 for each in others)
    )


def why_no_indicator(name: str) -> str | None:
    """Why a column or series of numbers is no indicator, if its name shows that."""
    reasons = (
        (clues.names_rank, "is a rank already"),
        (clues.names_uncertainty, "is the uncertainty of another"),
        (clues.names_summary, "sums up other columns"),
    )
    return next((reason for clue, reason in reasons if clue(name)), None)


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


def frequency_of(texts: list[str]) -> str | None:
    """For dates, the longest period that keeps their months apart."""
    if all(map(split_year, texts)) and (len(texts) > 1 or "/" in texts[0] or not parse_period(texts[0])):
        return "year"
    if all(parse_period(plain_period(text)) for text in texts):
        return None
    months = sorted(filter(None, map(month_of, texts)))
    step = int(np.gcd.reduce([later - earlier for earlier, later in pairwise(months)] or [0]))
    return "year" if step % 12 == 0 and step else "quarter" if step % 3 == 0 and step else "month"
