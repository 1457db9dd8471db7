"""Gather alarms into episodes, and tell which stretches a retrained model must not learn from."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers

# Alarms up to so many sampling steps apart are one episode.
QUIET_STEPS = 10
# A level is slow, and hovers about its limit, so it must have been back for longer.
_QUIET_STEPS_OF_A_LEVEL = 60
_LONGEST_PAUSE = 1_500
# One fault trips several limits. A limit on many rows takes so many steps longer, and any other a few.
_DELAYS = {"drift": 45, "swing": 15}
_USUAL_DELAY = 3
_NEIGHBOURHOOD = 41
_TROUBLED_SHARE = 0.4


class Signal(NamedTuple):
    """One limit that can be passed: its kind, and whose it is. The joint statistic's has no variable."""

    kind: str
    variable: str = ""

    @property
    def quiet_steps(self) -> int:
        return _QUIET_STEPS_OF_A_LEVEL if self.kind == "drift" else QUIET_STEPS


@dataclass(frozen=True)
class Episode:
    """The time at which an episode began, and that of one signal's latest alarm in it."""

    start: int
    end: int


def gather(
    alarms: Mapping[Signal, Integers], step: float, latest: Mapping[Signal, Episode]
) -> tuple[dict[Signal, Integers], dict[Signal, Episode]]:
    """The start of the episode of each signal's alarms, which are times; and each one's `latest` after them.

    A signal that has been quiet begins an episode, so a standing one hides no other. It joins one instead if
    that has only just begun, or has its variable already.
    """
    runs = []
    for signal, times in alarms.items():
        edges = [0, *(np.flatnonzero(np.diff(times) > signal.quiet_steps * step) + 1).tolist(), len(times)]
        runs += [(int(times[first]), signal, first, stop) for first, stop in pairwise(edges)]
    latest, starts = dict(latest), {signal: np.empty_like(times) for signal, times in alarms.items()}
    for time, signal, first, stop in sorted(runs):
        start = _episode_for(signal, time, step, latest)
        starts[signal][first:stop] = start
        latest[signal] = Episode(start, int(alarms[signal][stop - 1]))
    return starts, latest


def _episode_for(signal: Signal, time: int, step: float, latest: Mapping[Signal, Episode]) -> int:
    """The start of the episode that an alarm belongs to: its own time, if it is news."""
    last = latest.get(signal) if signal.kind == "drift" else None
    # A level that strays again after less time than it has stood, as with a daily cycle, is no news.
    if last and time - last.end <= min(last.end - last.start, _LONGEST_PAUSE * step):
        return last.start
    going_on = {each: own.start for each, own in latest.items() if time <= own.end + each.quiet_steps * step}
    if signal in going_on:
        return going_on[signal]
    starts = set(going_on.values())
    known = {
        own.start for each, own in latest.items() if signal.variable and each.variable == signal.variable
    }
    # A swing is a rough stretch, which the joint statistic sees too.
    known |= {start for each, start in going_on.items() if (signal.kind, each.kind) == ("pattern", "swing")}
    young = {start for start in starts if time - start <= _DELAYS.get(signal.kind, _USUAL_DELAY) * step}
    return max(starts & known or young, default=time)


def near_frequent_alarms(alarms: Flags) -> Flags:
    """The rows in or beside a stretch of many alarms.

    Leaving out lone ones too would tighten the limit each time.
    """

    def near(flags: Flags) -> Floats:
        return np.convolve(flags, np.ones(_NEIGHBOURHOOD))[_NEIGHBOURHOOD // 2 :][: len(flags)]

    return near(near(alarms) > _TROUBLED_SHARE * near(np.ones(len(alarms), dtype=bool))) > 0
