"""Query runs that were never published, with the same SQL as the warehouse's views."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd

from eigenrank.schemas.history import DECISIONS
from eigenrank.schemas.inputs import ALIASES
from eigenrank.schemas.monitor_views import MONITOR_VIEWS
from eigenrank.schemas.monitors import ACKNOWLEDGEMENTS, MONITOR_MODELS, TIMED_TABLES
from eigenrank.schemas.runs import Run
from eigenrank.schemas.table import Table, stack
from eigenrank.sources.connections import Connection, in_memory
from eigenrank.warehouse.layout import HISTORY, states_statement, view_query
from eigenrank.warehouse.transfer import fetch, to_table


def view_of_runs(view: Table, records: pd.DataFrame, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A view that reads one table, given the runs' `records` and each run's rows of that table."""
    stored = _numbered(tables)
    # Runs of one spec call each entity by the same name.
    own = {
        view.name: stored.assign(position=range(len(stored))),
        ALIASES.name: _numbered([ALIASES.from_rows([])]),
    }
    with _history(records, own) as connection:
        return fetch(connection, view, f"FROM ({view_query(view)}) ORDER BY period, position")


def monitor_view(view: Table, records: pd.DataFrame, runs: Sequence[Run]) -> pd.DataFrame:
    """One of a monitor's views over these runs, sorted by its key."""
    tables = {
        each.name: _numbered([run.frame(each.name) for run in runs])
        for each in (*TIMED_TABLES, MONITOR_MODELS, ACKNOWLEDGEMENTS)
    }
    with _history(records, tables) as connection:
        for each in MONITOR_VIEWS[: MONITOR_VIEWS.index(view) + 1]:
            connection.execute(f"CREATE VIEW {each.name} AS {view_query(each)}")
        order = ", ".join(view.key).replace("variable", "rank")
        return fetch(connection, view, f"FROM {view.name} ORDER BY {order}")


def _numbered(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return stack([each.assign(run_number=number) for number, each in enumerate(tables)])


@contextmanager
def _history(records: pd.DataFrame, tables: dict[str, pd.DataFrame]) -> Iterator[Connection]:
    """A database in memory with these runs' tables, laid out as the warehouse's history is."""
    runs = records.assign(run_number=range(len(records)), published_at=np.datetime64("NaT", "us"))
    with in_memory() as connection:
        connection.execute(f"CREATE SCHEMA {HISTORY}")
        for name, frame in {"runs": runs, "decisions": DECISIONS.from_rows([]), **tables}.items():
            connection.from_arrow(to_table(frame)).create(f"{HISTORY}.{name}")
        connection.execute(states_statement())
        yield connection
