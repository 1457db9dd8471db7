"""Turn every indicator so that more is better."""

import numpy as np

from eigenrank.methods.arrays import Floats
from eigenrank.methods.orientation import Direction, fit_orientation
from eigenrank.schemas.errors import counted
from eigenrank.schemas.indicators import Indicator
from eigenrank.schemas.spec import Spec
from eigenrank.tasks.stages import Oriented, Screened, join_groups, to_frame, to_matrix
from eigenrank.tasks.step import step

_SMALLEST_DIVISOR = 1e-100


@step
def orient(screened: Screened, spec: Spec) -> Oriented:
    """Apply each indicator's direction, within each group."""
    values = to_matrix(screened.values, spec.indicators)
    _check_reciprocals(screened, values, spec)
    directions = [_direction(indicator) for indicator in spec.indicators.values()]
    orientations = {
        group: fit_orientation(values[rows], directions) for group, rows in screened.groups.items()
    }
    oriented = join_groups(
        [orientations[group].apply(values[rows]) for group, rows in screened.groups.items()]
    )
    return Oriented(screened, to_frame(oriented, spec.indicators), orientations)


def _direction(indicator: Indicator) -> Direction:
    if indicator.target is not None:
        return Direction("interval", indicator.target, indicator.target)
    if indicator.interval:
        return Direction("interval", *indicator.interval)
    if indicator.direction == "negative":
        return Direction("reciprocal" if indicator.reciprocal else "negative")
    return Direction("positive")


def _check_reciprocals(screened: Screened, values: Floats, spec: Spec) -> None:
    """1/x does not exist at zero, and below zero it would put the best values last."""
    cells = [
        (row, column, name)
        for column, (name, indicator) in enumerate(spec.indicators.items())
        if indicator.reciprocal
        for row in np.flatnonzero(values[:, column] < _SMALLEST_DIVISOR)
    ]
    if cells:
        entities = screened.ranked["entity"]
        raise screened.panel.refusal(
            f"a reciprocal needs values above 0, and {counted(len(cells), 'is', 'are')} not.",
            (
                f'{spec.entity.id} "{entities.iloc[row]}", {name}: {values[row, j]:g}'
                for row, j, name in cells
            ),
            "Correct them, or remove reciprocal: true.",
            len(cells),
        )
