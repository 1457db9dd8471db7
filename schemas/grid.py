"""A table with a row for each entity and label, held as matrices until someone needs its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandera.pandas import DataFrameSchema

from eigenrank.schemas.analyses import OBSTACLES
from eigenrank.schemas.catalogue import RESULT_TABLES
from eigenrank.schemas.contract import enforce, finite_rows, row_check
from eigenrank.schemas.results import COMPONENT_SCORES, KEYS
from eigenrank.schemas.table import Column, Table
from eigenrank.schemas.text import repeated, tiled


def measures_of(table: Table) -> list[Column]:
    """The columns of a table that a Grid holds as matrices."""
    return [column for column in table.columns if column.name not in (*KEYS, table.across)]


@dataclass(frozen=True)
class Grid:
    """A table with a row for each of n entities and k labels, as an (n, k) matrix for each other column.

    In `component_scores`, a group with fewer components than another has NaN, which stands for no row.
    In `obstacles`, NaN likewise marks an entity that falls short on nothing.
    """

    name: str
    entities: pd.DataFrame
    labels: Sequence[str]
    matrices: dict[str, NDArray[Any]]

    @property
    def table(self) -> Table:
        return next(table for table in RESULT_TABLES if table.name == self.name)

    def check(self) -> None:
        checks = [
            row_check(f"{each.name}, for each entity and label", partial(self._fits, each))
            for each in measures_of(self.table)
        ]
        enforce(DataFrameSchema(checks=checks, name=self.name), self.entities)

    def _fits(self, column: Column, entities: pd.DataFrame) -> Any:
        matrix = self.matrices[column.name]
        if matrix.shape != (len(entities), len(self.labels)):
            return False
        if column.within:
            return bool(matrix.min(initial=1) >= column.within[0])
        return finite_rows(matrix, gaps=column.nullable or self.table is COMPONENT_SCORES)

    def frame(self, copy: bool = True) -> pd.DataFrame:
        """The table's rows, one label after another. Without `copy`, they share the matrices' memory."""
        n, k = len(self.entities), len(self.labels)
        columns: dict[str, Any] = {key: tiled(self.entities[key], k) for key in KEYS}
        for name, matrix in self.matrices.items():
            columns[name] = matrix.flatten("F") if copy else matrix.ravel("F")
            # A matrix that pandas has lent is read-only, and users may write to their results.
            columns[name].flags.writeable = True
        if self.table is COMPONENT_SCORES:
            rows = self.table.frame(component=np.repeat(np.arange(1, k + 1), n), **columns)
            return rows.dropna(subset="score", ignore_index=True)
        rows = self.table.frame(**columns, **{self.table.across: repeated(self.labels, n)})
        return rows.dropna(ignore_index=True) if self.table is OBSTACLES else rows
