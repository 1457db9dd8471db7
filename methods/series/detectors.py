"""Models of normal behaviour.

Each measures a row of the lag matrix by T², SPE and the alarm rule's statistic.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Floats, Integers, reciprocal_or_zero
from eigenrank.methods.series.dipca import predict_latents
from eigenrank.methods.series.kernel import KernelPca

# Added to each variance before it divides, so that exact copies of a sensor do no harm.
RIDGE = 1e-6
KEPT_SCORES = 3
# An absent reading is taken to be within about two deviations of its mean.
_ABSENT_VARIANCE = 4.0


@dataclass(frozen=True)
class Settings:
    """The spec's choices that bear on a fit."""

    model: str = "dpca"
    components: pca.Retention = 0.85
    false_alarm_rate: float = 0.01
    alarm: str = "residual"
    limits: str = "cross_validated"
    scaling: str = "zscore"
    smoothing: float = 0.2
    drift: str = "follow"


@dataclass(frozen=True)
class Detector:
    """A model of normal behaviour, which measures scaled rows of d lagged columns.

    T² and SPE are of that row, or of its image under `mapping`, against (·, k) `loadings`. The rule's
    statistic is the squared length of the row times `whitening`. Kernels replace either, if present.
    """

    centre: Floats
    spread: Floats
    mapping: Floats | None
    loadings: Floats
    eigenvalues: Floats
    whitening: Floats
    row_kernel: KernelPca | None = None
    whitened_kernel: KernelPca | None = None

    def scale(self, rows: Floats) -> Floats:
        """Centre and scale the rows, in place."""
        rows -= self.centre
        rows *= 1 / self.spread
        return rows

    def measure(self, scaled: Floats) -> Floats:
        """Each row's three statistics and its scores on the first components, as (m, 6) values.

        The score on a component that is not retained is NaN.
        """
        mapped = scaled if self.mapping is None else scaled @ self.mapping
        scores = mapped @ self.loadings
        measured = np.full((len(scaled), 3 + KEPT_SCORES), np.nan)
        measured[:, 3 : 3 + scores.shape[1]] = scores[:, :KEPT_SCORES]
        whitened = scaled @ self.whitening
        if self.row_kernel:
            measured[:, :3] = self.row_kernel.measure(mapped)
            if self.whitened_kernel:
                measured[:, 2] = self.whitened_kernel.measure(whitened)[:, 2]
            return measured
        k = scores.shape[1]
        measured[:, :2] = np.square(scores, out=scores) @ np.column_stack(
            [1 / self.eigenvalues[:k], np.ones(k)]
        )
        measured[:, 1] = np.maximum(np.vecdot(mapped, mapped) - measured[:, 1], 0.0)
        measured[:, 2] = np.vecdot(whitened, whitened)
        return measured

    def reconstruct(self, scaled: Floats, columns: Integers, variances: Floats) -> Floats:
        """Move uncertain columns, in place, to their likeliest values.

        Returns each row's squared distance moved, in those columns' variances, which adds to its
        statistic.
        """
        variances = np.where(np.isinf(variances), _ABSENT_VARIANCE, variances / self.spread[columns] ** 2)
        scaled[:, columns] = np.nan_to_num(scaled[:, columns])
        own = self.whitening[columns]
        moves = -np.linalg.solve(own @ own.T + np.diag(1 / variances), own @ (scaled @ self.whitening).T).T
        scaled[:, columns] += moves
        return np.asarray(moves**2 @ (1 / variances))


@dataclass(frozen=True)
class Covariance:
    """The covariance of the scaled lagged columns of q variables, of which the first m are measurements.

    `plain` is as in training. `allowed` adds the noise and the wandering that are to raise no alarm.
    """

    centre: Floats
    spread: Floats
    plain: Floats
    allowed: Floats
    q: int
    m: int

    @cached_property
    def net_of_states(self) -> Floats | None:
        """The matrix that maps a row to its measurements less what its states explain, if it has states."""
        if self.m == self.q:
            return None
        is_state = np.arange(len(self.plain)) % self.q >= self.m
        order = np.argsort(is_state, kind="stable")
        return innovations(self.allowed[np.ix_(order, order)], int((~is_state).sum()))[np.argsort(order)]

    def watch(self, settings: Settings) -> tuple[Floats | None, Floats]:
        """The `mapping` and the `whitening` of a detector with these settings."""
        net = self.net_of_states
        allowed = _of_image(self.allowed, net)
        mapping, is_residual = None, settings.alarm == "residual"
        if settings.model == "dipca":
            latents, mapping = predict_latents(allowed, self.m)
            watched = mapping if is_residual else np.hstack([mapping, latents])
        else:
            watched = innovations(allowed, self.m) if is_residual else np.eye(len(allowed))
        variances, axes = np.linalg.eigh(watched.T @ allowed @ watched)
        whitening = watched @ axes / np.sqrt(np.maximum(variances, 0.0) + RIDGE)
        if net is None:
            return mapping, whitening
        return net if mapping is None else net @ mapping, net @ whitening


def fit_detector(covariance: Covariance, sample: Floats, landmarks: int, settings: Settings) -> Detector:
    """Fit a detector to a covariance. A kernel model also needs a `sample` of the unscaled rows."""
    mapping, whitening = covariance.watch(settings)
    # T² and SPE stay the textbook's, unless they raise the alarms.
    decomposed = _of_image(covariance.allowed if settings.alarm == "t2_or_spe" else covariance.plain, mapping)
    analysis = pca.analyse(decomposed, decomposed.diagonal() > 1e-12, settings.components)
    components = analysis.components
    loadings = (components.eigenvectors * pca.signs(components, "largest")[0])[:, analysis.retained]
    kernels: list[KernelPca] = []
    if settings.model == "kpca":
        scaled = (sample - covariance.centre) / covariance.spread
        inputs = [scaled if mapping is None else scaled @ mapping]
        if settings.alarm != "t2_or_spe":
            inputs.append(scaled @ whitening)
        kernels = [KernelPca.of(rows, settings.components, landmarks) for rows in inputs]
    return Detector(
        covariance.centre, covariance.spread, mapping, loadings, components.eigenvalues, whitening, *kernels
    )


def _of_image(covariance: Floats, mapping: Floats | None) -> Floats:
    """The covariance of the rows after they are multiplied by `mapping`."""
    return covariance if mapping is None else mapping.T @ covariance @ mapping


def innovations(covariance: Floats, p: int) -> Floats:
    """The (d, p) matrix that maps a row to the residuals of its first p columns, given the others."""
    past = covariance[p:, p:] + RIDGE * np.eye(len(covariance) - p)
    return np.vstack([np.eye(p), -np.linalg.solve(past, covariance[p:, :p])])


def fault_shares(scaled: Floats, factor: Floats, q: int) -> Floats:
    """(m, q) shares of ‖row × factor‖² that one fault in one column alone would explain.

    These are reconstruction-based contributions (Alcala and Qin). The fault is a spike or a step anywhere
    in the lag window: with a free value at every lag, any variable could explain almost anything.
    """
    projected = scaled @ factor
    gradients = (projected @ factor.T).reshape(len(scaled), len(factor) // q, q)
    directions = factor.reshape(-1, q, factor.shape[1])
    explained = np.zeros((len(scaled), q))
    for gradient, direction in (
        (gradients, directions),
        (gradients.cumsum(axis=1), directions.cumsum(axis=0)),
    ):
        lengths = np.vecdot(direction, direction)
        weights = reciprocal_or_zero(lengths * (lengths > 1e-12 * lengths.max()))
        explained = np.maximum(explained, (gradient**2 * weights).max(axis=1))
    return np.minimum(explained * reciprocal_or_zero(np.vecdot(projected, projected))[:, None], 1.0)
