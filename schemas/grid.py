"""A table with a row for each entity and label, held as matrices until someone needs its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.schemas.contract import all_finite, require
from eigenrank.schemas.table import DOUBLE, VARCHAR, Column, Table
from eigenrank.schemas.text import repeated, tiled

KEYS = ("group_name", "entity")


def measures_of(table: Table) -> list[Column]:
    return [column for column in table.columns if column.name not in (*KEYS, table.across)]


@dataclass(frozen=True)
class Grid:
    """(n, k) matrices, by column name, for n entities and k labels.

    If it is `ragged`, a cell that is NaN in the first matrix has no row.
    """

    table: Table
    entities: pd.DataFrame
    labels: Sequence[str]
    matrices: dict[str, NDArray[Any]]
    ragged: bool = False

    def check(self) -> None:
        rules = {
            f"{column}, for each entity and label": partial(self._fits, column)
            for column in measures_of(self.table)
        }
        require(self.table.name, self.entities, rules)

    def _fits(self, column: Column, entities: pd.DataFrame) -> bool:
        matrix = self.matrices[column.name]
        complete = column.kind is not DOUBLE or column.nullable or self.ragged or all_finite(matrix)
        bounded = not column.within or not matrix.size or matrix.min() >= column.within[0]
        return matrix.shape == (len(entities), len(self.labels)) and complete and bounded

    def frame(self) -> pd.DataFrame:
        """The rows, one label after another. They share the matrices' memory."""
        n, k = len(self.entities), len(self.labels)
        columns: dict[str, Any] = {key: tiled(self.entities[key], k) for key in KEYS}
        textual = next(each for each in self.table.columns if each.name == self.table.across).kind is VARCHAR
        columns[self.table.across] = (
            repeated(self.labels, n) if textual else np.repeat(np.array(self.labels, int), n)
        )
        for name, matrix in self.matrices.items():
            columns[name] = matrix.ravel("F")
            # pandas lends its arrays read-only.
            columns[name].flags.writeable = True
        rows = self.table.frame(**columns)
        return rows.dropna(subset=next(iter(self.matrices)), ignore_index=True) if self.ragged else rows
