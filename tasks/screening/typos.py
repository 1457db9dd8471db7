"""Judge the values that look like a slipped decimal by what their entity reported in other periods."""

from typing import NamedTuple

import numpy as np

from eigenrank.messages.errors import counted
from eigenrank.messages.findings import Finding
from eigenrank.methods.arrays import Floats, Integers
from eigenrank.methods.typos import Typo, is_steady
from eigenrank.tasks.screening.state import ScreeningState
from eigenrank.tasks.stages import Ingested
from eigenrank.tasks.validation.other_periods import values_in

# So many other entities show how much a value usually changes between periods.
_COMPARED = 100


class Suspect(NamedTuple):
    row: int
    column: int
    typo: Typo


def judge_typos(state: ScreeningState, suspects: list[Suspect], source: Ingested | None) -> None:
    """Stop the period for a typo that other periods confirm, and report one that is merely striking."""
    if not suspects:
        return
    compared = np.linspace(0, len(state.raw) - 1, _COMPARED, dtype=np.intp)
    rows = np.union1d([suspect.row for suspect in suspects], compared)
    others = _nearest_periods(state, rows, source)
    confirmed = []
    for row, column, typo in suspects:
        own = others[:, np.searchsorted(rows, row), column]
        if typo.is_usual(own):
            continue
        usual = 0.0 if np.isnan(own).all() else float(np.nanmedian(own))
        correction = typo.confirmed_by(usual)
        # Noisy values do leap, or fall to a tenth, now and then.
        by_chance = correction == 10 or not typo.striking
        if correction and (not by_chance or is_steady(state.raw[rows, column], others[:, :, column])):
            confirmed.append(
                f"{state.describe(row, column)}: {typo.value:.10g}, "
                f"but about {usual:.6g} in its other periods. Is it {typo.value * correction:.10g}?"
            )
        elif typo.striking:
            state.outlier[row] = state.suspect[row] = True
            corrected = typo.value * typo.corrections[0]
            state.report(Finding.SUSPECT_TYPO, np.array([row]), column, value=typo.value, corrected=corrected)
    if confirmed:
        problem = f"{counted(len(confirmed), 'value looks', 'values look')} like a typing error."
        fix = (
            "Correct the data. If a value is real, list it in the spec, as in\n"
            f"accept: [{{entity: ..., indicator: ..., period: {state.panel.period}, reason: ...}}]"
        )
        raise state.panel.refusal(problem, confirmed, fix)


def _nearest_periods(state: ScreeningState, rows: Integers, source: Ingested | None) -> Floats:
    """(periods, rows, indicators) values."""
    if not source:
        return np.empty((0, len(rows), len(state.indicators)))
    wanted = state.panel.entities.iloc[rows]
    found = [values_in(source, period, wanted, state.spec) for period in source.nearest(state.panel.period)]
    return np.reshape(found, (len(found), len(rows), len(state.indicators)))
