"""The unusual values that the spec confirms as real."""

from collections import defaultdict

import numpy as np

from eigenrank.methods.arrays import Flags, Integers
from eigenrank.schemas.finding_kinds import Finding
from eigenrank.schemas.spec import Acceptance
from eigenrank.tasks.tidy import is_listed
from eigenrank.tasks.worksheet import Worksheet


class Acceptances:
    def __init__(self, sheet: Worksheet) -> None:
        self._sheet = sheet
        self._reported: set[tuple[int, int]] = set()
        self._by_row: dict[int, list[Acceptance]] = {}
        by_name = defaultdict(list)
        for entry in sheet.spec.accept:
            if entry.period in (None, sheet.panel.period):
                by_name[entry.entity].append(entry)
        if by_name:
            rows = np.flatnonzero(is_listed(sheet.panel.entities, list(by_name)))
            names = sheet.panel.entities.iloc[rows][["entity", "entity_label"]].to_numpy()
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
        name = self._sheet.indicators[column]
        value = self._sheet.raw[row, column]
        for entry in self._by_row[row]:
            if entry.indicator in (None, name) and (
                entry.value is None or np.isclose(entry.value, value, rtol=1e-6, atol=0)
            ):
                if (row, column) not in self._reported:
                    self._reported.add((row, column))
                    self._sheet.report(Finding.ACCEPTED, np.array([row]), column, reason=entry.reason)
                return True
        return False
