"""Fit and apply a monitor or find factors, in memory; and acknowledge a published monitor's episodes."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from eigenrank.api import require_frame
from eigenrank.flows import series as flows
from eigenrank.messages.errors import InputError
from eigenrank.methods.arrays import one_blas_thread
from eigenrank.schemas.contract import checked_once
from eigenrank.schemas.factors import FACTOR_LOADINGS, FACTOR_SERIES, FACTOR_SHARES, FACTORS
from eigenrank.schemas.monitor_views import ALARM_CAUSES, ALARMS
from eigenrank.schemas.monitors import (
    MONITOR_COMPONENTS,
    MONITOR_LOADINGS,
    MONITOR_MODELS,
    MONITOR_TAGS,
    STATISTICS,
)
from eigenrank.schemas.runs import Run, describe_runs
from eigenrank.schemas.series import AUTOCORRELATIONS, LAG_CHOICE
from eigenrank.schemas.table import Table, stack, with_columns
from eigenrank.sources.times import Clock
from eigenrank.spec.loading import SpecLike, load_job
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.tasks import series as steps
from eigenrank.tasks.series.monitor.acknowledging import Acknowledgement
from eigenrank.tasks.series.monitor.models import Trained, stored_tables
from eigenrank.tasks.series.monitor.watcher import Watcher, row_columns
from eigenrank.warehouse.in_memory import monitor_view


class MonitorModel:
    """A fitted monitor. Its frames are its rows of the warehouse's views; with `per`, each has a `unit`.

    Attributes:
        variables: Those that vary in training.
        lags: Its number of lags; with `per`, the most of any unit.
    """

    def __init__(self, units: dict[str, Trained], clock: Clock, spec: MonitorSpec) -> None:
        self._units, self._clock, self._spec = units, clock, spec
        varying = (
            each.variables[j] for each in units.values() for j in np.unique(each.monitor.tags.variables)
        )
        self.variables = list(dict.fromkeys(varying))
        self.lags = max(each.monitor.lagging.lags for each in units.values())

    @property
    def findings(self) -> pd.DataFrame:
        return self._stack(
            {unit: each.findings for unit, each in self._units.items()}, "group_name", "entity"
        )

    @property
    def summary(self) -> pd.DataFrame:
        """Its limits, and the false alarms that it gave on the last quarter of its training."""
        return self._table(MONITOR_MODELS, "spec_key", "data_key", "details")

    @property
    def tags(self) -> pd.DataFrame:
        """Each variable's role, and the smallest step in it that would be seen."""
        return self._table(MONITOR_TAGS)

    @property
    def components(self) -> pd.DataFrame:
        return self._table(MONITOR_COMPONENTS)

    @property
    def loadings(self) -> pd.DataFrame:
        return self._table(MONITOR_LOADINGS)

    @property
    def lag_choice(self) -> pd.DataFrame:
        return self._table(LAG_CHOICE)

    @property
    def autocorrelations(self) -> pd.DataFrame:
        return self._table(AUTOCORRELATIONS)

    def __repr__(self) -> str:
        return f"MonitorModel({self._spec.model}, {len(self.variables)} variables, {self.lags} lags)"

    def score(self, frame: pd.DataFrame) -> pd.DataFrame:
        """One row for each of the frame's, in its order and with its index. The frame needs no labels."""
        with one_blas_thread():
            parts = [self._score(watcher) for watcher in self._watchers(frame)]
        # A row that `where` drops, or whose unit is never running, has no figures.
        return pd.concat(parts).reindex(range(len(frame))).set_axis(frame.index)

    def episodes(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame's episodes, as in the view `alarms`."""
        return self._view(ALARMS, frame, "model_version", "due_time", "acknowledged", "reason")

    def causes(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The chief variables of each of the frame's episodes, as in the view `alarm_causes`."""
        return self._view(ALARM_CAUSES, frame)

    def _watchers(self, frame: pd.DataFrame) -> Iterator[Watcher]:
        require_frame(frame)
        unlabelled = self._spec.model_copy(update={"labels": None})
        for timeline in steps.split_units(steps.read_timeline(unlabelled, frame)):
            if timeline.unit not in self._units:
                raise InputError(f"{timeline.origin} had no rows in training. Fit again with some.")
            yield Watcher(timeline, self._units[timeline.unit])

    def _score(self, watcher: Watcher) -> pd.DataFrame:
        timeline, limits = watcher.timeline, watcher.trained.monitor.limits
        chunks = [
            pd.DataFrame(row_columns(scored), copy=False)
            for _, scored in watcher.score(0, len(timeline.times))
        ]
        rows = stack(chunks)
        if timeline.firsts is not None:
            rows = rows.take(np.repeat(rows.index, np.diff(timeline.firsts)))
        times = timeline.rows[self._spec.time]
        times = times if timeline.order is None else times.take(timeline.order)
        columns: dict[str, object] = {"time": times.array.copy()}
        for name, limit in zip(STATISTICS, limits, strict=True):
            columns |= {name: rows.pop(name).to_numpy(), f"{name}_limit": np.full(len(rows), limit)}
        statistic = np.asarray(columns["statistic"])
        columns["alarm"] = pd.arrays.BooleanArray(statistic > limits[2], np.isnan(statistic))
        return pd.DataFrame(
            columns | {str(name): each.array for name, each in rows.items()}, times.index, copy=False
        )

    def _view(self, view: Table, frame: pd.DataFrame, *hidden: str) -> pd.DataFrame:
        runs = []
        with one_blas_thread():
            for watcher in self._watchers(frame):
                watcher.advance(0, len(watcher.timeline.times))
                tables = stored_tables(watcher.trained, self._spec, self._clock)
                tables |= {name: stack(parts) for name, parts in watcher.tables.items()}
                runs.append(Run(watcher.timeline.unit, tables))
        rows = monitor_view(view, describe_runs(runs, self._spec), runs)
        rows = rows.drop(columns=["monitor", *hidden, *([] if self._spec.per else ["unit"])])
        return _with_own_times(rows, self._clock)

    def _table(self, table: Table, *hidden: str) -> pd.DataFrame:
        frames = {
            unit: stored_tables(each, self._spec, self._clock)[table.name]
            for unit, each in self._units.items()
        }
        return _with_own_times(self._stack(frames, "model_version", *hidden), self._clock)

    def _stack(self, frames: dict[str, pd.DataFrame], *hidden: str) -> pd.DataFrame:
        rows = stack([each.assign(unit=unit) if self._spec.per else each for unit, each in frames.items()])
        return rows.drop(columns=list(hidden))


@dataclass(frozen=True)
class Factors:
    """A factor analysis: its rows of the views `factors`, `factor_loadings`, `factor_shares` and so on.

    If the series have no common factor, `factors` and `loadings` are empty, and `findings` has `no_factor`.
    """

    factors: pd.DataFrame
    loadings: pd.DataFrame
    shares: pd.DataFrame
    series: pd.DataFrame
    findings: pd.DataFrame


def fit_monitor(frame: pd.DataFrame, spec: SpecLike) -> MonitorModel:
    """Fit on the frame's rows of normal running: all of them, or the spec's `train` stretches.

    Writes nothing.
    """
    require_frame(frame)
    settings = load_job(spec, MonitorSpec)
    with checked_once():
        timelines = steps.split_units(steps.read_timeline(settings, frame))
        units = {
            each.unit: steps.train(each, steps.read_stretch(each, settings.train), settings)
            for each in timelines
        }
        return MonitorModel(units, timelines[0].clock, settings)


def acknowledge(
    spec: str | Path,
    alarm: str | datetime | float,
    verdict: Literal["normal", "fault", "known", "undone"],
    *,
    reason: str | None = None,
    silence: str | None = None,
    unit: str | None = None,
) -> Acknowledgement:
    """Record what a published episode was, and score any new rows in that light. It starts no server.

    Args:
        spec: The path of the monitor's spec.
        alarm: The episode's start, as the report shows it.
        verdict: normal is learnt, fault is never learnt, and known is silenced. undone takes a verdict back.
        reason: It is kept in the warehouse with the episode.
        silence: How long a known episode is silenced, such as 12h. By default, a day.
        unit: It is needed only if several units have an episode that starts then.
    Returns:
        The acknowledgement. Print it to see what follows from it.
    Raises:
        SpecError: No episode starts then. The message lists the nearest ones.
    """
    said = flows.acknowledge.fn(str(spec), str(alarm), verdict, reason, silence, unit).said
    assert said
    return said


def find_factors(frame: pd.DataFrame, spec: SpecLike) -> Factors:
    """Find the common factors of the frame's series. Writes nothing."""
    require_frame(frame)
    settings = load_job(spec, FactorsSpec)
    with checked_once():
        timeline = steps.read_timeline(settings, frame)
        tables = steps.find_factors(timeline, steps.make_stationary(timeline, settings), settings).tables
    return Factors(
        _with_own_times(tables[FACTORS.name].drop(columns="sample"), timeline.clock),
        tables[FACTOR_LOADINGS.name],
        tables[FACTOR_SHARES.name],
        tables[FACTOR_SERIES.name],
        tables["findings"].drop(columns=["group_name", "entity"]),
    )


def _with_own_times(rows: pd.DataFrame, clock: Clock) -> pd.DataFrame:
    """The rows with their times as the user's frame has them: as numbers, or in the spec's zone."""
    return with_columns(
        rows, {str(name): clock.local(each) for name, each in rows.select_dtypes("datetime").items()}
    )
