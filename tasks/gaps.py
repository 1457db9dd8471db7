"""Missing values: refuse them, fill them, or leave their entities unranked."""

from itertools import compress

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Integers
from eigenrank.schemas.errors import counted, listed
from eigenrank.schemas.finding_kinds import Finding
from eigenrank.schemas.grid import KEYS
from eigenrank.schemas.results import INCOMPLETE
from eigenrank.schemas.words import Words
from eigenrank.tasks.worksheet import Worksheet

_EARLIER = Words("its value in {period}", "其 {period} 的数值")
_AVERAGES = {"mean": Words("mean", "均值"), "median": Words("median", "中位数")}
_OTHERS = Words("the {average} of the others", "其他对象的{average}")
_PEERS = Words("the {average} of the others with the same {by}", "{by} 相同的其他对象的{average}")


def settle_gaps(sheet: Worksheet) -> None:
    """Deal with every gap but those that an average will fill once outliers are out of the way."""
    rows = _ranked_rows_with_gaps(sheet)
    if not len(rows):
        return
    method = sheet.spec.missing.method
    gaps = np.isnan(sheet.raw[rows])
    if method == "fail":
        details = (sheet.describe(rows[row], column) for row, column in np.argwhere(gaps))
        fix = "Fill them in, or choose another treatment under missing."
        raise sheet.panel.refusal(
            f"{counted(gaps.sum(), 'value is', 'values are')} missing.", details, fix, gaps.sum()
        )
    # A filled-in value cannot pass a gate, and an entity made only of such values would be invented.
    gated = [indicator.gate is not None for indicator in sheet.spec.indicators.values()]
    _leave_unranked(sheet, rows[gaps.all(axis=1) | gaps[:, gated].any(axis=1)])
    if method == "previous":
        _carry_forward(sheet)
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
    origin = (_PEERS if missing.by else _OTHERS).filled(average=_AVERAGES[missing.method], by=missing.by)
    sheet.report(Finding.IMPUTED, ranked[rows], columns, value=averages[rows, columns], origin=origin)


def _carry_forward(sheet: Worksheet) -> None:
    """Use each entity's latest earlier values, provided that they fill all of its gaps."""
    located = sheet.panel.entities.assign(row=np.arange(len(sheet.raw))).merge(
        sheet.panel.carried, on=list(KEYS)
    )
    rows = located["row"].to_numpy()
    columns = pd.Index(sheet.indicators).get_indexer(pd.Index(located["indicator"]))
    filled = np.bincount(rows, minlength=len(sheet.raw)) == np.isnan(sheet.raw).sum(axis=1)
    used = (filled & sheet.ranked)[rows]
    values = located["value"].to_numpy()
    sheet.replace(rows[used], columns[used], values[used])
    for period in located["from_period"].unique():
        own = used & (located["from_period"] == period).to_numpy()
        sheet.report(
            Finding.IMPUTED, rows[own], columns[own], value=values[own], origin=_EARLIER.filled(period=period)
        )


def _ranked_rows_with_gaps(sheet: Worksheet) -> Integers:
    return np.flatnonzero(sheet.has_gaps & sheet.ranked)


def _leave_unranked(sheet: Worksheet, rows: Integers) -> None:
    sheet.set_aside(rows, INCOMPLETE)
    gaps = np.isnan(sheet.values[rows])
    lacking = [listed(list(compress(sheet.indicators, each))) for each in gaps.tolist()]
    sheet.report(Finding.INCOMPLETE, rows, gaps.argmax(axis=1), lacking=lacking)
