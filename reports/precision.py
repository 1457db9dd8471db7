"""How finely an indicator's values are shown."""

import numpy as np

from eigenrank.methods.arrays import Floats


def rounding_grid(ordered: Floats) -> Floats:
    """For each sorted column, the power of ten between a thirtieth and a third of its interquartile range."""
    upper, lower = quantile_of_sorted(ordered, 0.75), quantile_of_sorted(ordered, 0.25)
    spread = upper - lower
    for j in np.flatnonzero(spread <= 0):
        first = ordered[0, j]
        spread[j] = ordered[:, j].std() if ordered[-1, j] > first else abs(first) / 100 + (first == 0)
    return np.asarray(10.0 ** np.floor(np.log10(spread / 3)))


def quantile_of_sorted(ordered: Floats, share: float) -> Floats:
    """A quantile of each column of values that are sorted already."""
    below, part = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return np.asarray(low + part * (high - low))


def on_grid(values: Floats, grid: Floats) -> Floats:
    """The values rounded to multiples of each column's power of ten, and never −0."""
    steps = np.round(values / grid)
    # Dividing by 10 gives the number that 0.3 is read as, and multiplying by 0.1 does not.
    return np.asarray(np.where(grid < 1, steps / np.maximum(np.round(1 / grid), 1), steps * grid) + 0.0)


def readable(values: Floats, grid: Floats) -> Floats:
    """Values rounded for reading. They keep every whole digit, three in all, and one beyond the grid."""
    third_digit = 10.0 ** (np.floor(np.log10(np.where(np.abs(values) > 1e-100, np.abs(values), 1))) - 2)
    return on_grid(values, np.minimum(np.minimum(grid / 10, third_digit), 1))
