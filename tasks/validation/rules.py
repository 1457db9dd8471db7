"""Run the user's own rules through Great Expectations."""

import json
import threading
from typing import Any

import great_expectations as gx
import numpy as np
import pandas as pd
from great_expectations.core import ExpectationValidationResult

from eigenrank.messages.errors import SHOWN_DETAILS, SpecError, did_you_mean
from eigenrank.messages.rules import (
    BROKEN_BY_FIGURE,
    NO_EVIDENCE,
    NOT_EVALUATED,
    broken_by_rows,
    rule_in_words,
)
from eigenrank.messages.words import Words
from eigenrank.schemas.results import CHECKS
from eigenrank.schemas.source import read_cells
from eigenrank.schemas.table import with_columns
from eigenrank.spec.aggregation import combination_rules
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.expectations import arguments_of, columns_of, new_context, rules_of, to_expectation
from eigenrank.spec.settings import Rule
from eigenrank.tasks.preparation.corrections import corrections_in, multiplied
from eigenrank.tasks.preparation.prepare import Prepared

# Great Expectations keeps its current context in a global.
_ONE_CONTEXT = threading.Lock()


def run_rules(rows: pd.DataFrame, found: Prepared, spec: Spec) -> tuple[pd.DataFrame, list[Words]]:
    """Run the rules on one period's rows. Returns the rows of `checks`, and each outcome in words.

    Excluded entities and summaries are left out, so they break no rule.
    """
    rules, summaries = rules_of(spec), found.entities["entity"][found.is_summary].tolist()
    rows = _as_corrected(read_cells(rows, spec), found, spec)
    for column in (column for rule in rules for column in columns_of(rule)):
        if column not in rows.columns:
            raise SpecError(
                f'expectations: the source has no column "{column}".{did_you_mean(column, rows.columns)}'
            )
    for column in filter(None, (spec.entity.id, spec.entity.label)):
        if (excluded := rows[column].isin([*spec.exclude, *summaries])).any():
            rows = rows[~excluded]
    # Great Expectations is built for NumPy's types, not Arrow's.
    in_arrow = [name for name, dtype in rows.dtypes.items() if isinstance(dtype, pd.ArrowDtype)]
    rows = rows.assign(
        **{str(name): rows[name].array.__arrow_array__().to_pandas().array for name in in_arrow}
    )

    with _ONE_CONTEXT:
        asset = new_context().data_sources.add_pandas("source").add_dataframe_asset("period")
        batch = asset.add_batch_definition_whole_dataframe("rows").get_batch({"dataframe": rows})
        suite = gx.ExpectationSuite("rules")
        expectations = [to_expectation(rule, number) for number, rule in enumerate(rules)]
        ranges = expectations[: len(rules) - len(spec.expectations)]
        met = {number: result for number, each in enumerate(ranges) if (result := _met_range(each, rows))}
        suite.expectations = [each for number, each in enumerate(expectations) if number not in met]
        result_format = {"result_format": "SUMMARY", "partial_unexpected_count": SHOWN_DETAILS}
        results = batch.validate(suite, result_format=result_format).results
    by_number = met | {
        each.expectation_config.meta["number"]: each for each in results if each.expectation_config
    }
    outcomes = [
        _outcome(rule, number, by_number[number], rows[spec.entity.id], spec)
        for number, rule in enumerate(rules)
    ]
    return CHECKS.from_rows(row for row, _ in outcomes), [words for _, words in outcomes]


def _as_corrected(cells: pd.DataFrame, found: Prepared, spec: Spec) -> pd.DataFrame:
    """The cells with the spec's corrections in them: those of whole columns, and those of single cells.

    The corrected value of an entity with several rows stands for no one cell, and nor does a ratio or a
    count.
    """
    if not len(found.corrected):
        return cells
    plain = {
        name for name, rule in combination_rules(spec).items() if not rule.denominator and rule.way != "count"
    }
    columns = {}
    for each in corrections_in(found.period, spec):
        origin = each.taken_from or each.indicator
        if not each.entity and {each.indicator, origin} <= plain:
            columns[each.indicator] = multiplied(cells[origin].to_numpy(), each.times or 1.0)
    cells = with_columns(cells, columns)
    single = found.corrected.merge(found.entities[found.entities["source_rows"] == 1])
    keys = ["group_name", "entity"] if spec.group else ["entity"]
    for name, own in single.groupby("indicator"):
        if name in plain:
            rows = pd.MultiIndex.from_frame(own[keys]).get_indexer(
                pd.MultiIndex.from_frame(cells[spec.key_columns])
            )
            cells = with_columns(
                cells, {str(name): np.where(rows >= 0, own["value"].to_numpy()[rows], cells[name])}
            )
    return cells


def _met_range(expectation: Any, rows: pd.DataFrame) -> ExpectationValidationResult | None:
    """A passing result for a range that every value is in, or None if any value is outside it.

    This spares running it in Great Expectations, which takes 20 ms for each of up to 1,000 ranges.
    """
    values, low, high = rows[expectation.column].dropna(), expectation.min_value, expectation.max_value
    if not values.between(-np.inf if low is None else low, np.inf if high is None else high).all():
        return None
    counts = {"element_count": len(rows), "missing_count": len(rows) - len(values), "unexpected_count": 0}
    return ExpectationValidationResult(True, expectation.configuration, counts | {"unexpected_percent": 0.0})


def _outcome(
    rule: Rule, number: int, result: ExpectationValidationResult, entities: "pd.Series[str]", spec: Spec
) -> tuple[tuple[object, ...], Words]:
    """One rule's row of `checks`, and its outcome in words."""
    written: dict[str, Any] = result.to_json_dict()
    kind, column = written["expectation_config"]["type"], ", ".join(columns_of(rule))
    failure = None if result.success else _evidence(result, entities)
    words = rule_in_words(kind, arguments_of(rule), number + 1, spec.labels.get(column, column), failure)
    count = result.result.get("unexpected_count")
    return (kind, column, rule.severity, bool(result.success), count, words.en, json.dumps(written)), words


def _evidence(result: ExpectationValidationResult, entities: "pd.Series[str]") -> Words:
    """What broke a rule: the first rows that did, the figure observed, or why it could not be evaluated."""
    found = result.result
    if rows := found.get("partial_unexpected_index_list"):
        examples = list(zip(entities[rows], found["partial_unexpected_list"], strict=True))
        return broken_by_rows(str(entities.name), examples, found["unexpected_count"])
    if "observed_value" in found:
        return BROKEN_BY_FIGURE.filled(observed=str(found["observed_value"]))
    raised = [result.exception_info, *result.exception_info.values()]
    causes = [
        each["exception_message"] for each in raised if hasattr(each, "get") and each.get("exception_message")
    ]
    return NOT_EVALUATED.filled(cause=causes[0].rstrip(".")) if causes else NO_EVIDENCE
