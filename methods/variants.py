"""How far a ranking moves under other choices: its variants."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenrank.methods.arrays import Floats, Integers, batches, map_threads
from eigenrank.methods.group_fit import GroupFit
from eigenrank.methods.marks import Marks
from eigenrank.methods.model import Model, fit, score_each
from eigenrank.methods.moments import Sample
from eigenrank.methods.orientation import Orientation
from eigenrank.methods.ranks import centred_ranks, rank, share_displaced, top_size
from eigenrank.methods.recipe import Recipe

# The verdict rests on these. Other methods are expected to disagree.
JUDGED_VARIANTS = ("minmax", "zscore", "without_outliers")
# The variant `cap` holds values within this many standard deviations.
USUAL_CAP = 3


@dataclass(frozen=True)
class Variants:
    """(v, n) scores and ranks under other choices, and how well each agrees with the published ranks."""

    names: list[str]
    scores: Floats
    ranks: Integers
    correlations: Floats
    top_displaced: Floats


def _with_method(recipe: Recipe, method: str) -> Recipe:
    """The recipe with one method at every node, under that method's own default scaling."""
    return recipe.throughout(method=method, blend=(), scaling="zscore" if method == "pca" else "minmax")


def fit_variants(fitted: GroupFit, methods: Sequence[str]) -> dict[str, Model]:
    """The variants' models, by name: other scaling, textbook, without outliers, capped and other methods."""
    sample, recipe = fitted.sample, fitted.model.recipe
    textbook = recipe if recipe.is_plain_pca else Recipe(components=recipe.components)
    return {
        recipe.other_scaling: fit(sample.whole, recipe.throughout(scaling=recipe.other_scaling)),
        "textbook": fit(sample.whole, replace(textbook, formula="textbook", sign="largest")),
        "without_outliers": fit(fitted.inliers, recipe),
        **({} if recipe.cap else {"cap": fit(sample.whole, replace(recipe, cap=USUAL_CAP))}),
        **{name: fit(sample.whole, _with_method(recipe, name)) for name in recipe.other_methods(methods)},
    }


def fit_other_costs(fitted: GroupFit, orientation: Orientation) -> dict[str, Model]:
    """The variant that treats costs in TOPSIS's other way, by name; or nothing, if that would not differ.

    The two ways differ only in the anchor, which matters only under vector scaling. So the values are moved
    to the other anchor for the fit, and the model's centre is moved back, so that it scores the values as
    they are.
    """
    sample, recipe = fitted.sample, fitted.model.recipe
    is_cost = np.array([each.kind == "negative" for each in orientation.directions])
    if (recipe.aggregation, recipe.scaling) != ("topsis", "vector") or not is_cost.any():
        return {}
    is_reflected = all(each.is_reflected for each in orientation.directions)
    shift = np.where(
        is_cost & ~orientation.flat, -orientation.anchors if is_reflected else -sample.lowest, 0.0
    )
    model = fit(Sample.of(sample.values + shift).whole, recipe)
    scaler = replace(model.scaler, centre=model.scaler.centre - shift)
    return {"costs_ideal" if is_reflected else "costs_reflect": replace(model, scaler=scaler)}


def rank_variants(models: dict[str, Model], scored: Sample, ranks: Integers, marks: Marks) -> Variants:
    """Score and rank the entities under each variant, and measure its agreement with the published ranks.

    Each variant is adjusted and rounded as the published `marks` are.
    """
    scores, marking = score_each(list(models.values()), scored), marks.for_other_methods()
    others = np.empty(scores.shape, dtype=np.int32)
    own = centred_ranks(ranks)

    def rank_some(variants: slice) -> list[float]:
        others[variants] = rank(marking.marks(scores[variants]).merit)
        return [float(own @ centred_ranks(each)) for each in others[variants]]

    parts = batches(len(scores), 2 * len(ranks), 1)
    correlations = np.concatenate(map_threads(rank_some, parts, 4 * scores.size))
    displaced = share_displaced(ranks, others, top_size(len(ranks)))
    return Variants(list(models), scores, others, correlations, displaced)
