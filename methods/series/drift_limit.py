"""How far a drifting variable may stray. Its changes alone would never show a slow ramp."""

from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, reciprocal_or_zero
from eigenrank.methods.series.lagging import Series

# In training ranges. A random walk or a steady trend like the one in training stays within this.
_REACH = 3.0


@dataclass(frozen=True)
class DriftLimit:
    """The (p,) middles and widths of the training ranges, 0 wide unless drifting, and the training's ends."""

    middle: Floats
    width: Floats
    first: float
    last: float

    @classmethod
    def of(cls, training: Series, drifting: Flags) -> "DriftLimit":
        lowest, highest = training.values.min(axis=0), training.values.max(axis=0)
        return cls((lowest + highest) / 2, (highest - lowest) * drifting, *training.times[[0, -1]].tolist())

    def distances(self, series: Series) -> Floats:
        """(n, p): how far each drifting variable is from its training level; above 1 is an alarm.

        The allowance grows with the time since training, by as much again for each training length.
        """
        away = np.abs(series.times - np.clip(series.times, self.first, self.last))
        reach = _REACH * (1 + away / (self.last - self.first))
        return np.asarray(
            np.abs(series.values - self.middle) * reciprocal_or_zero(self.width) / reach[:, None]
        )
