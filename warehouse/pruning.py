"""Delete the runs that no view can show any more."""

from datetime import datetime
from pathlib import Path

from eigenrank.schemas.history import RUN_TABLES
from eigenrank.schemas.monitors import TIMED_TABLES
from eigenrank.schemas.runs import SERIES_TABLES
from eigenrank.sources.connections import Connection, rows
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.reading import reading
from eigenrank.warehouse.swap import editing

_PRUNABLE = f"""
SELECT run_number, period, run_id FROM {HISTORY}.run_states
WHERE evaluation = ? AND state IN ('superseded', 'failed') AND NOT is_last_attempt AND published_at <= ?
ORDER BY run_number
"""


# A monitor's runs for each unit, which are folded into the last of them.
_FOLDED = f"""
SELECT period, list(run_number ORDER BY run_number), list(run_id ORDER BY run_number)
FROM {HISTORY}.run_states
WHERE evaluation = ? AND kind = 'monitor' AND state IN ('continued', 'current') AND published_at <= ?
GROUP BY period HAVING count(*) > 1 ORDER BY period
"""


def prune(path: Path, evaluation: str, before: datetime, dry_run: bool) -> list[tuple[str, str]]:
    """Delete the superseded and failed runs published by `before`, and fold a monitor's runs into one.

    Returns the period and the id of each run that is gone.
    """
    with reading(path) if dry_run else editing(path, must_exist=True) as connection:
        found = rows(connection, _PRUNABLE, evaluation, before)
        folded = rows(connection, _FOLDED, evaluation, before)
        if not dry_run:
            pruned = [number for number, *_ in found]
            for table in (*(each.name for each in RUN_TABLES), "runs"):
                rows(connection, f"DELETE FROM {HISTORY}.{table} WHERE run_number IN ?", pruned)
            for _, numbers, _ in folded:
                _fold(connection, numbers)
            for table in ("baselines", "baseline_rows"):
                used = f"SELECT baseline_id FROM {HISTORY}.runs WHERE baseline_id IS NOT NULL"
                connection.execute(f"DELETE FROM {HISTORY}.{table} WHERE baseline_id NOT IN ({used})")
    gone = [(period, run_id) for _, period, run_id in found]
    return gone + [(unit, run_id) for unit, _, ids in folded for run_id in ids[:-1]]


def _fold(connection: Connection, numbers: list[int]) -> None:
    """Give the rows of a monitor's first runs to the last of them. No row that is shown changes."""
    for table in TIMED_TABLES:
        sql = (
            f"DELETE FROM {HISTORY}.{table.name} AS stored USING {HISTORY}.run_states AS run "
            "WHERE run.run_number = stored.run_number "
            "AND run.run_number IN ? AND stored.time > run.valid_until"
        )
        rows(connection, sql, numbers)
    *earlier, last = numbers
    for name in ("findings", "provenance", "runs"):
        rows(connection, f"DELETE FROM {HISTORY}.{name} WHERE run_number IN ?", earlier)
    rows(connection, f"UPDATE {HISTORY}.runs SET replaces_after = NULL WHERE run_number = ?", last)
    for table in SERIES_TABLES:
        sql = f"UPDATE {HISTORY}.{table.name} SET run_number = ? WHERE run_number IN ?"
        rows(connection, sql, last, earlier)
