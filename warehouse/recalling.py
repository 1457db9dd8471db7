"""What a run needs to know of earlier ones. A warehouse that is not there yet knows nothing."""

from collections.abc import Collection
from pathlib import Path

from eigenrank.schemas.publication import Memory
from eigenrank.sources.connections import rows
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.reading import opened, read_baseline


def recall(path: Path, evaluation: str, baseline_keys: Collection[str], fingerprints: bool) -> Memory:
    """The baseline for a key is the one that was used last. After a failure, a period is never skipped."""
    with opened(path) as connection:
        if not connection:
            return Memory()
        sql = (
            "SELECT baseline_key, arg_max(baseline_id, run_number) "
            f"FROM {HISTORY}.runs JOIN {HISTORY}.baselines USING (baseline_id) WHERE evaluation = ? "
            "AND baseline_key IN ? GROUP BY baseline_key"
        )
        baselines = {
            key: read_baseline(connection, each)
            for key, each in rows(connection, sql, evaluation, list(baseline_keys))
        }
        sql = (
            f"SELECT period, fingerprint FROM {HISTORY}.run_states WHERE evaluation = ? "
            "AND is_last_attempt AND fingerprint IS NOT NULL"
        )
        return Memory(dict(rows(connection, sql, evaluation)) if fingerprints else {}, baselines)


def entity_count(path: Path, evaluation: str, period: str) -> int:
    with opened(path) as connection:
        sql = "SELECT count(*) FROM ranking WHERE evaluation = ? AND period = ?"
        return int(rows(connection, sql, evaluation, period)[0][0]) if connection else 0


def attempts(path: Path, evaluation: str) -> dict[str, bool]:
    """Each period that was ever attempted, and whether it ever succeeded."""
    with opened(path) as connection:
        sql = (
            f"SELECT period, bool_or(status = 'succeeded') FROM {HISTORY}.runs "
            "WHERE evaluation = ? GROUP BY period"
        )
        return dict(rows(connection, sql, evaluation)) if connection else {}
