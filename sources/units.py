"""Notice that a series' rows are of several machines or places, which share their times."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from eigenrank.spec.series import MAX_UNITS

_LEAST_REPEATED = 0.25


def find_unit_column(
    rows: pd.DataFrame, times: Any, names: Iterable[str], most: int = MAX_UNITS
) -> str | None:
    """One of these columns that tells apart the rows of one time, if many times come more than once."""
    times = pd.Series(times, rows.index)
    if (repeated := times.duplicated().mean()) < _LEAST_REPEATED:
        return None
    for name in names:
        if rows[name].nunique() > min(most, 2 * times.value_counts().max()):
            continue
        if pd.concat([times, rows[name]], axis=1).duplicated().mean() < repeated / 10:
            return name
    return None
