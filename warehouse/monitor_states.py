"""How each unit of a monitor stands, and whether it is being watched at all."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median

from eigenrank.schemas.runs import utc_now
from eigenrank.sources.connections import rows
from eigenrank.spec.job import Job
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.reading import reading

_RECALLED_ARRIVALS = 50
_SHORT_GAP = 3
# Data has stopped once so many of its usual waits have passed, and at least this long.
_MISSED_ARRIVALS, _LEAST_SILENCE = 3, timedelta(hours=1)
_UNITS = f"""
SELECT
    unit, max(time), max(last_alarm), count(*) FILTER (NOT alarm AND time > last_alarm),
    min(time) FILTER (time > coalesce(last_watched, '-infinity')),
    count(*) FILTER (time > coalesce(last_watched, '-infinity')),
    (
        SELECT arg_max(CASE WHEN time_is_number THEN 0 ELSE (details ->> 'step')::DOUBLE END, model_version)
        FROM {HISTORY}.monitor_models JOIN {HISTORY}.runs USING (run_number)
        WHERE evaluation = $1 AND period = unit
    )
FROM (SELECT unit, time, alarm FROM monitoring WHERE monitor = $1)
JOIN (
    SELECT
        unit, max(time) FILTER (alarm) AS last_alarm,
        max(time) FILTER (alarm IS NOT NULL OR NOT is_running) AS last_watched
    FROM monitoring WHERE monitor = $1 GROUP BY unit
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
class UnitState:
    """How one unit of a monitor stands.

    Attributes:
        last_time, last_alarm: The times of its last row, and of its last row in alarm.
        calm_rows: How many rows since that alarm were scored, and found normal.
        blind_since, blind_rows: The first of its last rows that could not be scored, and how many they are.
        step: The usual time between its rows, in microseconds; 0 if its times are plain numbers.
        arrivals: When the latest runs that brought new rows were published, oldest first.
    """

    unit: str
    last_time: datetime
    last_alarm: datetime | None
    calm_rows: int
    blind_since: datetime | None
    blind_rows: int
    step: float
    arrivals: list[datetime]

    @property
    def is_blind(self) -> bool:
        """Whether its rows have had no readings to score for longer than a short gap."""
        return self.blind_rows > _SHORT_GAP

    def overdue_at(self, spec: Job) -> datetime:
        """When its data counts as stopped. Rows that are loaded once a day are not missed within the hour."""
        waits = [(later - earlier).total_seconds() for earlier, later in pairwise(self.arrivals)]
        usual = max(timedelta(microseconds=self.step), timedelta(seconds=median(waits or [0])))
        stated = spec.notify.stopped_after if spec.notify else None
        return self.arrivals[-1] + (stated or max(_LEAST_SILENCE, _MISSED_ARRIVALS * usual))


@dataclass(frozen=True)
class Lapse:
    """Why a unit is not being watched: its last run `failed`, its rows are `blind`, or they have `stopped`.

    `since` is the first blind row's time, or the last row's before they stopped.
    """

    unit: str
    cause: str
    since: datetime | None = None
    error: str = ""


def unit_states(spec: Job) -> list[UnitState]:
    with reading(spec.warehouse) as connection:
        arrivals = dict(rows(connection, _ARRIVALS, spec.name))
        return [UnitState(*(*each, arrivals[each[0]])) for each in rows(connection, _UNITS, spec.name)]


def find_lapses(spec: Job, states: list[UnitState]) -> list[Lapse]:
    """One for each unit that is not being watched. A source that cannot be read counts under no unit."""
    with reading(spec.warehouse) as connection:
        failures = dict(rows(connection, _FAILURES, spec.name))
    lapses = [Lapse(unit, "failed", error=error.partition("\n")[0]) for unit, error in failures.items()]
    for state in (each for each in states if not failures.keys() & {each.unit, ""}):
        if utc_now() > state.overdue_at(spec):
            lapses.append(Lapse(state.unit, "stopped", state.last_time))
        elif state.is_blind:
            lapses.append(Lapse(state.unit, "blind", state.blind_since))
    return lapses
