"""Read published results back."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pandas as pd

from eigenrank.schemas.errors import WarehouseError
from eigenrank.schemas.table import Table
from eigenrank.warehouse.connections import Connection, attached, identifier
from eigenrank.warehouse.layout import is_warehouse


@contextmanager
def reading(path: Path) -> Iterator[Connection]:
    nothing_yet = WarehouseError(f"{path} has no results yet. Run eigenrank evaluate first.")
    if not path.exists():
        raise nothing_yet
    try:
        with attached(path) as connection:
            if not is_warehouse(connection, path):
                raise nothing_yet
            yield connection
    except duckdb.Error as error:
        raise WarehouseError(
            f"{path} cannot be read. Close any program that is writing to it.\n{error}"
        ) from None


def read_view(path: Path, view: Table, evaluation: str) -> pd.DataFrame:
    """One evaluation's rows of a view."""
    with reading(path) as connection:
        sql = f"FROM {identifier(view.name)} WHERE evaluation = ? ORDER BY period"
        return view.frame(**connection.sql(sql, params=[evaluation]).to_arrow_table().to_pandas())
