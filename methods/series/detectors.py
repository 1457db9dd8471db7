"""Models of normal behaviour.

Each measures a row of the lag matrix by T², SPE and the alarm rule's statistic.
"""

from dataclasses import dataclass

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Floats
from eigenrank.methods.series.dipca import predict_latents
from eigenrank.methods.series.kernel import KernelPca

# Added to each variance before it divides, so that exact copies of a sensor do no harm.
RIDGE = 1e-6


@dataclass(frozen=True)
class Settings:
    model: str = "dpca"
    components: pca.Retention = 0.85
    false_alarm_rate: float = 0.01
    alarm: str = "residual"
    limits: str = "cross_validated"
    scaling: str = "zscore"
    smoothing: float = 0.2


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

    def measure(self, rows: Floats) -> Floats:
        """(m, 3) statistics. The rows are overwritten."""
        scaled = self.scale(rows)
        if self.row_kernel:
            measured = self.row_kernel.measure(scaled)
            if self.whitened_kernel:
                measured[:, 2] = self.whitened_kernel.measure(scaled @ self.whitening)[:, 2]
            return measured
        mapped = scaled if self.mapping is None else scaled @ self.mapping
        squares = np.square(mapped @ self.loadings)
        whitened = scaled @ self.whitening
        t2, held = (
            squares @ np.column_stack([1 / self.eigenvalues[: squares.shape[1]], np.ones(squares.shape[1])])
        ).T
        return np.column_stack(
            [t2, np.maximum(np.vecdot(mapped, mapped) - held, 0.0), np.vecdot(whitened, whitened)]
        )


def fit_detector(
    centre: Floats,
    spread: Floats,
    covariance: Floats,
    sample: Floats,
    landmarks: int,
    p: int,
    settings: Settings,
) -> Detector:
    """Fit on the `covariance` of the unscaled lagged columns. A kernel needs a `sample` of their rows."""
    covariance = covariance / np.outer(spread, spread)
    mapping, decomposed = None, covariance
    if settings.model == "dipca":
        latents, mapping = predict_latents(covariance, p)
        decomposed = mapping.T @ covariance @ mapping
        watched = mapping if settings.alarm == "residual" else np.hstack([mapping, latents])
    else:
        watched = innovations(covariance, p) if settings.alarm == "residual" else np.eye(len(covariance))
    analysis = pca.analyse(decomposed, decomposed.diagonal() > 1e-12, settings.components)
    components = analysis.components
    loadings = (components.eigenvectors * pca.signs(components, "largest")[0])[:, analysis.retained]
    variances, axes = np.linalg.eigh(watched.T @ covariance @ watched)
    whitening = watched @ axes / np.sqrt(np.maximum(variances, 0.0) + RIDGE)
    kernels: list[KernelPca] = []
    if settings.model == "kpca":
        scaled = (sample - centre) / spread
        inputs = [scaled] if settings.alarm == "t2_or_spe" else [scaled, scaled @ whitening]
        kernels = [KernelPca.of(rows, settings.components, landmarks) for rows in inputs]
    return Detector(centre, spread, mapping, loadings, components.eigenvalues, whitening, *kernels)


def innovations(covariance: Floats, p: int) -> Floats:
    """(d, p): maps a row to the residuals of its first p columns regressed on the others."""
    past = covariance[p:, p:] + RIDGE * np.eye(len(covariance) - p)
    return np.vstack([np.eye(p), -np.linalg.solve(past, covariance[p:, :p])])


def fault_shares(scaled: Floats, factor: Floats, p: int) -> Floats:
    """(m, p) shares of ‖row × factor‖² that a fault in one variable alone, at all its lags, would explain.

    These are reconstruction-based contributions (Alcala and Qin), which smear less than plain ones.
    """
    by_variable = factor.reshape(-1, p, factor.shape[1]).transpose(1, 0, 2)
    projected = scaled @ factor
    gradients = (projected @ factor.T).reshape(len(scaled), -1, p).transpose(2, 0, 1)
    explained = np.vecdot(gradients @ np.linalg.pinv(by_variable @ by_variable.mT, 1e-10, True), gradients)
    shares: Floats = explained.T / np.maximum(np.vecdot(projected, projected), 1e-300)[:, None]
    return shares.clip(0.0, 1.0)
