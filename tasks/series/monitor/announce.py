"""Tell Prefect of a monitor's new alarms."""

from collections.abc import Mapping

import pandas as pd

from eigenrank.messages.errors import counted, listed
from eigenrank.schemas.monitor_views import ALARMS
from eigenrank.spec.series import MonitorSpec
from eigenrank.tasks.runtime.flow_run import emit, in_flow_run, log, tell_operator
from eigenrank.tasks.runtime.step import step
from eigenrank.warehouse import series_reading

ALARM_EVENT = "eigenrank.alarm.started"
_MOST_EVENTS = 1_000


@step
def announce_alarms(spec: MonitorSpec, after: Mapping[str, int | None]) -> pd.DataFrame:
    """Find the new episodes outside training. In a flow run, each becomes a Prefect event.

    Args:
        after: For each unit, or for '' without units: only those confirmed after this time, in microseconds.
    Returns:
        Their rows of `alarms`.
    """
    episodes = series_reading.new_episodes(spec.warehouse, spec.name, after)
    ALARMS.validate(episodes)
    if in_flow_run() and len(episodes):
        variables = listed(episodes["variables"].str.split(", ").explode().unique().tolist())
        tell_operator(f"{spec.name}: {counted(len(episodes), 'new episode')} of alarms, in {variables}.")
        if len(episodes) > _MOST_EVENTS:
            log(f"Of {len(episodes):,} new episodes, the latest {_MOST_EVENTS:,} become events.")
        times_as_text = {name: str for name in episodes if str(name).endswith("_time")}
        for episode in episodes.tail(_MOST_EVENTS).astype(times_as_text).to_dict("records"):
            emit(ALARM_EVENT, spec, {str(key): value for key, value in episode.items()})
    return episodes
