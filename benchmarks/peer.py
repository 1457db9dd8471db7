"""The same evaluation as eigenrank's default, written on pandas and scikit-learn.

It takes the usual care over speed: arrays inside the loops, the covariance solver, a sample for
the MCD, and categorical keys in long tables. It does no validation and writes no messages.
"""

import warnings

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.covariance import EmpiricalCovariance, MinCovDet
from sklearn.decomposition import PCA
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from common import timed

MCD_SAMPLE = 1500
# How long each MCD took, so that it can be left out of a comparison.
MCD_SECONDS = []


def far_values(values):
    """Boxplot outliers and suspect typos, and the values with right-skewed columns logged."""
    p10, q1, median, q3, p90 = np.quantile(values, [0.1, 0.25, 0.5, 0.75, 0.9], axis=0)
    skewed = (p90 + p10 - 2 * median > 0.1 * (p90 - p10)) & (values.min(axis=0) > 0)
    far = (values < q1 - 3 * (q3 - q1)) | (values > q3 + 3 * (q3 - q1))
    typos = []
    for j in np.flatnonzero(far.any(axis=0)):
        second, largest = np.partition(values[:, j], len(values) - 2)[-2:]
        if largest >= 2 * second > 0:
            typos.append((values[:, j].argmax(), j))
    logged = values.copy(order="K")
    logged[:, skewed] = np.log(values[:, skewed])
    low, high = np.log(q1[skewed]), np.log(q3[skewed])
    far[:, skewed] &= np.abs(logged[:, skewed] - (low + high) / 2) > 3.5 * (high - low)
    return far, typos, logged


def robust_start(values, rng):
    sample = values if len(values) <= MCD_SAMPLE else values[rng.choice(len(values), MCD_SAMPLE, False)]
    with warnings.catch_warnings(action="ignore"):
        seconds, estimate = timed(MinCovDet(support_fraction=0.75, random_state=0).fit, sample)
    MCD_SECONDS.append(seconds)
    return estimate


def squared_distances(estimate, values):
    deviations = values - estimate.location_
    return np.einsum("ij,ij->i", deviations @ estimate.precision_, deviations)


def unusual_rows(values, rng):
    n, p = values.shape
    inside = squared_distances(robust_start(values, rng), values) <= stats.chi2.ppf(0.975, p)
    while True:
        m, waiting = inside.sum(), np.flatnonzero(~inside)
        cutoff = p * (m + 1) * (m - 1) / (m * (m - p)) * stats.f.isf(0.01 / n, p, m - p)
        estimate = EmpiricalCovariance().fit(values[inside])
        entering = waiting[squared_distances(estimate, values[waiting]) <= cutoff]
        if not len(entering):
            return ~inside
        inside[entering] = True


def fit(values, scaler):
    scaled = scaler.fit_transform(values)
    return scaler, PCA(svd_solver="covariance_eigh").fit(scaled), scaled


def distinct(pca):
    variances = pca.explained_variance_ / pca.explained_variance_.mean()
    weights = variances / (variances + 0.25) @ pca.components_**2
    return weights / weights.sum()


def textbook(pca):
    goal = 0.90 if pca.n_features_in_ > 15 else 0.85
    k = np.searchsorted(np.cumsum(pca.explained_variance_ratio_), goal) + 1
    return pca.explained_variance_[:k] / pca.explained_variance_[:k].sum() @ pca.components_[:k]


def refit_scores(values, kept, factors=1.0, minmax=False):
    fitted = values[kept]
    scaler, pca, _ = fit(fitted, StandardScaler())
    slopes = distinct(pca) * factors / (np.ptp(fitted, axis=0) if minmax else scaler.scale_)
    return values @ slopes - scaler.mean_ @ slopes


def other_weights(unit, pca):
    """The other methods' weights, from min-max values and the PCA of the standardized ones."""
    shares = unit / unit.sum(axis=0)
    return {
        "distinct": distinct(pca),
        "entropy": 1 + (shares * np.log(shares + 1e-300)).sum(axis=0) / np.log(len(unit)),
        "critic": unit.std(axis=0) * (1 - pca.get_covariance()).sum(axis=0),
        "equal": np.ones(unit.shape[1]),
    }


def ranks(scores):
    return stats.rankdata(-scores, method="min")


def evaluate(frame, entity, directions, resamples):
    rng, names = np.random.default_rng(0), list(directions)
    entities = pd.Index(frame[entity])
    raw = frame[names].to_numpy(float)
    n, p = raw.shape
    far, typos, logged = far_values(raw)
    outliers = unusual_rows(logged, rng) | far.any(axis=1)
    negative = np.array([direction == "negative" for direction in directions.values()])
    values = np.where(negative, raw.max(axis=0) - raw, raw)

    _, pca, scaled = fit(values, StandardScaler())
    chosen = distinct(pca)
    scores = scaled @ chosen
    ranking = pd.DataFrame({"entity": entities, "score": scores, "rank": ranks(scores)})
    ranking["score_100"] = 60 + 40 * (scores - scores.min()) / np.ptp(scores)

    other_scaled = MinMaxScaler().fit_transform(values)
    variants = {
        "minmax": other_scaled @ chosen,
        "textbook": scaled @ textbook(pca),
        "without_outliers": refit_scores(values, ~outliers),
        **{
            name: other_scaled @ (each / each.sum())
            for name, each in other_weights(other_scaled, pca).items()
        },
    }
    by_variant = {
        name: pd.DataFrame({"variant": name, "entity": entities, "score": each, "rank": ranks(each)})
        for name, each in variants.items()
    }
    agreement = {name: np.corrcoef(ranking["rank"], each["rank"])[0, 1] for name, each in by_variant.items()}
    if resamples:
        refitted = np.empty((resamples, n), dtype=np.int32)
        for draw, row in enumerate(refitted):
            kept = np.ones(n, dtype=bool)
            kept[rng.choice(n, n // 10, replace=False)] = False
            row[:] = ranks(refit_scores(values, kept, rng.uniform(0.75, 1.25, p), minmax=draw % 2))
        ranking["rank_low"], ranking["rank_high"] = np.percentile(refitted, [5, 95], axis=0)

    contributions = pd.DataFrame(
        {
            "entity": pd.Categorical.from_codes(np.tile(np.arange(n, dtype=np.int32), p), entities),
            "indicator": pd.Categorical.from_codes(np.repeat(np.arange(p, dtype=np.int16), n), names),
            "value": raw.ravel("F"),
            "contribution": (scaled * chosen).ravel("F"),
        },
        copy=False,
    )
    return {
        "ranking": ranking.sort_values("rank"),
        "weights": pd.Series(chosen / chosen.sum(), names),
        "loadings": pd.DataFrame(pca.components_.T * np.sqrt(pca.explained_variance_), names),
        "contributions": contributions,
        "comparison": pd.concat(by_variant.values()),
        "agreement": agreement,
        "findings": (np.flatnonzero(outliers), typos),
    }
