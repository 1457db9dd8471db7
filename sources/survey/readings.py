"""List the ways to read a table: one for each axis that could name what is ranked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from math import prod

from eigenrank.schemas.coercion import as_text
from eigenrank.sources.names import TOTAL
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.axes import Axes, Place
from eigenrank.sources.survey.choices import Hints
from eigenrank.sources.survey.columns import Kind, find_column, frequency_of, month_of
from eigenrank.sources.survey.header_roles import all_roles, time_roles, whole_among
from eigenrank.sources.written_periods import joined_period, names_period, period_in
from eigenrank.spec.evaluation import MAX_INDICATORS

_MOST_TRIED = 6
_FEWEST_ENTITIES = 3
# Totals that are named like one of their parts repeat a name, but fewer rows than this are transactions.
_LEAST_DISTINCT = 2 / 3


@dataclass
class Reading:
    """A role for each axis.

    Attributes:
        entity: The axis down the table that is ranked; None if a row of the header is.
        header: The role of each row of the header. `keep` is the label to read of a breakdown there.
        indicator: The axes down the table that name indicators.
        wholes: The columns that are a breakdown, each with the label of its whole.
        within: A column that tells entities of one name apart, such as a county's state.
        repeats: Whether an entity has several rows for one value, as transactions give it.
    """

    entity: str | None
    label: str | None = None
    header: tuple[str, ...] = ()
    keep: str | None = None
    period: list[str] = field(default_factory=list)
    indicator: list[str] = field(default_factory=list)
    group: str | None = None
    wholes: dict[str, str] = field(default_factory=dict)
    within: str | None = None
    repeats: bool = False

    @property
    def used(self) -> list[str]:
        """The axes down the table that have a role."""
        single = filter(None, (self.entity, self.label, self.group, self.within))
        return [*single, *self.period, *self.indicator, *self.wholes]

    def role_of(self, axis: str) -> str:
        """The role of an axis down the table, in the words of `layout`."""
        roles: dict[str, Sequence[str | None]] = {
            "entity": [self.entity],
            "period": self.period,
            "group": [self.group],
            "indicator": self.indicator,
        }
        return next((role for role, own in roles.items() if axis in own), "skip")


def list_readings(axes: Axes, hints: Hints) -> list[Reading]:
    """Every reading that the user's hints leave open."""
    has_year = bool(year_around(axes) or axes.of_kind(Kind.TIMES))
    is_plain = hints.across == "indicator" and len(axes.header) == 1
    times = [""] if is_plain else time_roles(axes, has_year)
    is_down = not any("period" in role for role in times)
    period = _axis_called(hints.period, axes) if hints.period and is_down else None
    rows = [k for k, role in enumerate(times) if not role and len({*axes.header[k]}) >= _FEWEST_ENTITIES]
    across = [_read(axes, None, [*times[:k], "entity", *times[k + 1 :]], period) for k in rows]
    if hints.across == "entity":
        return across
    if hints.entity:
        entity = _axis_called(hints.entity, axes)
        return [_read(axes, entity, times, period, _label_of(entity, axes))]
    down = [_read(axes, entity, times, period, label) for entity, label in _possible_entities(axes, period)]
    return down if hints.across else [*down, *(each for each in across if not each.repeats)]


def _axis_called(written: str, axes: Axes) -> str:
    is_place = f"({written})" in axes.places and written not in axes.kinds
    return f"({written})" if is_place else find_column(written, list(axes.kinds), "column")


def _possible_entities(axes: Axes, period: str | None) -> list[tuple[str, str | None]]:
    """The axes with enough names, each with its label. Of a code and its name, the code is the entity."""
    gaps = {
        name: axes.blanks(name) / axes.height
        for name in axes.of_kind(Kind.TEXT, Kind.ID, Kind.FIXED, Kind.COUNTER)
        if name != period and axes.count(name) >= _FEWEST_ENTITIES and not clues.names_indicators(name)
    }

    leading = list(takewhile(lambda name: axes.kinds[name] != Kind.NUMBERS, axes.kinds))

    def fitness(name: str) -> tuple[bool, ...]:
        kind = axes.kinds[name]
        is_code = kind == Kind.ID or axes.columns[name].is_code
        # A code that follows the measurements, such as a postcode, only describes.
        is_code &= name in leading
        return (
            gaps[name] == 0,
            kind in (Kind.TEXT, Kind.ID),
            axes.count(name) == axes.height,
            is_code and name not in axes.places,
            is_code and clues.names_id(name),
        )

    found: list[str] = []
    for name in sorted(
        (name for name in gaps if gaps[name] < 1 - _LEAST_DISTINCT), key=fitness, reverse=True
    ):
        if not any(axes.are_twins(name, other) for other in found):
            found.append(name)
    found.sort(key=lambda name: (clues.names_entities(name), axes.count(name)), reverse=True)
    return [(name, _label_of(name, axes)) for name in found[:_MOST_TRIED]]


def _label_of(entity: str, axes: Axes) -> str | None:
    """The column of names that goes with a column of codes."""
    if axes.kinds[entity] == Kind.TEXT and not axes.columns[entity].is_code:
        return None
    names = [
        name
        for name in axes.of_kind(Kind.TEXT)
        if name not in (entity, *axes.places) and not clues.names_id(name) and axes.are_twins(entity, name)
    ]
    return min(names, key=lambda name: axes.columns[name].is_code, default=None)


def _read(
    axes: Axes, entity: str | None, header: list[str], period: str | None, label: str | None = None
) -> Reading:
    """The reading in which this axis is ranked. Any other that tells its rows apart gets a role too."""
    reading, own = Reading(entity, label), [entity] if entity else []
    reading.period = _periods(axes, own, header, period)
    splits, reading.repeats = _splits(axes, [*own, *reading.period], reading)
    has_one_value = (
        "entity" in header or any("period" in role for role in header) or len(value_columns(axes)) == 1
    )
    for name in [name for name in splits if name not in axes.places and not clues.names_indicators(name)]:
        whole = whole_among(axes.columns[name].texts)
        # A breakdown has its whole as often as its parts, which a report's row of totals does not.
        if whole and 2 * (as_text(axes.columns[name].cells) == whole).sum() * axes.count(name) >= axes.height:
            reading.wholes[name] = whole
        elif entity and axes.count(entity, name) < 1.5 * axes.count(entity):
            # Namesakes are told apart by where they lie. Other repeats are duplicates, which a run names.
            is_beside = abs([*axes.kinds].index(name) - [*axes.kinds].index(entity)) == 1
            if (is_beside or clues.names_entities(name)) and _has_real_namesakes(axes, entity):
                reading.within = name
            splits.remove(name)
    splits = [name for name in splits if name not in reading.wholes]
    if len(splits) == 1 and not (
        has_one_value or clues.names_indicators(splits[0]) or splits[0] in ("(sheet)", "(file)")
    ):
        reading.group = splits[0]
    else:
        reading.indicator = splits
    reading.wholes |= _lowest_level(axes, reading)
    reading.header, reading.keep = all_roles(axes, header, bool(reading.indicator))
    return reading


def _has_real_namesakes(axes: Axes, entity: str) -> bool:
    """Whether a name is used more often than most are, and is not that of a total or blank."""
    uses = as_text(axes.columns[entity].cells).value_counts()
    return not all(re.search(TOTAL, str(name)) for name in uses.index[uses > uses.median()])


def _lowest_level(axes: Axes, reading: Reading) -> dict[str, str]:
    """A column that marks some rows as countries or regions, with the level of all the other rows."""
    for name in filter(clues.names_level, axes.of_kind(Kind.TEXT)):
        shares = as_text(axes.columns[name].cells).value_counts(normalize=True)
        if (
            name not in reading.used
            and shares.iloc[0] > 0.5
            and all(map(clues.is_higher_level, shares.index[1:] if len(shares) > 1 else [""]))
        ):
            return {name: str(shares.index[0])}
    return {}


def value_columns(axes: Axes) -> list[str]:
    """The columns of numbers; or only the one that is called the value, as in a table with a row for each."""
    numbers = axes.of_kind(Kind.NUMBERS)
    called_so = list(filter(clues.names_values, numbers))
    rest = [name for name in numbers if not clues.names_uncertainty(name) and not clues.names_rank(name)]
    return called_so if len(called_so) == 1 else rest or numbers


def periods_across(axes: Axes, header: Sequence[str]) -> list[str]:
    """The periods, or pieces of them, that the header's rows name under these roles."""
    rows = (row for row, role in zip(axes.header, header, strict=True) if "period" in role)
    return [period for row in rows for period in map(period_in, dict.fromkeys(row)) if period]


def _periods(axes: Axes, entity: list[str], header: list[str], stated: str | None) -> list[str]:
    """The axes down the table that name periods, or pieces of them: the year first."""
    has_years = any(names_period(joined_period([each])) for each in periods_across(axes, header))

    def preference(name: str) -> tuple[bool, bool, bool, int]:
        is_coarse = frequency_of(axes.columns[name].texts) in (None, "year")
        return name not in axes.places, is_coarse, clues.names_time(name), axes.count(name)

    times = [
        name
        for name in axes.of_kind(Kind.TIMES)
        if not has_years and name not in entity and _divides(axes, name, entity)
    ]
    found = [stated] if stated else sorted(times, key=preference)[-1:]
    if found and all(map(month_of, axes.columns[found[0]].texts)):
        return found
    parts = [
        name
        for name in axes.of_kind(Kind.PARTS_OF_YEARS)
        if (found or has_years or name in axes.places or year_around(axes))
        and axes.count(*entity, *found, name) > axes.count(*entity, *found)
    ]
    return [*found, *parts[:1]]


def _divides(axes: Axes, name: str, entity: list[str]) -> bool:
    """Whether a column of dates or years divides the rows into periods, and is not a fact about each row."""
    is_timed = clues.names_time(name) or name in axes.places
    size, entities, pairs = axes.count(name), axes.count(*entity), axes.count(*entity, name)
    if pairs <= 1.2 * entities:
        return is_timed and size == 1
    indicators = filter(clues.names_indicators, axes.of_kind(Kind.TEXT))
    if any(axes.count(each, name) == axes.count(each) for each in indicators):
        return False
    # Most entities are in most periods, but hardly any share a price.
    return is_timed or not axes.columns[name].is_whole or 3 * pairs > size * entities


def _splits(axes: Axes, keys: list[str], reading: Reading) -> tuple[list[str], bool]:
    """The fewest further axes that tell apart the rows of equal `keys`, and whether rows still repeat."""
    if axes.count(*keys) == axes.height:
        return [], False
    most = min(MAX_INDICATORS, axes.height // (_FEWEST_ENTITIES if reading.entity else 1))
    splits = [
        name
        for name in axes.of_kind(Kind.TEXT, Kind.ID)
        if name not in reading.used and 1 < axes.count(name) <= most
    ]
    finest, order = axes.count(*keys, *splits), list(axes.kinds)
    is_long = any(map(clues.names_indicators, splits))
    if finest < _LEAST_DISTINCT * axes.height and not is_long:
        return [], True
    for name in sorted(
        splits,
        key=lambda name: (
            name not in axes.places,
            not axes.columns[name].is_code,
            clues.names_indicators(name),
            -order.index(name),
        ),
    ):
        others = [each for each in splits if each != name]
        # A column that is headed as the indicators names them, even if their units would do.
        is_last_to_name = clues.names_indicators(name) and not any(map(clues.names_indicators, others))
        splits = others if axes.count(*keys, *others) == finest and not is_last_to_name else splits
    # With enough columns, any transactions are told apart. A real table fills a good part of its grid.
    grid = prod(map(axes.count, [*keys, *splits]))
    is_sparse = not is_long and grid > 5 * axes.height and (len(splits) > 1 or finest < 0.9 * axes.height)
    return ([], True) if is_sparse else (splits, False)


def year_around(axes: Axes) -> Place | None:
    """The title, sheet or file that names the first table's year."""
    first = axes.tables.first
    texts = {Place("title", k + 1): text for k, text in enumerate(first.head.titles[: first.head.top])}
    texts |= {Place("sheet"): first.tab, Place("file"): first.source.path.stem}
    return next(
        (place for place, text in texts.items() if clues.is_year(period_in(text).strip("年度"))), None
    )
