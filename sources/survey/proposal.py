"""Put a reading into a spec's keys, and read the table by them to find its indicators."""

import re
from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, listed
from eigenrank.schemas.coercion import as_numbers, as_text
from eigenrank.sources.names import fold_name
from eigenrank.sources.reading import SourceRows, rows_of
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.choices import Hints
from eigenrank.sources.survey.columns import Column, Kind, are_twins, combinations
from eigenrank.sources.survey.groups import group_marks, has_unnamed_groups
from eigenrank.sources.survey.laying_out import frequency_of, lay_out, placed_numbers
from eigenrank.sources.survey.no_indicators import no_indicators
from eigenrank.sources.survey.ratings import are_truths, few_words, known_ratings
from eigenrank.sources.survey.readings import Reading
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.drafting import Survey
from eigenrank.spec.layout import INDICATOR, KEY_ROLES, VALUE
from eigenrank.spec.settings import LongLayout

_MOST_MARKS = 6


class Proposal:
    """A reading in the terms of a spec.

    Attributes:
        names: What the spec calls each column.
        keys: What it calls the entity, the period and the group, by role.
        numbers: The columns of numbers that the layout has a place for.
        unused: The columns that have no role.
    """

    def __init__(self, reading: Reading, hints: Hints) -> None:
        self.reading, self.hints, self.tables, roles = reading, hints, reading.axes.tables, reading.roles
        layout, self.names = lay_out(reading)
        self.numbers = [each for each in placed_numbers(reading.axes, layout) if each not in roles]
        placed = {*roles, *self.numbers}
        self.unused = [
            c for c, name in self.names.items() if c not in placed and name not in layout.indicator
        ]
        if layout.melts and not layout.value:
            # Where periods are across, other columns are told from them by their headers.
            told = (Kind.TEXT, Kind.EMPTY) if "period" in layout.across else ()
            skipped = [each for each in self.unused if each.kind not in told]
            skipped += filter(None, [reading.within, *reading.wholes])
            layout = layout.model_copy(update={"skip": tuple(self.names[each] for each in skipped)})
        self.layout = layout
        self.keys = {
            role: self.names.get(column, role) for column, role in roles.items() if role in KEY_ROLES
        }
        self.keys |= {role: role for role in KEY_ROLES if role in layout.roles}
        self.keys |= {role: name for role in layout.across if (name := getattr(hints, role, None))}

    def survey(self) -> Survey:
        """The source, the keys and the indicators that the spec is to have."""
        values, worded = self.values, self._worded_columns()
        rejected = no_indicators(values, self._loaded.labels, self.hints.named)
        unused = (each for each in self.unused if each is not self._describing["contact"])
        left_out = {self.names[each]: str(each.kind) for each in unused} | rejected
        rated = {
            name: words
            for name, words in worded.items()
            if name in values or are_truths(words) or known_ratings(words)
        }
        numeric = [str(name) for name in values if name not in rejected and name not in rated]
        indicators = {name: _range_of(values[name]) for name in numeric}
        indicators |= {name: listed(words) for name, words in rated.items()}
        if not indicators:
            raise InputError(
                f"{self.tables.source.origin} has no column of numbers to rank on. Its columns are: "
                f"{listed(list(self.names.values()), 20)}."
            )
        details, dimensions, directions = self._descriptions(numeric)
        for name, words in rated.items():
            if not are_truths(words):
                details.setdefault(name, {})["ratings"] = known_ratings(words) or dict.fromkeys(words)
        is_nameless = "entity" in self.layout.across or re.search(r"column [A-Z]+\)?$", self.keys["entity"])
        source = self.tables.source_for(
            self.layout, not (is_nameless or (self.layout.melts and self.hints.table))
        )
        if self._loaded.has_percentages:
            source = source.model_copy(update={"percent": source.percent or "points"})
        reasons = {f'column "{name}"': why for name, why in left_out.items() if name not in indicators}
        return Survey(
            source,
            self._settings() | self._markers(numeric),
            indicators,
            self.tables.left_out | reasons,
            details,
            dimensions,
            {name: words for name, words in worded.items() if name not in rated},
            values[numeric],
            directions=directions,
            marks=group_marks(self.reading, values.index.unique(0).drop("", errors="ignore")),
        )

    @cached_property
    def _loaded(self) -> SourceRows:
        """The rows under the layout, with percentages as the file shows them."""
        layout, source, parts = self.layout, self.tables.source, [each.part for each in self.tables.all]
        texts = (name for column, name in self.names.items() if column.kind != Kind.NUMBERS)
        wanted = WantedColumns(
            (
                *(name for column, name in self.names.items() if column in self.reading.roles),
                *self.keys.values(),
            ),
            texts=(INDICATOR, *self.keys.values(), *texts),
            everything=True,
            long=LongLayout(indicator=INDICATOR, value=VALUE) if layout.melts else None,
            layout=layout,
            roles=self.keys,
            is_survey=True,
        )
        if layout.title_row:
            titles = ({"title": each.head.titles[layout.title_row - 1]} for each in self.tables.all)
            parts = [replace(part, around=part.around | own) for part, own in zip(parts, titles, strict=True)]
        return rows_of(parts, source.model_copy(update={"percent": source.percent or "points"}), wanted)

    @cached_property
    def _rows(self) -> pd.DataFrame:
        """The rows that the spec's `where` will keep."""
        rows = self._loaded.rows
        for column, whole in self.reading.wholes.items():
            rows = rows[as_text(rows[self.names[column]]) == whole]
        return rows

    @cached_property
    def values(self) -> pd.DataFrame:
        """A column of numbers for each series, with infinity for a cell that is none. The keys index it."""
        rows, keys = self._rows, (self.keys[role] for role in KEY_ROLES if role in self.keys)
        index = [as_text(rows[name]).fillna("").rename(name) for name in keys]
        if not self.layout.melts:
            numbers = {self.names[each]: as_numbers(rows[self.names[each]]) for each in self.numbers}
            return pd.DataFrame(numbers, pd.MultiIndex.from_arrays(index))
        written = rows[INDICATOR].astype("str")
        spelt = {fold_name(name): name for name in written.unique()[::-1]}
        series = written.map({name: spelt[fold_name(name)] for name in written.unique()}).rename(None)
        values = pd.Series(as_numbers(rows[VALUE]), rows.index)
        # A series of words, among those of numbers, is one with no numbers.
        unread = as_text(rows[VALUE][np.isinf(values)])
        values[unread.index[~unread.str.contains(r"\d")]] = np.nan
        values = values.groupby([*index, series], sort=False).first()
        return pd.DataFrame(values.unstack()[list(filter(None, series.unique()))])

    @cached_property
    def _describing(self) -> dict[str, Column | None]:
        """The columns of each entity's `label` and `contact`. An address that many share is no contact."""
        entity, label = self.reading.entity, self.reading.label
        addresses = (each for each in self.unused if each.has_addresses and not self.layout.melts)
        own = [each for each in addresses if entity and are_twins(entity, each)]
        return {"label": label, "contact": own[0] if len(own) == 1 else None}

    def _worded_columns(self) -> dict[str, list[str]]:
        """The columns of a few words that have no role, or were given a direction, and so could be rated."""
        named = set(map(fold_name, self.hints.named))
        columns = [each for each in self.unused if each.kind == Kind.TEXT]
        columns += [each for each in self.numbers if fold_name(self.names[each]) in named]
        words = {self.names[each]: few_words(each) for each in columns if not self.layout.melts}
        return {name: own for name, own in words.items() if own}

    def _markers(self, indicators: list[str]) -> dict[str, list[str]]:
        """The key `missing_values`, if the indicators' only unreadable cells are a few marks, such as [x]."""
        rows = self._rows
        cells = rows.loc[rows[INDICATOR].isin(indicators), [VALUE]] if self.layout.melts else rows[indicators]
        marks = Counter(text for _, own in cells.items() for text in as_text(own[np.isinf(as_numbers(own))]))
        # Words that keep coming back are a convention, in whatever language.
        others = (text for text, uses in marks.items() if uses == 1 or re.search(r"\d", text))
        are_few = 0 < len(marks) <= _MOST_MARKS and all(map(clues.marks_no_value, others))
        return {"missing_values": sorted(marks)} if are_few else {}

    def _settings(self) -> dict[str, Any]:
        """The spec's keys between its source and its indicators."""
        reading, hints, names, entity = self.reading, self.hints, self.names, self.keys["entity"]
        layout = self.layout.model_dump(mode="json", exclude_defaults=True)
        where = [f"{_quoted(names[each])} = {_quoted(whole, "'")}" for each, whole in reading.wholes.items()]
        where += [f"{_quoted(entity)} <> ''"] if has_unnamed_groups(reading) and not where else []
        columns, period = {}, self.keys.get("period")
        if reading.within:
            both = f"concat_ws(', ', {_quoted(entity)}, {_quoted(names[reading.within])})"
            entity = f"{entity} and {names[reading.within]}"
            columns[entity] = both
        entity_keys = {role: names[each] for role, each in self._describing.items() if each}
        frequency = period and (hints.frequency or frequency_of(reading, hints))
        repeats = reading.repeats or (
            hints.entity and combinations(*reading.roles) < 0.9 * reading.axes.height
        )
        settings = {
            "layout": {k: v[0] if isinstance(v, list) and len(v) == 1 else v for k, v in layout.items()},
            "where": " AND ".join(where),
            "columns": columns,
            "entity": {"id": entity, **entity_keys} if entity_keys else entity,
            "period": {"column": period, "frequency": frequency} if frequency else period,
            "group": self.keys.get("group"),
            "aggregate": hints.aggregate or (repeats and "mean"),
        }
        return {key: value for key, value in settings.items() if value}

    def _descriptions(
        self, indicators: list[str]
    ) -> tuple[dict[str, dict[str, Any]], dict[str, list[str]], dict[str, str]]:
        """The indicators' labels and units, each dimension's members, and any directions in the header."""
        details = {name: {"label": label} for name, label in self._loaded.labels.items() if label != name}
        dimensions, directions = dict[str, list[str]](), dict[str, str]()
        for column in self.numbers:
            name = self.names[column]
            for role, label in zip(self.layout.header, column.labels, strict=True):
                if name not in indicators or label in ("", name):
                    continue
                if role == "unit" and (direction := clues.direction_in(label)):
                    directions[name] = direction
                elif role == "unit":
                    details.setdefault(name, {})["unit"] = label.strip("()[]（）")
                elif role == "dimension":
                    dimensions.setdefault(label, []).append(name)
        return details, dimensions, directions if 2 * len(directions) > len(indicators) else {}


def _quoted(text: str, mark: str = '"') -> str:
    """A name or a text as SQL writes it."""
    return mark + text.replace(mark, 2 * mark) + mark


def _range_of(column: "pd.Series[float]") -> str:
    """The range of an indicator's values, and how many are missing."""
    finite, empty = column[np.isfinite(column)], int(column.isna().sum())
    span = f"{finite.min():.6g} to {finite.max():.6g}" if len(finite) else "no plain number"
    return span + (f", {empty:,} empty" if empty else "")
