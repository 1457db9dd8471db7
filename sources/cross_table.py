"""Undo a layout: give the entity, the period and the indicator a column each."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.messages.errors import InputError, counted, did_you_mean, listed
from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.table import with_columns
from eigenrank.schemas.text import TEXT
from eigenrank.sources.names import fold_name
from eigenrank.sources.parts import (
    Part,
    column_names,
    is_passed_over,
    packed_names,
    spread_header,
    unambiguous,
    with_letters,
)
from eigenrank.sources.wanted import WantedColumns
from eigenrank.sources.written_numbers import are_numbers
from eigenrank.sources.written_periods import find_period, is_period_piece, joined_period, period_in
from eigenrank.spec.layout import INDICATOR, KEY_ROLES, VALUE, Layout

# The name of an index whose numbers are no longer the source's rows.
REARRANGED = "rearranged"
MAX_VALUES = 50_000_000


@dataclass(frozen=True)
class TidyTable:
    """A table whose columns have their names. From a workbook, it also has the `kinds` of its cells.

    `ignored` describes the rows that were left out, and `unplaced` names the columns that were.
    """

    cells: pd.DataFrame
    kinds: NDArray[np.int8] | None = None
    ignored: tuple[str, ...] = ()
    unplaced: tuple[str, ...] = ()


def tidy(parts: Sequence[Part], wanted: WantedColumns) -> TidyTable:
    """Join a source's parts into one table, which has a row for each value if the layout melts."""
    layout, several = wanted.layout or Layout(), len(parts) > 1
    if wanted.layout and sum(part.cells.size for part in parts) > MAX_VALUES:
        raise InputError(
            f"{parts[0].place}: a layout takes up to {MAX_VALUES:,} cells. Reshape it in source.query."
        )
    is_packed = bool(wanted.long) and any(map(packed_names, parts[0].header[0][:1]))
    is_rearranged = bool(wanted.layout) or several or is_packed
    tables = []
    quoted = set[str]()
    for part in parts:
        table = _named(part, layout, wanted)
        if is_rearranged:
            table = _arranged(table, part, layout, wanted)
        # A note under every sheet is quoted once.
        new = sorted((row, text) for row, text in part.ignored.items() if text not in quoted)
        quoted |= {*part.ignored.values()}
        ignored = [*_quoted_rows(new), *table.ignored]
        tables.append(
            replace(table, ignored=tuple(f"{part.place}: {each}" if several else each for each in ignored))
        )
    return _stacked(tables) if is_rearranged else tables[0]


def _quoted_rows(rows: Iterable[tuple[int, str]]) -> list[str]:
    return [f'{row + 1} "{text:.60}"' for row, text in rows]


def _named(part: Part, layout: Layout, wanted: WantedColumns) -> TidyTable:
    """The part's cells with named columns, spelt as in the spec wherever the spec names them."""
    if len(part.header) != len(layout.header):
        raise InputError(
            f"{part.place} has {counted(len(part.header), 'header row')}, "
            f"and layout.header names {len(layout.header)}."
        )
    spelt = {fold_name(name): name for name in (*wanted.as_laid_out.columns, *layout.fill_down, *layout.skip)}
    plain = with_letters(column_names(part.header, layout), spelt)
    sought = {*spelt, *map(fold_name, wanted.derivation.inputs)}
    names = [
        other if wanted.is_survey or wanted.layout or fold_name(other) in sought else name
        for name, other in zip(plain, unambiguous(plain), strict=True)
    ]
    folded = list(map(fold_name, names))
    names = [
        spelt.get(key, name) if folded.count(key) == 1 else name
        for name, key in zip(names, folded, strict=True)
    ]
    for name in wanted.as_laid_out.columns + wanted.numbers if wanted.layout else ():
        if len(alike := [k for k, each in enumerate(plain) if fold_name(each) == fold_name(name)]) > 1:
            raise InputError(
                f'{part.place}: {len(alike)} columns are called "{name}". Name one as "{names[alike[0]]}".'
            )
    return TidyTable(part.cells.set_axis(names, axis="columns"), part.kinds)


def _arranged(table: TidyTable, part: Part, layout: Layout, wanted: WantedColumns) -> TidyTable:
    """One part with a column for each role of the layout, melted if the layout says so."""
    named = [k for k, name in enumerate(table.cells.columns) if name]
    cells = table.cells.iloc[:, named]
    kinds = pd.DataFrame(
        0 if table.kinds is None else table.kinds[:, named], cells.index, cells.columns, np.int8
    )
    if not cells.columns.is_unique:
        cells, kinds = (
            each.set_axis(unambiguous(list(each.columns)), axis="columns") for each in (cells, kinds)
        )
    header = spread_header(part.header)
    labels = {name: header[k] for name, k in zip(cells.columns, named, strict=True)}
    cells = unpacked(cells, wanted.as_laid_out.columns)
    for name in (*wanted.as_laid_out.keys, *layout.fill_down, *filter(None, [layout.value])):
        if name not in cells:
            raise InputError(
                f'{part.place} has no column "{name}".{did_you_mean(name, cells.columns)} Correct the '
                f"spec or the source. Its columns are: {listed(list(cells.columns), 20)}."
            )

    # For each role, the pieces of its name: one text for all rows, or one for each.
    pieces: dict[str, list[Any]] = defaultdict(list)
    ignored = []
    for place, role in layout.around.items():
        if place == "section":
            cells, text, headings = under_sections(cells)
            if role == "skip":
                ignored = _quoted_rows(zip(headings.index, headings, strict=True))
            text = text.fillna(part.around.get("section", ""))
            if role == "period":
                text = text.map({each: period_in(each) or each for each in text.unique()})
            pieces[role].append(text)
        else:
            pieces[role].append(_text_around(part, place, role))
    cells = with_columns(cells, {name: as_text(cells[name]).ffill() for name in layout.fill_down})
    for role in ("indicator", "period"):
        pieces[role] += [as_text(cells[name]) for name in getattr(layout, role)]
    # `where` may leave out the rows that lack a key. Any that it keeps are refused later.
    filtered = {*map(fold_name, wanted.derivation.where.inputs if wanted.derivation.where else ())}
    keys = (name for name in wanted.as_laid_out.keys if fold_name(name) not in filtered)
    _require_keys(cells, [name for name in keys if name not in layout.indicator], part)
    kinds = kinds.reindex(cells.index, columns=cells.columns, fill_value=0)

    unplaced: list[str] = []
    if layout.melts:
        across, unplaced = _value_columns(cells, labels, layout, wanted)
        if not across:
            raise InputError(
                f"{part.place}: its header names no {' and '.join(layout.across)}. Correct layout.header"
                f"{' or layout.keep' if layout.keep else ''}."
            )
        height, values = len(cells), list(across)
        cells, kinds = (_melted(each, values) for each in (cells, kinds))
        source_rows = np.tile(np.arange(height), len(values))
        for role, found in pieces.items():
            pieces[role] = [
                each if isinstance(each, str) else pd.Categorical(each).take(source_rows) for each in found
            ]
        for k, role in enumerate(() if layout.value else layout.across):
            pieces[role].append(pd.Categorical([each[k] for each in across.values()]).repeat(height))
        pieces["indicator"] = pieces["indicator"] or [""]

    made = {**wanted.roles, **({"indicator": INDICATOR} if layout.melts else {})}
    for role, name in made.items():
        if pieces[role]:
            join = partial(joined_period, frequency=wanted.frequency) if role == "period" else _joined_name
            cells[name], kinds[name] = _joined(pieces[role], len(cells), join), 0
    return TidyTable(
        cells, None if table.kinds is None else kinds.to_numpy(np.int8), (*ignored,), (*unplaced,)
    )


def unpacked(cells: pd.DataFrame, named: Collection[str]) -> pd.DataFrame:
    """The cells with Eurostat's packed first column, if they have one, split into a column for each key."""
    corner = str(cells.columns[0])
    names = packed_names(corner)
    is_name_taken = len({*names, *cells}) < len(names) + cells.shape[1]
    if not names or is_name_taken or corner in named:
        return cells
    keys = as_text(cells[corner]).str.split(",", n=len(names) - 1, expand=True)
    keys = keys.reindex(columns=range(len(names)))
    return pd.concat([keys.set_axis(names, axis="columns"), cells.drop(columns=corner)], axis="columns")


def _text_around(part: Part, place: str, role: str) -> str:
    """The name or the period that a part's file name, sheet name or title gives."""
    text = part.around.get(place, "")
    # A title may say what it is, as in "Indicator: income".
    text = period_in(text) if role == "period" else re.sub(r"^[^:：]{1,20}[:：] ?(?=.)", "", text)
    if not text and role in (*KEY_ROLES, "indicator"):
        raise InputError(
            f'{part.place}: its {place}, "{part.around.get(place, "")}", names no {role}. '
            f"Correct it or layout.{place}, or leave it out of the source."
        )
    return text


def under_sections(cells: pd.DataFrame) -> "tuple[pd.DataFrame, pd.Series[str], pd.Series[str]]":
    """Split a table at its headings, which are the rows with only one filled cell.

    Returns the other rows, the heading over each of those, and the headings themselves.
    """
    texts = cells.apply(as_text)
    is_heading = texts.notna().sum(axis="columns") == 1
    headings = texts[is_heading].stack().dropna().droplevel(1)
    over = pd.Series(headings).reindex(cells.index).ffill()
    return cells[~is_heading], over[~is_heading], pd.Series(headings)


def _require_keys(cells: pd.DataFrame, keys: Sequence[str], part: Part) -> None:
    """Refuse rows with an empty key, while they still have their numbers in the source."""
    for name in keys:
        if len(rows := cells.index[as_text(cells[name]).isna()]):
            raise InputError(
                f"{part.place}: {counted(len(rows), 'row has', 'rows have')} no {name}.",
                (f"row {row + 1}" for row in rows),
                f"Fill it in; or, if it is the same as above, add layout.fill_down: [{name}].",
                len(rows),
            )


def _value_columns(
    cells: pd.DataFrame, labels: dict[str, list[str]], layout: Layout, wanted: WantedColumns
) -> tuple[dict[str, list[str]], list[str]]:
    """The columns of values, each with its header's texts; and the columns of numbers that fit no role.

    There is one text for each role in `layout.across`.
    """
    if layout.value:
        return {layout.value: []}, []
    across, unplaced = {}, []
    others = {*wanted.as_laid_out.columns, *layout.skip, *layout.fill_down}
    passed_over = partial(is_passed_over, layout=layout)
    others |= {
        name for name, own in labels.items() if any(map(passed_over, own, layout.header, strict=False))
    }
    for name in (name for name in cells if name in labels and name not in others):
        texts = [
            text
            for label, role in zip(labels[str(name)], layout.header, strict=True)
            for text in (find_period(label)[::-1] if role == "indicator_and_period" else [label])
        ]
        own = {
            role: [text for text, each in zip(texts, layout.across, strict=True) if each == role]
            for role in layout.across
        }
        if not layout.has_keys_across:
            # Each is called what it would be called as a column.
            first = layout.across.index("indicator") if "indicator" in own else -1
            across[str(name)] = [str(name) if k == first else "" for k in range(len(texts))]
        elif all(any(own[role]) for role in own.keys() & {*KEY_ROLES}) and (
            "period" not in own
            or is_period_piece(joined_period(own["period"], wanted.frequency), wanted.frequency)
        ):
            across[str(name)] = texts
        elif 2 * are_numbers(as_text(cells[name])).sum() > len(cells):
            unplaced.append(str(name))
    return across, unplaced


def _melted(frame: pd.DataFrame, values: list[str]) -> pd.DataFrame:
    others = [name for name in frame if name not in values]
    return frame.melt(others, values, var_name=INDICATOR, value_name=VALUE)


def _joined_name(texts: Sequence[str]) -> str:
    return " ".join(" ".join(dict.fromkeys(texts)).split())


def _joined(pieces: list[Any], length: int, join: Callable[[Sequence[str]], str]) -> Any:
    """Each row's pieces as one text, worked out once for each distinct set."""
    columns = [
        pd.Categorical([each]).repeat(length) if isinstance(each, str) else pd.Categorical(each)
        for each in pieces
    ]
    frame = pd.DataFrame(dict(enumerate(columns)))
    codes = frame.groupby(list(frame), sort=False, dropna=False).ngroup()
    distinct = frame[~codes.duplicated()].astype(TEXT).fillna("").to_numpy().tolist()
    return pd.array([join(each) for each in distinct], dtype=TEXT).take(codes.to_numpy())


def _stacked(tables: list[TidyTable]) -> TidyTable:
    cells = pd.concat([each.cells for each in tables], ignore_index=True).rename_axis(REARRANGED)
    kinds = None
    if any(each.kinds is not None for each in tables):
        frames = [
            pd.DataFrame(0 if each.kinds is None else each.kinds, range(len(each.cells)), each.cells.columns)
            for each in tables
        ]
        kinds = pd.concat(frames).fillna(0).to_numpy(np.int8)
    ignored, unplaced = (
        tuple(dict.fromkeys(text for each in tables for text in getattr(each, name)))
        for name in ("ignored", "unplaced")
    )
    return TidyTable(cells, kinds, ignored, unplaced)
