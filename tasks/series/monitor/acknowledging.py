"""An engineer's verdict on an episode: that it was normal, was a fault, or is known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from eigenrank.messages.errors import SpecError, listed
from eigenrank.methods.arrays import Flags, Integers
from eigenrank.reports.monitor_status import of_unit
from eigenrank.schemas.monitors import ACKNOWLEDGEMENTS
from eigenrank.schemas.runs import utc_now
from eigenrank.sources.times import Clock, as_stamps, as_time
from eigenrank.spec.series import Length, MonitorSpec
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series.timeline import Timeline
from eigenrank.warehouse.series_reading import episodes_of

_LISTED = 6
_CONSEQUENCES = {
    "normal": "is normal. Its rows up to {end} are part of the training from now on.",
    "fault": "is a fault. No training will use its rows up to {end}.",
    "known": "is known. No alarm in those variables alone is announced until {until}.",
    "undone": "is no longer acknowledged.",
}


@dataclass(frozen=True)
class Acknowledged:
    """The acknowledgements that hold for one unit: each verdict, with its episode's first and last time.

    `withdrawn` counts the earlier ones that no longer hold.
    """

    stretches: tuple[tuple[str, int, int], ...] = ()
    withdrawn: int = 0

    def of(self, verdict: str) -> list[tuple[int, int]]:
        """The first and last time of each stretch with this verdict."""
        return sorted((first, last) for each, first, last in self.stretches if each == verdict)

    def covers(self, verdict: str, times: Integers) -> Flags:
        """Which of these times lie in a stretch with this verdict."""
        covered = np.zeros(len(times), dtype=bool)
        for first, last in self.of(verdict):
            covered |= (times >= first) & (times <= last)
        return covered

    def with_new(self, said: Acknowledgement) -> Acknowledged:
        """These acknowledgements, with a new one in place of any earlier one of its episode."""
        others = tuple(each for each in self.stretches if each[1] != said.start)
        new = () if said.verdict == "undone" else ((said.verdict, said.start, said.end),)
        return Acknowledged((*others, *new), self.withdrawn + len(self.stretches) - len(others))


@dataclass(frozen=True)
class Acknowledgement:
    """An engineer's verdict on one episode of one unit. As text, it says what follows from the verdict.

    Times are in microseconds, and `clock` shows them as the source has them.
    """

    unit: str
    start: int
    end: int
    variables: str
    verdict: str
    silenced_until: int | None
    reason: str | None
    clock: Clock

    def __str__(self) -> str:
        start, end, until = (
            self.clock.show(each or 0) for each in (self.start, self.end, self.silenced_until)
        )
        consequence = _CONSEQUENCES[self.verdict].format(end=end, until=until)
        return of_unit(self.unit, f"The episode from {start}, in {self.variables}, {consequence}")

    def check(self, spec: MonitorSpec | None) -> None:
        ACKNOWLEDGEMENTS.validate(self.row)

    @property
    def row(self) -> pd.DataFrame:
        """Its row of the table `acknowledgements`."""
        record = {
            "start_time": as_stamps(self.start),
            "end_time": as_stamps(self.end),
            "variables": self.variables,
            "verdict": self.verdict,
            "reason": self.reason,
            "acknowledged_at": utc_now(),
        }
        until = {} if self.silenced_until is None else {"silenced_until": as_stamps(self.silenced_until)}
        return ACKNOWLEDGEMENTS.from_records([record | until])


@step
def find_acknowledgement(
    timelines: list[Timeline],
    spec: MonitorSpec,
    alarm: str,
    verdict: str,
    reason: str | None = None,
    silence: str | None = None,
    unit: str | None = None,
) -> Acknowledgement:
    """Find the episode that an engineer means, and say what is to be stored of it.

    Args:
        timelines: The results of `split_units`.
        alarm: The episode's start, as reports show it.
        verdict: normal, fault or known; or undone, to take back an earlier one.
        silence: For known: how long to keep quiet after the latest row. By default, a day.
        unit: Needed only if several units have an episode that starts then.
    Raises:
        SpecError: No episode starts then, or the options do not fit the verdict.
    """
    if verdict not in _CONSEQUENCES:
        raise SpecError(f'"{verdict}" is not a verdict. Use {", ".join(_CONSEQUENCES)}.')
    if silence and verdict != "known":
        raise SpecError("Only an episode that is known is silenced for a time. Leave the length out.")
    clock = timelines[0].clock
    episode = _episode_at(alarm, unit, clock, spec, is_undoing=verdict == "undone")
    if not (timeline := next((each for each in timelines if each.unit == episode["unit"]), None)):
        raise SpecError(
            f"The source has no rows of {episode['unit'] or 'a plant without units'} any more, so that "
            "episode cannot be acknowledged."
        )
    until = int(timeline.times[-1]) + _length_of(silence or "1d", clock) if verdict == "known" else None
    start, end = (as_time(episode[key]) for key in ("start_time", "end_time"))
    return Acknowledgement(
        episode["unit"], start, end, episode["variables"], verdict, until, reason or None, clock
    )


def _episode_at(
    alarm: str, unit: str | None, clock: Clock, spec: MonitorSpec, is_undoing: bool
) -> dict[Any, Any]:
    """The one episode that starts at this time. An undoing looks among those acknowledged."""
    if not spec.warehouse.exists():
        raise SpecError(f"{spec.name} has no episodes yet. Run eigenrank monitor first.")
    episodes = episodes_of(spec.warehouse, spec.name, acknowledged=is_undoing)
    episodes = episodes[episodes["unit"] == unit] if unit else episodes
    distances = (episodes["start_time"] - as_stamps(clock.bound(alarm, is_end=False))).abs()
    found = episodes[distances == pd.Timedelta(0)]
    if len(found) > 1:
        raise SpecError(
            f"Several units have an episode from {alarm}: {listed(found['unit'].tolist())}. "
            "Name the unit too; the command takes it as --unit."
        )
    if found.empty:
        nearest = clock.texts(episodes["start_time"][distances.nsmallest(_LISTED).index].sort_values())
        raise SpecError(
            f"{spec.name} has no {'acknowledged ' * is_undoing}episode that starts at {alarm}"
            f"{f' in {unit}' if unit else ''}. "
            + (f"The nearest start at {', '.join(nearest)}." if nearest else "It has none at all.")
        )
    return found.to_dict("records")[0]


def _length_of(written: str, clock: Clock) -> int:
    try:
        return clock.length(TypeAdapter(Length).validate_python(written), "The time to be silent")
    except ValidationError:
        raise SpecError(f'"{written}" is not a length of time. Write it as 12h or 7d.') from None
