"""The spec's ranges and expectations, as Great Expectations objects.

Importing this takes seconds, so it is imported only where a spec has such rules.
"""

import re
from typing import Any

import great_expectations as gx
from great_expectations.data_context.data_context.ephemeral_data_context import EphemeralDataContext
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.exceptions.exceptions import GreatExpectationsError
from great_expectations.expectations import registry
from great_expectations.expectations.expectation import Expectation

from eigenrank.messages.errors import SpecError, did_you_mean
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.settings import Rule

_COLUMN_ARGUMENTS = ("column", "column_A", "column_B")


def new_context() -> EphemeralDataContext:
    """A context that reads and writes no project files and sends nothing anywhere."""
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(),
        analytics_enabled=False,
        progress_bars=ProgressBarsConfig(globally=False),
    )
    return gx.get_context(project_config=config, mode="ephemeral")


def rules_of(spec: Spec) -> list[Rule]:
    """The indicators' ranges, as expectations, and then the spec's own."""
    between = "expect_column_values_to_be_between"
    ranges = [
        {"type": between, "column": name, "min_value": each.range[0], "max_value": each.range[1]}
        for name, each in spec.indicators.items()
        if each.range
    ]
    return [*map(Rule.model_validate, ranges), *spec.expectations]


def arguments_of(rule: Rule) -> dict[str, Any]:
    """The rule's arguments, written beside its type or, as Great Expectations does, under kwargs."""
    arguments = dict(rule.model_extra or {})
    if isinstance(arguments.get("kwargs"), dict):
        arguments |= arguments.pop("kwargs")
    return {key: value for key, value in arguments.items() if value is not None}


def columns_of(rule: Rule) -> list[str]:
    arguments = arguments_of(rule)
    named = [arguments[key] for key in _COLUMN_ARGUMENTS if key in arguments]
    return [str(column) for column in (*named, *arguments.get("column_list", ()))]


def to_expectation(rule: Rule, number: int) -> Expectation:
    """The rule as an expectation. Its `number` goes in the meta, since results come back in another order."""
    name = re.sub(r"(?<=[a-zA-Z])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", rule.type).lower()
    known = registry.list_registered_expectation_implementations()
    if name not in known:
        raise SpecError(f'expectations: Great Expectations has no "{rule.type}".{did_you_mean(name, known)}')
    kind = registry.get_expectation_impl(name)
    arguments = arguments_of(rule)
    for key in arguments:
        if key not in kind.__fields__:
            raise SpecError(f'expectations: {name} takes no "{key}".{did_you_mean(key, kind.__fields__)}')
    arguments |= {
        "severity": "critical" if rule.severity == "blocking" else "warning",
        "meta": {"number": number},
    }
    try:
        return kind(**arguments)
    except (ValueError, GreatExpectationsError) as error:
        raise SpecError(f"expectations: {name} has wrong arguments. Correct them.\n{error}") from None
