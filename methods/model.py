"""A scoring model: a scaler, and a tree of weights that is usually a single node.

The published fit, the variants and the refits all go through `fit`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from eigenrank.methods import pca
from eigenrank.methods.aggregation import AGGREGATIONS, Member
from eigenrank.methods.arrays import Floats, blocks, fill_columns, join_blocks, row_blocks, shares_of
from eigenrank.methods.moments import Moments, Sample, Stack
from eigenrank.methods.recipe import Recipe
from eigenrank.methods.scaling import Scaler, fit_scaler, top_of, with_cap
from eigenrank.methods.weighting import weigh

_NEARLY_ZERO = 1e-9
# Gives the (..., n) scaled values of a column.
Columns = Callable[[int], Floats]


@dataclass(frozen=True)
class Node:
    """The overall score or one dimension of a fitted model: k members, and their (..., k) weights.

    A member is a column or another node. `lowest` and `highest` are the extremes of the members' scaled
    values, and are NaN in a sum, which needs none.
    """

    name: str
    members: tuple[Node | int, ...]
    aggregation: str
    weights: Floats
    lowest: Floats
    highest: Floats

    def walk(self, weight: Floats | float = 1.0) -> Iterator[tuple[Node, Floats]]:
        """This node and every node below it, each with its members' overall weights."""
        overall = self.weights * weight
        yield self, overall
        for k, member in enumerate(self.members):
            if isinstance(member, Node):
                yield from member.walk(overall[..., k, None])

    def scores(self, columns: Columns) -> Floats:
        return AGGREGATIONS[self.aggregation].combine(self.weighted_members(columns))

    def apportion(self, columns: Columns, amounts: Floats) -> Iterator[tuple[int, Floats]]:
        """Divide (n,) amounts among the columns below this node."""
        parts = np.array(
            [AGGREGATIONS[self.aggregation].part(member) for member in self.weighted_members(columns)]
        )
        # Where the parts add up to nothing, the weights divide the amount; equally, if they are all 0.
        fallback = np.abs(self.weights[:, None]) if self.weights.any() else 1.0
        parts = np.where(parts.sum(axis=0) != 0, parts, fallback)
        for member, part in zip(self.members, parts * (amounts / parts.sum(axis=0)), strict=True):
            yield from member.apportion(columns, part) if isinstance(member, Node) else [(member, part)]

    def reweighted(self, factors: Callable[[Node], Floats | float]) -> Node:
        """This tree with each node's k weights multiplied by (..., k) factors, and made shares again."""
        members = tuple(each.reweighted(factors) if isinstance(each, Node) else each for each in self.members)
        return replace(self, members=members, weights=shares_of(self.weights * factors(self)))

    def part(self, name: str, columns: Sequence[int]) -> Node:
        """A node for some of this one's columns, as a theme needs. Their weights are rescaled to sum to 1.

        This node must have no dimensions below it.
        """
        own = list(columns)
        ends = self.lowest[..., own], self.highest[..., own]
        return Node(name, tuple(own), self.aggregation, shares_of(self.weights[..., own]), *ends)

    def weighted_members(self, columns: Columns) -> Iterator[Member]:
        # A refit may find a negative weight where the published fit has none. Only a sum can take it.
        weights = self.weights if self.aggregation == "sum" else shares_of(np.maximum(self.weights, 0.0))
        for k, member in enumerate(self.members):
            values = member.scores(columns) if isinstance(member, Node) else columns(member)
            yield Member(values, weights[..., k, None], self.lowest[..., k, None], self.highest[..., k, None])


@dataclass(frozen=True)
class Model:
    """A fitted scoring model, or a batch of them. Its recipe names the sign rules that `auto` chose."""

    recipe: Recipe
    scaler: Scaler
    root: Node

    @cached_property
    def is_linear(self) -> bool:
        return all(node.aggregation == "sum" for node in self.recipe.walk())

    @property
    def has_slopes(self) -> bool:
        """Whether a unit of an indicator adds the same to any score. Beyond a cap, it adds nothing."""
        return self.is_linear and not self.scaler.bounds

    @cached_property
    def coefficients(self) -> Floats:
        """The indicators' (..., p) overall weights. In a linear model each multiplies its scaled value."""
        if not self.recipe.members:
            return self.root.weights
        by_column = {
            member: overall[..., k]
            for node, overall in self.root.walk()
            for k, member in enumerate(node.members)
            if isinstance(member, int)
        }
        return np.stack([by_column[j] for j in range(len(by_column))], axis=-1)

    @property
    def slopes(self) -> Floats:
        """What one unit of each oriented value adds to a linear model's score."""
        return self.coefficients / self.scaler.spread

    @property
    def weights(self) -> Floats:
        """Each coefficient's share of the sum of their absolute values."""
        return np.abs(shares_of(self.coefficients))

    def columns(self, values: Floats) -> Columns:
        """A function that gives one column's scaled values, from (n, p) oriented values.

        The values may also be (B, m, p), where each fit of a batch has its own.
        """
        return lambda j: self.scaler.scale(values[..., j], j)

    @cached_property
    def dimensions(self) -> dict[str, Node]:
        """The nodes below the root, or else those of the recipe's themes, by name."""
        themes = (self.root.part(*theme) for theme in self.recipe.themes)
        return {node.name: node for node in (*themes, *(node for node, _ in self.root.walk())) if node.name}

    def apply(self, values: Floats) -> Floats:
        """(..., n) scores of (n, p) oriented values, which need not be the ones fitted."""
        return join_blocks(lambda rows: self.root.scores(self.columns(rows)), values, self._blocks(values))

    def scores(self, sample: Sample) -> Floats:
        """The (..., n) scores of a sample, as `apply` gives them. A linear model needs one matrix product."""
        if self.has_slopes:
            return sample.project(self.slopes, self.scaler.centre)
        if self.is_linear and self.coefficients.ndim == 1:
            parts = row_blocks(sample.values)
            return join_blocks(lambda rows: self.scaler.apply(rows) @ self.coefficients, sample.values, parts)
        return self.apply(sample.values)

    def apply_each(self, values: Floats) -> Floats:
        """(B, m) scores, where each fit of a batch has (m, p) oriented values of its own."""
        return self.root.scores(self.columns(values))

    def contributions(self, values: Floats) -> Floats:
        """The (n, p) parts that add up to each score: coefficient × scaled value, in a linear model."""
        if not self.is_linear:
            return join_blocks(self._apportion, values, row_blocks(values)).T
        if self.scaler.bounds:
            return self.scaler.apply(values) * self.coefficients
        slopes = self.slopes
        centre = self.scaler.centre

        # Each NumPy call has a line of its own, since mypy takes minutes over nested ones.
        def fill(j: int, out: Floats) -> None:
            np.subtract(values[:, j], centre[j], out=out)
            out *= slopes[j]

        return fill_columns(values.shape, fill)

    def add_up(self, contributions: Floats, sample: Sample) -> Floats:
        """The (n,) scores that the contributions add up to.

        Where opposed indicators cancel out, all scores are made equal, so that rounding error ranks nobody.
        """
        scores: Floats = contributions.sum(axis=1)
        sway = np.abs(self.slopes) @ (sample.highest - sample.lowest) if self.is_linear else scores.max()
        return scores if np.ptp(scores) > 1e-13 * sway else np.full(len(scores), scores.mean())

    def _blocks(self, values: Floats) -> list[slice]:
        """The blocks of rows to score at a time.

        Members are combined one by one, so each fit has only a few columns in use at a time.
        """
        return blocks(len(values), 4 * self.coefficients[..., 0].size)

    def _apportion(self, rows: Floats) -> Floats:
        columns = self.columns(rows)
        parts = dict(self.root.apportion(columns, self.root.scores(columns)))
        return np.array([parts[j] for j in range(len(parts))])


def score_each(models: Sequence[Model], sample: Sample) -> Floats:
    """(v, n) scores under v single fits. Linear ones share one pass over the sample."""
    straight = [model for model in models if model.has_slopes]
    slopes = np.reshape([model.slopes for model in straight], (len(straight), len(sample.unit)))
    projected = iter(
        sample.project(slopes, np.reshape([each.scaler.centre for each in straight], slopes.shape))
    )
    return np.array([next(projected) if model.has_slopes else model.scores(sample) for model in models])


def fit(moments: Moments, recipe: Recipe) -> Model:
    """Fit a model to each subset of `moments`. For a batch, textbook PCA needs a sign rule, not `auto`."""
    scaler = fit_scaler(moments, recipe.scaling, recipe.goalposts)
    if recipe.cap:
        is_free = np.array([not recipe.has_goalposts(j) for j in range(moments.varies.shape[-1])])
        scaler = with_cap(scaler, moments, recipe.cap, is_free)
    if recipe.members:
        recipe, root, _ = _fit_tree(recipe, partial(_fitted_column, moments, scaler, recipe))
    else:
        recipe, root = _fit_node(recipe, range(moments.varies.shape[-1]), moments, scaler)
    return Model(recipe, scaler, root)


def _fitted_column(moments: Moments, scaler: Scaler, recipe: Recipe, j: int) -> Floats:
    """Column j's scaled values among the fitted rows; zeros if it is constant and has no goalposts."""
    return scaler.scale(moments.column(j), j) * (moments.varies[..., j, None] | recipe.has_goalposts(j))


def _fit_tree(recipe: Recipe, columns: Columns) -> tuple[Recipe, Node, Floats]:
    """Fit a node and all below it. Returns the resolved recipe, the node, and its fitted rows' scores."""
    fitted = (
        _fit_tree(each, columns) if isinstance(each, Recipe) else (each, each, columns(each))
        for each in recipe.members
    )
    recipes, members, values = zip(*fitted, strict=True)
    moments = Stack.of(np.stack(values, axis=-2))
    as_they_are = fit_scaler(moments, "none")
    recipe, node = _fit_node(replace(recipe, members=recipes), members, moments, as_they_are)
    return recipe, node, replace(node, members=tuple(range(len(members)))).scores(moments.column)


def _fit_node(
    recipe: Recipe, members: Sequence[Node | int], moments: Moments, scaler: Scaler
) -> tuple[Recipe, Node]:
    """Weigh one node's members. Returns the recipe, with `sign: auto` resolved, and the node."""
    # Dimensions' scores share no scale that their covariance could honour, so PCA takes their correlations.
    has_dimensions = any(isinstance(each, Node) for each in members)
    spread = moments.deviation if has_dimensions and recipe.uses_textbook else scaler.spread
    if recipe.uses_textbook and recipe.sign == "auto":
        analysis = pca.analyse_moments(moments, spread, recipe.components)
        recipe = replace(recipe, sign=pca.resolve_sign(analysis.components, analysis.retained))
    fixed = np.array([recipe.has_goalposts(each) for each in recipe.members or range(len(members))])
    weights = weigh(moments, spread, recipe, fixed)
    lowest = highest = np.full(weights.shape, np.nan)
    if recipe.aggregation != "sum":
        lowest, highest = map(scaler.apply, moments.extremes)
        # Between goalposts a score must not depend on the others' values. A geometric mean cannot reach 0.
        top = top_of(recipe.scaling)
        bottom = top * _NEARLY_ZERO if recipe.aggregation == "geometric" else 0.0
        lowest = np.where(fixed, bottom, lowest)
        highest = np.where(fixed, top, highest)
    weights = weights if recipe.is_plain_pca and recipe.retains_components else shares_of(weights)
    return recipe, Node(recipe.name, tuple(members), recipe.aggregation, weights, lowest, highest)
