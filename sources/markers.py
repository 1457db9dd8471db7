"""Empty the cells that the spec's `missing_values` say have no value."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from eigenrank.schemas.coercion import as_numbers, as_text
from eigenrank.schemas.table import with_columns
from eigenrank.sources.names import fold_name
from eigenrank.spec.evaluation import Spec


def without_markers(
    rows: pd.DataFrame, columns: Iterable[str], spec: Spec, is_read: bool = True
) -> pd.DataFrame:
    """The rows with those columns' markers emptied. A text matches whatever its case and spaces."""
    emptied = {}
    for name in columns:
        if name in rows and (markers := spec.markers_of(name, is_read)):
            column, words = rows[name], {fold_name(each) for each in markers if isinstance(each, str)}
            numbers = [each for each in markers if isinstance(each, float)]
            is_marked = np.isin(as_numbers(column, as_written=True), numbers)
            if words and column.dtype.kind not in "biuf":
                texts = as_text(column)
                is_marked |= texts.isin(
                    [each for each in texts.dropna().unique() if fold_name(each) in words]
                )
            if is_marked.any():
                emptied[name] = column.mask(is_marked)
    return with_columns(rows, emptied)
