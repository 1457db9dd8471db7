"""Read back what the reports and announcements of monitors and factor analyses show."""

import json
from pathlib import Path

import pandas as pd

from eigenrank.schemas.series import ALARMS, FACTOR_VIEWS
from eigenrank.sources.connections import Connection, rows
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.reading import no_results, reading
from eigenrank.warehouse.transfer import fetch, fetch_frame

# A report charts so many of the latest sampling steps, as the highest value in each of so many parts.
_CHARTED_STEPS = 100_000
_PARTS = 1_500
_LISTED_EPISODES = 200
_CHART = """
SELECT
    arg_max(time, coalesce(statistic, -1)) AS time, count(alarm) AS scored, count(*) FILTER (alarm) AS alarms,
    count(alarm) FILTER (NOT in_training) AS new, count(*) FILTER (alarm AND NOT in_training) AS new_alarms,
    max(COLUMNS('^(t2|spe|statistic)(_limit)?$'))
FROM monitoring WHERE monitor = $1 AND time >= make_timestamp($2)
GROUP BY (epoch_us(time) - $2) // $3 ORDER BY time
"""


def episodes(path: Path, name: str, after: int | None) -> pd.DataFrame:
    with reading(path) as connection:
        sql = (
            "FROM alarms WHERE monitor = $1 AND NOT in_training "
            "AND coalesce(start_time > make_timestamp($2::BIGINT), true) AND start_time NOT IN ("
            f"SELECT time FROM {HISTORY}.monitor_rows JOIN {HISTORY}.run_states USING (run_number) "
            "WHERE evaluation = $1 AND NOT is_current AND time > make_timestamp($2::BIGINT) "
            "AND time = episode_start) ORDER BY start_time"
        )
        return fetch(connection, ALARMS, sql, name, after)


def monitor_results(path: Path, name: str) -> dict[str, pd.DataFrame]:
    with reading(path) as connection:
        results = _shared(connection, path, name)
        sql = (
            f"SELECT stored.* FROM {HISTORY}.monitor_models AS stored JOIN {HISTORY}.runs "
            "USING (run_number) WHERE evaluation = ? ORDER BY model_version"
        )
        results["models"] = fetch_frame(connection, sql, name)
        step = json.loads(results["models"]["details"].iloc[-1])["step"]
        sql = (
            "SELECT coalesce(epoch_us(min(time)), 0), coalesce(epoch_us(max(time)), 0) "
            "FROM monitoring WHERE monitor = ?"
        )
        first, last = rows(connection, sql, name)[0]
        first = max(first, last - int(_CHARTED_STEPS * step))
        results["chart"] = fetch_frame(connection, _CHART, name, first, (last - first) // _PARTS + 1)
        results["last"] = fetch_frame(
            connection, "FROM monitoring WHERE monitor = ? AND time = make_timestamp(?)", name, last
        )
        listed = (
            "FROM alarms WHERE monitor = $1 AND end_time >= make_timestamp($2) "
            f"ORDER BY end_time = make_timestamp($3) DESC, alarm_rows * peak DESC LIMIT {_LISTED_EPISODES}"
        )
        results["alarms"] = fetch_frame(connection, listed, name, first, last)
        sql = (
            "FROM monitor_causes WHERE monitor = $1 AND time IN (SELECT peak_time "
            f"FROM ({listed})) ORDER BY share DESC"
        )
        results["causes"] = fetch_frame(connection, sql, name, first, last)
    return results


def factor_results(path: Path, name: str) -> dict[str, pd.DataFrame]:
    with reading(path) as connection:
        own = {
            view.name: fetch(connection, view, f"FROM {view.name} WHERE analysis = ?", name)
            for view in FACTOR_VIEWS
        }
        return _shared(connection, path, name) | own


def _shared(connection: Connection, path: Path, name: str) -> dict[str, pd.DataFrame]:
    run = fetch_frame(connection, "FROM runs WHERE evaluation = ? AND is_current", name)
    if run.empty:
        raise no_results(path)
    latest = "WHERE name = ? QUALIFY model_version = max(model_version) OVER ()"
    return {
        "run": run,
        "findings": fetch_frame(
            connection, "FROM findings WHERE evaluation = ? ORDER BY severity DESC, code, indicator", name
        ),
        "lag_choice": fetch_frame(connection, f"FROM lag_choice {latest} ORDER BY lags", name),
        "autocorrelations": fetch_frame(
            connection, f"FROM autocorrelations {latest} ORDER BY variable, lag", name
        ),
    }
