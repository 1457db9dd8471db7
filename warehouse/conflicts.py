"""What stands in the way of publishing runs: another spec of the same name, or another run meanwhile."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from eigenrank.messages.errors import OutdatedSkipError, WarehouseError, WarehouseHeldError
from eigenrank.schemas.runs import Run, utc_now
from eigenrank.sources.connections import Connection, rows
from eigenrank.spec.fingerprints import spec_identity
from eigenrank.spec.job import Job
from eigenrank.warehouse.layout import HISTORY

_SUCCESSES = f"FROM {HISTORY}.runs WHERE evaluation = ? AND status = 'succeeded'"


def refuse_other_kind(connection: Connection, spec: Job) -> None:
    """Refuse a name that the warehouse already has for another kind of spec."""
    sql = f"SELECT DISTINCT kind {_SUCCESSES} AND kind <> ?"
    for (other,) in rows(connection, sql, spec.name, spec.kind):
        raise WarehouseError(
            f'The warehouse has a spec of kind {other} named "{spec.name}". Choose another name.'
        )


def check_same_spec(connection: Connection, spec: Job, replace: bool) -> bool:
    """Refuse to publish over a different spec of the same name, unless told to `replace` it.

    A spec may be edited, or its file renamed, but not both at once. Returns whether the replaced spec ranked
    other things.
    """
    sql = (
        f"SELECT identity, spec FROM {HISTORY}.provenance WHERE run_number = "
        f"(SELECT max(run_number) {_SUCCESSES})"
    )
    for identity, stored in rows(connection, sql, spec.name):
        own = spec_identity(spec)
        is_other_file = bool(identity and own) and not set(identity.split()) & set(str(own).split())
        is_unlike = _is_unlike(json.loads(stored), json.loads(spec.as_stored()))
        if (is_other_file or is_unlike) and not replace:
            how = "from another file" if is_other_file else "with another source, entity or indicators"
            raise WarehouseError(
                f'{spec.warehouse} has the results of a different spec named "{spec.name}", {how}. '
                "Nothing was published. "
                "Give this one another name; or, if it is to take that one's place, add --replace."
            )
        return is_unlike
    return False


def _is_unlike(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Whether two specs differ in at least two of: the source, the entity, and most of the indicators."""
    if "indicators" not in new:
        return False
    sources = [
        [(each["source"] or {}).get(key) for key in ("file", "database", "table", "query")]
        for each in (old, new)
    ]
    shared = old["indicators"].keys() & new["indicators"].keys()
    fewest = min(len(old["indicators"]), len(new["indicators"]))
    differences = [
        sources[0] != sources[1],
        old["entity"]["id"] != new["entity"]["id"],
        2 * len(shared) < fewest,
    ]
    return sum(differences) >= 2


def refuse_fork(connection: Connection, name: str, runs: Sequence[Run]) -> None:
    """Refuse a monitor's run if another was published after the run that it continues."""
    sql = f"SELECT period, arg_max(run_id, run_number) {_SUCCESSES}"
    latest = dict(rows(connection, f"{sql} GROUP BY period", name))
    if any(run.has_results and run.follows != latest.get(run.period) for run in runs):
        raise WarehouseHeldError(
            f"Another run of {name} was published meanwhile. Run again to continue from it."
        )


def settle_races(connection: Connection, name: str, runs: Sequence[Run]) -> dict[str, str]:
    """Find the runs that another publication has made needless, and return each one's outcome by its id.

    A run is `overtaken` if a later reading of the source is stored, and `skipped` if the stored run has the
    same fingerprint. A stored run that a later reading confirms takes on that reading's time.
    """
    sql = (
        f"SELECT period, run_number, fingerprint, read_at, published_at {_SUCCESSES} "
        "QUALIFY run_number = max(run_number) OVER (PARTITION BY period)"
    )
    stored = {period: rest for period, *rest in rows(connection, sql, name)}
    outcomes, confirmed, now = {}, defaultdict(list), utc_now()
    for run in runs:
        if run.period not in stored or not run.read_at:
            continue
        number, fingerprint, read_at, published_at = stored[run.period]
        is_alike = bool(run.fingerprint) and run.fingerprint == fingerprint
        # A time in the future comes from a clock that was wrong.
        if run.read_at < read_at <= now:
            outcomes[run.run_id] = "skipped" if is_alike else "overtaken"
        elif is_alike and (run.skipped or run.read_at < published_at <= now):
            outcomes[run.run_id] = "skipped"
            confirmed[run.read_at].append(number)
        elif run.skipped:
            raise OutdatedSkipError(f"Another run of {name} {run.period} was published meanwhile. Run again.")
    for read_at, numbers in confirmed.items():
        rows(connection, f"UPDATE {HISTORY}.runs SET read_at = ? WHERE run_number IN ?", read_at, numbers)
    return outcomes


def is_outdated(connection: Connection, name: str, runs: Sequence[Run]) -> bool:
    """Whether a later reading of the source has been published, which may have more periods."""
    read_at = min((run.read_at for run in runs if run.read_at), default=None)
    sql = f"{_SUCCESSES} AND read_at > ? AND read_at <= ? LIMIT 1"
    return bool(rows(connection, sql, name, read_at, utc_now()))
