"""Missing values: refuse them, fill them, or leave their entities unranked."""

from itertools import compress

import numpy as np
import pandas as pd

from eigenrank.messages.errors import counted
from eigenrank.messages.findings import (
    AVERAGE_OF_OTHERS,
    AVERAGE_OF_PEERS,
    AVERAGES,
    EARLIER_VALUE,
    INTERPOLATED,
    Finding,
)
from eigenrank.methods.arrays import Integers
from eigenrank.schemas.results import INCOMPLETE, KEYS
from eigenrank.sources.averages import peer_averages
from eigenrank.tasks.screening.state import ScreeningState


def settle_gaps(state: ScreeningState) -> None:
    """Refuse gaps, fill them from other periods, or leave their entities unranked, as the spec says.

    Gaps that an average will fill wait for `fill_averages`, which comes after outliers are treated.
    """
    rows = _ranked_rows_with_gaps(state)
    if not len(rows):
        return
    method = state.spec.missing.method
    gaps = np.isnan(state.raw[rows])
    if method == "fail":
        details = (state.describe(rows[row], column) for row, column in np.argwhere(gaps).tolist())
        count = int(gaps.sum())
        fix = "Fill them in, or choose another treatment under missing."
        raise state.panel.refusal(f"{counted(count, 'value is', 'values are')} missing.", details, fix, count)
    # A filled-in value cannot pass a gate, and an entity made only of such values would be invented.
    gated = [indicator.gate is not None for indicator in state.spec.indicators.values()]
    _leave_unranked(state, rows[gaps.all(axis=1) | gaps[:, gated].any(axis=1)])
    if method in ("previous", "interpolate"):
        _carry_forward(state)
    if method not in ("mean", "median"):
        _leave_unranked(state, _ranked_rows_with_gaps(state))


def fill_averages(state: ScreeningState) -> None:
    """Fill the remaining gaps from the ranked entities of the same group and `missing.by`."""
    missing = state.spec.missing
    if missing.method not in ("mean", "median") or not len(_ranked_rows_with_gaps(state)):
        return
    ranked = np.flatnonzero(state.ranked)
    entities = state.panel.entities.iloc[ranked].reset_index(drop=True)
    values = state.values[ranked]
    averages = peer_averages(values, [entities["group_name"], entities["peers"]], missing.method)
    gaps = np.isnan(values)
    unfillable = (gaps & np.isnan(averages)).any(axis=1)
    _leave_unranked(state, ranked[unfillable])
    rows, columns = np.nonzero(gaps & ~unfillable[:, None])
    state.replace(ranked[rows], columns, averages[rows, columns])
    origin = (AVERAGE_OF_PEERS if missing.by else AVERAGE_OF_OTHERS).filled(
        average=AVERAGES[missing.method], by=missing.by
    )
    state.report(Finding.IMPUTED, ranked[rows], columns, value=averages[rows, columns], origin=origin)


def _carry_forward(state: ScreeningState) -> None:
    """Use the values from each entity's other periods, provided that they fill all of its gaps."""
    located = state.panel.entities.assign(row=np.arange(len(state.raw))).merge(
        state.panel.carried, on=list(KEYS)
    )
    rows = located["row"].to_numpy()
    columns = pd.Index(state.indicators).get_indexer(pd.Index(located["indicator"]))
    filled = np.bincount(rows, minlength=len(state.raw)) == np.isnan(state.raw).sum(axis=1)
    used = (filled & state.ranked)[rows]
    values = located["value"].to_numpy()
    state.replace(rows[used], columns[used], values[used])
    for (first, last), own in located[used].fillna({"to_period": ""}).groupby(["from_period", "to_period"]):
        origin = (INTERPOLATED if last else EARLIER_VALUE).filled(period=first, later=last)
        state.report(
            Finding.IMPUTED, rows[own.index], columns[own.index], value=values[own.index], origin=origin
        )


def _ranked_rows_with_gaps(state: ScreeningState) -> Integers:
    return np.flatnonzero(state.has_gaps & state.ranked)


def _leave_unranked(state: ScreeningState, rows: Integers) -> None:
    state.set_aside(rows, INCOMPLETE)
    gaps = np.isnan(state.values[rows])
    lacking = [state.findings.listed(compress(state.indicators, each)) for each in gaps.tolist()]
    finding = Finding.INCOMPLETE if state.spec.missing.method == "exclude" else Finding.UNFILLED
    state.report(finding, rows, gaps.argmax(axis=1), lacking=lacking)
