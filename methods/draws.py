"""Rank ranges, from draws that vary the entities fitted, the weights, the scaling and uncertain values."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Flags, Floats, Integers, batches, blocks, map_threads, order_by_values
from eigenrank.methods.factor_analysis import has_turned_factor
from eigenrank.methods.grades import Grading
from eigenrank.methods.marks import Marking
from eigenrank.methods.model import Model, fit
from eigenrank.methods.moments import Moments, Sample
from eigenrank.methods.orientation import Orientation
from eigenrank.methods.ranks import rank, share_displaced, top_size
from eigenrank.methods.recipe import Recipe
from eigenrank.methods.scaling import fit_scaler
from eigenrank.methods.weighting import STATED

# Up to this many entities, leaving each out in turn is cheap whatever the spec asks for.
_FEW = 200
# Decomposing a matrix costs about as much as this many passes over it.
_DECOMPOSING = 12
# This many refits are enough to show whether the count and the signs of the components hold.
_CHECKED_FOR_FLIPS = 100
_PLAIN = Marking()


@dataclass(frozen=True)
class DrawPlan:
    """How many draws to make and what they `vary`. The fields follow the spec's `robustness`."""

    count: int
    vary: tuple[str, ...]
    drop: float
    weight_noise: float
    seed: int
    indicators: tuple[str, ...]
    draw_by: str = "values"

    def dropped_from(self, sample: Sample) -> Integers:
        """The (B, d) rows of this sample that each refit leaves out."""
        dropped = draw_dropped(len(sample.values), self.count, self.drop, self.seed)
        if self.draw_by == "ids":
            return dropped
        return order_by_values(sample.values, self.indicators).astype(np.int32)[dropped]


@dataclass(frozen=True)
class Flips:
    """The shares of the refits that keep another number of components, or flip a sign."""

    components: float
    sign: float


@dataclass(frozen=True)
class UncertainValues:
    """The values that the draws vary, and how each is drawn.

    `values` is (m, p), in the indicators' own units, for the entities in `rows`. A value in a `noisy` column
    is drawn around itself by its standard error. An imputed value, at `cells`, is instead picked from
    `donors[start:stop]`, where its row of `spans` gives the start and the stop. An entity that is exactly
    like an earlier one, its twin, takes that one's ranks, so that chance does not tell the two apart.
    """

    rows: Integers
    twins: Integers
    values: Floats
    errors: Floats
    noisy: Integers
    cells: tuple[Integers, Integers]
    donors: Floats
    spans: Integers
    orientation: Orientation
    seed: int

    def oriented(self, draws: range) -> Floats:
        """The (B, m, p) oriented values of these draws.

        Each draw has a seed of its own, so that batching changes nothing.
        """
        drawn = np.repeat(self.values[None], len(draws), axis=0)
        noisy = self.noisy
        for number, values in zip(draws, drawn, strict=True):
            generator = np.random.default_rng([self.seed, 2, number])
            values[:, noisy] += self.errors[:, noisy] * generator.standard_normal((len(values), len(noisy)))
            values[self.cells] = self.donors[generator.integers(*self.spans.T)]
        for j in noisy:
            if self.orientation.directions[j].kind == "reciprocal":
                # Near zero, a reciprocal would have no bound.
                np.maximum(drawn[..., j], self.values[:, j] / 2, out=drawn[..., j])
        return self.orientation.apply(drawn.reshape(-1, drawn.shape[-1])).reshape(drawn.shape)


@dataclass(frozen=True)
class Ranges:
    """Each entity's rank range, and what the draws do to the leaders.

    `podium_displaced` and `top_displaced` are the shares of the first three and of the top that the median
    draw displaces. `firm_leaders` counts the entities whose whole range lies in the top.
    """

    count: int
    rank_low: Integers
    rank_high: Integers
    podium_displaced: float
    top_displaced: float
    firm_leaders: int

    @property
    def mean_range(self) -> float:
        return float((self.rank_high - self.rank_low).mean())


def automatic_resamples(n: int) -> int:
    """The default number of draws: 500, falling to 50 for large samples, which refits hardly move."""
    return int(np.clip(2_500_000 // n, 50, 500))


def draw_dropped(n: int, resamples: int, drop: float, seed: int) -> Integers:
    """Choose the (B, d) rows that each refit leaves out. Among few entities, it is each row in turn."""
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
    """Fit the recipe without each set of `dropped` rows, and return the models in batches.

    A batch is sized for scoring `scored` entities, or the sample's own if those are more.
    """
    n, p = sample.values.shape
    cells = max(n, scored) + _DECOMPOSING * p * min(n, p) + (p * n if recipe.members else 0)
    parts = batches(len(dropped), cells, 1 if recipe.members else 4)
    return map_threads(lambda part: fit(sample.subsets(dropped[part]), recipe), parts, cells * len(dropped))


def draw_models(sample: Sample, recipe: Recipe, plan: DrawPlan, scored: int = 0) -> list[Model]:
    """The draws' models, in batches. Half have the other scaling, unless every indicator has goalposts."""
    dropped = plan.dropped_from(sample)
    if plan.vary != ("entities",):
        dropped = np.resize(dropped, (plan.count, dropped.shape[1] if "entities" in plan.vary else 0))
    recipes = [recipe]
    if "scaling" in plan.vary and not recipe.has_fixed_scales:
        recipes.append(recipe.throughout(scaling=recipe.other_scaling))
    halves = zip(recipes, np.array_split(dropped, len(recipes)), strict=True)
    models = [model for each, half in halves for model in refit(sample, each, half, scored)]

    def noise(member: Recipe | int) -> Floats:
        # Seeded by name, so that the order of the spec's lines changes nothing.
        name = member.name if isinstance(member, Recipe) else plan.indicators[member]
        generator = np.random.default_rng([plan.seed, 1, zlib.crc32(name.encode())])
        return generator.uniform(1 - plan.weight_noise, 1 + plan.weight_noise, len(dropped))

    factors = {
        node.name: np.column_stack(list(map(noise, node.members or range(len(plan.indicators)))))
        for node in recipe.walk()
        if ("stated_weights" if node.method in STATED else "weights") in plan.vary
    }

    def disturbed(model: Model, draws: range) -> Model:
        root = model.root.reweighted(lambda node: factors[node.name][draws] if node.name in factors else 1.0)
        return replace(model, root=root)

    return list(map(disturbed, models, draws_of(models), strict=True)) if factors else models


def find_flips(sample: Sample, node: Recipe, stated_sign: str, plan: DrawPlan) -> Flips:
    """How often refits keep another number of components than the published fit, or flip a sign.

    `node` is the recipe of the published fit.
    """
    scaling = "zscore" if node.uses_factors else node.scaling

    def analyse(moments: Moments) -> pca.Analysis:
        return pca.analyse_moments(moments, fit_scaler(moments, scaling).spread, node.components)

    def flips(dropped: Integers) -> Flags:
        other = analyse(sample.subsets(dropped))
        count_differs = other.retained.sum(axis=-1) != own.retained.sum()
        if node.uses_factors:
            return np.array([count_differs, has_turned_factor(own, other)])
        refitted, k = pca.signed_vectors(other.components, node.sign), other.retained.shape[-1]
        turned = ((published[:, :k] * refitted).sum(axis=-2) < 0) & own.retained[:k] & other.retained
        switched = pca.is_unsound(other.components, other.retained) != (node.sign == "absolute")
        sign_differs = turned.any(axis=-1) | (switched & (stated_sign == "auto"))
        return np.array([count_differs, sign_differs])

    own, (n, p) = analyse(sample.whole), sample.values.shape
    published = pca.signed_vectors(own.components, node.sign)
    dropped = plan.dropped_from(sample)[:_CHECKED_FOR_FLIPS]
    cells = n + _DECOMPOSING * p * p
    in_batches = (dropped[part] for part in batches(len(dropped), cells, 1))
    parts = map_threads(flips, in_batches, cells * len(dropped))
    return Flips(*np.hstack(parts).mean(axis=1).tolist())


def draws_of(models: Sequence[Model]) -> list[range]:
    """The numbers of the draws in each batch."""
    edges = accumulate((len(model.coefficients) for model in models), initial=0)
    return [range(start, stop) for start, stop in pairwise(edges)]


def rank_batches(
    models: Sequence[Model],
    scored: Sample,
    uncertain: UncertainValues | None = None,
    grading: Grading | None = None,
    baseline: Sample | None = None,
    marking: Marking = _PLAIN,
) -> tuple[Integers, Integers]:
    """The (B, n) ranks of the entities in each draw, and the (B, k) last ranks of each draw's grades.

    Draws in which nothing varies are left out. Grades are cut on the scale of the `baseline`, if there is
    one.
    """
    draws = draws_of(models)
    ranks = np.empty((draws[-1].stop, len(scored.values)), dtype=np.int32)
    last_ranks = np.empty((len(ranks), len(grading.bounds) if grading else 0), dtype=np.int32)

    def fill(batch: int) -> None:
        model, own = models[batch], slice(draws[batch].start, draws[batch].stop)
        scores = model.scores(scored)
        if uncertain:
            scores[:, uncertain.rows] = model.apply_each(uncertain.oriented(draws[batch]))
        ends = None
        if baseline and (not marking.is_plain or (grading and grading.by == "score")):
            scale = model.scores(baseline)
            ends = scale.min(axis=-1), scale.max(axis=-1)
        marks = marking.marks(scores, ends)
        ranks[own] = rank(marks.merit)
        if uncertain:
            ranks[own, uncertain.rows] = ranks[own, uncertain.twins]
        if grading:
            last_ranks[own] = grading.last_ranks(marks)

    map_threads(fill, range(len(models)), ranks.size)
    usable = np.concatenate([model.coefficients.any(axis=-1) for model in models])
    return (ranks, last_ranks) if usable.all() or not usable.any() else (ranks[usable], last_ranks[usable])


def rank_ranges(ranks: Integers, others: Integers) -> tuple[Integers, Integers]:
    """Each entity's 5th and 95th percentile among its (B, n) other ranks.

    They are rounded outwards, and widened to include the published rank.
    """
    count, n = others.shape
    tail = (count - 1) // 20

    def percentiles(entities: slice) -> Integers:
        by_entity = others[:, entities].T.copy()
        by_entity.sort(axis=1)
        return by_entity[:, [tail, count - 1 - tail]]

    low, high = np.concatenate(map_threads(percentiles, blocks(n, count), others.size)).T
    return np.minimum(low, ranks), np.maximum(high, ranks)


def summarize_draws(ranks: Integers, drawn: Integers) -> Ranges:
    """What the (B, n) `drawn` ranks say about the published ones."""
    size = top_size(len(ranks))
    podium, top = (float(np.median(share_displaced(ranks, drawn, each))) for each in (3, size))
    low, high = rank_ranges(ranks, drawn)
    return Ranges(len(drawn), low, high, podium, top, min(int((high <= size).sum()), size))
