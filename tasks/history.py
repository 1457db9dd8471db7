"""Look up what entities reported in other periods."""

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Floats
from eigenrank.schemas.cells import LARGEST_NUMBER, as_text
from eigenrank.schemas.spec import Spec
from eigenrank.tasks.stages import Ingested
from eigenrank.tasks.tidy import aggregate_rows, read_cells, sort_entities

_KEY = ["group_name", "entity"]


def neighbours(source: Ingested | None, period: str) -> tuple[list[str], list[str]]:
    """The source's earlier periods and its later ones, each from the nearest outwards."""
    periods = list(source.positions) if source else [period]
    here = periods.index(period)
    return periods[:here][::-1], periods[here + 1 :]


def values_in(source: Ingested, period: str, wanted: pd.DataFrame, spec: Spec) -> Floats:
    """(n, p) values of the wanted entities in a period; NaN where it has none that can be trusted."""
    rows = source.rows_of(period)
    cells = read_cells(rows[as_text(rows[spec.entity.id]).isin(wanted["entity"])], spec).dropna(
        subset=spec.key_columns
    )
    found = np.full((len(wanted), len(spec.indicators)), np.nan)
    if len(cells):
        entities, values, unresolved = aggregate_rows(*sort_entities(cells, spec), spec)
        values[unresolved | (np.abs(values) > LARGEST_NUMBER)] = np.nan
        row = pd.MultiIndex.from_frame(entities[_KEY]).get_indexer(pd.MultiIndex.from_frame(wanted[_KEY]))
        # An entity that was in one other group then has moved, and its past moves with it.
        only = entities["entity"].drop_duplicates(keep=False)
        moved = np.append(only.index, -1)[pd.Index(only).get_indexer(pd.Index(wanted["entity"]))]
        row = np.where(row >= 0, row, np.where(wanted["entity"].duplicated(keep=False), -1, moved))
        found[row >= 0] = values[row[row >= 0]]
    return found
