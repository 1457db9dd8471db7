"""A table is declared once. Its pandera contract, its SQL and its documentation follow from that."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pandera
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from eigenrank.schemas.text import TEXT, to_arrow


@dataclass(frozen=True)
class Kind:
    sql: str
    dtype: Any

    @property
    def list(self) -> "Kind":
        return Kind(f"{self.sql}[]", np.dtype("object"))


VARCHAR = Kind("VARCHAR", TEXT)
BIGINT = Kind("BIGINT", pd.Int64Dtype())
DOUBLE = Kind("DOUBLE", np.dtype("float64"))
BOOLEAN = Kind("BOOLEAN", np.dtype("bool"))
DATE = Kind("DATE", np.dtype("datetime64[s]"))
TIMESTAMP = Kind("TIMESTAMP", np.dtype("datetime64[us]"))


@dataclass(frozen=True)
class Column:
    """`within` bounds a number, and `choices` lists the texts allowed."""

    name: str
    kind: Kind
    meaning: str
    nullable: bool = False
    within: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()

    def admits(self, frame: pd.DataFrame) -> bool:
        cells = frame[self.name].array
        if self.kind is DOUBLE:
            numbers = np.asarray(cells)
            if np.isinf(numbers).any() if self.nullable else not all_finite(numbers):
                return False
        elif not self.nullable and (
            to_arrow(cells).null_count if self.kind is VARCHAR else cells.isna().any()
        ):
            return False
        if self.within:
            numbers = cells.to_numpy(np.float64, na_value=np.nan)
            return not ((numbers < self.within[0]) | (numbers > self.within[1])).any()
        return not self.choices or {*to_arrow(cells).unique().to_pylist()} <= {None, *self.choices}

    def __str__(self) -> str:
        rules = [self.kind.sql, *["finite"] * (self.kind is DOUBLE), *["not null"] * (not self.nullable)]
        if self.within:
            rules.append("from {:g} to {:g}".format(*self.within))
        if self.choices:
            rules.append(f"one of {', '.join(self.choices)}")
        return f"{self.name}: {', '.join(rules)}"


def enforce(contract: pandera.DataFrameSchema, frame: pd.DataFrame) -> None:
    """pandera would copy the data, or else keep a note on the frame that fails noisily at exit."""
    contract.validate(frame.copy(deep=False), inplace=True)


def all_finite(numbers: NDArray[np.float64]) -> bool:
    """A sum reads the numbers once and allocates nothing. Ours are far too small to overflow it."""
    with np.errstate(invalid="ignore"):
        return bool(np.isfinite(numbers.sum()))


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    grain: str
    columns: tuple[Column, ...]
    checks: tuple[pandera.Check, ...] = ()
    # A table with a row for each entity and each value of this column is held as a Grid.
    across: str = ""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def contract(self) -> pandera.DataFrameSchema:
        """Checks of the whole frame: a pandera Column costs ten times as much, whatever its length."""
        types = {column.name: column.kind.dtype for column in self.columns}
        layout = pandera.Check(
            lambda frame: frame.dtypes.to_dict() == types, name=f"exactly the columns {types}"
        )
        cells = [pandera.Check(column.admits, name=str(column)) for column in self.columns]
        return pandera.DataFrameSchema(checks=[layout, *cells, *self.checks], name=self.name)

    def validate(self, frame: pd.DataFrame) -> None:
        enforce(self.contract, frame)

    def frame(self, **values: Any) -> pd.DataFrame:
        """A frame of exactly these columns, in their declared order and types."""
        return pd.DataFrame(
            {column.name: _typed(values[column.name], column.kind) for column in self.columns}, copy=False
        )

    def from_rows(self, rows: Iterable[Sequence[object]]) -> pd.DataFrame:
        if columns := list(zip(*rows, strict=True)):
            return self.frame(**{name: list(cells) for name, cells in zip(self.names, columns, strict=True)})
        return self._empty.copy(deep=False)

    @cached_property
    def _empty(self) -> pd.DataFrame:
        return self.frame(**{name: [] for name in self.names})


def _typed(values: Any, kind: Kind) -> Any:
    values = values.array if isinstance(values, pd.Series) else values
    if kind.sql.endswith("[]"):
        return np.fromiter(values, object, len(values))
    if isinstance(kind.dtype, np.dtype):
        return np.asarray(values, dtype=kind.dtype)
    if kind is BIGINT and isinstance(values, np.ndarray):
        absent = np.isnan(values)
        return pd.arrays.IntegerArray(
            (np.where(absent, 0, values) if absent.any() else values).astype(np.int64), absent
        )
    if isinstance(values, ExtensionArray) and values.dtype == kind.dtype:
        return values
    return pd.array(values, dtype=kind.dtype, copy=False)


def stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Frames of one table, end to end."""
    filled = [frame for frame in frames if len(frame)] or frames[:1]
    return filled[0] if len(filled) == 1 else pd.concat(filled, ignore_index=True)
