"""Find the rows that group the others, such as North among towns, where no sum gives them away."""

from collections.abc import Sequence
from itertools import pairwise

from eigenrank.sources.summary_names import is_country
from eigenrank.sources.survey import clues

_FEWEST_NAMES = 6
MOST_NAMES = 5_000


def whole_country(names: Sequence[str]) -> list[str]:
    """The first or the last entity, if it alone is a country: the others are then its parts."""
    countries = list(filter(is_country, names))
    is_whole = len(names) >= _FEWEST_NAMES and len(countries) == 1 and countries[0] in (names[0], names[-1])
    return countries if is_whole else []


def marked_groups(ids: Sequence[str], names: Sequence[str], indents: dict[str, int]) -> dict[str, bool]:
    """The names that a mark sets apart where groups would stand, each with whether the mark is a sure one.

    Args:
        ids, names: Of the entities in the source's order, without the totals.
        indents: How many spaces come before each name.
    """
    if len(names) < _FEWEST_NAMES:
        return {}
    usual_indent = sorted(indents.get(name, 0) for name in names)[len(names) // 2]
    sure_marks = (
        [indents.get(name, 0) < usual_indent for name in names],
        [clues.is_compass_region(name) for name in names],
        [ids != names and after.startswith(code) for code, after in pairwise([*ids, ""])],
    )
    weak_marks = (
        [name.isupper() and len(name) > 4 for name in names],
        [clues.names_region(name) for name in names],
        [ids != names and code.endswith("00") and len(code) > 4 for code in ids],
    )
    found = {}
    for is_sure, marks in ((False, weak_marks), (True, sure_marks)):
        for flags in marks:
            if _stand_as_groups(flags) and list(names) != sorted(names):
                found |= {name: is_sure for name, flag in zip(names, flags, strict=True) if flag}
    return found


def _stand_as_groups(flags: list[bool]) -> bool:
    """Whether a few flagged rows stand together at one end, or each lead or follow a block of others."""
    rows = [k for k, flag in enumerate(flags) if flag]
    if not 2 <= len(rows) <= len(flags) / 3 or not (flags[0] or flags[-1]):
        return False
    steps = [later - earlier for earlier, later in pairwise(rows)]
    # At the foot, a group of groups may come between them. At the top, so may the whole before the first.
    return rows[-1] - rows[0] <= len(rows) or min(steps[flags[0] :] or steps) > 2
