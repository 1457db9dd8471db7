"""Look up what entities reported in other periods."""

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Floats
from eigenrank.schemas.coercion import LARGEST_NUMBER, as_text
from eigenrank.schemas.results import CARRIED, KEYS
from eigenrank.schemas.source import read_cells
from eigenrank.schemas.table import stack
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.stages import Ingested
from eigenrank.tasks.validation.entities import entity_rows


def carried_values(
    source: Ingested, period: str, entities: pd.DataFrame, values: Floats, spec: Spec
) -> pd.DataFrame:
    """The latest earlier value for each gap, under `missing: previous`."""
    if spec.missing.method != "previous" or not len(rows := np.flatnonzero(np.isnan(values).any(axis=1))):
        return CARRIED.from_rows([])
    wanted = entities.iloc[rows]
    gaps = np.isnan(values[rows])
    names = np.array(list(spec.indicators))
    found = []
    for earlier in source.neighbours(period)[0]:
        past = values_in(source, earlier, wanted, spec)
        row, column = np.nonzero(gaps & ~np.isnan(past))
        found.append(
            CARRIED.frame(
                **wanted.iloc[row],
                indicator=names[column].tolist(),
                value=past[row, column],
                from_period=earlier,
            )
        )
        gaps[row, column] = False
        if not gaps.any():
            break
    return stack([CARRIED.from_rows([]), *found])


def values_in(source: Ingested, period: str, wanted: pd.DataFrame, spec: Spec) -> Floats:
    """(n, p) values of the wanted entities in a period; NaN where it has none that can be trusted."""
    rows = source.rows_of(period)
    rows = rows[as_text(rows[spec.entity.id]).isin(wanted["entity"])]
    cells = read_cells(rows, spec).dropna(subset=spec.key_columns)
    found = np.full((len(wanted), len(spec.indicators)), np.nan)
    if len(cells):
        entities, values, unresolved = entity_rows(cells, spec)
        values[unresolved | (np.abs(values) > LARGEST_NUMBER)] = np.nan
        row = pd.MultiIndex.from_frame(entities[list(KEYS)]).get_indexer(
            pd.MultiIndex.from_frame(wanted[list(KEYS)])
        )
        # An entity that was in one other group then has moved, and its past moves with it.
        only = entities["entity"].drop_duplicates(keep=False)
        moved = np.append(only.index, -1)[pd.Index(only).get_indexer(pd.Index(wanted["entity"]))]
        row = np.where(row >= 0, row, np.where(wanted["entity"].duplicated(keep=False), -1, moved))
        found[row >= 0] = values[row[row >= 0]]
    return found
