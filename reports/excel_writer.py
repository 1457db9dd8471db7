"""An Excel file in which each sheet is one table, and users' text stays text."""

import io
from dataclasses import dataclass
from typing import Any

import pandas as pd
import xlsxwriter
from xlsxwriter.utility import cell_autofit_width, xl_col_to_name

from eigenrank.messages.labels import Texts
from eigenrank.reports.columns import ShownColumn, ShownTable, column

_FORMATS = {
    "d": "0",
    ",d": "#,##0",
    ".0%": "0%",
    ".1%": "0.0%",
    ".2%": "0.00%",
    ",.3f": "#,##0.000",
    **{f".{places}f": f"{0:.{places}f}" for places in range(7)},
}


# In a formula, this stands for the number of the row that it is in.
OWN_ROW = "{row}"


@dataclass(frozen=True)
class Formulas(ShownColumn):
    """A column of one formula. Its cells are the results, which Excel shows until it recalculates."""

    formula: str = ""


class ExcelWriter:
    """Writes a workbook in which each sheet is one table, to which every group adds its rows."""

    def __init__(self, target: io.BytesIO, text: Texts, grouped: bool) -> None:
        self.workbook = xlsxwriter.Workbook(target, {"in_memory": True})
        self.text = text
        self.grouped = grouped
        self.sheets: dict[str, Any] = {}
        self._rows: dict[str, int] = {}
        self._formats = {
            key: self.workbook.add_format({"num_format": code}) for key, code in _FORMATS.items()
        }
        self._heading = self.workbook.add_format(
            {
                "bold": True,
                "font_color": "white",
                "bg_color": "#1F3A5F",
                "text_wrap": True,
                "valign": "vcenter",
            }
        )

    def next_row(self, key: str) -> int:
        """The number of the sheet's first free row, counted from 1 as Excel does."""
        return self._rows.get(key, 1) + 1

    def cell(self, key: str, position: int, row: int | str = OWN_ROW, last: int | None = None) -> str:
        """A reference to a listing's column in a row, or to a stretch of columns."""
        ends = [position] if last is None else [position, last]
        return f"'{self.text(key)}'!" + ":".join(f"{xl_col_to_name(end + self.grouped)}{row}" for end in ends)

    def add(self, key: str, group: str, listing: ShownTable) -> None:
        """Add a group's table to the sheet of this key, below any rows that it has."""
        count = len(listing[0].cells)
        first = self._rows.get(key, 1)
        listing = [column(self.text("group"), [group] * count), *listing] if self.grouped else listing
        if key not in self.sheets:
            self.sheets[key] = self.workbook.add_worksheet(self.text(key))
            self.sheets[key].freeze_panes(1, 0)
        sheet = self.sheets[key]
        self._rows[key] = first + count
        for position, each in enumerate(listing):
            sheet.write_string(0, position, each.heading, self._heading)
            texts = [each.heading[:24], *(str(cell) for cell in each.cells[:200] if not each.format)]
            sheet.set_column_pixels(position, position, min(max(80, *map(_width, texts)), 900))
            style = self._formats.get(each.format)
            for row, cell in enumerate(each.cells, first):
                if isinstance(each, Formulas):
                    sheet.write_formula(
                        row, position, each.formula.replace(OWN_ROW, str(row + 1)), style, cell
                    )
                elif isinstance(cell, str):
                    # Never `write`, which would take a name such as =1+1 for a formula.
                    sheet.write_string(row, position, cell)
                elif not pd.isna(cell):
                    sheet.write_number(row, position, cell, style)


def _width(text: str) -> int:
    """A text's width in pixels. Chinese characters are wider than xlsxwriter takes them to be."""
    return int(cell_autofit_width(text)) + 8 * sum(each > "\u2e7f" for each in text) + 16
