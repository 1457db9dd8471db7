"""The commands that present published results."""

from collections import Counter
from pathlib import Path

import click

from eigenrank.cli.group import PATH, load, load_any, main, say, spec_argument
from eigenrank.messages.errors import counted
from eigenrank.messages.words import Language

_MOST_MOVES = 15
_period_option = click.option("--period", metavar="P", help="Default: the latest that is published.")


@main.command()
@spec_argument
@click.argument("entity")
@click.option("--versus", metavar="OTHER", help="Say why one of the two is above the other.")
@_period_option
@click.option("--group", metavar="NAME", help="Needed only if the entity is in several.")
def explain(spec: Path, entity: str, versus: str | None, period: str | None, group: str | None) -> None:
    """Say what lifts and holds back an entity, what has changed, and what the next rank would take."""
    from eigenrank.reports.explain import explain
    from eigenrank.terminal import show_passages

    show_passages(explain(load(spec), entity, versus, period, group))


@main.command()
@spec_argument
@click.option("--out", type=PATH, metavar="DIR", help="Default: reports/NAME/PERIOD, beside the warehouse.")
@_period_option
@click.option("--group", metavar="NAME", help="Only this group.")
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
    """Write the report of a published period, or of a series: as a page, a workbook, Word or PDF."""
    from eigenrank.tasks.series import report_series
    from eigenrank.tasks.shelf import write_reports

    settings = load_any(spec)
    if settings.kind == "evaluation":
        paths = write_reports(settings, period, group, out, [form] if form else ["html", "xlsx"], language)
    elif form in (None, "html"):
        paths = [report_series(settings, out, language=language)]
    else:
        raise click.UsageError(
            "Only a ranking has that format. Leave out --format, and print the page for a PDF."
        )
    for path in paths:
        say(f"Wrote {path}")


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
    """Write a card for each entity that can be sent to it, with nothing of the others in it."""
    from eigenrank.progress import with_bar
    from eigenrank.tasks.shelf import write_scorecards

    settings = load(spec)
    folder, paths = write_scorecards(settings, period, out, form, language, with_bar)
    counts = Counter(path.suffix for path in paths if path.parent == folder.resolve())
    say(f"Wrote {counted(counts[f'.{form}'], 'scorecard')} to {folder}")
    if settings.entity.contact:
        without = counts[f".{form}"] - counts[".eml"]
        say(
            f"Wrote {counted(counts['.eml'], 'mail draft')}, and sent none."
            + (f" Without an address: {without:,}; see list.csv." if without else "")
        )


@main.command()
@spec_argument
@click.argument("other", type=PATH)
@click.option("--period", metavar="P", help="Default: the latest that is whole in the source.")
@click.option(
    "--out", type=PATH, metavar="DIR", help="For diff.html. Default: reports/NAME, beside the warehouse."
)
def diff(spec: Path, other: Path, period: str | None, out: Path | None) -> None:
    """Say who would move, and whose grade would change, under another spec. Nothing is published."""
    from eigenrank import comparing
    from eigenrank.reports.writing import report_folder, save
    from eigenrank.terminal import show_passages

    settings = load(spec)
    difference = comparing.diff(settings, other, period=period)
    show_passages(difference.passages(_MOST_MOVES))
    say(f"Wrote {save((out or report_folder(settings)) / 'diff.html', difference.page().encode(), settings)}")


@main.command()
@spec_argument
@click.option("--out", required=True, type=PATH, metavar="DIR", help="The folder to write to.")
def export(spec: Path, out: Path) -> None:
    """Write the views as Parquet files."""
    from eigenrank.schemas.views import VIEWS_BY_KIND
    from eigenrank.warehouse import exporting

    settings = load_any(spec)
    written = exporting.export(settings.warehouse, VIEWS_BY_KIND[settings.kind], settings.name, out)
    say(f"Wrote {len(written)} Parquet files to {out}")


@main.command("data-docs")
@spec_argument
@click.option("--out", type=PATH, metavar="DIR", help="Default: SPEC's name with _data_docs, beside it.")
def data_docs(spec: Path, out: Path | None) -> None:
    """Write Great Expectations' Data Docs for the last attempt at each period."""
    from eigenrank.reports.data_docs import write_data_docs
    from eigenrank.schemas.views import RESULT_VIEWS
    from eigenrank.warehouse.reading import read_view

    settings = load(spec)
    checks = read_view(settings.warehouse, RESULT_VIEWS["checks"], settings.name)
    if checks.empty:
        say(f"{settings.name} has no checks to show. Add a range or expectations to {spec} and evaluate it.")
    else:
        say(f"Data Docs: {write_data_docs(checks, out or spec.with_name(f'{spec.stem}_data_docs'))}")
