"""How a monitor would have done: fit it on the start of its training, and count its alarms on the rest."""

from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Flags, Floats
from eigenrank.methods.series.attribution import Alarms
from eigenrank.methods.series.detectors import Settings
from eigenrank.methods.series.fitting import fit_monitor
from eigenrank.methods.series.lagging import Series
from eigenrank.methods.series.tags import Roles, Tags

_FITTED_SHARE = 0.75
_MOST_EXPLAINED = 2_000


@dataclass(frozen=True)
class Rehearsal:
    """How many `alarms` and `episodes` some normal `rows` gave, and each variable's share of the blame."""

    rows: int
    alarms: int
    episodes: int
    shares: Floats


def rehearse(
    series: Series,
    step: float,
    excluded: Flags,
    roles: Roles,
    lags: int,
    settings: Settings,
    min_duration: int,
) -> Rehearsal | None:
    """Fit on three quarters of the normal rows, and score the rest. Returns None if they are too few."""
    if not len(normal := np.flatnonzero(~excluded)):
        return None
    cut = int(normal[int(_FITTED_SHARE * len(normal))])
    tags = Tags.of(series[:cut].without(excluded[:cut]), step, roles)
    if not (fitted := fit_monitor(series[:cut], step, excluded[:cut], tags, lags, settings)):
        return None
    start = max(cut - fitted.monitor.context, 0)
    later = series[start:]
    if excluded[start:].any():
        later = Series(later.times, np.where(excluded[start:, None], np.nan, later.values))
    scored = fitted.monitor.score(later, cut - start)
    alarms = Alarms.of(scored, list(map(str, range(series.values.shape[1]))), {})
    count, rows = int(scored.alarms.sum()), int(np.isfinite(scored.statistics[:, 2]).sum())
    *_, shares, weights = alarms.causes(count // _MOST_EXPLAINED + 1)
    has_lasted = series.times[cut + alarms.rows] - alarms.starts >= min_duration
    episodes = len(np.unique(alarms.starts[has_lasted]))
    return Rehearsal(rows, count, episodes, weights @ shares) if rows else None
