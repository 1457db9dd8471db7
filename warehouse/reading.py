"""Read published results back."""

import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd

from eigenrank.messages.errors import WarehouseError, did_you_mean, listed
from eigenrank.schemas.baselines import BASELINE_ROWS, Baseline
from eigenrank.schemas.catalogue import RESULT_TABLES
from eigenrank.schemas.grid import Grid, measures_of
from eigenrank.schemas.results import KEYS
from eigenrank.schemas.runs import Run
from eigenrank.schemas.table import Table
from eigenrank.schemas.views import RUNS_VIEW
from eigenrank.sources.connections import Connection, attached, identifier, rows, wait_for_lock
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import EXAMPLES, parse_period, period_label
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.migrations import bring_up_to_date, is_up_to_date, stored_format
from eigenrank.warehouse.transfer import fetch, from_lists, to_arrow_table

_OPEN: ContextVar[tuple[Path, Connection] | None] = ContextVar("open", default=None)


def no_results(path: Path) -> WarehouseError:
    return WarehouseError(f"{path} has no results yet. Run eigenrank evaluate first.")


@contextmanager
def opened(path: Path) -> Iterator[Connection | None]:
    """Open the warehouse read-only, or yield None if there is none.

    A warehouse of an older format is read through a migrated copy.
    """
    try:
        with ExitStack() as stack:
            connection = (
                wait_for_lock(path, lambda: stack.enter_context(attached(path))) if path.exists() else None
            )
            if not connection or stored_format(connection, path) is None:
                yield None
            elif is_up_to_date(connection, path):
                yield connection
            else:
                copy = _migrated_copy(path, path.stat().st_mtime_ns)
                yield stack.enter_context(attached(Path(copy.name, path.name)))
    except duckdb.Error as error:
        raise WarehouseError(f"{path} cannot be read. Check the spec's warehouse.\n{error}") from None


@lru_cache(maxsize=1)
def _migrated_copy(path: Path, changed_at: int) -> TemporaryDirectory[str]:
    """A private folder with a migrated copy of the warehouse. It lasts for as long as it is cached."""
    folder = TemporaryDirectory(prefix="eigenrank-")
    for each in (path, path.with_name(f"{path.name}.wal")):
        if each.exists():
            shutil.copyfile(each, Path(folder.name, each.name))
    with attached(Path(folder.name, path.name), read_only=False) as connection:
        bring_up_to_date(connection, path)
    return folder


@contextmanager
def reading(path: Path) -> Iterator[Connection]:
    """Open a warehouse that must exist, read-only.

    Nested calls share one connection, and so all see the same state of the warehouse.
    """
    if (held := _OPEN.get()) and held[0] == path:
        yield held[1]
        return
    with opened(path) as connection:
        if not connection:
            raise no_results(path)
        token = _OPEN.set((path, connection))
        try:
            yield connection
        finally:
            _OPEN.reset(token)


def read_view(
    path: Path, view: Table, evaluation: str, columns: list[str] | None = None, **equal: object
) -> pd.DataFrame:
    """One evaluation's rows of a view, oldest period first.

    `equal` gives values, or lists of them, that columns must have.
    """
    if columns:
        view = replace(view, columns=tuple(column for column in view.columns if column.name in columns))
    if [] in equal.values():
        return view.from_rows([])
    conditions = {"evaluation": evaluation, **equal}
    where = " AND ".join(
        f"{identifier(name)} {'IN' if isinstance(value, list) else '='} ?"
        for name, value in conditions.items()
    )
    names = ", ".join(map(identifier, view.names))
    sql = f"SELECT {names} FROM {identifier(view.name)} WHERE {where} ORDER BY period"
    with reading(path) as connection:
        return fetch(connection, view, sql, *conditions.values())


def list_runs(path: Path, evaluation: str) -> pd.DataFrame:
    with reading(path) as connection:
        sql = (
            f"FROM {HISTORY}.run_states JOIN {HISTORY}.provenance USING (run_number) WHERE evaluation = ? "
            "ORDER BY period_start NULLS FIRST, run_number"
        )
        return fetch(connection, RUNS_VIEW, sql, evaluation)


def list_leaders(path: Path, evaluation: str) -> pd.DataFrame:
    """The entities ranked first in each group and shown period, with the verdict and `ranked_count`."""
    sql = f"""
        SELECT
            period, group_name, coalesce(own.entity_label, own.entity) AS leader,
            verdicts.verdict, verdicts.ranked_count
        FROM {HISTORY}.run_states JOIN {HISTORY}.verdicts USING (run_number)
        JOIN {HISTORY}.ranking AS own USING (run_number, group_name)
        WHERE evaluation = ? AND is_current AND own.rank = 1 ORDER BY ALL
    """
    with reading(path) as connection:
        return connection.execute(sql, [evaluation]).df()


def read_run(path: Path, run_id: str) -> tuple[Run, Spec]:
    """A successful run as it was published, and the spec that it was made with."""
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
                grids[table.name] = Grid(table.name, stored.select(KEYS).to_pandas(), names, matrices)
        baseline = read_baseline(connection, baseline_id) if baseline_id else None
    run = Run(period, tables, grids, baseline, run_id=run_id, finished_at=finished_at)
    return run, stored_spec(spec, run_id)


def stored_spec(stored: str, run_id: str) -> Spec:
    """The spec stored with a run, less its schedule, which affects no result and may be in an older form."""
    return Spec.parse(json.loads(stored) | {"schedule": None}, place=f"The spec stored with run {run_id}")


def read_baseline(connection: Connection, baseline_id: str) -> Baseline:
    sql = f"SELECT baseline_key, indicators, left_out FROM {HISTORY}.baselines WHERE baseline_id = ?"
    key, names, left_out = rows(connection, sql, baseline_id)[0]
    sql = f"FROM {HISTORY}.baseline_rows WHERE baseline_id = ? ORDER BY position"
    stored = to_arrow_table(connection, sql, baseline_id)
    values = pd.DataFrame(from_lists(stored["value"], len(names)), columns=names, copy=False)
    keys = BASELINE_ROWS.frame(**stored.select(BASELINE_ROWS.names).to_pandas())
    return Baseline(key, baseline_id, keys, values, tuple(left_out or ()))


def find_runs(runs: pd.DataFrame, spec: Spec, period: str | None, run_id: str | None) -> pd.DataFrame:
    """Choose among the rows of `list_runs`: the run whose id begins with `run_id`, or else the shown runs.

    A `period` narrows the shown runs to that one. Raises if nothing is found.
    """
    if run_id:
        runs = runs[runs["run_id"].str.startswith(run_id.lower()) & (runs["status"] == "succeeded")]
        if len(runs) != 1:
            raise WarehouseError(
                f'{spec.name} has {len(runs)} successful runs whose id begins with "{run_id}". '
                "eigenrank runs lists them."
            )
        return runs
    runs = runs[runs["is_current"]]
    shown = runs["period"].tolist()
    if period and not parse_period(period) and period not in shown:
        raise WarehouseError(f'"{period}" is not a period. Write periods as {EXAMPLES}.')
    if period is not None:
        runs = runs[runs["period"] == period_label(period)]
    if runs.empty:
        sought = f"{spec.name} {period or ''}".strip()
        hint = "Evaluate it first."
        if shown:
            hint = f"It shows {listed(shown[::-1])}.{did_you_mean(period or '', shown)}"
        raise WarehouseError(f"{spec.warehouse} shows no ranking of {sought}. {hint}")
    return runs
