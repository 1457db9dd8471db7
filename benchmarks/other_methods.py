"""Time entropy weights with TOPSIS beside pymcdm and scikit-criteria.

Each side scales, weighs, scores and ranks, and with refits gives rank ranges. "Core" is eigenrank's
mathematics doing just that. "Whole" is its Python API, which also validates, screens and ranks
seven variants, and which the peers are not asked to match.

Usage: python benchmarks/other_methods.py
"""

import numpy as np
import skcriteria
from pymcdm import methods, normalizations, weights
from scipy import stats
from skcriteria.agg.topsis import TOPSIS
from skcriteria.preprocessing.scalers import MinMaxScaler
from skcriteria.preprocessing.weighters import EntropyWeighter

import eigenrank
from eigenrank.methods import draws
from eigenrank.methods.arrays import one_blas_thread
from eigenrank.methods.model import fit
from eigenrank.methods.moments import Sample
from eigenrank.methods.ranks import rank
from eigenrank.methods.recipe import Recipe

from common import side_by_side, simulate

RECIPE = Recipe("minmax", method="entropy", aggregation="topsis")


def core(values, refits):
    with one_blas_thread():
        sample = Sample.of(values)
        ranks = rank(fit(sample.whole, RECIPE).scores(sample))
        if refits:
            models = draws.refit(sample, RECIPE, draws.draw_dropped(len(values), refits, 0.1, 0))
            draws.rank_ranges(ranks, draws.rank_batches(models, sample)[0])
    return ranks


def with_pymcdm(values, kept):
    fitted = values[kept]
    # Its entropy is wrong for a column that holds a zero, as every min-max column does.
    found = weights.entropy_weights((fitted - fitted.min(axis=0)) / np.ptp(fitted, axis=0) + 1e-12)
    scores = methods.TOPSIS(normalizations.minmax_normalization)(
        values, found, np.ones(len(found)), validation=False
    )
    return stats.rankdata(-scores, method="min")


def with_scikit_criteria(values, kept):
    whole = skcriteria.mkdm(values, [max] * values.shape[1])
    scaled = MinMaxScaler("matrix").transform(whole)
    fitted = (
        scaled
        if kept.all()
        else MinMaxScaler("matrix").transform(skcriteria.mkdm(values[kept], whole.objectives))
    )
    return (
        TOPSIS()
        .evaluate(scaled.replace(weights=EntropyWeighter().transform(fitted).weights.to_numpy()))
        .rank_
    )


def looped(peer, values, refits):
    rng, n = np.random.default_rng(0), len(values)
    if refits:
        np.percentile([peer(values, rng.permutation(n) >= n // 10) for _ in range(refits)], [5, 95], axis=0)
    return peer(values, np.ones(n, dtype=bool))


def compare(n, p, refits):
    frame, directions = simulate(n, p)
    values = np.asfortranarray(frame[list(directions)])
    spec = {
        "entity": "supplier",
        "indicators": dict.fromkeys(directions, "positive"),
        "method": "entropy",
        "aggregation": "topsis",
        "robustness": {"resamples": refits},
    }
    (own, ranks), (first, expected) = side_by_side(
        lambda: core(values, refits), lambda: looped(with_pymcdm, values, refits)
    )
    assert np.abs(ranks - expected).max() <= 1
    (whole, _), (second, _) = side_by_side(
        lambda: eigenrank.evaluate(frame, spec).ranking,
        lambda: looped(with_scikit_criteria, values, refits),
        rounds=1,
    )
    ratios = " | ".join(f"{min(first, second) / each:.1f}×" for each in (own, whole))
    return (
        f"| {n:,} × {p} | {refits:,} | {own:.3f} s | {whole:.3f} s | {first:.2f} s | {second:.2f} s | "
        f"{ratios} |"
    )


if __name__ == "__main__":
    print(
        "| entities × indicators | refits | core | whole | pymcdm | scikit-criteria | core, ratio | whole, "
        "ratio |"
    )
    print("|---" * 8 + "|")
    for shape in ((100_000, 20, 0), (500, 20, 1_000)):
        print(compare(*shape), flush=True)
