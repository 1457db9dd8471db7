"""What a source's cells mean: names as text, and indicators as numbers."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api import types

from eigenrank.schemas.text import TEXT, from_arrow, to_arrow
from eigenrank.spec.indicators import fold_word

# Beyond this, a square or a sum of squares could overflow.
LARGEST_NUMBER = 1e100
SMALLEST_NUMBER = 1 / LARGEST_NUMBER

# A number as programs write it. `sources/written_numbers.py` brings those that people write to this form.
PLAIN_NUMBER = r"^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"
# What people write in a cell that has no number.
NO_VALUE = (
    r"(?i)^(?:[-–—_/\\.?]*|: ?[a-z]{0,3}|#?n[/.]?a\.?|nan|null|none|nil|missing"
    r"|#(?:div/0|value|ref|num|null)!|无|暂无|缺失?|空|不适用)$"
)
# The ratings that need no table.
TRUTHS = dict.fromkeys(("yes", "y", "true", "是", "1"), 1.0) | dict.fromkeys(
    ("no", "n", "false", "否", "0"), 0.0
)


def as_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    """The cells as trimmed text, with NaN for an empty one.

    1001.0 becomes "1001", since a gap turns a column of ids into floats.
    """
    is_arrow_text = column.dtype in (pd.ArrowDtype(pa.string()), pd.ArrowDtype(pa.large_string()))
    if column.dtype == TEXT:
        text = column
    elif is_arrow_text or types.is_integer_dtype(column):
        text = pd.Series(from_arrow(to_arrow(column).cast(pa.large_string())), index=column.index)
    else:
        text = column.astype(object).map(_write, na_action="ignore").astype(TEXT)
    text = text.str.strip()
    blank = text == ""
    return text.mask(blank) if blank.any() else text


def _write(cell: object) -> str:
    if isinstance(cell, Decimal) and cell.is_finite():
        return f"{cell:f}".rstrip("0").rstrip(".") if "." in f"{cell:f}" else f"{cell:f}"
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def as_numbers(column: "pd.Series[Any]", as_written: bool = False) -> NDArray[np.float64]:
    """The cells as floats: NaN for an empty cell, and infinity for one that is not a number.

    A single-precision 0.7 is really 0.69999999, which fails `min: 0.7`. `as_written` reads it as 0.7.
    """
    if as_written and column.dtype in ("float32", "Float32", "float32[pyarrow]"):
        column = pd.Series(
            pd.arrays.ArrowExtensionArray(to_arrow(column).cast(pa.string()).cast(pa.float64()))
        )
    if column.dtype == "float64":
        return column.to_numpy(np.float64)
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64, na_value=np.nan)
    text = as_text(column)
    readable = text.str.fullmatch(PLAIN_NUMBER).to_numpy(bool)
    numbers = np.where(text.isna(), np.nan, np.inf)
    numbers[readable] = to_arrow(text[readable]).cast(pa.float64()).to_numpy()
    if column.dtype == object:
        numbers[(text == "True").to_numpy()], numbers[(text == "False").to_numpy()] = 1.0, 0.0
    return numbers


def rating_of(word: str, ratings: Mapping[str, float]) -> float | None:
    """A word's number in a table of ratings, whatever its case and spaces."""
    return next((number for rated, number in ratings.items() if fold_word(rated) == fold_word(word)), None)


def as_rated(column: "pd.Series[Any]", ratings: Mapping[str, float]) -> NDArray[np.float64]:
    """Each cell's rating: NaN for an empty cell or a word such as n/a, and infinity for an unknown word."""
    codes, words = pd.factorize(as_text(column))
    table = {fold_word(word): number for word, number in ratings.items()}
    numbers = [table.get(fold_word(word), np.nan if re.match(NO_VALUE, word) else np.inf) for word in words]
    return np.array([*numbers, np.nan]).take(codes)


def as_numbers_or_truths(column: "pd.Series[Any]", as_written: bool) -> NDArray[np.float64]:
    """The cells as `as_numbers` reads them, except that a column of only yes and no becomes 1 and 0.

    A stray No among other numbers is still unreadable.
    """
    numbers = as_numbers(column, as_written)
    if column.dtype.kind in "biuf" or not (is_unread := np.isinf(numbers)).any():
        return numbers
    if rating_of(str(column.iloc[int(is_unread.argmax())]), TRUTHS) is None:
        return numbers
    truths = as_rated(column, TRUTHS)
    return (
        np.where(is_unread, truths, numbers)
        if np.isin(numbers[np.isfinite(numbers)], (0, 1)).all()
        else numbers
    )
