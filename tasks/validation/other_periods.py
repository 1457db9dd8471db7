"""Look up what entities reported in other periods."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.methods import boxplot
from eigenrank.methods.arrays import Flags, Floats
from eigenrank.methods.typos import find_typos
from eigenrank.schemas.coercion import LARGEST_NUMBER
from eigenrank.schemas.results import CARRIED, KEYS
from eigenrank.schemas.source import read_cells
from eigenrank.schemas.table import stack
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import parse_period
from eigenrank.tasks.stages import Ingested
from eigenrank.tasks.validation.coded_gaps import without_codes
from eigenrank.tasks.validation.entities import entity_rows, is_listed

# So many entities show how far off a filled-in value is likely to be.
_COMPARED = 200


def carried_values(
    source: Ingested, period: str, entities: pd.DataFrame, values: Floats, spec: Spec
) -> pd.DataFrame:
    """The latest earlier value for each gap; or, to interpolate, one between that and the next."""
    if spec.missing.method not in ("previous", "interpolate") or not np.isnan(values).any():
        return CARRIED.from_rows([])
    gappy = np.flatnonzero(np.isnan(values).any(axis=1))
    rows = np.union1d(gappy, np.linspace(0, len(values) - 1, _COMPARED, dtype=np.intp))
    wanted, now = entities.iloc[rows], values[rows]
    values_of = cache(lambda other: _trusted_values(source, other, wanted, spec))
    earlier, later = source.neighbours(period)
    before = _nearest(earlier, values_of, np.isnan(now))
    after = _nearest(later if spec.missing.method == "interpolate" else [], values_of, before != "")
    found = [CARRIED.from_rows([])]
    for first, last in sorted(set(zip(before[before != ""], after[before != ""], strict=True))):
        filled = values_of(first)
        if last:
            start, middle, end = (_months(each) for each in (first, period, last))
            filled = filled + (values_of(last) - filled) * (middle - start) / (end - start)
        misses = pd.DataFrame(filled - now).pow(2).mean().to_numpy() ** 0.5
        row, column = np.nonzero((before == first) & (after == last))
        names = np.array(list(spec.indicators))[column].tolist()
        cells = {"indicator": names, "value": filled[row, column], "error": misses[column]}
        found.append(CARRIED.frame(**wanted.take(row), **cells, from_period=first, to_period=last or None))
    return stack(found)


def _trusted_values(source: Ingested, period: str, wanted: pd.DataFrame, spec: Spec) -> Floats:
    """Without those that are out of range, or that look like a typing error and are not accepted."""
    values = values_in(source, period, wanted, spec)
    nearby = source.nearest(period)
    others = cache(lambda: np.array([values_in(source, other, wanted, spec) for other in nearby]))
    accepted = is_listed(wanted, [each.entity for each in spec.accept if each.period in (None, period)])
    for j, indicator in enumerate(spec.indicators.values()):
        column = values[:, j]
        # A range is about the source's cells, which a total or a ratio may lie outside.
        is_total = (indicator.aggregate or spec.aggregate) in ("sum", "count")
        if indicator.range and not is_total and not indicator.denominator:
            low, high = (np.nan if end is None else end for end in indicator.range)
            column[(column < low) | (column > high)] = np.nan
        found = None if spec.aggregates or indicator.denominator else boxplot.inspect(column)
        for typo in find_typos(column, found.ordered, found.box) if found else ():
            own = others()[:, typo.row, j]
            if (
                not accepted[typo.row]
                and not np.isnan(own).all()
                and not typo.is_usual(own)
                and typo.confirmed_by(float(np.nanmedian(own)))
            ):
                column[typo.row] = np.nan
    return values


def _nearest(periods: list[str], values_of: Callable[[str], Floats], sought: Flags) -> NDArray[Any]:
    """For each cell that is sought, the first of the periods that has its value, or ""."""
    found = np.full(sought.shape, "", dtype=object)
    for period in periods:
        if not (lacking := sought & (found == "")).any():
            break
        found[lacking & ~np.isnan(values_of(period))] = period
    return found


def _months(label: str) -> int:
    period = parse_period(label)
    return 12 * period.year + period.number * period.months if period else 0


def values_in(source: Ingested, period: str, wanted: pd.DataFrame, spec: Spec) -> Floats:
    """(n, p) values of the wanted entities in a period; NaN where it has none that can be trusted."""
    cells, _ = without_codes(read_cells(source.rows_of(period), spec), period, spec)
    cells = cells[cells[spec.entity.id].isin(wanted["entity"])].dropna(subset=spec.key_columns)
    found = np.full((len(wanted), len(spec.indicators)), np.nan)
    if len(cells):
        own = entity_rows(cells, spec, source)
        entities, values = own.entities, own.values[:, : len(spec.indicators)]
        values[np.abs(values) > LARGEST_NUMBER] = np.nan
        for column, each in zip(values.T, own.combined.values(), strict=False):
            column[each.unresolved] = np.nan
        row = pd.MultiIndex.from_frame(entities[list(KEYS)]).get_indexer(
            pd.MultiIndex.from_frame(wanted[list(KEYS)])
        )
        # An entity that was in one other group then has moved, and its past moves with it.
        only = entities["entity"].drop_duplicates(keep=False)
        moved = np.append(only.index, -1)[pd.Index(only).get_indexer(pd.Index(wanted["entity"]))]
        row = np.where(row >= 0, row, np.where(wanted["entity"].duplicated(keep=False), -1, moved))
        found[row >= 0] = values[row[row >= 0]]
    return found
