"""The command that writes a first spec."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from eigenrank.cli.asking import yes_option
from eigenrank.cli.group import PATH, main


@main.command()
@click.argument("source", type=PATH)
@click.option("--out", type=PATH, metavar="SPEC", help="Default: SOURCE's name with .yaml, in this folder.")
@click.option(
    "--table",
    metavar="NAME",
    help="If there are several: a DuckDB table's name, or the number of one in a sheet.",
)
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
def init(source: Path, sheet: str | None, keys: Sequence[str], **options: Any) -> None:
    """Draft a commented spec from a file, a folder of files, or a DuckDB database."""
    from eigenrank import drafting
    from eigenrank.cli.dialogue import PrintedDialogue, TerminalDialogue

    given = dict(each.partition("=")[::2] for each in keys) | ({"sheet": sheet} if sheet else {})
    dialogue = TerminalDialogue() if sys.stdin.isatty() else PrintedDialogue()
    drafting.init(source, source_keys=given, dialogue=dialogue, **options)
