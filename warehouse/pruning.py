"""Delete the runs that no view can show any more."""

from datetime import datetime
from pathlib import Path

from eigenrank.schemas.history import RUN_TABLES
from eigenrank.schemas.series import MONITOR_CAUSES, MONITOR_ROWS, SERIES_TABLES
from eigenrank.sources.connections import Connection, rows
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.reading import reading
from eigenrank.warehouse.swap import editing

_PRUNABLE = f"""
SELECT run_number, period, run_id FROM {HISTORY}.run_states
WHERE evaluation = ? AND state IN ('superseded', 'failed') AND NOT is_last_attempt AND published_at <= ?
ORDER BY run_number
"""


def prune(path: Path, evaluation: str, before: datetime, dry_run: bool) -> list[tuple[str, str]]:
    """Delete the superseded and failed runs published by then, and return their periods and ids."""
    with reading(path) if dry_run else editing(path, must_exist=True) as connection:
        found = rows(connection, _PRUNABLE, evaluation, before)
        if not dry_run:
            for table in (*(each.name for each in RUN_TABLES), "runs"):
                rows(
                    connection,
                    f"DELETE FROM {HISTORY}.{table} WHERE run_number IN ?",
                    [number for number, *_ in found],
                )
            _merge_continued(connection, evaluation)
            for table in ("baselines", "baseline_rows"):
                used = f"SELECT baseline_id FROM {HISTORY}.runs WHERE baseline_id IS NOT NULL"
                connection.execute(f"DELETE FROM {HISTORY}.{table} WHERE baseline_id NOT IN ({used})")
    return [(period, run_id) for _, period, run_id in found]


def _merge_continued(connection: Connection, monitor: str) -> None:
    """Fold a monitor's runs into its latest, so that frequent runs do not pile up.

    No row that is shown changes.
    """
    sql = (
        f"SELECT run_number FROM {HISTORY}.run_states WHERE evaluation = ? "
        "AND state IN ('continued', 'current') AND kind = 'monitor' ORDER BY 1"
    )
    numbers = [number for (number,) in rows(connection, sql, monitor)]
    if len(numbers) < 2:
        return
    for table in (MONITOR_ROWS, MONITOR_CAUSES):
        sql = (
            f"DELETE FROM {HISTORY}.{table.name} AS stored USING {HISTORY}.run_states AS run WHERE "
            "run.run_number = stored.run_number AND run.evaluation = ? AND stored.time > run.valid_until"
        )
        rows(connection, sql, monitor)
    for name in ("findings", "provenance", "runs"):
        rows(connection, f"DELETE FROM {HISTORY}.{name} WHERE run_number IN ?", numbers[:-1])
    rows(connection, f"UPDATE {HISTORY}.runs SET replaces_after = NULL WHERE run_number = ?", numbers[-1])
    # It gets a new number, since the Parquet files of a number never change.
    for name in ("findings", "provenance", "runs", *(table.name for table in SERIES_TABLES)):
        rows(
            connection,
            f"UPDATE {HISTORY}.{name} SET run_number = ? WHERE run_number IN ?",
            numbers[-1] + 1,
            numbers,
        )
