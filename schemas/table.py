"""A table is declared once. Its pandera contract, its SQL and its documentation follow from that."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray
from pandas.api.internals import create_dataframe_from_blocks

from eigenrank.schemas.contract import FrameRule, all_finite, require
from eigenrank.schemas.text import TEXT, from_arrow, to_arrow


@dataclass(frozen=True)
class ColumnType:
    sql: str
    dtype: Any

    @property
    def list(self) -> "ColumnType":
        return ColumnType(f"{self.sql}[]", np.dtype("object"))


VARCHAR = ColumnType("VARCHAR", TEXT)
BIGINT = ColumnType("BIGINT", pd.Int64Dtype())
DOUBLE = ColumnType("DOUBLE", np.dtype("float64"))
BOOLEAN = ColumnType("BOOLEAN", np.dtype("bool"))
DATE = ColumnType("DATE", np.dtype("datetime64[s]"))
TIMESTAMP = ColumnType("TIMESTAMP", np.dtype("datetime64[us]"))


@dataclass(frozen=True)
class Column:
    """`within` bounds a number, and `choices` lists the texts allowed."""

    name: str
    kind: ColumnType
    meaning: str
    nullable: bool = False
    within: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()

    def admits(self, frame: pd.DataFrame) -> bool:
        column = frame[self.name]
        cells = column.array
        if column.dtype != self.kind.dtype:
            return False
        if self.kind is VARCHAR:
            text = to_arrow(cells)
            allowed = not self.choices or {*text.unique().to_pylist()} <= {None, *self.choices}
            return allowed and (self.nullable or not text.null_count)
        if self.kind is DOUBLE:
            numbers = np.asarray(cells)
            if np.isinf(numbers).any() if self.nullable else not all_finite(numbers):
                return False
        elif not self.nullable and cells.isna().any():
            return False
        if not self.within:
            return True
        numbers = cells.to_numpy(np.float64, na_value=np.nan)
        return not ((numbers < self.within[0]) | (numbers > self.within[1])).any()

    def __str__(self) -> str:
        rules = [self.kind.sql, *["finite"] * (self.kind is DOUBLE), *["not null"] * (not self.nullable)]
        if self.within:
            rules.append("from {:g} to {:g}".format(*self.within))
        if self.choices:
            rules.append(f"one of {', '.join(self.choices)}")
        return f"{self.name}: {', '.join(rules)}"


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    grain: str
    columns: tuple[Column, ...]
    rules: Mapping[str, FrameRule] = field(default_factory=dict)
    # A table with a row for each entity and each value of this column is held as a Grid.
    across: str = ""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def _contract(self) -> dict[str, FrameRule]:
        """Rules of the whole frame: a pandera Column costs ten times as much, whatever its length."""
        names = self.names
        return {
            f"exactly the columns {names}": lambda frame: sorted(frame.columns.tolist()) == sorted(names),
            **{str(column): column.admits for column in self.columns},
            **self.rules,
        }

    def validate(self, frame: pd.DataFrame) -> None:
        require(self.name, frame, self._contract)

    def frame(self, /, **values: Any) -> pd.DataFrame:
        """A frame of exactly these columns, in their declared order and types."""
        arrays = [_typed(values[column.name], column.kind) for column in self.columns]
        (length,) = set(map(len, arrays))
        # The types are known, so pandas need not spend four times as long inferring them.
        blocks = [
            (array[None] if isinstance(array, np.ndarray) else array, np.array([position]))
            for position, array in enumerate(arrays)
        ]
        frame: pd.DataFrame = create_dataframe_from_blocks(blocks, pd.RangeIndex(length), self._index.view())
        return frame

    def from_records(self, records: Iterable[Mapping[str, object]]) -> pd.DataFrame:
        """A column that a record leaves out is NULL."""
        names = self.names
        return self.from_rows([record.get(name) for name in names] for record in records)

    def from_rows(self, rows: Iterable[Sequence[object]]) -> pd.DataFrame:
        if columns := list(zip(*rows, strict=True)):
            return self.frame(**{name: list(cells) for name, cells in zip(self.names, columns, strict=True)})
        return self._empty.copy(deep=False)

    @cached_property
    def _index(self) -> "pd.Index[str]":
        return pd.Index(self.names)

    @cached_property
    def _empty(self) -> pd.DataFrame:
        return self.frame(**{name: [] for name in self.names})


def _typed(values: Any, kind: ColumnType) -> Any:
    values = values.array if isinstance(values, pd.Series) else values
    if kind.sql.endswith("[]"):
        return np.fromiter(values, object, len(values))
    if isinstance(kind.dtype, np.dtype):
        return np.asarray(values, dtype=kind.dtype)
    if kind is BIGINT and isinstance(values, np.ndarray) and values.dtype.kind == "i":
        return pd.arrays.IntegerArray(values.astype(np.int64, copy=False), np.zeros(len(values), dtype=bool))
    if kind is BIGINT and isinstance(values, np.ndarray):
        absent = np.isnan(values)
        whole = np.where(absent, 0, values) if absent.any() else values
        return pd.arrays.IntegerArray(whole.astype(np.int64), absent)
    if isinstance(values, ExtensionArray) and values.dtype == kind.dtype:
        return values
    if kind is VARCHAR and isinstance(values, list):
        return from_arrow(pa.array(values, pa.large_string()))
    return pd.array(values, dtype=kind.dtype, copy=False)


def stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Frames of one table, end to end."""
    filled = [frame for frame in frames if len(frame)] or frames[:1]
    return filled[0] if len(filled) == 1 else pd.concat(filled, ignore_index=True)


def with_columns(rows: pd.DataFrame, columns: Mapping[str, Any] | pd.DataFrame) -> pd.DataFrame:
    """Like `assign`, which cannot take a user's column that is called self."""
    rows = rows.copy(deep=False)
    for name, column in columns.items():
        rows[name] = column
    return rows
