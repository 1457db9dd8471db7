"""Score a timeline stretch by stretch, carrying over what makes each stretch continue the one before."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.methods.arrays import Floats, Integers
from eigenrank.methods.series import episodes, plant_checks
from eigenrank.methods.series.episodes import Episode
from eigenrank.methods.series.lagging import Series
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.series import MONITOR_CAUSES, MONITOR_ROWS, STATISTICS
from eigenrank.schemas.table import stack
from eigenrank.schemas.text import from_arrow
from eigenrank.sources.times import NEVER, as_stamps
from eigenrank.tasks.series.data_quality import DataQuality
from eigenrank.tasks.series.inspection import report_stuck
from eigenrank.tasks.series.monitor.models import Trained
from eigenrank.tasks.series.readings import Readings, checksums
from eigenrank.tasks.series.timeline import Timeline

_CHUNK_CELLS = 1_500_000
_MOST_CAUSES = 5


@dataclass
class Watcher:
    """Scores rows in order. `previous` are the last row's statistics, and `episode` the latest episode."""

    timeline: Timeline
    trained: Trained
    previous: Floats | None = None
    episode: Episode | None = None
    rows: list[pd.DataFrame] = field(default_factory=list)
    causes: list[pd.DataFrame] = field(default_factory=list)
    _quality: DataQuality = field(default_factory=DataQuality)
    _sensors: list[pd.DataFrame] = field(default_factory=list)
    _lacking: Counter[str] = field(default_factory=Counter)
    _unscored: list[Integers] = field(default_factory=list)
    _judged: Integers = field(default_factory=lambda: np.zeros(4, dtype=np.int64))

    def score(self, start: int, stop: int, also: Sequence[str] = ()) -> Iterator[tuple[Readings, Floats]]:
        """Chunks of readings, with the (m, 3) statistics of their last m rows. The rest is their context."""
        variables, monitor = self.trained.variables, self.trained.monitor
        size = max(_CHUNK_CELLS // len(variables), 1_000)
        for first in range(start, stop, size):
            skip = min(first, max(monitor.context, plant_checks.STUCK_ROWS))
            readings = self.timeline.read(
                slice(first - skip, min(first + size, stop)), [*variables, *also], also
            )
            statistics = monitor.score(readings.only(variables), skip, self.previous)
            self.previous = statistics[-1].copy()
            yield readings, statistics

    def advance(self, start: int, stop: int) -> Integers:
        """Add the `rows` and `causes` of these places in the timeline, and return the times of the alarms."""
        trained, monitor = self.trained, self.trained.monitor
        alarm_times = [np.zeros(0, np.int64)]
        for readings, statistics in self.score(start, stop, list(trained.constants)):
            series = readings.only(trained.variables)
            skip = len(series.times) - len(statistics)
            times, faults = series.times[skip:], readings.faults[skip:]
            alarms = np.flatnonzero(statistics[:, 2] > monitor.limits[2])
            ratios = statistics[alarms, 2] / monitor.limits[2]
            starts = np.full(len(times), NEVER)
            starts[alarms], peaks, self.episode = episodes.gather(
                times[alarms], ratios, monitor.step, self.episode
            )
            self._record_causes(series, skip + alarms[peaks])
            self._inspect(readings, series, skip, statistics[:, 2])
            self.rows.append(
                MONITOR_ROWS.frame(
                    time=as_stamps(times),
                    model_version=trained.version,
                    **dict(zip(STATISTICS, statistics.T, strict=True)),
                    episode_start=as_stamps(starts),
                    is_fault=faults,
                    checksum=checksums(series.values[skip:], faults),
                )
            )
            alarm_times.append(times[alarms])
        return np.concatenate(alarm_times)

    def findings(self) -> pd.DataFrame:
        """Of everything scored so far; for each sensor, the first of a kind."""
        findings = Findings(self.timeline.spec)
        clock = self.timeline.clock
        self._quality.report(findings, self.timeline)
        if self._unscored:
            first = clock.show(self._unscored[0][0])
            count = sum(map(len, self._unscored))
            findings.add(
                SeriesFinding.UNSCORED, indicator=self._lacking.most_common(1)[0][0], count=count, first=first
            )
        if self.timeline.spec.label_column and self._judged.any():
            quiet, false, missed, found = self._judged.tolist()
            findings.add(
                SeriesFinding.JUDGED, false=false, normal=quiet + false, found=found, faulty=missed + found
            )
        return stack([findings.frame(), *self._sensors]).drop_duplicates(
            ["code", "indicator"], ignore_index=True
        )

    def _record_causes(self, series: Series, rows: Integers) -> None:
        if len(rows):
            shares = self.trained.monitor.fault_shares(series, rows)
            chief = np.argsort(-shares, axis=1, kind="stable")[:, :_MOST_CAUSES]
            self.causes.append(
                MONITOR_CAUSES.frame(
                    time=as_stamps(series.times[rows].repeat(chief.shape[1])),
                    variable=from_arrow(
                        pa.array(self.trained.variables, pa.large_string()).take(chief.ravel())
                    ),
                    share=np.take_along_axis(shares, chief, axis=1).ravel(),
                )
            )

    def _inspect(self, readings: Readings, series: Series, skip: int, statistic: Floats) -> None:
        trained = self.trained
        clock = self.timeline.clock
        times = series.times[skip:]
        self._quality.add(readings, times[0])
        sensors = Findings(self.timeline.spec)
        report_stuck(series, trained.variables, np.array(trained.seldom_repeats), clock, sensors)
        for name, value in trained.constants.items():
            values = readings.only([name]).values[skip:, 0]
            for row in np.flatnonzero(np.abs(values - value) > 1e-12 * abs(value))[:1]:
                sensors.add(
                    SeriesFinding.CONSTANT_MOVED,
                    indicator=name,
                    value=values[row],
                    first=clock.show(times[row]),
                )
        self._sensors.append(sensors.frame())
        unscored = np.isnan(statistic)
        gaps = np.isnan(series.values[skip:][unscored])
        if gaps.any():
            self._unscored.append(times[unscored][gaps.any(axis=1)])
            self._lacking.update(dict(zip(trained.variables, gaps.sum(axis=0).tolist(), strict=True)))
        outcomes = 2 * readings.faults[skip:] + (statistic > trained.monitor.limits[2])
        self._judged += np.bincount(outcomes[~unscored], minlength=4)
