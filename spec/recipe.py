"""Turn the spec's choices into the recipe that the mathematics follows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from eigenrank.methods.orientation import Direction
from eigenrank.methods.recipe import Recipe
from eigenrank.methods.weighting import METHODS
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.indicators import Indicator
from eigenrank.spec.judgements import ahp_weights
from eigenrank.spec.weighing import Weighing, top_members


def recipe_for(spec: Spec, period: str = "") -> Recipe:
    """The recipe for a period. Members that do not count in it drop out, and others share their weight."""
    columns = {name: column for column, name in enumerate(spec.in_period(period).indicators)}
    goalposts = tuple(each.oriented_goalposts for each in directions_of(spec.in_period(period)))

    def build(name: str, weighing: Weighing, written: Sequence[str], inherited: str) -> Recipe:
        method = weighing.method or (inherited if METHODS[inherited].from_data else "equal")
        members: dict[str, Recipe | int] = {}
        for member in written:
            if member in columns:
                members[member] = columns[member]
            elif dimension := spec.dimensions.get(member):
                below = build(member, dimension, dimension.members, method)
                if below.members:
                    members[member] = below
        stated = weighing.weights or (
            ahp_weights(weighing.judgements, written) if weighing.judgements else {}
        )
        return Recipe(
            scaling=spec.scaling,
            cap=spec.cap,
            formula=spec.pca.formula,
            goalposts=goalposts,
            components=spec.pca.components,
            sign=spec.pca.sign,
            denominator=spec.pca.denominator,
            rotation=spec.pca.rotation,
            method=method,
            aggregation=weighing.aggregation,
            stated=tuple(stated[member] for member in members if stated),
            blend=tuple((weighing.combine or {}).items()),
            name=name,
            members=tuple(members.values()) if spec.dimensions else (),
        )

    root = build("", spec, top_members(spec.dimensions, spec.indicators), spec.method)
    themes = {
        name: tuple(columns[each] for each in own if each in columns) for name, own in spec.themes.items()
    }
    return replace(root, themes=tuple((name, own) for name, own in themes.items() if own))


def direction_of(indicator: Indicator) -> Direction:
    points = (tuple(indicator.points), tuple(indicator.points.values())) if indicator.points else None
    if indicator.target is not None:
        return Direction("interval", indicator.target, indicator.target, points=points)
    if indicator.interval:
        return Direction("interval", *indicator.interval, points=points)
    if indicator.reciprocal:
        return Direction("reciprocal")
    kind: Any = indicator.direction
    return Direction(
        kind,
        goalposts=indicator.goalposts,
        log_origin=indicator.log_origin,
        winsorize=indicator.winsorize,
        points=points,
    )


def directions_of(spec: Spec) -> list[Direction]:
    return [
        replace(each, is_reflected=False) if spec.keeps_costs and each.kind == "negative" else each
        for each in map(direction_of, spec.indicators.values())
    ]
