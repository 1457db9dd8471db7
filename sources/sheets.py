"""A text file as sheets of text, one for each delimiter, before anything in them has a meaning."""

import csv
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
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

TEXT, NUMBER, PERCENTAGE = range(3)
# A header is looked for in so many rows.
HEAD_ROWS = 100
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030", "cp1252"]
_DELIMITERS = {",": ",", ";": ";", "tab": "\t", "|": "|"}


@dataclass(frozen=True)
class Body:
    """The columns below a header, and which lines fell short.

    A workbook has `kinds`, which say of each cell whether it is TEXT, a NUMBER, or one shown as a PERCENTAGE.
    """

    columns: list[pa.Array]
    short: NDArray[np.bool_]
    kinds: NDArray[np.int8] | None = None


@dataclass(frozen=True)
class Sheet:
    """A workbook's sheet, or a text file as one delimiter splits it. `below` reads what follows a header."""

    name: str
    head: list[list[str]]
    below: Callable[[range], Body]


def text_sheets(source: Source) -> list[Sheet]:
    data = source.path.read_bytes()
    encoding = (
        source.encoding
        or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    )
    try:
        text = data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{source.path} is not text in {error.encoding}, at byte {error.start:,}. "
            "Save it as UTF-8, or set source.encoding."
        ) from None
    rows = HEAD_ROWS + (source.header_row or 0)
    sheets = []
    # Of two that fit as well, the first is taken.
    usual = sorted(_DELIMITERS, key=lambda name: (name == "tab") != (source.path.suffix.lower() == ".tsv"))
    for name in [source.delimiter] if source.delimiter else usual:
        head = list(islice(_records(text[:2_000_000], _DELIMITERS[name]), rows))
        sheets.append(Sheet(name, head, partial(_lines_below, text, _DELIMITERS[name], head, source.path)))
    return sheets


def _records(text: str, delimiter: str) -> Iterable[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def _lines_below(text: str, delimiter: str, head: list[list[str]], path: Path, header: range) -> Body:
    """Arrow parses the lines that are as wide as the header, and hands over the others."""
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
    for number, cells in ragged.items():
        if number >= header.stop and (
            any(cell.strip() for cell in cells[width:]) or any("\n" in cell for cell in cells)
        ):
            raise InputError(
                f"{path.name}, row {number + 1} has {len(cells)} cells, and the header {width}. "
                f'Put quotes around a cell that has "{delimiter}" in it, and close every quote.'
            )
        short[number] = True
    if ragged:
        padded = [[*cells, *[""] * width][:width] for cells in ragged.values()]
        table = pa.concat_tables([table, pa.table(list(zip(*padded, strict=True)), names)])
        table = table.take(np.argsort(np.concatenate([np.flatnonzero(~short), list(ragged)])))
    columns = [column[header.stop :].combine_chunks() for column in table.columns]
    return Body(columns, short[header.stop :])
