"""A source's values, and everything that could say whose each is, of what, and of when.

Each such thing is an axis. One that runs down the table is a column of names, or else the name of the sheet,
file, title or section that a row is in. One that runs across is a row of the header.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import pandas as pd
import pyarrow as pa

from eigenrank.messages.errors import InputError
from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.table import with_columns
from eigenrank.schemas.text import from_arrow, to_arrow
from eigenrank.sources.cross_table import under_sections, unpacked
from eigenrank.sources.names import fold_name
from eigenrank.sources.parts import by_letter
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.choices import Hints
from eigenrank.sources.survey.columns import Column, Kind, Place
from eigenrank.sources.survey.ids import tell_ids_from_numbers
from eigenrank.sources.survey.tables import Table, Tables
from eigenrank.sources.written_dates import iso_dates, order_shown_by
from eigenrank.sources.written_numbers import are_numbers, without_unit
from eigenrank.sources.written_periods import ANY_DATE, period_in

_NAMELESS = re.compile(
    r"(?i)(?:sheet|t|tab\w*|tav\w*|feuil|hoja|[cq]uadro|data|(?:工作)?表)?[ ._]*\d[\d.]{0,2}[a-z]?"
)


@dataclass
class Axes:
    """The columns of all the tables, one below the other, and a column such as "(sheet)" for each place."""

    tables: Tables
    columns: list[Column]

    @property
    def height(self) -> int:
        return len(self.columns[0].cells)

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.columns]

    def of_kind(self, *kinds: Kind) -> list[Column]:
        return [each for each in self.columns if each.kind in kinds]

    @cached_property
    def header(self) -> list[list[str]]:
        """Each row of the header, as its labels over the columns of numbers."""
        depth = len(self.tables.first.head.labels[0])
        return [[each.labels[k] for each in self.of_kind(Kind.NUMBERS)] for k in range(depth)]

    @cached_property
    def values(self) -> list[Column]:
        """The columns of numbers; or only the one called the value, as in a table with a row for each."""
        numbers = self.of_kind(Kind.NUMBERS)
        called_so = [each for each in numbers if clues.names_values(each.name)]
        rest = [each for each in numbers if not clues.qualifies_a_value(each.name)]
        return called_so if len(called_so) == 1 else rest or numbers

    @cached_property
    def year_place(self) -> Place | None:
        """The title, sheet or file that names the first table's year."""
        first = self.tables.first
        texts = {Place("title", k + 1): text for k, text in enumerate(first.head.titles[: first.head.top])}
        texts |= {Place("sheet"): first.tab, Place("file"): first.source.path.stem}
        return next((each for each in texts if clues.is_year(period_in(texts[each]).strip("年度"))), None)

    def periods_across(self, roles: Sequence[str]) -> list[str]:
        """The periods, or pieces of them, that the header's rows name under these roles."""
        rows = (row for row, role in zip(self.header, roles, strict=True) if "period" in role)
        return [period for row in rows for period in map(period_in, dict.fromkeys(row)) if period]


def find_axes(tables: Tables, hints: Hints) -> Axes:
    """Read the tables, and tell each column's kind. The user's hints overrule how it looks."""
    frames, labels, stubs = [], dict[str, list[str]](), tables.first.head.stubs
    # Where the first column's name differs from sheet to sheet, only its letter is common to them.
    alike = [each for each in tables.all if each.head.stubs == stubs]
    lettered = {k for k in stubs if len({fold_name(each.names[k]) for each in alike}) > 1}
    places = _places(tables)
    for number, table in enumerate(tables.all):
        names = [by_letter(k) if k in lettered else name for k, name in enumerate(table.names)]
        labels |= zip(names, table.head.labels, strict=True)
        around = {name: texts[number] for name, (_, texts) in places.items()}
        frames.append(with_columns(_rows_of(table, names), around))
    rows = pd.concat(frames, ignore_index=True)
    if rows.empty:
        raise InputError(f"{tables.source.origin} has no rows. Load the data, then run again.")
    tables = _with_date_order(tables, rows)
    place_of = {"(section)": Place("section")} | {name: place for name, (place, _) in places.items()}
    columns = [
        Column(name, _as_read(rows[name], tables), labels.get(name, ()), place_of.get(name))
        for name in map(str, rows)
    ]
    for column in [each for each in columns if each.kind == Kind.TEXT and not each.place][1:]:
        if are_numbers(without_unit(pa.array(column.texts))).mean() >= 0.8:
            column.kind = Kind.NUMBERS
    tell_ids_from_numbers(columns)
    for kind, written in ((Kind.NUMBERS, hints.named), (Kind.SKIPPED, hints.skipped)):
        for column in columns:
            if column.labels and {*map(fold_name, written)} & {
                *map(fold_name, [column.name, *column.labels])
            }:
                column.kind = kind
    return Axes(tables, columns)


def _rows_of(table: Table, names: list[str]) -> pd.DataFrame:
    """A table's cells under these names: unpacked, filled down, and with a column for any sections."""
    cells = table.part.cells.iloc[:, : len(names)]
    cells = unpacked(cells.set_axis(names[: cells.shape[1]], axis="columns"), ())
    cells = with_columns(cells, {names[k]: as_text(cells[names[k]]).ffill() for k in table.head.filled_down})
    if not table.head.has_sections or table.read:
        return cells
    cells, headings, _ = under_sections(cells)
    headings = headings.fillna(table.part.around["section"])
    periods = {each: period_in(each) for each in headings.unique()}
    return with_columns(cells, {"(section)": headings.map(periods) if all(periods.values()) else headings})


def _places(tables: Tables) -> dict[str, tuple[Place, list[str]]]:
    """The places that tell the sheets apart, and the files, each with its text for every table.

    The best place names periods. A title also stands in for names that say nothing.
    """
    rows = zip(*(each.head.titles for each in tables.all), strict=False)
    titles = {Place("title", k + 1): list(row) for k, row in enumerate(rows) if all(row)}
    tabs = [each.tab if tables.source.sheets else "" for each in tables.all]
    found = {}
    for key, names in (("sheet", tabs), ("file", [each.source.path.stem for each in tables.all])):
        if (count := len(set(names))) == 1:
            continue
        options = [(Place(key), names), *(each for each in titles.items() if len(set(each[1])) == count)]
        # T1 is a table's number, and not a quarter, if a title says more.
        options = options[1:] if _NAMELESS.fullmatch(names[0]) and options[1:] else options
        periods = [(place, [*map(period_in, own)]) for place, own in options if not clues.names_stamp(own[0])]
        best = [(place, own) for place, own in periods if all(own) and len(set(own)) == count]
        if key == "file":
            best += [(place, own) for place, own in options if 0 < (place.row or 0) <= tables.first.head.top]
        place, _ = found[f"({key})"] = (best + options)[0]
        # A layout has one title only.
        titles = {} if place.row else titles
    return found


def _with_date_order(tables: Tables, rows: pd.DataFrame) -> Tables:
    """The tables with the order of day and month stated, if only some of their columns of dates show it."""
    dates = [as_text(own).dropna().unique() for _, own in rows.items() if ANY_DATE.match(str(own.iloc[0]))]
    if tables.source.date_order or len(dates) < 2 or all(map(order_shown_by, dates)):
        return tables
    order = order_shown_by(chain.from_iterable(dates))
    return replace(tables, source=tables.source.model_copy(update={"date_order": order})) if order else tables


def _as_read(cells: "pd.Series[Any]", tables: Tables) -> "pd.Series[Any]":
    """The cells, with dates as a run will read them. Those that it will call ambiguous stay as they are."""
    if ANY_DATE.fullmatch(str(cells.iloc[0])):
        with suppress(InputError):
            written = to_arrow(as_text(cells).fillna("")).combine_chunks()
            return pd.Series(
                from_arrow(iso_dates("", written, tables.source.date_order).cast("large_string"))
            )
    return cells
