"""The unusual values that the spec confirms as real."""

from collections import defaultdict

import numpy as np

from eigenrank.messages.findings import Finding
from eigenrank.methods.arrays import Flags, Integers
from eigenrank.spec.evaluation import Acceptance
from eigenrank.tasks.screening.state import ScreeningState
from eigenrank.tasks.validation.entities import is_listed


class Acceptances:
    """The entries under `accept` in one period, by the row of their entity."""

    def __init__(self, state: ScreeningState) -> None:
        self._state = state
        self._reported: set[tuple[int, int]] = set()
        self._by_row: dict[int, list[Acceptance]] = {}
        by_name = defaultdict(list)
        for entry in state.spec.accept:
            by_name[entry.entity].append(entry)
        if by_name:
            rows = np.flatnonzero(is_listed(state.panel.entities, list(by_name)))
            names = state.panel.entities.iloc[rows][["entity", "entity_label"]].to_numpy()
            for row, (entity, label) in zip(rows.tolist(), names, strict=True):
                self._by_row[row] = by_name[entity] + by_name[label]

    def doubted(self, rows: Integers, columns: Integers | int) -> Flags:
        """Which of these cells are not accepted. For one that is, a finding says why, once."""
        doubted = np.ones(len(rows), dtype=bool)
        if self._by_row:
            columns = np.broadcast_to(columns, len(rows))
            for cell in np.flatnonzero(np.isin(rows, list(self._by_row))):
                doubted[cell] = not self._accepts(int(rows[cell]), int(columns[cell]))
        return doubted

    def _accepts(self, row: int, column: int) -> bool:
        name = self._state.indicators[column]
        value = self._state.raw[row, column]
        for entry in self._by_row[row]:
            if entry.covers(self._state.panel.period, name, value):
                if (row, column) not in self._reported:
                    self._reported.add((row, column))
                    self._state.report(Finding.ACCEPTED, np.array([row]), column, reason=entry.reason)
                return True
        return False
