"""Gather alarms into episodes, and tell which stretches a retrained model must not learn from."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers

# Alarms of one limit that are up to this many sampling steps apart belong to one episode.
QUIET_STEPS = 10
# A drift whose last alarm was under this multiple of its limit has not ended: it hovers at the limit.
_HOVERING = 1.25
# A hovering drift may pause for this many times as long as it has lasted, within these numbers of steps.
_PAUSE_FACTOR, _SHORTEST_PAUSE, _LONGEST_PAUSE = 4, 60, 1_500
# One fault passes several limits within a few steps. A limit on many rows takes this many steps to follow.
_JOINING_STEPS = {"drift": 45, "swing": 15}
# Other limits follow sooner. They get longer once a variable has passed its own limit, since the fault is
# then spreading. Until then the episode may be a chance alarm, which must not swallow a real fault.
_USUAL_STEPS, _SPREADING_STEPS = 3, 10
_NEIGHBOURHOOD = 41
_TROUBLED_SHARE = 0.4


class Signal(NamedTuple):
    """One limit that can be passed: its kind and its variable. The joint statistic has no variable."""

    kind: str
    variable: str = ""


@dataclass(frozen=True)
class Episode:
    """One signal's part in an episode: when the episode began, and the signal's latest alarm in it.

    `ratio` is that alarm's multiple of the limit.
    """

    start: int
    end: int
    ratio: float

    def open_until(self, signal: Signal, step: float) -> float:
        """The last time at which another alarm of the signal continues this episode."""
        if signal.kind != "drift" or self.ratio >= _HOVERING:
            return self.end + QUIET_STEPS * step
        pause = _PAUSE_FACTOR * (self.end - self.start)
        return self.end + min(max(pause, _SHORTEST_PAUSE * step), _LONGEST_PAUSE * step)


def gather(
    alarms: Mapping[Signal, tuple[Integers, Floats]], step: float, latest: Mapping[Signal, Episode]
) -> tuple[dict[Signal, Integers], dict[Signal, Episode]]:
    """Give each alarm the start time of its episode.

    Args:
        alarms: For each signal, the times of its alarms and their multiples of the limit.
        latest: Each signal's latest episode before these alarms.
    Returns:
        For each signal, the start of each alarm's episode; and `latest` as it is after these alarms.
    """
    runs = []
    for signal, (times, _) in alarms.items():
        edges = [0, *(np.flatnonzero(np.diff(times) > QUIET_STEPS * step) + 1).tolist(), len(times)]
        runs += [(int(times[first]), signal, first, stop) for first, stop in pairwise(edges)]
    latest, starts = dict(latest), {signal: np.empty_like(times) for signal, (times, _) in alarms.items()}
    for time, signal, first, stop in sorted(runs):
        start, (times, ratios) = _episode_for(signal, time, step, latest), alarms[signal]
        starts[signal][first:stop] = start
        latest[signal] = Episode(start, int(times[stop - 1]), float(ratios[stop - 1]))
    return starts, latest


def _episode_for(signal: Signal, time: int, step: float, latest: Mapping[Signal, Episode]) -> int:
    """The start of the episode that an alarm belongs to, which is its own time if it begins one.

    A signal that has been quiet begins an episode, so that a standing one hides no other. It joins an episode
    instead if that has only just begun, or has its variable already.
    """
    if signal in latest and time <= latest[signal].open_until(signal, step):
        return latest[signal].start
    # A drift that has paused for long must not swallow its variable's next fault.
    going_on = {
        each: own.start
        for each, own in latest.items()
        if time <= min(own.open_until(each, step), own.end + _SHORTEST_PAUSE * step)
    }
    starts = set(going_on.values())
    related = {
        own.start for each, own in latest.items() if signal.variable and each.variable == signal.variable
    }
    # A swing is a rough stretch, which the joint statistic sees too.
    related |= {start for each, start in going_on.items() if (signal.kind, each.kind) == ("pattern", "swing")}
    has_variable = {own.start for each, own in latest.items() if each.variable}
    usual = {start: _SPREADING_STEPS if start in has_variable else _USUAL_STEPS for start in starts}
    young = {
        start for start in starts if time - start <= _JOINING_STEPS.get(signal.kind, usual[start]) * step
    }
    return max(starts & related or young, default=time)


def near_frequent_alarms(alarms: Flags) -> Flags:
    """The rows in or beside a stretch of many alarms.

    Leaving out lone ones too would tighten the limit each time.
    """

    def near(flags: Flags) -> Floats:
        return np.convolve(flags, np.ones(_NEIGHBOURHOOD))[_NEIGHBOURHOOD // 2 :][: len(flags)]

    return near(near(alarms) > _TROUBLED_SHARE * near(np.ones(len(alarms), dtype=bool))) > 0
