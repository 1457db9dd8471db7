"""Which variables are measurements and which are states, such as on and off; and their columns in a model."""

from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.methods.series.lagging import Series

MOST_NAMED_STATES = 20
_MOST_NUMBERED_STATES = 8
# A number with few values that changes more often than this is a coarse measurement.
_MOST_SWITCHING = 0.1
_SAMPLED = 2_000
_SAME = 1e-12


@dataclass(frozen=True)
class Roles:
    """What is known of p variables before their values are looked at.

    Attributes:
        is_named: Those whose values are codes for texts.
        is_input: Those that help to predict, and never raise an alarm.
        are_stated: Whether the user has listed the variables, so that none is dropped as a running total.
    """

    is_named: Flags
    is_input: Flags
    are_stated: bool = False


@dataclass(frozen=True)
class Tags:
    """Each variable's part in a model: those that are `measured`, and the known `states` of their `owners`.

    A model's columns are the measurements, the `inputs` that are numbers, and then a 0/1 column for each
    state but its owner's first. Inputs and states help to predict the measurements, and are not predicted: a
    switch is no surprise. A constant has one state. A value as far from every known state as its variable's
    (p,) `reach` is new, which raises an alarm unless that variable is among the inputs.
    """

    measured: Integers
    owners: Integers
    states: Floats
    reach: Floats
    inputs: Integers

    @classmethod
    def of(cls, training: Series, step: float, roles: Roles) -> Tags:
        """Tell the measurements from the states, in rows of normal running."""
        values, named = training.values, roles.is_named
        sample = values[:: len(values) // _SAMPLED + 1]
        is_few = (np.diff(np.sort(sample, axis=0), axis=0) > 0).sum(axis=0) < _MOST_NUMBERED_STATES
        lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
        size = _SAME * np.maximum(np.abs(lowest), np.abs(highest)) + 1e-100
        numbers, owners, states = [], [], []
        for j in np.flatnonzero(_mostly_present(training, step)).tolist():
            if highest[j] - lowest[j] <= size[j]:
                found = lowest[j : j + 1]
            else:
                found = _states(values[:, j], bool(named[j])) if named[j] or is_few[j] else lowest[:0]
            owners += [j] * len(found)
            states += found.tolist()
            if len(found) or named[j]:
                continue
            # The sample rules most variables out quickly.
            if roles.are_stated or not (is_counter(sample[:, j]) and is_counter(values[:, j])):
                numbers.append(j)
        reach = np.where(named, 0.5, np.maximum(highest - lowest, 2 * size))
        inputs = np.intersect1d(np.flatnonzero(roles.is_input), [*numbers, *owners]).astype(np.intp)
        measured = np.setdiff1d(numbers, inputs).astype(np.intp)
        return cls(measured, np.array(owners, np.intp), np.array(states), reach, inputs)

    @property
    def numbers(self) -> Integers:
        """The variables that enter a model as they are: the measurements, then such inputs."""
        return np.concatenate([self.measured, np.setdiff1d(self.inputs, self.owners)])

    @property
    def variables(self) -> Integers:
        """The variable behind each of a model's columns."""
        return np.concatenate([self.numbers, self.owners[1:][np.diff(self.owners) == 0]])

    def only(self, kept: Integers) -> Tags:
        """The tags for a table that has only the `kept` variables, in order. Every measurement is kept."""
        stays = np.isin(self.owners, kept)
        measured, owners = np.searchsorted(kept, self.measured), np.searchsorted(kept, self.owners[stays])
        return Tags(
            measured,
            owners,
            self.states[stays],
            self.reach[kept],
            np.searchsorted(kept, np.intersect1d(self.inputs, kept)),
        )

    def columns(self, values: Floats) -> Floats:
        """A model's columns. A number near the known states, such as a new setpoint, is interpolated."""
        if len(self.measured) == values.shape[1]:
            return values
        from scipy.interpolate import make_interp_spline

        columns = [values[:, self.numbers]]
        for j in np.unique(self.owners).tolist():
            known = self.states[self.owners == j]
            if len(known) > 1:
                interpolate = make_interp_spline(known, np.eye(len(known))[:, 1:], k=1)
                weights = interpolate(np.nan_to_num(values[:, j]))
                columns.append(np.where(self._is_known(values[:, j], j)[:, None], weights, np.nan))
        return np.ascontiguousarray(np.hstack(columns))

    def new_states(self, values: Floats) -> dict[int, Flags]:
        """The rows in which a variable is in a state that training never had, if it has any."""
        found = {
            j: ~self._is_known(values[:, j], j) & ~np.isnan(values[:, j])
            for j in np.setdiff1d(self.owners, self.inputs).tolist()
        }
        return {j: rows for j, rows in found.items() if rows.any()}

    def _is_known(self, column: Floats, j: int) -> Flags:
        known = self.states[self.owners == j]
        nearest = np.searchsorted((known[1:] + known[:-1]) / 2, column)
        return np.asarray(np.abs(column - known[nearest]) < self.reach[j])


def is_counter(column: Floats) -> bool:
    """Whether a column only ever rises, as a running total does, and so has no normal level."""
    steps = np.diff(column[~np.isnan(column)])
    return bool((steps >= 0).all() and (steps > 0).sum() >= _MOST_NUMBERED_STATES)


def _states(column: Floats, is_named: bool) -> Floats:
    """A variable's sorted states; none for a measurement, or for a text that only names batches or days."""
    known = column[~np.isnan(column)]
    distinct, switches = np.unique(known), np.count_nonzero(np.diff(known))
    if is_named:
        is_state = len(distinct) <= MOST_NAMED_STATES and (len(distinct) == 2 or switches >= len(distinct))
    else:
        is_state = distinct.tolist() == [0, 1] or (
            len(distinct) <= _MOST_NUMBERED_STATES and switches < _MOST_SWITCHING * len(known)
        )
    return distinct if is_state else distinct[:0]


def _mostly_present(training: Series, step: float) -> Flags:
    """The variables that leave half of the rows complete. Those with the most gaps go first."""
    kept = np.ones(training.values.shape[1], dtype=bool)
    gappy = np.flatnonzero(np.isnan(training.values.sum(axis=0)))
    empty = np.isnan(training.values[:, gappy])
    has_any = np.isfinite(training.values).any(axis=1) if len(gappy) == len(kept) else slice(None)
    long_gaps = np.isnan(Series(training.times, training.values[:, gappy]).filled(step, True))[has_any]
    incomplete = np.zeros(len(long_gaps), dtype=bool)
    for k in np.argsort(long_gaps.sum(axis=0), kind="stable"):
        half = len(incomplete) / 2
        kept[gappy[k]] = empty[has_any, k].sum() < half and (incomplete | long_gaps[:, k]).sum() <= half
        incomplete |= long_gaps[:, k] & kept[gappy[k]]
    return kept
