"""The training rows in contiguous parts, each judged by a model that was fitted without it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from scipy import special

from eigenrank.methods.arrays import Flags, Floats, Integers, reciprocal_or_zero
from eigenrank.methods.moments import Stack
from eigenrank.methods.scaling import fit_scaler
from eigenrank.methods.series.detectors import Covariance, Detector, Settings, fit_detector
from eigenrank.methods.series.kernel import landmarks_for
from eigenrank.methods.series.lagging import Lagging, Sums
from eigenrank.methods.series.own_limits import LEAST_DRIFT, OwnLimits, Wandering, precision_of, wandering_of

FOLDS = 10
_KERNEL_ROWS = 4_000
_SAMPLED_ROWS = 20_000
# Subtraction loses digits when a fold holds nearly all of a column's squares.
_CANCELLATION = 1e-6
# A spike is this many times as far out as one normal row in a million.
_SPIKE = 10.0
_TAIL = 0.99
_LEAST_NOISE = 0.01


@dataclass(frozen=True)
class Folds:
    """Contiguous parts of the training rows, each with the sums of the `fitted` rows outside it.

    L rows on each side of a part are purged too, since their windows overlap it. `noise` and `offsets`
    are variances allowed to each of the m measurements: from row to row, and over a whole lag window.
    """

    values: Floats
    as_scored: Floats
    parts: list[Integers]
    fitted: Integers
    others: list[Sums]
    total: Sums
    robust: tuple[Floats, Floats] | None
    lagging: Lagging
    m: int
    settings: Settings

    @classmethod
    def of(
        cls,
        values: Floats,
        as_scored: Floats,
        rows: Integers,
        fitted: Integers,
        lagging: Lagging,
        m: int,
        settings: Settings,
    ) -> Folds:
        """Split the `rows` into parts, and sum up the `fitted` rows that lie outside each part."""
        parts = np.array_split(rows, FOLDS)
        sums = [lagging.sums(values, fitted[~_apart(fitted, part, 0)]) for part in parts]
        total = reduce(Sums.plus, sums)
        for k, part in enumerate(parts):
            apart = _apart(fitted, part, lagging.lags)
            purged = lagging.sums(values, fitted[~apart & _apart(fitted, part, 0)])
            sums[k] = total.plus(sums[k], -1).plus(purged, -1)
            if (sums[k].products.diagonal() < _CANCELLATION * total.products.diagonal()).any():
                sums[k] = lagging.sums(values, fitted[apart])
        robust = None
        if settings.scaling != "zscore":
            robust = robust_scale(values, fitted, lagging, settings.scaling)
        return cls(values, as_scored, parts, fitted, sums, total, robust, lagging, m, settings)

    def spikes(self, noise: Floats) -> Flags:
        """Flag the rows that are so far out that fitting them would blunt the model; a tenth at most."""
        errors = self._errors(noise, np.zeros(self.m), 1, lambda whitened, _: np.vecdot(whitened, whitened))
        return far_out(np.concatenate(list(errors)), self.m, _SPIKE, 0.1)

    def own_limits(self) -> tuple[OwnLimits, Wandering]:
        """Each measurement's own limits at their least, and how far its level wanders when held out."""
        q, least = len(self.lagging.origin), np.full(self.m, LEAST_DRIFT)
        deviation = self.total.deviation[:q]
        whole, *fits = (
            OwnLimits(
                self.lagging.origin + sums.mean[:q], deviation, precision_of(sums, deviation), *[least] * 3
            )
            for sums in (self.total, *self.others)
        )
        inside = [self.fitted[~_apart(self.fitted, part, 0)] for part in self.parts]
        return whole, wandering_of(self.values, inside, fits)

    def error_variances(self, noise: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        """Two variances of each measurement's error given the other columns.

        The first is the model's. The second is that of normal errors with the same tail as the held-out
        ones.
        """

        def own_errors(whitened: Floats, directions: Floats) -> Floats:
            return np.asarray(whitened @ directions.T * reciprocal_or_zero(np.vecdot(directions, directions)))

        stride = sum(map(len, self.parts)) // _SAMPLED_ROWS + 1
        directions = self._whitening(self.total, noise, offsets)[1][: self.m]
        usual = 1 / (np.vecdot(directions, directions) + 1e-300)
        # A sensor that moves in one part alone would be so far out there that every other seemed rough too.
        errors = self._errors(noise + _LEAST_NOISE * usual, offsets, stride, own_errors)
        squares = np.square(np.concatenate(list(errors)))
        return usual, np.quantile(squares, _TAIL, axis=0, method="lower") / special.chdtri(1, 1 - _TAIL)

    def cross_validate(self, noise: Floats, offsets: Floats) -> tuple[Detector, Floats]:
        """The detector of all rows, and each row's (n, 3) statistics under one fitted without its part."""
        lagging, rows = self.lagging, self.fitted
        sampled = rows[:: len(rows) // _KERNEL_ROWS + 1] if self.settings.model == "kpca" else rows[:0]
        sample = lagging.matrix(self.values, sampled)

        def fit(sums: Sums, sample: Floats) -> Detector:
            covariance = self._covariance(sums, noise, offsets)
            return fit_detector(covariance, sample, landmarks_for(len(sampled)), self.settings)

        def measure(detector: Detector, part: Integers) -> list[Floats]:
            return lagging.map(lambda block: detector.measure(detector.scale(block)), self.as_scored, part)

        held_out = []
        for part, sums in zip(self.parts, self.others, strict=True):
            held_out += measure(fit(sums, sample[_apart(sampled, part, lagging.lags)]), part)
        return fit(self.total, sample), np.concatenate(held_out)[:, :3]

    def _errors(
        self, noise: Floats, offsets: Floats, stride: int, summarize: Callable[[Floats, Floats], Floats]
    ) -> Iterator[Floats]:
        """Yield `summarize` of each block of held-out whitened rows, and of the measurements' directions."""

        def of_block(block: Floats, centre: Floats, whitening: Floats) -> Floats:
            return summarize(np.subtract(block, centre, out=block) @ whitening, whitening[: self.m])

        for part, sums in zip(self.parts, self.others, strict=True):
            centre, whitening = self._whitening(sums, noise, offsets)
            yield from self.lagging.map(
                partial(of_block, centre=centre, whitening=whitening), self.as_scored, part[::stride]
            )

    def _whitening(self, sums: Sums, noise: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        """The centre of the unscaled rows, and the matrix that whitens the errors in predicting them."""
        covariance = self._covariance(sums, noise, offsets)
        return covariance.centre, covariance.watch(Settings())[1] / covariance.spread[:, None]

    def _covariance(self, sums: Sums, noise: Floats, offsets: Floats) -> Covariance:
        centre, spread = self.robust or (sums.mean, self.total.deviation)
        q, blocks = len(self.lagging.origin), self.lagging.lags + 1
        noise, offsets = (np.pad(each, (0, q - self.m)) for each in (noise, offsets))
        plain = sums.covariance(centre)
        allowed = plain + np.tile(np.diag(offsets), (blocks, blocks)) + np.diag(np.tile(noise, blocks))
        if self.settings.alarm == "t2_or_spe":
            # Or else the variable that may wander furthest would take the components for itself.
            spread = np.sqrt(spread**2 + np.tile(offsets, blocks))
        scales = np.outer(spread, spread)
        return Covariance(centre, spread, plain / scales, allowed / scales, q, self.m)


def far_out(statistics: Floats, dimensions: int, times: float, most: float) -> Flags:
    """Flag the squared distances that are `times` as large as that of one normal row in a million.

    No greater share of the rows than `most` is flagged.
    """
    far = times * special.chdtri(dimensions, 1e-6) / special.chdtri(dimensions, 0.5)
    middle, highest = np.quantile(statistics, [0.5, 1 - most])
    return np.asarray(statistics > max(far * middle, highest))


def robust_scale(
    values: Floats, rows: Integers, lagging: Lagging, scaling: str = "robust"
) -> tuple[Floats, Floats]:
    """Each lagged column's median, and its MAD or interquartile range as a standard deviation."""
    sample = lagging.matrix(values, rows[:: len(rows) // _SAMPLED_ROWS + 1])
    scaler = fit_scaler(Stack.of(sample.T), "robust")
    if scaling == "robust":
        return scaler.centre, scaler.spread
    lower, upper = np.quantile(sample, [0.25, 0.75], axis=0)
    return scaler.centre, np.where(upper > lower, (upper - lower) / (2 * special.ndtri(0.75)), scaler.spread)


def _apart(rows: Integers, part: Integers, margin: int) -> Flags:
    """Flag the rows that are further than `margin` from the part."""
    return np.asarray((rows < part[0] - margin) | (rows > part[-1] + margin))
