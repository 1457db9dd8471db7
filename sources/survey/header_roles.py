"""Work out what each row of a header names."""

import re
from collections import Counter

from eigenrank.sources.survey import clues
from eigenrank.sources.survey.heads import counts_up
from eigenrank.sources.written_periods import find_period, is_period_piece, joined_period, names_period

Rows = list[list[str]]
_PASSED_OVER = ("skip", "unit", "dimension")


def time_roles(rows: Rows, has_year: bool) -> list[str]:
    """The role of each header row that names periods or nothing; "" for a row of other names.

    Args:
        has_year: Whether anything but the header names a year.
    """
    roles = list(map(_time_role, rows))
    others = [row for row, role in zip(rows, roles, strict=True) if not role]
    has_periods = any(role == "period" and len({*row}) > 1 for row, role in zip(rows, roles, strict=True))
    # Years over columns that all have different names say how recent each is.
    if has_periods and len(_columns(others)) == len(rows[0]):
        return ["skip" if role else "" for role in roles]
    # Q1 to Q4 of no year are the questions of a survey.
    is_dated = has_year or any(names_period(joined_period([each])) for each in rows[0])
    return [""] * len(roles) if (roles == ["period"] and not is_dated) or {*roles} == {"skip"} else roles


def _time_role(row: list[str]) -> str:
    if not (filled := list(filter(None, row))):
        return "skip"
    # A change or a total may follow the periods.
    plain = [each for each in filled if not clues.names_change(each) and not clues.names_summary(each)]
    if 2 * sum(map(is_period_piece, plain)) > max(len(plain), 2 * (plain != filled)):
        return "period"
    periods_of = Counter(rest for period, rest in set(map(find_period, filled)) if period and rest)
    is_grid = sum(count for count in periods_of.values() if count > 1) > 0.7 * len({*filled})
    return "indicator_and_period" if is_grid else ""


def all_roles(rows: Rows, known: list[str], has_indicators: bool) -> tuple[list[str], str | None]:
    """The role of every header row, and the label to keep if one is a breakdown.

    Every row is a part of the indicators' names, as the lines of a wrapped heading are, unless it shows
    itself to be something else and the columns can be told apart without it.

    Args:
        known: The roles so far: those of time, and the entity's if it is in the header.
        has_indicators: Whether an axis down the table names indicators.
    """
    roles, keep = [role or "indicator" for role in known], None
    has_indicators |= "indicator_and_period" in known

    def naming(without: int | None = None) -> Rows:
        return [row for k, row in enumerate(rows) if k != without and roles[k] not in _PASSED_OVER]

    units = [k for k, row in enumerate(rows) if not known[k] and _are_units(row)]
    spare = [k for k, row in enumerate(rows) if k in units or counts_up(row)]
    # Units and numbering come first, and then what follows them, so that none is taken for the names.
    for k in sorted(range(len(rows)), key=lambda k: (k not in spare, k < min(units, default=0))):
        if not known[k] and naming(k) and len(_columns(naming(k))) == len(_columns(naming())):
            roles[k] = _spare_role(rows, roles, k, has_indicators)
    for k in reversed(range(len(rows))):
        if roles[k] == "indicator" and not keep and (has_indicators or "indicator" in roles[:k]):
            keep = _whole_of_each(rows[k], naming(k))
            roles[k] = "breakdown" if keep else "indicator"
    return roles, keep


def _spare_role(rows: Rows, roles: list[str], k: int, has_indicators: bool) -> str:
    """The role of a row that is not needed to tell the columns apart."""
    row, below = rows[k], [rows[j] for j in range(k + 1, len(rows)) if roles[j] == "indicator"]
    is_not_alone = has_indicators or roles.count("indicator") > 1
    if _are_units(row):
        return "unit"
    # One label over all columns is the caption of an axis. So is what follows the units, in another language.
    is_caption = len({*row}) == 1 and (is_not_alone or clues.names_time(row[0]))
    is_coded = counts_up(row) or all(re.fullmatch(r"[A-Za-z]+[\d_][\w.]*", each, re.ASCII) for each in row)
    if is_caption or (is_not_alone and (is_coded or "unit" in roles[:k])):
        return "skip"
    are_named_below = below and all(any(map(_is_name, labels)) for labels in _columns(below))
    # A row in which a label repeats, or is drawn out over its neighbours, groups the names below it.
    return (
        "dimension"
        if are_named_below and len({*row}) < len(row) and "indicator" not in roles[:k]
        else "indicator"
    )


def _is_name(label: str) -> bool:
    """Whether a label says what a column measures, as a unit, a period or Total alone does not."""
    return bool(label) and not (clues.is_unit(label) or is_period_piece(label) or clues.is_whole(label))


def _are_units(row: list[str]) -> bool:
    """Whether most of a row's labels are units, or directions."""
    filled = list(filter(None, row))
    return 2 * sum(bool(clues.is_unit(each) or clues.direction_in(each)) for each in filled) > len(filled)


def _whole_of_each(row: list[str], others: Rows) -> str | None:
    """The label to keep of a row that divides each heading of the other rows into a whole and its parts."""
    whole, headings = whole_among(row), list(zip(*others, strict=True))
    if not whole or len({*headings}) in (0, len(row)):
        return None
    pairs = list(zip(headings, row, strict=True))
    kept = {heading for heading, label in pairs if label == whole}
    return whole if all(each in kept or clues.qualifies_a_value(label) for each, label in pairs) else None


def whole_among(labels: list[str]) -> str | None:
    """The label to keep, if these are the parts of a breakdown, or an estimate and its uncertainty."""
    distinct = list(dict.fromkeys(filter(None, labels)))
    rest = [each for each in distinct if not clues.qualifies_a_value(each)]
    if rest != distinct:
        return next(filter(clues.names_values, rest), rest[0] if len(rest) == 1 else None)
    # Among many codes, T is only a letter.
    wholes = [each for each in filter(clues.is_whole, rest) if each.upper() != "T" or len(rest) <= 3]
    return min(wholes, key=len) if wholes and len(rest) > 1 else None


def _columns(rows: Rows) -> set[tuple[str, ...]]:
    """The distinct columns of these rows."""
    return {*zip(*rows, strict=True)}
