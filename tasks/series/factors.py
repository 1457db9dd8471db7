"""Make economic series stationary, and find their common factors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, SpecError, did_you_mean
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.methods.series import dynamic_factors
from eigenrank.methods.series.dynamic_factors import SIGNIFICANCE, TRANSFORMS
from eigenrank.methods.series.lag_choice import weigh_lags
from eigenrank.methods.series.lagging import Series
from eigenrank.schemas import series as tables
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.results import FINDINGS
from eigenrank.schemas.runs import Run
from eigenrank.schemas.table import stack
from eigenrank.sources.times import SECOND, as_stamps
from eigenrank.spec.series import FactorsSpec
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series import inspection
from eigenrank.tasks.series.data_quality import DataQuality
from eigenrank.tasks.series.inspection import evidence_tables
from eigenrank.tasks.series.readings import Readings
from eigenrank.tasks.series.timeline import Timeline

_RELATED = 0.3


@dataclass(frozen=True)
class Stationary:
    """The transformed series, and for each the first columns of its row in `factor_series`."""

    readings: Readings
    tests: pd.DataFrame
    findings: pd.DataFrame

    def check(self, spec: FactorsSpec) -> None:
        self.readings.check(spec)
        FINDINGS.validate(self.findings)


@step
def make_stationary(timeline: Timeline, spec: FactorsSpec) -> Stationary:
    """Transform each series as the spec says, or else by the fewest differences that make it stationary.

    Args:
        timeline: The result of `read_timeline`.
    Returns:
        The transformed series, and their unit-root tests.
    Raises:
        SpecError: A transform names no variable.
        InputError: There are too few rows, or a log is asked of a series that is not positive.
    """
    readings = timeline.read(timeline.span(None), spec.variables)
    findings = Findings(spec)
    for name in spec.transform.keys() - set(readings.variables):
        raise SpecError(f'transform: "{name}" is not a variable.{did_you_mean(name, readings.variables)}')
    names, _ = inspection.usable_variables(readings, timeline, findings)
    inspection.check_width(len(names), spec.lags if isinstance(spec.lags, int) else 0)
    series = readings.only(names)
    DataQuality().add(readings, series.times[0]).report(findings, timeline)
    inspection.report_sampling(series, series.usual_step, findings)
    levels = series.filled(series.usual_step, look_ahead=True)
    breaks = series.breaks(series.usual_step)
    values = np.empty(levels.shape)
    tests = []
    for column, (name, level) in enumerate(zip(names, levels.T, strict=True)):
        transform = spec.transform.get(name) or dynamic_factors.choose_transform(level)
        logged, differences = TRANSFORMS[transform]
        if logged and np.nanmin(level) <= 0:
            raise InputError(
                f"transform: {name} goes down to {np.nanmin(level):g}, which has no log. Use difference."
            )
        # A change across a long gap is not one step's.
        values[:, column] = dynamic_factors.transformed(
            np.where(breaks, np.nan, level) if differences else level, transform
        )
        before, after = map(dynamic_factors.unit_root_p, (level, values[:, column]))
        if after >= SIGNIFICANCE:
            findings.add(SeriesFinding.NOT_STATIONARY, indicator=name, transform=transform, p=after)
        tests.append((name, transform, name in spec.transform, before, after))
    stationary = Readings(Series(series.times, values), names, readings.faults, readings.repeats)
    return Stationary(
        stationary, pd.DataFrame(tests, columns=tables.FACTOR_SERIES.names[:5]), findings.frame()
    )


@step
def find_factors(timeline: Timeline, stationary: Stationary, spec: FactorsSpec) -> Run:
    """Find the common factors of stationary series, and which series lead them.

    Args:
        timeline, stationary: The results of `read_timeline` and `make_stationary`.
    Returns:
        The run, for `publish`.
    Raises:
        InputError: Too few rows have every series.
    """
    series = stationary.readings.series
    names = stationary.readings.variables
    findings = Findings(spec)
    step = series.usual_step
    p = len(names)
    evidence = weigh_lags(series, step, np.zeros(len(series.times), dtype=bool), np.zeros(p, dtype=bool))
    lags = (
        spec.lags
        if isinstance(spec.lags, int)
        else int((evidence.aic if spec.lags == "aic" else evidence.bic).argmin())
    )
    rows = np.flatnonzero(series.depth(series.values, step) >= lags)
    if len(rows) < inspection.LEAST_ROWS or np.ptp(series.values[rows], axis=0).max() < 1e-12:
        raise InputError(
            f"{timeline.origin}: {len(rows)} rows have every series and its lags, and factors need "
            f"{inspection.LEAST_ROWS} that vary. Leave out the shortest series, or use fewer lags."
        )
    found = dynamic_factors.extract_factors(series.values, rows, lags, spec.components)
    findings.add(SeriesFinding.LAGS, lags=lags, bic=evidence.bic.argmin(), aic=evidence.aic.argmin())
    k = len(found.loadings)
    times = series.times[rows]
    shares = found.components.shares[found.components.shares > 0]
    factor, lag, column = np.indices(found.loadings.shape).reshape(3, -1)
    roles = np.select(
        [np.abs(found.ties) < _RELATED, found.leads >= 0.5, found.leads <= -0.5],
        ["unrelated", "leading", "trailing"],
        "coincident",
    )
    results = {
        tables.FACTORS.name: tables.FACTORS.frame(
            time=as_stamps(times.repeat(k)),
            sample=times.repeat(k) / SECOND * (1 if timeline.clock.is_numeric else np.nan),
            factor=np.tile(np.arange(1, k + 1), len(times)),
            value=found.values.ravel(),
        ),
        tables.FACTOR_SHARES.name: tables.FACTOR_SHARES.from_rows(
            (j, share, j <= k) for j, share in enumerate(shares, 1)
        ),
        tables.FACTOR_LOADINGS.name: tables.FACTOR_LOADINGS.frame(
            factor=factor + 1, variable=[names[j] for j in column], lag=lag, loading=found.loadings.ravel()
        ),
        tables.FACTOR_SERIES.name: tables.FACTOR_SERIES.frame(
            **stationary.tests, lead=found.leads, correlation=found.ties, role=roles.tolist()
        ),
        **evidence_tables(evidence, names, lags, 1, {}),
        "findings": stack([stationary.findings, findings.frame()]),
    }
    return Run(tables=results)
