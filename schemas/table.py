"""A table is declared once. Its pandera schema, its SQL and its documentation follow from that."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pandera
from pandas.api.types import is_list_like

from eigenrank.schemas.contract import enforce, row_check, with_unique_index
from eigenrank.schemas.text import TEXT, repeated, to_arrow


@dataclass(frozen=True)
class ColumnType:
    sql: str
    dtype: Any

    @property
    def list(self) -> ColumnType:
        return ColumnType(f"{self.sql}[]", np.dtype("object"))


VARCHAR = ColumnType("VARCHAR", TEXT)
BIGINT = ColumnType("BIGINT", pd.Int64Dtype())
DOUBLE = ColumnType("DOUBLE", np.dtype("float64"))
BOOLEAN = ColumnType("BOOLEAN", np.dtype("bool"))
DATE = ColumnType("DATE", np.dtype("datetime64[s]"))
TIMESTAMP = ColumnType("TIMESTAMP", np.dtype("datetime64[us]"))


@dataclass(frozen=True)
class Column:
    """A column of a table. `within` bounds a number, and `choices` lists the texts allowed."""

    name: str
    kind: ColumnType
    meaning: str
    nullable: bool = False
    within: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()

    def to_pandera(self, coerce: bool) -> pandera.Column:
        checks = []
        if self.choices:
            checks.append(row_check(f"one of {', '.join(self.choices)}", self._is_a_choice))
        if self.within:
            checks.append(row_check("from {:g} to {:g}".format(*self.within), self._is_within))
        # NumPy's bool would read NULL, or any text, as true.
        dtype = "boolean" if coerce and self.kind is BOOLEAN else self.kind.dtype
        # Whole numbers are converted by the table's parser, since pandera would cut 1.5 down to 1.
        converts = coerce and self.kind is not BIGINT
        return pandera.Column(
            dtype, checks, nullable=self.nullable, coerce=converts, description=self.meaning
        )

    # pandera's own isin and between take three times as long.
    def _is_a_choice(self, cells: "pd.Series[str]") -> Any:
        return {*to_arrow(cells).unique().to_pylist()} <= {None, *self.choices} or cells.isin(self.choices)

    def _is_within(self, cells: "pd.Series[Any]") -> Any:
        numbers = cells.array.to_numpy(np.float64, na_value=np.nan)
        low, high = self.within or (0, 0)
        return ~((numbers < low) | (numbers > high))


@dataclass(frozen=True, eq=False)
class Table:
    """A table's declaration. No two rows share a `key`, and each row meets the `identities`.

    A table with a row for each entity and each value of the column `across` is held as a Grid.
    """

    name: str
    grain: str
    key: tuple[str, ...]
    columns: tuple[Column, ...]
    identities: Mapping[str, Callable[[pd.DataFrame], Any]] = field(default_factory=dict)
    across: str = ""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def to_pandera(self, coerce: bool = False) -> pandera.DataFrameSchema:
        """A new pandera schema of the table. With `coerce`, it converts columns to their declared types."""
        doubles = [column.name for column in self.columns if column.kind is DOUBLE]
        finite = {
            "no infinity": lambda rows: ~np.any([np.isinf(rows[name].array) for name in doubles], axis=0)
        }
        return pandera.DataFrameSchema(
            {column.name: column.to_pandera(coerce) for column in self.columns},
            [row_check(*each) for each in {**(finite if doubles else {}), **self.identities}.items()],
            unique=list(self.key) or None,
            parsers=pandera.Parser(self._with_whole_numbers) if coerce else None,
            strict=True,
            name=self.name,
            description=self.grain,
        )

    def validate(self, frame: pd.DataFrame) -> None:
        enforce(self._schema, frame)

    def frame(self, /, **values: Any) -> pd.DataFrame:
        """A frame of exactly these columns, in their order and types. A lone value fills its column."""
        length = max(len(values[name]) for name in self.names if is_list_like(values[name]))
        arrays = {each.name: _typed(values[each.name], each.kind, length) for each in self.columns}
        return pd.DataFrame(arrays, copy=False)

    def from_records(self, records: Iterable[Mapping[str, object]]) -> pd.DataFrame:
        """A frame of the table from a mapping for each row. A column that a record leaves out is NULL."""
        return self.from_rows(list(map(record.get, self.names)) for record in records)

    def from_rows(self, rows: Iterable[Sequence[object]]) -> pd.DataFrame:
        if columns := list(zip(*rows, strict=True)):
            return self.frame(**dict(zip(self.names, map(list, columns), strict=True)))
        return self._empty.copy(deep=False)

    def _with_whole_numbers(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame = with_unique_index(frame).copy(deep=False)
        for name in (each.name for each in self.columns if each.kind is BIGINT and each.name in frame):
            with suppress(TypeError, ValueError):
                frame[name] = frame[name].astype(BIGINT.dtype)
        return frame

    @cached_property
    def _schema(self) -> pandera.DataFrameSchema:
        return self.to_pandera()

    @cached_property
    def _empty(self) -> pd.DataFrame:
        return self.frame(**{name: [] for name in self.names})


def _typed(values: Any, kind: ColumnType, length: int) -> Any:
    if not is_list_like(values):
        return repeated([values], length) if kind is VARCHAR else _typed([values], kind, 1).repeat(length)
    values = values.array if isinstance(values, pd.Series) else values
    if kind.sql.endswith("[]"):
        return np.fromiter(values, object, len(values))
    if isinstance(kind.dtype, np.dtype):
        return np.asarray(values, dtype=kind.dtype)
    if kind is BIGINT and isinstance(values, np.ndarray) and values.dtype.kind == "i":
        return pd.arrays.IntegerArray(values.astype(np.int64, copy=False), np.zeros(length, dtype=bool))
    return pd.array(values, dtype=kind.dtype, copy=False)


def stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Frames of one table, end to end."""
    filled = [frame for frame in frames if len(frame)] or frames[:1]
    return filled[0] if len(filled) == 1 else pd.concat(filled, ignore_index=True)


def with_columns(rows: pd.DataFrame, columns: Mapping[str, Any] | pd.DataFrame) -> pd.DataFrame:
    """The rows with these columns added or replaced. `assign` could not take a column called self."""
    rows = rows.copy(deep=False)
    for name, column in columns.items():
        rows[name] = column
    return rows


def index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its named index levels as columns, since pandas users often put the entity there."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame
