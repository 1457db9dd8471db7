"""Which cells a workbook shows as percentages. Calamine, which reads the values, reads no formats."""

import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from eigenrank.messages.errors import InputError

XLSX = (".xlsx", ".xlsm")
# openpyxl takes two seconds for so many.
_MOST_CELLS = 300_000
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def percent_cells(path: Path, sheet: str, shape: tuple[int, int]) -> NDArray[np.bool_]:
    """A flag for each cell. Far down a large sheet, a column goes on as it mostly began."""
    shown = np.zeros(shape, dtype=bool)
    height = min(shape[0], _MOST_CELLS // max(shape[1], 1) + 100)
    reader = {".xlsx": _in_xlsx, ".xlsm": _in_xlsx, ".xls": _in_xls, ".ods": _in_ods}.get(path.suffix.lower())
    try:
        for row, columns in enumerate(islice(reader(path, sheet), height) if reader else ()):
            shown[row, [column for column in columns if column < shape[1]]] = True
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: its cell formats cannot be read: {error}. Save it again as .xlsx."
        ) from None
    shown[height:] = 2 * shown[:height].sum(axis=0) > height
    return shown


def streamed_sheet(path: Path, name: str) -> Any:
    """An xlsx sheet that openpyxl reads a row at a time."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)[name]


def _is_percent(number_format: str) -> bool:
    # In quotes or after a backslash, the sign is only text.
    return "%" in number_format and "%" in re.sub(r'".*?"|\\.', "", number_format)


def _in_xlsx(path: Path, name: str) -> Iterator[list[int]]:
    with ZipFile(path) as book:
        styles = b"".join(book.read(each) for each in book.namelist() if each.endswith("styles.xml"))
    if re.search(rb'numFmtId="(?:9|10)"|%', styles):
        sheet = streamed_sheet(path, name)
        sheet.reset_dimensions()
        for row in sheet.iter_rows():
            yield [
                k for k, cell in enumerate(row) if cell.value is not None and _is_percent(cell.number_format)
            ]


def _in_xls(path: Path, name: str) -> Iterator[list[int]]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=path.read_bytes(), formatting_info=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        raise ValueError(error) from None
    formats = [book.format_map.get(style.format_key) for style in book.xf_list]
    is_percent = [bool(each and _is_percent(each.format_str or "")) for each in formats]
    for row in book.sheet_by_name(name).get_rows():
        yield [k for k, cell in enumerate(row) if is_percent[cell.xf_index]]


def _in_ods(path: Path, name: str) -> Iterator[list[int]]:
    with ZipFile(path) as book:
        content = book.read("content.xml")
    tables = ElementTree.fromstring(content).iter(f"{_TABLE}table") if b'"percentage"' in content else ()
    for table in (each for each in tables if each.get(f"{_TABLE}name") == name):
        for row in table.iter(f"{_TABLE}table-row"):
            columns, start = list[int](), 0
            for cell in row:
                stop = start + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                columns += range(start, min(stop, 16_384)) if cell.get(_VALUE_TYPE) == "percentage" else ()
                start = stop
            yield from (columns for _ in range(int(row.get(f"{_TABLE}number-rows-repeated", 1))))
