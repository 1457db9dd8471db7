"""Fit a monitor. Every limit comes from rows that were held out of the fit that judged them."""

from dataclasses import dataclass, replace

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.methods.series.blur import finest_grid, resolution_of
from eigenrank.methods.series.detectors import Detector, Settings
from eigenrank.methods.series.episodes import near_frequent_alarms
from eigenrank.methods.series.folds import FOLDS, Folds, far_out
from eigenrank.methods.series.lagging import Lagging, Series
from eigenrank.methods.series.limits import held_out_limit, soften, theory_limits
from eigenrank.methods.series.monitor import Monitor
from eigenrank.methods.series.own_limits import Wandering, spike_limits, swing_limits
from eigenrank.methods.series.tags import Tags

# With every component retained, SPE is rounding error.
_LEAST_LIMIT = 1e-8
# In medians of the statistic.
_KNEE = 30.0
# In their tail, no variable's squared errors may be more than this many times a normal variable's.
_HEAVIEST = 3.0
# No plant's transient is this many times as far out as one normal row in a million.
_GLITCH = 300.0


@dataclass(frozen=True)
class Fitted:
    """A monitor, and what its training showed.

    Attributes:
        rows, spikes: Those fitted, and those left out of the fit as too far from the rest.
        wandering: Of each measurement's level.
        roughness: By what factor each measurement's errors were discounted for their heavy tail.
        height: The limit of the alarm rule's statistic, in medians of it.
    """

    monitor: Monitor
    rows: Integers
    spikes: Integers
    wandering: Wandering
    roughness: Floats
    height: float


def least_rows(columns: int, lags: int) -> int:
    """How many training rows it takes for each fold to leave more rows than there are lagged columns."""
    return int(1.25 * columns * (lags + 1)) + 30 + 2 * lags


def fit_monitor(
    series: Series, step: float, excluded: Flags, tags: Tags, lags: int, settings: Settings
) -> Fitted | None:
    """Fit a monitor on the rows that are not excluded. Returns None if too few can be used."""
    series = Series(series.times, tags.columns(series.values))
    values, m = series.filled(step, look_ahead=True), len(tags.measured)
    depth = series.complete_depth(values, step, excluded)
    rows = np.flatnonzero(depth >= lags)
    least = least_rows(values.shape[1], lags)
    if len(rows) < least or not m:
        return None
    is_textbook = settings.limits == "theory"
    resolution = resolution_of(series.values[:, :m])
    noise = np.zeros(m) if is_textbook else resolution**2 / 12
    offsets = np.zeros(m)
    # Limits must allow for gaps as scoring fills them.
    as_scored = series.filled(step, look_ahead=False)
    folds = Folds.of(values, as_scored, rows, rows, Lagging(lags, series.typical), m, settings)

    spikes = np.zeros(len(rows), dtype=bool) if is_textbook else folds.spikes(noise)
    # A stretch that lasts is part of normal running, since the user has said so.
    spikes &= ~near_frequent_alarms(spikes)
    if spikes.any() and len(rows) - spikes.sum() >= least:
        folds = Folds.of(values, as_scored, rows, rows[~spikes], folds.lagging, m, settings)
    own_limits, wandering = folds.own_limits()
    own_limits = replace(own_limits, swing=swing_limits(as_scored[:, :m], depth < 1))
    if settings.drift == "follow":
        own_limits = replace(own_limits, drift=wandering.limits)
    own_limits = replace(own_limits, spike=spike_limits(values[depth >= 0, :m], own_limits))
    if settings.drift == "follow" and not is_textbook:
        # A rule that watches the levels themselves needs room for as much wandering as their own limits do.
        allowed = wandering.variances if settings.alarm == "residual" and lags else wandering.excess_variances
        offsets = allowed * own_limits.deviation[:m] ** 2
    usual_errors, tail_errors = folds.error_variances(noise, offsets)
    extra = np.zeros(m) if is_textbook else np.maximum(tail_errors / _HEAVIEST - usual_errors, 0.0)
    detector, held_out = folds.cross_validate(noise + extra, offsets)

    if not is_textbook and not detector.row_kernel:
        # Normal running has transients, which count for the limit. A few glitches would blind it.
        held_out = held_out[~far_out(held_out[:, 2], detector.whitening.shape[1], _GLITCH, 0.01)]

    t2_or_spe = settings.alarm == "t2_or_spe"
    weights = np.where([t2_or_spe, t2_or_spe, not t2_or_spe], settings.smoothing, 1.0)
    knee = np.inf if is_textbook or t2_or_spe else max(_KNEE * float(np.median(held_out[:, 2])), _LEAST_LIMIT)
    held_out[:, 2] = soften(held_out[:, 2], knee)
    usual, limits = _limits(detector, held_out, weights, settings)
    finest = finest_grid(resolution, np.sqrt(usual_errors + extra))
    monitor = Monitor(
        tags, folds.lagging, step, detector, t2_or_spe, weights, usual, limits, knee, own_limits, finest
    )
    left_out = np.setdiff1d(rows, folds.fitted, assume_unique=True).astype(np.intp)
    roughness = np.sqrt(1 + extra / usual_errors)
    # With few measurements, even a normal statistic's tail is many times its median.
    height = _KNEE * limits[2] / knee if m > 2 and not detector.row_kernel else 0.0
    return Fitted(monitor, folds.fitted, left_out, wandering, roughness, height)


def _limits(
    detector: Detector, held_out: Floats, weights: Floats, settings: Settings
) -> tuple[Floats, Floats]:
    """The usual value and the limit of each statistic."""
    n, rate, usual = len(held_out), settings.false_alarm_rate, held_out.mean(axis=0)
    if settings.limits == "theory":
        limits = theory_limits(detector, n, weights, rate)
        usual = np.minimum(usual, theory_limits(detector, n, weights, 0.5))
    else:
        limits = np.array([held_out_limit(held_out[:, k], float(weights[k]), rate) for k in range(3)])
        if not detector.row_kernel:
            # A fit on n rows of d columns errs n / (n − d) times too much, and a fold's has fewer rows.
            share = len(detector.centre) / n
            limits[2] *= (1 - share * FOLDS / (FOLDS - 1)) / (1 - share)
    limits = np.maximum(limits, _LEAST_LIMIT)
    if settings.alarm == "t2_or_spe":
        # The rule's statistic is then the larger of T² and SPE, each as a share of its limit.
        limits[2] = 1.0
    return usual, limits
