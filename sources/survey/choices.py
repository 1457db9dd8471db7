"""What a survey cannot tell from the source, and so puts to the user."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import indent

from eigenrank.messages.errors import SpecError
from eigenrank.messages.words import pasteable


@dataclass(frozen=True)
class Hints:
    """The options that the user gave `init`. `named` columns are indicators, and `skipped` ones are not."""

    table: str | None = None
    entity: str | None = None
    period: str | None = None
    across: str | None = None
    frequency: str | None = None
    aggregate: str | None = None
    named: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()


@dataclass(frozen=True)
class Choice:
    """One way to read a source: its `meaning`, the `options` of `init` that choose it, and how it `looks`."""

    meaning: str
    options: dict[str, str]
    looks: str = ""

    def __str__(self) -> str:
        options = " ".join(f"--{name} {pasteable(value)}" for name, value in self.options.items())
        return f"{options}: {self.meaning}" + (f"\n{indent(self.looks, '      ')}" if self.looks else "")


class ChoiceNeededError(SpecError):
    """The source can be read in several ways, which are the `choices`, and nothing says which is right."""

    def __init__(self, question: str, choices: Sequence[Choice]) -> None:
        super().__init__(question, map(str, choices), "Run init again with one of these options.")
        self.question, self.choices = question, choices
