"""The pandera schema that a spec implies for its source."""

from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pandera

from eigenrank.schemas.coercion import LARGEST_NUMBER, as_numbers_or_truths, as_rated, as_text
from eigenrank.schemas.contract import row_check, with_unique_index
from eigenrank.schemas.table import index_as_columns, with_columns
from eigenrank.schemas.text import TEXT
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import SpecLike, load_spec


def source_schema(spec: SpecLike, key: bool = True) -> pandera.DataFrameSchema:
    """The pandera schema of a period's source rows under this spec, with a column for each indicator.

    Names are read as text, and must be filled. Indicators are read as numbers, and may be empty; one that
    is no number is read as infinity, and fails. Unless the spec combines an entity's rows, they are unique.
    `validate` turns that `key` off, since it sorts the rows and so finds the same repeats at no cost.
    """
    spec = load_spec(spec)
    is_number = row_check("a number, or empty", _is_number)
    columns = {
        name: pandera.Column(TEXT, nullable=name not in spec.key_columns) for name in spec.name_columns
    }
    optional = set(spec.temporary_columns)
    columns |= {
        name: pandera.Column(float, is_number, nullable=True, required=column not in optional)
        for name, column in spec.measures.items()
    }
    columns |= {spec.period.column: pandera.Column()} if spec.period else {}
    combined = spec.long_columns or spec.aggregates
    unique = [*([spec.period.column] if spec.period else []), *spec.key_columns]
    parser = pandera.Parser(lambda rows: read_cells(with_unique_index(index_as_columns(rows)), spec))
    return pandera.DataFrameSchema(
        columns, parsers=parser, unique=unique if key and not combined else None, name="source"
    )


def read_cells(rows: pd.DataFrame, spec: Spec) -> pd.DataFrame:
    """The rows with the spec's names as text, and its measures as floats, infinite where unreadable."""
    columns: dict[str, Any] = {name: as_text(rows[name]) for name in spec.name_columns if name in rows}
    dtypes = dict(rows.dtypes)
    for name, column in spec.measures.items():
        if column in dtypes and (column != name or dtypes[column] != "float64" or spec.ratings_of(name)):
            indicator = spec.indicators.get(name)
            is_compared = bool(indicator.thresholds) if indicator else name in spec.gates
            if ratings := spec.ratings_of(name):
                numbers = as_rated(rows[column], ratings)
            else:
                numbers = as_numbers_or_truths(rows[column], as_written=is_compared)
            if indicator and indicator.aggregate == "count":
                # Any cell that is filled can be counted.
                numbers = np.where(np.abs(numbers) > LARGEST_NUMBER, 1.0, numbers)
            columns[name] = pd.Series(numbers, rows.index, copy=False)
    return with_columns(rows, columns)


def _is_number(column: Any) -> Any:
    numbers = column.to_numpy()
    largest = max(np.fmax.reduce(numbers, initial=0), -np.fmin.reduce(numbers, initial=0))
    return bool(largest <= LARGEST_NUMBER) or ~(np.abs(numbers) > LARGEST_NUMBER)
