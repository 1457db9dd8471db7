"""Read what notifications say: who has moved in a ranking, and how a monitor's units stand."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pandas as pd

from eigenrank.sources.connections import rows
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.reading import reading
from eigenrank.warehouse.transfer import fetch_frame

_RECALLED_ARRIVALS = 50
_RUN_BEFORE = f"""
SELECT max(run_number) FROM {HISTORY}.run_states
WHERE evaluation = ? AND period = ? AND state = 'superseded'
"""
_SINCE_PERIOD = """
SELECT group_name, entity_label, rank, rank + rank_change AS rank_before, grade, grade_before
FROM ranking WHERE evaluation = ? AND period = ? AND rank_change IS NOT NULL
"""
_SINCE_RUN = f"""
SELECT
    group_name, coalesce(new.entity_label, old.entity_label, entity) AS entity_label,
    new.rank, old.rank AS rank_before, new.grade, old.grade AS grade_before
FROM (FROM ranking WHERE evaluation = ? AND period = ?) AS new
FULL JOIN (FROM {HISTORY}.ranking WHERE run_number = ?) AS old USING (group_name, entity)
"""
_UNITS = f"""
SELECT
    unit, max(time), max(last_alarm), count(*) FILTER (NOT alarm AND time > last_alarm),
    (SELECT arg_max(details ->> 'step', model_version)::DOUBLE FROM {HISTORY}.monitor_models
     JOIN {HISTORY}.runs USING (run_number) WHERE evaluation = $1 AND period = unit)
FROM (SELECT unit, time, alarm FROM monitoring WHERE monitor = $1)
LEFT JOIN (SELECT unit, max(time) AS last_alarm FROM monitoring WHERE monitor = $1 AND alarm GROUP BY unit)
USING (unit)
GROUP BY unit ORDER BY unit
"""
# A run that only scored old rows again brought nothing.
_ARRIVALS = f"""
SELECT period, list(published_at ORDER BY published_at)[-{_RECALLED_ARRIVALS}:] FROM (
    SELECT period, min(published_at) AS published_at
    FROM (SELECT run_number, max(time) AS last_time FROM {HISTORY}.monitor_rows GROUP BY run_number)
    JOIN {HISTORY}.runs USING (run_number) WHERE evaluation = ? GROUP BY period, last_time
) GROUP BY period
"""


def ranks_before(path: Path, evaluation: str, period: str) -> tuple[pd.DataFrame, bool]:
    """Each entity's `rank` and `grade`, beside its `rank_before` and `grade_before`.

    Those are of the period's last publication if it has had one, which the flag says; or else of the period
    before it.
    """
    with reading(path) as connection:
        ((earlier,),) = rows(connection, _RUN_BEFORE, evaluation, period)
        sql, more = (_SINCE_RUN, [earlier]) if earlier else (_SINCE_PERIOD, [])
        return fetch_frame(connection, f"{sql} ORDER BY ALL", evaluation, period, *more), bool(earlier)


@dataclass(frozen=True)
class UnitState:
    """How one unit of a monitor stands.

    Attributes:
        last_time, last_alarm: The times of its last row, and of its last row in alarm.
        calm_rows: How many rows since that alarm were scored, and found normal.
        step: The usual time between its rows, in microseconds.
        arrivals: When the latest runs that brought new rows were published, oldest first.
    """

    unit: str
    last_time: datetime
    last_alarm: datetime | None
    calm_rows: int
    step: float
    arrivals: list[datetime]


def unit_states(path: Path, monitor: str) -> list[UnitState]:
    with reading(path) as connection:
        arrivals = dict(rows(connection, _ARRIVALS, monitor))
        return [UnitState(*(*each, arrivals[each[0]])) for each in rows(connection, _UNITS, monitor)]
