"""How much the choices matter: method, scaling, imputation and weights varied together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers, batches
from eigenrank.methods.draws import rank_batches, rank_ranges
from eigenrank.methods.marks import Marking
from eigenrank.methods.model import Model, Node, fit
from eigenrank.methods.moments import Sample
from eigenrank.methods.ranks import rank
from eigenrank.methods.recipe import Recipe

CHOICES = ("method", "scaling", "imputation", "weights")
_SCALINGS = ("zscore", "minmax", "robust")


@dataclass(frozen=True)
class Sensitivity:
    """Each entity's ranks over the trials, and how much each choice matters.

    `shifts` are mean moves in rank: when one of CHOICES alone is varied, then without each indicator.
    One is NaN if its choice has only one level.
    `variance_shares` are the first-order shares of CHOICES in the variance of the ranks.
    """

    trials: int
    top: int
    rank_low: Integers
    rank_high: Integers
    top_chance: Floats
    shifts: Floats
    variance_shares: Floats


def most_trials(methods: int) -> int:
    """The most trials that one draw of the weights can take, given this many other methods."""
    return (methods + 1) * (len(_SCALINGS) + 1) * 3


def vary_choices(
    fitted: Sample,
    scored: Sample,
    gaps: Flags,
    recipe: Recipe,
    *,
    methods: Sequence[str],
    draws: int,
    noise: float,
    top: int,
    seed: int,
    marking: Marking,
) -> Sensitivity:
    """Rank under every combination of the choices. The first level of each choice is the published one."""
    recipes = [recipe, *(recipe.throughout(method=name, blend=()) for name in recipe.other_methods(methods))]
    scalings = [recipe.scaling, *(each for each in _SCALINGS if not recipe.scaling.startswith(each))]
    samples = _imputations(scored, gaps)
    n = len(scored.values)
    ranks = np.empty((len(recipes), len(scalings), len(samples), draws, n), dtype=np.int32)
    for (i, method), (j, scaling), (k, sample) in product(
        enumerate(recipes), enumerate(scalings), enumerate(samples)
    ):
        model = fit((sample if fitted is scored else fitted).whole, method.throughout(scaling=scaling))
        ranks[i, j, k] = _rank_with_noise(model, sample, draws, noise, seed, marking)

    published = ranks[0, 0, 0, 0]
    trials = ranks.reshape(-1, n)
    shifts, variances = [], []
    for axis in range(len(CHOICES)):
        alone = np.moveaxis(ranks, axis, 0)[1:, 0, 0, 0]
        shifts.append(np.abs(alone - published).mean() if len(alone) else np.nan)
        rest = tuple(other for other in range(len(CHOICES)) if other != axis)
        variances.append(ranks.mean(axis=rest).var(axis=0).sum())
    for column in range(scored.values.shape[1]):
        model = _fit_without(fitted, recipe, column)
        shifts.append(np.abs(rank(marking.marks(model.scores(scored)).merit) - published).mean())
    total = sum(trials[:, part].var(axis=0).sum() for part in batches(n, len(trials)))
    return Sensitivity(
        len(trials),
        top,
        *rank_ranges(published, trials),
        (trials <= top).mean(axis=0),
        np.array(shifts),
        np.array(variances) / (total or 1.0),
    )


def _fit_without(fitted: Sample, recipe: Recipe, column: int) -> Model:
    """The model with no weight on one column, which is passed off as a constant without goalposts."""
    varies = fitted.whole.varies.copy()
    varies[column] = False
    goalposts = tuple(None if j == column else each for j, each in enumerate(recipe.goalposts))
    return fit(replace(fitted.whole, varies=varies), recipe.throughout(goalposts=goalposts))


def _imputations(scored: Sample, gaps: Flags) -> list[Sample]:
    """The samples to try: as published, with gaps at the median, and with gaps at the worst value."""
    if not gaps.any():
        return [scored]
    known = np.where(gaps & ~gaps.all(axis=0), np.nan, scored.values)
    fills = (np.nanmedian(known, axis=0), np.nanmin(known, axis=0))
    return [scored, *(Sample.of(np.asfortranarray(np.where(gaps, fill, scored.values))) for fill in fills)]


def _rank_with_noise(
    model: Model, sample: Sample, draws: int, noise: float, seed: int, marking: Marking
) -> Integers:
    """The (draws, n) ranks under a model whose weights are disturbed at random, except in the first draw.

    Every model gets the same draws, so that the weights count as one choice.
    """

    def disturbed(part: slice) -> Model:
        generator = np.random.default_rng(seed)

        def factors(node: Node) -> Floats:
            drawn = generator.uniform(1 - noise, 1 + noise, (draws, len(node.members)))
            drawn[0] = 1.0
            return drawn[part]

        return replace(model, root=model.root.reweighted(factors))

    return rank_batches(
        [disturbed(part) for part in batches(draws, len(sample.values))], sample, marking=marking
    )[0]
