"""The averages that stand in for missing values."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def peer_averages(
    values: NDArray[np.float64], keys: Sequence[Any], method: Literal["mean", "median"]
) -> NDArray[np.float64]:
    """For each of (n, p) cells, the `mean` or `median` of its column among the rows with the same `keys`.

    Each key has a value for each row. The average is NaN where none of those rows has a value.
    """
    return pd.DataFrame(values).groupby(list(keys)).transform(method).to_numpy()
