"""The views that look across periods, over runs that were never published."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from eigenrank.schemas.history import DECISIONS
from eigenrank.schemas.table import Table, stack
from eigenrank.sources.connections import in_memory
from eigenrank.warehouse.layout import HISTORY, states_statement, view_query
from eigenrank.warehouse.transfer import fetch, to_table


def view_of_runs(view: Table, records: pd.DataFrame, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A view, by the warehouse's own SQL, from the runs' rows in `runs` and in its table, in their order."""
    stored = stack([each.assign(run_number=number) for number, each in enumerate(tables)])
    frames = {
        "runs": records.assign(run_number=range(len(records)), published_at=np.datetime64("NaT", "us")),
        "decisions": DECISIONS.from_rows([]),
        view.name: stored.assign(position=range(len(stored))),
    }
    with in_memory() as connection:
        connection.execute(f"CREATE SCHEMA {HISTORY}")
        for name, frame in frames.items():
            connection.from_arrow(to_table(frame)).create(f"{HISTORY}.{name}")
        connection.execute(states_statement())
        return fetch(connection, view, f"FROM ({view_query(view)}) ORDER BY period, position")
