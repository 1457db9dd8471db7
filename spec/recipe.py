"""Turn the spec's choices into the recipe that the mathematics follows."""

from collections.abc import Sequence

import numpy as np

from eigenrank.messages.errors import SpecError
from eigenrank.methods import ahp
from eigenrank.methods.orientation import Direction
from eigenrank.methods.recipe import Recipe
from eigenrank.methods.weighting import METHODS
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.indicators import Indicator
from eigenrank.spec.judgements import matrix_of
from eigenrank.spec.weighing import Weighing, top_members


def recipe_for(spec: Spec, period: str = "") -> Recipe:
    """Members that do not count in the period drop out, and the others share their weight."""
    columns = {name: column for column, name in enumerate(spec.in_period(period).indicators)}

    def build(name: str, weighing: Weighing, written: Sequence[str], inherited: str) -> Recipe:
        method = weighing.method or (inherited if METHODS[inherited].from_data else "equal")
        members: dict[str, Recipe | int] = {}
        for member in written:
            if member in columns:
                members[member] = columns[member]
            elif dimension := spec.dimensions.get(member):
                below = build(member, dimension, dimension.members, method)
                members |= {member: below} if below.members else {}
        stated = weighing.weights or (_prioritize(weighing, written, name) if weighing.judgements else {})
        return Recipe(
            scaling=spec.scaling,
            components=spec.pca.components,
            sign=spec.pca.sign,
            denominator=spec.pca.denominator,
            method=method,
            aggregation=weighing.aggregation,
            stated=tuple(stated[member] for member in members if stated),
            blend=tuple((weighing.combine or {}).items()),
            name=name,
            members=tuple(members.values()) if spec.dimensions else (),
        )

    return build("", spec, top_members(spec.dimensions, spec.indicators), spec.method)


def _prioritize(weighing: Weighing, members: Sequence[str], dimension: str) -> dict[str, float]:
    place = f"dimensions.{dimension}.judgements" if dimension else "judgements"
    if len(members) > ahp.MOST_MEMBERS:
        raise SpecError(
            f"{place}: AHP compares at most {ahp.MOST_MEMBERS} members, not {len(members)}. "
            "Group them in dimensions."
        )
    judges = np.array([matrix_of(judge, members) for judge in weighing.judgements or ()])
    for number, matrix in enumerate(judges, 1):
        ratio = ahp.prioritize(matrix).consistency_ratio
        if ratio > ahp.MOST_INCONSISTENCY:
            doubt = ahp.most_doubtful(matrix)
            raise SpecError(
                f"{place}{f', judge {number}' if len(judges) > 1 else ''}: the consistency ratio "
                f"is {ratio:.3f}, above {ahp.MOST_INCONSISTENCY}. Look again at {members[doubt.first]} "
                f"over {members[doubt.second]}: it is {_as_judged(matrix[doubt.first, doubt.second])}, "
                f"and the other judgements imply {_as_judged(doubt.implied)}."
            )
    return dict(zip(members, ahp.prioritize(judges).weights.tolist(), strict=True))


def _as_judged(ratio: float) -> str:
    return f"{ratio:.3g}" if ratio >= 1 else f"1/{1 / ratio:.3g}"


def direction_of(indicator: Indicator) -> Direction:
    if indicator.target is not None:
        return Direction("interval", indicator.target, indicator.target)
    if indicator.interval:
        return Direction("interval", *indicator.interval)
    if indicator.direction == "negative":
        return Direction("reciprocal" if indicator.reciprocal else "negative")
    return Direction("positive")
