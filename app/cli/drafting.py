"""The command that writes a first spec."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenrank.cli.asking import check_and_ask, yes_option
from eigenrank.cli.group import PATH, main, say
from eigenrank.messages.errors import InputError, SpecError, counted, listed
from eigenrank.messages.words import pasteable

if TYPE_CHECKING:
    import pandas as pd

    from eigenrank.spec.drafting import Survey
    from eigenrank.spec.source import Source
    from eigenrank.tasks.trial import Trial

_ANSWERS = {"+": "positive", "-": "negative", "t": "target", "i": "interval", "s": "skip"}


@main.command()
@click.argument("source", type=PATH)
@click.option("--out", type=PATH, metavar="SPEC", help="Default: SOURCE's name with .yaml, in this folder.")
@click.option("--table", metavar="NAME", help="The table, if a DuckDB file has several.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook. Default: those that hold the table.")
@click.option("--source", "keys", multiple=True, metavar="KEY=VALUE", help="Such as date_order=dmy.")
@click.option("--kind", type=click.Choice(["evaluation", "monitor", "factors"]), default="evaluation")
@click.option("--entity", metavar="COLUMN", help="What is ranked. Default: a guess.")
@click.option("--period", "--time", metavar="COLUMN", help="The period or time column. Default: a guess.")
@click.option("--across", type=click.Choice(["entity", "indicator"]), help="What the header names.")
@click.option("--frequency", type=click.Choice(["year", "half", "quarter", "month"]), help="For dates.")
@click.option("--aggregate", metavar="HOW", help="Of an entity's transactions. Default: mean.")
@click.option("--positive", multiple=True, metavar="COLUMN[,...]", help="More is better.")
@click.option("--negative", multiple=True, metavar="COLUMN[,...]", help="Less is better.")
@click.option("--skip", multiple=True, metavar="COLUMN[,...]", help="Not an indicator.")
@click.option(
    "--rest", type=click.Choice(["positive", "negative", "skip"]), help="For every column not named."
)
@click.option("--language", type=click.Choice(["en", "zh"]), help="Default: that of the headers.")
@yes_option
def init(
    source: Path,
    out: Path | None,
    table: str | None,
    sheet: str | None,
    keys: Sequence[str],
    kind: str,
    rest: str | None,
    language: str | None,
    yes: bool,
    **options: Any,
) -> None:
    """Draft a commented spec from a file, a folder of files, or a DuckDB database."""
    from eigenrank.sources.survey.series import survey_series
    from eigenrank.sources.survey.tables import source_at
    from eigenrank.spec.drafting import draft_spec
    from eigenrank.tasks.trial import try_series

    spec = out or Path(f"{(source.parent if '*' in source.name else source).absolute().stem}.yaml")
    if spec.exists():
        raise SpecError(f"{spec} exists already. Choose another name with --out.")
    given = dict(each.partition("=")[::2] for each in keys) | ({"sheet": sheet} if sheet else {})
    data = source_at(source, table, given)
    if kind == "evaluation":
        _draft_ranking(data, spec, rest, language, yes, options)
        return
    found, rows = try_series(survey_series(data, kind, options["period"]))
    _show_understanding(found, spec)
    _show_rows(rows)
    _write(spec, draft_spec(found, {}, {}, spec, language))
    say(f"Wrote {spec}. Next: eigenrank {kind} {pasteable(spec)}")


def _write(spec: Path, text: str) -> None:
    spec.parent.mkdir(parents=True, exist_ok=True)
    spec.write_text(text, "utf-8")


def _draft_ranking(
    source: Source, path: Path, rest: str | None, language: str | None, yes: bool, options: dict[str, Any]
) -> None:
    """Survey the source, try the draft, write it, and end with the questions that it leaves open."""
    from eigenrank.sources.survey.rankings import Hints, UnknownEntityError, survey
    from eigenrank.spec.drafting import draft_spec
    from eigenrank.tasks.trial import try_ranking

    named = {direction: options.pop(direction) for direction in ("positive", "negative", "skip")}
    written = (*named["positive"], *named["negative"])
    options["named"] = (*written, *(part for each in written for part in each.split(",")))
    try:
        found = survey(source, Hints(**options))
    except UnknownEntityError as error:
        if not sys.stdin.isatty():
            raise
        entity = click.prompt(
            "The rows seem to be transactions. What is ranked", type=click.Choice(error.choices)
        )
        options["entity"] = entity
        found = survey(source, Hints(**options))
    _show_understanding(found, path)
    directions = _directions(found, named, rest)
    for name in found.unrated(directions) if sys.stdin.isatty() else ():
        words = found.keys[name]["ratings"]
        found = found.rated(
            name, [click.prompt(f"{name!r}: the number for {each!r}", type=float) for each in words]
        )
    # The trial needs some numbers for the words that have none yet.
    tried, unrated = found, found.unrated(directions)
    for name in unrated:
        tried = tried.rated(name, range(len(found.keys[name]["ratings"])))
    try:
        trial = try_ranking(tried.spec(directions))
    except InputError as error:
        raise InputError(
            f"{error}\nNo spec was written. "
            "Leave a column out with --skip COLUMN, or give any key of source as --source KEY=VALUE. "
            "If init misread the table, see its --help."
        ) from None

    periods = [period for period in trial.periods if period]
    _show_trial(trial, periods, len(trial.spec.indicators))
    found = replace(found, settings=found.settings | trial.proposed)
    if trial.refused:
        found = found.skipping(list(trial.refused))
        say(f"Listed under period.skip, since they cannot be ranked: {listed(list(trial.refused), 60)}.")
        say(list(trial.refused.values())[-1])
    lacking = [name for name in found.indicators if name not in directions]
    opposed = {
        name: each
        for name, each in trial.opposed.items()
        if not lacking and not unrated and directions[name] in ("positive", "negative")
    }
    for name, correlation in opposed.items():
        say(
            f"{name}, as {directions[name]}, goes against the others (r = {correlation:.2f}). Is it reversed?"
        )
    _write(path, draft_spec(found, directions, opposed, path, language))
    command = "evaluate"
    if trial.has_questions and (lacking or unrated):
        command = "check"
    elif trial.has_questions and not (checked := check_and_ask(path, (), yes)).is_ready:
        say(str(checked))
        command = "check"
    gaps = [f"a direction to {listed(lacking)}"] * bool(lacking) + [
        f"a number to each word of {listed(unrated)}"
    ] * bool(unrated)
    first = f"Give {' and '.join(gaps)} in it, then run" if gaps else "Next"
    unfinished = f" --period {periods[-1]}" if periods and trial.spec.is_unfinished(periods[0]) else ""
    say(f"Wrote {path}. {first}: eigenrank {command} {pasteable(path)}{unfinished}")


def _show_understanding(found: Survey, path: Path) -> None:
    from eigenrank.spec.drafting import settings_lines

    for line in settings_lines(found, path.parent):
        say(line)
    for name, why in found.left_out.items():
        say(f"Left out: {name} {why}.")


def _show_trial(trial: Trial, periods: Sequence[str], indicator_count: int) -> None:
    from eigenrank.spec.drafting import COMMENTS

    span = f" in {periods[-1]}" if periods else ""
    if len(periods) > 1:
        span += f", the last of {len(periods):,} periods from {periods[0]}"
    say(f"{counted(trial.entities, 'entity', 'entities')} on {counted(indicator_count, 'indicator')}{span}:")
    _show_rows(trial.rows)
    for message in trial.ignored:
        say(message)
    if trial.incomplete:
        say(f"Not ranked, for their gaps: {trial.incomplete:,} more. Skip an indicator, or set missing.")
    for key, value in trial.proposed.items():
        say(f"Proposed: {key}: {value}, since {COMMENTS[key]}.")
    if trial.summaries:
        say(f"Not ranked, as summaries by name or value: {listed(trial.summaries, 60)}.")


def _show_rows(rows: pd.DataFrame) -> None:
    say(rows.to_string(index=False, max_cols=7, max_colwidth=28, float_format="{:.6g}".format, na_rep=""))


def _directions(found: Survey, named: dict[str, Sequence[str]], rest: str | None) -> dict[str, object]:
    from eigenrank.sources.survey.columns import find_column

    directions: dict[str, object] = {}
    for direction, options in named.items():
        # A column's own name may have a comma in it.
        columns = [[each] if each in found.indicators else each.split(",") for each in options]
        for written in chain.from_iterable(columns):
            if direction == "skip" and f'column "{written}"' in found.left_out:
                continue
            name = find_column(written, list(found.indicators), "indicator")
            if directions.setdefault(name, direction) != direction:
                raise SpecError(f'"{written}" is given two directions. Keep one.')
    open_columns = [name for name in found.indicators if name not in directions]
    if rest:
        directions |= dict.fromkeys(open_columns, rest)
    elif open_columns and sys.stdin.isatty():
        say("+ more is better, - less is better, t a target, i an interval, s skip")
        directions |= {name: _ask(name, found) for name in open_columns}
    return directions


def _ask(name: str, found: Survey) -> object:
    answer = click.prompt(f"{name!r} ({found.indicators[name]})", type=click.Choice(list(_ANSWERS)))
    direction = _ANSWERS[answer]
    if direction == "target":
        target = click.prompt("  The target", type=float)
        return {"direction": direction, "target": target, "basis": click.prompt("  Where does it come from")}
    if direction == "interval":
        return {
            "direction": direction,
            "interval": sorted(click.prompt(f"  {end}", type=float) for end in ("From", "To")),
        }
    return direction
