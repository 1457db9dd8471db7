"""Notice the rows that came late, or were corrected, after their time was scored."""

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.schemas.series_runs import Progress
from eigenrank.spec.series import MonitorSpec
from eigenrank.tasks.series.monitor.models import Trained, watches_alike
from eigenrank.tasks.series.timeline import Timeline
from eigenrank.warehouse import series as stored

# Each run reads so many of the latest values again. Reading all would take longer with every run.
_RECHECKED_CELLS = 5_000_000


def checksums(values: Floats, faults: Flags) -> Integers:
    """One number for each row of (n, p) values. Odd factors let no change in one value go unseen."""
    factors = np.arange(1, 2 * values.shape[1], 2) * 0x1E3779B97F4A7C15
    bits = values.view(np.int64)
    return np.asarray((bits ^ (bits >> 32)) @ factors + faults)


def first_change(timeline: Timeline, trained: Trained, spec: MonitorSpec, progress: Progress) -> int | None:
    """The time of the first such row. One that has left the source is no change: its score stays."""
    if progress.last_time is None or not (stop := timeline.count_until(progress.last_time)):
        return None
    recent = max(stop - _RECHECKED_CELLS // len(trained.variables), 0)
    start = 0 if stop > progress.scored else recent
    times = timeline.times[start:stop]
    scored = stored.checksums(spec.warehouse, spec.name, int(times[0]))
    if scored.empty:
        return int(times[0])
    scored = scored.take(np.searchsorted(scored["time"], times).clip(max=len(scored) - 1))
    changed = scored["time"].to_numpy() != times

    # What was scored under another spec stays as it is, until a backfill.
    alike = [each["model_version"] for each in progress.models if watches_alike(each, trained, spec)]
    latest = scored[recent - start :]
    comparable = latest["model_version"].isin(alike).to_numpy()
    if comparable.any():
        readings = timeline.read(slice(recent, stop), trained.variables)
        differs = checksums(readings.series.values, readings.faults) != latest["checksum"].to_numpy()
        changed[recent - start :] |= comparable & differs
    return int(times[changed.argmax()]) if changed.any() else None
