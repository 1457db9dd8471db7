"""Gather alarms into episodes, and tell which stretches a retrained model must not learn from."""

from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers

# Alarms up to so many sampling steps apart are one episode.
QUIET_STEPS = 10
_NEIGHBOURHOOD = 41
_TROUBLED_SHARE = 0.4


@dataclass(frozen=True)
class Episode:
    """The times of an episode's first and latest alarm, and its highest statistic in limits."""

    start: int
    end: int
    peak: float


def gather(
    times: Integers, ratios: Floats, step: float, latest: Episode | None
) -> tuple[Integers, Flags, Episode | None]:
    """Gather alarms that follow the `latest` episode into episodes.

    Returns each alarm's episode start, whether it is that episode's highest so far, and the last episode.
    """
    if not len(times):
        return times, np.zeros(0, dtype=bool), latest
    begins = np.append(
        not latest or times[0] - latest.end > QUIET_STEPS * step, np.diff(times) > QUIET_STEPS * step
    )
    starts = np.empty_like(times)
    records = np.empty(len(times), dtype=bool)
    edges = np.union1d([0, len(times)], np.flatnonzero(begins)).tolist()
    for rows in map(slice, edges, edges[1:]):
        start, peak = (
            (latest.start, latest.peak)
            if latest and not begins[rows.start]
            else (int(times[rows.start]), 0.0)
        )
        peaks = np.maximum.accumulate(np.append(peak, ratios[rows]))
        starts[rows] = start
        records[rows] = np.diff(peaks) > 0
    return starts, records, Episode(start, int(times[-1]), float(peaks[-1]))


def near_frequent_alarms(alarms: Flags) -> Flags:
    """The rows in or beside a stretch of many alarms.

    Leaving out lone ones too would tighten the limit each time.
    """

    def near(flags: Flags) -> Floats:
        return np.convolve(flags, np.ones(_NEIGHBOURHOOD))[_NEIGHBOURHOOD // 2 :][: len(flags)]

    return near(near(alarms) > _TROUBLED_SHARE * near(np.ones(len(alarms), dtype=bool))) > 0
