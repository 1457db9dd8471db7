"""The sentences that say whether a monitor is watching, and whether its alarms can be trusted."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.sources.times import Clock
from eigenrank.warehouse.monitor_states import Lapse

# With fewer false alarms than this to expect, their rate says nothing yet.
_LEAST_EXPECTED = 2
# A monitor is noisy with this many times the false alarms asked for.
_NOISY = 3


def of_unit(unit: str, sentence: str) -> str:
    """The sentence after the name of its unit, if the monitor has units."""
    return f"{unit}: {sentence}" if unit else sentence


def describe_lapse(lapse: Lapse, clock: Clock, text: Texts) -> str:
    """The sentence that says why a unit is not being watched."""
    times = clock.texts(pd.Series([lapse.since], dtype="datetime64[us]")) if lapse.since else []
    time = "".join(times) + clock.zone_note
    return of_unit(lapse.unit, text(f"not_watching_{lapse.cause}", time=time, error=lapse.error))


def describe_trust(record: Mapping[Any, Any], rate: float, text: Texts) -> str:
    """One line on a unit's row of `monitor_record`, which is empty if no row has come since training."""
    rows, alarms = record.get("normal_rows", 0), record.get("normal_alarms", 0)
    is_noisy = alarms > _NOISY * max(rate * rows, _LEAST_EXPECTED)
    verdict = "noisy" if is_noisy else "quiet" if rate * rows >= _LEAST_EXPECTED else "untried"
    share, episodes = alarms / max(rows, 1), record.get("unexplained_episodes")
    line = text(f"trust_{verdict}", rows=rows, share=share, rate=rate, episodes=episodes)
    if record.get("events"):
        line += text("trust_events", found=record["events_found"], events=record["events"])
    return line
