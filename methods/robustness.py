"""How far a ranking moves under other choices, and when some entities are left out of the fit."""

from dataclasses import dataclass, replace

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers, map_threads
from eigenrank.methods.model import Model, Recipe, fit
from eigenrank.methods.moments import Sample
from eigenrank.methods.ranks import MIN_ENTITIES, rank, share_displaced, top_size

# A batch of refits works on about this many cells, so that it stays in cache.
_BATCH_CELLS = 250_000


@dataclass(frozen=True)
class Variant:
    """Everyone's score and rank under another choice. Some variants bear on the verdict."""

    name: str
    scores: Floats
    ranks: Integers
    judged: bool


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


def variants(sample: Sample, model: Model, outliers: Flags) -> list[Variant]:
    recipe = model.recipe
    other_scaling = "minmax" if recipe.scaling == "zscore" else "zscore"
    choices = [
        (other_scaling, sample.whole, replace(recipe, scaling=other_scaling), True),
        ("textbook", sample.whole, replace(recipe, sign="largest"), False),
    ]
    if (~outliers).sum() >= MIN_ENTITIES:
        choices.append(("without_outliers", sample.without(np.flatnonzero(outliers)), recipe, True))
    scores = [fit(moments, choice).scores(sample) for _, moments, choice, _ in choices]
    ranks = map_threads(rank, scores, len(scores) * len(outliers))
    return [Variant(name, scores[i], ranks[i], judged) for i, (name, _, _, judged) in enumerate(choices)]


def automatic_resamples(n: int) -> int:
    """500, falling to 50 for large samples, which a dropped tenth hardly moves."""
    return int(np.clip(2_500_000 // n, 50, 500))


def draw_dropped(n: int, resamples: int, drop: float, seed: int) -> Integers:
    """(B, d) rows that each refit leaves out; each row in turn, when `drop` comes to under two."""
    count = int(drop * n + 1e-9)
    if count < 2:
        return np.arange(n)[:, None]
    generator = np.random.default_rng(seed)
    dropped = np.empty((resamples, count), dtype=np.int32)
    for rows in dropped:
        rows[:] = generator.choice(n, count, replace=False, shuffle=False)
    return dropped


def refit_ranks(sample: Sample, recipe: Recipe, dropped: Integers) -> Integers:
    """(B, n) ranks of everyone under each refit, less the refits in which nothing varies."""
    n, p = sample.values.shape
    cells = n + p * p + p * dropped.shape[1]
    size = max(_BATCH_CELLS // cells, 4)
    ranks = np.empty((len(dropped), n), dtype=np.int32)

    def refit(start: int) -> Flags:
        moments = sample.without(dropped[start : start + size])
        ranks[start : start + size] = rank(fit(moments, recipe).scores(sample))
        return np.asarray(moments.varies.any(axis=-1))

    usable = np.concatenate(map_threads(refit, range(0, len(dropped), size), cells * len(dropped)))
    return ranks if usable.all() or not usable.any() else ranks[usable]


def summarize_refits(ranks: Integers, refitted: Integers) -> Refits:
    """The 5th to 95th percentile of (B, n) ranks, rounded outwards and widened to hold the rank."""
    count, n = refitted.shape
    podium = float(np.median(share_displaced(ranks, refitted, 3)))
    top = float(np.median(share_displaced(ranks, refitted, top_size(n))))
    tail = (count - 1) // 20
    width = _BATCH_CELLS // count + 1

    def percentiles(start: int) -> Integers:
        by_entity = refitted[:, start : start + width].T.copy()
        by_entity.sort(axis=1)
        return by_entity[:, [tail, count - 1 - tail]]

    low, high = np.concatenate(map_threads(percentiles, range(0, n, width), refitted.size)).T
    return Refits(count, np.minimum(low, ranks), np.maximum(high, ranks), podium, top)
