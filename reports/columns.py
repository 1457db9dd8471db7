"""A table as it is shown, in any report and in the terminal: its columns, and how a cell is written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from eigenrank.methods.arrays import Floats


@dataclass(frozen=True)
class ShownColumn:
    """A column: its heading, its cells, and a Python format for them if they are numbers."""

    heading: str
    cells: Sequence[Any]
    format: str = ""

    @cached_property
    def texts(self) -> list[str]:
        """The cells as a reader sees them."""
        return [cell_text(cell, self.format) for cell in self.cells]

    def shown(self, row: int) -> str:
        """One cell as a reader sees it."""
        return self.texts[row]


def cell_text(cell: Any, number_format: str = "") -> str:
    """A value as a reader sees it: a missing one is empty, and a negative one has a true minus sign."""
    if pd.isna(cell):
        return ""
    if not number_format:
        return str(cell)
    text = format(cell, number_format)
    # 1,234,567 reads better than 1.23457e+06.
    if number_format.endswith("g") and "e" in text and 1_000 <= abs(cell) < 1e15:
        text = format(cell, ",.0f")
    return f"−{text[1:]}" if text.startswith("-") else text


ShownTable = list[ShownColumn]


@dataclass(frozen=True)
class Passage:
    """A part of an explanation or a comparison: a heading, and a table and notes if it has any."""

    heading: str
    listing: ShownTable = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def column(heading: str, cells: Any, number_format: str = "") -> ShownColumn:
    """A column from any sequence of cells. It has a `number_format` if they are numbers."""
    return ShownColumn(heading, cells.tolist() if hasattr(cells, "tolist") else list(cells), number_format)


def written(values: Floats, number_format: str = ",.12g") -> list[str]:
    """Numbers that have been rounded already, as text. No value is a dash."""
    return [cell_text(each, number_format) or "–" for each in values.tolist()]
