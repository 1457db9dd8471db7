"""Dynamic-inner PCA (Dong and Qin): latent variables chosen for how well their own past predicts them."""

import numpy as np

from eigenrank.methods.arrays import Floats

_MOST_STEPS = 100
# Extraction stops at a latent variable whose past explains less of it than this.
_LEAST_PREDICTABLE = 0.05


def predict_latents(covariance: Floats, p: int) -> tuple[Floats, Floats]:
    """Two maps of a lagged row: to the predicted latent variables, and to the error in predicting x(t).

    Every step is linear, so the covariance of the lagged columns is all that it needs.
    """
    lags = len(covariance) // p - 1
    blocks = covariance.reshape(lags + 1, p, lags + 1, p).transpose(0, 2, 1, 3)
    remaining = np.eye(p)
    weights = []
    for _ in range(p if lags else 0):
        direction = _most_predictable(blocks[0, 1:])
        moments = blocks @ direction @ direction
        explained = moments[0, 1:] @ np.linalg.pinv(moments[1:, 1:]) @ moments[0, 1:]
        if moments[0, 0] < 1e-9 or explained < _LEAST_PREDICTABLE * moments[0, 0]:
            break
        weights.append(remaining @ direction)
        deflate = np.eye(p) - np.outer(direction, blocks[0, 0] @ direction / moments[0, 0])
        blocks = deflate.T @ blocks @ deflate
        remaining = remaining @ deflate

    to_latents = np.kron(np.eye(lags + 1), np.reshape(weights, (-1, p)).T)
    now, past = to_latents[:, : len(weights)], to_latents[:, len(weights) :]
    predicted = past @ np.linalg.pinv(past.T @ covariance @ past, 1e-10, True) @ past.T @ covariance @ now
    loadings = np.linalg.pinv(now.T @ covariance @ now, 1e-10, True) @ now.T @ covariance[:, :p]
    return predicted, np.eye(len(covariance), p) - predicted @ loadings


def _most_predictable(cross: Floats) -> Floats:
    """The unit w that maximizes Σᵢ βᵢ wᵀCᵢw over unit β, for (L, p, p) covariances with each lag."""
    symmetric = cross + cross.mT
    beta = np.eye(len(cross))[0]
    for _ in range(_MOST_STEPS):
        values, vectors = np.linalg.eigh(np.tensordot(beta, symmetric, 1))
        direction: Floats = vectors[:, np.abs(values).argmax()]
        previous = beta
        beta = symmetric @ direction @ direction
        beta /= np.linalg.norm(beta) or 1.0
        if abs(beta @ previous) > 1 - 1e-8:
            break
    return direction
