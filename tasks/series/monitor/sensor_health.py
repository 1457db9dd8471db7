"""What scoring shows of the sensors themselves: which are dead, stuck, rounded or in a new state."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.methods.arrays import Integers
from eigenrank.methods.series.lagging import SHORT_GAP
from eigenrank.methods.series.monitor import ScoredRows
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.table import stack
from eigenrank.sources.times import Clock
from eigenrank.tasks.series.data_quality import DataQuality
from eigenrank.tasks.series.inspection import report_stuck
from eigenrank.tasks.series.monitor.models import Trained
from eigenrank.tasks.series.readings import Readings
from eigenrank.tasks.series.timeline import Timeline

# Chance puts a few readings in a row on a coarser grid, but never so many.
_LEAST_ROUNDED = 30
# The first rows after any long gap have no lags.
_FEW_UNLAGGED = 10


@dataclass
class SensorHealth:
    """Gathers findings on the sensors over the chunks of a run, and keeps each one's first of a kind."""

    _quality: DataQuality = field(default_factory=DataQuality)
    _found: list[pd.DataFrame] = field(default_factory=list)
    _gaps: Counter[str] = field(default_factory=Counter)
    _silent_since: dict[str, int] = field(default_factory=dict)
    _unscored: list[Integers] = field(default_factory=list)
    _unlagged: int = 0
    _scored: int = 0
    _named: set[str] = field(default_factory=set)

    def add(self, readings: Readings, scored: ScoredRows, trained: Trained, timeline: Timeline) -> None:
        skip, self._named = scored.skip, set(trained.named)
        times, values = readings.series.times[skip:], readings.series.values[skip:]
        self._quality.add(readings, times[0])
        found = Findings(timeline.spec)
        seldom_repeats = np.array(trained.seldom_repeats)
        report_stuck(readings.series, trained.variables, seldom_repeats, timeline.clock, found)
        _report_new_states(readings, scored, trained, timeline.clock, found)
        _report_rounding(scored, trained, found)
        self._found.append(found.frame())
        self._add_gaps(readings, skip)
        is_scored = scored.window.is_scored[skip:]
        is_missed = ~is_scored & ~readings.stopped[skip:]
        is_empty = is_missed.copy()
        is_empty[is_missed] = np.isnan(values[is_missed][:, trained.monitor.tags.measured]).all(axis=1)
        if is_empty.any():
            self._unscored.append(times[is_empty])
        self._unlagged += int((is_missed & ~is_empty).sum())
        self._scored += int(is_scored.sum())

    def findings(self, timeline: Timeline) -> pd.DataFrame:
        findings, clock = Findings(timeline.spec), timeline.clock
        for name, since in self._silent_since.items():
            findings.add(
                SeriesFinding.DEAD,
                indicator=name,
                first=clock.show(_first_silent(timeline, name, self._named, since)),
            )
        for name in sorted(self._gaps.keys() - self._silent_since.keys()):
            findings.add(SeriesFinding.GAPS, indicator=name, count=self._gaps[name])
        self._quality.report(findings, timeline)
        if self._unscored:
            count = sum(map(len, self._unscored))
            findings.add(SeriesFinding.UNSCORED, count=count, first=clock.show(self._unscored[0][0]))
        if self._unlagged > max(self._scored / 10, _FEW_UNLAGGED):
            findings.add(SeriesFinding.UNLAGGED, count=self._unlagged)
        return stack([findings.frame(), *self._found]).drop_duplicates(
            ["code", "indicator"], ignore_index=True
        )

    def _add_gaps(self, readings: Readings, skip: int) -> None:
        """Count each sensor's long gaps, in the rows in which other sensors have readings."""
        series, before, self._silent_since = readings.series, self._silent_since, {}
        gappy = np.flatnonzero(np.isnan(series.values.sum(axis=0)))
        rows = np.flatnonzero(~np.isnan(series.values).all(axis=1)) if len(gappy) else gappy
        for j in gappy.tolist():
            name, places = readings.variables[j], np.arange(len(rows))
            last_read = np.maximum.accumulate(np.where(np.isnan(series.values[rows, j]), -1, places))
            is_long = places - last_read > SHORT_GAP
            if count := int(is_long[rows >= skip].sum()):
                self._gaps[name] += count
            if is_long[-1:].any():
                since = int(series.times[rows[last_read[-1] + 1]])
                self._silent_since[name] = before.get(name, since) if last_read[-1] < 0 else since


def _first_silent(timeline: Timeline, name: str, named: set[str], since: int) -> int:
    """The time after a sensor's last reading, which may lie long before the rows that this run has read."""
    stop, size = timeline.count_until(since) - 1, 1_000
    while stop > 0:
        start = max(stop - size, 0)
        values = timeline.read(slice(start, stop), [name], {name} & named, optional=[name]).series.values[
            :, 0
        ]
        if len(read := np.flatnonzero(~np.isnan(values))):
            return int(timeline.times[start + read[-1] + 1])
        stop, size = start, 4 * size
    return int(timeline.times[0])


def _report_new_states(
    readings: Readings, scored: ScoredRows, trained: Trained, clock: Clock, findings: Findings
) -> None:
    series = readings.series[scored.skip :]
    for j, kind, ratios in scored.excesses:
        if kind != "new_state" or not (ratios > 1).any():
            continue
        row, name = int((ratios > 1).argmax()), trained.variables[j]
        value = series.values[row, j]
        shown = readings.named.get(name, {}).get(value, f"{value:.10g}")
        is_constant = (trained.monitor.tags.owners == j).sum() == 1
        finding = SeriesFinding.CONSTANT_MOVED if is_constant else SeriesFinding.NEW_STATE
        findings.add(finding, indicator=name, value=shown, first=clock.show(series.times[row]))


def _report_rounding(scored: ScoredRows, trained: Trained, findings: Findings) -> None:
    for column, variances in scored.window.blur.variances.items():
        rounded = np.isfinite(variances) & (variances > 0)
        values = scored.window.series.values[rounded, column]
        # One that rests at a round value has not been rounded.
        moves = np.count_nonzero(np.diff(values)) > len(values) / 50
        if moves and rounded.sum() >= max(_LEAST_ROUNDED, len(rounded) / 10):
            name = trained.variables[trained.monitor.tags.variables[column]]
            grid = np.sqrt(12 * np.median(variances[rounded]))
            findings.add(SeriesFinding.ROUNDED, indicator=name, grid=grid)
