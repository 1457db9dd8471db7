"""Check one period's rows against the structure that the spec implies, and against the user's rules."""

import numpy as np
import pandas as pd
from pandera.errors import SchemaError

from eigenrank.messages.errors import SHOWN_DETAILS, InputError, counted, error_text, listed
from eigenrank.messages.findings import Finding
from eigenrank.methods.arrays import Flags, Floats
from eigenrank.schemas.coercion import LARGEST_NUMBER
from eigenrank.schemas.contract import enforce
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.results import CHECKS
from eigenrank.schemas.stages import source_cells
from eigenrank.schemas.table import stack, with_columns
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import period_label
from eigenrank.tasks.matrices import to_frame
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Ingested, Panel
from eigenrank.tasks.validation.entities import read_cells, tidy
from eigenrank.tasks.validation.other_periods import carried_values

_FAR_FEWER = 0.75


@step
def validate(source: Ingested, period: str, spec: Spec) -> Panel:
    """One period of the source, as a row of numbers for each entity."""
    period = period_label(str(period))
    place = f"{source.origin}, {period}" if period else source.origin
    if period not in source.positions:
        found = list(source.positions)
        span = listed(found) if len(found) <= 8 else f"{found[0]} to {found[-1]}"
        raise InputError(
            f"{place}: this period has no rows. The source has {span}. Name one of those, or load it."
        )
    spec = spec.in_period(period)
    rows = source.rows_of(period)
    cells = read_cells(rows, spec)
    _check_cells(cells, rows, spec, place)
    entities, values, unresolved = tidy(cells, spec)
    if unresolved.any():
        raise _duplicates(entities, unresolved, spec, place)
    if empty := [name for name in spec.measures if np.isnan(np.fmax.reduce(cells[name].to_numpy()))]:
        raise InputError(
            f"{place}: no {spec.entity.id} has a value for {listed(empty)}. "
            "Load the values, or take that out of the indicators."
        )
    _check_ratios(entities, values, spec, place)

    checks = CHECKS.from_rows([])
    if spec.has_rules:
        from eigenrank.tasks.validation.rules import run_rules

        checks = run_rules(with_columns(rows, cells), spec)
    broken = [check for check in checks.to_dict("records") if not check["success"]] if len(checks) else []
    findings = _period_findings(source, period, len(entities), spec)
    for check in broken:
        indicator = check["column_name"] if check["column_name"] in spec.indicators else ""
        findings.add(Finding.FAILED_EXPECTATION, indicator=indicator, outcome=check["message"])
    carried = carried_values(source, period, entities, values, spec)
    panel = Panel(
        period,
        place,
        entities,
        to_frame(values, spec.indicators),
        checks,
        carried,
        stack([source.findings, findings.frame()]),
    )
    if blocking := [check["message"] for check in broken if check["severity"] == "blocking"]:
        problem = f"the data breaks {counted(len(blocking), 'blocking rule')}."
        raise panel.refusal(problem, blocking, "Correct the data, or change the range or expectation.")
    return panel


def _period_findings(source: Ingested, period: str, n: int, spec: Spec) -> Findings:
    findings = Findings(spec.language)
    if spec.is_unfinished(period):
        findings.add(Finding.UNFINISHED, period=period)
    if source.unfinished and period == source.periods[-1]:
        findings.add(Finding.LEFT_UNFINISHED, periods=listed(source.unfinished))
    for previous in source.neighbours(period)[0][:1]:
        if n < _FAR_FEWER * len(source.positions[previous]):
            before = len(source.rows_of(previous)[spec.key_columns].drop_duplicates())
            if n < _FAR_FEWER * before:
                findings.add(Finding.FEW_ENTITIES, n=n, previous=previous, before=before)
    return findings


def _check_ratios(entities: pd.DataFrame, values: Floats, spec: Spec, place: str) -> None:
    details = [
        f'{spec.entity.id} "{entity}", {name} / {indicator.denominator}'
        for column, (name, indicator) in enumerate(spec.indicators.items())
        if indicator.denominator
        for entity in entities["entity"][np.abs(values[:, column]) > LARGEST_NUMBER]
    ]
    if details:
        headline = f"{place}: {counted(len(details), 'value has', 'values have')} a denominator of zero."
        raise InputError(
            error_text(headline, details, "Correct the denominators, or leave those cells empty.")
        )


def _check_cells(cells: pd.DataFrame, rows: pd.DataFrame, spec: Spec, place: str) -> None:
    try:
        enforce(source_cells(spec.key_columns, spec.measures), cells)
    except SchemaError as error:
        rows_at, columns_at = np.nonzero(~error.check_output.to_numpy())
        failures = pd.DataFrame({"index": cells.index[rows_at], "column": cells.columns[columns_at]})
    else:
        return
    unnamed = failures["column"].isin(spec.key_columns)
    if unnamed.any():
        details = (
            f"row {row + 1}: no {column}" for row, column in failures[unnamed][["index", "column"]].to_numpy()
        )
        headline = f"{place}: {counted(unnamed.sum(), 'name')} cannot be found."
        raise InputError(
            error_text(headline, details, "Fill them in, or leave those rows out.", unnamed.sum())
        )
    details = (
        f'{spec.entity.id} "{cells.at[row, spec.entity.id]!s}", {column}: "{rows.at[row, column]!s:.60}"'
        for row, column in failures[["index", "column"]].to_numpy()
    )
    headline = f"{place}: {counted(len(failures), 'value')} cannot be read as numbers."
    fix = (
        f"Correct them, or leave the cells empty. A number is finite and at most {LARGEST_NUMBER:g} in size."
    )
    raise InputError(error_text(headline, details, fix, len(failures)))


def _duplicates(entities: pd.DataFrame, unresolved: Flags, spec: Spec, place: str) -> InputError:
    repeated = np.flatnonzero(unresolved.any(axis=1))
    names = np.array(list(spec.indicators))
    details = []
    for row in repeated[:SHOWN_DETAILS]:
        group, entity = entities.iloc[row][["group_name", "entity"]]
        where = f' in {spec.group} "{group}"' if spec.group else ""
        which = "" if unresolved[row].all() else f", for {listed(names[unresolved[row]].tolist())}"
        details.append(f'{spec.entity.id} "{entity}"{where}{which}')
    headline = f"{place}: {counted(len(repeated), 'entity has', 'entities have')} more than one row."
    fix = "Remove the duplicates, or say how to combine them, as in aggregate: mean."
    if not spec.period:
        fix += " If the rows are different periods, name that column under period."
    return InputError(error_text(headline, details, fix, len(repeated)))
