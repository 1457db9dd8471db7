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
    """The times of an episode's first and latest alarm."""

    start: int
    end: int


def gather(times: Integers, step: float, latest: Episode | None) -> tuple[Integers, Episode | None]:
    """The start of each alarm's episode, for alarms that follow the `latest` one; and the last episode."""
    if not len(times):
        return times, latest
    begins = np.diff(times, prepend=latest.end if latest else times[0]) > QUIET_STEPS * step
    starts = np.maximum.accumulate(np.where(begins, times, latest.start if latest else times[0]))
    return starts, Episode(int(starts[-1]), int(times[-1]))


def near_frequent_alarms(alarms: Flags) -> Flags:
    """The rows in or beside a stretch of many alarms.

    Leaving out lone ones too would tighten the limit each time.
    """

    def near(flags: Flags) -> Floats:
        return np.convolve(flags, np.ones(_NEIGHBOURHOOD))[_NEIGHBOURHOOD // 2 :][: len(flags)]

    return near(near(alarms) > _TROUBLED_SHARE * near(np.ones(len(alarms), dtype=bool))) > 0
