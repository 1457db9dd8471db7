"""Missing values: refuse them, fill them, or leave their entities unranked."""

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Integers
from eigenrank.schemas.errors import counted, listed
from eigenrank.schemas.findings import Finding
from eigenrank.schemas.results import INCOMPLETE
from eigenrank.tasks.history import neighbours, values_in
from eigenrank.tasks.stages import Ingested
from eigenrank.tasks.worksheet import Worksheet


def settle_gaps(sheet: Worksheet, source: Ingested | None) -> None:
    """Deal with every gap but those that an average will fill once outliers are out of the way."""
    rows = _ranked_rows_with_gaps(sheet)
    if not len(rows):
        return
    method, gaps = sheet.spec.missing.method, np.isnan(sheet.raw[rows])
    if method == "fail":
        details = (sheet.describe(rows[row], column) for row, column in np.argwhere(gaps))
        fix = "Fill them in, or choose another treatment under missing."
        raise sheet.panel.refusal(
            f"{counted(gaps.sum(), 'value is', 'values are')} missing.", details, fix, gaps.sum()
        )
    # A filled-in value cannot pass a gate, and an entity made only of such values would be invented.
    gated = [indicator.gate is not None for indicator in sheet.spec.indicators.values()]
    _leave_unranked(sheet, rows[gaps.all(axis=1) | gaps[:, gated].any(axis=1)])
    if method == "previous" and source:
        _carry_forward(sheet, source)
    if method not in ("mean", "median"):
        _leave_unranked(sheet, _ranked_rows_with_gaps(sheet))


def fill_averages(sheet: Worksheet) -> None:
    """Fill the remaining gaps from the ranked entities of the same group and `missing.by`."""
    missing = sheet.spec.missing
    if missing.method not in ("mean", "median") or not len(_ranked_rows_with_gaps(sheet)):
        return
    ranked = np.flatnonzero(sheet.ranked)
    entities = sheet.panel.entities.iloc[ranked].reset_index(drop=True)
    values = pd.DataFrame(sheet.values[ranked])
    averages = (
        values.groupby([entities["group_name"], entities["peers"]]).transform(missing.method).to_numpy()
    )
    gaps = values.isna().to_numpy()
    unfillable = (gaps & np.isnan(averages)).any(axis=1)
    _leave_unranked(sheet, ranked[unfillable])
    rows, columns = np.nonzero(gaps & ~unfillable[:, None])
    sheet.replace(ranked[rows], columns, averages[rows, columns])
    origin = f"the {missing.method} of the others" + (f" with the same {missing.by}" if missing.by else "")
    for row, column in zip(ranked[rows].tolist(), columns.tolist(), strict=True):
        sheet.report(Finding.IMPUTED, row, column, value=sheet.values[row, column], origin=origin)


def _carry_forward(sheet: Worksheet, source: Ingested) -> None:
    """Use each entity's latest earlier values, provided that they fill all of its gaps."""
    rows = _ranked_rows_with_gaps(sheet)
    values, earlier = sheet.values[rows], neighbours(source, sheet.panel.period)[0]
    taken_from = np.full(values.shape, -1)
    for age, period in enumerate(earlier):
        if not np.isnan(values).any():
            break
        past = values_in(source, period, sheet.panel.entities.iloc[rows], sheet.spec)
        filled = np.isnan(values) & ~np.isnan(past)
        values[filled], taken_from[filled] = past[filled], age
    taken_from[np.isnan(values).any(axis=1)] = -1
    cells = np.nonzero(taken_from >= 0)
    sheet.replace(rows[cells[0]], cells[1], values[cells])
    for row, column in zip(*cells, strict=True):
        origin = f"its value in {earlier[taken_from[row, column]]}"
        sheet.report(Finding.IMPUTED, rows[row], column, value=values[row, column], origin=origin)


def _ranked_rows_with_gaps(sheet: Worksheet) -> Integers:
    return np.flatnonzero(np.isnan(sheet.values).any(axis=1) & sheet.ranked)


def _leave_unranked(sheet: Worksheet, rows: Integers) -> None:
    sheet.set_aside(rows, INCOMPLETE)
    for row, gaps in zip(rows.tolist(), np.isnan(sheet.values[rows]).tolist(), strict=True):
        lacking = [name for name, gap in zip(sheet.indicators, gaps, strict=True) if gap]
        sheet.report(Finding.INCOMPLETE, row, gaps.index(True), lacking=listed(lacking))
