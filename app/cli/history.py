"""The commands that look after published runs."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import click

from eigenrank.cli.group import direct_option, load, load_any, main, run_flow, say, spec_argument
from eigenrank.messages.errors import counted
from eigenrank.spec.periods import period_label

_DECISIONS = {
    "lock": ("locked", "Pin a period's ranking. Later runs of it are kept as drafts."),
    "unlock": ("unlocked", "Show a locked period's newest run again."),
    "withdraw": ("withdrawn", "Hide a period, and keep its history."),
    "restore": ("shown", "Show a withdrawn period's newest run."),
}


def _update_postgres(spec: Any, mend: bool = False) -> None:
    from eigenrank.warehouse.postgres.copying import update_postgres

    update_postgres(spec, mend=mend)


def _add_decision(action: str, outcome: str, summary: str) -> None:
    @spec_argument
    @click.option("--period", default="", metavar="P", help="Needed unless the spec has no periods.")
    @click.option("--reason", metavar="TEXT", help="Kept in the warehouse with the decision.")
    def decide(spec: Path, period: str, reason: str | None, run_id: str | None = None) -> None:
        from eigenrank.tasks.shelf import has_files, renew_ranking, write_scorecards
        from eigenrank.tasks.verify import choose_runs
        from eigenrank.warehouse import decisions

        settings = load(spec)
        if run_id:
            ((run_id, its_period),) = choose_runs(settings, run_id=run_id).items()
            period = period or its_period
        label = period_label(period)
        changed = decisions.decide(settings.warehouse, settings.name, label, action, run_id, reason)
        subject = f"{settings.name} {label}".strip()
        say(f"{subject} {'is now' if changed else 'was already'} {outcome}.")
        if changed and action == "withdraw" and has_files(settings):
            say("Its reports and scorecards are being removed.")
        try:
            if settings.report or has_files(settings):
                renew_ranking(settings)
            if changed and action == "restore" and settings.scorecards:
                write_scorecards(settings, label, None)
        finally:
            _update_postgres(settings)

    if action == "lock":
        click.option("--run", "run_id", metavar="ID", help="Pin this run, in place of the one shown.")(decide)
    main.command(action, help=summary)(decide)


for _action, _words in _DECISIONS.items():
    _add_decision(_action, *_words)


@main.command()
@spec_argument
@click.option("--period", metavar="P", help="Only this period's.")
def runs(spec: Path, period: str | None) -> None:
    """List the runs in the warehouse."""
    from eigenrank.warehouse.reading import list_runs

    settings = load_any(spec)
    listed = list_runs(settings.warehouse, settings.name)
    say(f"{'period':8} {'run':36} {'state':10} finished (UTC)")
    for run in listed.fillna({"error": ""}).to_dict("records"):
        if period is None or run["period"] == period_label(period):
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
    from eigenrank.schemas.runs import utc_now
    from eigenrank.warehouse import pruning

    settings = load_any(spec)
    pruned = pruning.prune(settings.warehouse, settings.name, utc_now() - timedelta(days=keep_days), dry_run)
    for period, run_id in pruned:
        say(f"{period:8} {run_id}")
    kept = " The rows that they scored stay." if settings.kind == "monitor" and pruned else ""
    say(f"{'Would delete' if dry_run else 'Deleted'} {counted(len(pruned), 'run')}.{kept}")
    if not dry_run:
        _update_postgres(settings)


@main.command()
@spec_argument
def upgrade(spec: Path) -> None:
    """Bring the warehouse and its copies up to this release, and mend rows that were edited in PostgreSQL."""
    from eigenrank.warehouse.swap import editing

    settings = load_any(spec)
    with editing(settings.warehouse, must_exist=True):
        pass
    _update_postgres(settings, mend=True)
    say(f"{settings.warehouse} is up to date.")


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
