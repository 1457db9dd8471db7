"""The command line. Commands import what they need, so that --help is instant."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from eigenrank.schemas.errors import EigenrankError

_PATH = click.Path(path_type=Path)
_spec = click.argument("spec", type=_PATH)
_direct = click.option("--direct", is_flag=True, help="Run the same tasks without a Prefect server.")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # The commands report progress and errors themselves. Prefect's log still reaches its UI.
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
        try:
            return super().invoke(ctx)
        except EigenrankError as error:
            click.echo(error, err=True)
        except OSError as error:
            if not error.filename:
                raise
            click.echo(f"{error.filename}: {error.strerror}. Check the path and its permissions.", err=True)
        raise SystemExit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="eigenrank")
def main() -> None:
    """Rank suppliers, branches or regions with PCA, and defend every number."""


@main.command()
@click.argument("folder", type=_PATH, default="eigenrank-demo", metavar="[DIR]")
@_direct
@click.pass_context
def demo(context: click.Context, folder: Path, direct: bool) -> None:
    """Write a source database and a spec for the 50 US states, then evaluate them."""
    click.echo(f"Writing the demo's source database and spec to {folder}", err=True)
    from eigenrank.demo import write_demo

    spec = write_demo(folder)
    context.invoke(evaluate, spec=spec, direct=direct)
    context.invoke(data_docs, spec=spec)
    click.echo(f"Next: edit {spec}, then run: eigenrank evaluate {spec}")


@main.command()
@_spec
@click.option("--period", "periods", multiple=True, metavar="P", help="Only this period. May be repeated.")
@_direct
def evaluate(spec: Path, periods: Sequence[str], direct: bool) -> None:
    """Rank every period in the source, and publish the results."""
    from eigenrank import terminal
    from eigenrank.flows import evaluation
    from eigenrank.schemas.runs import PeriodsFailedError
    from eigenrank.server import prefect_server
    from eigenrank.tasks.spec_file import load_publishable_spec

    settings = load_publishable_spec(spec)
    flow = evaluation.evaluate.fn if direct else evaluation.evaluate
    try:
        with terminal.progress(), nullcontext() if direct else prefect_server():
            runs = flow(str(spec.absolute()), list(periods) or None)
    except PeriodsFailedError as error:
        terminal.show_results(error.runs, settings)
        raise EigenrankError(f"{error}\n{terminal.what_was_published(error.runs)}") from None
    terminal.show_results(runs, settings)


@main.command("data-docs")
@_spec
@click.option("--out", type=_PATH, metavar="DIR", help="Default: SPEC's name with _data_docs, beside it.")
def data_docs(spec: Path, out: Path | None) -> None:
    """Write Great Expectations' Data Docs for the last attempt at each period."""
    from eigenrank.reports.data_docs import write_data_docs
    from eigenrank.schemas.views import RESULT_VIEWS
    from eigenrank.tasks.spec_file import load_publishable_spec
    from eigenrank.warehouse.reading import read_view

    settings = load_publishable_spec(spec)
    checks = read_view(settings.warehouse, RESULT_VIEWS["checks"], settings.name)
    if checks.empty:
        click.echo(
            f"{settings.name} has no checks to show. Add a range or expectations to {spec} and evaluate it."
        )
    else:
        click.echo(f"Data Docs: {write_data_docs(checks, out or spec.with_name(f'{spec.stem}_data_docs'))}")
