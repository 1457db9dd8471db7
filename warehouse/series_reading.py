"""Read back what the reports and announcements of monitors and factor analyses show."""

import json
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from eigenrank.schemas.factors import FACTOR_VIEWS
from eigenrank.schemas.monitor_views import ALARMS
from eigenrank.schemas.monitors import MODEL_TABLES
from eigenrank.schemas.table import stack
from eigenrank.sources.connections import Connection, rows
from eigenrank.sources.times import as_time
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.monitor_history import MonitorHistory
from eigenrank.warehouse.reading import no_results, reading
from eigenrank.warehouse.transfer import fetch, fetch_frame

Results = dict[str, pd.DataFrame]

# A report charts this many of the latest sampling steps, as the highest value in each of this many parts.
_CHARTED_STEPS = 100_000
_PARTS = 1_500
_LISTED_EPISODES = 5_000
_MOST_CAUSES = 5
_CHART = """
SELECT
    arg_max(time, coalesce(statistic, -1)) AS time, count(alarm) AS scored, count(*) FILTER (alarm) AS alarms,
    max(COLUMNS('^(t2|spe|statistic)(_limit)?$')), arg_max(COLUMNS('^pc[0-9]$'), statistic)
FROM monitoring WHERE monitor = $1 AND unit = $2 AND time >= make_timestamp($3)
GROUP BY (epoch_us(time) - $3) // $4 ORDER BY time
"""


def new_episodes(path: Path, name: str, after: Mapping[str, int | None]) -> pd.DataFrame:
    """The episodes to announce: outside training, due after their unit's time, and in no earlier run."""
    sql = (
        "FROM alarms WHERE monitor = $1 AND unit = $2 AND NOT in_training "
        "AND coalesce(due_time > make_timestamp($3::BIGINT), due_time IS NOT NULL) "
        "AND (start_time, due_time) NOT IN ("
        "SELECT (episode_start, time) "
        f"FROM {HISTORY}.monitor_signals JOIN {HISTORY}.run_states USING (run_number) "
        "WHERE evaluation = $1 AND period = $2 AND NOT is_current "
        "AND time > make_timestamp($3::BIGINT)"
        ") ORDER BY start_time"
    )
    with reading(path) as connection:
        return stack([fetch(connection, ALARMS, sql, name, *each) for each in after.items()])


def episodes_of(path: Path, name: str, acknowledged: bool) -> pd.DataFrame:
    """The unit, start, end and variables of every episode, or only of those that are `acknowledged`."""
    view = "(FROM acknowledgements WHERE holds)" if acknowledged else "alarms"
    with reading(path) as connection:
        columns = "unit, start_time, end_time, coalesce(variables, '') AS variables"
        return fetch_frame(connection, f"SELECT {columns} FROM {view} WHERE monitor = ?", name)


def monitor_results(path: Path, name: str) -> dict[str, Results]:
    """What the report shows of each unit."""
    with reading(path) as connection:
        units = rows(
            connection, "SELECT period FROM runs WHERE evaluation = ? AND is_current ORDER BY 1", name
        )
        if not units:
            raise no_results(path)
        return {
            unit: _shared(connection, path, name, unit) | _of_unit(connection, name, unit)
            for (unit,) in units
        }


def _of_unit(connection: Connection, name: str, unit: str) -> Results:
    def query(sql: str, *more: object) -> pd.DataFrame:
        return fetch_frame(connection, sql, name, unit, *more)

    own = "WHERE monitor = $1 AND unit = $2"
    models = MonitorHistory(connection, name, unit).models()
    step = json.loads(models["details"].iloc[-1])["step"]
    sql = f"SELECT coalesce(epoch_us(min(time)), 0), coalesce(epoch_us(max(time)), 0) FROM monitoring {own}"
    first, last = rows(connection, sql, name, unit)[0]
    first = max(first, last - int(_CHARTED_STEPS * step))
    alarms = query(
        f"SELECT *, count(*) OVER () AS total FROM alarms {own} AND NOT in_training "
        f"ORDER BY start_time DESC LIMIT {_LISTED_EPISODES}"
    )
    since = as_time(alarms["start_time"].min()) if len(alarms) else last
    latest = f"{own} AND model_version = {models['model_version'].iloc[-1]}"
    return {
        "models": models,
        "alarms": alarms,
        "chart": query(_CHART, first, (last - first) // _PARTS + 1),
        "last": query(f"FROM monitoring {own} AND time = make_timestamp($3)", last),
        "causes": query(
            f"FROM alarm_causes {own} AND start_time >= make_timestamp($3) "
            f"AND rank <= {_MOST_CAUSES} ORDER BY rank",
            since,
        ),
        **{
            table.name: query(f"FROM {table.name} {latest} ORDER BY {', '.join(table.key)}")
            for table in MODEL_TABLES
        },
    }


def factor_results(path: Path, name: str) -> Results:
    with reading(path) as connection:
        own = {
            view.name: fetch(connection, view, f"FROM {view.name} WHERE analysis = ?", name)
            for view in FACTOR_VIEWS
        }
        return _shared(connection, path, name) | own


def _shared(connection: Connection, path: Path, name: str, unit: str = "") -> Results:
    """What both kinds of report show: the run, its findings and the evidence on lags."""
    own = "WHERE evaluation = ? AND period = ?"
    latest = "WHERE name = ? AND unit = ? QUALIFY model_version = max(model_version) OVER ()"
    queries = {
        "run": f"FROM runs {own} AND is_current",
        "findings": f"FROM findings {own} ORDER BY severity DESC, code, indicator",
        "lag_choice": f"FROM lag_choice {latest} ORDER BY lags",
        "autocorrelations": f"FROM autocorrelations {latest} ORDER BY variable, lag",
    }
    results = {key: fetch_frame(connection, sql, name, unit) for key, sql in queries.items()}
    if results["run"].empty:
        raise no_results(path)
    return results


def episodes_since(path: Path, name: str, after: Mapping[str, int | None]) -> pd.DataFrame:
    """The episodes outside training with an alarm after each unit's time, or in its last row.

    One that `is_open` reaches the last row, and one that `is_earlier` began by that time.
    """
    sql = (
        "SELECT *, "
        "end_time = (SELECT max(time) FROM monitoring WHERE monitor = $1 AND unit = $2) AS is_open, "
        "coalesce(start_time <= make_timestamp($3::BIGINT), false) AS is_earlier "
        "FROM alarms WHERE monitor = $1 AND unit = $2 AND NOT in_training "
        "AND (is_open OR coalesce(end_time > make_timestamp($3::BIGINT), true))"
    )
    with reading(path) as connection:
        return stack([fetch_frame(connection, sql, name, *each) for each in after.items()])
