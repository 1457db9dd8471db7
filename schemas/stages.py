"""Contracts of the frames that pass from one task to the next."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandera.pandas import Check, DataFrameSchema

from eigenrank.schemas.coercion import LARGEST_NUMBER
from eigenrank.schemas.contract import FrameRule, all_finite, require
from eigenrank.schemas.results import ENTITY, ENTITY_LABEL, GROUP, RANK, SCORE, STATUS
from eigenrank.schemas.table import BOOLEAN, DOUBLE, VARCHAR, Column, Table


def _in_key_order(frame: pd.DataFrame) -> bool:
    group, entity = frame["group_name"].array, frame["entity"].array
    later = (group[1:] > group[:-1]) | ((group[1:] == group[:-1]) & (entity[1:] > entity[:-1]))
    return bool(later.all())


ENTITIES = Table(
    "entities",
    "One row for each entity of a period, sorted, so that the source's row order changes nothing.",
    (GROUP, ENTITY, ENTITY_LABEL, Column("peers", VARCHAR, "The value of missing.by, or ''.", nullable=True)),
    {"unique_and_sorted_by_group_and_entity": _in_key_order},
)

STANDING = Table(
    "standing",
    "What screening decided, row for row with the entities.",
    (
        STATUS,
        Column("outlier", BOOLEAN, "Whether any screening rule flagged the entity."),
        Column("suspect", BOOLEAN, "Whether a value of its looks like a typing error."),
        Column("treated", BOOLEAN, "Whether a value of its was imputed or winsorized."),
        Column("distance", DOUBLE, "Its robust Mahalanobis distance.", nullable=True),
    ),
)

SCORES = Table(
    "scores",
    "One row for each ranked entity.",
    (SCORE, Column("score_100", DOUBLE, "The score mapped onto 60–100."), RANK),
)


def check_values(values: pd.DataFrame, entities: pd.DataFrame, gaps: bool = False) -> None:
    """A column of numbers for each indicator, row for row with the entities."""
    rules: dict[str, FrameRule] = {
        "one_row_for_each_entity": lambda frame: len(frame) == len(entities),
        "all_float64": lambda frame: all(dtype == np.float64 for dtype in frame.dtypes),
    }
    if gaps:
        rules["no_infinity"] = _has_no_infinity
    else:
        rules["all_finite"] = lambda frame: all_finite(frame.to_numpy())
    require("values", values, rules)


def _has_no_infinity(frame: pd.DataFrame) -> bool:
    numbers = frame.to_numpy()
    return all_finite(numbers) or not np.isinf(numbers).any()


def check_readings(readings: pd.DataFrame) -> None:
    """A column of numbers for each variable, indexed by time."""
    rules: dict[str, FrameRule] = {
        "times_rise": lambda frame: frame.index.is_monotonic_increasing and frame.index.is_unique,
        "no_infinity": _has_no_infinity,
    }
    require("readings", readings, rules)


def check_columns(rows: pd.DataFrame, columns: Sequence[str]) -> None:
    require("source", rows, {"has_columns": lambda frame: set(columns) <= set(frame.columns.tolist())})


def source_cells(keys: Sequence[str], indicators: Sequence[str]) -> DataFrameSchema:
    """A period's source rows once read: every key is filled, and every value is a number or empty."""

    def valid(cells: pd.DataFrame) -> bool | pd.DataFrame:
        invalid = {key: cells[key].isna().to_numpy() for key in keys}
        for name in indicators:
            values = cells[name].to_numpy()
            if np.fmax.reduce(values) > LARGEST_NUMBER or np.fmin.reduce(values) < -LARGEST_NUMBER:
                invalid[name] = np.abs(values) > LARGEST_NUMBER
        if not any(flags.any() for flags in invalid.values()):
            return True
        return ~pd.DataFrame(invalid, cells.index).reindex(columns=cells.columns, fill_value=False)

    return DataFrameSchema(checks=Check(valid, name="named_and_numeric", ignore_na=False), name="source")
