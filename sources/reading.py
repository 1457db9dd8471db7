"""Read any source into one tidy table: its files, each by its kind, with their layout undone."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from eigenrank.messages.errors import InputError, NotReadyError, did_you_mean
from eigenrank.sources.cross_table import tidy
from eigenrank.sources.databases import query_source
from eigenrank.sources.parts import Part
from eigenrank.sources.postgres import query_postgres
from eigenrank.sources.statistics_files import STATISTICS_FILES, read_statistics_file
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.source import PARQUET, Source

MAX_FILES = 5_000
_IN_FOLDERS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", *PARQUET, *STATISTICS_FILES)


@dataclass(frozen=True)
class SourceRows:
    """A source's rows, indexed by their place in it, with the rows and columns that were left out.

    A Stata, SPSS or SAS file may have `labels` for its columns.
    """

    rows: pd.DataFrame
    ignored: tuple[str, ...] = ()
    unplaced: tuple[str, ...] = ()
    has_percentages: bool = False
    labels: dict[str, str] = field(default_factory=dict)


def files_of(source: Source) -> list[Source]:
    """The source itself, or one for each file of its folder or pattern."""
    path = source.path
    if source.url_env or (not source.is_several and path.is_file()):
        return [source]
    found: list[Path] = []
    if source.is_several:
        in_folder = (each for each in path.glob("*") if each.suffix.lower() in _IN_FOLDERS)
        # Office programs keep a lock file beside one that is open.
        found = sorted(
            each
            for each in (in_folder if path.is_dir() else path.parent.glob(path.name))
            if each.is_file() and not each.name.startswith((".", "~$"))
        )
    if not found:
        hint = did_you_mean(path.name, (other.name for other in path.parent.glob("*") if other != path))
        problem = "there is no table in this folder" if path.is_dir() else "there is no such file"
        key = "file" if source.file else "database"
        raise NotReadyError(f"{path}: {problem}.{hint} Correct source.{key}; it is relative to the spec.")
    if len(found) > MAX_FILES:
        raise InputError(f"{path} has {len(found):,} files, past the limit of {MAX_FILES:,}. Combine them.")
    return [source.model_copy(update={"file": each}) for each in found]


def read_parts(source: Source, wanted: WantedColumns, timezone: str | None = None) -> list[Part]:
    """The tables of one file or database."""
    path, labels = source.path, dict[str, str]()
    try:
        if source.url_env:
            frame = query_postgres(source, wanted, timezone)
        elif source.is_queryable:
            frame = query_source(source, wanted, timezone)
        elif path.suffix.lower() in STATISTICS_FILES:
            frame, labels = read_statistics_file(source, wanted)
        else:
            from eigenrank.sources.files import read_file

            return read_file(source, wanted)
    except PermissionError as error:
        raise NotReadyError(
            f"{path} cannot be opened: {error.strerror}. Close it elsewhere, or check its permissions."
        ) from None
    return [replace(Part.of_frame(frame, source.origin), around={"file": path.stem}, labels=labels)]


def read_source(source: Source, wanted: WantedColumns, timezone: str | None = None) -> SourceRows:
    """The source's rows, in the columns that the spec can have a use for."""
    parts = [part for each in files_of(source) for part in read_parts(each, wanted.as_laid_out, timezone)]
    return rows_of(parts, source, wanted)


def rows_of(parts: list[Part], source: Source, wanted: WantedColumns) -> SourceRows:
    """A source's tables as one, with their layout undone and their numbers read."""
    if len({part.is_written for part in parts}) > 1:
        raise InputError(
            f"{source.path} has files of different kinds. Choose one with a pattern, such as *.csv."
        )
    table = tidy(parts, wanted)
    rows, has_percentages = table.cells, False
    if parts[0].is_written:
        from eigenrank.sources.written_cells import read_written

        marks = {part.usual_decimal for part in parts}
        read, has_percentages = read_written(table, source, wanted, marks.pop() if len(marks) == 1 else None)
        # Arrow cannot convert columns whose names repeat.
        numbered = read.rename_columns([str(k) for k in range(read.num_columns)])
        rows = numbered.to_pandas(types_mapper=pd.ArrowDtype)
        rows = rows.set_axis(read.column_names, axis="columns").set_axis(table.cells.index)
    labels = {name: label for part in parts for name, label in part.labels.items()}
    return SourceRows(rows, table.ignored, table.unplaced, has_percentages, labels)
