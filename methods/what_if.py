"""How far one indicator must move for an entity to reach a score, under a fitted model."""

import numpy as np

from eigenrank.methods.arrays import Floats
from eigenrank.methods.model import Model
from eigenrank.methods.orientation import Orientation

_HALVINGS = 80
# An indicator with no bound is tried up to so many times its range.
_REACH = 1_000


def needed_values(
    orientation: Orientation, model: Model, own: Floats, goal: float, bounds: Floats, widths: Floats
) -> Floats:
    """For each of p indicators, the nearest value that alone brings the score to `goal`; NaN if none does.

    `bounds` is (p, 2), infinite where there is none.
    Scores never fall as values improve, so it bisects.
    """
    best = np.empty(len(own))
    for j, direction in enumerate(orientation.directions):
        if direction.kind == "interval":
            best[j] = np.clip(own[j], direction.low, direction.high)
        elif direction.kind == "reciprocal":
            best[j] = own[j] / _REACH
        else:
            best[j] = own[j] + _REACH * widths[j] * (1 if direction.kind == "positive" else -1)

    def reaches(values: Floats) -> Floats:
        trials = np.where(np.eye(len(own), dtype=bool), values, own)
        return np.asarray(model.apply(orientation.apply(trials)) >= goal)

    short = own
    enough = np.clip(best, np.minimum(bounds[:, 0], own), np.maximum(bounds[:, 1], own))
    possible = reaches(enough)
    for _ in range(_HALVINGS):
        middle = (short + enough) / 2
        reached = reaches(middle)
        short, enough = np.where(reached, short, middle), np.where(reached, middle, enough)
    return np.where(possible, enough, np.nan)
