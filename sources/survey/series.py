"""Survey a source for a monitor or a factor analysis: its time and its variables."""

from typing import Any

import pandas as pd

from eigenrank.messages.errors import InputError, SpecError, listed
from eigenrank.sources.reading import read_source
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.columns import (
    COUNTER,
    NUMBERS,
    PARTS_OF_YEARS,
    STAMP,
    TEXT,
    TIMES,
    distinct_texts,
    find_column,
    kind_of,
)
from eigenrank.sources.survey.tables import arrange
from eigenrank.sources.units import find_unit_column
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.drafting import Survey
from eigenrank.spec.series import MAX_STATES
from eigenrank.spec.source import Source

_names_faults = clues.Clue(r"^(?:is )?(?:faults?|anomaly|attack|att flag|labels?|changepoint|故障)$")


def _is_state(name: str, column: "pd.Series[Any]") -> bool:
    return len(distinct_texts(column)) <= MAX_STATES and not clues.names_calendar(name)


def survey_series(source: Source, kind: str, time: str | None) -> Survey:
    found = arrange(source, "indicator")
    source = Source(**found.source)
    rows = read_source(source, WantedColumns(everything=True, is_survey=True)).rows
    kinds = {
        str(name): TIMES if rows[name].dtype.kind == "M" else kind_of(str(name), rows[name]) for name in rows
    }
    times = [
        name
        for name, each in kinds.items()
        if each in (TIMES, STAMP) or any(map(clues.is_instant, rows[name].head(1).map(str)))
    ]
    times = times or [
        name
        for name, each in kinds.items()
        if (each == COUNTER or clues.names_time(name)) and rows[name].is_unique
    ]
    if not time and not times:
        raise SpecError(
            f"No column seems to hold the time. Name it with --time. There are: {listed(list(kinds), 20)}."
        )
    time = (
        find_column(time, list(kinds), "column")
        if time
        else max(times, key=lambda name: rows[name].nunique())
    )
    del kinds[time]
    per = find_unit_column(rows, rows[time], kinds) if kind == "monitor" else None
    kinds.pop(per or "", None)
    faults = [name for name in kinds if _names_faults(name)]
    labels = {"labels": faults[0]} if faults and kind == "monitor" else {}
    kinds |= dict.fromkeys(faults, "marks known faults")
    states = [
        name
        for name, each in kinds.items()
        if kind == "monitor" and each in (TEXT, PARTS_OF_YEARS) and _is_state(name, rows[name])
    ]
    variables = [name for name, each in kinds.items() if each == NUMBERS or name in states]
    if len(variables) == len(states):
        raise InputError(f"{source.origin} has no column of numbers beside {time}. Check the file.")
    left_out = {
        f'column "{name}"': "is no measurement" if each == TIMES else each
        for name, each in kinds.items()
        if name not in variables and name not in labels.values()
    }
    return Survey(
        source,
        {"kind": kind, "time": time, **({"per": per} if per else {}), **labels, "variables": variables},
        {},
        found.left_out | left_out,
    )
