"""Run the user's own rules through Great Expectations."""

import json
import threading
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.core import ExpectationValidationResult

from eigenrank.messages.errors import SHOWN_DETAILS, SpecError, counted, did_you_mean
from eigenrank.schemas.results import CHECKS
from eigenrank.spec.evaluation import Rule, Spec
from eigenrank.spec.expectations import arguments_of, columns_of, new_context, rules_of, to_expectation

# Great Expectations keeps its current context in a global.
_ONE_CONTEXT = threading.Lock()


def run_rules(rows: pd.DataFrame, spec: Spec, summaries: list[str]) -> pd.DataFrame:
    """The `checks` of one period's rows. An excluded entity, or a total, cannot break a rule."""
    rules = rules_of(spec)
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
        suite.expectations = [to_expectation(rule, number) for number, rule in enumerate(rules)]
        result_format = {"result_format": "SUMMARY", "partial_unexpected_count": SHOWN_DETAILS}
        results = batch.validate(suite, result_format=result_format).results
    by_number = {each.expectation_config.meta["number"]: each for each in results if each.expectation_config}
    return CHECKS.from_rows(
        _check_row(rule, by_number[number], rows[spec.entity.id]) for number, rule in enumerate(rules)
    )


def _check_row(
    rule: Rule, result: ExpectationValidationResult, entities: "pd.Series[str]"
) -> tuple[object, ...]:
    written: dict[str, Any] = result.to_json_dict()
    kind = written["expectation_config"]["type"]
    message = f"{kind}({', '.join(f'{key}={value}' for key, value in arguments_of(rule).items())})"
    message += " is met." if result.success else f" is not met{_evidence(result, entities)}."
    column = ", ".join(columns_of(rule))
    count = result.result.get("unexpected_count")
    return kind, column, rule.severity, bool(result.success), count, message, json.dumps(written)


def _evidence(result: ExpectationValidationResult, entities: "pd.Series[str]") -> str:
    found = result.result
    if rows := found.get("partial_unexpected_index_list"):
        values = found["partial_unexpected_list"]
        shown = [
            f'{entities.name} "{entities[row]}": {value}' for row, value in zip(rows, values, strict=True)
        ]
        more = ", ..." if found["unexpected_count"] > len(shown) else ""
        return f" by {counted(found['unexpected_count'], 'row')}: {', '.join(shown)}{more}"
    if "observed_value" in found:
        return f": the data gives {found['observed_value']!s:.200}"
    raised = [result.exception_info, *result.exception_info.values()]
    causes = [
        each["exception_message"] for each in raised if hasattr(each, "get") and each.get("exception_message")
    ]
    return f", as it cannot be evaluated: {causes[0].rstrip('.')}" if causes else ""
