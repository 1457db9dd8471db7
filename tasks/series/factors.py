"""Find the common factors of stationary series, whose starts and ends may differ."""

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, listed
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.methods.arrays import Flags, Floats
from eigenrank.methods.pca import Retention
from eigenrank.methods.series import dynamic_factors
from eigenrank.methods.series.lag_choice import weigh_lags
from eigenrank.methods.series.lagging import Series
from eigenrank.schemas import factors as tables
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.runs import Run
from eigenrank.schemas.table import stack
from eigenrank.sources.times import SECOND, as_stamps
from eigenrank.spec.series import FactorsSpec
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series import inspection
from eigenrank.tasks.series.stationary import Stationary
from eigenrank.tasks.series.timeline import Timeline

_RELATED = 0.3
_LEAST_PRESENT = 0.25


@step
def find_factors(timeline: Timeline, stationary: Stationary, spec: FactorsSpec) -> Run:
    """Find the common factors of stationary series, and which series lead them.

    Args:
        timeline, stationary: The results of `read_timeline` and `make_stationary`.
    Returns:
        The run, for `publish`. It has no factors if the series move together no more than by chance.
    Raises:
        InputError: Too few rows have enough series.
    """
    series, names = stationary.readings.series, stationary.readings.variables
    findings, step = Findings(spec), series.usual_step
    if (extreme := dynamic_factors.extremes(series.values)).any():
        findings.add(SeriesFinding.EXTREMES, count=int(extreme.sum()), names=_most_flagged(extreme, names))
    observed = np.where(extreme, np.nan, series.values)
    rule = _retention(observed, spec)
    # What is found while fitting is not reported unless there are factors.
    fitting = Findings(spec)
    panel = Series(series.times, _without_gaps(observed, names, rule, fitting))
    evidence = weigh_lags(panel, step, np.zeros(len(series.times), dtype=bool))
    criterion = evidence.aic if spec.lags == "aic" else evidence.bic
    lags = spec.lags if isinstance(spec.lags, int) else int(criterion.argmin())
    rows = np.flatnonzero(panel.complete_depth(panel.values, step) >= lags)
    if len(rows) < inspection.LEAST_ROWS or np.ptp(panel.values[rows], axis=0).max() < 1e-12:
        raise InputError(
            f"{timeline.origin}: factors need {inspection.LEAST_ROWS} varying rows with enough series and "
            f"lags, and it has {len(rows)}. Leave out the shortest series, or use fewer lags."
        )
    together = dynamic_factors.comovement(observed[np.isfinite(panel.values).all(axis=1)], lags)
    if not together.has_factor:
        findings.add(SeriesFinding.NO_FACTOR, share=together.shares[0], chance=together.chance)
        if not isinstance(spec.components, int | float):
            return Run(tables=_no_factors(stationary, together.shares, findings), read_at=timeline.read_at)
    # Differences and lags always cost the first few.
    if len(lost := np.delete(series.times, [*range(lags + 2), *rows])):
        first, last = map(timeline.clock.show, lost[[0, -1]])
        findings.add(SeriesFinding.THIN_ROWS, count=len(lost), first=first, last=last)
    found = dynamic_factors.extract_factors(panel.values, observed, rows, lags, rule)
    if spec.lags:
        inspection.report_lags(evidence, lags, findings)
    k = len(found.loadings)
    times = series.times[rows]
    factor, lag, column = np.indices(found.loadings.shape).reshape(3, -1)
    roles = np.select(
        [np.abs(found.ties) < _RELATED, np.isnan(found.leads), found.leads >= 0.5, found.leads <= -0.5],
        ["unrelated", "unclear", "leading", "trailing"],
        "coincident",
    )
    results = {
        tables.FACTORS.name: tables.FACTORS.frame(
            time=as_stamps(times.repeat(k)),
            sample=times.repeat(k) / SECOND * (1 if timeline.clock.is_numeric else np.nan),
            factor=np.tile(np.arange(1, k + 1), len(times)),
            value=found.values.ravel(),
        ),
        tables.FACTOR_SHARES.name: _shares(found.components.shares, k),
        tables.FACTOR_LOADINGS.name: tables.FACTOR_LOADINGS.frame(
            factor=factor + 1, variable=[names[j] for j in column], lag=lag, loading=found.loadings.ravel()
        ),
        tables.FACTOR_SERIES.name: tables.FACTOR_SERIES.frame(
            **stationary.tests, lead=found.leads, correlation=found.ties, role=roles.tolist()
        ),
        **inspection.evidence_tables(evidence, names, lags, 1, {}),
        "findings": stack([stationary.findings, findings.frame(), fitting.frame()]),
    }
    return Run(tables=results, read_at=timeline.read_at)


def _retention(observed: Floats, spec: FactorsSpec) -> Retention:
    """How many components to keep, as a count or as a rule of PCA."""
    match rule := spec.rule_for(observed.shape[1]):
        case "bai_ng":
            return dynamic_factors.bai_ng(observed)
        case "velicer":
            return dynamic_factors.velicer(observed)
        case _:
            return rule


def _no_factors(stationary: Stationary, shares: Floats, findings: Findings) -> dict[str, pd.DataFrame]:
    """The tables of series that have no common factor."""
    return {
        tables.FACTORS.name: tables.FACTORS.from_rows([]),
        tables.FACTOR_SHARES.name: _shares(shares, 0),
        tables.FACTOR_LOADINGS.name: tables.FACTOR_LOADINGS.from_rows([]),
        tables.FACTOR_SERIES.name: tables.FACTOR_SERIES.frame(
            **stationary.tests, lead=np.nan, correlation=np.nan, role="unrelated"
        ),
        "findings": stack([stationary.findings, findings.frame()]),
    }


def _shares(shares: Floats, retained: int) -> pd.DataFrame:
    return tables.FACTOR_SHARES.from_rows(
        (j, share, j <= retained) for j, share in enumerate(shares[shares > 0], 1)
    )


def _without_gaps(observed: Floats, names: list[str], rule: Retention, findings: Findings) -> Floats:
    """The rows that have enough series, with their gaps filled. The other rows are empty."""
    gaps = np.isnan(observed)
    enough = (~gaps).sum(axis=1) >= max(_LEAST_PRESENT * len(names), min(2, len(names)))
    # A difference leaves no value in the first rows, which is no gap to fill.
    enough[:2] &= ~gaps[:2, ~gaps[2]].any(axis=1)
    kept = observed[enough]
    if len(kept) < inspection.LEAST_ROWS or not (np.fmax.reduce(kept) > np.fmin.reduce(kept)).all():
        return np.where(gaps.any(axis=1, keepdims=True), np.nan, observed)
    if gaps[enough].any():
        findings.add(
            SeriesFinding.RAGGED, share=gaps[enough].mean(), names=_most_flagged(gaps[enough], names)
        )
    panel = np.full(observed.shape, np.nan)
    panel[enough] = dynamic_factors.completed(kept, rule)
    return panel


def _most_flagged(cells: Flags, names: list[str]) -> str:
    counts = cells.sum(axis=0)
    return listed([names[j] for j in np.argsort(-counts, kind="stable") if counts[j]])
