"""How each unit of a monitor stands, and whether it is being watched at all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median
from typing import Any

from eigenrank.schemas.monitor_views import MOST_UNSCORED_ROWS
from eigenrank.schemas.runs import utc_now
from eigenrank.sources.connections import rows
from eigenrank.spec.job import Job
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.reading import reading
from eigenrank.warehouse.transfer import fetch_frame

_RECALLED_ARRIVALS = 50
# Data has stopped once this many of its usual waits have passed, and at least this long.
_MISSED_ARRIVALS, _LEAST_SILENCE = 3, timedelta(hours=1)
_UNITS = f"""
SELECT
    unit, max(time), max(last_alarm), count(*) FILTER (NOT alarm AND time > last_alarm),
    min(time) FILTER (time > coalesce(last_watched, '-infinity')),
    count(*) FILTER (time > coalesce(last_watched, '-infinity')),
    any_value(step), any_value(time_is_number)
FROM (SELECT unit, time, alarm FROM monitoring WHERE monitor = $1)
JOIN (
    SELECT
        unit, max(time) FILTER (alarm) AS last_alarm,
        max(time) FILTER (alarm IS NOT NULL OR NOT is_running) AS last_watched
    FROM monitoring WHERE monitor = $1 GROUP BY unit
) USING (unit)
JOIN (
    SELECT
        period AS unit, arg_max((details ->> 'step')::DOUBLE, model_version) AS step,
        arg_max(time_is_number, model_version) AS time_is_number
    FROM {HISTORY}.monitor_models JOIN {HISTORY}.runs USING (run_number) WHERE evaluation = $1 GROUP BY period
) USING (unit)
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
_FAILURES = (
    "SELECT period, last_error FROM freshness WHERE evaluation = ? AND last_status = 'failed' ORDER BY 1"
)


@dataclass(frozen=True)
class Lapse:
    """Why a unit is not being watched: its last run `failed`, its rows are `blind`, or they have `stopped`.

    `since` is the time of the first blind row, or of the last row before they stopped.
    """

    unit: str
    cause: str
    since: datetime | None = None
    error: str = ""


@dataclass(frozen=True)
class UnitState:
    """How one unit of a monitor stands.

    Attributes:
        last_time, last_alarm: The times of its last row, and of its last row in alarm.
        calm_rows: How many rows since that alarm were scored, and found normal.
        blind_since, blind_rows: The first of its last rows that could not be scored, and how many they are.
        step: The usual time between its rows, in microseconds.
        time_is_number: Whether its times are plain numbers, so that `step` is no real length of time.
        arrivals: When the latest runs that brought new rows were published, oldest first.
        record: Its row of `monitor_record`; empty if no row has come since training.
    """

    unit: str
    last_time: datetime
    last_alarm: datetime | None
    calm_rows: int
    blind_since: datetime | None
    blind_rows: int
    step: float
    time_is_number: bool
    arrivals: list[datetime]
    record: Mapping[Any, Any]

    def overdue_at(self, spec: Job) -> datetime:
        """When its data counts as stopped. Rows that are loaded once a day are not missed within the hour."""
        waits = [(later - earlier).total_seconds() for earlier, later in pairwise(self.arrivals)]
        between_rows = timedelta(microseconds=0 if self.time_is_number else self.step)
        usual = max(between_rows, timedelta(seconds=median(waits or [0])))
        stated = spec.notify.stopped_after if spec.notify else None
        return self.arrivals[-1] + (stated or max(_LEAST_SILENCE, _MISSED_ARRIVALS * usual))

    def data_lapse(self, spec: Job) -> Lapse | None:
        """The lapse, if the unit's rows have stopped or have no readings to score."""
        if utc_now() > self.overdue_at(spec):
            return Lapse(self.unit, "stopped", self.last_time)
        return Lapse(self.unit, "blind", self.blind_since) if self.blind_rows > MOST_UNSCORED_ROWS else None


def unit_states(spec: Job) -> list[UnitState]:
    """The state of each unit that has scored rows. It scans the whole history, so a run asks only once."""
    with reading(spec.warehouse) as connection:
        arrivals = dict(rows(connection, _ARRIVALS, spec.name))
        records = fetch_frame(connection, "FROM monitor_record WHERE monitor = ?", spec.name)
        by_unit: dict[Any, Any] = records.set_index("unit").to_dict("index")
        return [
            UnitState(*(*each, arrivals[each[0]], by_unit.get(each[0], {})))
            for each in rows(connection, _UNITS, spec.name)
        ]


def find_lapses(spec: Job, states: Sequence[UnitState]) -> list[Lapse]:
    """A lapse for each unit that is not being watched. A source that cannot be read counts under no unit."""
    with reading(spec.warehouse) as connection:
        failures = dict(rows(connection, _FAILURES, spec.name))
    others = [each for each in states if not failures.keys() & {each.unit, ""}]
    failed = [Lapse(unit, "failed", error=error.partition("\n")[0]) for unit, error in failures.items()]
    return failed + [lapse for each in others if (lapse := each.data_lapse(spec))]
