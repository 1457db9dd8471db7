"""Survey a source for a monitor or a factor analysis: its time and its variables."""

import re
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, SpecError, listed
from eigenrank.schemas.coercion import as_numbers
from eigenrank.sources.reading import read_source
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.choices import Hints
from eigenrank.sources.survey.columns import Column, Kind, find_column
from eigenrank.sources.survey.tables import find_tables
from eigenrank.sources.times import could_be_excel_days
from eigenrank.sources.units import find_unit_column
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.drafting import Survey
from eigenrank.spec.layout import Layout
from eigenrank.spec.series import MAX_STATES, MAX_VARIABLES
from eigenrank.spec.source import Source

_names_faults = clues.Clue(
    r"^(?:is )?(?:(?:fault|failure|anomaly|attack|att|event|class|label|outlier"
    r"|changepoint)s?\b.{0,8}|target)$"
    r"|normal/attack|故障|异常"
)
_MOST_KINDS_OF_FAULT = 30


def survey_series(source: Source, kind: str, hints: Hints) -> Survey:
    """What a source of readings in time seems to hold. `kind` is monitor or factors."""
    tables = find_tables(source, hints.table)
    source = tables.source_for(Layout(), is_found_by_name=len(tables.first.head.header) == 1)
    rows = read_source(source, WantedColumns(everything=True, is_survey=True)).rows
    columns = {str(name): Column(str(name), rows[name]) for name in rows}
    time = find_column(hints.period, list(columns), "column") if hints.period else _likely_time(columns)
    settings: dict[str, Any] = {"kind": kind, "time": time}
    if could_be_excel_days(columns.pop(time).cells):
        settings["time_numbers"] = "excel_days"
    left_out = {
        name: "is no measurement" if each.kind == Kind.TIMES else str(each.kind)
        for name, each in columns.items()
    }
    faults = [
        name
        for name, each in columns.items()
        if _names_faults(name) and len(each.texts) <= _MOST_KINDS_OF_FAULT
    ]
    left_out |= dict.fromkeys(faults, "marks known faults")
    variables = [name for name, each in columns.items() if name not in faults and _is_variable(each, kind)]
    if kind == "monitor":
        settings |= {"per": per} if (per := find_unit_column(rows, rows[time], columns)) else {}
        settings |= {"labels": faults[0]} if faults and _is_mostly_normal(rows[faults[0]]) else {}
        variables = [name for name in variables if name != per]
    if not any(columns[name].kind == Kind.NUMBERS for name in variables):
        raise InputError(f"{source.origin} has no column of numbers beside {time}. Check the file.")
    if kind == "factors" and (names := find_unit_column(rows, rows[time], columns, MAX_VARIABLES)):
        values = [name for name in variables if name != names]
        settings["long"] = {"indicator": names, "value": next(filter(clues.names_values, values), values[-1])}
    else:
        settings["variables"] = variables
    used = {
        *settings.get("variables", ()),
        *settings.get("long", {}).values(),
        settings.get("per"),
        settings.get("labels"),
    }
    reasons = {f'column "{name}"': why for name, why in left_out.items() if name not in used}
    return Survey(source, settings, {}, tables.left_out | reasons)


def _likely_time(columns: dict[str, Column]) -> str:
    """The column of dates with the most values; or else one that counts the rows, or is called a time."""

    def has_dates(column: Column) -> bool:
        is_instant = any(re.match(r"\d{4}-\d\d-\d\d[T ]\d", text) for text in column.texts[:1])
        return is_instant or column.kind in (Kind.TIMES, Kind.STAMP)

    times = list(filter(has_dates, columns.values())) or [
        each
        for each in columns.values()
        if (each.kind == Kind.COUNTER or clues.names_time(each.name)) and each.cells.is_unique
    ]
    if not times:
        raise SpecError(
            f"No column seems to hold the time. Name it with --time. There are: {listed(list(columns), 20)}."
        )
    return max(times, key=lambda each: each.cells.nunique()).name


def _is_variable(column: Column, kind: str) -> bool:
    """Whether a column has measurements, or for a monitor a few named states."""
    is_state = column.kind in (Kind.TEXT, Kind.PARTS_OF_YEARS) and len(column.texts) <= MAX_STATES
    return column.kind == Kind.NUMBERS or (
        kind == "monitor" and is_state and not clues.names_calendar(column.name)
    )


def _is_mostly_normal(labels: "pd.Series[Any]") -> bool:
    """Whether labels would leave rows to train on. Classes numbered from 1 would make every row a fault."""
    numbers = as_numbers(labels)
    return not np.isfinite(numbers).any() or bool((np.nan_to_num(numbers) == 0).mean() > 0.2)
