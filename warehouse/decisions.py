"""Lock, unlock, withdraw and restore periods."""

from pathlib import Path

from eigenrank.messages.errors import WarehouseError, did_you_mean, listed
from eigenrank.schemas.runs import utc_now
from eigenrank.sources.connections import Connection, rows
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.swap import editing

# What stands in the way of an action, by the period's state.
_OBSTACLES = {
    ("lock", "withdrawn"): "is withdrawn. Restore it first",
    ("withdraw", "locked"): "is locked. Unlock it first",
    ("unlock", "withdrawn"): "is withdrawn, not locked. eigenrank restore shows it again",
}
# The state in which an action changes something.
_NEEDS = {"lock": "current", "unlock": "locked", "withdraw": "current", "restore": "withdrawn"}


def decide(
    path: Path, evaluation: str, period: str, action: str, run_id: str | None, reason: str | None
) -> bool:
    """Record a decision on a period, and return whether it changed anything. `run_id` is the run to lock."""
    with editing(path, must_exist=True) as connection:
        sql = (
            f"SELECT period, state, run_number FROM {HISTORY}.run_states WHERE evaluation = ? "
            "AND (is_current OR state IN ('withdrawn', 'retired')) ORDER BY run_number"
        )
        periods = {each: rest for each, *rest in rows(connection, sql, evaluation)}
        if period not in periods:
            known = sorted(periods, reverse=True)
            raise WarehouseError(
                f'{evaluation} has no published period "{period}".{did_you_mean(period, known)} '
                f"Name one with --period. It has: {listed(known) or 'none'}."
            )
        state, number = periods[period]
        # Nobody decided to hide a retired period, so it may still be withdrawn for good.
        if state == "retired":
            state = "current" if action == "withdraw" else "withdrawn"
        if obstacle := _OBSTACLES.get((action, state)):
            raise WarehouseError(f"{evaluation} {period} {obstacle}.")
        if run_id:
            sql = f"SELECT run_number FROM {HISTORY}.runs WHERE run_id = ? AND period = ?"
            if not (found := rows(connection, sql, run_id, period)):
                raise WarehouseError(
                    f"Run {run_id} is not of {period}. eigenrank runs lists each run's period."
                )
            (number,) = found[0]
        elif state != _NEEDS[action]:
            return False
        record_decision(connection, evaluation, period, action, number, reason)
    return True


def record_decision(
    connection: Connection, evaluation: str, period: str, action: str, run_number: int, reason: str | None
) -> None:
    sql = (
        f"INSERT INTO {HISTORY}.decisions "
        f"SELECT coalesce(max(decision_number), 0) + 1, ?, ?, ?, ?, ?, ? FROM {HISTORY}.decisions"
    )
    rows(connection, sql, evaluation, period, action, run_number, utc_now(), reason)
