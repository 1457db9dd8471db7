"""The intermediate figures behind a model's weights, such as the entropy method's e and d."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Floats, shares_of
from eigenrank.methods.model import Model, Node
from eigenrank.methods.moments import Moments, Sample, Stack
from eigenrank.methods.recipe import Recipe
from eigenrank.methods.weighting import METHODS, weigh


@dataclass(frozen=True)
class NodeWorking:
    """One method's figures for the k members of one node, and the weights that this method alone gives."""

    node: Node
    figures: dict[str, Floats]
    weights: Floats


def workings(model: Model, recipe: Recipe, fitted: Sample, method: str) -> Iterator[NodeWorking]:
    """The intermediate figures of each node that the recipe weighs by this method."""
    nodes = {node.name: node for node, _ in model.root.walk()}
    for own in recipe.walk():
        if method in own.methods and (working := METHODS[method].working):
            node = nodes[own.name]
            moments = _of_members(model, node, fitted) if recipe.members else fitted.whole
            weights = weigh(moments, moments.deviation, own.throughout(method=method))
            yield NodeWorking(node, working(moments), shares_of(weights))


def by_indicator(model: Model, fitted: Sample, method: str, figure: str) -> Floats:
    """One intermediate figure for each of the p indicators; NaN for any that the method does not weigh."""
    found = np.full(len(model.coefficients), np.nan)
    for each in workings(model, model.recipe, fitted, method):
        for member, value in zip(each.node.members, each.figures[figure], strict=True):
            if isinstance(member, int):
                found[member] = value
    return found


def _of_members(model: Model, node: Node, fitted: Sample) -> Moments:
    """The moments of a node's members: its indicators' scaled values and its dimensions' scores."""
    return Stack.of(np.array([each.values for each in node.weighted_members(model.columns(fitted.values))]))
