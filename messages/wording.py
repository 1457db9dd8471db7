"""What a kind of finding is made of: its code, its severity and its words."""

from dataclasses import dataclass

from eigenrank.messages.words import Words


@dataclass(frozen=True)
class Wording:
    code: str
    severity: str
    message: Words


def warning(code: str, english: str, chinese: str) -> Wording:
    return Wording(code, "warning", Words(english, chinese))


def note(code: str, english: str, chinese: str) -> Wording:
    return Wording(code, "note", Words(english, chinese))
