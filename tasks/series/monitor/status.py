"""Say whether a monitor is watching, and how far it can be trusted, as its report does."""

from collections.abc import Sequence
from dataclasses import dataclass

from eigenrank.messages.labels import Texts
from eigenrank.messages.series_labels import SERIES_TEXTS
from eigenrank.reports.monitor_status import describe_lapse, describe_trust
from eigenrank.sources.times import Clock
from eigenrank.spec.series import MonitorSpec
from eigenrank.warehouse.monitor_states import find_lapses, unit_states
from eigenrank.warehouse.series_reading import track_records


@dataclass(frozen=True)
class Status:
    """A sentence on each unit that is not being watched, and one on the record of each since its training."""

    lapses: Sequence[str] = ()
    trust: Sequence[str] = ()


def monitor_status(spec: MonitorSpec, clock: Clock) -> Status:
    text = Texts(spec.language, SERIES_TEXTS)
    return Status(
        [describe_lapse(each, clock, text) for each in find_lapses(spec, unit_states(spec))],
        [
            ": ".join(filter(None, (each["unit"], describe_trust(each, spec.false_alarm_rate, text))))
            for each in track_records(spec.warehouse, spec.name).to_dict("records")
        ],
    )
