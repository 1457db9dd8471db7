"""Load a source or a frame, under the spec's spelling of its columns."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, NotReadyError, SpecError, counted, did_you_mean, listed
from eigenrank.schemas.coercion import as_numbers, as_text
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.table import index_as_columns, with_columns
from eigenrank.sources.cross_table import tidy
from eigenrank.sources.derivation import Derivation
from eigenrank.sources.deriving import derive
from eigenrank.sources.names import fold_name
from eigenrank.sources.parts import Part
from eigenrank.sources.period_column import number_periods
from eigenrank.sources.reading import SourceRows, read_source
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job


def load(
    spec: Job,
    wanted: WantedColumns,
    frame: pd.DataFrame | None,
    optional: Collection[str] = (),
    findings: Findings | None = None,
) -> tuple[str, SourceRows]:
    """Read the frame or the spec's source, and return its name in messages and its rows.

    An `optional` column that is absent is added, empty.

    It runs the spec's expressions: all of them if every column is wanted, or else those that are needed.
    """
    derivation, named = Derivation.of(spec), wanted.columns
    if not (wanted.everything or frame is not None or isinstance(spec, Spec)):
        derivation = derivation.only(named)
    wanted = wanted.deriving(derivation)
    if frame is not None:
        origin = "The data frame"
        loaded = SourceRows(index_as_columns(frame).reset_index(drop=True))
        if wanted.layout or wanted.long:
            table = tidy([Part.of_frame(loaded.rows, origin)], wanted)
            loaded = SourceRows(table.cells, table.ignored, table.unplaced)
    elif spec.source:
        origin = spec.source.origin
        loaded = read_source(spec.source, wanted, spec.timezone)
    else:
        raise SpecError(
            "The spec has no source. Add source: {database: erp.duckdb, table: kpis}, or pass a frame."
        )
    rows = loaded.rows.rename(columns=str) if derivation else loaded.rows
    if derivation and len(rows):
        # Keys and numbers get the spec's spelling first, under which it lists their codes and ratings.
        marked = spec.marked_columns if isinstance(spec, Spec) else []
        spelt = [name for name in (*named, *marked) if not derivation.makes(name)]
        rows = find_columns(rows, spelt, spelt, origin, add_absent=False)
        due = before_widening(derivation, rows, named) if wanted.long else derivation
        rows = derive(rows, due, spec, origin, findings)
    if len(rows) or not derivation:
        rows = find_columns(rows, named, optional, origin)
    if len(rows) and wanted.long and isinstance(spec, Spec):
        rows = _without_empty_periods(rows, rows[wanted.long.value], spec, origin)
    if not len(rows):
        raise NotReadyError(f"{origin} has no rows. Load the data, then run again.")
    return origin, replace(loaded, rows=rows)


def _without_empty_periods(
    rows: pd.DataFrame, values: "pd.Series[Any]", spec: Spec, origin: str
) -> pd.DataFrame:
    """Leave out the periods with no value at all, since exports list a year before they have its values."""
    is_empty = np.isnan(as_numbers(values)) if values.dtype.kind in "biuf" else as_text(values).isna()
    if not spec.period or not is_empty.any():
        return rows
    column = rows[spec.period.column]
    # A day with no value stays if its period has others, so that its gaps are reported.
    periods = (
        number_periods(column, spec, spec.period, origin).numbers
        if spec.period.frequency
        else pd.factorize(column, use_na_sentinel=False)[0]
    )
    has_values = np.bincount(periods, ~is_empty) > 0
    return rows if has_values.all() else rows[has_values[periods]]


def before_widening(derivation: Derivation, rows: pd.DataFrame, named: Collection[str]) -> Derivation:
    """The steps to run on a long table before it is widened: its keys, and a `where` on its own columns."""
    known = {fold_name(str(name)) for name in rows.columns}
    where = derivation.where
    return derivation.only(named, with_where=where is not None and known >= set(map(fold_name, where.inputs)))


def find_columns(
    rows: pd.DataFrame,
    columns: Collection[str],
    optional: Collection[str],
    origin: str,
    add_absent: bool = True,
) -> pd.DataFrame:
    """The rows with these columns renamed to the spec's spelling. Raises if a required one is absent."""
    names = [str(name) for name in rows.columns]
    spellings: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        spellings.setdefault(fold_name(name), []).append(position)
    renamed = list(names)
    problems = []
    absent: dict[str, float] = {}
    for column in columns:
        alike = spellings.get(fold_name(column), [])
        matches = [position for position in alike if names[position] == column] or alike
        if len(matches) == 1:
            renamed[matches[0]] = column
        elif matches:
            problems.append(f'{len(matches)} columns are called "{column}".')
        elif column in optional:
            absent |= {column: np.nan} if add_absent else {}
        else:
            problems.append(f'There is no column "{column}".{did_you_mean(column, names)}')
    if problems:
        headline = f"{origin}: {counted(len(problems), 'column')} of the spec cannot be found."
        fix = (
            "Correct the spec or the source; for a file, see source.encoding and header_row. "
            f"Its columns are: {listed(names, 40)}."
        )
        raise InputError(headline, problems, fix)
    rows = with_columns(rows.set_axis(renamed, axis="columns"), absent)
    return rows if rows.columns.is_unique or not add_absent else rows.loc[:, ~rows.columns.duplicated()]
