"""Named rules that a frame must meet, as a pandera schema."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandera.config import ValidationDepth, config_context
from pandera.errors import SchemaError
from pandera.pandas import Check, DataFrameSchema

FrameRule = Callable[[pd.DataFrame], bool]


def require(name: str, frame: pd.DataFrame, rules: Mapping[str, FrameRule]) -> None:
    """Raise pandera's SchemaError, naming the first rule that the frame breaks.

    pandera's cost is in its checks, not in the rows. So the rules run as one, until that fails.
    """
    together = Check(lambda rows: all(rule(rows) for rule in rules.values()))
    try:
        enforce(DataFrameSchema(checks=together, name=name), frame)
    except SchemaError:
        checks = [Check(rule, name=title) for title, rule in rules.items()]
        enforce(DataFrameSchema(checks=checks, name=name), frame)
        raise


def enforce(schema: DataFrameSchema, frame: pd.DataFrame) -> None:
    """pandera would copy the data, or else keep a note on the frame that fails noisily at exit."""
    # Environment variables can turn pandera off, and then a cell that is no number would be scored.
    with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
        schema.validate(frame.copy(deep=False), inplace=True)


def all_finite(numbers: NDArray[np.float64]) -> bool:
    """A sum reads the numbers once and allocates nothing. Ours are far too small to overflow it."""
    with np.errstate(invalid="ignore"):
        return bool(np.isfinite(numbers.sum()))
