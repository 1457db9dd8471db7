"""A fitted monitor: a detector with its limits. It scores any stretch as it would inside a longer one."""

from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from scipy import special

from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.methods.moments import Stack
from eigenrank.methods.scaling import fit_scaler
from eigenrank.methods.series.detectors import Detector, Settings, fault_shares, fit_detector
from eigenrank.methods.series.drift_limit import DriftLimit
from eigenrank.methods.series.kernel import landmarks_for
from eigenrank.methods.series.lagging import SHORT_GAP, Lagging, Series, Sums
from eigenrank.methods.series.limits import held_out_limit, smooth, theory_limits

FOLDS = 10
_MOST_SAMPLED = 4_000
# Subtraction loses digits when a fold holds nearly all of a column's squares.
_CANCELLATION = 1e-6
# With every component retained, SPE is rounding error.
_LEAST_LIMIT = 1e-8


@dataclass(frozen=True)
class Monitor:
    """A detector with its limits. The (3,) arrays are for T², SPE and the alarm rule's statistic."""

    lagging: Lagging
    step: float
    detector: Detector
    t2_or_spe: bool
    weights: Floats
    usual: Floats
    limits: Floats
    drift_limit: DriftLimit | None

    @property
    def context(self) -> int:
        """How many earlier rows bear on a row's unsmoothed statistics."""
        return self.lagging.lags + SHORT_GAP

    def score(self, series: Series, skip: int = 0, previous: Floats | None = None) -> Floats:
        """(n − skip, 3) statistics, NaN where a row cannot be scored. `previous` are the last row's."""
        values = series.filled(self.step, look_ahead=False)
        rows = skip + np.flatnonzero(series.depth(values, self.step)[skip:] >= self.lagging.lags)
        raw = np.full((len(values) - skip, 3), np.nan, order="F")
        raw[rows - skip] = np.concatenate(self.lagging.map(self.detector.measure, values, rows))
        if self.drift_limit:
            distances = self.drift_limit.distances(Series(series.times, values)[skip:]).max(axis=1)
            k = 1 if self.t2_or_spe else 2
            raw[:, k] = np.maximum(raw[:, k], self.limits[k] * np.where(distances > 1, distances**2, 0.0))
        for k in range(3):
            weight, usual, limit = (float(each[k]) for each in (self.weights, self.usual, self.limits))
            raw[:, k] = smooth(
                raw[:, k], weight, usual, limit, np.nan if previous is None else float(previous[k])
            )
        if self.t2_or_spe:
            raw[:, 2] = (raw[:, :2] / self.limits[:2]).max(axis=1)
        return raw

    def fault_shares(self, series: Series, rows: Integers) -> Floats:
        """(m, p) shares of the given scored rows' statistics that each variable would explain alone."""
        detector = self.detector
        values = series.filled(self.step, look_ahead=False)
        factor = detector.whitening
        if self.t2_or_spe and not detector.row_kernel:
            loadings = detector.loadings
            within = loadings / np.sqrt(detector.eigenvalues[: loadings.shape[1]] * self.limits[0])
            factor = np.hstack(
                [within, (np.eye(len(loadings)) - loadings @ loadings.T) / np.sqrt(self.limits[1])]
            )
            factor = factor if detector.mapping is None else detector.mapping @ factor
        p = values.shape[1]
        shares = np.concatenate(
            self.lagging.map(lambda block: fault_shares(detector.scale(block), factor, p), values, rows)
        )
        if self.drift_limit:
            shares[self.drift_limit.distances(Series(series.times[rows], values[rows])) > 1] = 1.0
        return shares


@dataclass(frozen=True)
class Fitted:
    """A monitor, the `rows` that it was fitted on, and the `spikes` left out as too far from the rest."""

    monitor: Monitor
    rows: Integers
    spikes: Integers


def least_rows(p: int, lags: int) -> int:
    """How many training rows it takes for each fold to leave more rows than there are lagged columns."""
    return int(1.25 * p * (lags + 1)) + 30 + 2 * lags


def fit_monitor(
    series: Series, step: float, excluded: Flags, lagging: Lagging, settings: Settings
) -> Fitted | None:
    """Fit a detector and its limits on the rows that are not excluded; None if too few can be used."""
    values = series.filled(step, look_ahead=True)
    rows = np.flatnonzero(series.depth(values, step, excluded) >= lagging.lags)
    least = least_rows(values.shape[1], lagging.lags)
    if len(rows) < least:
        return None
    detector, held_out = _cross_validate(values, rows, lagging, settings)
    spikes = (
        _spikes(held_out[:, 2], detector.whitening.shape[1])
        & (settings.limits != "theory")
        & (not detector.row_kernel)
    )
    if spikes.any() and len(rows) - spikes.sum() >= least:
        detector, held_out = _cross_validate(values, rows[~spikes], lagging, settings)
    else:
        spikes[:] = False

    t2_or_spe = settings.alarm == "t2_or_spe"
    rate = settings.false_alarm_rate
    weights = np.where([t2_or_spe, t2_or_spe, not t2_or_spe], settings.smoothing, 1.0)
    if settings.limits == "theory":
        limits = theory_limits(detector, len(rows), weights, rate)
        usual = np.minimum(held_out.mean(axis=0), theory_limits(detector, len(rows), weights, 0.5))
    else:
        limits = np.array([held_out_limit(held_out[:, k], float(weights[k]), rate) for k in range(3)])
        usual = held_out.mean(axis=0)
    limits = np.where([False, False, t2_or_spe], 1.0, np.maximum(limits, _LEAST_LIMIT))
    kept = rows[~spikes]
    drift_limit = (
        DriftLimit.of(Series(series.times[kept], values[kept]), lagging.drifting)
        if lagging.drifting.any()
        else None
    )
    return Fitted(
        Monitor(lagging, step, detector, t2_or_spe, weights, usual, limits, drift_limit), kept, rows[spikes]
    )


def _cross_validate(
    values: Floats, rows: Integers, lagging: Lagging, settings: Settings
) -> tuple[Detector, Floats]:
    """The detector of all rows, and each row's statistics under one fitted without its fold.

    L rows on each side of the fold are purged too, since their windows overlap it.
    """
    folds = np.array_split(rows, FOLDS)
    lags = lagging.lags
    by_fold = [lagging.sums(values, fold) for fold in folds]
    total = reduce(Sums.plus, by_fold)
    sampled = rows[:: len(rows) // _MOST_SAMPLED + 1] if settings.model == "kpca" else rows[:0]
    sample = lagging.matrix(values, sampled)
    robust = robust_scale(values, rows, lagging) if settings.scaling == "robust" else None

    def fit(sums: Sums, sample: Floats) -> Detector:
        centre, spread = robust or (sums.mean, sums.deviation)
        return fit_detector(
            centre,
            spread,
            sums.covariance(centre),
            sample,
            landmarks_for(len(sampled)),
            values.shape[1],
            settings,
        )

    held_out = []
    for fold, own in zip(folds, by_fold, strict=True):
        apart = partial(_apart, first=fold[0] - lags, last=fold[-1] + lags)
        purged = rows[~apart(rows) & ((rows < fold[0]) | (rows > fold[-1]))]
        others = total.plus(own, -1).plus(lagging.sums(values, purged), -1)
        if (others.products.diagonal() < _CANCELLATION * total.products.diagonal()).any():
            others = lagging.sums(values, rows[apart(rows)])
        held_out += lagging.map(fit(others, sample[apart(sampled)]).measure, values, fold)
    return fit(total, sample), np.concatenate(held_out)


def _apart(rows: Integers, first: int, last: int) -> Flags:
    return (rows < first) | (rows > last)


def robust_scale(values: Floats, rows: Integers, lagging: Lagging) -> tuple[Floats, Floats]:
    """Each lagged column's median and MAD, of at most about 20,000 evenly spaced rows."""
    scaler = fit_scaler(Stack.of(lagging.matrix(values, rows[:: len(rows) // 20_000 + 1]).T), "robust")
    return scaler.centre, scaler.spread


def _spikes(statistics: Floats, dimensions: int) -> Flags:
    """Twice as far out as one normal row in a million. A few such would raise the limit for good."""
    far = 2 * special.chdtri(dimensions, 1e-6) / special.chdtri(dimensions, 0.5)
    spikes: Flags = statistics > far * np.median(statistics)
    return spikes
