"""What a monitor's earlier runs have stored. Times are in microseconds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.schemas.monitors import MONITOR_MODELS
from eigenrank.sources.connections import Connection, rows
from eigenrank.warehouse.layout import HISTORY
from eigenrank.warehouse.transfer import fetch, fetch_frame, to_arrow_table

_OWN = f"JOIN {HISTORY}.runs USING (run_number) WHERE evaluation = ? AND period = ?"
_SHOWN = (
    f"FROM {HISTORY}.monitor_rows JOIN {HISTORY}.run_states USING (run_number) "
    "WHERE evaluation = ? AND period = ? AND time <= valid_until"
)
_UP_TO = "FROM monitoring WHERE monitor = ? AND unit = ? AND time <= make_timestamp(?)"


@dataclass(frozen=True)
class MonitorHistory:
    """Queries of one unit of a monitor, on one state of the warehouse."""

    connection: Connection
    name: str
    unit: str

    def models(self) -> pd.DataFrame:
        sql = f"FROM {HISTORY}.monitor_models {_OWN} ORDER BY model_version"
        return fetch(self.connection, MONITOR_MODELS, sql, self.name, self.unit)

    def arrays(self, version: int) -> dict[str, NDArray[np.float64]]:
        sql = f"SELECT name, shape, numbers FROM {HISTORY}.monitor_arrays {_OWN} AND model_version = ?"
        stored = zip(
            *to_arrow_table(self.connection, sql, self.name, self.unit, version).columns, strict=True
        )
        return {
            key.as_py(): np.array(numbers.values).reshape(shape.as_py()) for key, shape, numbers in stored
        }

    def last_run(self) -> tuple[Any, ...]:
        """The id of the last run that succeeded, and whether one has failed since."""
        return self._rows(
            "SELECT arg_max(run_id, run_number) FILTER (status = 'succeeded'), "
            f"arg_max(status, run_number) = 'failed' FROM {HISTORY}.runs WHERE evaluation = ? AND period = ?"
        )[0]

    def extent(self, since: int) -> tuple[Any, ...]:
        """The last time scored, and how many rows were scored from that time on."""
        sql = "SELECT epoch_us(max(time)), count(*) FILTER (time >= make_timestamp($3))"
        return self._rows(f"{sql} FROM monitoring WHERE monitor = $1 AND unit = $2", since)[0]

    def row_at(self, time: int) -> list[tuple[Any, ...]]:
        """The model version and the three smoothed statistics of the last row by then, if there is one."""
        sql = f"SELECT model_version, t2, spe, carried {_SHOWN} AND time <= make_timestamp(?)"
        return self._rows(f"{sql} ORDER BY time DESC LIMIT 1", time)

    def episodes_at(self, time: int) -> list[tuple[Any, ...]]:
        """Each limit passed by then: its kind, its variable, and its last alarm's episode, time and ratio."""
        sql = (
            "SELECT alarm_kind, variable, epoch_us(max(episode_start)), epoch_us(max(time)), "
            "arg_max(ratio, time) FROM monitor_signals "
            "WHERE monitor = ? AND unit = ? AND time <= make_timestamp(?) GROUP BY ALL"
        )
        return self._rows(sql, time)

    def acknowledgements(self) -> list[tuple[Any, ...]]:
        """Each acknowledgement's verdict, its episode's start and end, and whether it holds."""
        sql = "SELECT verdict, epoch_us(start_time), epoch_us(end_time), holds FROM acknowledgements"
        return self._rows(f"{sql} WHERE monitor = ? AND unit = ? ORDER BY acknowledged_at")

    def alarm_times(self, after: int, until: int) -> list[int]:
        sql = f"SELECT epoch_us(time) {_UP_TO} AND time > make_timestamp(?) AND alarm"
        return [time for (time,) in self._rows(sql, until, after)]

    def checksums(self, since: int, skipped: tuple[int, int]) -> pd.DataFrame:
        """The `time`, `model_version` and `checksum` of the rows `since` then, outside the `skipped` span."""
        sql = (
            f"SELECT epoch_us(time) AS time, model_version, checksum {_SHOWN} AND time >= make_timestamp(?) "
            "AND NOT (time > make_timestamp(?) AND time < make_timestamp(?)) ORDER BY 1"
        )
        return fetch_frame(self.connection, sql, self.name, self.unit, since, *skipped)

    def _rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        return rows(self.connection, sql, self.name, self.unit, *parameters)
