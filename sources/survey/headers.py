"""Guess where a table's header is, and what each of its rows names."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from eigenrank.messages.errors import SpecError, listed
from eigenrank.sources.parts import spread_header
from eigenrank.sources.summary_names import are_countries
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.clues import is_blank, is_year
from eigenrank.sources.written_numbers import are_numbers
from eigenrank.sources.written_periods import find_period, is_period_piece, joined_period, names_period

_MOST_ROWS = 4


@dataclass(frozen=True)
class Head:
    """A table's first rows: the `titles`, the `header`, and some of the `body`, all as wide.

    `numeric` are the columns that hold measurements.
    """

    titles: list[str]
    header: list[list[str]]
    body: list[list[str]]
    numeric: list[int]

    @property
    def labels(self) -> list[list[str]]:
        return spread_header(self.header or [[""] * len(self.body[0])])

    @property
    def stubs(self) -> list[int]:
        """The other columns that hold anything: those that name the rows."""
        filled = (k for k, cells in enumerate(zip(*self.body, strict=True)) if not all(map(is_blank, cells)))
        return [k for k in filled if k not in self.numeric]

    @property
    def headings(self) -> list[str]:
        """The rows of one cell that divide the whole body into sections."""
        rows = [[cell for cell in row if cell] for row in self.body if any(row)]
        lone = [k for k, cells in enumerate(rows[:-1]) if len(cells) == 1 and len(rows[k + 1]) > 1]
        # Where each block has the header again, the first one's heading stands above it.
        if lone and all([rows[k + 1]] == [[*filter(None, row)] for row in self.header] for k in lone):
            return [*filter(None, self.titles)][-1:] + [rows[k][0] for k in lone]
        return [rows[k][0] for k in lone] if len(lone) > 1 and lone[0] <= 1 else []

    def column(self, k: int) -> list[str]:
        return [row[k] for row in self.body if sum(map(bool, row)) > 1]


def split_head(rows: list[list[str]], wide: int, is_fixed: bool = False) -> Head:
    """`wide` is the first row that is about as wide as the table. A database's header `is_fixed` there."""
    width = max(map(len, rows))
    rows = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]
    below = [row for row in rows[wide + 1 :] if sum(map(bool, row)) > 1] or rows[wide:]
    numeric = [k for k, cells in enumerate(zip(*below, strict=True)) if _are_measurements(cells)]

    if numeric[:1] == [0] and _counts_up([row[0] for row in below]):
        del numeric[0]

    def labels_columns(row: list[str]) -> bool:
        cells = [row[k] for k in numeric if not is_blank(row[k])]
        numbers = [cell for cell in compress(cells, are_numbers(cells)) if not _is_time(cell)]
        most = len(cells) / 2 if row is rows[wide] else 1
        return bool(cells) and (len(numbers) < most or (_counts_up(numbers) and row is rows[wide]))

    has_header = is_fixed or not numeric or labels_columns(rows[wide])
    start, stop = wide, wide + 1 if has_header else wide
    while (
        not is_fixed and start < stop < min(len(rows) - 1, wide + _MOST_ROWS) and labels_columns(rows[stop])
    ):
        stop += 1
    while not is_fixed and start and stop - start < _MOST_ROWS and labels_columns(rows[start - 1]):
        above = [cell for cell in rows[start - 1] if cell]
        # A title has one cell, or begins at the table's edge and says little.
        is_title = len(above) == 1 or (len(above) == 2 and _is_caption(rows[start - 1], rows[start]))
        if start < stop and is_title and not names_period(above[0]):
            break
        start -= 1
    # Under several header rows, pandas gives the names of the first columns a row of their own.
    is_bare = [any(row) and not any(row[k] for k in numeric) for row in rows[stop:]]
    if stop - start > 1 and sum(is_bare) == 1 and is_bare[0]:
        stop += 1
    titles = [" ".join(" ".join(row).split()) for row in rows[:start]]
    return Head(titles, rows[start:stop], rows[stop:] or [[""] * width], numeric)


def _is_time(cell: str) -> bool:
    return bool(re.search(r"(?:19|20)\d\d|[-/.].*[-/.]", cell)) and names_period(joined_period([cell]))


def _counts_up(cells: list[str]) -> bool:
    """Whether they number rows or columns."""
    numbers = [int(cell) for cell in cells if re.fullmatch("[0-9]{1,3}", cell)]
    return len(numbers) == len(cells) > 2 and {*np.diff(numbers)} == {1}


def _is_caption(row: list[str], below: list[str]) -> bool:
    return bool(row[0]) and row[0] != below[0] and bool(below[0])


def _are_measurements(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells if not is_blank(cell)]
    times = [cell for cell in filled if is_year(cell) or (names_period(cell) and re.search("[-/]", cell))]
    numbers = list(compress(filled, are_numbers(filled))) if len(times) < len(filled) else []
    return bool(numbers) and 2 * len(numbers) >= len(filled)


def header_roles(head: Head, place: str, stated: str | None, has_year: bool) -> tuple[Any, ...]:
    """For `layout.header`. `stated` is the user's word on what a row of names stands for.

    `has_year` says whether anything but the header names one.
    """
    labels = [head.labels[k] for k in head.numeric]
    rows = (
        [list(row) for row in zip(*labels, strict=True)]
        if labels and head.header
        else [[]] * max(len(head.header), 1)
    )
    roles: list[str] = [_time_role(row) if stated != "indicator" or len(rows) > 1 else "" for row in rows]
    roles = roles if {*roles} != {"skip"} else [""] * len(roles)
    # Q1 to Q4 of no year are questions.
    if (
        roles == ["period"]
        and not has_year
        and not any(names_period(joined_period([each])) for each in rows[0])
    ):
        roles = [""]
    texts = [k for k, role in enumerate(roles) if not role]
    for k in texts[1:]:
        upper = [cell for cell in rows[k - 1] if cell]
        is_spanned = len(set(upper)) < len(upper) or len(upper) < len(rows[k]) / 2
        if _are_units(rows[k]) or (k - 1 in texts and not is_spanned and len(set(upper)) == len(rows[k])):
            roles[k] = "unit"
    named = [k for k in texts if not roles[k]]
    longest = max((len({*rows[k]}) for k in named), default=0)
    entities = next(
        (k for k in named if _names_entities(head, rows[k], place, stated, len({*rows[k]}) == longest)), None
    )
    for k in named:
        lowest = [cell for cell in rows[named[-1]] if cell]
        is_above = (
            k < named[-1] and entities is None and "period" not in roles and len(set(lowest)) == len(lowest)
        )
        roles[k] = "entity" if k == entities else "dimension" if is_above else "indicator"
    return tuple(roles)


def _time_role(row: list[str]) -> str:
    if row and not any(row):
        return "skip"
    filled = [cell for cell in row if cell]
    if 2 * sum(map(is_period_piece, filled)) > len(filled):
        return "period"
    found = [each for each in map(find_period, filled) if all(each)]
    periods_of = Counter(rest for _, rest in set(found))
    is_grid = sum(count for count in periods_of.values() if count > 1) > 0.7 * len(filled)
    return "indicator_and_period" if is_grid else ""


def _are_units(row: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    return all(re.fullmatch(r"[(\[（].*[)\]）]|[%$€£¥元]", cell) for cell in filled)


def _names_entities(head: Head, row: list[str], place: str, stated: str | None, is_longest: bool) -> bool:
    """Whether a row of names has entities, and not indicators."""
    names = sorted(set(filter(None, row)))
    if len(names) < 3 or stated == "indicator":
        return False
    stubs = {" ".join(head.labels[k]): head.column(k) for k in head.stubs if not _counts_up(head.column(k))}
    worded = {
        name: cells
        for name, cells in stubs.items()
        if clues.is_kind_of_entity(name) or not all(map(is_period_piece, filter(None, cells)))
    }
    if stated == "entity" or are_countries(names):
        return is_longest or are_countries(names)
    if any(
        (clues.names_entities(name) and not clues.names_indicators(name)) or are_countries(cells)
        for name, cells in worded.items()
    ):
        return False
    about_indicators = [name for name in worded if clues.names_indicators(name)]
    others = [cells for name, cells in worded.items() if name not in about_indicators and len(set(cells)) > 2]
    has_repeats = any(len(set(stubs[name])) < len(stubs[name]) for name in about_indicators)
    if about_indicators and not (others and has_repeats) and not any(map(clues.names_values, names)):
        return is_longest
    if not stubs or not is_longest or (worded and len(names) <= len({*zip(*worded.values(), strict=True)})):
        return False
    if len({*zip(*stubs.values(), strict=True)}) < len(head.column(0)):
        return False
    # With only times down the side, the names could be either, unless each spans several columns.
    ratio = _scale_ratio(head) if worded else 0.0 if len(names) < len(row) else 0.5
    if 0.1 < ratio < 1:
        raise SpecError(
            f"{place}: are {listed(names, 4)} the entities or the indicators? "
            "Say so with --across entity or --across indicator; or, for a time series, use --kind."
        )
    return ratio <= 0.1


def _sizes(head: Head) -> Any:
    """The order of magnitude of each measurement."""
    digits = [
        [re.search(r"\d+(?:\.\d+)?", row[k].replace(",", "")) for k in head.numeric] for row in head.body
    ]
    sizes = [
        [np.log10(float(each[0][:300]) or 1) if each else np.nan for each in row]
        for row in digits
        if any(row)
    ]
    return np.ma.masked_invalid(sizes)


def _scale_ratio(head: Head) -> float:
    """How much the columns differ in size, against how much the rows do. Indicators differ the more."""
    sizes = _sizes(head)
    return float((sizes.mean(axis=0).var() + 1e-3) / (sizes.mean(axis=1).var() + 1e-3))
