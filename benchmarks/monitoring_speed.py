"""Time fitting and scoring a monitor, limits included, beside the same work on scikit-learn.

Usage: python benchmarks/monitoring_speed.py
"""

import numpy as np
from scipy import signal, stats
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

import eigenrank

from common import side_by_side, simulate_plant

LAGS, FOLDS, SMOOTHING = 2, 10, 0.2


def fit(lagged, p):
    scaler = StandardScaler().fit(lagged)
    scaled = scaler.transform(lagged)
    # A tiny ridge takes the Cholesky solver, which is several times as quick as LinearRegression's.
    regression = Ridge(alpha=1e-6, solver="cholesky").fit(scaled[:, p:], scaled[:, :p])
    residuals = PCA(whiten=True, svd_solver="covariance_eigh").fit(
        scaled[:, :p] - regression.predict(scaled[:, p:])
    )
    return scaler, PCA(0.85, svd_solver="covariance_eigh").fit(scaled), regression, residuals


def measure(model, lagged, p):
    scaler, pca, regression, residuals = model
    scaled = scaler.transform(lagged)
    squares = pca.transform(scaled) ** 2
    whitened = residuals.transform(scaled[:, :p] - regression.predict(scaled[:, p:]))
    spe = np.vecdot(scaled, scaled) - squares.sum(axis=1)
    return np.column_stack([squares @ (1 / pca.explained_variance_), spe, np.vecdot(whitened, whitened)])


def smoothed(statistics):
    start = [(1 - SMOOTHING) * statistics[:, 2].mean()]
    statistics[:, 2] = signal.lfilter([SMOOTHING], [1, SMOOTHING - 1], statistics[:, 2], zi=start)[0]
    return statistics


def peer(frame):
    """Like eigenrank, it first tries a fit on three quarters of the rows on the rest."""
    values = frame.drop(columns="time").to_numpy()
    cut = len(values) * 3 // 4
    fit_and_score(values[:cut], values[cut:])
    return fit_and_score(values, values)


def lag(values):
    return np.hstack([values[LAGS - k : len(values) - k] for k in range(LAGS + 1)])


def fit_and_score(values, later):
    n, p = values.shape
    lagged, held_out = lag(values), []
    for fold in np.array_split(np.arange(n - LAGS), FOLDS):
        others = np.concatenate([lagged[: max(fold[0] - LAGS, 0)], lagged[fold[-1] + 1 + LAGS :]])
        held_out.append(measure(fit(others, p), lagged[fold[0] : fold[-1] + 1], p))
    held_out = smoothed(np.concatenate(held_out))
    mean, variance = held_out.mean(axis=0), held_out.var(axis=0)
    limits = variance / (2 * mean) * stats.chi2.isf(0.01, 2 * mean**2 / variance)
    return smoothed(measure(fit(lagged, p), lag(later), p)), limits


def ours(frame):
    return eigenrank.fit_monitor(frame, {"time": "time", "lags": LAGS}).score(frame)


if __name__ == "__main__":
    print("| rows × variables | eigenrank | scikit-learn | ratio |\n|---|---|---|---|")
    for rows, variables in ((2_000, 10), (20_000, 120), (200_000, 52)):
        plant = simulate_plant(rows, variables)
        (own, scored), (other, (expected, _)) = side_by_side(ours, peer, plant, rounds=3)
        np.testing.assert_allclose(scored["t2"][LAGS:], expected[:, 0], rtol=1e-6)
        # The peer makes no allowance for wandering.
        np.testing.assert_allclose(scored["statistic"][100:], expected[100 - LAGS :, 2], rtol=0.1)
        print(f"| {rows:,} × {variables} | {own:.3f} s | {other:.2f} s | {other / own:.1f}× |", flush=True)
