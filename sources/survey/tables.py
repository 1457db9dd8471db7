"""Guess which sheets and files make up the table, and what their names and titles stand for."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from eigenrank.messages.errors import SpecError, listed
from eigenrank.schemas.coercion import as_text
from eigenrank.sources.databases import table_names
from eigenrank.sources.files import find_header, read_sheets
from eigenrank.sources.names import fold_name
from eigenrank.sources.parts import column_names, unambiguous
from eigenrank.sources.reading import files_of, read_parts
from eigenrank.sources.sheets import HEAD_ROWS
from eigenrank.sources.statistics_files import STATISTICS_FILES
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.headers import Head, header_roles, split_head
from eigenrank.sources.wanted import WantedColumns
from eigenrank.sources.workbooks import WORKBOOKS
from eigenrank.sources.written_periods import is_period_piece, joined_period, period_in
from eigenrank.spec.job import Job
from eigenrank.spec.layout import Layout
from eigenrank.spec.source import Source

_DATABASES = (".duckdb", ".db", ".ddb")


@dataclass(frozen=True)
class Table:
    """The head of one sheet or file."""

    file: Path
    sheet: str
    head: Head

    @property
    def stub_names(self) -> list[str]:
        return [fold_name(" ".join(self.head.labels[k])) for k in self.head.stubs]

    @property
    def value_names(self) -> frozenset[str]:
        return frozenset(fold_name(" ".join(self.head.labels[k])) for k in self.head.numeric)

    @property
    def row_names(self) -> set[str]:
        return {
            cell
            for k in self.head.stubs
            for cell in self.head.column(k)
            if cell and not is_period_piece(cell)
        }


@dataclass
class Arrangement:
    """The source and layout that the tables suggest, the first table, and why any sheet is left out."""

    source: dict[str, Any]
    layout: dict[str, Any]
    first: Table
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        """What a spec with this layout calls the first table's columns."""
        head = self.first.head
        return unambiguous(column_names(head.header or [[""] * len(head.body[0])], Layout(**self.layout)))


def source_at(path: Path, table: str | None, keys: dict[str, str]) -> Source:
    """`keys` are any others that the user gives for `source`."""
    written: dict[str, Any] = {"file": path}
    if path.suffix.lower() in _DATABASES:
        tables = [table] if table else table_names(path)
        if len(tables) != 1:
            raise SpecError(
                f"{path} has {len(tables)} tables: {listed(tables, 20)}. Choose one with --table."
            )
        written = {"database": path, "table": tables[0]}
    return cast(Source, Job.parse({"source": written | keys}, place="--source").source)


def arrange(source: Source, across: str | None, entity: str | None = None) -> Arrangement:
    """`across` is the user's word on what the header names. It is not the `entity`, if a column is."""
    files = [_tables_of(each) for each in files_of(source)]
    chosen = [_alike(tables) for tables in files]
    tables = [table for each in chosen for table in each]
    first = tables[0]
    stubs = (fold_name(" ".join(first.head.labels[k])) for k in first.head.stubs)
    across = across or ("indicator" if entity and fold_name(entity) in stubs else None)
    roles = header_roles(
        first.head, source.origin, across, bool(_year_around(first)) or not _is_undated(first)
    )
    found = Arrangement(source.model_dump(exclude_none=True), {"header": roles}, first)
    for table in (table for table in files[0] if table not in tables):
        found.left_out[f"sheet {table.sheet}"] = (
            "has other columns; see --sheet" if table.head.numeric else "has no numbers"
        )
    if len(chosen[0]) > 1:
        _name_parts(found, "sheet", chosen[0], [table.sheet for table in chosen[0]])
        if found.layout.get("sheet") != "period" or any(map(period_in, found.left_out)):
            found.source["sheets"] = [table.sheet for table in chosen[0]]
    elif len(files[0]) > 1 and len({table.sheet for table in tables}) == 1:
        found.source["sheet"] = first.sheet
    if len(files) > 1:
        _name_parts(found, "file", [each[0] for each in chosen], [each[0].file.stem for each in chosen])

    tops = {len(table.head.titles) + 1 if table.head.header else 0 for table in tables}
    is_found_by_name = len(roles) == 1 and all(first.stub_names) and roles != ("entity",)
    needs_row = tops == {0} or len(roles) > 1 or not (is_found_by_name or tops == {1})
    if source.header_row is None and len(tops) == 1 and needs_row:
        found.source["header_row"] = tops.pop()
    _name_sections(found)
    _find_year(found)
    return found


def _tables_of(source: Source) -> list[Table]:
    path = source.path
    if source.is_queryable or path.suffix.lower() in STATISTICS_FILES:
        (part,) = read_parts(source, WantedColumns(everything=True, is_survey=True))
        body = part.cells.head(HEAD_ROWS).apply(as_text).fillna("").to_numpy().tolist()
        return [Table(path, "", split_head([*part.header, *body], 0, is_fixed=True))]
    sheets, is_workbook = read_sheets(source), path.suffix.lower() in WORKBOOKS
    filled = [[sheet] for sheet in sheets if any(cell.strip() for row in sheet.head for cell in row)]
    found = [find_header(each, source, WantedColumns()) for each in (is_workbook and filled) or [sheets]]
    return [
        Table(path, sheet.name if is_workbook else "", split_head(sheet.head, wide)) for sheet, wide in found
    ]


def _alike(tables: list[Table]) -> list[Table]:
    """The sheet with the most numbers, and those that continue it."""
    best = max(tables, key=lambda table: len(table.head.numeric) * len(table.head.body))

    def continues(table: Table) -> bool:
        if not table.head.numeric or table.stub_names != best.stub_names:
            return False
        if period_in(best.sheet):
            return bool(period_in(table.sheet))
        is_dated = all(map(is_period_piece, best.value_names)) and all(
            map(is_period_piece, table.value_names)
        )
        is_more = not table.value_names & best.value_names and bool(table.row_names & best.row_names)
        return len(table.head.header) == len(best.head.header) and (
            is_dated or is_more or table.value_names == best.value_names
        )

    return [table for table in tables if table is best or continues(table)]


def _name_parts(found: Arrangement, place: str, tables: list[Table], names: list[str]) -> None:
    """Say what tells several sheets or files apart."""
    layout, first = found.layout, tables[0]
    across = Layout(header=layout["header"]).across
    has_years = "period" in across and any(re.search(r"\d{4}", name) for name in first.value_names)
    titles = [list(row) for row in zip(*(table.head.titles for table in tables), strict=False)]
    distinct = [k for k, row in enumerate(titles) if all(row) and len(set(row)) == len(row)]
    for where, texts, row in [(place, names, None), *(("title", titles[k], k + 1) for k in distinct)]:
        periods = set(map(period_in, texts))
        if (
            not has_years
            and all(periods)
            and len(periods) == len(texts)
            and not any(map(clues.names_stamp, texts))
        ):
            if not any(map(clues.names_time, first.stub_names)) or all(
                _is_undated(table) for table in tables
            ):
                layout |= {where: "period", "title_row": row}
            else:
                layout[place] = "skip"
            return

    shared = first.row_names & tables[1].row_names
    has_one_quantity = "indicator" not in across or len(first.value_names) == 1
    if any(map(clues.names_indicators, first.stub_names)):
        role = "skip" if "entity" in across or len(first.stub_names) > 1 else "entity"
    elif not first.row_names and "entity" not in across:
        role = "entity"
    elif "entity" not in across and not shared:
        role = "skip"
    elif not has_one_quantity or (first.value_names != tables[1].value_names and "indicator" in across):
        if first.value_names & tables[1].value_names:
            hint = "Choose one with --sheet" if place == "sheet" else "Name one file"
            raise SpecError(
                f"{listed(names, 4)} have the same columns and entities, and name no periods. {hint}; "
                "or put its period in each name."
            )
        role = "dimension"
    else:
        role = "indicator"
        if "indicator" in across and len(layout["header"]) == 1:
            layout["value"] = unambiguous([each[0] for each in first.head.labels])[first.head.numeric[0]]
    is_nameless = place == "file" or re.fullmatch(
        r"(?i)(?:sheet|tabelle|feuil|hoja|table|工作表)\s*\d+", names[0]
    )
    if role in ("indicator", "entity") and distinct and is_nameless:
        layout |= {"title": role, "title_row": distinct[0] + 1}
    else:
        layout[place] = role


def _year_around(table: Table) -> dict[str, Any]:
    """The keys of a layout that would take a year from the table's title, sheet or file."""
    titles: list[tuple[dict[str, Any], str]] = [
        ({"title": "period", "title_row": k + 1}, text) for k, text in enumerate(table.head.titles)
    ]
    places: list[tuple[dict[str, Any], str]] = [
        *titles,
        ({"sheet": "period"}, table.sheet),
        ({"file": "period"}, table.file.stem),
    ]
    return next((keys for keys, text in places if clues.is_year(period_in(text).strip("年度"))), {})


def _find_year(found: Arrangement) -> None:
    """Months or quarters that stand alone need their year."""
    layout, first = Layout(**found.layout), found.first
    places = {"sheet": first.sheet, "file": first.file.stem}
    pieces = [period_in(text) for place, text in places.items() if layout.around.get(place) == "period"]
    pieces += first.value_names if "period" in layout.across else []
    if not pieces or "period" in (layout.title, layout.section) or not _is_undated(first):
        return
    if not any(re.search(r"\d{4}|\d\D\d+\D\d", joined_period([each])) for each in pieces):
        if not (keys := _year_around(first)):
            raise SpecError(
                f'{first.file.name}: "{min(pieces)}" is a part of a year, and nothing says of which. '
                "Put the year in the file's name, the sheet's or a title."
            )
        found.layout |= keys


def _is_undated(table: Table) -> bool:
    """Whether no column has whole periods of its own."""
    columns = (table.head.column(k) for k in table.head.stubs)
    return not any(
        all(re.search(r"\d{4}", cell) and is_period_piece(cell) for cell in each) for each in columns
    )


def _name_sections(found: Arrangement) -> None:
    head = found.first.head
    if not (headings := head.headings):
        return
    rows = list(zip(*map(head.column, head.stubs), strict=True))
    across = Layout(header=found.layout["header"]).across
    if all(map(period_in, headings)):
        role = "period"
    elif len(set(rows)) == len(rows):
        role = "skip"
    elif "entity" in across:
        role = "indicator"
    elif not found.first.row_names or any(map(clues.names_indicators, found.first.stub_names)):
        role = "entity"
    else:
        role = "group" if "indicator" in across else "indicator"
    found.layout["section"] = role
