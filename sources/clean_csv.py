"""Read a CSV file that a program wrote straight into numbers, which is far quicker than through text."""

import csv
import math
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from eigenrank.sources.names import fold_name
from eigenrank.sources.wanted import WantedColumns
from eigenrank.sources.written_cells import read_names
from eigenrank.spec.source import Source


def read_clean_csv(source: Source, wanted: WantedColumns) -> pd.DataFrame | None:
    """The rows, as the reader of all other files would give them; or None, if it is needed.

    A clean file is UTF-8, with a header, and below that only rows that have their keys and plain numbers.
    """
    is_stated = source.encoding or source.delimiter or source.decimal or source.header_row is not None
    if source.path.suffix != ".csv" or is_stated or wanted.layout or wanted.is_survey:
        return None
    with suppress(OSError, ValueError, csv.Error):
        with source.path.open(encoding="utf-8-sig", newline="") as file:
            header = next(csv.reader(file), [])
        folded = {*map(fold_name, header)} - {""}
        if len(folded) < len(header) or not folded >= {*map(fold_name, wanted.columns)}:
            return None
        names = [header[k] for k in wanted.among(header)]
        types = {name: pa.float64() if wanted.may_be_number(name) else pa.string() for name in names}
        options = pyarrow.csv.ConvertOptions(column_types=types, include_columns=names, null_values=[""])
        parsing = pyarrow.csv.ParseOptions(ignore_empty_lines=False)
        table = pyarrow.csv.read_csv(source.path, parse_options=parsing, convert_options=options)
        return _checked(table, source, wanted)
    return None


def _checked(table: pa.Table, source: Source, wanted: WantedColumns) -> pd.DataFrame | None:
    columns = dict(zip(table.column_names, table.columns, strict=True))
    numbers = [each for each in columns.values() if each.type == pa.float64()]
    if not len(table) or not numbers:
        return None
    # A last row that has gaps may be a note. A sum is finite only if all of its numbers are.
    if not all(each[-1].is_valid and math.isfinite(pc.sum(each).as_py()) for each in numbers):
        return None
    for name in (name for name in columns if not wanted.may_be_number(name)):
        cells = pc.utf8_trim_whitespace(columns[name].combine_chunks())
        if fold_name(name) in map(fold_name, wanted.keys) and pc.any(pc.equal(cells, "")).as_py():
            return None
        columns[name] = read_names(name, cells, source, wanted)
    rows: pd.DataFrame = pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype)
    return rows.set_axis(range(1, len(rows) + 1))
