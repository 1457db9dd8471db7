"""The commands that look after published runs."""

from pathlib import Path

import click

import eigenrank
from eigenrank.cli.group import direct_option, load_any, main, run_flow, say, spec_argument
from eigenrank.messages.errors import counted

_period_option = click.option(
    "--period", default="", metavar="P", help="The period. It is needed unless the spec has no periods."
)
_reason_option = click.option("--reason", metavar="TEXT", help="Why. It is kept with the decision.")


@main.command()
@spec_argument
@_period_option
@_reason_option
@click.option("--run", "run_id", metavar="ID", help="Pin this run, in place of the one that is shown.")
def lock(spec: Path, period: str, reason: str | None, run_id: str | None) -> None:
    """Pin a period's ranking. Later runs of the period are kept as drafts."""
    say(str(eigenrank.lock(spec, period, reason=reason, run_id=run_id)))


@main.command()
@spec_argument
@_period_option
@_reason_option
def unlock(spec: Path, period: str, reason: str | None) -> None:
    """Show a locked period's newest run again."""
    say(str(eigenrank.unlock(spec, period, reason=reason)))


@main.command()
@spec_argument
@_period_option
@_reason_option
def withdraw(spec: Path, period: str, reason: str | None) -> None:
    """Hide a period, and keep its history. Its reports and scorecards are removed."""
    decision = eigenrank.withdraw(spec, period, reason=reason)
    say(str(decision))
    if decision.changed:
        say("Any reports and scorecards of it have been removed.")


@main.command()
@spec_argument
@_period_option
@_reason_option
def restore(spec: Path, period: str, reason: str | None) -> None:
    """Show a withdrawn period's newest run."""
    say(str(eigenrank.restore(spec, period, reason=reason)))


@main.command()
@spec_argument
@click.option("--period", metavar="P", help="List only this period's runs.")
def runs(spec: Path, period: str | None) -> None:
    """List the runs in the warehouse."""
    found = eigenrank.runs(spec, period)
    say(f"{'period':8} {'run':36} {'state':10} finished (UTC)")
    for run in found.fillna({"error": ""}).to_dict("records"):
        error = run["error"].partition("\n")[0]
        finished = f"{run['finished_at']:%Y-%m-%d %H:%M:%S} {error}".rstrip()
        say(f"{run['period']:8} {run['run_id']} {run['state']:10} {finished}")


@main.command()
@spec_argument
@click.option(
    "--keep-days",
    type=click.IntRange(0, 36_500),
    default=0,
    metavar="N",
    help="Keep the last N days' runs too.",
)
@click.option("--dry-run", is_flag=True, help="Only list what would be deleted.")
def prune(spec: Path, keep_days: int, dry_run: bool) -> None:
    """Delete superseded and failed runs. Shown, locked, draft and withdrawn ones stay."""
    settings = load_any(spec)
    pruned = eigenrank.prune(settings, keep_days=keep_days, dry_run=dry_run)
    for period, run_id in pruned.to_numpy():
        say(f"{period:8} {run_id}")
    kept = " Every row that was scored stays." if settings.kind == "monitor" and len(pruned) else ""
    say(f"{'Would delete' if dry_run else 'Deleted'} {counted(len(pruned), 'run')}.{kept}")


@main.command()
@spec_argument
def upgrade(spec: Path) -> None:
    """Bring the warehouse up to this release. Its copies follow, and edits in PostgreSQL are undone."""
    say(f"{eigenrank.upgrade(spec)} is up to date.")


@main.command()
@spec_argument
@click.option(
    "--run", "run_id", metavar="ID", help="A run's id, or its start. Default: every run that is shown."
)
@direct_option
def verify(spec: Path, run_id: str | None, direct: bool) -> None:
    """Recompute published runs from what was stored with them. The source is not needed."""
    reproduced = run_flow("verification.verify", spec, direct, run_id)
    for each, period in reproduced.items():
        changed = ", ".join(reproduced.but_for[each])
        but = f", but for what this release computes otherwise: {changed}" if changed else ""
        say(f"{period:8} {each} is reproduced{but}.")
