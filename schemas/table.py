"""A table is declared once. Its pandera contract, its SQL and its documentation follow from that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pandera

from eigenrank.schemas.text import TEXT


@dataclass(frozen=True)
class Kind:
    sql: str
    dtype: Any


VARCHAR = Kind("VARCHAR", TEXT)
BIGINT = Kind("BIGINT", pd.Int64Dtype())
DOUBLE = Kind("DOUBLE", np.dtype("float64"))
BOOLEAN = Kind("BOOLEAN", np.dtype("bool"))
DATE = Kind("DATE", np.dtype("datetime64[s]"))
TIMESTAMP = Kind("TIMESTAMP", np.dtype("datetime64[us]"))

FINITE = pandera.Check(lambda column: not np.isinf(column.to_numpy()).any(), name="finite")


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    meaning: str
    nullable: bool = False
    check: pandera.Check | None = None


@dataclass(frozen=True)
class Table:
    name: str
    grain: str
    columns: tuple[Column, ...]
    checks: tuple[pandera.Check, ...] = ()

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def contract(self) -> pandera.DataFrameSchema:
        columns = {
            column.name: pandera.Column(
                column.kind.dtype,
                column.check or (FINITE if column.kind is DOUBLE else None),
                nullable=column.nullable,
            )
            for column in self.columns
        }
        return pandera.DataFrameSchema(columns, list(self.checks), name=self.name, strict=True)

    def validate(self, frame: pd.DataFrame) -> None:
        self.contract.validate(frame, inplace=True)

    def frame(self, **values: Any) -> pd.DataFrame:
        """A frame of exactly these columns, in their declared order and types."""
        return pd.DataFrame(
            {column.name: _typed(values[column.name], column.kind) for column in self.columns}, copy=False
        )

    def from_rows(self, rows: Iterable[Sequence[object]]) -> pd.DataFrame:
        columns = list(zip(*rows, strict=True)) or [()] * len(self.columns)
        return self.frame(**{name: list(cells) for name, cells in zip(self.names, columns, strict=True)})


def _typed(values: Any, kind: Kind) -> Any:
    values = values.array if isinstance(values, pd.Series) else values
    if isinstance(kind.dtype, np.dtype):
        return np.asarray(values, dtype=kind.dtype)
    if kind is BIGINT and isinstance(values, np.ndarray):
        absent = np.isnan(values)
        return pd.arrays.IntegerArray(np.where(absent, 0, values).astype(np.int64), absent)
    return pd.array(values, dtype=kind.dtype, copy=False)


def stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Frames of one table, end to end."""
    filled = [frame for frame in frames if len(frame)] or frames[:1]
    return filled[0] if len(filled) == 1 else pd.concat(filled, ignore_index=True)
