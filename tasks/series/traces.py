"""Read an episode's chief sensors from the source, beside what the other sensors implied of them."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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


class Trace(NamedTuple):
    """One sensor around one episode. `actual` is of numbers, or of the names of states."""

    start_time: pd.Timestamp
    variable: str
    times: Integers
    actual: NDArray[Any]
    expected: Floats


def read_traces(timeline: Timeline, results: Results, spec: MonitorSpec, share: float) -> pd.DataFrame:
    """The traces of a unit's latest and largest episodes, one `Trace` a row.

    `share` is the unit's share of the traces that a report may have.
    """
    alarms, count = results["alarms"], max(int(share * _MOST_TRACED), 3)
    largest = alarms["size"].nlargest(count).index
    traced = alarms.loc[largest.union(alarms.index[:count])].sort_values("start_time")
    records = {each["model_version"]: each for each in results["models"].to_dict("records")}
    causes = results["causes"].query(f"rank <= {_SENSORS} and share > 0")
    chief = causes.groupby("start_time")["variable"].agg(list).to_dict()
    parts: list[Trace] = []
    with reading(spec.warehouse) as connection:
        history = MonitorHistory(connection, spec.name, timeline.unit)
        for _, episodes in traced.groupby("model_version"):
            version = int(episodes["model_version"].iloc[0])
            trained = load_model(records[version], history.arrays(version), spec)
            parts += _of_model(trained, timeline, episodes, chief)
    return pd.DataFrame(parts, columns=Trace._fields)


def _of_model(
    trained: Trained, timeline: Timeline, episodes: pd.DataFrame, chief: dict[Any, list[str]]
) -> Iterator[Trace]:
    """The traces of one model's episodes. Those near each other are read at once."""
    starts, ends = (
        np.searchsorted(timeline.times, episodes[end].to_numpy("datetime64[us]").view(np.int64))
        for end in ("start_time", "end_time")
    )
    size = chunk_rows(trained)
    firsts = np.maximum(starts - np.clip(ends - starts, _ROWS_AROUND, size // 4), 0)
    stops = np.minimum(ends + _ROWS_AROUND // 2, firsts + size)
    stops = stops.clip(max=len(timeline.times))
    is_there = as_stamps(timeline.times.take(starts, mode="clip")) == episodes["start_time"].to_numpy()
    for chunk in np.unique(firsts[is_there] // size):
        own = np.flatnonzero(is_there & (firsts // size == chunk))
        offset = int(firsts[own].min())
        readings = read_for(trained, timeline, slice(offset, int(stops[own].max())))
        series, expected = readings.series, trained.monitor.expected(readings.series)
        for k in own.tolist():
            start = episodes["start_time"].iloc[k]
            for name in chief.get(start, ()):
                # An episode may run on under another model, with sensors that this one lacks.
                if name not in trained.variables:
                    continue
                j = trained.variables.index(name)
                around = slice(firsts[k] - offset, stops[k] - offset)
                rows = around.start + _telling_rows(series.values[around, j] - expected[around, j])
                actual = series.values[rows, j]
                if name in readings.named:
                    actual = pd.Series(actual).map(readings.named[name]).fillna("").to_numpy(object)
                yield Trace(start, name, series.times[rows], actual, expected[rows, j])


def _telling_rows(errors: Floats) -> Integers:
    """Choose the rows to draw: the largest error in each part, since even steps could miss a spike."""
    step = math.ceil(len(errors) / _MOST_POINTS)
    sizes = np.pad(np.nan_to_num(np.abs(errors)), (0, -len(errors) % step), constant_values=-1)
    return np.asarray(np.arange(0, len(sizes), step) + sizes.reshape(-1, step).argmax(axis=1))
