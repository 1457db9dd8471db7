"""Check one period's structure, run the user's rules on it, and raise its open questions."""

from itertools import compress

import numpy as np
import pandas as pd

from eigenrank.messages.errors import SHOWN_DETAILS, InputError, counted, listed
from eigenrank.messages.findings import Finding
from eigenrank.schemas.coercion import LARGEST_NUMBER
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.results import CHECKS
from eigenrank.schemas.table import stack
from eigenrank.spec.aggregation import CombinationRule, combination_rules
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.questions import OpenQuestionsError
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.matrices import to_frame
from eigenrank.tasks.preparation.entities import display_name
from eigenrank.tasks.preparation.prepare import Prepared, prepare
from eigenrank.tasks.questions.asking import doubts_of
from eigenrank.tasks.questions.entries import check_entries
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Panel
from eigenrank.tasks.validation.answered import report_answers, report_suspects
from eigenrank.tasks.validation.carrying import carried_values
from eigenrank.tasks.validation.uneven_totals import report_uneven_totals

_FAR_FEWER = 0.75


@step
def validate(source: Ingested, period: str, spec: Spec) -> Panel:
    """Prepare one period, hold it to the user's rules, and stop at any question that the spec leaves open.

    Args:
        source: The result of `ingest`.
        period: One of its periods; "" if it has none.
    Returns:
        The period's entities, and their values as numbers.
    Raises:
        InputError: The period has no rows, a cell cannot be read, rows repeat, or a blocking rule is broken.
        OpenQuestionsError: Something could change the result, and the spec must say which is right.
        SpecError: An expectation is not valid.
    """
    found = prepare(source, period, spec)
    place, own = source.place_of(found.period), spec.in_period(found.period)
    _check_repeats(found, own, place)
    _check_values(found, own, place)
    findings = _period_findings(source, found.period, len(found.entities), own)
    checks = _apply_rules(findings, source, found, own)
    check_entries(findings, source, found, spec)
    doubts = doubts_of(source, found, spec)
    if doubts.open:
        error = OpenQuestionsError.of(source.origin, doubts.open, spec)
        error.checks = checks
        raise error
    report_answers(findings, found, own)
    report_suspects(findings, found, doubts.suspects)
    _report_gaps(findings, found, own, place)
    report_uneven_totals(findings, found, own)
    p = len(own.indicators)
    errors = {name: each.errors for name, each in list(found.combined.items())[:p] if each.errors is not None}
    return Panel(
        period=found.period,
        place=place,
        entities=found.entities,
        values=to_frame(found.values[:, :p], own.indicators),
        gate_values=to_frame(found.values[:, p:], own.gates),
        standard_errors=pd.DataFrame(errors, found.entities.index),
        is_summary=found.is_summary,
        checks=checks,
        carried=carried_values(source, found, spec),
        corrected=found.corrected,
        findings=stack([source.findings, findings.frame()]),
    )


def _apply_rules(findings: Findings, source: Ingested, found: Prepared, spec: Spec) -> pd.DataFrame:
    """The outcomes of the user's rules. Raises if a blocking one is broken."""
    if not spec.has_rules:
        return CHECKS.from_rows([])
    from eigenrank.tasks.validation.rules import run_rules

    checks, outcomes = run_rules(source.rows_of(found.period), found, spec)
    broken = checks[~checks["success"]].to_dict("records")
    if blocking := [check["message"] for check in broken if check["severity"] == "blocking"]:
        headline = (
            f"{source.place_of(found.period)}: the data breaks {counted(len(blocking), 'blocking rule')}."
        )
        fix = (
            "Correct the data, or change the range or expectation. List a code for no value under "
            "missing_values."
        )
        error = InputError(headline, blocking, fix)
        error.checks = checks
        raise error
    for check, outcome in zip(broken, compress(outcomes, ~checks["success"]), strict=True):
        indicator = check["column_name"] if check["column_name"] in spec.indicators else ""
        findings.add(Finding.FAILED_EXPECTATION, indicator=indicator, outcome=outcome)
    return checks


def _period_findings(source: Ingested, period: str, n: int, spec: Spec) -> Findings:
    """The findings about a period as a whole: it is unfinished or partial, or has far fewer entities."""
    findings = Findings(spec)
    if spec.is_unfinished(period):
        findings.add(Finding.UNFINISHED, period=period)
    elif dates := source.partial.get(period):
        findings.add(Finding.PARTIAL, period=period, first=dates[0], last=dates[1])
    elif thin := source.thin.get(period):
        findings.add(Finding.THIN_PERIOD, period=period, thin=thin.thin, parts=len(thin.parts))
    if period in source.partial or period in source.thin:
        findings.add(Finding.NOT_WHOLE, period=period)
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


def _report_gaps(findings: Findings, found: Prepared, spec: Spec, place: str) -> None:
    """Say which values were combined from rows with empty cells, or refuse them under `missing: fail`."""
    gappy = {name: each for name, each in found.combined.items() if each.gaps.any()}
    ids = found.entities["entity"]
    if gappy and spec.missing.method == "fail":
        details = [
            f'{spec.entity.id} "{ids[row]}", {name}: {each.gaps[row]:,} of {each.rows[row]:,} rows'
            for name, each in gappy.items()
            for row in np.flatnonzero((each.gaps > 0) & found.is_judged).tolist()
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
            shown=display_name(found.entities, worst),
            count=each.gaps.sum(),
            entities=(each.gaps > 0).sum(),
            gaps=each.gaps[worst],
            rows=each.rows[worst],
        )


def _check_values(found: Prepared, spec: Spec, place: str) -> None:
    """Refuse a column that has no value at all, and a value whose denominator is zero."""
    rules, details = combination_rules(spec), []
    for column, (name, rule) in zip(found.values.T, rules.items(), strict=True):
        # A sum over gaps is missing too, and has a finding of its own.
        used = found.combined[name].totals.get("used") if found.combined else None
        if np.isnan(np.fmax.reduce(column)) and (used is None or not used.any()):
            raise InputError(
                f"{place}: no {spec.entity.id} has a value for "
                f"{' with '.join(filter(None, (name, rule.denominator, rule.weight)))}. "
                "Load the values, or take that out of the indicators."
            )
        if rule.denominator:
            ids = found.entities["entity"][np.abs(column) > LARGEST_NUMBER]
            details += [f'{spec.entity.id} "{entity}", {name} / {rule.denominator}' for entity in ids]
    if details:
        headline = f"{place}: {counted(len(details), 'value has', 'values have')} a denominator of zero."
        raise InputError(headline, details, "Correct the denominators, or leave those cells empty.")


def _check_repeats(found: Prepared, spec: Spec, place: str) -> None:
    """Refuse entities that have several rows, where the spec gives no way to combine them."""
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
    if spec.aliases:
        fix += " Entities that aliases join have their rows together."
    if not spec.period:
        fix += " If the rows are different periods, name that column under period."
    raise InputError(headline, details, fix, len(repeated))
