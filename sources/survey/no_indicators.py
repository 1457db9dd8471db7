"""Find the series of numbers that only describe the others, or that cannot rank."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from eigenrank.sources.names import fold_name
from eigenrank.sources.survey import clues

_FEWEST_RANKED = 8
_MOST_ROWS = 2_000
_BY_NAME = {
    "is a rank already": clues.names_rank,
    "is the uncertainty of another": clues.names_uncertainty,
    "says what other values rest on": clues.names_basis,
    "has the codes of classes": clues.names_class,
    "sums up other columns": clues.names_summary,
}


def no_indicators(values: pd.DataFrame, labels: Mapping[str, str], named: Collection[str]) -> dict[str, str]:
    """Why each such series is left out, unless the user has `named` it.

    Args:
        values: A column for each series, indexed by the entity and then by any period and group.
        labels: What a statistics file says that each variable is.
    """
    numbers = values.replace([np.inf, -np.inf], np.nan)
    periods = [np.zeros(len(values)), *values.index.names[1:]]
    by_period = numbers.groupby(periods)
    # Cells that cannot be read count too, so that the trial says why not, and what to do.
    filled = values.groupby(periods).count().max()
    could_be_ranks = numbers.columns[(numbers.min() == 1) & numbers.max().between(filled / 2, filled)]
    is_own_rank = by_period[list(could_be_ranks)].rank("min") == numbers[could_be_ranks]
    are_few = could_be_codes(numbers)
    are_named_so = np.array([bool(clues.names_category(name)) for name in numbers.columns], bool)
    by_values = {
        "seems to have the codes of categories": are_few & are_named_so,
        "is a rank already": (is_own_rank.mean() > 0.8) & (filled >= _FEWEST_RANKED),
        "is the same in every row": numbers.min() == numbers.max(),
        "is empty for most entities": 4 * filled < filled.max(),
    }
    names = [str(name) for name in values if fold_name(str(name)) not in map(fold_name, named)]
    spare = {name: why for why, holds in by_values.items() for name in names if holds[name]}
    for why, clue in _BY_NAME.items():
        spare |= {name: why for name in names if clue(name) or clue(labels.get(name, name))}
    spare |= {name: "is of an earlier period" for name in names if _is_earlier(name, names)}
    logarithms = _logarithms(numbers.drop(columns=list(spare)))
    spare |= {name: f'is the logarithm of "{logarithms[name]}"' for name in names if name in logarithms}
    empty = {name: "has no numbers" for name in names if not filled[name]}
    # A total stays unless two others are left, and any other unless one is.
    rest = values.shape[1] - len(spare | empty)
    return {name: why for name, why in spare.items() if rest > clues.names_summary(name)} | empty


def could_be_codes(values: pd.DataFrame) -> "pd.Series[bool]":
    """Which series have only a few digits that keep coming back, as both codes and ratings do."""
    rows = values.head(_MOST_ROWS)
    return (rows.isin(range(10)) | rows.isna()).all() & rows.nunique().between(2, rows.count() / 2)


def _logarithms(numbers: pd.DataFrame) -> dict[str, str]:
    """Each series that is the logarithm of another, to any base, with the name of that other."""
    rows = numbers.dropna().head(_MOST_ROWS)
    rows = rows.loc[:, rows.nunique() >= _FEWEST_RANKED]
    if (count := rows.shape[1]) < 2:
        return {}
    with np.errstate(all="ignore"):
        # Where there are zeros, people add 1 first.
        logs = np.log(rows + (rows.min() == 0))
        unexplained = 1 - np.corrcoef(rows, logs, rowvar=False)[:count] ** 2
    by_line, by_curve = unexplained[:, :count], unexplained[:, count:]
    # Over a narrow range a logarithm is nearly a line, so the curve must fit far better than a line does.
    fits = (by_curve < 1e-3) & (20 * by_curve < by_line - 1e-9)
    best = np.where(fits, by_curve, np.inf).argmin(axis=1)
    return {str(rows.columns[j]): str(rows.columns[k]) for j, k in enumerate(best) if fits[j, k]}


def _is_earlier(name: str, names: list[str]) -> bool:
    """Whether a name is that of another series in an earlier period, and not of the change since then."""
    stem, is_marked = clues.EARLIER.subn("", fold_name(name))
    others = (fold_name(each) for each in names if each != name)
    return (
        bool(is_marked) and not clues.names_change(name) and any(stem.strip(" ()") in each for each in others)
    )
