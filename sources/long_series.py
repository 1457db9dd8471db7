"""Read time series that lie one below the other, and give each a column."""

import pandas as pd

from eigenrank.messages.errors import InputError, counted
from eigenrank.schemas.coercion import as_text
from eigenrank.sources.loading import load
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.series import MAX_VARIABLES, SeriesSpec
from eigenrank.spec.settings import LongLayout


def read_long_series(
    spec: SeriesSpec, long: LongLayout, frame: pd.DataFrame | None
) -> tuple[str, pd.DataFrame]:
    """Read a long source. Returns its name for messages, and a row for each time with each series' value."""
    keys = [spec.time, long.indicator]
    wanted = WantedColumns((*keys, long.value), tuple(keys), numbers=(long.value,), time=spec.time)
    origin, loaded = load(spec, wanted, frame)
    rows = loaded.rows
    names = as_text(rows[long.indicator])
    if names.nunique() > MAX_VARIABLES:
        raise InputError(
            f"{origin} has {names.nunique():,} series, past the limit of {MAX_VARIABLES:,}. Select "
            f"some with where."
        )
    if len(unplaced := rows[rows.duplicated(keys) | names.isna()]):
        raise InputError(
            f"{origin}: the series is empty, or repeats at one time, in {counted(len(unplaced), 'row')}.",
            (f'{long.indicator} "{name}", {time}' for time, name in unplaced[keys].to_numpy()),
            "Remove them, or select one row for each with where.",
            len(unplaced),
        )
    wide = rows[long.value].set_axis(pd.MultiIndex.from_arrays([rows[spec.time], names])).unstack()
    return origin, pd.DataFrame(wide[names.unique().tolist()]).rename_axis(columns=None).reset_index()
