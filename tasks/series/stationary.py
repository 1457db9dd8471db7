"""Make economic series stationary, by the spec's transforms or by those that tests choose."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import compress

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, SpecError, did_you_mean, listed
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.messages.series_labels import SERIES_TEXTS
from eigenrank.messages.words import Words
from eigenrank.methods.arrays import Floats, Integers
from eigenrank.methods.series import transforms
from eigenrank.methods.series.lagging import Series
from eigenrank.schemas import factors as tables
from eigenrank.schemas.coercion import SMALLEST_NUMBER, as_text
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.results import FINDINGS
from eigenrank.sources.names import fold_name
from eigenrank.sources.reading import read_source
from eigenrank.sources.times import SECOND, as_stamps
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.series import FactorsSpec
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series import inspection
from eigenrank.tasks.series.data_quality import DataQuality
from eigenrank.tasks.series.readings import Readings
from eigenrank.tasks.series.timeline import Timeline

# One slip in a name of four letters leaves it so alike.
_ALIKE = 0.75


@dataclass(frozen=True)
class Stationary:
    """The transformed series. `tests` has each one's transform and its unit-root tests."""

    readings: Readings
    tests: pd.DataFrame
    findings: pd.DataFrame

    def check(self, spec: FactorsSpec) -> None:
        self.readings.check(spec)
        FINDINGS.validate(self.findings)


@step
def make_stationary(timeline: Timeline, spec: FactorsSpec) -> Stationary:
    """Transform each series as the spec says, or else as tests on the series of its kind suggest.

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
    stated = _tabled_transforms(spec, readings.variables, findings) | spec.transform
    inspection.check_length(len(readings.faults), timeline)
    names = _varying(readings, timeline, findings)
    inspection.check_width(len(names), spec.lags if isinstance(spec.lags, int) else 0)
    series = readings.only(names)
    DataQuality().add(readings, series.times[0]).report(findings, timeline)
    inspection.report_sampling(series, series.usual_step, timeline.clock, findings)
    levels = series.filled(series.usual_step, look_ahead=True)
    breaks = series.breaks(series.usual_step)
    values = np.empty(levels.shape)
    tests, seasonal, seasons = [], [], _seasons(series, timeline, spec)
    chosen = _with_chosen_transforms(stated, names, levels, seasons, findings)
    for column, (name, level) in enumerate(zip(names, levels.T, strict=True)):
        transform = chosen[name]
        logged, differences = transforms.TRANSFORMS[transform]
        if logged and np.nanmin(level) <= 0:
            raise InputError(
                f"transform: {name} goes down to {np.nanmin(level):g}, which has no log. Use difference."
            )
        # A change across a long gap is not one step's.
        values[:, column] = transforms.transformed(
            np.where(breaks, np.nan, level) if differences else level, transform
        )
        if (pattern := transforms.seasonal_pattern(values[:, column], seasons)).any():
            values[:, column] -= pattern
            seasonal.append(name)
        before, after = map(transforms.unit_root_p, (level, values[:, column]))
        if transforms.may_wander(values[:, column], after):
            findings.add(SeriesFinding.NOT_STATIONARY, indicator=name, transform=_words(transform), p=after)
        tests.append((name, transform, name in stated, before, after))
    if seasonal:
        findings.add(SeriesFinding.SEASONAL, names=listed(seasonal))
    stationary = replace(readings, series=Series(series.times, values), variables=names)
    return Stationary(
        stationary, pd.DataFrame(tests, columns=tables.FACTOR_SERIES.names[:5]), findings.frame()
    )


def _with_chosen_transforms(
    stated: dict[str, str], names: list[str], levels: Floats, seasons: Integers, findings: Findings
) -> dict[str, str]:
    """Every series' transform: the stated one, or else the one that suits its kind."""
    chosen = dict(stated)
    for kind in transforms.kinds(levels, seasons):
        if unstated := [names[column] for column in kind if names[column] not in stated]:
            transform = transforms.choose_transform(levels[:, kind], seasons)
            chosen |= dict.fromkeys(unstated, transform)
            if len(unstated) > 1:
                findings.add(SeriesFinding.ONE_KIND, names=listed(unstated, 30), transform=_words(transform))
    return chosen


def _words(transform: str) -> Words:
    return Words(transform, SERIES_TEXTS[f"transform_{transform}"][1])


def _seasons(series: Series, timeline: Timeline, spec: FactorsSpec) -> Integers:
    """Each row's month, if the rows are months or quarters and seasons are removed; otherwise 0."""
    days = series.usual_step / SECOND / 86_400
    if timeline.clock.is_numeric or spec.seasons == "keep" or not 27 < days < 93:
        return np.zeros(len(series.times), np.intp)
    return np.asarray(timeline.clock.local(pd.Series(as_stamps(series.times))).dt.month, np.intp)


def _varying(readings: Readings, timeline: Timeline, findings: Findings) -> list[str]:
    """The series that can be used. A finding names each that is constant, short or too sparse."""
    values = readings.series.values
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    usable = highest - lowest > 1e-13 * np.maximum(np.abs(lowest), np.abs(highest)) + SMALLEST_NUMBER
    usable &= np.isfinite(values).sum(axis=0) >= inspection.LEAST_ROWS
    for name in compress(readings.variables, ~usable):
        findings.add(SeriesFinding.SHORT_SERIES, indicator=name, least=inspection.LEAST_ROWS)
    for j in np.flatnonzero(usable & np.isnan(values).any(axis=0)):
        if (rows := np.median(np.diff(np.flatnonzero(np.isfinite(values[:, j]))))) > 1:
            findings.add(SeriesFinding.SPARSE_SERIES, indicator=readings.variables[j], rows=rows)
            usable[j] = False
    if not usable.any():
        raise InputError(f"{timeline.origin}: every series is constant or nearly empty. Check the source.")
    return list(compress(readings.variables, usable))


def _tabled_transforms(spec: FactorsSpec, variables: list[str], findings: Findings) -> dict[str, str]:
    """The transforms in the first two columns of `transform_table`, for the series that the source has."""
    if not (source := spec.transform_table):
        return {}
    try:
        header = tuple(read_source(source, WantedColumns(everything=True)).rows.columns[:2])
        # Among numbers, "none" would be an empty cell.
        rows = read_source(source, WantedColumns(header, texts=header)).rows
    except InputError as error:
        raise InputError(f"transform_table: {error}") from None
    own = {fold_name(name): name for name in variables}
    pairs = zip(*(as_text(rows.iloc[:, k]) for k in (0, 1)), strict=True) if rows.shape[1] > 1 else []
    listing = {str(name): code for name, code in pairs if pd.notna(code)}
    written = {own[key]: code for name, code in listing.items() if (key := fold_name(name)) in own}
    strangers = {key: name for name in listing if (key := fold_name(name)) not in own}
    for name in (name for name in variables if name not in written and name not in spec.transform):
        for key in get_close_matches(fold_name(name), strangers, 1, _ALIKE):
            findings.add(SeriesFinding.MISSPELT_SERIES, indicator=name, name=strangers[key])
    if not written:
        raise InputError(
            f"{source.origin} names none of the series. Give it a header, then a series in the first column "
            "and its transform in the second."
        )
    return FactorsSpec.parse({"time": spec.time, "transform": written}, place=source.origin).transform
