"""The commands that present published results."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import eigenrank
from eigenrank.cli.group import PATH, load, load_any, main, say, spec_argument
from eigenrank.messages.errors import counted
from eigenrank.messages.words import Language

if TYPE_CHECKING:
    from eigenrank.spec.evaluation import Spec

_MOST_MOVES = 15
_period_option = click.option("--period", metavar="P", help="Default: the latest published period.")


@main.command()
@spec_argument
@click.argument("entity")
@click.option("--versus", metavar="OTHER", help="Say why one of the two is above the other.")
@_period_option
@click.option("--group", metavar="NAME", help="The entity's group, if it is in several.")
def explain(spec: Path, entity: str, versus: str | None, period: str | None, group: str | None) -> None:
    """Say what lifts and holds back an entity, what has changed, and what the next rank would take."""
    from eigenrank.explaining import show_passages
    from eigenrank.progress import plain_console

    explanation = eigenrank.explain(spec, entity, versus=versus, period=period, group=group)
    show_passages(explanation.passages, plain_console())


@main.command()
@spec_argument
@click.option("--out", type=PATH, metavar="DIR", help="Default: reports/NAME/PERIOD, beside the warehouse.")
@_period_option
@click.option("--group", metavar="NAME", help="Report on this group alone.")
@click.option("--language", type=click.Choice(["en", "zh"]), help="Default: the spec's.")
@click.option(
    "--format", "form", type=click.Choice(["html", "xlsx", "docx", "pdf"]), help="Default: html and xlsx."
)
def report(
    spec: Path,
    out: Path | None,
    period: str | None,
    group: str | None,
    language: Language | None,
    form: str | None,
) -> None:
    """Write the report of a ranking, a monitor or factors. A ranking's may be Excel, Word or PDF too."""
    settings = load_any(spec)
    for path in eigenrank.report(settings, period, out=out, group=group, language=language, format=form):
        say(f"Wrote {path}")
    if settings.kind == "evaluation":
        _mention_draft(settings, period)


@main.command()
@spec_argument
@click.option(
    "--out", type=PATH, metavar="DIR", help="Default: reports/NAME/PERIOD/scorecards, beside the warehouse."
)
@_period_option
@click.option("--language", type=click.Choice(["en", "zh"]), help="Default: the spec's.")
@click.option("--format", "form", type=click.Choice(["html", "pdf"]), default="html", help="Default: html.")
def scorecards(
    spec: Path, out: Path | None, period: str | None, language: Language | None, form: str
) -> None:
    """Write a card for each entity. A card names no other entity, so it can be sent out."""
    settings = load(spec)
    written = eigenrank.scorecards(settings, period, out=out, language=language, format=form)
    say(f"Wrote {counted(len(written.cards), 'scorecard')} to {written.folder}")
    if settings.entity.contact:
        without = len(written.cards) - len(written.drafts)
        say(
            f"Wrote {counted(len(written.drafts), 'mail draft')}, and sent none."
            + (f" Without an address: {without:,}; see list.csv." if without else "")
        )
    _mention_draft(settings, period)


def _mention_draft(spec: Spec, period: str | None) -> None:
    from eigenrank.tasks.drafts import waiting_draft

    if advice := waiting_draft(spec, period):
        say(advice)


@main.command()
@spec_argument
@click.argument("other", type=PATH)
@click.option("--period", metavar="P", help="Default: the latest period that the source has whole.")
@click.option(
    "--out",
    type=PATH,
    metavar="DIR",
    help="The folder for diff.html. Default: reports/NAME, beside the warehouse.",
)
def diff(spec: Path, other: Path, period: str | None, out: Path | None) -> None:
    """Say whose rank and grade would change under the spec OTHER. Nothing is published."""
    from eigenrank.explaining import show_passages
    from eigenrank.progress import plain_console
    from eigenrank.reports.writing import report_folder, save

    settings = load(spec)
    difference = eigenrank.diff(settings, other, period=period)
    show_passages(difference.passages(_MOST_MOVES), plain_console())
    say(f"Wrote {save((out or report_folder(settings)) / 'diff.html', difference.page().encode(), settings)}")


@main.command()
@spec_argument
@click.option("--out", required=True, type=PATH, metavar="DIR", help="The folder to write to.")
def export(spec: Path, out: Path) -> None:
    """Write the views as Parquet files."""
    say(f"Wrote {counted(len(eigenrank.export(spec, out)), 'Parquet file')} to {out}")


@main.command("data-docs")
@spec_argument
@click.option("--out", type=PATH, metavar="DIR", help="Default: SPEC's name with _data_docs, beside it.")
def data_docs(spec: Path, out: Path | None) -> None:
    """Write Great Expectations' Data Docs for the last attempt at each period."""
    if page := eigenrank.data_docs(spec, out):
        say(f"Data Docs: {page}")
    else:
        say(
            f"{load(spec).name} has no checks to show. Add a range or expectations to {spec} and evaluate it."
        )
