"""The news of a monitor: its alarms, their all-clear, and data that has stopped."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from eigenrank.methods.series.episodes import QUIET_STEPS, Episode, Signal
from eigenrank.reports.monitor_status import of_unit
from eigenrank.sources.times import Clock, as_time
from eigenrank.tasks.notification.notices import Notice, some_of
from eigenrank.tasks.notification.outbox import Outbox
from eigenrank.warehouse.monitor_history import MonitorHistory
from eigenrank.warehouse.monitor_states import UnitState
from eigenrank.warehouse.reading import reading
from eigenrank.warehouse.series_reading import episodes_since

_MOST_EPISODES = 5


def note_monitor(
    outbox: Outbox, states: Sequence[UnitState], new: pd.DataFrame, clock: Clock, link: str
) -> None:
    """Note what has changed in each unit. `new` has this run's new episodes."""
    spec, told_until = outbox.spec, outbox.memory.told_until
    for state in states:
        episodes = new[new["unit"] == state.unit]
        last_time = as_time(pd.Timestamp(state.last_time))
        # An earlier run may have been killed between publishing its alarms and telling of them.
        if (told := told_until.get(state.unit, last_time)) < last_time:
            since = episodes_since(spec.warehouse, spec.name, {state.unit: told})
            untold = since[since["due_time"] > pd.Timestamp(told, unit="us")]
            episodes = pd.concat([episodes, untold[episodes.columns]]).drop_duplicates("start_time")
        told_until[state.unit] = last_time
        unit = _Unit(outbox, state, clock, link)
        unit.note_alarms(episodes)
        unit.note_silence()


@dataclass(frozen=True)
class _Unit:
    """Puts the news of one unit into the outbox."""

    outbox: Outbox
    state: UnitState
    clock: Clock
    link: str

    def note_alarms(self, episodes: pd.DataFrame) -> None:
        """Note the new episodes, or else the all-clear once no episode can go on."""
        outbox, state, text = self.outbox, self.state, self.outbox.text
        is_calm = self._is_calm()
        calm = text(
            "calm_since" if state.last_alarm else "last_row",
            alarm=self._shown(state.last_alarm or state.last_time),
            last=self._shown(state.last_time),
        )
        has_ended = is_calm and outbox.ends("alarm", state.unit)
        if len(episodes):
            if not is_calm:
                outbox.begins("alarm", state.unit)
            variables, lines = self._described(episodes)
            headline = text("past_alarm" if is_calm else "alarm", variables=variables)
            self._add("alarm", [*lines, calm] if is_calm else lines, headline)
        elif has_ended:
            self._add("all_clear", [calm])

    def note_silence(self) -> None:
        """Note once that rows have stopped or come without readings, and once that they are back."""
        outbox, state, last = self.outbox, self.state, self._shown(self.state.last_time)
        if not (lapse := state.data_lapse(outbox.spec)):
            if outbox.ends("stopped", state.unit):
                self._add("resumed", [outbox.text("last_row", last=last)])
        elif outbox.begins("stopped", state.unit):
            why = "silent_since" if lapse.cause == "stopped" else "blind_since"
            first = self._shown(lapse.since or state.last_time)
            self._add("stopped", [outbox.text(why, arrival=state.arrivals[-1], last=last, first=first)])

    def _is_calm(self) -> bool:
        """Whether the alarms are over. A drift that hovers at its limit could come back unannounced."""
        spec, state = self.outbox.spec, self.state
        if state.last_alarm is None or state.calm_rows < QUIET_STEPS:
            return state.last_alarm is None
        now = as_time(pd.Timestamp(state.last_time))
        with reading(spec.warehouse) as connection:
            latest = MonitorHistory(connection, spec.name, state.unit).episodes_at(now)
        return all(
            Episode(*last).open_until(Signal(kind, name), state.step) <= now for kind, name, *last in latest
        )

    def _described(self, episodes: pd.DataFrame) -> tuple[str, list[str]]:
        """The episodes' variables in a phrase, and a line for the latest episode and each of the largest."""
        text = self.outbox.text
        episodes = episodes.fillna({"variables": "?"}).sort_values("start_time")
        shown = pd.concat([episodes.tail(1), episodes.iloc[:-1].nlargest(_MOST_EPISODES - 1, "size")])
        lines = [
            text(
                "episode",
                first=self._shown(each["start_time"]),
                last=self._shown(each["end_time"]),
                variables=each["variables"],
                kind=text(each["alarm_kind"]),
                peak=each["peak"],
                rows=each["alarm_rows"],
            )
            for each in shown.sort_values("start_time", ascending=False).to_dict("records")
        ]
        if more := len(episodes) - len(shown):
            lines.append(text("more_episodes", count=more))
        return some_of(shown["variables"].str.split(", ").explode().unique().tolist(), text, 4), lines

    def _add(self, kind: str, lines: list[str], headline: str = "") -> None:
        headline = of_unit(self.state.unit, headline or self.outbox.text(kind))
        self.outbox.add(Notice(kind=kind, headline=headline, lines=lines, link=self.link))

    def _shown(self, time: datetime) -> str:
        (written,) = self.clock.texts(pd.Series([time], dtype="datetime64[us]"))
        return f"{written} {self.clock.zone_name or ''}".strip()
