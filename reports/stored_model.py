"""Rebuild a group's model from the tables that were published."""

from dataclasses import replace

import numpy as np

from eigenrank.methods.model import Model, Node
from eigenrank.methods.orientation import Orientation
from eigenrank.methods.recipe import Recipe
from eigenrank.methods.scaling import Scaler
from eigenrank.methods.skew import Treatment
from eigenrank.reports.report_data import GroupResults
from eigenrank.schemas.models import TREATMENT_COLUMNS
from eigenrank.spec.recipe import direction_of


def stored_model(group: GroupResults) -> tuple[Orientation, Model]:
    """One group's model, from its rows of `weights` and `tree`, in the order in which they were published."""
    weights, tree, spec = group.weights, group.table("tree"), group.report.spec
    columns = {name: column for column, name in enumerate(weights["indicator"])}
    directions = tuple(
        replace(direction_of(spec.indicators[name]), treatment=Treatment(*treatment))
        for name, treatment in zip(columns, weights[TREATMENT_COLUMNS].to_numpy().tolist(), strict=True)
    )

    def build(name: str) -> tuple[Recipe, Node]:
        rows = tree[tree["dimension"] == name]
        members = [
            (columns[each], columns[each]) if each in columns else build(each) for each in rows["member"]
        ]
        recipes, nodes = zip(*members, strict=True)
        method, aggregation = rows[["method", "aggregation"]].iloc[0]
        node = Node(name, nodes, aggregation, *rows[["weight", "worst", "best"]].to_numpy().T)
        return Recipe(spec.scaling, method=method, aggregation=aggregation, name=name, members=recipes), node

    recipe, root = build("")
    orientation = Orientation(directions, weights["anchor"].to_numpy(), weights["is_constant"].to_numpy())
    bounds = (
        weights["scaled_floor"].fillna(-np.inf).to_numpy(),
        weights["scaled_cap"].fillna(np.inf).to_numpy(),
    )
    scaler = Scaler(weights["centre"].to_numpy(), weights["spread"].to_numpy(), bounds if spec.cap else None)
    return orientation, Model(recipe, scaler, root)
