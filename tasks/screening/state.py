"""The state that the parts of screening work on together."""

from collections.abc import Iterator

import numpy as np

from eigenrank.messages.findings import Finding
from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.results import RANKED, STATUSES
from eigenrank.schemas.text import to_arrow
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.matrices import group_slices, to_matrix
from eigenrank.tasks.preparation.entities import display_names
from eigenrank.tasks.stages import Panel


class ScreeningState:
    """A period's values as treated so far, each entity's status so far, and what has been found."""

    def __init__(self, panel: Panel, spec: Spec) -> None:
        self.panel, self.spec = panel, spec
        self.indicators = list(spec.indicators)
        self.raw = self.values = to_matrix(panel.values, self.indicators)
        self.status = np.full(len(self.raw), STATUSES.index(RANKED), dtype=np.int8)
        self.outlier = np.zeros(len(self.raw), dtype=bool)
        self.suspect = np.zeros(len(self.raw), dtype=bool)
        self.treated = np.zeros(len(self.raw), dtype=bool)
        self.has_gaps: Flags = np.isnan(self.raw @ np.ones(len(self.indicators)))
        self.distance = np.full(len(self.raw), np.nan)
        self.distance_limits: dict[str, float] = {}
        self.groups = group_slices(panel.entities)
        self.findings = Findings(spec)
        self._group_names = np.array(list(self.groups), dtype=object)
        self._group_ends = [rows.stop for rows in self.groups.values()]
        self._ids = to_arrow(panel.entities["entity"]).combine_chunks()

    @property
    def ranked(self) -> Flags:
        ranked: Flags = self.status == STATUSES.index(RANKED)
        return ranked

    def set_aside(self, rows: Integers | slice, status: str) -> None:
        """Give a status to those of the rows that are still ranked: the first reason stands."""
        current = self.status[rows]
        self.status[rows] = np.where(current == STATUSES.index(RANKED), STATUSES.index(status), current)

    def replace(self, rows: Integers, columns: Integers | int, values: Floats) -> None:
        """Put treated values in these cells. The values in `raw` stay as they were."""
        if self.values is self.raw:
            self.values = self.raw.copy(order="F")
        self.values[rows, columns] = values
        self.treated[rows] = True
        mended = np.unique(rows[self.has_gaps[rows]])
        self.has_gaps[mended] = np.isnan(self.values[mended]).any(axis=1)

    def report(
        self, finding: Finding, rows: Integers, columns: Integers | int | None = None, **figures: object
    ) -> None:
        """Add a finding for each row. A figure that is an array or a list has a value for each row."""
        if not len(rows):
            return
        names = "" if columns is None else np.array(self.indicators, dtype=object)[columns]
        figures = {
            name: figure.tolist() if isinstance(figure, np.ndarray) else figure
            for name, figure in {"indicator": names, **figures}.items()
        }
        groups = self._group_names[np.searchsorted(self._group_ends, rows, "right")].tolist()
        ids = self._ids.take(rows).to_pylist()
        figures["shown"] = display_names(self.panel.entities, rows) if self.spec.entity.label else None
        self.findings.add(finding, groups, ids, **figures)  # type: ignore[arg-type]

    def describe(self, row: int, column: int | None = None) -> str:
        """An entity, or one of its cells, as an error message names it."""
        entity = f'{self.spec.entity.id} "{self._ids[row].as_py()}"'
        return entity if column is None else f"{entity}, {self.indicators[column]}"

    def ranked_rows_by_group(self) -> Iterator[tuple[str, Integers]]:
        ranked = self.ranked
        for group, rows in self.groups.items():
            yield group, rows.start + np.flatnonzero(ranked[rows])
