"""The commands over time-ordered data."""

from pathlib import Path
from typing import Any

import click

from eigenrank.cli.group import direct_option, load_any, main, replace_option, run_flow, say, spec_argument
from eigenrank.messages.errors import InputError, counted, listed

_LISTED = 5


@main.command()
@spec_argument
@click.option("--from", "first", metavar="TIME", help="Backfill: score again from this time on.")
@click.option("--to", "last", metavar="TIME", help="Leave later new rows for another run.")
@replace_option
@direct_option
def monitor(spec: Path, first: str | None, last: str | None, replace: bool, direct: bool) -> None:
    """Score a plant's new rows against its normal running, and publish the alarms."""
    try:
        outcome = run_flow("series.monitor", spec, direct, first, last, replace)
    except InputError as error:
        # A unit, a report or PostgreSQL has failed, which must hide no alarm.
        if (partial := getattr(error, "outcome", None)) and len(partial.episodes):
            _show_alarms(partial)
        raise
    _show_monitoring(outcome, spec)


@main.command()
@spec_argument
@click.option("--alarm", required=True, metavar="START", help="The episode's start, as the report shows it.")
@click.option("--as", "verdict", type=click.Choice(["normal", "fault", "known"]), help="What it was.")
@click.option("--undo", is_flag=True, help="Take back what was said of it.")
@click.option("--reason", metavar="TEXT", help="Kept in the warehouse with the episode.")
@click.option("--for", "silence", metavar="LENGTH", help="How long a known one is silenced. Default: 1d.")
@click.option("--unit", metavar="NAME", help="Needed if several units have an episode that starts then.")
@direct_option
def acknowledge(
    spec: Path,
    alarm: str,
    verdict: str | None,
    undo: bool,
    reason: str | None,
    silence: str | None,
    unit: str | None,
    direct: bool,
) -> None:
    """Say that an episode was normal, to learn it; a fault, never to learn it; or is known, to silence it."""
    if bool(verdict) == undo:
        raise click.UsageError("Give either --as normal, fault or known; or --undo.")
    outcome = run_flow("series.acknowledge", spec, direct, alarm, verdict or "undone", reason, silence, unit)
    say(str(outcome.said))
    _show_monitoring(outcome, spec)


def _show_monitoring(outcome: Any, spec: Path) -> None:
    for line in outcome.status.lapses:
        say(line)
    if not outcome.runs:
        say("No new rows.")
        return
    _show_alarms(outcome)
    for line in outcome.status.trust[:_LISTED]:
        say(line)
    _conclude(outcome, spec, "SELECT * FROM alarms ORDER BY start_time DESC")


def _show_alarms(outcome: Any) -> None:
    episodes, clock = outcome.episodes, outcome.timeline.clock
    rows = sum(len(run.frame("monitor_rows")) for run in outcome.runs)
    say(
        f"Scored {counted(rows, 'row')}: {counted(len(episodes), 'new episode')} of alarms."
        + (f" The {_LISTED} largest:" if len(episodes) > _LISTED else "")
    )
    gravest = episodes.nlargest(_LISTED, "size").sort_values("start_time")
    for start, each in zip(clock.texts(gravest["start_time"]), gravest.to_dict("records"), strict=True):
        when = " ".join(filter(None, (each["unit"], start, clock.zone_name)))
        kind = "" if each["alarm_kind"] == "pattern" else f" ({each['alarm_kind'].replace('_', ' ')})"
        size = f"{counted(each['alarm_rows'], 'row')}, up to {each['peak']:.1f} times the limit"
        say(f"  {when}, {size}: {each['variables']}{kind}")


@main.command()
@spec_argument
@replace_option
@direct_option
def factors(spec: Path, replace: bool, direct: bool) -> None:
    """Find the common factors of economic series, and publish them."""
    outcome = run_flow("series.factors", spec, direct, replace)
    shares, series = (outcome.run.tables[name] for name in ("factor_shares", "factor_series"))
    if not shares["retained"].any():
        say(f"No common factor was found in {len(series):,} series.")
        _conclude(outcome, spec, "SELECT * FROM factor_series")
        return
    say(
        f"{counted(shares['retained'].sum(), 'factor')} of {len(series):,} series. "
        f"The first holds {shares['share'][0]:.0%} of the variance."
    )
    for role, rows in series.groupby("role"):
        say(f"  {role}: {listed(rows['variable'].tolist(), 12)}")
    _conclude(outcome, spec, "SELECT * FROM factors WHERE factor = 1 ORDER BY time")


def _conclude(outcome: Any, spec: Path, query: str) -> None:
    from eigenrank.schemas.table import stack

    findings = stack([run.tables["findings"].assign(unit=run.period) for run in outcome.runs])
    findings = findings[
        ~findings["message"].isin(outcome.known_messages) | findings["code"].eq("outdated_model")
    ]
    warnings_first = findings.sort_values("severity", ascending=False)
    for (severity, code), rows in warnings_first.groupby(["severity", "code"], sort=False):
        unit, message = rows[["unit", "message"]].iloc[0]
        example = f"{unit}: {message}" if unit else message
        say(f"{severity} {code} ({len(rows):,}): {example}")
    say(f"Published to {load_any(spec).warehouse}\n  {query}")
    if outcome.report:
        say(f"Report: {outcome.report}")
