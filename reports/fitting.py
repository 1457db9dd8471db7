"""Fit a table across a sheet of paper, for Word and PDF alike, without breaking a word or a number.

A table that is too wide has its long texts wrapped between words. If that is not enough it is set in smaller
type, and failing that it is split. Widths are in digits of the table's type.
"""

from dataclasses import dataclass
from itertools import batched
from unicodedata import east_asian_width

import numpy as np

from eigenrank.reports.columns import ShownColumn, ShownTable

USUAL_SIZE = 9.0
# The sizes of type in points, and how many digits of each fit across the page.
_ROOM = {USUAL_SIZE: 100, 8.0: 113, 7.5: 120}
_PADDING = 2
# A text that is longer than this is wrapped, and one without a space is then broken.
_LONGEST_TEXT = 36
# A text that may wrap is given at least this, or it would have a line for each word.
_NARROWEST_WRAPPED = 20


@dataclass(frozen=True)
class Fit:
    """How a table is set: the `size` of its type in points, and shares of the page's width.

    Each of the `widths` is a column's, and includes the `margin` on both sides of its text.
    """

    size: float
    widths: list[float]
    margin: float


def fit_of(listing: ShownTable) -> Fit:
    """The largest type in which the table fits across the page, and its columns' widths in that type."""
    least, wanted = np.array(list(map(_widths, listing))).T
    size = next((each for each, room in _ROOM.items() if least.sum() <= room), min(_ROOM))
    spare = max(_ROOM[size] - wanted.sum(), 0) / len(listing)
    widths = (
        least
        + (wanted - least) * np.clip((_ROOM[size] - least.sum()) / ((wanted - least).sum() or 1), 0, 1)
        + spare
    )
    # Spare room goes between the columns, so that a number never runs into the text beside it.
    return Fit(size, (widths / widths.sum()).tolist(), float((0.75 + spare / 3) / widths.sum()))


def split_to_fit(listing: ShownTable, keys: int, together: int = 1) -> list[ShownTable]:
    """The table in as few even parts as fit across a page, each of which begins with the `keys`.

    The other columns are parted only after a multiple of `together`.
    """
    widths = [_widths(each)[0] for each in listing]
    room, sets = max(_ROOM.values()) - sum(widths[:keys]), -(-(len(listing) - keys) // together)
    sizes = (together * -(-sets // parts) for parts in range(1, sets + 1))
    size = next(
        (each for each in sizes if max(map(sum, batched(widths[keys:], each, strict=False))) <= room),
        together,
    )
    return [[*listing[:keys], *part] for part in batched(listing[keys:], size, strict=False)] or [listing]


def _widths(own: ShownColumn) -> tuple[float, float]:
    """The least width in which none of a column's words is broken, and the width in which nothing wraps."""
    texts = {*own.texts, ""}
    longest = max(map(_width, texts))
    words = own.heading.split() + [word for each in texts for word in each.split()]
    least = max(longest if own.format else min(longest, _NARROWEST_WRAPPED), *map(_width, words), 0)
    wanted = max(longest, _width(own.heading))
    return _PADDING + min(least, _LONGEST_TEXT), _PADDING + min(wanted, _LONGEST_TEXT)


def _width(text: str) -> float:
    """About how wide a text is. A Chinese character is two digits wide, and a capital one and a half."""
    return sum(
        2 if east_asian_width(each) in "WF" else 1.5 if each.isupper() or each in "%mw" else 1
        for each in text
    )
