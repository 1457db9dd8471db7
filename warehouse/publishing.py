"""Add runs to the history tables."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenrank.messages.errors import WarehouseError, WarehouseHeldError
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.history import PROVENANCE, STORED_RUNS
from eigenrank.schemas.results import KEYS
from eigenrank.schemas.runs import Run, utc_now
from eigenrank.schemas.views import REVISIONS
from eigenrank.sources.connections import Connection, rows
from eigenrank.warehouse import bi_copy
from eigenrank.warehouse.decisions import record_decision
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.swap import editing
from eigenrank.warehouse.transfer import fetch, insert, to_table, with_lists

_REVISE = f"""
INSERT INTO {HISTORY}.revisions BY NAME
SELECT
    $new AS run_number, $old_id AS run_id_before, group_name, entity,
    new.rank, old.rank AS rank_before, new.score, old.score AS score_before
FROM (FROM {HISTORY}.ranking WHERE run_number = $new) AS new
FULL JOIN (FROM {HISTORY}.ranking WHERE run_number = $old) AS old USING (group_name, entity)
WHERE new.rank IS DISTINCT FROM old.rank
"""


def publish(
    path: Path, records: pd.DataFrame, runs: Sequence[Run], restore: bool
) -> tuple[dict[str, str], pd.DataFrame]:
    """Add runs of one spec, with their rows in `runs`. One that is there already is left alone.

    Returns each run's state by its id, and their rows of `revisions`.
    """
    if not runs and bi_copy.is_current(path):
        return {}, REVISIONS.from_rows([])
    ids = records["run_id"].tolist()
    with editing(path) as connection:
        known = [
            each for (each,) in rows(connection, f"SELECT run_id FROM {HISTORY}.runs WHERE run_id IN ?", ids)
        ]
        if new := [run for run in runs if run.run_id not in known]:
            name, kind = records[["evaluation", "kind"]].iloc[0]
            _refuse_conflicts(connection, name, kind, new)
            by_number = dict(enumerate(new, _next_run_number(connection)))
            _insert_results(connection, by_number)
            _record_changes(connection, name, by_number, restore)
            records = records[~records["run_id"].isin(known)].assign(
                run_number=list(by_number), published_at=utc_now()
            )
            for table in (STORED_RUNS, PROVENANCE):
                insert(
                    connection,
                    f"{HISTORY}.{table.name}",
                    to_table(records[[*{"run_number", *table.names}]]).to_batches(),
                )
        states = rows(connection, f"SELECT run_id, state FROM {HISTORY}.run_states WHERE run_id IN ?", ids)
        largest_first = "ORDER BY period, abs(rank - rank_before) DESC, group_name, entity"
        return dict(states), fetch(
            connection, REVISIONS, f"FROM revisions WHERE run_id IN ? {largest_first}", ids
        )


def _refuse_conflicts(connection: Connection, name: str, kind: str, runs: Sequence[Run]) -> None:
    own = f"FROM {HISTORY}.runs WHERE evaluation = ? AND status = 'succeeded'"
    for (other,) in rows(connection, f"SELECT DISTINCT kind {own} AND kind <> ?", name, kind):
        raise WarehouseError(f'The warehouse has a spec of kind {other} named "{name}". Choose another name.')
    latest = dict(rows(connection, f"SELECT period, arg_max(run_id, run_number) {own} GROUP BY period", name))
    if kind == "monitor" and any(run.has_results and run.follows != latest.get(run.period) for run in runs):
        raise WarehouseHeldError(
            f"Another run of {name} was published meanwhile. Run again to continue from it."
        )


def _next_run_number(connection: Connection) -> int:
    """From the clock, so that a warehouse made anew never reuses a number that its Parquet copy has."""
    (last,) = rows(connection, f"SELECT coalesce(max(run_number), 0) FROM {HISTORY}.{PROVENANCE.name}")[0]
    return max(int(last) + 1, time.time_ns() // 1_000)


def _insert_results(connection: Connection, runs: dict[int, Run]) -> None:
    def batches(name: str) -> Iterator[pa.RecordBatch]:
        for number, run in runs.items():
            if grid := run.grids.get(name):
                yield from with_lists(
                    to_table(grid.entities[list(KEYS)].assign(run_number=number)), grid.matrices
                )
            elif name in run.tables:
                yield from to_table(run.tables[name].assign(run_number=number)).to_batches(100_000)

    for name in sorted({name for run in runs.values() for name in (*run.tables, *run.grids)}):
        insert(connection, f"{HISTORY}.{name}", batches(name))
    labels = [
        {"run_number": number, "table_name": name, "labels": list(grid.labels)}
        for number, run in runs.items()
        for name, grid in run.grids.items()
    ]
    insert(connection, f"{HISTORY}.labels", pa.Table.from_pylist(labels).to_batches())
    for baseline in {run.baseline.id: run.baseline for run in runs.values() if run.baseline}.values():
        _insert_baseline(connection, baseline)


def _insert_baseline(connection: Connection, baseline: Baseline) -> None:
    if not rows(connection, f"FROM {HISTORY}.baselines WHERE baseline_id = ?", baseline.id):
        sql = f"INSERT INTO {HISTORY}.baselines VALUES (?, ?, ?)"
        rows(connection, sql, baseline.id, baseline.key, list(baseline.values))
        keys = to_table(baseline.rows.assign(baseline_id=baseline.id, position=np.arange(len(baseline.rows))))
        insert(
            connection, f"{HISTORY}.baseline_rows", with_lists(keys, {"value": baseline.values.to_numpy()})
        )


def _record_changes(connection: Connection, name: str, runs: dict[int, Run], restore: bool) -> None:
    """Whose rank differs from the run that is shown; or that a withdrawn period is shown again."""
    sql = f"SELECT period, state, run_number, run_id FROM {HISTORY}.run_states WHERE evaluation = ?"
    before = {
        period: rest
        for period, *rest in rows(connection, f"{sql} AND (is_current OR state = 'withdrawn')", name)
    }
    for number, run in runs.items():
        if "ranking" in run.tables and run.period in before:
            state, old, old_id = before[run.period]
            if state != "withdrawn":
                connection.execute(_REVISE, {"new": number, "old": old, "old_id": old_id})
            elif restore:
                record_decision(connection, name, run.period, "restore", number, "Evaluated again by name.")
