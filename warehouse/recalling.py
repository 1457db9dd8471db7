"""Read what a run needs to know of earlier runs. Every answer is empty if there is no warehouse yet."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from eigenrank.schemas.baselines import Baseline
from eigenrank.sources.connections import rows
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.reading import opened, read_baseline


def baselines(path: Path, evaluation: str, keys: Collection[str] | None) -> dict[str, Baseline]:
    """For each of these keys, or for all, the baseline that was used last."""
    with opened(path) as connection:
        if not connection:
            return {}
        sql = (
            "SELECT baseline_key, arg_max(baseline_id, run_number) "
            f"FROM {HISTORY}.runs JOIN {HISTORY}.baselines USING (baseline_id) "
            "WHERE evaluation = ? GROUP BY ALL"
        )
        latest = rows(connection, sql, evaluation)
        return {key: read_baseline(connection, each) for key, each in latest if keys is None or key in keys}


def fingerprints(path: Path, evaluation: str) -> dict[str, str]:
    """The fingerprint of each period's last attempt. A failure has none, so it is tried again."""
    sql = f"SELECT period, fingerprint FROM {HISTORY}.run_states WHERE evaluation = ? AND is_last_attempt"
    return dict(_rows(path, f"{sql} AND fingerprint IS NOT NULL AND state <> 'retired'", evaluation))


def kept_baselines(path: Path, evaluation: str) -> frozenset[str]:
    """The fingerprints of the corrected periods for which the user chose to keep the stored baseline."""
    sql = f"SELECT kept_baseline FROM {HISTORY}.runs JOIN {HISTORY}.provenance USING (run_number)"
    return frozenset(each for (each,) in _rows(path, f"{sql} WHERE evaluation = ?", evaluation) if each)


def entity_count(path: Path, evaluation: str, period: str) -> int:
    sql = "SELECT count(*) FROM ranking WHERE evaluation = ? AND period = ?"
    return sum(count for (count,) in _rows(path, sql, evaluation, period))


def attempts(path: Path, evaluation: str) -> dict[str, bool]:
    """Each period that was ever attempted, and whether it ever succeeded."""
    sql = (
        f"SELECT period, bool_or(status = 'succeeded') FROM {HISTORY}.runs WHERE evaluation = ? GROUP BY ALL"
    )
    return dict(_rows(path, sql, evaluation))


def _rows(path: Path, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
    with opened(path) as connection:
        return rows(connection, sql, *parameters) if connection else []
