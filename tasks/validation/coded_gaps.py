"""Read the numbers that stand for no value, such as −9 and 999, as gaps."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from eigenrank.methods.codes import find_codes, looks_like_code
from eigenrank.schemas.coercion import LARGEST_NUMBER, as_text
from eigenrank.schemas.table import with_columns
from eigenrank.spec.evaluation import Spec


class CodedGap(NamedTuple):
    """A column's code, which so many `rows` have; an entity among them; and the indicator, if it is one."""

    column: str
    code: float
    rows: int
    example: str
    indicator: str


def without_codes(cells: pd.DataFrame, period: str, spec: Spec) -> tuple[pd.DataFrame, list[CodedGap]]:
    """All of a period's cells, with their codes emptied; and those codes."""
    emptied, found = {}, []
    for name, column in spec.measures.items():
        # An indicator's range says which of its values are real.
        if (indicator := spec.indicators.get(name)) and (indicator.range or indicator.aggregate == "count"):
            continue
        values = cells[name].to_numpy()
        if not any(looks_like_code(end.reduce(values, initial=np.nan)) for end in (np.fmin, np.fmax)):
            continue
        for code in find_codes(*np.unique(values[np.abs(values) <= LARGEST_NUMBER], return_counts=True)):
            rows = cells[values == code]
            if not _is_accepted(rows, name, code, period, spec):
                values = emptied[name] = np.where(values == code, np.nan, values)
                example = rows[spec.entity.id].min()
                found.append(CodedGap(column, code, len(rows), example, name if indicator else ""))
    return with_columns(cells, emptied) if found else cells, found


def _is_accepted(rows: pd.DataFrame, name: str, code: float, period: str, spec: Spec) -> bool:
    """A number that is real for one entity is no code for the others."""
    listed = [entry.entity for entry in spec.accept if entry.covers(period, name, code)]
    columns = filter(None, (spec.entity.id, spec.entity.label))
    return any(as_text(rows[column]).isin(listed).any() for column in columns)
