"""Rows whose values are the sum or the mean of the others'."""

from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers

# Longer tables come from systems, and searching their runs of rows for subtotals would be slow.
MOST_IN_RUNS = 500
_FEWEST_ROWS = 5
# So rarely may a table of real entities have a row that matches as well.
_CHANCE = 1e-4
_RUN_CHANCE = 1e-3
_LONGEST_RUN = 60
_SHORTEST_BLOCK = 3
_POWERS = 10.0 ** np.arange(9)


def summary_rows(values: Floats) -> Flags:
    """Which rows of (n, p) values are the sum or the mean of all others, in too many digits for chance."""
    n, p = values.shape
    evidence = np.zeros(n)
    for column in values.T:
        known = np.sort(column[np.isfinite(column)])
        if len(known) < _FEWEST_ROWS or known[0] == known[-1]:
            continue
        total, mean, rounding = known.sum(), known.mean(), rounding_of(known)
        # The sum of the others is half the sum of all, and their mean is the mean of all.
        slack = rounding * np.sqrt(len(known))
        if known[0] >= 0 and known[-3] > 0 and abs(2 * known[-1] - total) <= slack:
            evidence[column == known[-1]] += min(np.log(p * 2 * slack / known[-1]), 0.0)
        is_mean = np.abs(column - mean) <= 2 * rounding
        # In evenly spread values, the middle one is the mean without being a summary.
        if is_mean.any() and not np.allclose(known - mean, mean - known[::-1], rtol=0, atol=rounding):
            is_near = np.abs(known - mean) <= max(known.std() / 4, 2 * rounding)
            crowding = is_near.mean() * 2 * rounding / max(known.std() / 4, 2 * rounding)
            if is_mean.sum() <= 1 + 3 * crowding * n:
                evidence[is_mean] += min(np.log(p * crowding), 0.0)
    return np.asarray(evidence < np.log(_CHANCE / n))


@dataclass(frozen=True)
class Block:
    """Some rows' statistics, (p,) each, against which a row that is named like a summary is held."""

    size: int
    total: Floats
    mean: Floats
    deviation: Floats
    highest: Floats

    @classmethod
    def of(cls, values: Floats) -> Block:
        known = np.ma.masked_invalid(values)
        figures = (known.sum(axis=0), known.mean(axis=0), known.std(axis=0), known.max(axis=0))
        return cls(len(values), *(np.ma.filled(each, np.nan) for each in figures))

    def is_summed_up_by(self, row: Floats) -> bool:
        """Whether the row has the sum of one of the columns, or the mean of all that it has."""
        is_sum = (np.abs(row - self.total) <= 0.002 * self.total) & (row > 1.05 * self.highest)
        distances = self._distances(row)
        return bool(is_sum.any() and self.size > 2) or bool(len(distances) > 1 and distances.max() < 0.03)

    def is_resembled_by(self, row: Floats) -> bool:
        """Whether the row is about the sum of one of the columns, or in the middle of all that it has."""
        is_about_sum = (np.abs(row - self.total) <= 0.25 * self.total) & (row > 1.5 * self.highest)
        return bool(is_about_sum.any()) or bool(self._distances(row).max(initial=0) < 0.5)

    def _distances(self, row: Floats) -> Floats:
        """How many standard deviations a row lies from the mean, in each column where that can be told."""
        known = np.isfinite(row) & (self.deviation > 0)
        return np.asarray(np.abs(row - self.mean)[known] / self.deviation[known])


def rounding_of(values: Floats) -> float:
    """Half a unit in the last decimal that most of the values are written to."""
    size = float(np.abs(values).max())
    scaled = np.outer(_POWERS, values[:: len(values) // 500 + 1])
    fits = (np.abs(scaled - np.rint(scaled)) <= 1e-13 * size * _POWERS[:, None]).mean(axis=1) > 0.75
    return max(0.5 / _POWERS[fits][0], 1e-13 * size) if fits.any() else max(1e-9 * size, 1e-300)


def subtotal_rows(values: Floats) -> Flags:
    """Which rows of (n, p) values, in the source's order, sum up the next ones or the ones before.

    Half of the columns must add up, and two at least. The others may be rates.
    """
    n, p = values.shape
    filled = np.nan_to_num(values)
    rounding = np.array([rounding_of(column) for column in filled.T])
    least = min(p, max(2, p / 2))
    for step in (1, -1):
        rows, runs = filled[::step], np.zeros(n, dtype=np.intp)
        sums = np.vstack([np.zeros(p), rows.cumsum(axis=0)])
        largest = np.abs(rows[1:])
        for length in range(2, min(n - 1, _LONGEST_RUN) + 1):
            heads, slack = rows[: n - length], rounding * np.sqrt(length + 1)
            fits = np.abs(sums[length + 1 :] - sums[1 : n - length + 1] - heads) <= slack
            largest = np.maximum(largest[:-1], np.abs(rows[length:]))
            if np.count_nonzero(fits) < least:
                continue
            # Zeros add up anywhere, and so does a repeated value beside them.
            fits &= np.abs(heads) > np.maximum(largest + slack, 4 * slack)
            # How rarely so many digits would agree by chance.
            chance = (4 * slack / np.where(fits, np.abs(heads), 4 * slack)).prod(axis=1)
            runs[: n - length][(fits.sum(axis=1) >= least) & (chance < _RUN_CHANCE / n)] = length + 1
        # A large portion may be the sum of smaller ones too, but subtotals divide up the whole table.
        if np.count_nonzero(runs) > 1 and runs.sum() > n / 2:
            return runs[::step] > 0
    return np.zeros(n, dtype=bool)


def block_totals(values: Floats) -> Flags:
    """Which rows of (n, p) values, in the source's order, sum up three or more adjacent rows elsewhere.

    A total of totals is found once those are set aside. Half of the columns must add up; the
    others may be rates.
    """
    found = np.zeros(len(values), dtype=bool)
    filled = np.nan_to_num(values)
    rounding = np.array([rounding_of(column) for column in filled.T])
    while (rest := np.flatnonzero(~found)).size > _SHORTEST_BLOCK:
        if not (totals := _sums_of_runs(filled[rest], rounding)).any():
            break
        found[rest[totals]] = True
    return found


def _sums_of_runs(rows: Floats, rounding: Floats) -> Flags:
    """The rows that agree with the sum of some run in too many digits for chance."""
    n, p = rows.shape
    starts, stops = np.triu_indices(n + 1, _SHORTEST_BLOCK)
    sums = np.vstack([np.zeros(p), rows.cumsum(axis=0)])
    found = np.zeros(n, dtype=bool)
    # A few of the columns with the most digits suggest pairs of a row and a run, which all columns then test.
    for j in np.argsort(rounding / np.maximum(np.median(np.abs(rows), axis=0), rounding))[:2]:
        order, run_sums = np.argsort(rows[:, j]), sums[stops, j] - sums[starts, j]
        slack = rounding[j] * np.sqrt(stops - starts + 1)
        first, last = (np.searchsorted(rows[order, j], run_sums + side * slack) for side in (-1, 1))
        runs = np.flatnonzero((last > first) & (last - first <= 2))
        for candidates in (order[first[runs]], order[last[runs] - 1]):
            is_outside = (candidates < starts[runs]) | (candidates >= stops[runs])
            row, start, stop = candidates[is_outside], starts[runs][is_outside], stops[runs][is_outside]
            found[row[_is_proved(rows, row, start, stop, rounding)]] = True
    return found


def _is_proved(rows: Floats, row: Integers, start: Integers, stop: Integers, rounding: Floats) -> Flags:
    """Whether each of these rows is the sum of its run, in too many digits for chance."""
    n, p = rows.shape
    sums = np.vstack([np.zeros(p), rows.cumsum(axis=0)])
    heads, slack = rows[row], rounding * np.sqrt(stop - start + 1)[:, None]
    fits = (np.abs(sums[stop] - sums[start] - heads) <= slack) & (np.abs(heads) > 4 * slack)
    chances = np.where(fits, 4 * slack / np.abs(heads).clip(4 * slack), 1)
    rarest = _RUN_CHANCE / (n**3 / 2)
    proved = (2 * fits.sum(axis=1) >= p) & (chances.prod(axis=1) < rarest)
    for k in np.flatnonzero(proved).tolist():
        # Zeros add up anywhere, and so does a repeated value among them. A repeated column is one witness.
        parts = np.abs(rows[start[k] : stop[k]])
        own = fits[k] & (np.abs(heads[k]) > parts.max(axis=0) + slack[k]) & ((parts > 0).sum(axis=0) > 2)
        witnesses = np.flatnonzero(own)[np.unique(heads[k, own], return_index=True)[1]]
        proved[k] = len(witnesses) > 1 and 2 * own.sum() >= p and chances[k, witnesses].prod() < rarest
    return np.asarray(proved)
