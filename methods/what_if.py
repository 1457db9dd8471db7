"""How far indicators must move for an entity to reach a score, under a fitted model."""

import numpy as np

from eigenrank.methods.arrays import Flags, Floats
from eigenrank.methods.model import Model
from eigenrank.methods.orientation import Orientation

_HALVINGS = 60
# An indicator with no bound is tried up to this many times its range.
_REACH = 1_000


def needed_values(
    orientation: Orientation, model: Model, own: Floats, goals: Floats, bounds: Floats, widths: Floats
) -> Floats:
    """For each of (m, p) values, the nearest value that alone would bring its row's score to the goal.

    It is NaN where none would. `bounds` is (p, 2), and infinite where there is no bound. Scores never fall as
    values improve, so the search is by bisection.
    """
    p = own.shape[1]
    best = np.empty(own.shape)
    for j, direction in enumerate(orientation.directions):
        if direction.kind == "interval":
            best[:, j] = np.clip(own[:, j], direction.low, direction.high)
        elif direction.kind == "reciprocal":
            best[:, j] = own[:, j] / _REACH
        else:
            best[:, j] = own[:, j] + _REACH * widths[j] * (1 if direction.kind == "positive" else -1)
    oriented = orientation.apply(own)
    scores = model.apply(oriented)

    def reaches(values: Floats) -> Flags:
        moved = orientation.apply(values)
        if model.has_slopes:
            return np.asarray(scores[:, None] + (moved - oriented) * model.slopes >= goals[:, None])
        trials = np.where(np.eye(p, dtype=bool), moved[:, None], oriented[:, None])
        return np.asarray(model.apply(trials.reshape(-1, p)).reshape(own.shape) >= goals[:, None])

    short = own
    enough = np.clip(best, np.minimum(bounds[:, 0], own), np.maximum(bounds[:, 1], own))
    possible = reaches(enough)
    for _ in range(_HALVINGS):
        middle = (short + enough) / 2
        reached = reaches(middle)
        short, enough = np.where(reached, short, middle), np.where(reached, middle, enough)
    return np.where(possible, enough, np.nan)
