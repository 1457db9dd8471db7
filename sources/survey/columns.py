"""Guess which columns hold the entities, the periods and the indicators, and what any other is."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenrank.messages.errors import InputError, SpecError, did_you_mean, listed
from eigenrank.schemas.coercion import as_numbers, as_text
from eigenrank.schemas.table import with_columns
from eigenrank.schemas.text import from_arrow, to_arrow
from eigenrank.sources.names import fold_name
from eigenrank.sources.summary_names import are_countries
from eigenrank.sources.survey import clues
from eigenrank.sources.written_dates import iso_dates
from eigenrank.sources.written_numbers import are_numbers
from eigenrank.sources.written_periods import ANY_DATE, is_period_piece, names_period, serial_day, split_year
from eigenrank.spec.evaluation import MAX_INDICATORS
from eigenrank.spec.periods import parse_day, parse_period

# Each kind of column, by why one is left out.
NUMBERS = "has numbers under a header that does not fit the layout"
TEXT = "is text"
EMPTY = "is empty"
TIMES = "has dates or years, which do not divide the rows into periods"
PARTS_OF_YEARS = "has periods, or parts of them, that are not needed"
STAMP = "says when the file was made"
ID = "is an id"
COUNTER = "numbers the rows"
RANK = "is a rank already"
SUMMARY = "sums up other columns"
DESCRIPTION = "is the same for all of an entity's indicators"


@dataclass
class Roles:
    """What the columns are for. `splits` tell an entity's rows apart, unless those are `repeated`."""

    kinds: dict[str, str]
    entity: str
    label: str | None = None
    period: list[str] = field(default_factory=list)
    splits: list[str] = field(default_factory=list)
    repeated: bool = False

    @property
    def numbers(self) -> list[str]:
        return [name for name, kind in self.unused.items() if kind == NUMBERS]

    @property
    def unused(self) -> dict[str, str]:
        used = (self.entity, self.label, *self.period, *self.splits)
        return {name: kind for name, kind in self.kinds.items() if name not in used}


def find_column(written: str, names: list[str], kind: str) -> str:
    for name in sorted(names, key=lambda name: name != written):
        if fold_name(name) == fold_name(written):
            return name
    raise SpecError(
        f'There is no {kind} "{written}".{did_you_mean(written, names)} There are: {listed(names, 40)}.'
    )


def distinct_texts(column: "pd.Series[Any]") -> list[str]:
    spaced = column.iloc[:: len(column) // 100_000 + 1]
    return as_text(pd.Series(spaced.dropna().unique()).head(2_000)).dropna().tolist()


def with_iso_dates(rows: pd.DataFrame, order: str | None) -> pd.DataFrame:
    """Dates as a run will read them. Those that it will call ambiguous stay as they are."""
    dates = {}
    for name in (name for name in rows if ANY_DATE.fullmatch(str(rows[name].iloc[0]))):
        with suppress(InputError):
            written = to_arrow(as_text(rows[name]).fillna("")).combine_chunks()
            dates[str(name)] = from_arrow(iso_dates(str(name), written, order).cast(pa.large_string()))
    return with_columns(rows, dates)


def kind_of(name: str, column: "pd.Series[Any]") -> str:
    texts = [text for text in distinct_texts(column) if not clues.is_blank(text)]
    if not texts:
        return EMPTY
    # A stray word does not make a column text: evaluating it will name the cell.
    is_numeric = column.dtype.kind in "biuf" or are_numbers(texts).sum() >= 0.8 * len(texts)
    is_whole, is_timed = all(text.isdecimal() for text in texts), clues.names_time(name)
    if is_whole and clues.is_kind_of_entity(name):
        return ID
    if all(map(names_period, texts)) and (
        not is_numeric or is_timed or not texts[0].replace(".", "").isdecimal()
    ):
        return STAMP if clues.names_stamp(name) or (len(texts) == 1 and ":" in texts[0]) else TIMES
    if all(map(clues.is_year, texts)) or (clues.names_date(name) and all(map(serial_day, texts))):
        return TIMES
    # Any number of four digits could be a year.
    part = "month" if clues.names_part_of_year(name) else None
    if (part or is_timed or not is_numeric) and all(is_period_piece(text, part) for text in texts):
        return PARTS_OF_YEARS
    if not is_numeric:
        return TEXT
    if is_whole and clues.names_counter(name):
        counts_up = 5 * (np.diff(as_numbers(column)) == 1).sum() > 4 * (len(column) - 1)
        if counts_up or not re.match(r"(?i)column|index$", name):
            return COUNTER
    if clues.names_summary(name):
        return SUMMARY
    if is_whole and clues.names_id(name):
        return ID
    return RANK if clues.names_rank(name) else NUMBERS


def frequency_of(texts: list[str]) -> str | None:
    """For dates, the longest period that keeps their months apart."""
    if all(map(split_year, texts)) and (len(texts) > 1 or "/" in texts[0] or not parse_period(texts[0])):
        return "year"
    if all(map(parse_period, texts)):
        return None
    days = (parse_day(text) or serial_day(text) for text in texts)
    months = [day.year * 12 + day.month for day in days if day]
    step = int(np.gcd.reduce(np.diff(sorted(months)))) if len(months) > 1 else 1
    return "year" if step % 12 == 0 and step else "quarter" if step % 3 == 0 and step else "month"


def assign_roles(
    rows: pd.DataFrame, kinds: dict[str, str], entity: str | None, period: str | None, known: list[str]
) -> Roles:
    """`entity` and `period` are taken as given, if they are. `known` columns tell rows apart already."""
    keys = [name for name, kind in kinds.items() if kind not in (NUMBERS, EMPTY, RANK, SUMMARY)]
    codes = pd.DataFrame(
        {name: pd.factorize(rows[name])[0] for name in {*keys, *known, *filter(None, (entity, period))}}
    )
    sizes = codes.nunique().to_dict()

    def count(*names: str) -> int:
        return len(codes[list(dict.fromkeys(names))].drop_duplicates())

    found = Roles(kinds, entity or _likely_entity(rows, kinds, codes, period, known))
    if clues.names_id(found.entity):
        texts = (name for name, kind in found.unused.items() if kind == TEXT and name != period)
        found.label = next(
            (name for name in texts if sizes[name] == sizes[found.entity] == count(name, found.entity)), None
        )
    base = [found.entity, *known]

    def divides_into_periods(name: str) -> bool:
        is_timed, entities, pairs = clues.names_time(name), count(*base), count(*base, name)
        if pairs <= 1.2 * entities:
            return is_timed and bool(sizes[name] == 1)
        # Most entities are in most periods, but hardly any share a price.
        return is_timed or rows[name].dtype.kind not in "iuf" or 3 * pairs > sizes[name] * entities

    times = [name for name, kind in found.unused.items() if kind == TIMES and divides_into_periods(name)]
    times.sort(
        key=lambda name: (
            frequency_of(distinct_texts(rows[str(name)])) in (None, "year"),
            clues.names_time(name),
            sizes[name],
        )
    )
    found.period = [period] if period else times[-1:]
    parts = [name for name, kind in found.unused.items() if kind == PARTS_OF_YEARS]
    if found.period and not all(map(parse_day, distinct_texts(rows[found.period[0]]))):
        found.period += [
            name for name in parts if count(*base, *found.period, name) > count(*base, *found.period)
        ][:1]

    base += found.period
    if found.period:
        # No period is shorter than a month.
        days = map(parse_day, as_text(pd.Series(rows[found.period[0]].dropna().unique())).fillna(""))
        months = [12 * day.year + day.month if day else -k for k, day in enumerate(days)]
        codes[found.period[0]] = np.array([*months, 1])[codes[found.period[0]]]
    if count(*base) < len(rows):
        most = min(MAX_INDICATORS, len(rows) // 3)
        splits = [
            name for name, kind in found.unused.items() if kind in (TEXT, ID) and 1 < sizes[name] <= most
        ]
        finest = count(*base, *splits)
        for name in sorted(
            splits,
            key=lambda name: (clues.names_indicators(name), not clues.names_id(name), -[*kinds].index(name)),
        ):
            others = [each for each in splits if each != name]
            if count(*base, *others) == finest:
                splits = others
        # A few repeats are duplicates, which evaluating will name. Many are transactions.
        found.repeated = finest < 0.9 * len(rows) and not any(map(clues.names_indicators, splits))
        found.splits = [] if found.repeated else splits
    return found


def descriptions_among(rows: pd.DataFrame, roles: Roles) -> list[str]:
    """In a table with a row for each indicator, the numbers that are no values of theirs, such as an id."""
    if not any(map(clues.names_indicators, roles.splits)):
        return []
    varies = rows.groupby([roles.entity, *roles.period])[roles.numbers].nunique().max() > 1
    return varies.index[~varies].tolist() if varies.any() else []


def _likely_entity(
    rows: pd.DataFrame, kinds: dict[str, str], codes: pd.DataFrame, period: str | None, known: list[str]
) -> str:
    """The column of names with the most values; or one that is called like entities, and crosses that one."""
    names = [
        name for name, kind in kinds.items() if kind in (TEXT, ID) and name != period and name not in known
    ]
    names = [name for name in names if codes[name].nunique() > 2 and (codes[name] < 0).mean() < 0.2]
    names = [name for name in names if not clues.names_indicators(name)] or [
        name for name, kind in kinds.items() if kind == COUNTER
    ]
    if not names:
        raise SpecError(
            "No column seems to name what is ranked. Name it with --entity; or, if the header does, add "
            "--across entity; or, for a time series, --kind monitor. The columns are: "
            f"{listed(list(kinds), 20)}."
        )
    best = max(
        names, key=lambda name: (codes[name].nunique(), kinds[name] == TEXT, clues.names_entities(name))
    )

    def is_called_so(name: str) -> bool:
        return clues.names_entities(name) or are_countries(distinct_texts(rows[name]))

    crossing = (
        name for name in names if len(codes[[name, best]].drop_duplicates()) > 2 * codes[best].nunique()
    )
    return best if is_called_so(best) else next(filter(is_called_so, crossing), best)


def choices_of_entity(rows: pd.DataFrame, kinds: dict[str, str]) -> list[str]:
    """The columns that transactions could be ranked by."""
    return [
        name
        for name, kind in kinds.items()
        if kind in (TEXT, ID) and 2 < rows[name].nunique() <= len(rows) / 2
    ]
