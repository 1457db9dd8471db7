"""A scoring model: a scaler and one coefficient an indicator.

The published fit, the variants and the refits all go through `fit`.
"""

from dataclasses import dataclass, replace

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Flags, Floats, fill_columns, reciprocal_or_zero
from eigenrank.methods.moments import Moments, Sample
from eigenrank.methods.scaling import Scaler, fit_scaler


@dataclass(frozen=True)
class Recipe:
    """The choices that turn oriented values into a model."""

    scaling: str = "zscore"
    components: pca.Retention = "auto"
    sign: pca.SignRule = "auto"
    denominator: pca.Denominator = "retained"


@dataclass(frozen=True)
class Model:
    """One fit, or a batch of them. Its recipe names the sign rule that `auto` resolved to."""

    recipe: Recipe
    scaler: Scaler
    components: pca.Components
    retained: Flags
    coefficients: Floats

    @property
    def weights(self) -> Floats:
        """Each coefficient's share of their total size."""
        sizes = np.abs(self.coefficients)
        return sizes * reciprocal_or_zero(sizes.sum(axis=-1, keepdims=True))

    def contributions(self, values: Floats) -> Floats:
        """Coefficient × scaled value for (n, p) oriented values, which need not be the ones fitted."""
        slopes, centre = self.coefficients / self.scaler.spread, self.scaler.centre
        return fill_columns(
            values.shape,
            lambda j, out: np.multiply(np.subtract(values[:, j], centre[j], out=out), slopes[j], out=out),
        )

    def scores(self, sample: Sample) -> Floats:
        """(..., n) sums of the contributions of every row of a sample, fitted or not."""
        slopes = self.coefficients / self.scaler.spread
        scores = (slopes * sample.unit) @ sample.reduced.T
        scores += (slopes * (sample.origin - self.scaler.centre)).sum(axis=-1, keepdims=True)
        return scores


def fit(moments: Moments, recipe: Recipe) -> Model:
    """Fit each subset of `moments`. A batch needs a sign rule other than `auto`."""
    scaler = fit_scaler(moments, recipe.scaling)
    components = pca.decompose(moments.covariance(scaler.spread), moments.varies)
    retained = pca.retain(components, recipe.components)
    if recipe.sign == "auto":
        recipe = replace(recipe, sign=pca.resolve_sign(components, retained))
    coefficients = pca.coefficients(components, retained, recipe.sign, recipe.denominator)
    return Model(recipe, scaler, components, retained, coefficients)
