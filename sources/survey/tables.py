"""Find the sheets and files that make up a source's table, and read each of them once."""

import codecs
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import pandas as pd

from eigenrank.messages.errors import SpecError, listed
from eigenrank.schemas.coercion import as_text
from eigenrank.sources.cell_formats import name_styles
from eigenrank.sources.databases import table_names
from eigenrank.sources.files import find_header, read_sheets, read_table
from eigenrank.sources.names import fold_name
from eigenrank.sources.parts import Part, by_letter, unambiguous
from eigenrank.sources.reading import files_of, read_parts
from eigenrank.sources.sheets import HEAD_ROWS, Sheet
from eigenrank.sources.statistics_files import STATISTICS_FILES
from eigenrank.sources.survey.choices import Choice, ChoiceNeededError
from eigenrank.sources.survey.heads import Grid, Head, head_of_database, heads_in
from eigenrank.sources.wanted import WantedColumns
from eigenrank.sources.written_periods import find_period, is_period_piece, period_in
from eigenrank.spec.job import Job
from eigenrank.spec.layout import Layout
from eigenrank.spec.source import Source

_DATABASES = (".duckdb", ".db", ".ddb")
# Groups are looked for among so many entities at most.
MOST_MARKED = 5_000


@dataclass(frozen=True)
class Table:
    """One table of a file: in one of its sheets, or else `read` whole already, as a database's is."""

    source: Source
    head: Head
    sheet: Sheet | None = None
    read: Part | None = None

    @property
    def tab(self) -> str:
        return self.sheet.tab if self.sheet else ""

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column, from all of its labels."""
        return unambiguous([" ".join(dict.fromkeys(filter(None, each))) for each in self.head.labels])

    def undated_names(self, columns: list[int]) -> list[str]:
        """What these columns are called, without any period in the name."""
        names = (" ".join(self.head.labels[k]) for k in columns)
        return ["" if is_period_piece(name) else fold_name(find_period(name)[1]) for name in names]

    @cached_property
    def row_names(self) -> set[str]:
        """The names down the side of the table's first rows."""
        cells = {cell for k in self.head.stubs for cell in self.head.column(k)}
        return {cell for cell in cells if cell and not is_period_piece(cell)}

    def looks(self, name: str) -> pd.DataFrame:
        """For each text in this column, its `indent` by spaces or by format, and whether it is `bold`."""
        looks: dict[str, tuple[float, bool]] = {}
        if self.sheet and name in self.names:
            k = self.names.index(name)
            looks = name_styles(self.source.path, self.tab, k, self.head.start + MOST_MARKED)
            if any(cell[:1].isspace() for row in self.sheet.head for cell in row[k : k + 1]):
                cells = self.sheet.below(range(self.head.top, self.head.start)).columns[k].unique()
                for cell in cells.to_pylist():
                    indent, is_bold = looks.get(cell.strip(), (0, False))
                    looks[cell.strip()] = (indent + len(cell) - len(cell.lstrip()), is_bold)
        return pd.DataFrame(looks.values(), list(looks), ["indent", "bold"], float)

    @cached_property
    def part(self) -> Part:
        """All of the table's cells, as text."""
        if self.read:
            return self.read
        head = self.head
        layout = Layout(
            header=("indicator",) * max(len(head.header), 1),
            fill_down=tuple(map(by_letter, head.filled_down)),
        )
        keys = {
            "header_row": head.top + 1 if head.header else 0,
            "ends_before": self.source.ends_before or head.next_row,
        }
        wanted = WantedColumns(everything=True, layout=layout, is_survey=True)
        return read_table(cast(Sheet, self.sheet), head.top, self.source.model_copy(update=keys), wanted)


@dataclass(frozen=True)
class Tables:
    """The tables that continue each other, the `source` that reads them, and why any other is `left_out`."""

    all: list[Table]
    source: Source
    left_out: dict[str, str]

    @property
    def first(self) -> Table:
        return self.all[0]

    def source_for(self, layout: Layout, is_found_by_name: bool) -> Source:
        """The source, with the header's row unless a run can find it by the names of the spec's columns."""
        tops = {table.head.top + 1 if table.head.header else 0 for table in self.all}
        is_needed = tops == {0} or len(layout.header) > 1 or not (is_found_by_name or tops == {1})
        keys: dict[str, Any] = {"header_row": min(tops)} if is_needed and len(tops) == 1 else {}
        # Without a list of sheets, a new period's sheet is read when it comes.
        if layout.sheet == "period" and not any(map(period_in, self.left_out)):
            keys["sheets"] = None
        return self.source.model_copy(update=keys)


def source_at(path: Path, table: str | None, keys: dict[str, str]) -> Source:
    """The source that a path stands for. `keys` are any others that the user gives for it."""
    written: dict[str, Any] = {"file": path}
    if path.suffix.lower() in _DATABASES:
        tables = [table] if table else table_names(path)
        if len(tables) != 1:
            raise SpecError(
                f"{path} has {len(tables)} tables: {listed(tables, 20)}. Choose one with --table."
            )
        written = {"database": path, "table": tables[0]}
    return cast(Source, Job.parse({"source": written | keys}, place="--source").source)


def find_tables(source: Source, number: str | None) -> Tables:
    """The source's tables: in each file, the sheet with the most numbers and those that continue it.

    Args:
        number: Which table to take, from 1, of a sheet that has several.
    """
    files = [_tables_of(each, number) for each in files_of(source)]
    tables = [table for each in files for table in _alike(each)]
    first = tables[0]
    tabs = [table.tab for table in tables if table.source == first.source]
    keys: dict[str, Any] = {"ends_before": source.ends_before or first.head.next_row}
    if len(tabs) > 1:
        keys["sheets"] = tuple(tabs)
    elif len(files[0]) > 1 and len({table.tab for table in tables}) == 1:
        keys["sheet"] = first.tab
    encodings = {codecs.lookup(e.sheet.encoding).name for e in tables if e.sheet and e.sheet.encoding}
    encodings.discard("ascii")
    if len(encodings) == 1 and not source.encoding:
        keys["encoding"] = encodings.pop().removesuffix("-sig")
    left_out = {
        f"sheet {table.tab}": "has other columns; see --sheet" if table.head.numeric else "has no numbers"
        for table in files[0]
        if table.tab not in tabs
    }
    return Tables(tables, source.model_copy(update=keys), left_out)


def _tables_of(source: Source, number: str | None) -> list[Table]:
    """One table from each sheet of a file."""
    if source.is_queryable or source.path.suffix.lower() in STATISTICS_FILES:
        (part,) = read_parts(source, WantedColumns(everything=True, is_survey=True))
        body = part.cells.head(HEAD_ROWS).apply(as_text).fillna("").to_numpy().tolist()
        return [Table(source, head_of_database(Grid.of([*part.header, *body])), read=part)]
    sheets = read_sheets(source)
    filled = [
        [each] for each in sheets if each.tab and any(cell.strip() for row in each.head for cell in row)
    ]
    found = [find_header(each, source, WantedColumns()) for each in filled or [sheets]]
    heads = [heads_in(Grid.of(sheet.head), row, bool(source.header_row)) for sheet, row in found]
    largest = max(heads, key=lambda each: sum(head.size for head in each))
    place = _chosen_table(largest, number, source)
    return [
        Table(source, own[place] if len(own) == len(largest) else max(own, key=lambda head: head.size), sheet)
        for (sheet, _), own in zip(found, heads, strict=True)
    ]


def _chosen_table(heads: list[Head], number: str | None, source: Source) -> int:
    """The place of the table that the user has chosen, or of the only one."""
    numbers = [str(k + 1) for k in range(len(heads))]
    if number in numbers:
        return numbers.index(number)
    if len(heads) == 1 or source.header_row:
        return 0
    choices = [
        Choice(
            f"the table from row {head.top + 1}",
            {"table": number},
            "\n".join("  ".join(head.grid.cells(row)[:7]) for row in range(head.top, head.start + 2)),
        )
        for number, head in zip(numbers, heads, strict=True)
    ]
    raise ChoiceNeededError(
        f"{source.origin} has {len(heads)} tables, one below the other. Which is it?", choices
    )


def _alike(tables: list[Table]) -> list[Table]:
    """The table with the most numbers, and those that have more of its rows, periods or indicators."""
    best = max(tables, key=lambda table: table.head.size)
    stubs, values = best.undated_names(best.head.leading_stubs), set(best.undated_names(best.head.numeric))

    def continues(table: Table) -> bool:
        """Whether a table has the best one's columns, or else its rows with other columns."""
        own = set(table.undated_names(table.head.numeric))
        has_same_rows = 2 * len(table.row_names & best.row_names) > len(table.row_names)
        if not own or len(table.head.header) != len(best.head.header):
            return False
        if table.undated_names(table.head.leading_stubs) != stubs:
            return table.head.leading_stubs == best.head.leading_stubs and own == values and has_same_rows
        if period_in(best.tab):
            return bool(period_in(table.tab))
        return 2 * len(own & values) > len(own | values) or (has_same_rows and not own & values)

    return [table for table in tables if table is best or continues(table)]
