"""Read the source, find the spec's columns in it, and sort its rows into periods."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenrank.schemas.cells import as_text
from eigenrank.schemas.errors import (
    InputError,
    NotReadyError,
    SpecError,
    counted,
    did_you_mean,
    explain,
    listed,
)
from eigenrank.schemas.finding_kinds import Finding
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.periods import EXAMPLES, parse_period, period_label
from eigenrank.schemas.spec import Spec
from eigenrank.tasks.baseline import is_unfinished
from eigenrank.tasks.calendar import number_periods
from eigenrank.tasks.long_layout import widen
from eigenrank.tasks.stages import Ingested
from eigenrank.tasks.step import step
from eigenrank.warehouse.sources import read_source

MAX_PERIODS = 2_400


@step
def ingest(spec: Spec, periods: Sequence[str] | None = None, frame: pd.DataFrame | None = None) -> Ingested:
    """Read the spec's source, or take `frame` in its place.

    `periods` defaults to all of its finished ones.
    """
    labels = sorted({period_label(str(period)) for period in periods or ()})
    if not spec.period and len(labels) > 1:
        raise SpecError("The spec has no period column, so a period only labels the run. Name one at most.")
    source = read_rows(spec, frame, *labels[:1])
    if labels:
        return replace(source, periods=tuple(labels))
    unfinished = tuple(period for period in source.periods if is_unfinished(period, spec))
    if unfinished == source.periods:
        raise InputError(
            f"{source.origin}: {listed(unfinished)} has not ended. Name the period to evaluate it anyway."
        )
    return replace(
        source, periods=source.periods[: len(source.periods) - len(unfinished)], unfinished=unfinished
    )


@step
def ingest_range(spec: Spec, first: str, last: str) -> Ingested:
    """Read the source, and select every period from `first` to `last`, whether it has rows or not.

    Of periods that have not ended, only one that is named as an end is selected.
    """
    ends, calendar = [parse_period(str(end)) for end in (first, last)], spec.calendar
    if not ends[0] or not ends[1]:
        raise SpecError(f'"{last if ends[0] else first}" is not a period. Write periods as {EXAMPLES}.')
    start, stop = calendar.start(ends[0]), calendar.end(ends[1])
    if start >= stop:
        raise SpecError(f"The range runs backwards, from {ends[0]} to {ends[1]}. Swap its ends.")
    if not spec.period and ends[0] != ends[1]:
        raise SpecError("A backfill of several periods needs a period column. Name one under period.")
    source = read_rows(spec, label=str(ends[0]))
    period, periods = calendar.containing(start, months_in(source)), []
    while calendar.start(period) < stop:
        if period in ends or not is_unfinished(str(period), spec):
            periods.append(str(period))
        period = period.shifted(1)
    if not 0 < len(periods) <= MAX_PERIODS:
        raise SpecError(
            f"The range has {len(periods):,} finished periods. A backfill takes 1 to {MAX_PERIODS:,}."
        )
    return replace(source, periods=tuple(periods))


def read_rows(spec: Spec, frame: pd.DataFrame | None = None, label: str = "") -> Ingested:
    """Every period of the source. With no period column it has one, which is called `label`."""
    origin, rows = read_table(spec, frame)
    rows = _find_columns(rows, spec, origin)
    if not len(rows):
        raise NotReadyError(f"{origin} has no rows. Load the data, then run again.")
    if spec.period:
        found, numbers = number_periods(rows[spec.period.column], spec, spec.period, origin)
    else:
        found, numbers = [label], np.zeros(len(rows), dtype=np.intp)
    if spec.long:
        rows = widen(rows, spec, spec.long, numbers, origin)
        numbers = numbers[rows.index]
    by_period = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    positions = dict(zip(found, by_period, strict=True))
    return Ingested(
        origin, rows, (*spec.key_columns, *spec.measures), positions, tuple(found), _unknown(rows, spec)
    )


def months_in(source: Ingested) -> int:
    return next(filter(None, map(parse_period, source.positions))).months


def read_table(spec: Spec, frame: pd.DataFrame | None) -> tuple[str, pd.DataFrame]:
    if frame is not None:
        # An index that has a name is data, such as the entity; pandas users often put it there.
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        return "The data frame", (frame.reset_index(named) if named else frame).reset_index(drop=True)
    if not spec.source:
        raise SpecError(
            "The spec has no source. Add source: {database: erp.duckdb, table: kpis}, or pass a frame."
        )
    return spec.source.origin, read_source(spec.source, spec)


def _find_columns(rows: pd.DataFrame, spec: Spec, origin: str) -> pd.DataFrame:
    """The rows under the spec's spelling of each column, which may differ in case and outer spaces."""
    names = [str(name) for name in rows.columns]
    spellings: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        spellings.setdefault(name.strip().casefold(), []).append(position)
    renamed, problems, absent = list(names), [], {}
    for column in spec.columns:
        alike = spellings.get(column.casefold(), [])
        matches = [position for position in alike if names[position] == column] or alike
        if len(matches) == 1:
            renamed[matches[0]] = column
        elif matches:
            problems.append(f'{len(matches)} columns are called "{column}".')
        elif column in spec.indicators and spec.indicators[column].is_temporary:
            # Only the periods that it counts in need it, and they will say that it is empty.
            absent[column] = np.nan
        else:
            problems.append(f'There is no column "{column}".{did_you_mean(column, names)}')
    if problems:
        headline = f"{origin}: {counted(len(problems), 'column')} of the spec cannot be found."
        fix = f"Correct the spec or the source. Its columns are: {listed(names, 40)}."
        raise InputError(explain(headline, problems, fix))
    rows = rows.set_axis(renamed, axis="columns").assign(**absent)
    return rows if rows.columns.is_unique else rows.loc[:, ~rows.columns.duplicated()]


def _unknown(rows: pd.DataFrame, spec: Spec) -> pd.DataFrame:
    """Findings for entities that the spec lists and no period has: a misspelt one would be ranked."""
    findings = Findings(spec.language)
    if spec.exclude or spec.accept:
        columns = filter(None, (spec.entity.id, spec.entity.label))
        known = {name for column in columns for name in as_text(rows[column]).dropna().unique()}
        for key, names in (("exclude", spec.exclude), ("accept", [entry.entity for entry in spec.accept])):
            for name in names:
                if name not in known:
                    findings.add(Finding.UNKNOWN_ENTITY, entity=name, key=key, hint=did_you_mean(name, known))
    return findings.frame()
