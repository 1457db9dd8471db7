"""The weighting methods. To add one, define it here: the spec, refits, variants and report find it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Floats, reciprocal_or_zero, shares_of
from eigenrank.methods.moments import Moments
from eigenrank.methods.recipe import Recipe

# From the moments of oriented values, the spreads that scale them and the recipe, to (..., p) weights.
Weigh = Callable[[Moments, Floats, Recipe], Floats]
_RIDGE = 0.25


@dataclass(frozen=True)
class Method:
    """One that is `from_data` needs nothing from the spec, so every run is compared with it."""

    weigh: Weigh
    english: str
    chinese: str
    from_data: bool


METHODS: dict[str, Method] = {}


def _method(name: str, english: str, chinese: str, from_data: bool = True) -> Callable[[Weigh], Weigh]:
    def register(weigh: Weigh) -> Weigh:
        METHODS[name] = Method(weigh, english, chinese, from_data)
        return weigh

    return register


def other_methods(recipe: Recipe) -> list[str]:
    """The methods that a run is compared with."""
    used = {node.method for node in recipe.walk()}
    return [name for name, method in METHODS.items() if method.from_data and {name} != used]


def weigh(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    """Weights of any total.

    A constant column gets none; if the method gives no weight at all, they are equal.
    """
    weights = METHODS[recipe.method].weigh(moments, spread, recipe) * moments.varies
    return np.where(weights.any(axis=-1, keepdims=True), weights, moments.varies)


@_method(
    "pca",
    "PCA: each retained eigenvector, times its share of the variance, summed.",
    "主成分法：各保留主成分的特征向量乘以其方差贡献率后求和。",
)
def _pca(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    analysis = pca.analyse(moments.covariance(spread), moments.varies, recipe.components)
    return pca.coefficients(analysis.components, analysis.retained, recipe.sign, recipe.denominator)


@_method(
    "distinct",
    "Distinct: weight ∝ Σ v² · λ / (λ + 0.25) over all components of the correlation matrix, "
    "so that each independent direction counts about once. Pure noise gets a full share too.",
    "去重法：权重 ∝ Σ v² · λ / (λ + 0.25)，对相关矩阵的全部主成分求和，使每个独立方向大约只计一次。"
    "纯噪声指标同样会得到完整份额。",
)
def _distinct(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    # The sum is the diagonal of R (R + ridge)⁻¹, which needs no decomposition.
    inverse = np.linalg.inv(moments.correlation + _RIDGE * np.eye(spread.shape[-1]))
    return np.asarray(1 - _RIDGE * np.diagonal(inverse, axis1=-2, axis2=-1))


@_method(
    "entropy",
    "Entropy: weight ∝ 1 − e, where e = −Σ p ln p / ln n, and p is an entity's share of the min-max values.",
    "熵权法：权重 ∝ 1 − e，其中 e = −Σ p ln p / ln n，p 为各对象极差标准化值所占的比重。",
)
def _entropy(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    above_minimum = moments.reduced_mean + (moments.origin - moments.extremes[0]) / moments.unit
    total = np.where(moments.varies, moments.count * above_minimum, 1.0)
    entropy = (np.log(total) - moments.log_sums() / total) / np.log(moments.count)
    return np.asarray(1 - entropy)


@_method(
    "critic",
    "CRITIC: weight ∝ the standard deviation of the min-max values × Σ (1 − r) over the other indicators.",
    "CRITIC 法：权重 ∝ 极差标准化值的标准差 × 与其他指标的 Σ (1 − r)。",
)
def _critic(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    lowest, highest = moments.extremes
    conflict = moments.varies.sum(axis=-1, keepdims=True) - moments.correlation.sum(axis=-1)
    # Between perfect copies, the conflict is rounding error.
    return moments.deviation * reciprocal_or_zero(highest - lowest) * np.where(conflict > 1e-9, conflict, 0.0)


@_method("equal", "Equal weights.", "等权法。")
def _equal(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    return np.ones(spread.shape)


@_method("manual", "Weights as the spec states them.", "人工赋权：采用配置中给定的权重。", from_data=False)
@_method(
    "ahp",
    "AHP: the principal eigenvector of the pairwise judgements, several judges merged by geometric mean.",
    "层次分析法：取两两比较矩阵的主特征向量；多位专家的判断按几何平均合并。",
    from_data=False,
)
def _stated(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    return np.array(recipe.stated)


@_method(
    "combined",
    "Combined: the geometric mean, in the stated shares, of each method's weights.",
    "组合赋权：按给定份额，对各方法的权重取加权几何平均。",
    from_data=False,
)
def _combined(moments: Moments, spread: Floats, recipe: Recipe) -> Floats:
    total = sum(share for _, share in recipe.blend)
    product = np.ones(spread.shape)
    sign = np.ones(spread.shape)
    for method, share in recipe.blend:
        weights = shares_of(weigh(moments, spread, recipe.throughout(method=method)))
        product = product * np.abs(weights) ** (share / total)
        sign = np.minimum(sign, np.sign(weights))
    # A negative weight stays negative, so that it is reported.
    return product * sign
