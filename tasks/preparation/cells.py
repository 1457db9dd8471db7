"""Read a period's cells as names and numbers."""

from contextlib import suppress

import numpy as np
import pandas as pd
from pandera.errors import SchemaError

from eigenrank.messages.errors import InputError, counted, listed
from eigenrank.schemas.coercion import LARGEST_NUMBER, as_text
from eigenrank.schemas.contract import enforce
from eigenrank.schemas.source import read_cells, source_schema
from eigenrank.schemas.table import with_columns
from eigenrank.spec.evaluation import Spec


def checked_cells(rows: pd.DataFrame, spec: Spec, place: str) -> tuple[pd.DataFrame, InputError | None]:
    """The rows as `source_schema` reads them, and the error that says what is wrong with them, if anything.

    The error is returned, not raised, since other periods can still use the readable cells. Rows without a
    name are then left out, and an entity loses all its values in a column where one cannot be read.
    """
    with suppress(SchemaError):
        cells = enforce(source_schema(spec, key=False), rows)
        return cells, _negative_weights(cells, spec, place)
    # pandera stops at one column, and the error is to name every cell.
    cells = read_cells(rows, spec)
    problem = _unnamed_rows(cells, spec, place) or _unread_cells(cells, rows, spec, place)
    cells = cells.dropna(subset=spec.key_columns)
    numbers = cells[list(spec.measures)]
    is_spoilt = (
        (numbers.abs() > LARGEST_NUMBER).groupby([cells[key] for key in spec.key_columns]).transform("any")
    )
    return with_columns(cells, numbers.mask(is_spoilt)), problem


def _unnamed_rows(cells: pd.DataFrame, spec: Spec, place: str) -> InputError | None:
    if not len(unnamed := np.argwhere(cells[spec.key_columns].isna())):
        return None
    details = (
        f"row {cells.index[row] + 1}: no {spec.key_columns[column]}" for row, column in unnamed.tolist()
    )
    headline = f"{place}: {counted(len(unnamed), 'name')} cannot be found."
    return InputError(headline, details, "Fill them in, or leave those rows out.", len(unnamed))


def _unread_cells(cells: pd.DataFrame, rows: pd.DataFrame, spec: Spec, place: str) -> InputError:
    unread = np.argwhere(cells[list(spec.measures)].abs() > LARGEST_NUMBER)
    ids, names = cells[spec.entity.id], list(spec.measures.values())
    for name, column in spec.measures.items():
        if (ratings := spec.ratings_of(name)) and (is_unknown := np.isinf(cells[name])).any():
            words = as_text(rows[column][is_unknown]).groupby(as_text(rows[column][is_unknown]), sort=False)
            details = [
                f'"{word:.60}" in {counted(len(own), "row")}, as for {spec.entity.id} "{ids[own.index[0]]}"'
                for word, own in words
            ]
            fix = f"Correct the source, or add them to its ratings, which has {listed(list(ratings), 20)}."
            return InputError(
                f"{place}: {name} has {counted(len(details), 'word')} with no rating.", details, fix
            )
    cases = (
        f'{spec.entity.id} "{ids.iloc[row]}", {names[j]}: "{rows[names[j]].iloc[row]!s:.60}"'
        for row, j in unread
    )
    what = "a number" if len(unread) == 1 else "numbers"
    headline = f"{place}: {counted(len(unread), 'value')} cannot be read as {what}."
    fix = (
        "Correct them, or leave the cells empty; or list a text that means no value under missing_values. "
        "Words such as Good need their numbers under ratings. "
        f"A number is finite and at most {LARGEST_NUMBER:g} in size."
    )
    return InputError(headline, cases, fix, len(unread))


def _negative_weights(cells: pd.DataFrame, spec: Spec, place: str) -> InputError | None:
    for name in sorted({each.weight_by for each in spec.indicators.values() if each.weight_by}):
        if len(negative := cells[cells[name] < 0]):
            details = (
                f'{spec.entity.id} "{entity}": {weight:g}'
                for entity, weight in negative[[spec.entity.id, name]].to_numpy()
            )
            fix = "Correct those rows, or list a number that means no value under missing_values."
            return InputError(f"{place}: {name} is a weight, and is below 0.", details, fix, len(negative))
    return None
