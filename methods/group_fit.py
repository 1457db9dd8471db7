"""Everything that is fitted on one group's values, whichever rows it then scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.arrays import Flags, Floats
from eigenrank.methods.diagnostics import Suitability, assess
from eigenrank.methods.factor_analysis import Factors, extract
from eigenrank.methods.model import Model, fit
from eigenrank.methods.moments import Moments, Sample
from eigenrank.methods.ranks import MIN_ENTITIES
from eigenrank.methods.recipe import Recipe


@dataclass(frozen=True)
class GroupFit:
    """A group's model, with its principal components and diagnostics.

    `analysis` decomposes the values divided by `spread`. Those are the scaled values if textbook PCA weighs
    them, and otherwise z-scores.
    """

    sample: Sample
    outliers: Flags
    model: Model
    spread: Floats
    analysis: pca.Analysis
    factors: Factors
    suitability: Suitability

    @classmethod
    def of(cls, values: Floats, outliers: Flags, recipe: Recipe) -> GroupFit:
        sample = Sample.of(values)
        whole = sample.whole
        model = fit(sample.whole, recipe)
        as_scaled = recipe.uses_textbook and not recipe.members
        spread = model.scaler.spread if as_scaled else np.where(whole.varies, whole.deviation, 1.0)
        analysis = pca.analyse(whole.covariance(spread), whole.varies, recipe.components)
        factors = extract(analysis, recipe.sign, rotate=recipe.rotation == "varimax")
        return cls(sample, outliers, model, spread, analysis, factors, assess(whole))

    @cached_property
    def score_range(self) -> tuple[float, float]:
        scores = self.model.scores(self.sample)
        return float(scores.min()), float(scores.max())

    @cached_property
    def inliers(self) -> Moments:
        """The moments of the entities that are not outliers; or of all entities, if too few would be left."""
        is_enough = (~self.outliers).sum() >= MIN_ENTITIES
        return self.sample.without(np.flatnonzero(self.outliers)) if is_enough else self.sample.whole

    @cached_property
    def under_pca(self) -> dict[str, Suitability]:
        """How well PCA suits each set of indicators that it weighs, by dimension."""
        nodes = (node for node in self.model.recipe.walk() if node.uses_pca)
        return {
            node.name: assess(self.sample_of(node).whole) if node.members else self.suitability
            for node in nodes
        }

    def sample_of(self, node: Recipe) -> Sample:
        """The fitted values of the indicators below this node."""
        return Sample.of(self.sample.values[:, node.columns]) if node.members else self.sample

    def component_scores(self, scored: Sample) -> Floats:
        """The (n, k) scores of a sample on the retained components."""
        return scored.project(self.factors.score_coefficients.T / self.spread, self.sample.whole.mean).T
