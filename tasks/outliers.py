"""Find outliers and likely typing errors, and treat them as the spec says."""

from dataclasses import dataclass, field

import numpy as np

from eigenrank.methods import boxplot, mahalanobis
from eigenrank.methods.arrays import Floats, Integers, fill_columns, map_threads, select_rows
from eigenrank.methods.ranks import MIN_ENTITIES
from eigenrank.schemas.errors import counted
from eigenrank.schemas.finding_kinds import Finding
from eigenrank.schemas.results import EXCLUDED
from eigenrank.schemas.spec import Acceptance
from eigenrank.tasks.history import values_in
from eigenrank.tasks.stages import NEAREST_PERIODS, Ingested
from eigenrank.tasks.tidy import is_listed
from eigenrank.tasks.worksheet import Worksheet

_COMPARED = 100


@dataclass
class _Suspects:
    """What the groups of a period have turned up, by row of the worksheet."""

    sheet: Worksheet
    acceptances: dict[int, list[Acceptance]]
    typos: list[tuple[int, int, boxplot.Typo]] = field(default_factory=list)
    outliers: list[str] = field(default_factory=list)
    _reported: set[tuple[int, int]] = field(default_factory=set)

    def accepts(self, row: int, column: int) -> bool:
        """Whether the spec confirms this value as real; if so, a finding says why, once."""
        name = self.sheet.indicators[column]
        value = self.sheet.raw[row, column]
        for entry in self.acceptances.get(row, ()):
            if entry.indicator in (None, name) and (
                entry.value is None or np.isclose(entry.value, value, 1e-6, 0)
            ):
                if (row, column) not in self._reported:
                    self._reported.add((row, column))
                    self.sheet.report(Finding.ACCEPTED, row, column, reason=entry.reason)
                return True
        return False


def screen_outliers(sheet: Worksheet, source: Ingested | None) -> None:
    suspects = _Suspects(sheet, _acceptances(sheet))
    ranked = sheet.ranked
    for group, rows in sheet.ranked_rows_by_group():
        if len(rows) >= MIN_ENTITIES:
            span = sheet.groups[group]
            values = select_rows(sheet.values[span], ranked[span])
            boxes = _screen_indicators(suspects, rows, values)
            _screen_combinations(suspects, group, rows, values, boxes)
            if sheet.spec.outliers == "winsorize":
                _winsorize(sheet, rows, values, boxes)
    _judge_typos(suspects, source)
    if sheet.spec.outliers == "fail" and suspects.outliers:
        problem = (
            f"screening found {counted(len(suspects.outliers), 'outlier')}, and the spec says outliers: fail."
        )
        raise sheet.panel.refusal(problem, suspects.outliers, "Correct them, or list them under accept.")


def _acceptances(sheet: Worksheet) -> dict[int, list[Acceptance]]:
    by_row: dict[int, list[Acceptance]] = {}
    for entry in sheet.spec.accept:
        if entry.period in (None, sheet.panel.period):
            for row in np.flatnonzero(is_listed(sheet.panel.entities, [entry.entity])).tolist():
                by_row.setdefault(row, []).append(entry)
    return by_row


def _screen_indicators(suspects: _Suspects, rows: Integers, values: Floats) -> dict[int, boxplot.Box]:
    sheet, boxes = suspects.sheet, {}
    for column, found in enumerate(map_threads(boxplot.inspect, values.T, values.size)):
        if found is None:
            continue
        boxes[column] = found.box
        suspects.typos += [(int(rows[typo.row]), column, typo) for typo in found.typos]
        for position in found.outliers.tolist():
            row = int(rows[position])
            value = values[position, column]
            sheet.outlier[row] = True
            if not suspects.accepts(row, column):
                sheet.report(
                    Finding.BOXPLOT_OUTLIER, row, column, value=value, q1=found.box.q1, q3=found.box.q3
                )
                suspects.outliers.append(f"{sheet.describe(row, column)}: {value:.10g}")
    return boxes


def _screen_combinations(
    suspects: _Suspects, group: str, rows: Integers, values: Floats, boxes: dict[int, boxplot.Box]
) -> None:
    """Only complete rows are judged: a filled-in value must not make an outlier of its entity."""
    # Among five entities or fewer, every indicator has too few values for a box.
    sheet = suspects.sheet
    columns = list(boxes)
    if not columns:
        if len(rows) < (least := mahalanobis.ROWS_PER_INDICATOR * values.shape[1]):
            sheet.findings.add(
                Finding.MAHALANOBIS_UNJUDGED, group, n=len(rows), p=values.shape[1], least=least
            )
        return
    complete = np.asarray(~np.isnan(values).any(axis=1))
    rows = rows[complete]
    values = select_rows(values, complete)
    symmetric = fill_columns(
        (len(rows), len(columns)), lambda k, out: boxes[columns[k]].symmetrize(values[:, columns[k]], out)
    )
    found = mahalanobis.find_outliers(symmetric)
    if found is None:
        least = mahalanobis.ROWS_PER_INDICATOR * len(columns)
        sheet.findings.add(Finding.MAHALANOBIS_UNJUDGED, group, n=len(rows), p=len(columns), least=least)
        return
    sheet.distance[rows], sheet.distance_limits[group] = found.distances, found.cutoff
    for row, causes in zip(rows[found.rows].tolist(), found.causes, strict=True):
        sheet.outlier[row] = True
        chief = columns[causes[0]]
        if suspects.accepts(row, chief):
            continue
        names = ", ".join(sheet.indicators[columns[cause]] for cause in causes)
        sheet.report(
            Finding.MAHALANOBIS_OUTLIER,
            row,
            chief,
            distance=sheet.distance[row],
            cutoff=found.cutoff,
            causes=names,
        )
        suspects.outliers.append(f"{sheet.describe(row)}: an unusual combination, mainly in {names}")
        if sheet.spec.outliers == "exclude":
            sheet.set_aside(np.array([row]), EXCLUDED)
            sheet.report(Finding.EXCLUDED_OUTLIER, row)


def _winsorize(sheet: Worksheet, rows: Integers, values: Floats, boxes: dict[int, boxplot.Box]) -> None:
    for column, box in boxes.items():
        fences = box.fences(boxplot.USUAL_REACH)
        outside = fences.outside(values[:, column])
        before = values[outside, column]
        after = np.clip(before, fences.low, fences.high)
        for row, value, fence in zip(rows[outside].tolist(), before.tolist(), after.tolist(), strict=True):
            sheet.report(Finding.WINSORIZED, row, column, value=value, fence=fence)
        sheet.replace(rows[outside], column, after)


def _judge_typos(suspects: _Suspects, source: Ingested | None) -> None:
    sheet = suspects.sheet
    typos = [(row, column, typo) for row, column, typo in suspects.typos if not suspects.accepts(row, column)]
    if not typos:
        return
    # Some other entities come along, to show how much a value usually changes between periods.
    rows = np.union1d(
        [row for row, _, _ in typos], np.linspace(0, len(sheet.raw) - 1, _COMPARED, dtype=np.intp)
    )
    sides = source.neighbours(sheet.panel.period) if source else ()
    periods = [period for side in sides for period in side[:NEAREST_PERIODS]]
    wanted = sheet.panel.entities.iloc[rows]
    others = np.array([values_in(source, period, wanted, sheet.spec) for period in periods if source])
    others = others.reshape(len(periods), len(rows), len(sheet.indicators))
    confirmed = []
    for row, column, typo in typos:
        own = others[:, np.searchsorted(rows, row), column]
        usual = 0.0 if np.isnan(own).all() else float(np.nanmedian(own))
        correction = typo.confirmed_by(usual)
        # Noisy values do fall to a tenth now and then.
        by_chance = correction == 10 or not typo.striking
        if correction and (not by_chance or boxplot.is_steady(sheet.raw[rows, column], others[:, :, column])):
            confirmed.append(
                f"{sheet.describe(row, column)}: {typo.value:.10g}, "
                f"but about {usual:.6g} in its other periods. Is it {typo.value * correction:.10g}?"
            )
        elif typo.striking:
            sheet.outlier[row] = sheet.suspect[row] = True
            corrected = typo.value * typo.corrections[0]
            sheet.report(Finding.SUSPECT_TYPO, row, column, value=typo.value, corrected=corrected)
    if confirmed:
        problem = f"{counted(len(confirmed), 'value looks', 'values look')} like a typing error."
        fix = (
            "Correct the data. If a value is real, list it in the spec, as in\n"
            f"accept: [{{entity: ..., indicator: ..., period: {sheet.panel.period}, reason: ...}}]"
        )
        raise sheet.panel.refusal(problem, confirmed, fix)
