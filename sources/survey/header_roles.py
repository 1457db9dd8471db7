"""Work out what each row of a header names."""

from collections import Counter

from eigenrank.sources.survey import clues
from eigenrank.sources.survey.axes import Axes
from eigenrank.sources.written_periods import find_period, is_period_piece, joined_period, names_period


def time_roles(axes: Axes, has_year: bool) -> list[str]:
    """The role of each header row that names periods or nothing; "" for a row of other names.

    Args:
        has_year: Whether anything but the header names a year.
    """
    rows = axes.header
    roles = list(map(_time_role, rows))
    timed = [k for k, role in enumerate(roles) if role == "period"]
    others = [rows[k] for k, role in enumerate(roles) if not role]
    # Years over columns that all have different names say how recent each is.
    if others and any(len({*rows[k]}) > 1 for k in timed) and _count(others) == len(rows[0]):
        return ["skip" if role else "" for role in roles]
    # Q1 to Q4 of no year are the questions of a survey.
    is_undated = (
        roles == ["period"]
        and not has_year
        and not any(names_period(joined_period([each])) for each in rows[0])
    )
    return [""] * len(roles) if is_undated or {*roles} == {"skip"} else roles


def _time_role(row: list[str]) -> str:
    if not (filled := list(filter(None, row))):
        return "skip"
    if 2 * sum(map(is_period_piece, filled)) > len(filled):
        return "period"
    periods_of = Counter(rest for period, rest in set(map(find_period, filled)) if period and rest)
    is_grid = sum(count for count in periods_of.values() if count > 1) > 0.7 * len(filled)
    return "indicator_and_period" if is_grid else ""


def all_roles(axes: Axes, known: list[str], has_indicators: bool) -> tuple[tuple[str, ...], str | None]:
    """The role of every header row, and the label to keep if one is a breakdown.

    Args:
        known: The roles so far: those of time, and the entity's if it is in the header.
        has_indicators: Whether an axis down the table names indicators.
    """
    rows, roles = axes.header, list(known)
    needed = _needed_rows(axes, known)
    keep = None
    for k in reversed(needed):
        is_beside_indicators = has_indicators or k > needed[0] or "indicator_and_period" in known
        label = whole_among(rows[k]) if len(rows) > 1 and is_beside_indicators and not keep else None
        roles[k], keep = "breakdown" if label else "indicator", keep or label
    for k in (k for k, role in enumerate(roles) if not role):
        is_spanning = 1 < len({*rows[k]}) < len(rows[k])
        is_below = k > max(needed, default=-1) or clues.is_unit.fits_most(rows[k])
        roles[k] = "unit" if is_below else "dimension" if is_spanning else "skip"
    return tuple(roles), keep


def _needed_rows(axes: Axes, known: list[str]) -> list[int]:
    """The fewest of the open rows that tell the columns apart; at least one, unless it would be of units."""
    rows, head = axes.header, axes.tables.first.head
    corner = ["", *head.labels[head.stubs[0]]] if head.stubs else [""] * (len(rows) + 1)

    def worth(k: int) -> tuple[bool, int]:
        """The best row is the lowest that also names the first column, or else the highest."""
        names_corner = corner[k + 1] not in ("", corner[k])
        return not clues.is_unit.fits_most(list(filter(None, rows[k]))), k + 1 if names_corner else -k

    fixed = [rows[k] for k, role in enumerate(known) if role and role != "skip"]
    needed = [k for k, role in enumerate(known) if not role]
    for k in sorted(needed, key=worth):
        others = [each for each in needed if each != k]
        if (
            (others or not worth(k)[0])
            and len(rows) > 1
            and _count([*fixed, *(rows[each] for each in others)])
            == _count([*fixed, *(rows[each] for each in needed)])
        ):
            needed = others
    return needed


def whole_among(labels: list[str]) -> str | None:
    """The label to keep, if these are the parts of a breakdown, or an estimate and its uncertainty."""
    distinct = list(dict.fromkeys(filter(None, labels)))
    if any(map(clues.names_uncertainty, distinct)) or any(map(clues.names_rank, distinct)):
        rest = [each for each in distinct if not clues.names_uncertainty(each) and not clues.names_rank(each)]
        return next(filter(clues.names_values, rest), rest[0] if len(rest) == 1 else None)
    wholes = [
        each
        for each in distinct
        if clues.is_whole(each) and (len(each) > 1 or len(distinct) <= 3 or not each.isascii())
    ]
    return min(wholes, key=len) if wholes and len(distinct) > 1 else None


def _count(rows: list[list[str]]) -> int:
    return len({*zip(*rows, strict=True)})
