"""What a kind of finding is made of: its code, its severity and its words."""

from dataclasses import dataclass

from eigenrank.messages.words import Words


@dataclass(frozen=True)
class Wording:
    """One kind of finding. Several wordings may share a `code`, by which the warehouse knows them."""

    code: str
    severity: str
    message: Words


def warning(code: str, english: str, chinese: str) -> Wording:
    """The wording of a finding that should be read before the result is used."""
    return Wording(code, "warning", Words(english, chinese))


def note(code: str, english: str, chinese: str) -> Wording:
    """The wording of a finding that only informs."""
    return Wording(code, "note", Words(english, chinese))
