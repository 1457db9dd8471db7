"""Survey a source for a ranking: its layout, its keys and its indicators."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, SpecError, listed
from eigenrank.schemas.coercion import as_numbers
from eigenrank.sources.names import fold_name
from eigenrank.sources.parts import packed_names
from eigenrank.sources.reading import SourceRows, read_source
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.columns import (
    COUNTER,
    DESCRIPTION,
    EMPTY,
    NUMBERS,
    RANK,
    SUMMARY,
    TEXT,
    TIMES,
    Roles,
    assign_roles,
    choices_of_entity,
    descriptions_among,
    distinct_texts,
    find_column,
    frequency_of,
    kind_of,
    with_iso_dates,
)
from eigenrank.sources.survey.ratings import are_truths, few_words, known_ratings
from eigenrank.sources.survey.tables import Arrangement, arrange
from eigenrank.sources.wanted import WantedColumns
from eigenrank.sources.written_periods import names_period
from eigenrank.spec.drafting import Survey
from eigenrank.spec.layout import INDICATOR, KEY_ROLES, VALUE, Layout
from eigenrank.spec.settings import LongLayout
from eigenrank.spec.source import Source


@dataclass(frozen=True)
class Hints:
    """What the user has said. The `named` columns are indicators, whatever they look like."""

    entity: str | None = None
    period: str | None = None
    across: str | None = None
    frequency: str | None = None
    aggregate: str | None = None
    named: tuple[str, ...] = ()


def survey(source: Source, hints: Hints) -> Survey:
    found = arrange(source, hints.across, hints.entity)
    _fill_down(found)
    layout = Layout(**found.layout)
    names = {role: getattr(hints, role, None) or role for role in KEY_ROLES if role in layout.roles}
    loaded = _read(found, names)
    rows = with_iso_dates(loaded.rows, source.date_order)
    kinds = {str(name): kind_of(str(name), rows[name]) for name in rows if name not in (INDICATOR, VALUE)}
    is_alone = list(kinds.values()).count(NUMBERS) < 2 and not layout.melts
    worded = {
        name: words for name, kind in kinds.items() if kind == TEXT and (words := few_words(rows[name]))
    }
    kinds |= {
        name: NUMBERS for name, kind in kinds.items() if name in hints.named or (kind == SUMMARY and is_alone)
    }
    entity, period = (
        names.get(role) or (given and find_column(given, list(kinds), "column"))
        for role, given in (("entity", hints.entity), ("period", hints.period))
    )
    known = [name for name in (INDICATOR, names.get("group")) if name and name in rows]
    kinds = {name: kind for name, kind in kinds.items() if name not in known}
    roles = assign_roles(rows, kinds, entity, period, known)
    kinds |= {name: DESCRIPTION for name in descriptions_among(rows, roles) if name not in hints.named}
    if not hints.entity and "entity" not in names:
        _ask_what_is_ranked(rows, roles, source.origin)

    settings: dict[str, Any] = {
        "entity": {"id": roles.entity, "label": roles.label} if roles.label else roles.entity
    }
    settings |= _period(rows, roles, found, names, hints)
    group = _use_splits(rows, roles, found) or names.get("group")
    settings |= {"group": group} if group else {}
    settings |= {"aggregate": hints.aggregate or "mean"} if roles.repeated or hints.aggregate else {}
    left_out = {
        name: kind for name, kind in roles.unused.items() if name not in (group, found.layout.get("value"))
    }
    if Layout(**found.layout).melts:
        loaded, columns, left_out = _melted_indicators(found, names, kinds, left_out, hints)
        row_keys = [name for name in {roles.entity, *roles.period, *names.values()} if name in loaded.rows]
        columns = _with_absent_rows(columns, loaded.rows[row_keys])
    else:
        offered = [
            name
            for name, words in worded.items()
            if name in left_out and (are_truths(words) or known_ratings(words))
        ]
        columns = {name: rows[name] for name in kinds if name in (*roles.numbers, *offered)}
    if not columns:
        raise InputError(
            f"{source.origin} has no column of numbers to rank on. "
            f"Its columns are: {listed(list(kinds), 20)}."
        )
    if loaded.has_percentages:
        found.source.setdefault("percent", "points")
    written = Layout(**found.layout).model_dump(mode="json", exclude_defaults=True)
    keys, dimensions = _descriptions(found, loaded, list(columns))
    for name in (name for name in worded if name in columns and not are_truths(worded[name])):
        keys.setdefault(name, {})["ratings"] = known_ratings(worded[name]) or dict.fromkeys(worded[name])
    return Survey(
        Source(**found.source),
        ({"layout": {key: _shortened(each) for key, each in written.items()}} if written else {}) | settings,
        {name: listed(worded[name]) if name in worded else _seen(each) for name, each in columns.items()},
        found.left_out | {f'column "{name}"': kind for name, kind in left_out.items() if name not in columns},
        keys,
        dimensions,
        {
            name: words
            for name, words in worded.items()
            if name in left_out and name not in columns and not layout.melts
        },
    )


def _melted_indicators(
    found: Arrangement, names: dict[str, str], kinds: dict[str, str], left_out: dict[str, str], hints: Hints
) -> "tuple[SourceRows, dict[str, pd.Series[Any]], dict[str, str]]":
    """The rows under the whole layout, each indicator's values in them, and why anything is left out."""
    layout = Layout(**found.layout)
    if layout.has_keys_across:
        # Where periods are across, other columns are told from them by their headers.
        is_plain = (TEXT, EMPTY) if "period" in layout.across else ()
        found.layout["skip"] = [name for name, kind in left_out.items() if kind not in is_plain]
    elif not layout.value:
        left_out = {name: kind for name, kind in left_out.items() if kind != NUMBERS}
    stubs = [name for name, kind in kinds.items() if kind != NUMBERS or layout.has_keys_across]
    loaded, columns = _read(found, names, stubs), {}
    named = loaded.rows[loaded.rows[INDICATOR] != ""]
    spelt = {fold_name(name): name for name in named[INDICATOR].unique()[::-1]}
    for key, rows in named.groupby(named[INDICATOR].map(fold_name), sort=False):
        name = spelt[str(key)]
        if clues.names_rank(name) and name not in hints.named:
            left_out[name] = RANK
        elif np.isfinite(as_numbers(rows[VALUE])).any():
            columns[name] = rows[VALUE]
        else:
            left_out[name] = (
                f"has no number that can be read, but {listed(distinct_texts(rows[VALUE])[:2]) or 'gaps'}"
            )
    return loaded, columns, left_out


def _with_absent_rows(
    columns: "dict[str, pd.Series[Any]]", keys: pd.DataFrame
) -> "dict[str, pd.Series[Any]]":
    """Each indicator's values, and a gap for each entity and period that has no row of it."""
    cases = keys.groupby(list(keys), dropna=False).ngroup()
    return {
        name: own.reset_index(drop=True).reindex(
            range(len(own) + cases.max() + 1 - cases[own.index].nunique())
        )
        for name, own in columns.items()
    }


def _read(found: Arrangement, names: dict[str, str], stubs: list[str] | None = None) -> SourceRows:
    """With the numbers as the file shows them, so that gates, findings and reports have those."""
    layout, head = Layout(**found.layout), found.first.head
    is_final = stubs is not None
    if stubs is None:
        own = found.columns
        stubs = [own[k] for k in head.stubs if not packed_names(own[k])] if layout.melts else []
    stubs = [name for name in stubs if name not in names.values()]
    wanted = WantedColumns(
        () if "period" in layout.across else tuple(stubs),
        keys=tuple(names.values()),
        texts=(INDICATOR, *layout.columns),
        time=names.get("period"),
        everything=True,
        long=LongLayout(indicator=INDICATOR, value=VALUE) if is_final else None,
        layout=layout if layout != Layout() else None,
        roles=names,
        is_survey=True,
    )
    wanted = wanted if is_final else replace(wanted, texts=(*wanted.texts, VALUE))
    source = Source(**found.source)
    loaded = read_source(source, wanted)
    if loaded.rows.empty:
        raise InputError(f"{source.origin} has no rows. Load the data, then run again.")
    if loaded.has_percentages and not source.percent:
        return read_source(source.model_copy(update={"percent": "points"}), wanted)
    return loaded


def _fill_down(found: Arrangement) -> None:
    """A pivot table names a row only where the name changes, in the columns before its last of names."""
    head = found.first.head
    names = found.columns
    leading = [k for k in head.stubs if head.numeric and k < head.numeric[0]]
    for k, following in pairwise(leading):
        own, after = head.column(k), head.column(following)
        filled = [cell for cell in own if cell]
        if (
            own
            and own[0]
            and all(after[row] for row, cell in enumerate(own) if not cell)
            and len(set(filled)) == len(filled) <= len(own) / 2
        ):
            found.layout.setdefault("fill_down", []).append(names[k])


def _ask_what_is_ranked(rows: pd.DataFrame, roles: Roles, origin: str) -> None:
    plain = roles.entity.partition(" (column ")[0]
    for name in (name for name in roles.unused if name.startswith(f"{plain} (column ")):
        if not rows[name].equals(rows[roles.entity]):
            raise SpecError(
                f'{origin} seems to have tables side by side, under "{roles.entity}" and "{name}". '
                "Put them one below the other, or on sheets of their own."
            )
    choices = choices_of_entity(rows, roles.kinds)
    has_others = bool({*choices} - {roles.entity})
    is_serial = clues.names_transactions(roles.entity) or roles.kinds[roles.entity] == COUNTER
    if roles.repeated or (is_serial and has_others):
        raise UnknownEntityError(origin, choices if is_serial else [*dict.fromkeys([roles.entity, *choices])])


class UnknownEntityError(SpecError):
    """The rows are transactions, which could be ranked by any of `choices`."""

    def __init__(self, origin: str, choices: list[str]) -> None:
        super().__init__(
            f"{origin} seems to have a row for each transaction. What is ranked: {listed(choices)}? "
            "Say so with --entity COLUMN."
        )
        self.choices = choices


def _period(
    rows: pd.DataFrame, roles: Roles, found: Arrangement, names: dict[str, str], hints: Hints
) -> dict[str, Any]:
    if not roles.period:
        return {}
    column, *parts = roles.period
    texts = distinct_texts(rows[column])
    if "period" in names and not any(map(names_period, texts)):
        # The header has only the months or quarters.
        parts = [name for name, kind in roles.unused.items() if kind == TIMES][:1]
        roles.period += parts
    # Whoever names the year, and how to combine its rows, wants no ranking for each month.
    frequency = hints.frequency or ("year" if parts and hints.period and hints.aggregate else None)
    if parts:
        found.layout["period"] = parts if "period" in names else roles.period
        column = names.setdefault("period", "period")
        if distinct_texts(rows[parts[0]])[0].isdecimal() and roles.kinds[parts[0]] != TIMES:
            frequency = frequency or ("month" if re.search("(?i)month|月", parts[0]) else "quarter")
    else:
        frequency = frequency or frequency_of(texts)
    return {"period": {"column": column, "frequency": frequency} if frequency else column}


def _use_splits(rows: pd.DataFrame, roles: Roles, found: Arrangement) -> str | None:
    """Have the layout name the indicators, if anything but the header does. Returns any group."""
    layout, numbers = Layout(**found.layout), roles.numbers
    values = [name for name in numbers if clues.names_values(name)] or numbers
    is_long = not layout.melts and len(values) == 1
    if len(roles.splits) == 1 and not (layout.melts or is_long or clues.names_indicators(roles.splits[0])):
        return roles.splits[0]
    if "indicator" not in layout.roles and not roles.splits:
        titles = [
            k
            for k, title in enumerate(found.first.head.titles)
            if clues.names_indicators(re.split("[:：]", title)[0]) and re.search("[:：]", title)
        ]
        named = (name for name, kind in roles.unused.items() if kind == TEXT and clues.names_indicators(name))
        roles.splits = sorted(named, key=clues.names_id)[:1]
        if not roles.splits:
            found.layout |= (
                {"title": "indicator", "title_row": titles[0] + 1} if titles else {"file": "indicator"}
            )
    if roles.splits:
        found.layout |= {"indicator": roles.splits} | ({"value": values[0]} if is_long else {})
    return None


def _descriptions(
    found: Arrangement, loaded: SourceRows, indicators: list[str]
) -> tuple[dict[str, dict[str, Any]], dict[str, list[str]]]:
    """The indicators' labels and units, and the members of each dimension."""
    layout, head = Layout(**found.layout), found.first.head
    keys = {name: {"label": label} for name, label in loaded.labels.items() if label != name}
    dimensions: dict[str, list[str]] = {}
    for name, labels in zip(found.columns, head.labels, strict=False):
        for role, label in zip(layout.header, labels, strict=False):
            if name in indicators and label and label != name and role == "unit":
                keys.setdefault(name, {})["unit"] = label.strip("()[]（）")
            if name in indicators and label and label != name and role == "dimension":
                dimensions.setdefault(label, []).append(name)
    return keys, dimensions


def _shortened(written: Any) -> Any:
    return written[0] if isinstance(written, list) and len(written) == 1 else written


def _seen(column: "pd.Series[Any]") -> str:
    values = as_numbers(column)
    finite = values[np.isfinite(values)]
    empty = int(np.isnan(values).sum())
    span = f"{finite.min():.6g} to {finite.max():.6g}" if len(finite) else "no plain number"
    return span + (f", {empty:,} empty" if empty else "")
