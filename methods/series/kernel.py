"""Kernel PCA with a Gaussian kernel, through Nyström's approximation, so that its size is bounded."""

from dataclasses import dataclass

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Floats

_MOST_LANDMARKS = 200
_RIDGE = 1e-5


@dataclass(frozen=True)
class KernelPca:
    """A fitted kernel PCA. A row's scores are its kernels with the landmarks, times `axes`, less `centre`."""

    landmarks: Floats
    width: float
    axes: Floats
    centre: Floats
    eigenvalues: Floats
    retained: int
    usual_outside: float

    @classmethod
    def of(cls, rows: Floats, components: pca.Retention, landmark_count: int) -> KernelPca:
        landmarks = rows[np.linspace(0, len(rows) - 1, landmark_count).astype(int)]
        # Twice the mean squared distance between rows.
        width = 4 * float(rows.var(axis=0).sum()) or 1.0
        values, vectors = np.linalg.eigh(_kernels(landmarks, landmarks, width))
        basis = vectors[:, values > 1e-8] / np.sqrt(values[values > 1e-8])
        features = _kernels(rows, landmarks, width) @ basis
        analysis = pca.analyse(
            np.atleast_2d(np.cov(features.T)), np.ones(basis.shape[1], dtype=bool), components
        )
        axes = analysis.components.eigenvectors
        return cls(
            landmarks=landmarks,
            width=width,
            axes=basis @ axes,
            centre=features.mean(axis=0) @ axes,
            eigenvalues=analysis.components.eigenvalues,
            retained=int(analysis.retained.sum()),
            usual_outside=float(np.mean(1 - np.vecdot(features, features))),
        )

    def measure(self, rows: Floats) -> Floats:
        """Each row's T², SPE, and T² over all components, as (m, 3) values.

        What the landmarks do not span counts towards the last two.
        """
        scores = _kernels(rows, self.landmarks, self.width) @ self.axes
        outside = np.maximum(1 - np.vecdot(scores, scores), 0.0)
        k = self.retained
        squares = np.square(scores - self.centre)
        t2 = squares[:, :k] @ (1 / self.eigenvalues[:k])
        spe = squares[:, k:].sum(axis=1) + outside
        usual_outside = max(self.usual_outside, 0.0) + _RIDGE
        full_t2 = squares @ (1 / (self.eigenvalues + _RIDGE)) + outside / usual_outside
        return np.column_stack([t2, spe, full_t2])


def landmarks_for(rows: int) -> int:
    """How many landmarks to use. Each fold needs as many as the whole, or its statistics differ in scale."""
    return min(_MOST_LANDMARKS, rows // 5)


def _kernels(rows: Floats, landmarks: Floats, width: float) -> Floats:
    distances = np.vecdot(rows, rows)[:, None] + np.vecdot(landmarks, landmarks) - 2 * rows @ landmarks.T
    return np.asarray(np.exp(-np.maximum(distances, 0.0) / width))
