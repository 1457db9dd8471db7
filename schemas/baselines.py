"""A baseline: the screened values that one model for all periods is fitted on."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from eigenrank.schemas import stages as panels
from eigenrank.schemas.results import ENTITY, GROUP
from eigenrank.schemas.table import BOOLEAN, VARCHAR, Column, Table

BASELINE_ROWS = Table(
    "baseline_rows",
    "One row for each entity and period of a baseline, in order of group.",
    (
        GROUP,
        Column("period", VARCHAR, "The period that the values are from."),
        ENTITY,
        Column("outlier", BOOLEAN, "Whether screening flagged the entity."),
    ),
)


@dataclass(frozen=True)
class Baseline:
    """`key` says which specs it serves, and `id` what its values are.

    Keeping the values, not just the coefficients, lets variants and refits use the baseline too.
    """

    key: str
    id: str
    rows: pd.DataFrame
    values: pd.DataFrame
    # What tasks have fitted on it so far: fitting again for each period would take quadratic time.
    fitted: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)

    def check(self) -> None:
        BASELINE_ROWS.validate(self.rows)
        panels.check_values(self.values, self.rows)
