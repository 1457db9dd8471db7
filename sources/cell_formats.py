"""What Calamine, which reads a workbook's values, does not tell: formats, and formulas with no value."""

import io
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from eigenrank.messages.errors import InputError

XLSX = (".xlsx", ".xlsm")
WORKBOOKS = (*XLSX, ".xlsb", ".xls", ".ods")
# Strict OOXML differs from the usual form in these namespaces, and openpyxl knows only the usual ones.
_USUAL_NAMESPACES = {
    b"purl.oclc.org/ooxml/spreadsheetml/main": b"schemas.openxmlformats.org/spreadsheetml/2006/main",
    b"purl.oclc.org/ooxml/officeDocument/relationships": (
        b"schemas.openxmlformats.org/officeDocument/2006/relationships"
    ),
}
# What follows a formula: its stored value, if it has one. One that gave an empty text is marked as text.
_STORED_VALUE = re.compile(rb'(?<! t="str")><f[ >][^<]*</f>(?:<v>([^<]*))?')
# openpyxl takes two seconds for so many.
_MOST_CELLS = 300_000
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def workbook_format(path: Path) -> str | None:
    """The ending of the file's format, if it is a workbook. Exports give .xls to text and to xlsx too."""
    suffix = path.suffix.lower()
    if suffix != ".xls":
        return suffix if suffix in WORKBOOKS else None
    with path.open("rb") as file:
        return {b"\xd0\xcf": ".xls", b"PK": ".xlsx"}.get(file.read(2))


def percent_cells(path: Path, sheet: str, shape: tuple[int, int]) -> NDArray[np.bool_]:
    """Which cells are shown as percentages. Far down a large sheet, a column goes on as it mostly began."""
    shown = np.zeros(shape, dtype=bool)
    height = min(shape[0], _MOST_CELLS // max(shape[1], 1) + 100)
    reader = {".xlsx": _in_xlsx, ".xlsm": _in_xlsx, ".xls": _in_xls, ".ods": _in_ods}.get(
        workbook_format(path) or ""
    )
    try:
        for row, columns in enumerate(islice(reader(path, sheet), height) if reader else ()):
            shown[row, [column for column in columns if column < shape[1]]] = True
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: its cell formats cannot be read: {error}. Save it again as .xlsx."
        ) from None
    shown[height:] = 2 * shown[:height].sum(axis=0) > height
    return shown


def unstored_formulas(path: Path, sheet: str, shape: tuple[int, int]) -> NDArray[np.bool_]:
    """Which cells are formulas with no value, in a workbook whose program did not work them out."""
    unstored = np.zeros(shape, dtype=bool)
    if workbook_format(path) in XLSX and _was_never_calculated(path, path.stat().st_mtime_ns):
        formulas = streamed_sheet(path, sheet, data_only=False)
        for row, cells in enumerate(formulas.iter_rows(max_row=shape[0], max_col=shape[1])):
            unstored[row] = [cell.data_type == "f" for cell in cells]
    return unstored


def name_styles(path: Path, sheet: str, column: int, rows: int) -> dict[str, tuple[float, bool]]:
    """Each text in the first rows of an xlsx sheet's column, with its indent and whether it is bold."""
    if workbook_format(path) not in XLSX:
        return {}
    streamed = streamed_sheet(path, sheet)
    return {
        cell.value.strip(): (cell.alignment.indent, bool(cell.font.b))
        for (cell,) in streamed.iter_rows(max_row=rows, min_col=column + 1, max_col=column + 1)
        if isinstance(cell.value, str)
    }


@lru_cache(maxsize=1)
def _was_never_calculated(path: Path, modified: int) -> bool:
    """Whether a workbook's formulas have no values, or all have 0 and ask to be calculated on opening."""
    with ZipFile(path) as book:
        parts = (book.read(each) for each in book.namelist() if "worksheets/" in each)
        stored = {value for xml in parts if b"</f>" in xml for value in _STORED_VALUE.findall(xml)}
        settings = b"".join(book.read(each) for each in book.namelist() if each.endswith("workbook.xml"))
    return bool(stored) and stored <= ({b"", b"0"} if b"fullCalcOnLoad" in settings else {b""})


def streamed_sheet(path: Path, name: str, data_only: bool = True) -> Any:
    """An xlsx sheet that openpyxl reads a row at a time."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(_in_usual_form(path), read_only=True, data_only=data_only)[name]


def _in_usual_form(path: Path) -> io.BytesIO:
    """The workbook's bytes, with the namespaces of Strict OOXML replaced by the usual ones."""
    with ZipFile(path) as book:
        if b"purl.oclc.org" not in book.read("_rels/.rels"):
            return io.BytesIO(path.read_bytes())
        with ZipFile(rewritten := io.BytesIO(), "w") as copy:
            for name in book.namelist():
                xml = book.read(name)
                for strict, usual in _USUAL_NAMESPACES.items():
                    xml = xml.replace(strict, usual)
                copy.writestr(name, xml)
    return rewritten


def _is_percent(number_format: str) -> bool:
    # In quotes or after a backslash, the sign is only text.
    return "%" in number_format and "%" in re.sub(r'".*?"|\\.', "", number_format)


def _in_xlsx(path: Path, name: str) -> Iterator[list[int]]:
    """For each row of an xlsx sheet, the columns that are shown as percentages."""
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
    """For each row of an xls sheet, the columns that are shown as percentages."""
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
    """For each row of an ods sheet, the columns that are shown as percentages."""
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
