"""Say whether a monitor is watching, and how far it can be trusted, as its report does."""

from collections.abc import Sequence
from dataclasses import dataclass

from eigenrank.messages.labels import Texts
from eigenrank.messages.series_labels import SERIES_TEXTS
from eigenrank.reports.monitor_status import describe_lapse, describe_trust, of_unit
from eigenrank.sources.times import Clock
from eigenrank.spec.series import MonitorSpec
from eigenrank.warehouse.monitor_states import UnitState, find_lapses, unit_states
from eigenrank.warehouse.reading import reading


@dataclass(frozen=True)
class Status:
    """A sentence on each unit that is not being watched, and one on the record of each since its training.

    `states` are what the sentences rest on, if they have been read. The report and the notices use them too.
    """

    lapses: Sequence[str] = ()
    trust: Sequence[str] = ()
    states: Sequence[UnitState] = ()


def monitor_status(spec: MonitorSpec, clock: Clock) -> Status:
    """Read the monitor's published state, and put it into words."""
    text = Texts(spec.language, SERIES_TEXTS)
    with reading(spec.warehouse):
        states = unit_states(spec)
        lapses = find_lapses(spec, states)
    return Status(
        [describe_lapse(each, clock, text) for each in lapses],
        [
            of_unit(each.unit, describe_trust(each.record, spec.false_alarm_rate, text))
            for each in states
            if each.record
        ],
        states,
    )
