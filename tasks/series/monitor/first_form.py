"""Read a model that release 0.1.0 stored. It is used only if the source has lost its training rows.

Every variable in it is a measurement. One that drifted in training enters by its changes, and has the only
limit of its own.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.methods.series.blur import Blur
from eigenrank.methods.series.lagging import Lagging, Series
from eigenrank.methods.series.own_limits import Excess, OwnLimits
from eigenrank.methods.series.tags import Tags

# In training ranges, and as many again for each training length since.
_REACH = 3.0


def parts_of_first_form(arrays: Mapping[str, Floats]) -> tuple[Tags, Lagging, OwnLimits]:
    """Make the parts of a monitor that today's form stores differently."""
    origin, drifting = arrays["lagging.origin"], arrays["lagging.drifting"].astype(bool)
    p = len(origin)
    middle, width, first, last = (
        (arrays[f"leash.{name}"] for name in ("middle", "width", "first", "last"))
        if drifting.any()
        else (origin, np.zeros(p), 0, 1)
    )
    none = np.full(p, np.inf)
    return (
        Tags(np.arange(p), np.arange(0), np.zeros(0), none, np.arange(0)),
        _Differencing(int(arrays["lagging.lags"]), origin, drifting),
        _GrowingLimits(middle, np.ones(p), np.eye(p), _REACH * width, none, none, float(first), float(last)),
    )


@dataclass(frozen=True)
class _Differencing(Lagging):
    """A lag matrix that has the changes of the `drifting` variables in place of their levels."""

    drifting: Flags

    def matrix(self, values: Floats, rows: Integers) -> Floats:
        windows = super().matrix(values, rows).reshape(len(rows), self.lags + 1, len(self.origin))
        levels = windows[:, :, self.drifting]
        windows[:, :, self.drifting] = -np.diff(levels, axis=1, append=levels[:, -1:])
        return windows.reshape(len(rows), self.width)


@dataclass(frozen=True)
class _GrowingLimits(OwnLimits):
    """Limits on drift that widen with the time since training, which ran from `first` to `last`."""

    first: float
    last: float

    def excesses(self, series: Series, breaks: Flags, blur: Blur) -> Iterator[Excess]:
        from_training = np.abs(series.times - np.clip(series.times, self.first, self.last))
        growth = 1 + from_training / (self.last - self.first)
        for j in np.flatnonzero(self.drift).tolist():
            distances = np.nan_to_num(np.abs(series.values[:, j] - self.mean[j]))
            yield Excess(j, "drift", distances / (self.drift[j] * growth))
