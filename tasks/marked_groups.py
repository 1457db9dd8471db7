"""Judge for `init` which rows group the others, as a country does its regions, where no sum proves it."""

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.methods.summaries import MOST_IN_RUNS, Block, subtotal_rows
from eigenrank.sources.summary_names import POSSIBLY, suggestion_of
from eigenrank.sources.survey.groups import UNUSUAL
from eigenrank.spec.drafting import Survey

_FEWEST_NAMES = 6
# Marks that weigh so much in all make a row a group. Lighter ones only raise a doubt.
_SURE = 2
# Rows that lie amid their blocks are surely groups, or are doubted, if chance would do that so rarely.
_CHANCES = (1e-3, 0.2)


def find_groups(found: Survey) -> dict[str, bool]:
    """The entities that are marked as groups, and stand where groups do, each with whether that is sure."""
    if found.marks is None:
        return {}
    names, marks = found.marks["name"], found.marks.drop(columns="name")
    means = found.values.replace([np.inf, -np.inf], np.nan).groupby(level=0, sort=False).mean()
    # A run holds out what is plainly called a summary, or asks about it.
    marks = marks[(suggestion_of(names) < POSSIBLY) & means.loc[names.index].notna().any(axis="columns")]
    by_values = _weights_by_values(marks, means.loc[marks.index])
    marks = marks.drop(columns=[each for each in marks if str(each).startswith(UNUSUAL)])
    weights = _weights_in_blocks(marks, names).clip(lower=by_values)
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
    """How strongly a first or last row's values suggest that it sums up the others, or has weights."""
    block, own = Block.of(others.to_numpy(np.float64)), np.asarray(row, np.float64)
    # The rows of shares all add up to a whole, but only one of weights does.
    are_wholes = np.isin(np.round([own.sum(), *others.sum(axis="columns")], 6), (1, 100))
    if len(own) > 2 and are_wholes[0] and not are_wholes[1:].any():
        return _SURE if (own < others.min() / 2).any() else 1
    if len(own) > 2 and block.is_summed_up_by(own):
        return _SURE
    return int(len(own) > 3 and block.is_resembled_by(own))


def _weights_by_values(marks: pd.DataFrame, means: pd.DataFrame) -> "pd.Series[int]":
    """Each row's weight from summing up the block beside it: exactly in some columns, or roughly in all."""
    weights, values = np.zeros(len(marks), int), means.to_numpy(np.float64)
    if _FEWEST_NAMES <= len(marks) <= MOST_IN_RUNS:
        # Round numbers may add up by chance in one column, but hardly in two.
        for column in values.T:
            weights += subtotal_rows(column[:, None])
    for flags in marks.to_numpy().T > 0:
        for step in (1, -1):
            if 2 <= flags.sum() < len(flags) / 2 and flags[::step][0]:
                weights = np.maximum(weights, _weights_as_leaders(flags[::step], values[::step])[::step])
    return pd.Series(weights, marks.index).astype(int)


def _weights_as_leaders(flags: Flags, values: Floats) -> Integers:
    """Each row's weight, if every flagged one has the sum of the rows after it, or lies in their range."""
    rows, leaders, chance = np.flatnonzero(flags), list[int](), 1.0
    for row, block in zip(rows, np.split(values, rows[1:]), strict=True):
        known = block[:, np.isfinite(block).all(axis=0)]
        own, members = known[0], known[1:]
        if len(members) > 1:
            low, high, total = members.min(axis=0), members.max(axis=0), members.sum(axis=0)
            if not ((low <= own) & (own <= high) | np.isclose(own, total, rtol=0.002)).all():
                return np.zeros(len(flags), int)
            # Of m + 1 ordinary rows, all but the two extremes lie in the range of the others.
            chance *= (1 - 2 / len(block)) ** int(((own != low) & (own != high)).sum())
            leaders.append(int(row))
    weight = sum(chance < each for each in _CHANCES) if len(leaders) > 1 else 0
    # A flagged row with no block of its own may be a group of groups, or a city that is its own region.
    weights = flags * min(weight, 1)
    weights[leaders] = weight
    return np.asarray(weights)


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
