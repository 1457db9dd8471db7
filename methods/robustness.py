"""How far a ranking moves under other choices, and when some entities are left out of the fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenrank.methods.arrays import Floats, Integers, map_threads
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.model import Model, fit, score_each
from eigenrank.methods.moments import Sample
from eigenrank.methods.ranks import MIN_ENTITIES, centred_ranks, rank, share_displaced, top_size
from eigenrank.methods.recipe import Recipe

# A batch of refits works on about this many cells: few enough to stay in cache.
_BATCH_CELLS = 750_000
# Up to so many entities, leaving each out in turn is cheap whatever the spec asks for.
_FEW = 200
# Decomposing a matrix costs about as much as so many passes over it.
_DECOMPOSING = 12
# The verdict rests on these. Other methods are expected to disagree.
JUDGED_VARIANTS = ("minmax", "zscore", "without_outliers")


@dataclass(frozen=True)
class Alternatives:
    """The models that a ranking is compared with: its variants by name, and its refits in batches."""

    variants: dict[str, Model]
    refits: list[Model]


@dataclass(frozen=True)
class Variants:
    """(v, n) scores and ranks under other choices, and how well each agrees with the published ranks."""

    names: list[str]
    scores: Floats
    ranks: Integers
    correlations: Floats
    top_displaced: Floats


@dataclass(frozen=True)
class Refits:
    """Each entity's rank range, and the share of the leaders that the median refit displaces."""

    count: int
    rank_low: Integers
    rank_high: Integers
    podium_displaced: float
    top_displaced: float

    @property
    def mean_range(self) -> float:
        return float((self.rank_high - self.rank_low).mean())


def _with_method(recipe: Recipe, method: str) -> Recipe:
    """One method at every node, under that method's own default scaling."""
    return recipe.throughout(method=method, blend=(), scaling="zscore" if method == "pca" else "minmax")


def fit_variants(fitted: GroupFit, methods: Sequence[str]) -> dict[str, Model]:
    """The model under the other scaling, as in the textbook, without outliers, and by other methods."""
    sample, recipe, outliers = fitted.sample, fitted.model.recipe, fitted.outliers
    other_scaling = "minmax" if recipe.scaling == "zscore" else "zscore"
    textbook = recipe if recipe.is_plain_pca else Recipe(components=recipe.components)
    inliers = sample.without(np.flatnonzero(outliers)) if (~outliers).sum() >= MIN_ENTITIES else sample.whole
    return {
        other_scaling: fit(sample.whole, replace(recipe, scaling=other_scaling)),
        "textbook": fit(sample.whole, replace(textbook, sign="largest")),
        "without_outliers": fit(inliers, recipe),
        **{name: fit(sample.whole, _with_method(recipe, name)) for name in recipe.other_methods(methods)},
    }


def rank_variants(models: dict[str, Model], scored: Sample, ranks: Integers) -> Variants:
    scores = score_each(list(models.values()), scored)
    others = np.empty(scores.shape, dtype=np.int32)
    own = centred_ranks(ranks)

    def rank_some(variants: slice) -> list[float]:
        others[variants] = rank(scores[variants])
        return [float(own @ centred_ranks(each)) for each in others[variants]]

    parts = batches(len(scores), 2 * len(ranks), 1)
    correlations = np.concatenate(map_threads(rank_some, parts, 4 * scores.size))
    displaced = share_displaced(ranks, others, top_size(len(ranks)))
    return Variants(list(models), scores, others, correlations, displaced)


def batches(count: int, cells_each: int, least: int = 4) -> list[slice]:
    size = max(_BATCH_CELLS // cells_each, least)
    return [slice(start, start + size) for start in range(0, count, size)]


def automatic_resamples(n: int) -> int:
    """500, falling to 50 for large samples, which a dropped tenth hardly moves."""
    return int(np.clip(2_500_000 // n, 50, 500))


def draw_dropped(n: int, resamples: int, drop: float, seed: int) -> Integers:
    """(B, d) rows that each refit leaves out; among few entities, each row in turn."""
    count = max(int(drop * n + 1e-9), 1)
    if count == 1 and n <= max(resamples, _FEW):
        return np.arange(n)[:, None]
    generator = np.random.default_rng(seed)
    dropped = generator.integers(n, size=(resamples, count), dtype=np.int32)
    while True:
        dropped.sort(axis=1)
        repeats = dropped[:, 1:] == dropped[:, :-1]
        if not repeats.any():
            return dropped
        dropped[:, 1:][repeats] = generator.integers(n, size=np.count_nonzero(repeats), dtype=np.int32)


def refit(sample: Sample, recipe: Recipe, dropped: Integers, scored: int = 0) -> list[Model]:
    """Batches of models, sized for scoring `scored` entities, or as many as the sample has."""
    n, p = sample.values.shape
    cells = max(n, scored) + _DECOMPOSING * p * p + p * (n if recipe.members else dropped.shape[1])
    parts = batches(len(dropped), cells, 1 if recipe.members else 4)
    return map_threads(lambda part: fit(sample.without(dropped[part]), recipe), parts, cells * len(dropped))


def rank_batches(models: Sequence[Model], scored: Sample) -> Integers:
    """(B, n) ranks of everyone under each model, less the models in which nothing varies."""
    ends = np.cumsum([len(model.coefficients) for model in models])
    ranks = np.empty((ends[-1], len(scored.values)), dtype=np.int32)

    def fill(batch: int) -> None:
        scores = models[batch].scores(scored)
        ranks[ends[batch] - len(scores) : ends[batch]] = rank(scores)

    map_threads(fill, range(len(models)), ranks.size)
    usable = np.concatenate([model.coefficients.any(axis=-1) for model in models])
    return ranks if usable.all() or not usable.any() else ranks[usable]


def rank_ranges(ranks: Integers, others: Integers) -> tuple[Integers, Integers]:
    """The 5th and 95th percentile of (B, n) others, rounded outwards and widened to hold the rank."""
    count, n = others.shape
    tail = (count - 1) // 20

    def percentiles(entities: slice) -> Integers:
        by_entity = others[:, entities].T.copy()
        by_entity.sort(axis=1)
        return by_entity[:, [tail, count - 1 - tail]]

    low, high = np.concatenate(map_threads(percentiles, batches(n, count), others.size)).T
    return np.minimum(low, ranks), np.maximum(high, ranks)


def summarize_refits(ranks: Integers, refitted: Integers) -> Refits:
    podium, top = (
        float(np.median(share_displaced(ranks, refitted, size))) for size in (3, top_size(len(ranks)))
    )
    return Refits(len(refitted), *rank_ranges(ranks, refitted), podium, top)
