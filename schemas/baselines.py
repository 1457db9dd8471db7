"""A baseline: the screened values that one model for all periods is fitted on."""

from dataclasses import dataclass

import pandas as pd

from eigenrank.schemas.contract import check_numbers
from eigenrank.schemas.results import ENTITY, GROUP, KEYS
from eigenrank.schemas.table import BOOLEAN, VARCHAR, Column, Table
from eigenrank.spec.job import Job

BASELINE_ROWS = Table(
    "baseline_rows",
    "One row for each entity and period of a baseline, in order of group.",
    ("period", *KEYS),
    (
        GROUP,
        Column("period", VARCHAR, "The period that the values are from."),
        ENTITY,
        Column("outlier", BOOLEAN, "Whether screening flagged the entity."),
    ),
)


@dataclass(frozen=True)
class Baseline:
    """The screened values of one or more periods, on which one model is fitted for all periods.

    `key` says which specs it serves, and `id` is a fingerprint of the values. Keeping the values, not just
    the coefficients, lets variants and refits use the baseline too. `left_out` has the periods that belong
    in it, but were stopped by an error or a question.
    """

    key: str
    id: str
    rows: pd.DataFrame
    values: pd.DataFrame
    left_out: tuple[str, ...] = ()

    def check(self, spec: Job | None) -> None:
        BASELINE_ROWS.validate(self.rows)
        check_numbers(self.values, self.values.columns, len(self.rows))
