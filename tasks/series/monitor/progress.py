"""How far a monitor has come: everything that training and scoring need to know of earlier runs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from eigenrank.methods.arrays import Floats
from eigenrank.methods.series.episodes import Episode, Signal
from eigenrank.spec.series import MonitorSpec
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series.monitor.acknowledging import Acknowledged, Acknowledgement
from eigenrank.tasks.series.monitor.models import Trained, load_model, spec_key
from eigenrank.tasks.series.readings import checksums
from eigenrank.tasks.series.timeline import Timeline
from eigenrank.warehouse.monitor_history import MonitorHistory
from eigenrank.warehouse.reading import opened

# Each run reads this many of the latest values again. Reading all would take longer with every run.
_RECHECKED_CELLS = 5_000_000
_END_OF_TIME = 2**62


@dataclass(frozen=True)
class Progress:
    """Where a monitor's next run starts from. By default, nothing has been run.

    Attributes:
        versions: Every stored model's version, by its key.
        trained: This spec's stored models, oldest first, but for those that sliding windows made.
        after: Rows after this time are to be scored. It is before `last_time` in a backfill, or if the row
            of the time `corrected` came late, was changed or was deleted.
        model, statistics: Those of the last row by then.
        episodes: The latest one by then of each limit.
        alarm_times: Those in the retraining window that ends then.
        acknowledged: What engineers have said of its episodes, with anything that is `said` in this run.
    """

    versions: dict[str, int] = field(default_factory=dict)
    trained: Sequence[Trained] = ()
    last_run: str | None = None
    last_time: int | None = None
    failed_last: bool = False
    after: int | None = None
    corrected: int | None = None
    model: Trained | None = None
    statistics: Floats | None = None
    episodes: dict[Signal, Episode] = field(default_factory=dict)
    alarm_times: Sequence[int] = ()
    acknowledged: Acknowledged = field(default_factory=Acknowledged)
    said: Acknowledgement | None = None

    def acknowledging(self, said: Acknowledgement) -> Progress:
        """This progress, with an acknowledgement that the run is to follow and store."""
        return replace(self, acknowledged=self.acknowledged.with_new(said), said=said)

    def check(self, spec: MonitorSpec) -> None:
        for each in filter(None, (*self.trained, self.model)):
            each.check(spec)


@step
def recall_progress(timeline: Timeline, spec: MonitorSpec, first_time: str | None = None) -> Progress:
    """Read from the warehouse all that the monitor's other steps need, and notice changed rows.

    Args:
        timeline: The result of `read_timeline`.
        first_time: To backfill, the time from which rows are to be scored again.
    Returns:
        Where to go on from, for `train` and `watch`.
    Raises:
        WarehouseError: The warehouse, or a model in it, cannot be read.
    """
    with opened(spec.warehouse) as connection:
        if not connection:
            return Progress()
        history = MonitorHistory(connection, spec.name, timeline.unit)
        records = {each["model_version"]: each for each in history.models().to_dict("records")}
        own = {version: each for version, each in records.items() if each["spec_key"] == spec_key(spec)}

        def load(version: int) -> Trained:
            return load_model(records[version], history.arrays(version), spec)

        last_run, failed_last = history.last_run()
        versions = {each["data_key"]: version for version, each in records.items()}
        trained = [load(version) for version, each in own.items() if not each["is_retrained"]]
        # A source may keep only its training rows and its latest ones.
        kept_until = max((each.last_time for each in trained), default=int(timeline.times[0]) - 1)
        later = timeline.times[timeline.count_until(kept_until) :]
        dropped = kept_until, int(later[0]) if len(later) else _END_OF_TIME
        last_time, scored = history.extent(dropped[1])
        ever_said = [each for each in history.acknowledgements() if each[0] != "undone"]
        holding = tuple((verdict, first, last) for verdict, first, last, holds in ever_said if holds)
        acknowledged = Acknowledged(holding, len(ever_said) - len(holding))
        progress = Progress(
            versions, trained, last_run, last_time, bool(failed_last), acknowledged=acknowledged
        )
        if last_time is None:
            return progress
        after = last_time
        if first_time is not None:
            after = min(
                after, max(timeline.clock.bound(first_time, is_end=False), int(timeline.times[0])) - 1
            )
        details = {version: json.loads(each["details"]) for version, each in own.items()}
        stop = timeline.count_until(last_time)
        as_many = scored == np.searchsorted(later, last_time, "right")
        changed = _first_change(timeline, history, details, stop, as_many, dropped)
        if changed is not None and changed <= after:
            progress, after = replace(progress, corrected=changed), changed - 1
        for version, *statistics in history.row_at(after):
            progress = replace(progress, model=load(version), statistics=np.array(statistics, dtype=float))
        episodes = {Signal(kind, name): Episode(*last) for kind, name, *last in history.episodes_at(after)}
        window = timeline.clock.length(spec.retrain.window) if spec.retrain else 0
        return replace(
            progress, after=after, episodes=episodes, alarm_times=history.alarm_times(after - window, after)
        )


def _first_change(
    timeline: Timeline,
    history: MonitorHistory,
    details: dict[int, Any],
    stop: int,
    as_many: bool,
    dropped: tuple[int, int],
) -> int | None:
    """The time of the first row that came late, was corrected or was deleted, among the first `stop`.

    `details` are those of each model of this spec: what another spec scored stays until a backfill. While
    the source has `as_many` rows as were scored, only the latest are compared. Rows before its first one,
    or between the times `dropped`, have aged out of it, which is no change.
    """
    if not stop:
        return None
    latest_model = details[max(details)] if details else {}
    names = latest_model.get("variables", [])
    recent = max(stop - _RECHECKED_CELLS // (len(names) or 1), 0)
    start = recent if as_many else 0
    times = timeline.times[start:stop]
    stored = history.checksums(int(times[0]), dropped)
    if stored.empty:
        return int(times[0])
    deleted = stored["time"].to_numpy()
    deleted = deleted[times[np.searchsorted(times, deleted).clip(max=len(times) - 1)] != deleted]
    stored = stored.take(np.searchsorted(stored["time"], times).clip(max=len(stored) - 1))
    changed = stored["time"].to_numpy() != times
    latest = stored[recent - start :]
    alike = [version for version, each in details.items() if each["variables"] == names]
    if (comparable := latest["model_version"].isin(alike).to_numpy()).any():
        readings = timeline.read(slice(recent, stop), names, latest_model.get("named", ()), optional=names)
        # A column that has left the source calls for a new model, and changes no earlier row.
        if timeline.spec.variables or not np.isnan(readings.series.values).all(axis=0).any():
            differs = checksums(readings.series.values, readings.faults) != latest["checksum"].to_numpy()
            changed[recent - start :] |= comparable & differs
    return min((*times[changed][:1].tolist(), *deleted[:1].tolist()), default=None)
