"""Score a timeline stretch by stretch, carrying over what makes each stretch continue the one before."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenrank.methods.arrays import Floats, Integers
from eigenrank.methods.series.attribution import Alarms
from eigenrank.methods.series.episodes import Episode, Signal
from eigenrank.methods.series.monitor import KINDS, ScoredRows
from eigenrank.schemas.monitors import (
    MONITOR_CAUSES,
    MONITOR_ROWS,
    MONITOR_SIGNALS,
    SCORE_COLUMNS,
    STATISTICS,
)
from eigenrank.schemas.text import from_arrow
from eigenrank.sources.times import NEVER, as_stamps
from eigenrank.tasks.series.monitor.models import Trained
from eigenrank.tasks.series.monitor.sensor_health import SensorHealth
from eigenrank.tasks.series.readings import Readings, checksums
from eigenrank.tasks.series.timeline import Timeline

_CHUNK_CELLS = 3_000_000
_MOST_CAUSES = 5


def read_for(trained: Trained, timeline: Timeline, span: slice) -> Readings:
    """Read a model's variables. One that has left the source is empty, unless the spec names it."""
    optional = () if timeline.spec.variables else trained.variables
    return timeline.read(span, trained.variables, trained.named, optional)


def _one_ahead(read: Callable[[slice], Readings], spans: list[slice]) -> Iterator[Readings]:
    """Each span's readings. The database reads the next while the caller works on one."""
    with ThreadPoolExecutor(1) as reader:
        pending = [reader.submit(read, span) for span in spans[:1]]
        for span in spans[1:]:
            pending.append(reader.submit(read, span))
            yield pending.pop(0).result()
        yield from (each.result() for each in pending)


def chunk_rows(trained: Trained) -> int:
    return max(_CHUNK_CELLS // len(trained.variables), 1_000)


def row_columns(scored: ScoredRows) -> dict[str, Any]:
    """The columns of scored rows that the Python API and the warehouse share."""
    kinds = pa.array(KINDS, pa.large_string()).take(pa.array(scored.kinds, mask=~scored.alarms))
    return {
        **dict(zip(STATISTICS, scored.statistics.T, strict=True)),
        "alarm_kind": from_arrow(kinds),
        **dict(zip((each.name for each in SCORE_COLUMNS), scored.scores.T, strict=True)),
    }


@dataclass
class Watcher:
    """Scores rows in order. `previous` are the last row's statistics, and `episodes` each limit's latest.

    `tables` gathers the rows to be stored, by the name of their table.
    """

    timeline: Timeline
    trained: Trained
    previous: Floats | None = None
    episodes: dict[Signal, Episode] = field(default_factory=dict)
    tables: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    health: SensorHealth = field(default_factory=SensorHealth)

    def score(self, start: int, stop: int) -> Iterator[tuple[Readings, ScoredRows]]:
        """Yield each chunk of these places with its scores. Its readings begin with rows of context."""
        monitor, size = self.trained.monitor, chunk_rows(self.trained)
        firsts = range(start, stop, size)
        spans = [slice(max(first - monitor.context, 0), min(first + size, stop)) for first in firsts]
        chunks = _one_ahead(partial(read_for, self.trained, self.timeline), spans)
        for first, readings in zip(firsts, chunks, strict=True):
            scored = monitor.score(readings.series, min(first, monitor.context), self.previous)
            self.previous = np.append(scored.statistics[-1, :2], scored.carried[-1])
            yield readings, scored

    def advance(self, start: int, stop: int) -> Integers:
        """Score these places in the timeline into the `tables`, and return the times of the alarms."""
        trained = self.trained
        alarm_times = [np.zeros(0, np.int64)]
        for readings, scored in self.score(start, stop):
            series, faults = readings.series[scored.skip :], readings.faults[scored.skip :]
            times, alarms = series.times, Alarms.of(scored, trained.variables, self.episodes)
            starts, self.episodes = np.full(len(times), NEVER), alarms.latest
            np.maximum.at(starts, alarms.rows, alarms.starts)
            if len(alarms.rows):
                self.tables[MONITOR_SIGNALS.name].append(_signal_rows(alarms, times))
                self.tables[MONITOR_CAUSES.name].append(_cause_rows(alarms, times))
            self.health.add(readings, scored, trained, self.timeline)
            self.tables[MONITOR_ROWS.name].append(
                MONITOR_ROWS.frame(
                    time=as_stamps(times),
                    model_version=trained.version,
                    episode_start=as_stamps(starts),
                    is_fault=faults,
                    checksum=checksums(series.values, faults),
                    carried=scored.carried,
                    is_running=~readings.stopped[scored.skip :],
                    in_training=np.any(
                        [(times >= first) & (times <= last) for first, last in trained.stretches], axis=0
                    ),
                    **row_columns(scored),
                )
            )
            alarm_times.append(times[scored.alarms].astype(np.int64))
        return np.concatenate(alarm_times)


def _signal_rows(alarms: Alarms, times: Integers) -> pd.DataFrame:
    kinds, names = zip(*alarms.signals, strict=True)
    return MONITOR_SIGNALS.frame(
        time=as_stamps(times[alarms.rows]),
        alarm_kind=_texts_at(kinds, alarms.which),
        variable=_texts_at(names, alarms.which),
        ratio=alarms.ratios,
        episode_start=as_stamps(alarms.starts),
    )


def _cause_rows(alarms: Alarms, times: Integers) -> pd.DataFrame:
    """The chief variables of each episode in each of its rows."""
    rows, starts, shares, weights = alarms.causes()
    chief = np.argsort(-shares, axis=1, kind="stable")[:, :_MOST_CAUSES]
    shares = np.take_along_axis(shares, chief, axis=1)
    pair, rank = np.nonzero((shares > 0) | (np.arange(chief.shape[1]) == 0))
    return MONITOR_CAUSES.frame(
        time=as_stamps(times[rows[pair]]),
        variable=_texts_at(alarms.names, chief[pair, rank]),
        share=shares[pair, rank],
        rank=rank + 1,
        weight=weights[pair],
        episode_start=as_stamps(starts[pair]),
    )


def _texts_at(texts: Sequence[str], places: Integers) -> Any:
    return from_arrow(pa.array(texts, pa.large_string()).take(places))
