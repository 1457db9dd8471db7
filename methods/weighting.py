"""The weighting methods. To add one, define it here: the spec, refits, variants and report find it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Flags, Floats, reciprocal_or_zero, shares_of
from eigenrank.methods.factor_analysis import composite_coefficients
from eigenrank.methods.moments import Moments, Stack
from eigenrank.methods.recipe import Recipe

# From the moments of oriented values, the spreads that scale them and the recipe, to (..., p) weights.
Weigh = Callable[[Moments, Floats, Recipe], Floats]
# From the same moments to the (..., p) figures that a paper tabulates on the way to the weights, by name.
Working = Callable[[Moments], dict[str, Floats]]
_RIDGE = 0.25
# The methods whose weights are a decision.
STATED = ("manual", "ahp")


@dataclass(frozen=True)
class Method:
    """A weighting method. One that is `from_data` needs nothing stated, so runs are compared with it.

    `working` gives its intermediate figures, if it has any, which the reports show as a table.
    """

    weigh: Weigh
    from_data: bool
    working: Working | None = None


METHODS: dict[str, Method] = {}


def _method(name: str, from_data: bool = True, working: Working | None = None) -> Callable[[Weigh], Weigh]:
    def register(weigh: Weigh) -> Weigh:
        METHODS[name] = Method(weigh, from_data, working)
        return weigh

    return register


def methods_from_data() -> tuple[str, ...]:
    return tuple(name for name, method in METHODS.items() if method.from_data)


def weigh(moments: Moments, spread: Floats, recipe: Recipe, fixed: Flags | bool = False) -> Floats:
    """The members' weights under the recipe's method, which need not sum to 1.

    If the method gives no weight at all, they are equal. A constant column gets no weight, unless it has
    `fixed` bounds and a weight that the data does not decide.
    """
    counted = moments.varies | (fixed & (recipe.method in ("equal", *STATED)))
    weights = METHODS[recipe.method].weigh(moments, spread, recipe) * counted
    return np.where(weights.any(axis=-1, keepdims=True), weights, counted)


@_method("pca")
def _pca(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    if recipe.formula == "distinct":
        return _distinct(moments, spread, recipe)
    if recipe.formula == "factors":
        # As in SPSS, the factors are those of the correlations, however the values are scaled.
        analysis = pca.analyse_moments(moments, moments.deviation, recipe.components)
        of_zscores = composite_coefficients(analysis, recipe.denominator)
        return of_zscores * spread * reciprocal_or_zero(moments.deviation)
    analysis = pca.analyse_moments(moments, spread, recipe.components)
    return pca.coefficients(analysis.components, analysis.retained, recipe.sign, recipe.denominator)


@_method("distinct")
def _distinct(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    """Weights under which indicators that say the same thing share one weight: Σ v² λ / (λ + ridge)."""
    # The sum is the diagonal of R (R + ridge)⁻¹, which needs no decomposition.
    if isinstance(moments, Stack) and moments.is_wide:
        # With R = Z Zᵀ, that is Z (Zᵀ Z + ridge)⁻¹ Zᵀ, which inverts a smaller matrix.
        root = moments.root(moments.deviation)
        inverse = np.linalg.inv(root.mT @ root + _RIDGE * np.eye(moments.count))
        return np.asarray(np.vecdot(root @ inverse, root))
    inverse = np.linalg.inv(moments.correlation + _RIDGE * np.eye(spread.shape[-1]))
    return np.asarray(1 - _RIDGE * np.diagonal(inverse, axis1=-2, axis2=-1))


def _entropy_working(moments: Moments) -> dict[str, Floats]:
    above_minimum = moments.reduced_mean + (moments.origin - moments.extremes[0]) / moments.unit
    total = np.where(moments.varies, moments.count * above_minimum, 1.0)
    entropy = (np.log(total) - moments.log_sums() / total) / np.log(moments.count)
    # A constant tells nothing, so it has the greatest entropy.
    entropy = np.where(moments.varies, entropy, 1.0)
    return {"entropy": entropy, "divergence": 1 - entropy}


@_method("entropy", working=_entropy_working)
def _entropy(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    return _entropy_working(moments)["divergence"]


def _critic_working(moments: Moments) -> dict[str, Floats]:
    lowest, highest = moments.extremes
    contrast = moments.deviation * reciprocal_or_zero(highest - lowest)
    conflict = moments.varies.sum(axis=-1, keepdims=True) - moments.correlation.sum(axis=-1)
    # Between perfect copies, the conflict is rounding error.
    conflict = np.where(conflict > 1e-9, conflict, 0.0)
    return {"contrast": contrast, "conflict": conflict, "information": contrast * conflict}


@_method("critic", working=_critic_working)
def _critic(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    return _critic_working(moments)["information"]


@_method("equal")
def _equal(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    return np.ones(spread.shape)


@_method("manual", from_data=False)
@_method("ahp", from_data=False)
def _stated(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    return np.array(recipe.stated)


@_method("combined", from_data=False)
def _combined(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    """The weighted geometric mean of several methods' weights."""
    total = sum(share for _, share in recipe.blend)
    product = np.ones(spread.shape)
    sign = np.ones(spread.shape)
    for method, share in recipe.blend:
        weights = shares_of(weigh(moments, spread, recipe.throughout(method=method)))
        product = product * np.abs(weights) ** (share / total)
        sign = np.minimum(sign, np.sign(weights))
    # A negative weight stays negative, so that it is reported.
    return product * sign
