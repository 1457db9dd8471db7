"""Errors that a user can fix. Each says where, what, and what to do."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import Any

SHOWN_DETAILS = 20
# Comparing a word with so many takes about a second.
_MOST_CHOICES = 20_000


class EigenrankError(Exception):
    """A problem that a user can fix, and so needs no traceback.

    Its message is the headline, the first few of `total` details, and then the fix.
    """

    def __init__(
        self, headline: str, details: Iterable[str] = (), fix: str = "", total: int | None = None
    ) -> None:
        if total is None:
            details = list(details)
            total = len(details)
        lines = [f"  {detail}" for detail in islice(details, SHOWN_DETAILS)]
        if total > len(lines):
            lines.append(f"  ... and {total - len(lines):,} more")
        super().__init__("\n".join(filter(None, [headline, *lines, fix])))


class SpecError(EigenrankError, ValueError):
    """The spec is wrong, so no period can be evaluated."""


class RefusedError(SpecError):
    """A person's request cannot be followed. Nothing has changed or failed, so nobody else is notified."""


class InputError(EigenrankError, ValueError):
    """The data is wrong. Raised while evaluating a period, it stops that period alone."""

    # The period that a scheduled run was waiting for, if that is known.
    period = ""
    # The outcomes of the user's rules, if they had run. They are kept with the failed run.
    checks: Any = None
    # The open questions, if that is what stopped it.
    questions: tuple[Any, ...] = ()


class NotReadyError(InputError):
    """The data is absent, partial or locked, which waiting may cure."""


class WarehouseError(EigenrankError):
    """The warehouse cannot be read or written."""


class WarehouseHeldError(WarehouseError):
    """Another program has the warehouse open for writing."""


class OutdatedSkipError(WarehouseError):
    """A period was skipped as unchanged, and an older reading of the source has been published since."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the choice closest to a mistyped word; or nothing, if none is close."""
    folded = {choice.strip().casefold(): choice for choice in islice(choices, _MOST_CHOICES)}
    close = get_close_matches(word[:200].strip().casefold(), folded, n=1)
    return f' Did you mean "{folded[close[0]]}"?' if close else ""


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun in the singular or plural, such as "1 row". A `Words` field does the same."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    """The first names with commas between them, and how many more there are."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
