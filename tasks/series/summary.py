"""Say on a flow run's page what a monitor or a factor analysis did."""

import logging
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import counted, listed
from eigenrank.schemas.monitors import MONITOR_ROWS
from eigenrank.schemas.table import stack
from eigenrank.schemas.views import RESULT_VIEWS
from eigenrank.spec.job import Job
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.tasks.announce import PUBLICATION_EVENT
from eigenrank.tasks.publication import Publication
from eigenrank.tasks.runtime.artifacts import (
    Link,
    bullets,
    create_artifacts,
    inert,
    report_link,
    summary_of,
    table,
)
from eigenrank.tasks.runtime.flow_run import emit, in_flow_run, log, name_flow_run, tell_operator
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series.monitor.acknowledging import Acknowledgement
from eigenrank.tasks.series.monitor.status import Status
from eigenrank.tasks.series.timeline import Timeline
from eigenrank.warehouse.reading import read_view
from eigenrank.warehouse.series_reading import episodes_since

_MOST_ROWS = 30


@step
def summarize_monitor(
    publication: Publication,
    spec: MonitorSpec,
    timeline: Timeline | None,
    new: pd.DataFrame,
    since: Mapping[str, int | None],
    status: Status | None = None,
    said: Acknowledgement | None = None,
) -> None:
    """In a flow run, attach what was scored, which alarms are new or go on, and the warnings.

    Args:
        publication: The result of `publish`.
        timeline: Any unit's; None if the source could not be read.
        new: The result of `announce_alarms`.
        since: For each unit, the time after which its rows were scored.
        status: Whether it is watching, and can be trusted.
        said: The acknowledgement that this run has stored, if any.
    """
    if not in_flow_run():
        return
    scored = stack([run.frame("monitor_rows") for run in publication.runs] or [MONITOR_ROWS.from_rows([])])
    what, parts, headline = "No new rows.", [], "no new rows"
    if timeline and since:
        clock, episodes = timeline.clock, episodes_since(spec.warehouse, spec.name, since)
        zone = clock.zone_note
        keys = ["unit", "start_time"]
        is_new = pd.MultiIndex.from_frame(episodes[keys]).isin(pd.MultiIndex.from_frame(new[keys]))
        stages = np.select(
            [is_new, episodes["is_open"]],
            ["new", "continuing"],
            np.where(episodes["is_earlier"], "ended", "scored again"),
        )
        episodes = episodes.assign(status=stages).sort_values(["is_open", "start_time"], ascending=False)
        counts = [f"{count:,} {name}" for name, count in Counter(stages.tolist()).items()]
        alarms = f"alarms: {', '.join(counts)}" if counts else "no new alarm"
        headline = f"{counted(len(scored), 'row') if len(scored) else 'no new rows'}; {alarms}"
        if len(scored):
            first, last = clock.texts(scored["time"].agg(["min", "max"]))
            what = _describe_rows(scored, f"from {first} to {last}{zone}")
            name_flow_run(spec.name, [first, last])
        shown = episodes.head(_MOST_ROWS)
        columns: dict[str, Any] = {
            "Alarm": shown["status"],
            **({spec.per: shown["unit"]} if spec.per else {}),
            f"From{zone}": clock.texts(shown["start_time"]),
            "To": clock.texts(shown["end_time"]),
            "Rows": shown["alarm_rows"],
            "Peak": shown["peak"].map("{:.1f}".format),
            "Kind": shown["alarm_kind"].str.replace("_", " "),
            "Variables": shown["variables"],
        }
        parts = [table(columns, len(episodes))] if len(shown) else []
    status = status or Status()
    lines: tuple[str, ...] = (*status.lapses[:_MOST_ROWS], what, *status.trust[:_MOST_ROWS])
    if said:
        lines = (str(said), *lines)
        headline = "acknowledgement undone" if said.verdict == "undone" else f"acknowledged as {said.verdict}"
    if status.lapses:
        headline = f"not watching; {headline}" if spec.per else "not watching"
        tell_operator(f"{spec.name}: {status.lapses[0]}")
    _attach(publication, spec, headline, [*map(inert, lines), *parts])


def _describe_rows(scored: pd.DataFrame, when: str) -> str:
    """How many rows were scored, and why the others were not."""
    text = f"Scored {scored['statistic'].count():,} of {counted(len(scored), 'row')}, {when}."
    if stopped := (~scored["is_running"]).sum():
        text += f" The plant was not running in {stopped:,}."
    if unscored := (scored["statistic"].isna() & scored["is_running"]).sum():
        text += f" Readings or lags were lacking in {unscored:,}."
    return text


@step
def summarize_factors(publication: Publication, spec: FactorsSpec) -> None:
    """In a flow run, attach each factor's share and chief series, and the warnings.

    Args:
        publication: The result of `publish`.
    """
    if not in_flow_run():
        return
    (run,) = publication.runs
    shares = run.frame("factor_shares").query("retained").head(_MOST_ROWS)
    if shares.empty:
        _attach(publication, spec, f"no common factor in {len(run.frame('factor_series')):,} series", [])
        return
    loadings = run.frame("factor_loadings").sort_values("loading", key=abs, ascending=False)
    chief = (
        loadings.drop_duplicates(["factor", "variable"])
        .groupby("factor")
        .head(5)
        .groupby("factor")["variable"]
        .agg(", ".join)
    )
    roles = run.frame("factor_series").groupby("role")["variable"]
    columns = {
        "Factor": shares["factor"],
        "Variance": shares["share"].map("{:.1%}".format),
        "Chief series": chief[shares["factor"]],
    }
    leads = bullets(
        "Against the first factor", [f"{role!s}: {listed(names.tolist(), 12)}" for role, names in roles]
    )
    headline = f"{counted(len(shares), 'factor')} of {len(run.frame('factor_series')):,} series"
    _attach(publication, spec, headline, [table(columns), leads])
    if publication.changed():
        emit(PUBLICATION_EVENT, spec, {"run_id": run.run_id, "factors": len(shares)})


def _attach(publication: Publication, spec: Job, headline: str, parts: list[str]) -> None:
    errors = [*dict.fromkeys(run.error for run in publication.runs if run.error), *publication.problems]
    if publication.runs and all(run.error for run in publication.runs):
        create_artifacts(spec.name, [summary_of(f"{spec.name}: failed", bullets("What went wrong", errors))])
        return
    found = read_view(spec.warehouse, RESULT_VIEWS["findings"], spec.name, severity="warning")
    warnings = [": ".join(filter(None, each)) for each in found[["period", "message"]].to_numpy()]
    log(f"{spec.name}: {headline}.")
    for warning in warnings[:_MOST_ROWS]:
        log(warning, logging.WARNING)
    link = report_link(spec, "", publication.report)
    summary = summary_of(
        f"{spec.name}: {headline}",
        bullets("What went wrong", errors),
        *parts,
        bullets("Warnings", warnings),
        link if isinstance(link, Link) else f"Report: {inert(link)}",
    )
    create_artifacts(spec.name, [summary])
