"""One table of a source, as it is laid out: a sheet, a file, a database's table or a frame."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.sources.names import fold_name
from eigenrank.spec.layout import INDICATOR, VALUE, Layout


@dataclass(frozen=True)
class Part:
    """One table of a source, before its layout is undone.

    `cells` has numbered columns, and its index is the source's row numbers, from 0. `around` has the texts of
    its file, sheet, title and first section. If it `is_written`, its cells are all text, with a workbook's
    `kinds` or a text file's `usual_decimal`. `ignored` has the rows that were left out.
    """

    place: str
    header: list[list[str]]
    cells: pd.DataFrame
    around: dict[str, str] = field(default_factory=dict)
    is_written: bool = False
    kinds: NDArray[np.int8] | None = None
    usual_decimal: str | None = None
    ignored: dict[int, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, place: str) -> Self:
        levels = (frame.columns.get_level_values(k) for k in range(frame.columns.nlevels))
        header = [[str(name).removesuffix(" 00:00:00") for name in level] for level in levels]
        return cls(place, header, frame.set_axis(range(frame.shape[1]), axis="columns"))


def spread_header(header: list[list[str]]) -> list[list[str]]:
    """Each column's labels, top first. An upper label spreads to the right until the next one."""
    rows = [[" ".join(cell.split()) for cell in row] for row in header]
    for row, lower in zip(rows, [list(each) for each in rows[1:]], strict=False):
        held = ""
        for k, (cell, below) in enumerate(zip(row, lower, strict=True)):
            held = (cell if below not in ("", cell) else "") if cell else held
            row[k] = cell or (held if any(each[k] for each in rows[rows.index(row) + 1 :]) else "")
    columns, seen = [list(column) for column in zip(*rows, strict=True)], set[tuple[str, ...]]()
    for k, labels in enumerate(columns):
        # A label stops holding where those under it start over, as before a pivot table's unnamed totals.
        spread = [row for row, label in enumerate(labels) if label and not header[row][k].strip()]
        is_repeat = tuple(labels) in seen
        seen.add(tuple(labels))
        if is_repeat and spread:
            labels[spread[-1]] = ""
    return columns


def column_names(header: list[list[str]], layout: Layout) -> list[str]:
    """What a spec calls each column; "" if it has no label."""
    names = []
    for labels in spread_header(header):
        named = [(label, role) for label, role in zip(labels, layout.header, strict=False) if label]
        own = [
            label
            for label, role in named
            if role == "indicator" or layout.has_keys_across or is_passed_over(label, role, layout)
        ]
        # A last row that names nothing across can only be naming the columns of keys.
        own = [label for label, role in named[-1:] if role == "skip" and layout.has_keys_across] or own
        names.append(" ".join(dict.fromkeys(own)) or next(filter(None, labels), ""))
    return names


def is_passed_over(label: str, role: str, layout: Layout) -> bool:
    """Whether a header's label is in a breakdown, and is not the one that the layout keeps."""
    return role == "breakdown" and fold_name(label) not in map(fold_name, layout.keep)


def unambiguous(names: list[str]) -> list[str]:
    """The names made distinct: an empty one becomes "column C", and a repeated one "Rank (column C)"."""
    # A melted table has columns of its own.
    uses = Counter(
        map(fold_name, [*(name or by_letter(k) for k, name in enumerate(names)), INDICATOR, VALUE])
    )
    distinct = []
    for k, name in enumerate(names):
        if not name:
            distinct.append(by_letter(k))
        else:
            distinct.append(name if uses[fold_name(name)] == 1 else f"{name} ({by_letter(k)})")
    return distinct


def by_letter(position: int) -> str:
    """A column's name by its place, such as "column C"."""
    letters = ""
    while position >= 0:
        letters, position = chr(65 + position % 26) + letters, position // 26 - 1
    return f"column {letters}"


def with_letters(names: list[str], sought: Collection[str]) -> list[str]:
    """The columns' names, with a letter in place of the name for each column that is sought by its letter."""
    lettered = {*map(fold_name, sought)} - {*map(fold_name, names)}
    return [by_letter(k) if fold_name(by_letter(k)) in lettered else name for k, name in enumerate(names)]


def packed_names(corner: str) -> list[str]:
    """The keys that Eurostat packs into a first column named like unit,geo\\time; or else none."""
    match = re.fullmatch(r"(\w+(?:,\w+)*)\\\w+", corner)
    return match[1].split(",") if match else []
