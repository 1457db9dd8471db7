"""Fit and apply a monitor in memory."""

import numpy as np
import pandas as pd

from eigenrank.api import require_frame
from eigenrank.methods.arrays import one_blas_thread
from eigenrank.schemas.contract import checked_once
from eigenrank.schemas.series import AUTOCORRELATIONS, LAG_CHOICE, STATISTICS
from eigenrank.spec.loading import SpecLike, load_job
from eigenrank.spec.series import MonitorSpec
from eigenrank.tasks.series import read_stretch, read_timeline, train
from eigenrank.tasks.series.monitor.models import Trained
from eigenrank.tasks.series.monitor.watcher import Watcher


class MonitorModel:
    """A fitted monitor. `findings`, `lag_choice` and `autocorrelations` say what its training showed."""

    def __init__(self, trained: Trained, spec: MonitorSpec) -> None:
        self._trained = trained
        self._spec = spec
        self.variables = list(trained.variables)
        self.lags = trained.monitor.lagging.lags

    @property
    def findings(self) -> pd.DataFrame:
        return self._trained.findings.drop(columns=["group_name", "entity"])

    @property
    def lag_choice(self) -> pd.DataFrame:
        return (self._trained.evidence or {})[LAG_CHOICE.name].drop(columns="model_version")

    @property
    def autocorrelations(self) -> pd.DataFrame:
        return (self._trained.evidence or {})[AUTOCORRELATIONS.name].drop(columns="model_version")

    def __repr__(self) -> str:
        return f"MonitorModel({self._spec.model}, {len(self.variables)} variables, {self.lags} lags)"

    def score(self, frame: pd.DataFrame) -> pd.DataFrame:
        """One row for each of the frame's, in its order and with its index. The frame needs no labels."""
        timeline = read_timeline(self._spec.model_copy(update={"labels": None}), frame)
        with one_blas_thread():
            chunks = Watcher(timeline, self._trained).score(0, len(timeline.times))
            scored = np.concatenate([statistics.T for _, statistics in chunks], axis=1)
        if timeline.firsts is not None:
            scored = scored.repeat(np.diff(timeline.firsts), axis=1)
        if timeline.order is not None:
            scored[:, timeline.order] = scored.copy()
        columns: dict[str, object] = {"time": timeline.rows[self._spec.time].array.copy()}
        for name, values, limit in zip(STATISTICS, scored, self._trained.monitor.limits, strict=True):
            columns |= {name: values, f"{name}_limit": np.full(len(frame), limit)}
        columns["alarm"] = pd.arrays.BooleanArray(scored[2] > limit, np.isnan(scored[2]))
        return pd.DataFrame(columns, frame.index, copy=False)


def fit_monitor(frame: pd.DataFrame, spec: SpecLike) -> MonitorModel:
    """Fit on the frame's rows of normal running: all of them, or the spec's `train` stretch.

    Writes nothing.
    """
    require_frame(frame)
    settings = load_job(spec, MonitorSpec)
    with checked_once():
        timeline = read_timeline(settings, frame)
        return MonitorModel(train(timeline, read_stretch(timeline, settings.train), settings), settings)
