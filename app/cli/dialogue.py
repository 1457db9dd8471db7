"""How `init` talks on the command line."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import indent

import click

from eigenrank.checking import Checked
from eigenrank.cli.asking import check_and_ask
from eigenrank.cli.group import say
from eigenrank.drafting import Dialogue
from eigenrank.sources.survey.choices import Choice

_DIRECTIONS = {"+": "positive", "-": "negative", "t": "target", "i": "interval", "s": "skip"}


class PrintedDialogue(Dialogue):
    """Prints what is said. Without a terminal, there is nobody to ask."""

    def say(self, text: str) -> None:
        say(text)

    def check(self, spec: Path, yes: bool) -> Checked:
        return check_and_ask(spec, (), yes)


class TerminalDialogue(PrintedDialogue):
    """Also asks the person at the terminal."""

    def choose(self, question: str, choices: Sequence[Choice]) -> Choice:
        say(question)
        for number, choice in enumerate(choices, 1):
            say(f"  {number}  {choice.meaning}\n{indent(choice.looks, '     ')}".rstrip())
        return choices[int(click.prompt("Which", type=click.IntRange(1, len(choices)))) - 1]

    def directions(self, seen: Mapping[str, str]) -> dict[str, object]:
        if seen:
            say("+ more is better, - less is better, t a target, i an interval, s skip")
        return {name: _ask_direction(name, values) for name, values in seen.items()}

    def ratings(self, indicator: str, words: Sequence[str]) -> list[float]:
        return [click.prompt(f"{indicator!r}: the number for {each!r}", type=float) for each in words]


def _ask_direction(name: str, seen: str) -> object:
    direction = _DIRECTIONS[click.prompt(f"{name!r} ({seen})", type=click.Choice(list(_DIRECTIONS)))]
    if direction == "target":
        target = click.prompt("  The target", type=float)
        return {"direction": direction, "target": target, "basis": click.prompt("  Where does it come from")}
    if direction == "interval":
        ends = (click.prompt(f"  {end}", type=float) for end in ("From", "To"))
        return {"direction": direction, "interval": sorted(ends)}
    return direction
