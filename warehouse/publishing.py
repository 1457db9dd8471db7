"""Add runs to the history tables."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.history import PROVENANCE, STORED_RUNS
from eigenrank.schemas.results import KEYS
from eigenrank.schemas.runs import Run, utc_now
from eigenrank.schemas.views import REVISIONS
from eigenrank.sources.connections import Connection, rows
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.warehouse.conflicts import (
    check_same_spec,
    is_outdated,
    refuse_fork,
    refuse_other_kind,
    settle_races,
)
from eigenrank.warehouse.decisions import record_decision
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.retiring import Leftovers, retire_leftovers
from eigenrank.warehouse.revising import record_revisions
from eigenrank.warehouse.swap import editing
from eigenrank.warehouse.transfer import fetch, insert, to_table, with_lists

_REPEATS = f"""
SELECT run_id FROM {HISTORY}.runs WHERE evaluation = ? AND fingerprint IS NOT NULL AND status = 'succeeded'
QUALIFY fingerprint = lag(fingerprint) OVER (PARTITION BY period ORDER BY run_number)
"""
_UNSHOWN = f"""
SELECT period, state FROM {HISTORY}.run_states AS run
WHERE evaluation = ? AND is_last_attempt AND (state = 'withdrawn' OR state = 'draft' AND NOT EXISTS (
    FROM {HISTORY}.run_states AS shown
    WHERE shown.is_current AND shown.evaluation = run.evaluation AND shown.period = run.period
        AND shown.fingerprint = run.fingerprint
))
"""


@dataclass(frozen=True)
class Stored:
    """The outcome of storing runs.

    `states` says what became of each run, by its id, and `leftovers` what became of other periods.
    The other fields are as in a Publication.
    """

    states: dict[str, str]
    revisions: pd.DataFrame
    leftovers: Leftovers
    repeats: set[str]
    unshown: dict[str, str]


def publish(
    spec: Job,
    records: pd.DataFrame,
    runs: Sequence[Run],
    in_source: Sequence[str],
    restore: bool,
    replace: bool,
) -> Stored:
    """Add one spec's runs, whose rows in `runs` are the `records`. A run already stored is left alone."""
    ids, name = records["run_id"].tolist(), spec.name
    with editing(spec.warehouse) as connection:
        known = _column(connection, f"SELECT run_id FROM {HISTORY}.runs WHERE run_id IN ?", ids)
        runs = [run for run in runs if run.run_id not in known]
        refuse_other_kind(connection, spec)
        is_other_spec = check_same_spec(connection, spec, replace)
        if spec.kind == "monitor":
            refuse_fork(connection, name, runs)
        outcomes, leftovers = settle_races(connection, name, runs), Leftovers()
        if isinstance(spec, Spec) and not is_outdated(connection, name, runs):
            leftovers = retire_leftovers(connection, spec, runs, in_source, is_other_spec)
        # A period that never existed was mistyped, so its failure is not kept on record.
        attempted = _column(connection, f"SELECT period FROM {HISTORY}.runs WHERE evaluation = ?", name)
        new = [
            run
            for run in runs
            if not (run.skipped or run.run_id in outcomes or (run.is_absent and run.period not in attempted))
        ]
        if restore:
            _restore(connection, name, [run.period for run in runs if not run.error])
        if new:
            _store(connection, name, records, new)
        states = rows(connection, f"SELECT run_id, state FROM {HISTORY}.run_states WHERE run_id IN ?", ids)
        largest_first = "ORDER BY period, abs(rank - rank_before) DESC, group_name, entity"
        revisions = fetch(connection, REVISIONS, f"FROM revisions WHERE run_id IN ? {largest_first}", ids)
        failures = {run.run_id: "failed" for run in runs if run.error}
        skipped = [run.period for run in runs if run.skipped]
        unshown = {period: state for period, state in rows(connection, _UNSHOWN, name) if period in skipped}
        repeats = _column(connection, _REPEATS, name) & set(ids)
        return Stored(failures | outcomes | dict(states), revisions, leftovers, repeats, unshown)


def _column(connection: Connection, sql: str, *parameters: object) -> set[str]:
    return {value for (value,) in rows(connection, sql, *parameters)}


def _store(connection: Connection, name: str, records: pd.DataFrame, runs: Sequence[Run]) -> None:
    by_number = dict(enumerate(runs, _next_run_number(connection)))
    _insert_results(connection, by_number)
    record_revisions(connection, name, by_number)
    records = records[records["run_id"].isin([run.run_id for run in runs])]
    records = records.assign(run_number=list(by_number), published_at=utc_now())
    for table in (STORED_RUNS, PROVENANCE):
        own = records[list({"run_number", *table.names})]
        insert(connection, f"{HISTORY}.{table.name}", to_table(own).to_batches())


def _next_run_number(connection: Connection) -> int:
    """The number of the next run.

    It comes from the clock, so that a warehouse made anew never reuses a number that its Parquet copy has.
    """
    (last,) = rows(connection, f"SELECT coalesce(max(run_number), 0) FROM {HISTORY}.{PROVENANCE.name}")[0]
    return max(int(last) + 1, time.time_ns() // 1_000)


def _insert_results(connection: Connection, runs: dict[int, Run]) -> None:
    def batches(name: str) -> Iterator[pa.RecordBatch]:
        for number, run in runs.items():
            if grid := run.grids.get(name):
                yield from with_lists(_numbered(grid.entities[list(KEYS)], number), grid.matrices)
            elif name in run.tables:
                yield from _numbered(run.tables[name], number).to_batches(100_000)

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


def _numbered(frame: pd.DataFrame, number: int) -> pa.Table:
    return to_table(frame).append_column("run_number", pa.repeat(number, len(frame)))


def _insert_baseline(connection: Connection, baseline: Baseline) -> None:
    if not rows(connection, f"FROM {HISTORY}.baselines WHERE baseline_id = ?", baseline.id):
        sql = f"INSERT INTO {HISTORY}.baselines VALUES (?, ?, ?, ?)"
        rows(connection, sql, baseline.id, baseline.key, list(baseline.values), list(baseline.left_out))
        keys = to_table(baseline.rows.assign(baseline_id=baseline.id, position=np.arange(len(baseline.rows))))
        insert(
            connection, f"{HISTORY}.baseline_rows", with_lists(keys, {"value": baseline.values.to_numpy()})
        )


def _restore(connection: Connection, name: str, periods: Sequence[str]) -> None:
    """Show again those of the periods that are withdrawn."""
    sql = f"SELECT period, max(run_number) FROM {HISTORY}.run_states WHERE evaluation = ?"
    for period, number in rows(connection, f"{sql} AND state = 'withdrawn' GROUP BY period", name):
        if period in periods:
            record_decision(connection, name, period, "restore", number, "Evaluated again by name.")
