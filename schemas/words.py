"""Text in both of the languages that results are written in."""

from typing import Literal, NamedTuple

Language = Literal["en", "zh"]


class Words(NamedTuple):
    en: str
    zh: str

    def filled(self, /, **figures: object) -> "Words":
        """Fill in the {fields}. A figure that is itself Words is put in in the same language."""
        phrases = {name: figure for name, figure in figures.items() if isinstance(figure, Words)}
        return Words(
            self.en.format_map(figures | {name: phrase.en for name, phrase in phrases.items()}),
            self.zh.format_map(figures | {name: phrase.zh for name, phrase in phrases.items()}),
        )

    def first(self, language: Language) -> tuple[str, str]:
        """In that language, then in the other."""
        return (self.zh, self.en) if language == "zh" else (self.en, self.zh)

    def say(self, language: Language, /, **figures: object) -> str:
        return (self.filled(**figures) if figures else self).first(language)[0]
