"""The tables that pass from one step to the next, and are not published."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.schemas.results import (
    CATEGORY,
    ENTITY,
    ENTITY_LABEL,
    GROUP,
    POINTS,
    RANK,
    SCORE,
    SOURCE_ROWS,
    STATUS,
)
from eigenrank.schemas.table import BOOLEAN, DOUBLE, TIMESTAMP, VARCHAR, Column, Table


def _in_key_order(frame: pd.DataFrame) -> Any:
    group, entity = frame["group_name"].array, frame["entity"].array
    later = (group[1:] > group[:-1]) | ((group[1:] == group[:-1]) & (entity[1:] > entity[:-1]))
    return np.append(True, later)[: len(frame)]


def _times_rise(frame: pd.DataFrame) -> Any:
    times = frame["time"].to_numpy()
    return np.append(True, times[1:] > times[:-1])[: len(frame)]


ENTITIES = Table(
    "entities",
    "One row for each entity of a period, sorted, so that the source's row order changes nothing.",
    (),
    (
        GROUP,
        ENTITY,
        ENTITY_LABEL,
        Column("peers", VARCHAR, "The value of missing.by, or ''.", nullable=True),
        SOURCE_ROWS,
        CATEGORY,
    ),
    {"unique_and_sorted_by_group_and_entity": _in_key_order},
)

STANDING = Table(
    "standing",
    "What screening decided, row for row with the entities.",
    (),
    (
        STATUS,
        Column("outlier", BOOLEAN, "Whether any screening rule flagged the entity."),
        Column("suspect", BOOLEAN, "Whether one of its values looks like a typing error."),
        Column("treated", BOOLEAN, "Whether one of its values was imputed or winsorized."),
        Column("distance", DOUBLE, "Its robust Mahalanobis distance.", nullable=True),
    ),
)

SCORES = Table(
    "scores",
    "One row for each ranked entity.",
    (),
    (SCORE, Column("score_100", DOUBLE, "The score mapped onto 60–100."), RANK, POINTS),
)


RANGES = Table(
    "ranges",
    "One row for each ranked entity, or none without refits.",
    (),
    (replace(RANK, name="rank_low"), replace(RANK, name="rank_high")),
)

TIMES = Table(
    "times",
    "One row for each distinct time of a series.",
    (),
    (Column("time", TIMESTAMP, "When the readings were taken."),),
    {"times_rise": _times_rise},
)
