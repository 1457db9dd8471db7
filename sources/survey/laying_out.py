"""Put a reading into the keys `layout` and `period`."""

import re
from itertools import pairwise
from math import gcd
from typing import Any

from eigenrank.messages.errors import SpecError, listed
from eigenrank.sources.parts import column_names, is_passed_over, unambiguous
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.axes import Axes
from eigenrank.sources.survey.choices import Hints
from eigenrank.sources.survey.columns import Column, Kind, Place, month_of
from eigenrank.sources.survey.readings import Reading
from eigenrank.sources.written_periods import (
    is_period_piece,
    joined_period,
    names_period,
    period_in,
    plain_period,
    split_year,
)
from eigenrank.spec.layout import Layout
from eigenrank.spec.periods import parse_period


def lay_out(reading: Reading) -> tuple[Layout, dict[Column, str]]:
    """The reading's layout, and what each column is called under it."""
    axes, first, renamed = reading.axes, reading.axes.tables.first, dict[str, str]()
    keys: dict[str, Any] = {"header": reading.header, "keep": reading.keep or ()}
    for table in axes.tables.all:
        renamed |= zip(
            table.names, unambiguous(column_names(table.part.header, Layout(**keys))), strict=False
        )
    names = {each: renamed.get(each.name, each.name) for each in axes.columns if not each.place}
    keys["fill_down"] = [renamed[first.names[k]] for k in first.head.filled_down]
    keys["indicator"] = [names[each] for each in reading.indicator if each in names]
    keys["sheet"] = "skip" if "(sheet)" in axes.names else None
    for column in axes.columns:
        if column.place and ((role := _role_of_place(column, reading)) != "skip" or not column.place.row):
            keys |= column.place.layout(role)
    if reading.header == ["indicator"] and len(axes.values) == 1 and "dimension" not in keys.values():
        value = axes.values[0]
        keys["value"] = names[value] if reading.indicator or clues.names_values(value.name) else None
    if "indicator" not in Layout(**keys).roles:
        keys |= _sole_indicator(reading, names)
    keys |= _year_for_pieces(reading)
    if len(reading.period) > 1 or "period" in Layout(**keys).roles:
        keys["period"] = [names[each] for each in reading.period if each in names]
    return Layout(**keys), names


def _role_of_place(column: Column, reading: Reading) -> str:
    """The role of the sheets, files or sections. With columns of their own, they name no indicator."""
    axes, role = reading.axes, reading.roles.get(column, "skip")
    if role != "indicator" or column.name == "(section)":
        return role
    first, *_, last = ({*table.names} & {each.name for each in axes.values} for table in axes.tables.all)
    if len(first) > 1 and first & last and reading.header == ["indicator"]:
        raise SpecError(
            f"{listed(column.texts, 4)} have the same columns and entities, and name no periods. "
            f"{'Choose one with --sheet' if column.name == '(sheet)' else 'Name one file'}; or put its "
            "period in each name."
        )
    return role if first & last else "dimension" if "indicator" in reading.header else "skip"


def _sole_indicator(reading: Reading, names: dict[Column, str]) -> dict[str, Any]:
    """The keys that name a table's only indicator: by a column, by a title, or else by the file."""
    unused = (each for each in reading.axes.of_kind(Kind.TEXT) if each not in reading.roles)
    if headed := [each for each in unused if clues.names_indicators(each.name)]:
        return {"indicator": [names[min(headed, key=lambda each: each.is_code)]]}
    head = reading.axes.tables.first.head
    for row, title in enumerate(head.titles[: head.top], 1):
        if (start := re.match("(.*?)[:：]", title)) and clues.names_indicators(start[1]):
            return Place("title", row).layout("indicator")
    if reading.header == ["indicator"]:
        return {"value": None}
    return {} if any(each.name == "(file)" for each in reading.roles) else {"file": "indicator"}


def _year_for_pieces(reading: Reading) -> dict[str, Any]:
    """The keys that give a year to months or quarters that stand alone."""
    axes = reading.axes
    pieces = [each.texts[0] for each in reading.period] + axes.periods_across(reading.header)
    if not pieces or any(names_period(joined_period([each])) or re.search(r"\d{4}", each) for each in pieces):
        return {}
    if not axes.year_place:
        raise SpecError(
            f'{axes.tables.source.origin}: "{pieces[0]}" is a part of a year, and nothing says of which. '
            "Put the year in the file's name, the sheet's or a title."
        )
    return axes.year_place.layout("period")


def placed_numbers(axes: Axes, layout: Layout) -> list[Column]:
    """The columns of numbers that the layout has a place for."""

    def fits(column: Column) -> bool:
        labels = list(zip(column.labels, layout.header, strict=True))
        dates = [text if role == "period" else period_in(text) for text, role in labels if "period" in role]
        is_other_part = not layout.melts and any(is_passed_over(*each, layout) for each in labels)
        return not is_other_part and (not dates or is_period_piece(joined_period(dates)))

    return axes.values if layout.value else list(filter(fits, axes.of_kind(Kind.NUMBERS)))


def frequency_of(reading: Reading, hints: Hints) -> str | None:
    """The frequency that a reading's periods need. For dates, it is the longest that keeps months apart."""
    if parts := [each for each in reading.period if each.kind == Kind.PARTS_OF_YEARS]:
        # Whoever names the year, and how to combine its rows, wants no ranking for each month.
        if hints.period and hints.aggregate:
            return "year"
        return (
            ("month" if re.search("(?i)month|月", parts[0].name) else "quarter")
            if parts[0].is_whole
            else None
        )
    texts = [joined_period([each]) for each in reading.axes.periods_across(reading.header)]
    texts = texts or reading.period[0].texts
    if all(map(split_year, texts)) and (len(texts) > 1 or "/" in texts[0] or not parse_period(texts[0])):
        return "year"
    if all(parse_period(plain_period(text)) for text in texts):
        return None
    if not all(names_period(text) or text.isdecimal() for text in texts):
        return None
    step = gcd(*(later - earlier for earlier, later in pairwise(filter(None, map(month_of, texts)))))
    return "month" if not step or step % 3 else "quarter" if step % 12 else "year"
