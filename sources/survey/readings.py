"""List the ways to read a table: one for each axis that could name what is ranked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from math import prod

from eigenrank.schemas.coercion import as_text
from eigenrank.sources.names import TOTAL
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.axes import Axes
from eigenrank.sources.survey.choices import Hints
from eigenrank.sources.survey.columns import Column, Kind, are_twins, combinations, find_column, month_of
from eigenrank.sources.survey.header_roles import all_roles, time_roles, whole_among
from eigenrank.sources.written_periods import joined_period, names_period
from eigenrank.spec.evaluation import MAX_INDICATORS

_MOST_TRIED = 6
_MOST_LEVELS = 8
_FEWEST_ENTITIES = 3
# Totals that are named like one of their parts repeat a name, but fewer rows than this are transactions.
_LEAST_DISTINCT = 2 / 3


@dataclass(eq=False)
class Reading:
    """A role for each axis.

    Attributes:
        header: The role of each row of the header. `keep` is the label to read of a breakdown there.
        entity: The axis down the table that is ranked; None if a row of the header is.
        indicator: The axes down the table that name indicators.
        wholes: The columns that are a breakdown, each with the label of its whole.
        within: A column that tells entities of one name apart, such as a county's state.
        repeats: Whether an entity has several rows for one value, as transactions give it.
    """

    axes: Axes
    header: list[str]
    entity: Column | None = None
    label: Column | None = None
    keep: str | None = None
    period: list[Column] = field(default_factory=list)
    indicator: list[Column] = field(default_factory=list)
    group: Column | None = None
    wholes: dict[Column, str] = field(default_factory=dict)
    within: Column | None = None
    repeats: bool = False

    @property
    def roles(self) -> dict[Column, str]:
        """The axes down the table that are used, each with its role in the words of `layout`."""
        columns: dict[str, Sequence[Column | None]] = {
            "skip": [self.label, self.within, *self.wholes],
            "indicator": self.indicator,
            "period": self.period,
            "group": [self.group],
            "entity": [self.entity],
        }
        return {column: role for role, own in columns.items() for column in own if column}

    @property
    def names(self) -> list[str]:
        """Some of the names of what is ranked."""
        if self.entity:
            return (self.label or self.entity).texts[:300]
        return list(dict.fromkeys(filter(None, self.axes.header[self.header.index("entity")])))

    @property
    def count(self) -> int:
        """How many entities there are."""
        return self.entity.count if self.entity else len(self.names)


def list_readings(axes: Axes, hints: Hints) -> list[Reading]:
    """Every reading that the user's hints leave open."""
    times = time_roles(axes.header, has_year=bool(axes.year_place or axes.of_kind(Kind.TIMES)))
    times = [""] if hints.across == "indicator" and len(times) == 1 else times
    is_period_across = any("period" in role for role in times)
    period = _axis_called(hints.period, axes) if hints.period and not is_period_across else None
    if hints.entity and hints.across != "entity":
        return [_read(axes, times, _axis_called(hints.entity, axes), period)]
    rows = [k for k, role in enumerate(times) if not role and len({*axes.header[k]}) >= _FEWEST_ENTITIES]
    across = [_read(axes, [*times[:k], "entity", *times[k + 1 :]], None, period) for k in rows]
    if hints.across == "entity":
        return across
    down = [_read(axes, times, entity, period) for entity in _possible_entities(axes, period)]
    return down if hints.across else [*down, *(each for each in across if not each.repeats)]


def _axis_called(written: str, axes: Axes) -> Column:
    """The column that the user means, or else the place: "sheet" stands for "(sheet)"."""
    is_place = f"({written})" in axes.names and written not in axes.names
    name = f"({written})" if is_place else find_column(written, axes.names, "column")
    return axes.columns[axes.names.index(name)]


def _possible_entities(axes: Axes, period: Column | None) -> list[Column]:
    """The axes with enough names. Of a code and its name, the code is the entity."""
    # A code that follows the measurements, such as a postcode, only describes.
    leading = list(takewhile(lambda each: each.kind != Kind.NUMBERS, axes.columns))

    def fitness(column: Column) -> tuple[bool, ...]:
        is_code = (column.kind == Kind.ID or column.is_code) and column in leading and not column.place
        is_name = column.kind in (Kind.TEXT, Kind.ID) and not column.has_addresses
        is_unique = column.count == axes.height
        return not column.blanks, is_name, is_unique, is_code, is_code and column.is_named_as_id

    possible = [
        each
        for each in axes.of_kind(Kind.TEXT, Kind.ID, Kind.FIXED, Kind.COUNTER)
        if each is not period and each.count >= _FEWEST_ENTITIES and 3 * each.blanks < axes.height
    ]
    if any(not each.place and not clues.names_indicators(each.name) for each in possible):
        possible = [each for each in possible if not clues.names_indicators(each.name)]
    found: list[Column] = []
    for column in sorted(possible, key=fitness, reverse=True):
        if not any(are_twins(column, other) for other in found):
            found.append(column)
    found.sort(key=lambda each: (clues.names_entities(each.name), each.count), reverse=True)
    return found[:_MOST_TRIED]


def _label_of(entity: Column, axes: Axes) -> Column | None:
    """The column of names that goes with a column of codes."""
    if entity.kind == Kind.TEXT and not entity.is_code:
        return None
    others = (each for each in axes.of_kind(Kind.TEXT) if each is not entity and not each.place)
    names = [each for each in others if not each.is_named_as_id and are_twins(entity, each)]

    def fitness(column: Column) -> tuple[bool, bool]:
        is_hash = all(re.fullmatch(r"(?=.*\d)[!-~]{16,}", text) for text in column.texts)
        is_machine_made = column.is_code or column.has_addresses or is_hash
        return not is_machine_made, clues.names_name(column.name) or clues.names_entities(column.name)

    return max(names, key=fitness, default=None)


def _read(axes: Axes, header: list[str], entity: Column | None, period: Column | None) -> Reading:
    """The reading in which this axis is ranked. Any other that tells its rows apart gets a role too."""
    reading = Reading(axes, header, entity, entity and _label_of(entity, axes))
    reading.period = _periods(reading, period)
    splits, reading.repeats = _splits(reading)
    for column in splits:
        is_open = not column.place and not clues.names_indicators(column.name)
        if is_open and (whole := _whole_of(column)):
            reading.wholes[column] = whole
        elif is_open and entity and combinations(entity, column) < 1.5 * entity.count:
            reading.within = column if _tells_namesakes(column, entity, axes) else reading.within
        else:
            reading.indicator.append(column)
    has_one_value = len(axes.values) == 1 or any(role == "entity" or "period" in role for role in header)
    if len(reading.indicator) == 1 and not has_one_value:
        name = reading.indicator[0].name
        if not clues.names_indicators(name) and name not in ("(sheet)", "(file)"):
            reading.group = reading.indicator.pop()
    reading.wholes |= _lowest_level(reading)
    reading.header, reading.keep = all_roles(axes.header, header, bool(reading.indicator))
    return reading


def _whole_of(column: Column) -> str | None:
    """The label of a breakdown's whole. It comes as often as its parts, which a row of totals does not."""
    whole = whole_among(column.texts)
    return whole if whole and 2 * (as_text(column.cells) == whole).mean() * column.count >= 1 else None


def _tells_namesakes(column: Column, entity: Column, axes: Axes) -> bool:
    """Whether the column says where entities of one name lie. Other repeats are totals, or duplicates."""
    is_beside = abs(axes.columns.index(column) - axes.columns.index(entity)) == 1
    uses = as_text(entity.cells).value_counts()
    are_totals = all(re.search(TOTAL, str(name)) for name in uses.index[uses > uses.median()])
    return (is_beside or clues.names_entities(column.name)) and not are_totals


def _lowest_level(reading: Reading) -> dict[Column, str]:
    """A column that marks some rows as countries or regions, with the level of all the other rows."""
    for column in reading.axes.of_kind(Kind.TEXT):
        if 1 < column.count <= _MOST_LEVELS and column not in reading.roles and not column.place:
            shares = as_text(column.cells).value_counts(normalize=True)
            usual, *others = map(str, shares.index)
            are_higher = all(map(clues.is_higher_level, others))
            signs = clues.names_level(column.name) + clues.is_lower_level(usual) + are_higher
            if 0.5 < shares.iloc[0] < 1 and signs > 1 and any(map(clues.is_higher_level, others)):
                return {column: usual}
    return {}


def _periods(reading: Reading, stated: Column | None) -> list[Column]:
    """The axes down the table that name periods, or pieces of them: the year first."""
    axes, entity = reading.axes, list(filter(None, [reading.entity]))
    has_years = any(names_period(joined_period([each])) for each in axes.periods_across(reading.header))

    def has_dates(column: Column) -> bool:
        return all(map(month_of, column.texts))

    def preference(column: Column) -> tuple[bool, bool, bool, int]:
        return not column.place, not has_dates(column), clues.names_time(column.name), column.count

    times = [each for each in axes.of_kind(Kind.TIMES) if not has_years and _divides(each, entity, axes)]
    found = [stated] if stated else sorted(times, key=preference)[-1:]
    if found and has_dates(found[0]):
        return found
    parts = [
        each
        for each in axes.of_kind(Kind.PARTS_OF_YEARS)
        if (found or has_years or each.place or axes.year_place)
        and combinations(*entity, *found, each) > combinations(*entity, *found)
    ]
    return found + parts[:1]


def _divides(column: Column, entity: list[Column], axes: Axes) -> bool:
    """Whether a column of dates or years divides the rows into periods, and is not a fact about each row."""
    is_timed = clues.names_time(column.name) or bool(column.place)
    entities, pairs = combinations(*entity), combinations(*entity, column)
    if pairs <= 1.2 * entities:
        return is_timed and column.count == 1
    # A year that is fixed for each indicator is its vintage. With entities across, the rows are indicators.
    indicators = (
        each
        for each in axes.of_kind(Kind.TEXT)
        if clues.names_indicators(each.name) or (not entity and each.count == axes.height > column.count)
    )
    if any(combinations(each, column) == each.count for each in indicators):
        return False
    # Most entities are in most periods, but hardly any share a price.
    return is_timed or not column.is_whole or 3 * pairs > column.count * entities


def _splits(reading: Reading) -> tuple[list[Column], bool]:
    """The fewest further axes that tell apart an entity's rows in a period, and whether rows still repeat."""
    axes, keys = reading.axes, list(filter(None, [reading.entity, *reading.period]))
    if combinations(*keys) == axes.height:
        return [], False
    most = min(MAX_INDICATORS, axes.height // (_FEWEST_ENTITIES if reading.entity else 1))
    splits = [c for c in axes.of_kind(Kind.TEXT, Kind.ID) if c not in reading.roles and 1 < c.count <= most]
    finest, headed = combinations(*keys, *splits), {c for c in splits if clues.names_indicators(c.name)}
    # The day on which each entity was founded, say, is no event.
    dates = (each for each in axes.of_kind(Kind.TIMES) if len(each.texts) > combinations(*keys[:1]))
    are_events = any(each.dates_events for each in dates)
    if (are_events or finest < _LEAST_DISTINCT * axes.height) and not headed:
        return [], True
    from_right = splits[::-1]
    for column in sorted(from_right, key=lambda each: (not each.place, not each.is_code, each in headed)):
        others = [each for each in splits if each is not column]
        # A column that is headed as the indicators names them, even if their units would do.
        if combinations(*keys, *others) == finest and (not headed or headed & {*others}):
            splits = others
    # With enough columns, any transactions are told apart. A real table fills a good part of its grid.
    is_sparse = not headed and prod(each.count for each in keys + splits) > 5 * axes.height
    return ([], True) if is_sparse and (len(splits) > 1 or finest < 0.9 * axes.height) else (splits, False)
