"""Judge for `init` which rows group the others, as a country does its regions, where no sum proves it."""

import numpy as np
import pandas as pd

from eigenrank.methods.summaries import Block
from eigenrank.sources.summary_names import POSSIBLY, suggestion_of
from eigenrank.spec.drafting import Survey

_FEWEST_NAMES = 6
# Marks that weigh so much in all make a row a group. Lighter ones only raise a doubt.
_SURE = 2


def find_groups(found: Survey) -> dict[str, bool]:
    """The entities that are marked as groups, and stand where groups do, each with whether that is sure."""
    if found.marks is None:
        return {}
    names, marks = found.marks["name"], found.marks.drop(columns="name")
    means = found.values.replace([np.inf, -np.inf], np.nan).groupby(level=0, sort=False).mean()
    # A run holds out what is plainly called a summary, or asks about it.
    marks = marks[(suggestion_of(names) < POSSIBLY) & means.loc[names.index].notna().any(axis="columns")]
    weights = _weights_in_blocks(marks, names)
    for end in (0, -1):
        while len(marks) >= _FEWEST_NAMES:
            row, others = marks.index[end], marks.drop(marks.index[end])
            # A mark that many have says nothing, and North alone may well be a branch.
            weight = marks.loc[row, (others > 0).mean() <= 0.1].drop("compass", errors="ignore").sum()
            weight += _weight_of_values(means.loc[row], means.loc[others.index])
            weights[row] = max(weights[row], weight)
            if weight < _SURE:
                break
            # A table has one whole country at most.
            marks = others.assign(country=0) if marks.loc[row, "country"] else others
            weights = weights.combine(_weights_in_blocks(marks, names), max, fill_value=0)
    # A group may be called like one of its members, and only its id then tells them apart.
    names = names.mask(names.duplicated(keep=False), names.index.to_series())
    marked = names[names.index.isin(weights.index[weights > 0])]
    return dict(zip(marked, (weights[marked.index] >= _SURE).tolist(), strict=True))


def _weight_of_values(row: "pd.Series[float]", others: pd.DataFrame) -> int:
    """How strongly a first or last row's values suggest that it sums up the others."""
    block, own = Block.of(others.to_numpy(np.float64)), np.asarray(row, np.float64)
    if len(own) > 2 and block.is_summed_up_by(own):
        return _SURE
    return int(len(own) > 3 and block.is_resembled_by(own))


def _weights_in_blocks(marks: pd.DataFrame, names: "pd.Series[str]") -> "pd.Series[int]":
    """Each row's weight from the marks that several rows have, and that divide the table as groups do."""
    is_alphabetical = names[marks.index].is_monotonic_increasing
    telling = [each for each in marks if each != "country" and _stand_as_groups(marks[each] > 0)]
    return marks[[] if is_alphabetical else telling].sum(axis="columns").astype(int)


def _stand_as_groups(flags: "pd.Series[bool]") -> bool:
    """Whether a few flagged rows stand together at one end, or each lead or follow a block of others."""
    rows = np.flatnonzero(flags)
    if not 2 <= len(rows) <= len(flags) / 3 or not (flags.iloc[0] or flags.iloc[-1]):
        return False
    # One row that is not flagged may come between them, and a group of groups may come before its first.
    return bool(np.ptp(rows) <= len(rows) or 3 * (np.diff(rows) <= 2).sum() < len(rows))
