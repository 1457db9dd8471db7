"""Turn a source with a row for each value into one with a column for each indicator."""

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, counted, did_you_mean
from eigenrank.schemas.coercion import as_text
from eigenrank.sources.names import fold_name
from eigenrank.spec.evaluation import LongLayout, Spec


def widen(rows: pd.DataFrame, spec: Spec, long: LongLayout, origin: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows with a column for each indicator, and which of those cells had a source row.

    Rows are indexed by the source row that each began at. A repeated value starts a further row.
    """
    name_codes, names = pd.factorize(as_text(rows[long.indicator]), use_na_sentinel=False)
    place = origin if spec.layout else f'{origin}, column "{long.indicator}"'
    measures = list(dict.fromkeys(spec.measures.values()))
    folded = {fold_name(name): name for name in measures}
    names = names.map(lambda name: name if name in measures else folded.get(fold_name(str(name)), name))
    if absent := [name for name in measures if name not in names and name not in spec.temporary_columns]:
        headline = f"{place}: {counted(len(absent), 'indicator')} cannot be found."
        details = [f'No row has "{name}".{did_you_mean(name, names.dropna())}' for name in absent]
        raise InputError(headline, details, "Correct the spec or the source.")
    p = len(measures)
    indicator = pd.Index(measures).get_indexer(names)[name_codes]
    wanted = np.flatnonzero(indicator >= 0)

    # Values of one day or month share a row, so that a ratio pairs the right ones.
    keys = [
        *([rows[spec.period.column]] if spec.period else []),
        *(as_text(rows[column]) for column in spec.key_columns),
    ]
    key = rows.groupby(keys, sort=False, dropna=False).ngroup().to_numpy()
    cell = pd.Series(key[wanted] * p + indicator[wanted])
    repeat = np.zeros(len(rows), dtype=np.int64)
    repeat[wanted] = cell.groupby(cell, sort=False).cumcount()
    wide_row, distinct = pd.factorize(repeat * len(rows) + key)

    source_row = np.full((p, len(distinct)), -1)
    source_row[indicator[wanted], wide_row[wanted]] = wanted
    values = rows[long.value].array
    others = rows.drop(columns=[long.indicator, long.value, *measures], errors="ignore")
    wide = others.groupby(wide_row, sort=False).first()
    wide.index = rows.index[np.unique(wide_row, return_index=True)[1]]
    columns = {name: values.take(source_row[j], allow_fill=True) for j, name in enumerate(measures)}
    stated = pd.DataFrame(source_row.T >= 0, wide.index, measures)
    return pd.concat([wide, pd.DataFrame(columns, index=wide.index)], axis="columns"), stated
