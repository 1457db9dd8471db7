"""Text in both of the languages that results are written in."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable
from functools import lru_cache
from itertools import repeat
from pathlib import Path
from string import Formatter
from typing import Literal, NamedTuple

Language = Literal["en", "zh"]


class Words(NamedTuple):
    """One text in English and in Chinese, which may have {fields} to fill in.

    A field takes a Python format, as in `{n:,}`. Or it has a singular and a plural with a slash between them,
    and gives the one that agrees with its count: `{n:,} {n:entity is/entities are} ranked`.
    """

    en: str
    zh: str

    def say(self, language: Language, /, **figures: object) -> str:
        """The text in one language, with the figures in its fields. Without figures, it is left as it is."""
        text = self.zh if language == "zh" else self.en
        if not figures:
            return text
        return "".join(
            before + (_field_text(figures[name], form or "", language) if name else "")
            for before, name, form, _ in _parsed(text)
        )

    def filled(self, /, **figures: object) -> Words:
        """Both texts with their {fields} filled in. A figure that is itself `Words` follows each language."""
        (english,), (chinese,) = self.filled_each(1, **figures)
        return Words(english, chinese)

    def filled_each(self, count: int, /, **figures: object) -> tuple[list[str], list[str]]:
        """Fill in the {fields} so many times, in each language. A list has a value for each time."""
        # Formatting numbers is the slow part, so the two languages share it.
        formatted: dict[tuple[str, str], list[str]] = {}

        def field(name: str, form: str, language: Language) -> Iterable[str]:
            figure = figures[name]
            if not isinstance(figure, list):
                return repeat(_field_text(figure, form, language))
            if (name, form) not in formatted:
                formatted[name, form] = (
                    [_field_text(each, form, language) for each in figure]
                    if "/" in form
                    else list(map(format, figure, repeat(form)))
                )
            return formatted[name, form]

        def fill(language: Language) -> list[str]:
            parts: list[Iterable[str]] = []
            for text, name, form, _ in _parsed(self.say(language)):
                parts += [repeat(text, count), field(name, form or "", language) if name else repeat("")]
            return list(map("".join, zip(*parts, strict=False)))

        return fill("en"), fill("zh")

    def first(self, language: Language) -> tuple[str, str]:
        """Both texts, with the one in this language first."""
        return (self.zh, self.en) if language == "zh" else (self.en, self.zh)


@lru_cache(maxsize=4096)
def _parsed(text: str) -> list[tuple[str, str | None, str | None, str | None]]:
    """A text's fields: for each, the words before it, its name, its format and its conversion."""
    return list(Formatter().parse(text))


def _field_text(figure: object, form: str, language: Language) -> str:
    """What one field is filled with."""
    if isinstance(figure, Words):
        return figure.say(language)
    singular, slash, plural = form.partition("/")
    if slash:
        return singular if figure in (1, -1) else plural
    return format(figure, form)


def printable(text: str) -> str:
    """The text with spaces for its control characters, which no terminal, font or Word file can take."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def pasteable(path: Path | str) -> str:
    """A path as it must be typed in this system's shell."""
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))


def in_dimension(words: Words, label: str) -> Words:
    """The words with a dimension's label before them, if there is one. Their fields stay unfilled."""
    label = label.replace("{", "{{").replace("}", "}}")
    return Words(f"{label}: {words.en}", f"{label}：{words.zh}") if label else words


def ordinal(number: int) -> Words:
    """A place in a ranking, such as 108th."""
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return Words(f"{number:,}{ending}", f"第 {number:,} 名")


def joined(phrases: list[Words]) -> Words:
    """The phrases as one list, with each language's comma between them."""
    return Words(", ".join(each.en for each in phrases), "，".join(each.zh for each in phrases))
