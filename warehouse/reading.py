"""Read published results back."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb
import pandas as pd

from eigenrank.messages.errors import WarehouseError
from eigenrank.schemas.baselines import BASELINE_ROWS, Baseline
from eigenrank.schemas.grid import KEYS, Grid, measures_of
from eigenrank.schemas.results import COMPONENT_SCORES, RESULT_TABLES
from eigenrank.schemas.runs import Run
from eigenrank.schemas.table import Table
from eigenrank.schemas.views import RUNS_VIEW
from eigenrank.sources.connections import Connection, attached, identifier, rows, wait_for_lock
from eigenrank.warehouse.layout import HISTORY, is_warehouse
from eigenrank.warehouse.transfer import fetch, from_lists, to_arrow_table


def no_results(path: Path) -> WarehouseError:
    return WarehouseError(f"{path} has no results yet. Run eigenrank evaluate first.")


@contextmanager
def opened(path: Path) -> Iterator[Connection | None]:
    """The warehouse, read-only, or None if there is none yet."""
    try:
        with ExitStack() as stack:
            connection = (
                wait_for_lock(path, lambda: stack.enter_context(attached(path))) if path.exists() else None
            )
            yield connection if connection and is_warehouse(connection, path) else None
    except duckdb.Error as error:
        raise WarehouseError(f"{path} cannot be read. Check the spec's warehouse.\n{error}") from None


@contextmanager
def reading(path: Path) -> Iterator[Connection]:
    with opened(path) as connection:
        if not connection:
            raise no_results(path)
        yield connection


def read_view(
    path: Path, view: Table, evaluation: str, columns: list[str] | None = None, **equal: object
) -> pd.DataFrame:
    """One evaluation's rows of a view, oldest period first.

    `equal` gives values, or lists of them, that columns must have.
    """
    if columns:
        view = replace(view, columns=tuple(column for column in view.columns if column.name in columns))
    conditions = {"evaluation": evaluation, **equal}
    where = " AND ".join(
        f"{identifier(name)} {'IN' if isinstance(value, list) else '='} ?"
        for name, value in conditions.items()
    )
    with reading(path) as connection:
        sql = (
            f"SELECT {', '.join(map(identifier, view.names))} FROM {identifier(view.name)} "
            f"WHERE {where} ORDER BY period"
        )
        return fetch(connection, view, sql, *conditions.values())


def list_runs(path: Path, evaluation: str) -> pd.DataFrame:
    with reading(path) as connection:
        sql = (
            f"FROM {HISTORY}.run_states JOIN {HISTORY}.provenance USING (run_number) WHERE evaluation = ? "
            "ORDER BY period_start NULLS FIRST, run_number"
        )
        return fetch(connection, RUNS_VIEW, sql, evaluation)


def read_run(path: Path, run_id: str) -> tuple[Run, str]:
    """A successful run as it was published, and its spec as JSON."""
    with reading(path) as connection:
        sql = (
            f"SELECT run_number, period, finished_at, baseline_id, spec FROM {HISTORY}.runs "
            f"JOIN {HISTORY}.provenance USING (run_number) WHERE run_id = ?"
        )
        number, period, finished_at, baseline_id, spec = rows(connection, sql, run_id)[0]
        labels = dict(
            rows(connection, f"SELECT table_name, labels FROM {HISTORY}.labels WHERE run_number = ?", number)
        )
        tables, grids = {}, {}
        for table in RESULT_TABLES:
            sql = f"FROM {HISTORY}.{table.name} WHERE run_number = {number}"
            if not table.across:
                tables[table.name] = fetch(connection, table, sql)
            elif table.name in labels:
                stored = to_arrow_table(connection, sql)
                names = labels[table.name]
                matrices = {
                    each.name: from_lists(stored[each.name], len(names)) for each in measures_of(table)
                }
                grids[table.name] = Grid(
                    table, stored.select(KEYS).to_pandas(), names, matrices, table is COMPONENT_SCORES
                )
        baseline = read_baseline(connection, baseline_id) if baseline_id else None
    return Run(period, tables, grids, baseline, run_id=run_id, finished_at=finished_at), spec


def read_baseline(connection: Connection, baseline_id: str) -> Baseline:
    key, names = rows(
        connection,
        f"SELECT baseline_key, indicators FROM {HISTORY}.baselines WHERE baseline_id = ?",
        baseline_id,
    )[0]
    sql = f"FROM {HISTORY}.baseline_rows WHERE baseline_id = ? ORDER BY position"
    stored = to_arrow_table(connection, sql, baseline_id)
    values = pd.DataFrame(from_lists(stored["value"], len(names)), columns=names, copy=False)
    return Baseline(
        key, baseline_id, BASELINE_ROWS.frame(**stored.select(BASELINE_ROWS.names).to_pandas()), values
    )
