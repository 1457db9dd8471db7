"""Whole columns that change their unit, or change places, from one period to the next."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from eigenrank.methods.arrays import Floats, Integers

_FEWEST_ENTITIES = 3
_MOST_ENTITIES = 400
# Entities are sampled so that comparing every column with every other takes at most this many steps.
_MOST_COMPARISONS = 20_000_000
# As powers of ten: how far all entities must move, and how closely together. A shock moves them less, and
# each by its own amount.
_FAR, _FAR_SCATTER = 1.6, 0.4
_NEAR, _NEAR_SCATTER = 0.7, 0.06


class Shift(NamedTuple):
    """How p columns have moved: column j is now found at `places[j]`, times 10^`powers[j]`."""

    places: Integers
    powers: Floats


def find_shift(before: Floats, after: Floats) -> Shift:
    """How the columns have moved between two periods, from the same entities' (n, p) values with any gaps."""
    n, p = before.shape
    count = min(_MOST_ENTITIES, _MOST_COMPARISONS // p**2)
    if n > count:
        chosen = np.argsort(np.nansum(before, axis=1))[np.linspace(0, n - 1, count, dtype=np.intp)]
        before, after = before[chosen], after[chosen]
    places = _places(before, after)
    return Shift(places, _powers(before, after[:, places]))


def _medians(values: Floats) -> Floats:
    """The median of each column's finite values; NaN if they are too few."""
    is_known = np.isfinite(values)
    counts = is_known.sum(axis=0)
    ordered = np.sort(np.where(is_known, values, np.nan), axis=0)
    middles = np.take_along_axis(ordered, np.array([np.maximum(counts - 1, 0) // 2, counts // 2]), axis=0)
    return np.asarray(np.where(counts >= _FEWEST_ENTITIES, middles.mean(axis=0), np.nan))


def _places(before: Floats, after: Floats) -> Integers:
    """For each column, where its values are found in the later period.

    Columns have changed places if each of them is far more like another's earlier values than its own.
    """
    own = np.arange(before.shape[1])
    if len(before) < _FEWEST_ENTITIES:
        return own
    distances = np.array([_medians(np.abs(after - column[:, None])) for column in before.T])
    nearest = np.where(np.isnan(distances), np.inf, distances).argmin(axis=1)
    # Among few entities, a median distance is often small by chance.
    counts = np.maximum(np.isfinite(before + after).sum(axis=0), 1)
    is_moved = distances[own, nearest] * np.maximum(2.5, np.exp(6.6 / np.sqrt(counts))) < distances[own, own]
    # A column counts as moved only within a complete exchange, where another takes its place.
    while (is_moved != (closed := is_moved & is_moved[nearest] & np.isin(own, nearest[is_moved]))).any():
        is_moved = closed
    return np.where(is_moved, nearest, own)


def _powers(before: Floats, after: Floats) -> Floats:
    """For each column, the power of ten by which all entities have moved, or 0 if they have not."""
    if len(before) < _FEWEST_ENTITIES:
        return np.zeros(before.shape[1])
    with np.errstate(all="ignore"):
        moves = np.log10(np.abs(after)) - np.log10(np.abs(before))
        move = _medians(moves)
        scatter = _medians(np.abs(moves - move))
    is_far = (np.abs(move) >= _FAR) & (scatter < _FAR_SCATTER)
    is_near = (np.abs(move) >= _NEAR) & (scatter < _NEAR_SCATTER)
    # A figure that all entities share, such as a rate of interest, moves them all alike whatever it does.
    varies = np.fmax.reduce(after) > np.fmin.reduce(after)
    is_whole = np.abs(move - np.round(move)) < np.where(is_far, 0.4, 0.15)
    return np.where((is_far | is_near) & varies, np.where(is_whole, np.round(move), move), 0.0)


def against_the_majority(steps: Sequence[Shift], misfits: Callable[[int], Floats]) -> list[Shift]:
    """Each period's shift from what most periods have, given the shifts between consecutive periods.

    `misfits(j)` says how ill each period's values suit column j. Where no unit has a majority, the one that
    suits best is taken as right, or else the earliest.
    """
    p = len(steps[0].places)
    states = [Shift(np.arange(p), np.zeros(p))]
    for step in steps:
        last = states[-1]
        states.append(Shift(step.places[last.places], last.powers + step.powers[last.places]))
    usual = np.array(Counter(tuple(each.places) for each in states).most_common(1)[0][0])
    powers = np.array([each.powers for each in states])
    for j in np.flatnonzero(powers.any(axis=0)):
        column = powers[:, j]
        alike = (np.abs(column - column[:, None]) < _NEAR / 2).sum(axis=0)
        column -= column[np.lexsort((misfits(usual[j]), -alike))[0]]
        column[np.abs(column) < _NEAR / 2] = 0
    # The columns were named by their places in the first period, which may be the odd one.
    named = np.argsort(usual)
    return [Shift(each.places[named], own[named]) for each, own in zip(states, powers, strict=True)]
