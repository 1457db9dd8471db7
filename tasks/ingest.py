"""Read the source, find the spec's columns in it, and sort its rows into periods."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from eigenrank.schemas.cells import as_text
from eigenrank.schemas.errors import InputError, SpecError, counted, did_you_mean, explain, listed
from eigenrank.schemas.findings import Finding, Findings
from eigenrank.schemas.periods import period_label
from eigenrank.schemas.spec import Spec
from eigenrank.tasks.calendar import number_periods
from eigenrank.tasks.long_layout import widen
from eigenrank.tasks.stages import Ingested
from eigenrank.tasks.step import step
from eigenrank.warehouse.sources import read_source


@step
def ingest(spec: Spec, periods: Sequence[str] | None = None, frame: pd.DataFrame | None = None) -> Ingested:
    """Read the spec's source, or take `frame` in its place. `periods` defaults to all that it has."""
    if frame is not None:
        # An index that has a name is data, such as the entity; pandas users often put it there.
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        origin, rows = "The data frame", (frame.reset_index(named) if named else frame).reset_index(drop=True)
    elif spec.source:
        origin, rows = spec.source.table or "The query", read_source(spec.source, spec)
    else:
        raise SpecError(
            "The spec has no source. Add source: {database: erp.duckdb, table: kpis}, or pass a frame."
        )
    rows = _find_columns(rows, spec, origin)
    if not len(rows):
        raise InputError(f"{origin} has no rows. Load the data, then run again.")

    labels = list(dict.fromkeys(period_label(str(period)) for period in periods or ()))
    if not spec.period and len(labels) > 1:
        raise SpecError("The spec has no period column, so a period only labels the run. Name one at most.")
    if spec.period:
        found, numbers = number_periods(rows[spec.period.column], spec, spec.period, origin)
    else:
        found, numbers = labels or [""], np.zeros(len(rows), dtype=np.intp)
    if spec.long:
        rows = widen(rows, spec, spec.long, numbers, origin)
        numbers = numbers[rows.index]
    by_period = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    positions = dict(zip(found, by_period, strict=True))
    required = (*spec.key_columns, *spec.indicators)
    return Ingested(origin, rows, required, positions, tuple(sorted(labels) or found), _unknown(rows, spec))


def _find_columns(rows: pd.DataFrame, spec: Spec, origin: str) -> pd.DataFrame:
    """The rows under the spec's spelling of each column, which may differ in case and outer spaces."""
    names = [str(name) for name in rows.columns]
    spellings: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        spellings.setdefault(name.strip().casefold(), []).append(position)
    renamed, problems = list(names), []
    for column in spec.columns:
        alike = spellings.get(column.casefold(), [])
        matches = [position for position in alike if names[position] == column] or alike
        if len(matches) == 1:
            renamed[matches[0]] = column
        elif matches:
            problems.append(f'{len(matches)} columns are called "{column}".')
        else:
            problems.append(f'There is no column "{column}".{did_you_mean(column, names)}')
    if problems:
        headline = f"{origin}: {counted(len(problems), 'column')} of the spec cannot be found."
        fix = f"Correct the spec or the source. Its columns are: {listed(names, 40)}."
        raise InputError(explain(headline, problems, fix))
    rows = rows.set_axis(renamed, axis="columns")
    return rows if rows.columns.is_unique else rows.loc[:, ~rows.columns.duplicated()]


def _unknown(rows: pd.DataFrame, spec: Spec) -> pd.DataFrame:
    """Findings for entities that the spec lists and no period has: a misspelt one would be ranked."""
    findings = Findings()
    if spec.exclude or spec.accept:
        columns = filter(None, (spec.entity.id, spec.entity.label))
        known = {name for column in columns for name in as_text(rows[column]).dropna().unique()}
        for key, names in (("exclude", spec.exclude), ("accept", [entry.entity for entry in spec.accept])):
            for name in names:
                if name not in known:
                    findings.add(Finding.UNKNOWN_ENTITY, entity=name, key=key, hint=did_you_mean(name, known))
    return findings.frame()
