"""Check one period's rows against the structure that the spec implies, and against the user's rules."""

from contextlib import suppress
from itertools import compress

import numpy as np
import pandas as pd
from pandera.errors import SchemaError

from eigenrank.messages.errors import SHOWN_DETAILS, InputError, counted, listed
from eigenrank.messages.findings import Finding
from eigenrank.messages.words import Words
from eigenrank.methods.arrays import Floats
from eigenrank.schemas.coercion import LARGEST_NUMBER
from eigenrank.schemas.contract import enforce
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.results import CHECKS
from eigenrank.schemas.source import read_cells, source_schema
from eigenrank.schemas.table import stack
from eigenrank.spec.aggregation import CombinationRule, combination_rules
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import period_label
from eigenrank.tasks.matrices import to_frame
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Ingested, Panel
from eigenrank.tasks.validation.coded_gaps import without_codes
from eigenrank.tasks.validation.entities import EntityRows, display_names, entity_rows, is_listed
from eigenrank.tasks.validation.other_periods import carried_values
from eigenrank.tasks.validation.summaries import find_summaries
from eigenrank.tasks.validation.uneven_totals import report_uneven_totals

_FAR_FEWER = 0.75


@step
def validate(source: Ingested, period: str, spec: Spec) -> Panel:
    """Check one period's rows against `source_schema` and the user's rules, and make one row for each entity.

    Args:
        source: The result of `ingest`.
        period: One of its periods; "" if it has none.
    Returns:
        The period's entities, and their values as numbers.
    Raises:
        InputError: The period has no rows, a cell cannot be read, rows repeat, or a blocking rule is broken.
        SpecError: An expectation is not valid.
    """
    period = period_label(str(period))
    place = f"{source.origin}, {period}" if period else source.origin
    _check_period(source, period, spec, place)
    spec = spec.in_period(period)
    written = _checked_cells(source.rows_of(period), spec, place)
    cells, codes = without_codes(written, period, spec)
    found = entity_rows(cells, spec, source)
    entities, p = found.entities, len(spec.indicators)
    _check_repeats(found, spec, place)
    _check_measures(cells, spec, place)
    _check_ratios(entities, found.values, spec, place)

    is_summary = find_summaries(entities, found.values[:, :p], cells[spec.entity.id], source.apart, spec)
    checks = CHECKS.from_rows([])
    outcomes: list[Words] = []
    if spec.has_rules:
        from eigenrank.tasks.validation.rules import run_rules

        checks, outcomes = run_rules(written, spec, entities["entity"][is_summary].tolist())
    broken = [check for check in checks.to_dict("records") if not check["success"]] if len(checks) else []
    findings = _period_findings(source, period, len(entities), spec)
    for check, outcome in zip(broken, compress(outcomes, ~checks["success"]), strict=True):
        indicator = check["column_name"] if check["column_name"] in spec.indicators else ""
        findings.add(Finding.FAILED_EXPECTATION, indicator=indicator, outcome=outcome)
    for gap in codes:
        findings.add(Finding.CODED_GAP, **gap._asdict())
    _report_gaps(findings, found, spec, place)
    report_uneven_totals(findings, found, is_summary, spec)
    errors = {
        name: each.errors
        for name, each in found.combined.items()
        if each.errors is not None and name in spec.indicators
    }
    panel = Panel(
        period=period,
        place=place,
        entities=entities,
        values=to_frame(found.values[:, :p], spec.indicators),
        gate_values=to_frame(found.values[:, p:], spec.gates),
        standard_errors=pd.DataFrame(errors, entities.index),
        is_summary=is_summary,
        checks=checks,
        carried=carried_values(source, period, entities, found.values[:, :p], spec),
        findings=stack([source.findings, findings.frame()]),
    )
    if blocking := [check["message"] for check in broken if check["severity"] == "blocking"]:
        problem = f"the data breaks {counted(len(blocking), 'blocking rule')}."
        raise panel.refusal(problem, blocking, "Correct the data, or change the range or expectation.")
    return panel


def _check_period(source: Ingested, period: str, spec: Spec, place: str) -> None:
    if period not in source.positions:
        known = list(source.positions)
        span = listed(known) if len(known) <= 8 else f"{known[0]} to {known[-1]}"
        raise InputError(
            f"{place}: this period has no rows. The source has {span}. Name one of those, or load it."
        )
    if not source.is_read_for(period, spec):
        raise InputError(
            f"{place}: this large source was read only for {listed(source.periods)}. "
            f"Pass {period} to ingest too."
        )


def _period_findings(source: Ingested, period: str, n: int, spec: Spec) -> Findings:
    findings = Findings(spec)
    if spec.is_unfinished(period):
        findings.add(Finding.UNFINISHED, period=period)
    elif dates := source.partial.get(period):
        findings.add(Finding.PARTIAL, period=period, first=dates[0], last=dates[1])
    if source.left_out and period == source.periods[-1]:
        if unfinished := [each for each in source.left_out if spec.is_unfinished(each)]:
            findings.add(Finding.LEFT_UNFINISHED, periods=listed(unfinished))
        for each in (each for each in source.left_out if each not in unfinished):
            first, last = source.partial[each]
            findings.add(Finding.LEFT_PARTIAL, period=each, first=first, last=last)
    for previous in source.neighbours(period)[0][:1]:
        if n < _FAR_FEWER * len(source.positions[previous]):
            before = len(source.rows_of(previous)[spec.key_columns].drop_duplicates())
            if n < _FAR_FEWER * before:
                findings.add(Finding.FEW_ENTITIES, n=n, previous=previous, before=before)
    return findings


def _check_measures(cells: pd.DataFrame, spec: Spec, place: str) -> None:
    counts = [name for name, each in spec.indicators.items() if each.aggregate == "count"]
    needed = [name for name in spec.measures if name not in counts]
    if empty := [name for name in needed if np.isnan(np.fmax.reduce(cells[name].to_numpy()))]:
        raise InputError(
            f"{place}: no {spec.entity.id} has a value for {listed(empty)}. "
            "Load the values, or take that out of the indicators."
        )
    for name in {each.weight_by for each in spec.indicators.values() if each.weight_by}:
        if len(negative := cells[cells[name] < 0]):
            details = (
                f'{spec.entity.id} "{entity}": {weight:g}'
                for entity, weight in negative[[spec.entity.id, name]].to_numpy()
            )
            raise InputError(
                f"{place}: {name} is a weight, and is below 0.", details, "Correct those rows.", len(negative)
            )


def _report_gaps(findings: Findings, found: EntityRows, spec: Spec, place: str) -> None:
    """Say which values were combined from rows with empty cells, or refuse them under `missing: fail`."""
    gappy = {name: each for name, each in found.combined.items() if each.gaps.any()}
    ids = found.entities["entity"]
    if gappy and spec.missing.method == "fail":
        checked = ~is_listed(found.entities, list(spec.exclude))
        details = [
            f'{spec.entity.id} "{ids[row]}", {name}: {each.gaps[row]:,} of {each.rows[row]:,} rows'
            for name, each in gappy.items()
            for row in np.flatnonzero((each.gaps > 0) & checked).tolist()
        ]
        if details:
            headline = (
                f"{place}: {counted(len(details), 'value is', 'values are')} missing in some of the rows."
            )
            raise InputError(headline, details, "Fill them in, or choose another treatment under missing.")
    for name, each in gappy.items():
        worst = int((each.gaps / np.maximum(each.rows, 1)).argmax())
        is_total = combination_rules(spec)[name] == CombinationRule("sum")
        findings.add(
            Finding.SUM_OVER_GAPS if is_total else Finding.ROWS_LEFT_OUT,
            group=found.entities["group_name"][worst],
            entity=ids[worst],
            indicator=name,
            shown=display_names(found.entities, np.array([worst]))[0],
            count=each.gaps.sum(),
            entities=(each.gaps > 0).sum(),
            gaps=each.gaps[worst],
            rows=each.rows[worst],
        )


def _check_ratios(entities: pd.DataFrame, values: Floats, spec: Spec, place: str) -> None:
    details = [
        f'{spec.entity.id} "{entity}", {name} / {indicator.denominator}'
        for column, (name, indicator) in enumerate(spec.indicators.items())
        if indicator.denominator
        for entity in entities["entity"][np.abs(values[:, column]) > LARGEST_NUMBER]
    ]
    if details:
        headline = f"{place}: {counted(len(details), 'value has', 'values have')} a denominator of zero."
        raise InputError(headline, details, "Correct the denominators, or leave those cells empty.")


def _checked_cells(rows: pd.DataFrame, spec: Spec, place: str) -> pd.DataFrame:
    """The rows as `source_schema` reads them. pandera stops at one column, so the error names every cell."""
    with suppress(SchemaError):
        return enforce(source_schema(spec, key=False), rows)
    cells = read_cells(rows, spec)
    unnamed = np.argwhere(cells[spec.key_columns].isna())
    if len(unnamed):
        details = (f"row {rows.index[row] + 1}: no {spec.key_columns[column]}" for row, column in unnamed)
        headline = f"{place}: {counted(len(unnamed), 'name')} cannot be found."
        raise InputError(headline, details, "Fill them in, or leave those rows out.", len(unnamed))
    unread = np.argwhere(cells[list(spec.measures)].abs() > LARGEST_NUMBER)
    ids, names = cells[spec.entity.id], list(spec.measures.values())
    details = (
        f'{spec.entity.id} "{ids.iloc[row]}", {names[j]}: "{rows[names[j]].iloc[row]!s:.60}"'
        for row, j in unread
    )
    headline = f"{place}: {counted(len(unread), 'value')} cannot be read as numbers."
    fix = (
        f"Correct them, or leave the cells empty. A number is finite and at most {LARGEST_NUMBER:g} in size."
    )
    raise InputError(headline, details, fix, len(unread))


def _check_repeats(found: EntityRows, spec: Spec, place: str) -> None:
    unresolved = pd.DataFrame({name: each.unresolved for name, each in found.combined.items()})
    if not len(repeated := np.flatnonzero(unresolved.any(axis=1))):
        return
    details = []
    for row in repeated[:SHOWN_DETAILS]:
        group, entity = found.entities.iloc[row][["group_name", "entity"]]
        where = f' in {spec.group} "{group}"' if spec.group else ""
        which = "" if (own := unresolved.iloc[row]).all() else f", for {listed(own.index[own].tolist())}"
        details.append(f'{spec.entity.id} "{entity}"{where}{which}')
    headline = f"{place}: {counted(len(repeated), 'entity has', 'entities have')} more than one row."
    fix = "Remove the duplicates, or say how to combine them, as in aggregate: mean."
    if not spec.period:
        fix += " If the rows are different periods, name that column under period."
    raise InputError(headline, details, fix, len(repeated))
