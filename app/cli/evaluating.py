"""The commands that rank."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from eigenrank.cli.asking import check_and_ask, yes_option
from eigenrank.cli.group import (
    PATH,
    direct_option,
    load,
    load_any,
    main,
    replace_option,
    run_flow,
    say,
    spec_argument,
)
from eigenrank.cli.results import data_docs
from eigenrank.cli.series import factors, monitor
from eigenrank.messages.errors import InputError
from eigenrank.messages.words import pasteable

_refit_option = click.option(
    "--refit-baseline", is_flag=True, help="Fit the baseline again from today's source."
)
_keep_option = click.option(
    "--keep-baseline", is_flag=True, help="Keep the baseline, although a period in it has been corrected."
)
_periods_option = click.option(
    "--period",
    "periods",
    multiple=True,
    metavar="P",
    help="Take only this period. Repeat the option for several.",
)


@main.command()
@click.argument("folder", type=PATH, default="eigenrank-demo", metavar="[DIR]")
@click.option(
    "--kind",
    type=click.Choice(["evaluation", "monitor", "factors"]),
    default="evaluation",
    help="Which demo to run. Default: evaluation.",
)
@direct_option
@click.pass_context
def demo(context: click.Context, folder: Path, kind: str, direct: bool) -> None:
    """Write a source database and a spec, then run them: by default, a ranking of the 50 US states."""
    say(f"Writing the demo's source database and spec to {folder}", err=True)
    from eigenrank.demo import write_demo

    spec = write_demo(folder, kind)
    command = {"monitor": monitor, "factors": factors}.get(kind, evaluate)
    context.invoke(command, spec=spec, direct=direct)
    if command is evaluate:
        context.invoke(data_docs, spec=spec)
    say(f"Next: edit {spec}, then run: eigenrank {command.name} {pasteable(spec)}")


@main.command()
@spec_argument
@_periods_option
@yes_option
@click.option("--direct", is_flag=True, hidden=True, expose_value=False)
def check(spec: Path, periods: Sequence[str], yes: bool) -> None:
    """Find what would stop a run, without publishing. Ask each open question, and save its answer."""
    checked = check_and_ask(spec, periods, yes)
    if not checked.is_ready:
        raise InputError(str(checked))
    say(f"{checked} Next: eigenrank evaluate {pasteable(spec)}")


@main.command()
@spec_argument
@_periods_option
@_refit_option
@_keep_option
@replace_option
@direct_option
def evaluate(
    spec: Path, periods: Sequence[str], refit_baseline: bool, keep_baseline: bool, replace: bool, direct: bool
) -> None:
    """Rank every finished period in the source, and publish the results."""
    _rank("evaluate", spec, direct, list(periods) or None, refit_baseline, replace, keep_baseline)


@main.command()
@spec_argument
@click.option("--from", "first", required=True, metavar="P", help="The first period.")
@click.option("--to", "last", required=True, metavar="P", help="The last period, which is included.")
@click.option("--force", is_flag=True, help="Also evaluate periods in which nothing has changed.")
@_refit_option
@_keep_option
@replace_option
@direct_option
def backfill(
    spec: Path,
    first: str,
    last: str,
    force: bool,
    refit_baseline: bool,
    keep_baseline: bool,
    replace: bool,
    direct: bool,
) -> None:
    """Rank a range of periods again, and say whose rank moved. A monitor takes times instead."""
    if load_any(spec).kind == "monitor":
        click.get_current_context().invoke(
            monitor, spec=spec, first=first, last=last, replace=replace, direct=direct
        )
    else:
        _rank("backfill", spec, direct, first, last, force, refit_baseline, replace, keep_baseline)


@main.command()
@click.argument("specs", nargs=-1, required=True, type=PATH, metavar="SPEC...")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Any other than this needs PREFECT_SERVER_API_AUTH_STRING.",
)
@click.option(
    "--port", default=4200, show_default=True, type=click.IntRange(1, 65_535), help="The UI's port."
)
def serve(specs: Sequence[Path], host: str, port: int) -> None:
    """Run each spec on its schedule, and offer backfills in the Prefect UI."""
    from eigenrank.progress import progress
    from eigenrank.server import serving

    with suppress(KeyboardInterrupt), progress(as_lines=True):
        serving.serve(specs, host, port)


def _rank(flow: str, spec: Path, direct: bool, *arguments: object) -> None:
    """Run a ranking flow, and show what it published even if some periods failed."""
    try:
        publication = run_flow(f"ranking.{flow}", spec, direct, *arguments)
        failure = None
    except InputError as error:
        publication = getattr(error, "publication", None)
        failure = error
    if publication:
        from eigenrank.terminal import show_results

        show_results(publication, load(spec))
    if failure:
        raise failure
