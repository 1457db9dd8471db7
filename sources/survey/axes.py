"""A source's values, and everything that could say whose each is, of what, and of when.

Each such thing is an axis. One that runs down the table is a column of names, or else the name of the sheet,
file, title or section that a row is in. One that runs across is a row of the header.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from eigenrank.messages.errors import InputError
from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.table import with_columns
from eigenrank.schemas.text import from_arrow, to_arrow
from eigenrank.sources.cross_table import under_sections, unpacked
from eigenrank.sources.names import fold_name
from eigenrank.sources.parts import by_letter
from eigenrank.sources.statistics_files import LABELS
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.choices import Hints
from eigenrank.sources.survey.columns import Column, Kind, kinds_by_place, month_of
from eigenrank.sources.survey.ratings import are_truths, known_ratings
from eigenrank.sources.survey.tables import Table, Tables
from eigenrank.sources.written_dates import iso_dates
from eigenrank.sources.written_periods import ANY_DATE, period_in

_NAMELESS = re.compile(r"(?i)(?:sheet|tabelle|feuil|hoja|table|工作表)\s*\d+")


@dataclass(frozen=True)
class Place:
    """A text outside the columns: the key of `layout` that gives it a role, and its row if it is a title."""

    key: str
    row: int | None = None

    def layout(self, role: str) -> dict[str, Any]:
        return {self.key: role} | ({"title_row": self.row} if self.row else {})


@dataclass
class Axes:
    """The rows of all the tables, one below the other.

    Attributes:
        columns, kinds: Each column of the tables, and one such as "(sheet)" for each of the `places`.
        labels: The header's labels over each column of the tables, top first.
    """

    tables: Tables
    columns: dict[str, Column]
    kinds: dict[str, Kind]
    places: dict[str, Place]
    labels: dict[str, list[str]]
    _hashes: dict[str, NDArray[np.uint64]] = field(default_factory=dict)
    _counts: dict[frozenset[str], int] = field(default_factory=dict)

    @property
    def height(self) -> int:
        return len(next(iter(self.columns.values())).cells)

    def of_kind(self, *kinds: Kind) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    @cached_property
    def header(self) -> list[list[str]]:
        """Each row of the header, as its labels over the columns of numbers."""
        over = [self.labels[name] for name in self.of_kind(Kind.NUMBERS)]
        return [list(row) for row in zip(*over, strict=True)] or [
            [] for _ in self.tables.first.head.labels[0]
        ]

    def count(self, *names: str) -> int:
        """How many distinct combinations these columns have. Dates in one month count as one."""
        if (key := frozenset(names)) not in self._counts:
            self._counts[key] = len(pd.unique(sum(map(self.hashes, key), np.zeros(self.height, np.uint64))))
        return self._counts[key]

    def hashes(self, name: str) -> NDArray[np.uint64]:
        """A number for each row that is equal where this column is, and unlike those of any other column."""
        if name not in self._hashes:
            codes, distinct = pd.factorize(self.columns[name].cells, use_na_sentinel=False)
            texts = as_text(pd.Series(distinct)).fillna("").tolist()
            texts = (
                [str(month_of(text) or text) for text in texts] if self.kinds[name] == Kind.TIMES else texts
            )
            # Names in another case are joined by a run too.
            own = pd.util.hash_array(np.array([f"{name}\n{text.lower()}" for text in texts], object))
            self._hashes[name] = own[codes]
        return self._hashes[name]

    def blanks(self, name: str) -> int:
        return int(as_text(self.columns[name].cells).isna().sum())

    def are_twins(self, first: str, second: str) -> bool:
        """Whether two columns name the same things, as a code and a name do, with few exceptions."""
        fewer, more = sorted((self.count(first), self.count(second)))
        return more <= 1.35 * fewer and self.count(first, second) <= 1.35 * fewer


def find_axes(tables: Tables, hints: Hints) -> Axes:
    """Read the tables, and tell each column's kind. The user's hints overrule how it looks."""
    first = tables.first
    # Where the first column's name differs from sheet to sheet, only its letter is common to them.
    lettered = {
        k
        for k in first.head.stubs
        if len({fold_name(each.names[k]) for each in tables.all if each.head.stubs == first.head.stubs}) > 1
    }
    names = [
        [by_letter(k) if k in lettered else name for k, name in enumerate(each.names)] for each in tables.all
    ]
    places, texts = _places(tables)
    frames = [
        with_columns(_rows_of(table, own), {name: each[k] for name, each in texts.items()})
        for k, (table, own) in enumerate(zip(tables.all, names, strict=True))
    ]
    rows = pd.concat(frames, ignore_index=True)
    if rows.empty:
        raise InputError(f"{tables.source.origin} has no rows. Load the data, then run again.")
    places |= {"(section)": Place("section")} if "(section)" in rows else {}
    labels = {
        name: label
        for table, own in zip(tables.all, names, strict=True)
        for name, label in zip(own, table.head.labels, strict=True)
    }
    columns = {
        name: Column(
            _without_units(name, labels.get(name, [])), _with_iso_dates(rows[name], tables.source.date_order)
        )
        for name in map(str, rows)
    }
    kinds = {name: column.kind for name, column in columns.items()}
    kinds |= {name: Kind.TEXT for name in places if kinds[name] not in (Kind.TIMES, Kind.PARTS_OF_YEARS)}
    axes = Axes(tables, columns, kinds, places, labels)
    _tell_codes_from_scales(axes)
    _tell_ids_from_numbers(axes)
    numbers = axes.of_kind(Kind.NUMBERS)
    kinds |= {
        name: Kind.BOUND
        for name in numbers
        if name != (stem := clues.BOUND.sub("", name)) and stem in numbers
    }
    for kind, written in ((Kind.NUMBERS, hints.named), (Kind.SKIPPED, hints.skipped)):
        sought = set(map(fold_name, written))
        kinds |= {name: kind for name in kinds if sought & {*map(fold_name, [name, *labels.get(name, [])])}}
    return axes


def _without_units(name: str, labels: list[str]) -> str:
    """A column's name without the rows of units below its first, in which "no." would look like an id."""
    for unit in filter(clues.is_unit, labels[1:]):
        name = name.removesuffix(f" {unit}")
    return name


def _rows_of(table: Table, names: list[str]) -> pd.DataFrame:
    cells = table.part.cells.iloc[:, : len(names)]
    cells = unpacked(cells.set_axis(names[: cells.shape[1]], axis="columns"), ())
    cells = with_columns(cells, {names[k]: as_text(cells[names[k]]).ffill() for k in table.filled_down})
    if not table.head.has_sections or table.read:
        return cells
    cells, headings, _ = under_sections(cells)
    headings = headings.fillna(table.part.around["section"])
    periods = {each: period_in(each) for each in headings.unique()}
    return with_columns(cells, {"(section)": headings.map(periods) if all(periods.values()) else headings})


def _places(tables: Tables) -> tuple[dict[str, Place], dict[str, list[str]]]:
    """What tells the files apart, and the sheets: by their periods if they name any, or else by their names.

    A title stands in for names that have no period, or that say nothing.
    """
    places, texts = {}, {}
    titles = {
        Place("title", k + 1): list(row)
        for k, row in enumerate(zip(*(each.head.titles for each in tables.all), strict=False))
    }
    tabs = [each.tab if tables.source.sheets else "" for each in tables.all]
    for key, names in (("sheet", tabs), ("file", [each.source.path.stem for each in tables.all])):
        if (count := len(set(names))) == 1:
            continue
        options = {Place(key): names} | {
            place: own for place, own in titles.items() if all(own) and len(set(own)) == count
        }
        periods = {
            place: list(map(period_in, own))
            for place, own in options.items()
            if not clues.names_stamp(own[0])
        }
        dated = {place: own for place, own in periods.items() if all(own) and len(set(own)) == count}
        is_nameless = key == "file" or _NAMELESS.fullmatch(names[0])
        above = [
            place for place in options if place.row and place.row <= tables.first.head.top and is_nameless
        ]
        place = next(iter([*dated, *above, *options]))
        places[f"({key})"], texts[f"({key})"] = place, (options | dated)[place]
        titles = {} if place.row else titles
    return places, texts


def _with_iso_dates(cells: "pd.Series[Any]", order: str | None) -> "pd.Series[Any]":
    """Dates as a run will read them. Those that it will call ambiguous stay as they are."""
    if ANY_DATE.fullmatch(str(cells.iloc[0])):
        with suppress(InputError):
            written = to_arrow(as_text(cells).fillna("")).combine_chunks()
            return pd.Series(from_arrow(iso_dates("", written, order).cast(pa.large_string())))
    return cells


def _tell_codes_from_scales(axes: Axes) -> None:
    """In Stata and SPSS, labelled numbers are codes, unless their labels lie on a scale."""
    for name in [name for name in axes.of_kind(Kind.NUMBERS) if name + LABELS in axes.kinds]:
        words = axes.columns[name + LABELS].texts
        if are_truths(words) or known_ratings(words):
            del axes.kinds[name + LABELS]
        else:
            axes.kinds[name] = Kind.ID


def _tell_ids_from_numbers(axes: Axes) -> None:
    """Find the whole numbers that are ids: by being fixed for each entity, or by their place."""
    whole = [
        name for name in axes.of_kind(Kind.NUMBERS) if axes.columns[name].is_whole and not period_in(name)
    ]
    times = [name for name in axes.of_kind(Kind.TIMES, Kind.PARTS_OF_YEARS) if axes.count(name) > 1]
    for name in whole:
        size = len(axes.columns[name].texts)
        if 5 <= size <= axes.height / 1.8 and (
            any(
                axes.count(name) == axes.count(text) == axes.count(name, text)
                for text in axes.of_kind(Kind.TEXT)
            )
            or (
                times
                and axes.count(name, *times) == axes.height <= 3 * size * axes.count(*times) // 2
                and axes.count(*times) < axes.height / 3
            )
        ):
            axes.kinds[name] = Kind.FIXED
    columns = {name: axes.columns[name] for name in axes.kinds if name not in axes.places}
    apart = {name for name in whole[:4] if axes.kinds[name] == Kind.FIXED or axes.count(name) == axes.height}
    axes.kinds |= kinds_by_place(columns, axes.kinds, apart)
