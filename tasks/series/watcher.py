"""Score a timeline stretch by stretch, carrying over what makes each stretch continue the one before."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenrank.methods.arrays import Floats, Integers
from eigenrank.methods.series import episodes, plant_checks
from eigenrank.methods.series.episodes import Episode
from eigenrank.methods.series.lagging import Series
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.series.finding_kinds import SeriesFinding
from eigenrank.schemas.series.tables import MONITOR_CAUSES, MONITOR_ROWS
from eigenrank.schemas.series.times import NEVER, as_stamps
from eigenrank.schemas.table import stack
from eigenrank.schemas.text import from_arrow
from eigenrank.tasks.series.inspection import report_stuck
from eigenrank.tasks.series.models import Trained
from eigenrank.tasks.series.readings import Blemishes, Readings, Timeline

_CHUNK_CELLS = 1_500_000
_MOST_CAUSES = 5


@dataclass
class Watcher:
    """`last` are the statistics of the row before the next, and `episode` the latest one."""

    timeline: Timeline
    trained: Trained
    last: Floats | None = None
    episode: Episode | None = None
    causes: list[pd.DataFrame] = field(default_factory=list)
    _blemishes: Blemishes = field(default_factory=Blemishes)
    _sensors: list[pd.DataFrame] = field(default_factory=list)
    _lacking: Counter[str] = field(default_factory=Counter)
    _unscored: list[Integers] = field(default_factory=list)
    _judged: Integers = field(default_factory=lambda: np.zeros(4, dtype=np.int64))

    def advance(self, start: int, stop: int, explain: bool = True) -> Iterator[pd.DataFrame]:
        """The rows of `monitor_rows` for these places in the timeline. `explain` adds causes and findings."""
        trained, monitor = self.trained, self.trained.monitor
        size = max(_CHUNK_CELLS // len(trained.variables), 1_000)
        for first in range(start, stop, size):
            skip = min(first, max(monitor.context, plant_checks.STUCK_ROWS))
            constants = list(trained.constants) if explain else []
            readings = self.timeline.read(
                slice(first - skip, min(first + size, stop)), [*trained.variables, *constants], constants
            )
            series = readings.only(trained.variables)
            statistics = monitor.score(series, skip, self.last)
            times = series.times[skip:]
            alarms = np.flatnonzero(statistics[:, 2] > monitor.limits[2])
            starts = np.full(len(times), NEVER)
            ratios = statistics[alarms, 2] / monitor.limits[2]
            self.last = statistics[-1].copy()
            starts[alarms], records, self.episode = episodes.follow(
                times[alarms], ratios, monitor.step, self.episode
            )
            if explain:
                self._blame(series, skip + alarms[records])
                self._inspect(readings, series, skip, statistics[:, 2])
            yield MONITOR_ROWS.frame(
                time=as_stamps(times),
                model_version=np.full(len(times), trained.version),
                **dict(zip(("t2", "spe", "statistic"), statistics.T, strict=True)),
                episode_start=as_stamps(starts),
                is_fault=readings.faults[skip:],
            )

    def findings(self) -> pd.DataFrame:
        """Of everything scored so far; for each sensor, the first of a kind."""
        findings = Findings(self.timeline.spec.language)
        clock = self.timeline.clock
        self._blemishes.report(findings, self.timeline)
        if self._unscored:
            first = clock.show(self._unscored[0][0])
            count = sum(map(len, self._unscored))
            findings.add(
                SeriesFinding.UNSCORED, indicator=self._lacking.most_common(1)[0][0], count=count, first=first
            )
        if getattr(self.timeline.spec, "labels", None) and self._judged.any():
            quiet, false, missed, found = self._judged.tolist()
            findings.add(
                SeriesFinding.JUDGED, false=false, normal=quiet + false, found=found, faulty=missed + found
            )
        return stack([findings.frame(), *self._sensors]).drop_duplicates(
            ["code", "indicator"], ignore_index=True
        )

    def _blame(self, series: Series, rows: Integers) -> None:
        if len(rows):
            shares = self.trained.monitor.blame(series, rows)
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
        self._blemishes.add(readings, times[0])
        sensors = Findings(self.timeline.spec.language)
        report_stuck(series, trained.variables, np.array(trained.lively), clock, sensors)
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
