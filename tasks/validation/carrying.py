"""Find what other periods offer to fill a period's gaps."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.methods.arrays import Flags, Floats
from eigenrank.schemas.inputs import CARRIED
from eigenrank.schemas.table import stack
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import parse_period
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.preparation.prepare import Prepared, prepared_or_none
from eigenrank.tasks.questions.asking import undoubted


def carried_values(source: Ingested, own: Prepared, spec: Spec) -> pd.DataFrame:
    """The values that other periods offer for this one's gaps, as rows of `carried`.

    Each is the entity's latest earlier value, or is interpolated between that and its next one. A value that
    is in doubt, or out of its range, fills no gap.
    """
    names = [name for name in own.names if name in spec.indicators]
    now = own.values[:, : len(names)]
    if spec.missing.method not in ("previous", "interpolate") or not np.isnan(now).any():
        return CARRIED.from_rows([])

    @cache
    def values_of(period: str) -> Floats:
        if other := prepared_or_none(source, period, spec):
            return other.values_for(own.entities, names, undoubted(source, other, spec))
        return np.full(now.shape, np.nan)

    earlier, later = source.neighbours(own.period)
    before = _nearest(earlier, values_of, np.isnan(now))
    after = _nearest(later if spec.missing.method == "interpolate" else [], values_of, before != "")
    found = [CARRIED.from_rows([])]
    for first, last in sorted(set(zip(before[before != ""], after[before != ""], strict=True))):
        filled = values_of(first)
        if last:
            start, middle, end = map(end_in_months, (first, own.period, last))
            filled = filled + (values_of(last) - filled) * (middle - start) / (end - start)
        # The entities that have a value show how far off a filled-in one is likely to be.
        misses = pd.DataFrame(filled - now).pow(2).mean().to_numpy() ** 0.5
        row, column = np.nonzero((before == first) & (after == last))
        cells = {
            "indicator": np.array(names)[column].tolist(),
            "value": filled[row, column],
            "error": misses[column],
        }
        found.append(
            CARRIED.frame(**own.entities.take(row), **cells, from_period=first, to_period=last or None)
        )
    return stack(found)


def _nearest(periods: list[str], values_of: Callable[[str], Floats], sought: Flags) -> NDArray[Any]:
    """For each cell that is sought, the first of the periods that has its value, or ""."""
    found = np.full(sought.shape, "", dtype=object)
    for period in periods:
        if not (lacking := sought & (found == "")).any():
            break
        found[lacking & ~np.isnan(values_of(period))] = period
    return found


def end_in_months(label: str) -> int:
    """When a period ends, in months since the year 0."""
    period = parse_period(label)
    return 12 * period.year + period.number * period.months if period else 0
