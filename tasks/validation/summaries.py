"""Find the rows that are no entity, but sum up others."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Flags, Floats
from eigenrank.methods.summaries import subtotal_rows, summary_rows
from eigenrank.sources.summary_names import is_summary
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.matrices import group_slices
from eigenrank.tasks.validation.entities import is_listed

# Larger tables come from systems, and not from sheets with a row of sums.
_MOST_ENTITIES = 5_000
_MOST_IN_RUNS = 500


def find_summaries(
    entities: pd.DataFrame, values: Floats, written: "pd.Series[str]", apart: Collection[str], spec: Spec
) -> Flags:
    """By their names, by standing `apart` below the table, or by their values; unless they are accepted.

    `written` has the entities in the source's order.
    """
    found = is_summary(entities["entity"])
    if spec.entity.label:
        found |= is_summary(entities["entity_label"])
    if apart:
        found |= entities["entity"].isin(apart).to_numpy()
    if len(entities) <= _MOST_ENTITIES:
        for group in group_slices(entities).values():
            rows = group.start + np.flatnonzero(~found[group])
            found[rows] = summary_rows(values[rows]) if len(rows) else False
    if len(entities) <= _MOST_IN_RUNS and not spec.group:
        rows = pd.Index(entities["entity"]).get_indexer(pd.Index(written.unique()))
        rows = rows[~found[rows]]
        found[rows] = subtotal_rows(values[rows]) if len(rows) else False
    return found & ~is_listed(entities, [entry.entity for entry in spec.accept]) if found.any() else found
