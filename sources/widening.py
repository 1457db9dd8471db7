"""Turn a table with a row for each value into one with a column for each indicator.

The source may come that way, or `cross_table` may have melted it.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.messages.errors import InputError, counted, did_you_mean
from eigenrank.schemas.coercion import as_numbers, as_text
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.table import with_columns
from eigenrank.sources.derivation import Derivation
from eigenrank.sources.deriving import derive
from eigenrank.sources.loading import before_widening, find_columns
from eigenrank.sources.names import fold_name
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.settings import LongLayout

_Codes = NDArray[np.integer[Any]]


def widen(
    rows: pd.DataFrame, spec: Spec, long: LongLayout, origin: str, findings: Findings
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows with a column for each measure, and which of those cells had a source row."""
    whole = Derivation.of(spec)
    is_filtered = bool(before_widening(whole, rows, ()).where)
    derivation = whole.only(list(spec.measures.values()), with_where=not is_filtered)
    own = {fold_name(str(name)) for name in rows.columns} - {fold_name(long.indicator), fold_name(long.value)}
    read = [name for name in spec.measures.values() if not derivation.makes(name)]
    measures = {
        fold_name(name): name
        for name in (*derivation.inputs, *read)
        if name in read or fold_name(name) not in own
    }

    def rows_behind(*columns: str | None) -> list[str]:
        inputs = (
            fold_name(name) for each in columns if each for name in derivation.inputs_of(spec.measures[each])
        )
        return list(dict.fromkeys(measures[key] for key in inputs if key in measures))

    together = [rows_behind(name, each.denominator, each.weight_by) for name, each in spec.indicators.items()]
    wide, stated = _with_columns_of(rows, list(measures.values()), together, spec, long, origin)
    wide = derive(wide, derivation, spec, origin, findings)
    made = {
        column: stated[rows_behind(name) or list(stated.columns)].any(axis="columns")
        for name, column in spec.measures.items()
        if derivation.makes(column)
    }
    return find_columns(wide, list(made), (), origin), with_columns(stated, made)


def _with_columns_of(
    rows: pd.DataFrame,
    measures: list[str],
    together: list[list[str]],
    spec: Spec,
    long: LongLayout,
    origin: str,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows with a column for each of the `measures`, and which of those cells had a source row.

    Rows are indexed by the source row that each began at. A repeated value starts a further row. Measures
    that make up one value `together` are paired by the other columns.
    """
    name_codes, names = pd.factorize(as_text(rows[long.indicator]), use_na_sentinel=False)
    place = origin if spec.layout_to_undo else f'{origin}, column "{long.indicator}"'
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
    pairs = [[measures.index(each[0]), measures.index(other)] for each in together for other in each[1:]]
    if pairs:
        key = _pairing_key(rows.drop(columns=[long.indicator, long.value]), key, indicator, wanted)
        if spec.aggregates:
            _require_pairs(rows, spec, long, key, indicator, pairs, origin)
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


def _pairing_key(others: pd.DataFrame, key: _Codes, indicator: _Codes, wanted: _Codes) -> _Codes:
    """A number for each row, which the rows that belong together share, such as a ratio's two parts.

    It starts as `key`. A column refines it if it tells repeated rows apart and keeps indicators together.
    """

    def counts(codes: _Codes) -> tuple[int, int]:
        cells = pd.DataFrame({"key": codes[wanted], "indicator": indicator[wanted]}).drop_duplicates()
        return len(cells), int(cells["key"].duplicated(keep=False).sum())

    cells, paired = counts(key)
    for _, column in others.items():
        if cells == len(wanted):
            break
        refined = pd.factorize(key * (len(key) + 1) + pd.factorize(column)[0] + 1)[0]
        more_cells, more_paired = counts(refined)
        if more_cells > cells and 2 * more_paired * cells > paired * more_cells:
            key, cells, paired = refined, more_cells, more_paired
    return key


def _require_pairs(
    rows: pd.DataFrame,
    spec: Spec,
    long: LongLayout,
    key: _Codes,
    indicator: _Codes,
    pairs: list[list[int]],
    origin: str,
) -> None:
    """Refuse repeated rows if the result would depend on which are paired, and nothing says which."""
    is_gap = np.isnan(as_numbers(rows[long.value]))
    is_weighted = any(each.weight_by for each in spec.indicators.values())
    for pair in pairs:
        top, bottom = (np.bincount(key[indicator == j], minlength=key.max() + 1) for j in pair)
        has_gap = np.bincount(key[np.isin(indicator, pair) & is_gap], minlength=key.max() + 1) > 0
        is_open = (
            (np.maximum(top, bottom) > 1)
            & (np.minimum(top, bottom) > 0)
            & (is_weighted | has_gap | (top != bottom))
        )
        if is_open.any():
            row = int(is_open[key].argmax())
            first, second = (rows[long.indicator].iloc[int((indicator == j).argmax())] for j in pair)
            raise InputError(
                f'{origin}: {spec.entity.id} "{rows[spec.entity.id].iloc[row]}" has several rows of '
                f"{first} and {second}, and nothing says which belong together. "
                "Add a column that does, such as a date."
            )
