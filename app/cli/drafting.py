"""The command that writes a first spec."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from eigenrank.cli.group import PATH, main, pasteable, say
from eigenrank.messages.errors import SpecError, listed

if TYPE_CHECKING:
    from eigenrank.spec.drafting import Survey

_ANSWERS = {"+": "positive", "-": "negative", "t": "target", "i": "interval", "s": "skip"}


@main.command()
@click.argument("source", type=PATH)
@click.option("--out", type=PATH, metavar="SPEC", help="Default: SOURCE's name with .yaml, in this folder.")
@click.option("--table", metavar="NAME", help="The table, if a DuckDB file has several.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook. Default: the fullest.")
@click.option("--entity", metavar="COLUMN", help="What is ranked. Default: a guess.")
@click.option("--period", metavar="COLUMN", help="The period column. Default: a guess.")
@click.option("--positive", multiple=True, metavar="COLUMN[,...]", help="More is better.")
@click.option("--negative", multiple=True, metavar="COLUMN[,...]", help="Less is better.")
@click.option("--skip", multiple=True, metavar="COLUMN[,...]", help="Not an indicator.")
@click.option(
    "--rest", type=click.Choice(["positive", "negative", "skip"]), help="For every column not named."
)
@click.option("--language", type=click.Choice(["en", "zh"]), help="Default: that of the headers.")
def init(
    source: Path,
    out: Path | None,
    table: str | None,
    sheet: str | None,
    entity: str | None,
    period: str | None,
    rest: str | None,
    language: str | None,
    **named: Sequence[str],
) -> None:
    """Draft a commented spec from a CSV, Excel, Parquet or DuckDB file."""
    from eigenrank.sources.survey import find_column, survey
    from eigenrank.spec.drafting import draft_spec

    spec = out or Path(f"{source.stem}.yaml")
    if spec.exists():
        raise SpecError(f"{spec} exists already. Choose another name with --out.")
    found = survey(source, table, sheet, entity, period)
    say(f"Entity: {found.entity}. Period: {found.period or 'none'}. Change them with --entity and --period.")
    directions: dict[str, object] = {}
    for direction, options in named.items():
        for written in (
            part for each in options for part in ([each] if each in found.indicators else each.split(","))
        ):
            if (
                directions.setdefault(find_column(written, list(found.indicators), "indicator"), direction)
                != direction
            ):
                raise SpecError(f'"{written}" is given two directions. Keep one.')
    open_columns = [name for name in found.indicators if name not in directions]
    if rest:
        directions |= dict.fromkeys(open_columns, rest)
    elif open_columns and sys.stdin.isatty():
        say("+ more is better, - less is better, t a target, i an interval, s skip")
        directions |= {name: _ask(name, found) for name in open_columns}
    spec.parent.mkdir(parents=True, exist_ok=True)
    spec.write_text(draft_spec(found, directions, spec.stem, spec.parent, language), "utf-8")
    for name, correlation in found.opposed(directions).items():
        say(
            f"{name}, as {directions[name]}, goes against the others (r = {correlation:.2f}). Is it reversed?"
        )
    lacking = [name for name in found.indicators if name not in directions]
    first = f"Give a direction to {listed(lacking)} in it, then run" if lacking else "Next"
    say(f"Wrote {spec}. {first}: eigenrank evaluate {pasteable(spec)}")


def _ask(name: str, found: "Survey") -> object:
    direction = _ANSWERS[
        click.prompt(f"{name!r} ({found.indicators[name]})", type=click.Choice(list(_ANSWERS)))
    ]
    if direction == "target":
        target = click.prompt("  The target", type=float)
        return {"direction": direction, "target": target, "basis": click.prompt("  Where does it come from")}
    if direction == "interval":
        return {
            "direction": direction,
            "interval": sorted(click.prompt(f"  {end}", type=float) for end in ("From", "To")),
        }
    return direction
