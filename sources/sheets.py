"""A text file as sheets of text, one for each delimiter, before anything in them has a meaning."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from eigenrank.messages.errors import InputError
from eigenrank.spec.source import Source

UNSTORED, TEXT, NUMBER, PERCENTAGE = range(-1, 3)
# A header is looked for in so many rows.
HEAD_ROWS = 100
_DELIMITERS = {",": ",", ";": ";", "tab": "\t", "|": "|"}


@dataclass(frozen=True)
class Body:
    """The columns below a header, and which lines fell short.

    A workbook has `kinds`, which say of each cell whether it is TEXT, a NUMBER, one shown as a PERCENTAGE, or
    a formula whose value is UNSTORED. A text file's `faults` say, by row, why a line does not fit the header.
    """

    columns: list[pa.Array]
    short: NDArray[np.bool_]
    kinds: NDArray[np.int8] | None = None
    faults: dict[int, str] = field(default_factory=dict)

    def first(self, count: int) -> Body:
        """The body's first rows."""
        return Body(
            [column[:count] for column in self.columns],
            self.short[:count],
            None if self.kinds is None else self.kinds[:count],
            {row: fault for row, fault in self.faults.items() if row < count},
        )


@dataclass(frozen=True)
class Sheet:
    """A workbook's sheet, or a text file as one delimiter splits it. `below` reads what follows a header.

    Only a text file has an `encoding`.
    """

    name: str
    head: list[list[str]]
    below: Callable[[range], Body]
    encoding: str | None = None

    @property
    def tab(self) -> str:
        """The sheet's name in a workbook, and "" in a text file."""
        return "" if self.encoding else self.name


def text_sheets(source: Source) -> list[Sheet]:
    """A text file as one sheet for each delimiter that it may have, the likeliest first."""
    data = source.path.read_bytes()
    encoding = source.encoding or _likely_encoding(data)
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{source.path} is not text in {encoding}, at byte {error.start:,}. "
            f"Save it as UTF-8, or set source.encoding; it may be {_likely_encoding(data)}."
        ) from None
    if re.match(r"\s*<[?!]?(?:xml|doctype|html|table|meta|head)", text, re.IGNORECASE):
        raise InputError(f"{source.path} is a web page or XML. Open it in Excel, and save it as .xlsx.")
    rows = HEAD_ROWS + (source.header_row or 0)
    sheets = []
    # Of two that fit as well, the first is taken.
    usual = sorted(_DELIMITERS, key=lambda name: (name == "tab") != (source.path.suffix.lower() == ".tsv"))
    for name in [source.delimiter] if source.delimiter else usual:
        head = list(islice(_records(text[:2_000_000], _DELIMITERS[name]), rows))
        below = partial(_lines_below, text, _DELIMITERS[name], head, source.path)
        sheets.append(Sheet(name, head, below, "ascii" if text.isascii() else encoding))
    return sheets


def _likely_encoding(data: bytes) -> str:
    found = chardet.detect(
        data, max_bytes=len(data) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    return found["encoding"] or "utf-8"


def _records(text: str, delimiter: str) -> Iterable[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def _lines_below(text: str, delimiter: str, head: list[list[str]], path: Path, header: range) -> Body:
    """The body below a header. Arrow parses the lines that are as wide as it, and hands over the others."""
    width = max(map(len, head[header.start : max(header.stop, header.start + 1)]))
    ragged = dict[int, list[str]]()

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = next(iter(_records(row.text, delimiter)), [])
        return "skip"

    names = [str(k) for k in range(width)]
    data = text.encode() + b"\n"
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(use_threads=False, column_names=names, block_size=1 << 24),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    short = np.zeros(len(table) + len(ragged), dtype=bool)
    faults = {}
    for number, cells in ragged.items():
        # A quote that is left open swallows whole rows. A note on several lines has too few delimiters.
        line = delimiter.join(cells)
        has_open_quote = "\n" in line and line.count(delimiter) >= width - 1
        if number >= header.stop and (has_open_quote or any(cell.strip() for cell in cells[width:])):
            faults[number - header.stop] = (
                f"{path.name}, row {number + 1} has {len(cells)} cells, and the header {width}. "
                f'Put quotes around a cell that has "{delimiter}" in it, and close every quote.'
            )
        short[number] = True
    if ragged:
        padded = [[*cells, *[""] * width][:width] for cells in ragged.values()]
        table = pa.concat_tables([table, pa.table(list(zip(*padded, strict=True)), names)])
        table = table.take(np.argsort(np.concatenate([np.flatnonzero(~short), list(ragged)])))
    columns = [column[header.stop :].combine_chunks() for column in table.columns]
    return Body(columns, short[header.stop :], faults=faults)
