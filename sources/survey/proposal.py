"""Put a reading into a spec's keys, and read the table by them to find its indicators."""

import re
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, listed
from eigenrank.schemas.coercion import as_numbers, as_text
from eigenrank.sources.names import fold_name
from eigenrank.sources.reading import SourceRows, rows_of
from eigenrank.sources.summary_names import is_country
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.axes import Axes
from eigenrank.sources.survey.choices import Hints
from eigenrank.sources.survey.columns import Kind, frequency_of, why_no_indicator
from eigenrank.sources.survey.laying_out import lay_out, placed_numbers
from eigenrank.sources.survey.ratings import are_truths, few_words, known_ratings
from eigenrank.sources.survey.readings import Reading, periods_across
from eigenrank.sources.wanted import WantedColumns
from eigenrank.sources.written_periods import joined_period, names_period
from eigenrank.spec.drafting import Survey
from eigenrank.spec.layout import INDICATOR, KEY_ROLES, VALUE
from eigenrank.spec.settings import LongLayout

_MOST_MARKS = 6


class Proposal:
    """A reading in the terms of a spec.

    Attributes:
        names: What the spec calls each column.
        keys: What it calls the entity, the period and the group, by role.
        unused: Why each column that has no role is left out.
    """

    def __init__(self, reading: Reading, axes: Axes, hints: Hints) -> None:
        self.reading, self.axes, self.hints = reading, axes, hints
        layout, self.names = lay_out(reading, axes)
        placed = {*reading.used, *placed_numbers(axes, layout)}
        self.unused = {
            new: str(axes.kinds[old])
            for old, new in self.names.items()
            if old not in placed and new not in layout.indicator
        }
        if layout.melts and not layout.value:
            # Where periods are across, other columns are told from them by their headers.
            is_plain = (Kind.TEXT, Kind.EMPTY) if "period" in layout.across else ()
            skipped = [name for name, why in self.unused.items() if why not in is_plain]
            skipped += [
                self.names[name]
                for name in reading.used
                if reading.role_of(name) == "skip" and name != reading.label
            ]
            layout = layout.model_copy(update={"skip": tuple(skipped)})
        self.layout = layout
        columns = {reading.role_of(name): self.names[name] for name in reading.used if name in self.names}
        self.keys = {role: columns[role] for role in KEY_ROLES if role in columns} | {
            role: role for role in KEY_ROLES if role in layout.roles
        }
        self.keys |= {role: name for role in layout.across if (name := getattr(hints, role, None))}

    def survey(self) -> Survey:
        """The source, the keys and the indicators that the spec is to have."""
        tables, values, worded = self.axes.tables, self.values, self._worded_columns()
        rejected = self._no_indicators()
        unused = self.unused | rejected
        rated = [
            name
            for name, words in worded.items()
            if name not in self.unused or are_truths(words) or known_ratings(words)
        ]
        numeric = [str(name) for name in values if name not in rejected and name not in rated]
        indicators = {name: _seen(values[name]) for name in numeric} | {
            name: listed(worded[name]) for name in rated
        }
        if not indicators:
            raise InputError(
                f"{tables.source.origin} has no column of numbers to rank on. Its columns are: "
                f"{listed(list(self.names.values()), 20)}."
            )
        details, dimensions = self._descriptions(numeric)
        for name in (name for name in rated if not are_truths(worded[name])):
            details.setdefault(name, {})["ratings"] = known_ratings(worded[name]) or dict.fromkeys(
                worded[name]
            )
        is_nameless = "entity" in self.layout.across or re.search(r"column [A-Z]+\)?$", self.keys["entity"])
        source = tables.source_for(
            self.layout, not is_nameless and not (self.layout.melts and self.hints.table)
        )
        return Survey(
            source.model_copy(
                update={"percent": source.percent or ("points" if self._loaded.has_percentages else None)}
            ),
            self._settings() | self._markers(numeric),
            indicators,
            tables.left_out
            | {f'column "{name}"': why for name, why in unused.items() if name not in indicators},
            details,
            dimensions,
            {name: words for name, words in worded.items() if name not in rated},
            values[numeric],
            directions=self._stated_directions(numeric),
        )

    @cached_property
    def _loaded(self) -> SourceRows:
        """The rows under the layout, with percentages as the file shows them."""
        layout, source, row = self.layout, self.axes.tables.source, self.layout.title_row
        texts = (new for old, new in self.names.items() if self.axes.kinds[old] != Kind.NUMBERS)
        wanted = WantedColumns(
            (*(self.names[name] for name in self.reading.used if name in self.names), *self.keys.values()),
            texts=(INDICATOR, *self.keys.values(), *texts),
            everything=True,
            long=LongLayout(indicator=INDICATOR, value=VALUE) if layout.melts else None,
            layout=layout,
            roles=self.keys,
            is_survey=True,
        )
        parts = [
            replace(each.part, around=each.part.around | {"title": each.head.titles[row - 1]})
            if row
            else each.part
            for each in self.axes.tables.all
        ]
        return rows_of(parts, source.model_copy(update={"percent": source.percent or "points"}), wanted)

    @cached_property
    def _rows(self) -> pd.DataFrame:
        """The rows that the spec's `where` will keep."""
        rows = self._loaded.rows
        for name, whole in self.reading.wholes.items():
            rows = rows[as_text(rows[self.names[name]]) == whole]
        return rows

    @cached_property
    def values(self) -> pd.DataFrame:
        """A column of numbers for each series, with infinity for a cell that is none. The keys index it."""
        rows = self._rows
        index = [as_text(rows[name]).fillna("").rename(name) for name in self.keys.values()]
        if not self.layout.melts:
            columns = [
                self.names[name]
                for name in placed_numbers(self.axes, self.layout)
                if name not in self.reading.used
            ]
            return pd.DataFrame(
                {name: as_numbers(rows[name]) for name in columns}, pd.MultiIndex.from_arrays(index)
            )
        written = rows[INDICATOR].astype("str")
        spelt = {fold_name(name): name for name in written.unique()[::-1]}
        indicator = written.map({name: spelt[fold_name(name)] for name in written.unique()}).rename(None)
        values = (
            pd.Series(as_numbers(rows[VALUE]), rows.index).groupby([*index, indicator], sort=False).first()
        )
        return pd.DataFrame(values.unstack()[list(filter(None, indicator.unique()))])

    def _worded_columns(self) -> dict[str, list[str]]:
        """The columns of a few words that have no role, and so could be rated."""
        columns = {
            new: self.axes.columns[old] for old, new in self.names.items() if old not in self.reading.used
        }
        texts = {
            name: each for name, each in columns.items() if each.kind == Kind.TEXT and not self.layout.melts
        }
        return {
            name: words
            for name, each in texts.items()
            if self.unused.get(name) != Kind.SKIPPED and (words := few_words(each))
        }

    def _no_indicators(self) -> dict[str, str]:
        """The columns or series of numbers that are no indicators after all, each with the reason."""
        values, named = self.values, set(map(fold_name, self.hints.named))
        names = [str(name) for name in values if fold_name(str(name)) not in named]
        empty = {
            name: "has no number that can be read" for name in names if not np.isfinite(values[name]).any()
        }
        by_name = {name: why for name in names if (why := why_no_indicator(name))}
        # A total stays unless two others are left, and a rank unless one is.
        rest = values.shape[1] - len(empty | by_name)
        return empty | {name: why for name, why in by_name.items() if rest > clues.names_summary(name)}

    def _markers(self, indicators: list[str]) -> dict[str, list[str]]:
        """The key `missing_values`, if the indicators' only unreadable cells are a few marks, such as [x]."""
        rows = self._rows
        columns = (
            [rows[VALUE][rows[INDICATOR].isin(indicators)]]
            if self.layout.melts
            else [rows[name] for name in indicators]
        )
        marks = {text for each in columns for text in as_text(each[np.isinf(as_numbers(each))]).unique()}
        are_few = 0 < len(marks) <= _MOST_MARKS and all(re.fullmatch(r"\D{1,4}", text) for text in marks)
        return {"missing_values": sorted(marks)} if are_few else {}

    def _settings(self) -> dict[str, Any]:
        """The spec's keys between its source and its indicators."""
        reading, names, entity = self.reading, self.names, self.keys["entity"]
        written = self.layout.model_dump(mode="json", exclude_defaults=True)
        wholes = (f"{_quoted(names[name])} = {_quoted(whole, "'")}" for name, whole in reading.wholes.items())
        settings: dict[str, Any] = {
            "layout": {
                key: each[0] if isinstance(each, list) and len(each) == 1 else each
                for key, each in written.items()
            },
            "where": " AND ".join(wholes),
        }
        if reading.within:
            both = f"concat_ws(', ', {_quoted(entity)}, {_quoted(names[reading.within])})"
            entity = f"{entity} and {names[reading.within]}"
            settings["columns"] = {entity: both}
        repeats = reading.repeats or (
            self.hints.entity and self.axes.count(*reading.used) < 0.9 * self.axes.height
        )
        settings |= {
            "entity": {"id": entity, "label": names[reading.label]} if reading.label else entity,
            "period": "period" in self.keys and self._period(),
            "group": self.keys.get("group"),
            "summaries": self._whole_country(),
            "aggregate": self.hints.aggregate or (repeats and "mean"),
        }
        return {key: value for key, value in settings.items() if value}

    def _stated_directions(self, indicators: list[str]) -> dict[str, str]:
        """The directions that a row of the header gives, if one gives most of them."""
        found = {
            name: direction
            for column, name in self.names.items()
            for label in self.axes.labels.get(column, [])
            for direction, clue in clues.DIRECTIONS.items()
            if name in indicators and label != name and clue(label)
        }
        return found if 2 * len(found) > len(indicators) else {}

    def _whole_country(self) -> list[str]:
        """The first or the last entity, if it alone is a country: the others are then its parts."""
        names = (
            as_text(self._rows[self.names.get(self.reading.label or "", self.keys["entity"])])
            .dropna()
            .unique()
        )
        ends = [name for name in (*names[:1], *names[-1:]) if is_country(name)]
        return ends if 5 < len(names) < 1_000 and len(ends) == sum(map(is_country, names)) == 1 else []

    def _period(self) -> Any:
        """The key `period`, with a frequency if its texts need one."""
        columns, hints = [self.axes.columns[name] for name in self.reading.period], self.hints
        parts = [each for each in columns if each.kind == Kind.PARTS_OF_YEARS]
        across = [joined_period([each]) for each in periods_across(self.axes, self.reading.header)]
        texts, frequency = across or columns[0].texts, None
        if parts and hints.period and hints.aggregate:
            # Whoever names the year, and how to combine its rows, wants no ranking for each month.
            frequency = "year"
        elif parts and parts[0].is_whole:
            frequency = "month" if re.search("(?i)month|月", parts[0].name) else "quarter"
        elif not parts and all(names_period(text) or text.isdecimal() for text in texts):
            frequency = frequency_of(texts)
        frequency = hints.frequency or frequency
        return {"column": self.keys["period"], "frequency": frequency} if frequency else self.keys["period"]

    def _descriptions(self, indicators: list[str]) -> tuple[dict[str, dict[str, Any]], dict[str, list[str]]]:
        """The indicators' labels and units, and the members of each dimension."""
        details = {name: {"label": label} for name, label in self._loaded.labels.items() if label != name}
        dimensions: dict[str, list[str]] = {}
        for column, name in self.names.items():
            for role, label in zip(self.layout.header, self.axes.labels.get(column, []), strict=False):
                if role == "unit" and any(clue(label) for clue in clues.DIRECTIONS.values()):
                    continue
                if name in indicators and label not in ("", name) and role == "unit":
                    details.setdefault(name, {})["unit"] = label.strip("()[]（）")
                if name in indicators and " " in label and " " not in name and role == "skip":
                    details.setdefault(name, {})["label"] = label
                if name in indicators and label not in ("", name) and role == "dimension":
                    dimensions.setdefault(label, []).append(name)
        return details, dimensions


def _quoted(text: str, mark: str = '"') -> str:
    """A name or a text as SQL writes it."""
    return mark + text.replace(mark, 2 * mark) + mark


def _seen(column: "pd.Series[float]") -> str:
    """The range of an indicator's values, and how many are missing."""
    finite, empty = column[np.isfinite(column)], int(column.isna().sum())
    span = f"{finite.min():.6g} to {finite.max():.6g}" if len(finite) else "no plain number"
    return span + (f", {empty:,} empty" if empty else "")
