"""The readings of an episode's chief sensors, beside what the other sensors implied. The source has them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Floats, Integers
from eigenrank.sources.times import as_stamps
from eigenrank.spec.series import MonitorSpec
from eigenrank.tasks.series.monitor.models import Trained, load_model
from eigenrank.tasks.series.monitor.watcher import chunk_rows, read_for
from eigenrank.tasks.series.timeline import Timeline
from eigenrank.warehouse.monitor_history import MonitorHistory
from eigenrank.warehouse.reading import reading
from eigenrank.warehouse.series_reading import Results

# Of the latest episodes, and as many of the largest.
_MOST_TRACED = 100
_SENSORS = 3
_MOST_POINTS = 400
_ROWS_AROUND = 40


def read_traces(timeline: Timeline, results: Results, spec: MonitorSpec, share: float) -> pd.DataFrame:
    """`start_time`, `variable`, `time`, `actual` and `expected`. A unit has its `share` of the traces."""
    alarms, count = results["alarms"], max(int(share * _MOST_TRACED), 3)
    largest = (alarms["alarm_rows"] * alarms["peak"]).nlargest(count).index
    traced = alarms.loc[largest.union(alarms.index[:count])].sort_values("start_time")
    records = {each["model_version"]: each for each in results["models"].to_dict("records")}
    chief = (
        results["causes"]
        .query(f"rank <= {_SENSORS} and share > 0")
        .groupby("start_time")["variable"]
        .agg(list)
    )
    parts: list[pd.DataFrame] = []
    with reading(spec.warehouse) as connection:
        history = MonitorHistory(connection, spec.name, timeline.unit)
        for _, episodes in traced.groupby("model_version"):
            version = int(episodes["model_version"].iloc[0])
            trained = load_model(records[version], history.arrays(version), spec)
            parts += _of_model(trained, timeline, episodes, chief.to_dict())
    return pd.concat(parts) if parts else pd.DataFrame(columns=["start_time"])


def _of_model(
    trained: Trained, timeline: Timeline, episodes: pd.DataFrame, chief: dict[Any, list[str]]
) -> Iterator[pd.DataFrame]:
    """Episodes near each other are read at once."""
    starts, ends = (
        np.searchsorted(timeline.times, episodes[end].to_numpy("datetime64[us]").view(np.int64))
        for end in ("start_time", "end_time")
    )
    size = chunk_rows(trained)
    firsts = np.maximum(starts - np.clip(ends - starts, _ROWS_AROUND, size // 4), 0)
    stops = np.minimum(np.minimum(ends + _ROWS_AROUND // 2, firsts + size), len(timeline.times))
    is_there = np.isin(episodes["start_time"].to_numpy("datetime64[us]").view(np.int64), timeline.times)
    for chunk in np.unique(firsts[is_there] // size):
        own = np.flatnonzero(is_there & (firsts // size == chunk))
        offset = int(firsts[own].min())
        readings = read_for(trained, timeline, slice(offset, int(stops[own].max())))
        series, expected = readings.series, trained.monitor.expected(readings.series)
        for k in own.tolist():
            start = episodes["start_time"].iloc[k]
            for name in chief.get(start, ()):
                j = trained.variables.index(name)
                rows = _telling_rows(
                    series.values[:, j] - expected[:, j], firsts[k] - offset, stops[k] - offset
                )
                actual = pd.Series(series.values[rows, j])
                yield pd.DataFrame(
                    {
                        "start_time": start,
                        "variable": name,
                        "time": as_stamps(series.times[rows]),
                        "actual": actual.map(readings.named[name]) if name in readings.named else actual,
                        "expected": expected[rows, j],
                    }
                ).astype({"actual": object})


def _telling_rows(errors: Floats, first: int, stop: int) -> Integers:
    """The row of the largest error in each part, since even steps could miss a spike."""
    parts = np.array_split(np.arange(first, stop), min(_MOST_POINTS, stop - first))
    sizes = np.nan_to_num(np.abs(errors))
    return np.array([part[sizes[part].argmax()] for part in parts])
