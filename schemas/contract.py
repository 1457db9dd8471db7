"""Hold frames to their pandera schemas, and say which rows fail."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandera.config import ValidationDepth, config_context
from pandera.errors import SchemaError, SchemaErrors
from pandera.pandas import Check, DataFrameSchema

from eigenrank.messages.errors import SHOWN_DETAILS, listed

# The frames that have passed within `checked_once`, by their schema's name and their id.
_PASSED: ContextVar[WeakValueDictionary[object, pd.DataFrame] | None] = ContextVar("passed", default=None)


@contextmanager
def checked_once() -> Iterator[None]:
    """Within this block, a frame that has passed a schema is not checked against it again.

    That is safe where nothing but our own steps touches the data.
    """
    passed = _PASSED.get()
    token = _PASSED.set(WeakValueDictionary() if passed is None else passed)
    try:
        yield
    finally:
        _PASSED.reset(token)


def enforce(schema: DataFrameSchema, frame: pd.DataFrame) -> pd.DataFrame:
    """The frame as the schema parses it. Raises pandera's SchemaError, which names the rows at fault."""
    passed = _PASSED.get()
    if passed is not None and (schema.name, id(frame)) in passed:
        return frame
    frame = with_unique_index(frame)
    try:
        # Environment variables can turn pandera off, and then a cell that is no number would be scored.
        with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
            # Unless it works in place, pandera copies the data.
            parsed = schema.validate(frame.copy(deep=False), inplace=True)
    except (SchemaError, SchemaErrors) as raised:
        error = raised.schema_errors[0] if isinstance(raised, SchemaErrors) else raised
        cases = error.failure_cases
        at_fault: Any = cases["index"] if isinstance(cases, pd.DataFrame) and "index" in cases else []
        if len(rows := frame[frame.index.isin(at_fault)].head(SHOWN_DETAILS)):
            error.args = (
                f"{error}\nThese rows of {schema.name} are at fault:\n{rows.to_string(max_cols=8)}",
            )
        raise error from None
    if passed is not None and not schema.parsers:
        passed[schema.name, id(frame)] = frame
    return parsed


def with_unique_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame, with its rows numbered anew if their labels repeat, which pandera could not report."""
    return frame if frame.index.is_unique else frame.reset_index(drop=True)


def row_check(name: str, holds: Callable[[Any], Any]) -> Check:
    """A pandera check from a function that answers for each row, or for all at once. NULL passes."""

    def check(frame: Any) -> "bool | pd.Series[bool]":
        answers = holds(frame)
        if isinstance(answers, bool):
            return answers
        return bool(answers.all()) or pd.Series(answers, frame.index).fillna(True)

    return Check(check, name=name, ignore_na=False, n_failure_cases=SHOWN_DETAILS)


def finite_rows(numbers: NDArray[np.float64], gaps: bool) -> Any:
    """Which rows have only finite numbers, or NaN too if `gaps` are allowed; or True, if all are finite."""
    # A product reads the numbers once, faster than a sum. Ours are far too small to overflow it.
    with np.errstate(invalid="ignore"):
        if np.isfinite((np.ones(len(numbers)) @ numbers).sum()):
            return True
    is_allowed = ~np.isinf(numbers) if gaps else np.isfinite(numbers)
    return is_allowed.all(axis=1)


def check_numbers(numbers: pd.DataFrame, names: Iterable[str], rows: int, gaps: bool = False) -> None:
    """Require this many rows of floats in exactly these columns, all finite except for any allowed `gaps`."""
    enforce(_numbers_schema(frozenset(names), rows, gaps), numbers)


@lru_cache(maxsize=32)
def _numbers_schema(names: frozenset[str], rows: int, gaps: bool) -> DataFrameSchema:
    """The schema for `check_numbers`. It checks the matrix whole, since there may be a thousand columns."""
    rules: dict[str, Callable[[pd.DataFrame], Any]] = {
        f"float64_columns({listed(sorted(names), SHOWN_DETAILS)})": lambda frame: (
            sorted(frame.columns.tolist()) == sorted(names) and {*frame.dtypes} <= {np.dtype("float64")}
        ),
        "one_row_for_each_entity": lambda frame: len(frame) == rows,
        "all_finite": lambda frame: finite_rows(frame.to_numpy(), gaps),
    }
    return DataFrameSchema(checks=[row_check(*rule) for rule in rules.items()], name="values")
