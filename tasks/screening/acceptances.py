"""The unusual values that the spec confirms as real."""

import numpy as np

from eigenrank.messages.findings import Finding
from eigenrank.methods.arrays import Flags, Integers
from eigenrank.tasks.preparation.entities import ids_and_labels, is_listed
from eigenrank.tasks.screening.state import ScreeningState


class Acceptances:
    """Matches one period's outliers with the spec's entries under `accept`."""

    def __init__(self, state: ScreeningState) -> None:
        self._state = state
        self._reported: set[tuple[int, int]] = set()
        accept, entities = state.spec.accept, state.panel.entities
        self._may_be_accepted = is_listed(entities, [entry.entity for entry in accept if entry.entity])
        if numbers := [entry.value for entry in accept if not entry.entity and entry.value is not None]:
            self._may_be_accepted = self._may_be_accepted | np.isin(state.raw, numbers).any(axis=1)

    def doubted(self, rows: Integers, columns: Integers | int) -> Flags:
        """Which of these cells the spec does not accept. Each accepted cell is reported once."""
        doubted = np.ones(len(rows), dtype=bool)
        columns = np.broadcast_to(columns, len(rows))
        for cell in np.flatnonzero(self._may_be_accepted[rows]):
            doubted[cell] = not self._accepts(int(rows[cell]), int(columns[cell]))
        return doubted

    def _accepts(self, row: int, column: int) -> bool:
        name = self._state.indicators[column]
        value = self._state.raw[row, column]
        (names,) = ids_and_labels(self._state.panel.entities, [row]).items()
        for entry in self._state.spec.accept:
            if entry.covers(self._state.panel.period, names, [name], value):
                if (row, column) not in self._reported:
                    self._reported.add((row, column))
                    self._state.report(Finding.ACCEPTED, np.array([row]), column, reason=entry.reason)
                return True
        return False
