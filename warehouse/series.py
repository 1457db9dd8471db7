"""Publish the runs of monitors and factor analyses, and recall where a monitor stands."""

from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.messages.errors import WarehouseHeldError
from eigenrank.schemas.series import MONITOR_MODELS
from eigenrank.schemas.series_runs import Progress, SeriesRun
from eigenrank.sources.connections import Connection, rows
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.publishing import insert_records, next_run_number, numbered
from eigenrank.warehouse.reading import opened, reading
from eigenrank.warehouse.swap import editing
from eigenrank.warehouse.transfer import fetch, fetch_frame, insert, to_arrow_table

_OWN = f"JOIN {HISTORY}.runs USING (run_number) WHERE evaluation = ?"
_UP_TO = "FROM monitoring WHERE monitor = ? AND time <= make_timestamp(?)"


def publish(path: Path, record: pd.DataFrame, run: SeriesRun) -> None:
    name, kind = record[["evaluation", "kind"]].iloc[0]
    with editing(path) as connection:
        if kind == "monitor" and not run.error and _last_run(connection, name) != run.follows:
            raise WarehouseHeldError(
                f"Another run of {name} was published meanwhile. Run again to continue from it."
            )
        number = next_run_number(connection)
        insert_records(connection, record.assign(run_number=number))
        for table, parts in run.tables.items():
            insert(
                connection,
                f"{HISTORY}.{table}",
                chain.from_iterable(numbered(part, number).to_batches() for part in parts),
            )


def progress(path: Path, name: str, source_start: int) -> Progress:
    """Only the rows from `source_start` on are counted, since the source may have dropped older ones."""
    with opened(path) as connection:
        if not connection:
            return Progress()
        models = fetch(
            connection, MONITOR_MODELS, f"FROM {HISTORY}.monitor_models {_OWN} ORDER BY model_version", name
        )
        sql = (
            "SELECT epoch_us(max(time)), count(*) FILTER (time >= make_timestamp(?)) "
            "FROM monitoring WHERE monitor = ?"
        )
        last_time, scored = rows(connection, sql, source_start, name)[0]
        failed = rows(connection, "FROM freshness WHERE evaluation = ? AND last_status = 'failed'", name)
        return Progress(
            models.to_dict("records"), _last_run(connection, name), last_time, scored, bool(failed)
        )


def read_arrays(path: Path, name: str, version: int) -> dict[str, NDArray[np.float64]]:
    with reading(path) as connection:
        sql = f"SELECT name, shape, numbers FROM {HISTORY}.monitor_arrays {_OWN} AND model_version = ?"
        table = to_arrow_table(connection, sql, name, version)
    return {
        key.as_py(): np.array(numbers.values).reshape(shape.as_py())
        for key, shape, numbers in zip(*table.columns, strict=True)
    }


def state_at(
    path: Path, name: str, time: int
) -> tuple[int, NDArray[np.float64], tuple[int, int, float] | None] | None:
    """The last row's model and statistics by then, and the start, end and peak of the last episode."""
    with reading(path) as connection:
        last = rows(
            connection,
            f"SELECT model_version, t2, spe, statistic {_UP_TO} ORDER BY time DESC LIMIT 1",
            name,
            time,
        )
        episode = rows(
            connection,
            "SELECT epoch_us(episode_start), "
            f"epoch_us(max(time)), max(statistic / statistic_limit) {_UP_TO} AND episode_start IS NOT NULL "
            "GROUP BY episode_start ORDER BY episode_start DESC LIMIT 1",
            name,
            time,
        )
    return (last[0][0], np.array(last[0][1:], dtype=float), episode[0] if episode else None) if last else None


def alarm_times(path: Path, name: str, after: int, until: int) -> NDArray[np.int64]:
    with reading(path) as connection:
        sql = f"SELECT epoch_us(time) {_UP_TO} AND time > make_timestamp(?) AND alarm"
        return np.asarray(to_arrow_table(connection, sql, name, until, after)[0], dtype=np.int64)


def checksums(path: Path, name: str, since: int) -> pd.DataFrame:
    """The `time`, `model_version` and `checksum` of the rows shown from that time on, in order."""
    with reading(path) as connection:
        sql = (
            f"SELECT epoch_us(time) AS time, model_version, checksum FROM {HISTORY}.monitor_rows "
            f"JOIN {HISTORY}.run_states USING (run_number) "
            "WHERE evaluation = ? AND time BETWEEN make_timestamp(?) AND valid_until ORDER BY 1"
        )
        return fetch_frame(connection, sql, name, since)


def _last_run(connection: Connection, name: str) -> str | None:
    sql = (
        f"SELECT arg_max(run_id, run_number) FROM {HISTORY}.runs "
        "WHERE evaluation = ? AND status = 'succeeded'"
    )
    run_id: str | None = rows(connection, sql, name)[0][0]
    return run_id
