"""Put a reading into the keys of a `layout`."""

import re
from typing import Any

from eigenrank.messages.errors import SpecError, listed
from eigenrank.sources.parts import column_names, is_passed_over, unambiguous
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.axes import Axes, Place
from eigenrank.sources.survey.columns import Kind
from eigenrank.sources.survey.readings import Reading, periods_across, value_columns, year_around
from eigenrank.sources.written_periods import is_period_piece, joined_period, names_period, period_in
from eigenrank.spec.layout import Layout


def lay_out(reading: Reading, axes: Axes) -> tuple[Layout, dict[str, str]]:
    """The reading's layout, and what each column is called under it."""
    first, values = axes.tables.first, value_columns(axes)
    keys: dict[str, Any] = {"header": reading.header, "keep": tuple(filter(None, [reading.keep]))}
    names = {name: name for name in axes.kinds if name not in axes.places}
    for table in axes.tables.all:
        own = unambiguous(column_names(table.part.header, Layout(**keys)))
        names |= {old: new for old, new in zip(table.names, own, strict=False) if old in names}
    keys["fill_down"] = [names.get(first.names[k], first.names[k]) for k in first.filled_down]
    keys |= {"sheet": "skip"} if "(sheet)" in axes.places else {}
    for name, place in axes.places.items():
        role = _role_of_place(name, reading, axes)
        keys |= place.layout(role) if role != "skip" or not place.row else {}
    keys["indicator"] = [names[name] for name in reading.indicator if name in names]
    is_long = reading.header == ("indicator",) and len(values) == 1 and "dimension" not in keys.values()
    if is_long and (reading.indicator or clues.names_values(values[0])):
        keys["value"] = names[values[0]]
    if "indicator" not in Layout(**keys).roles:
        keys |= _sole_indicator(reading, axes, names)
    keys |= _year_for_pieces(reading, axes)
    if len(reading.period) > 1 or "period" in Layout(**keys).roles:
        keys["period"] = [names[name] for name in reading.period if name in names]
    return Layout(**keys), names


def _role_of_place(name: str, reading: Reading, axes: Axes) -> str:
    """The role of the sheets, files or sections. With columns of their own, they name no indicator."""
    role = reading.role_of(name)
    if role != "indicator" or name == "(section)":
        return role
    first, *_, last = ({*table.names} & {*value_columns(axes)} for table in axes.tables.all)
    if len(first) > 1 and first & last and reading.header == ("indicator",):
        raise SpecError(
            f"{listed(axes.columns[name].texts, 4)} have the same columns and entities, and name no periods. "
            f"{'Choose one with --sheet' if name == '(sheet)' else 'Name one file'}; or put its "
            f"period in each name."
        )
    return role if first & last else "dimension" if "indicator" in reading.header else "skip"


def _sole_indicator(reading: Reading, axes: Axes, names: dict[str, str]) -> dict[str, Any]:
    """The keys that name a table's only indicator: by a column, by a title, or else by the file."""
    columns = [
        name for name in axes.of_kind(Kind.TEXT) if clues.names_indicators(name) and name not in reading.used
    ]
    if columns:
        return {"indicator": [names[min(columns, key=lambda name: axes.columns[name].is_code)]]}
    head = axes.tables.first.head
    for row, title in enumerate(head.titles[: head.top], 1):
        if (start := re.match("(.*?)[:：]", title)) and clues.names_indicators(start[1]):
            return Place("title", row).layout("indicator")
    # A column of values can name itself, and must where the file's name has another job.
    return (
        {"value": None}
        if reading.header == ("indicator",)
        else {}
        if "(file)" in reading.used
        else {"file": "indicator"}
    )


def _year_for_pieces(reading: Reading, axes: Axes) -> dict[str, Any]:
    """The keys that give a year to months or quarters that stand alone."""
    pieces = [
        *(axes.columns[name].texts[0] for name in reading.period),
        *periods_across(axes, reading.header),
    ]
    if not pieces or any(names_period(joined_period([each])) or re.search(r"\d{4}", each) for each in pieces):
        return {}
    if not (place := year_around(axes)):
        raise SpecError(
            f'{axes.tables.source.origin}: "{pieces[0]}" is a part of a year, and nothing says of which. '
            "Put the year in the file's name, the sheet's or a title."
        )
    return place.layout("period")


def placed_numbers(axes: Axes, layout: Layout) -> list[str]:
    """The columns of numbers that the layout has a place for."""

    def fits(name: str) -> bool:
        labels = list(zip(axes.labels.get(name, []), layout.header, strict=False))
        dates = [
            label if role == "period" else period_in(label) for label, role in labels if "period" in role
        ]
        is_other_part = not layout.melts and any(is_passed_over(*each, layout) for each in labels)
        return not is_other_part and (not dates or is_period_piece(joined_period(dates)))

    return value_columns(axes) if layout.value else list(filter(fits, axes.of_kind(Kind.NUMBERS)))
