"""Add runs to the history tables."""

import time
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenrank.messages.errors import WarehouseError
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.grid import KEYS
from eigenrank.schemas.history import PROVENANCE
from eigenrank.schemas.publication import Publication
from eigenrank.schemas.results import RESULT_TABLES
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


def publish(path: Path, records: pd.DataFrame, runs: Sequence[Run], restore: bool) -> Publication:
    """`records` has the rows in `runs` of those that were not skipped.

    One that is there already is left alone.
    """
    if records.empty and bi_copy.is_current(path):
        return Publication(path, runs, {}, REVISIONS.from_rows([]))
    ids = records["run_id"].tolist()
    with editing(path) as connection:
        known = {
            run_id
            for (run_id,) in rows(connection, f"SELECT run_id FROM {HISTORY}.runs WHERE run_id IN ?", ids)
        }
        new = [run for run in runs if not run.skipped and run.run_id not in known]
        if new:
            _insert_runs(connection, records[~records["run_id"].isin(known)], new, restore)
        states = rows(connection, f"SELECT run_id, state FROM {HISTORY}.run_states WHERE run_id IN ?", ids)
        largest_first = "ORDER BY period, abs(rank - rank_before) DESC, group_name, entity"
        revisions = fetch(connection, REVISIONS, f"FROM revisions WHERE run_id IN ? {largest_first}", ids)
    return Publication(path, runs, dict(states), revisions)


def next_run_number(connection: Connection) -> int:
    """From the clock, so that a warehouse made anew never reuses a number that its Parquet copy has."""
    (last,) = rows(connection, f"SELECT coalesce(max(run_number), 0) FROM {HISTORY}.{PROVENANCE.name}")[0]
    return max(int(last) + 1, time.time_ns() // 1_000)


def numbered(frame: pd.DataFrame, number: int) -> pa.Table:
    return to_table(frame).append_column("run_number", pa.array(np.full(len(frame), number, dtype=np.int64)))


def insert_records(connection: Connection, records: pd.DataFrame) -> None:
    name, kind = records[["evaluation", "kind"]].iloc[0]
    sql = (
        f"SELECT kind FROM {HISTORY}.runs WHERE evaluation = ? AND kind <> ? AND status = 'succeeded' LIMIT 1"
    )
    for (other,) in rows(connection, sql, name, kind):
        raise WarehouseError(f'The warehouse has a spec of kind {other} named "{name}". Choose another name.')
    listed = records.drop(columns=PROVENANCE.names)
    provenance = records[["run_number", *PROVENANCE.names]]
    insert(connection, f"{HISTORY}.runs", to_table(listed.assign(published_at=utc_now())).to_batches())
    insert(connection, f"{HISTORY}.{PROVENANCE.name}", to_table(provenance).to_batches())


def _insert_runs(connection: Connection, records: pd.DataFrame, runs: Sequence[Run], restore: bool) -> None:
    evaluation = records["evaluation"].iloc[0]
    first = next_run_number(connection)
    by_number = dict(enumerate(runs, first))
    for table in RESULT_TABLES:
        if table.across:
            grids = (
                (number, run.grids[table.name])
                for number, run in by_number.items()
                if table.name in run.grids
            )
            batches: Iterable[pa.RecordBatch] = chain.from_iterable(
                with_lists(numbered(grid.entities[list(KEYS)], number), grid.matrices)
                for number, grid in grids
            )
        else:
            frames = (
                numbered(run.tables[table.name], number)
                for number, run in by_number.items()
                if table.name in run.tables
            )
            batches = chain.from_iterable(each.to_batches(100_000) for each in frames)
        insert(connection, f"{HISTORY}.{table.name}", batches)
    labels = [
        {"run_number": number, "table_name": name, "labels": list(grid.labels)}
        for number, run in by_number.items()
        for name, grid in run.grids.items()
    ]
    insert(connection, f"{HISTORY}.labels", pa.Table.from_pylist(labels).to_batches())
    for baseline in {run.baseline.id: run.baseline for run in runs if run.baseline}.values():
        _insert_baseline(connection, baseline)

    sql = (
        f"SELECT period, state, run_number, run_id FROM {HISTORY}.run_states WHERE evaluation = ? "
        "AND (is_current OR state = 'withdrawn')"
    )
    before = {period: rest for period, *rest in rows(connection, sql, evaluation)}
    for number, run in by_number.items():
        if run.has_results and run.period in before:
            state, old, old_id = before[run.period]
            if state != "withdrawn":
                connection.execute(_REVISE, {"new": number, "old": old, "old_id": old_id})
            elif restore:
                record_decision(
                    connection, evaluation, run.period, "restore", number, "Evaluated again by name."
                )
    insert_records(connection, records.assign(run_number=list(by_number)))


def _insert_baseline(connection: Connection, baseline: Baseline) -> None:
    if rows(connection, f"FROM {HISTORY}.baselines WHERE baseline_id = ?", baseline.id):
        return
    rows(
        connection,
        f"INSERT INTO {HISTORY}.baselines VALUES (?, ?, ?)",
        baseline.id,
        baseline.key,
        list(baseline.values),
    )
    keys = to_table(baseline.rows.assign(baseline_id=baseline.id, position=np.arange(len(baseline.rows))))
    insert(connection, f"{HISTORY}.baseline_rows", with_lists(keys, {"value": baseline.values.to_numpy()}))
