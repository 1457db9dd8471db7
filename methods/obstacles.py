"""Obstacle degrees: how much of an entity's shortfall is due to each indicator."""

import numpy as np

from eigenrank.methods.arrays import Floats, fill_columns, reciprocal_or_zero
from eigenrank.methods.model import Model
from eigenrank.methods.moments import Sample


def obstacle_degrees(model: Model, fitted: Sample, values: Floats) -> Floats:
    """The (n, p) obstacle degrees w (1 − x) / Σ w (1 − x); NaN for an entity that falls short on nothing.

    x runs from 0 at the worst value fitted to 1 at the best, or between the goalposts where there are any.
    An indicator with a negative coefficient is no obstacle, since doing better on it would not help.
    """
    ends = np.array([fitted.lowest, fitted.highest])
    for j, goalposts in enumerate(model.recipe.goalposts):
        if goalposts:
            ends[:, j] = goalposts
    worst, best = model.scaler.apply(ends)
    per_unit = np.maximum(model.coefficients, 0.0) * reciprocal_or_zero(best - worst)
    columns = model.columns(values)
    shortfalls = fill_columns(
        values.shape, lambda j, out: np.multiply(np.maximum(best[j] - columns(j), 0.0), per_unit[j], out=out)
    )
    totals = shortfalls.sum(axis=1, keepdims=True)
    return np.divide(shortfalls, np.where(totals > 0, totals, np.nan), out=shortfalls)
