"""Look over a stretch that is about to be fitted, and say what is wrong with it."""

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, counted, listed
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.methods.arrays import Flags
from eigenrank.methods.series import plant_checks
from eigenrank.methods.series.lag_choice import LagEvidence
from eigenrank.methods.series.lagging import Series
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.series import AUTOCORRELATIONS, LAG_CHOICE
from eigenrank.sources.times import SECOND, Clock
from eigenrank.spec.series import MAX_LAGGED_COLUMNS, MAX_VARIABLES
from eigenrank.tasks.series.timeline import Timeline

LEAST_ROWS = 30


def check_length(rows: int, timeline: Timeline) -> None:
    if rows < LEAST_ROWS:
        raise InputError(
            f"{timeline.origin}: a model cannot be fitted on {counted(rows, 'row')}. "
            f"Use a stretch of {LEAST_ROWS} or more."
        )


def check_labels(labelled: Flags) -> None:
    if (~labelled).sum() < LEAST_ROWS:
        raise InputError(
            f"The labels leave {counted(int((~labelled).sum()), 'normal row')} to train on. "
            "In them, 0 or an empty cell means normal."
        )


def check_width(p: int, lags: int) -> None:
    if p > MAX_VARIABLES:
        raise InputError(
            f"There are {p:,} variables, and the limit is {MAX_VARIABLES:,}. Name fewer under variables."
        )
    if p * (lags + 1) > MAX_LAGGED_COLUMNS:
        raise InputError(
            f"{p:,} variables with {counted(lags, 'lag')} make {p * (lags + 1):,} lagged columns, "
            f"and the limit is {MAX_LAGGED_COLUMNS:,}. Use fewer of either."
        )


def report_sampling(series: Series, step: float, clock: Clock, findings: Findings) -> None:
    uneven = float((np.abs(np.diff(series.times) - step) > step / 2).mean())
    breaks = int(series.breaks(step).sum())
    if uneven > 0.1 or breaks:
        shown = f"{step / SECOND:.6g}{'' if clock.is_numeric else ' s'}"
        findings.add(SeriesFinding.UNEVEN, share=uneven, step=shown, breaks=breaks)


def report_stuck(
    series: Series, names: list[str], seldom_repeats: Flags, clock: Clock, findings: Findings
) -> None:
    for column, row, count in plant_checks.stuck_stretches(series.values, seldom_repeats):
        findings.add(
            SeriesFinding.STUCK,
            indicator=names[column],
            value=series.values[row, column],
            count=count,
            first=clock.show(series.times[row]),
        )


def placeholder_rows(series: Series, names: list[str], findings: Findings) -> Flags:
    """Flag the rows that have a placeholder such as −999 for a reading, and add a finding for each."""
    flagged = np.zeros(len(series.times), dtype=bool)
    for column, value in plant_checks.placeholders(series.values):
        found = series.values[:, column] == value
        findings.add(SeriesFinding.PLACEHOLDER, indicator=names[column], value=value, count=int(found.sum()))
        flagged |= found
    return flagged


def report_faults(normal: Series, names: list[str], clock: Clock, findings: Findings) -> None:
    """Add a finding if some rows look like a fault. The user has called them normal, so they are fitted."""
    # With fewer rows, a twentieth of them is too short to have a level.
    if len(normal.times) < 100:
        return
    faulty, culprits = plant_checks.find_faults(*plant_checks.thinned(normal.values), len(normal.times))
    if faulty.any() and faulty.mean() <= 0.5:
        first, last = map(clock.show, normal.times[faulty][[0, -1]])
        culpable = listed([name for name, guilty in zip(names, culprits, strict=True) if guilty])
        findings.add(
            SeriesFinding.TRAINING_FAULT, count=int(faulty.sum()), first=first, last=last, names=culpable
        )


def report_lags(evidence: LagEvidence, lags: int, findings: Findings) -> None:
    if len(evidence.bic) > 1:
        findings.add(
            SeriesFinding.LAGS,
            lags=lags,
            bic=evidence.bic.argmin(),
            aic=evidence.aic.argmin(),
            most=len(evidence.bic) - 1,
        )
    else:
        findings.add(SeriesFinding.LAGS_UNTRIED, lags=lags)


def evidence_tables(
    evidence: LagEvidence, names: list[str], lags: int, version: int, errors: dict[int, tuple[float, float]]
) -> dict[str, pd.DataFrame]:
    """The rows of `lag_choice` and `autocorrelations`. `errors` has the false and missed alarms, by lags."""
    criteria = zip(evidence.significant, evidence.aic, evidence.bic, strict=True)
    charted = len(evidence.acf)
    return {
        LAG_CHOICE.name: LAG_CHOICE.from_rows(
            (version, k, *each, *errors.get(k, (None, None)), k == lags) for k, each in enumerate(criteria)
        ),
        AUTOCORRELATIONS.name: AUTOCORRELATIONS.frame(
            model_version=version,
            variable=names * charted,
            lag=np.repeat(np.arange(1, charted + 1), len(names)),
            acf=evidence.acf.ravel(),
            pacf=evidence.pacf.ravel(),
            band=evidence.band,
        ),
    }
