"""Rebuild a group's model from the tables that were published."""

from dataclasses import replace

import numpy as np

from eigenrank.methods.model import Model, Node
from eigenrank.methods.orientation import Orientation
from eigenrank.methods.recipe import Recipe
from eigenrank.methods.scaling import Scaler
from eigenrank.methods.skew import Treatment
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.pivoting import records
from eigenrank.schemas.models import TREATMENT_COLUMNS
from eigenrank.spec.recipe import direction_of


def stored_model(group: GroupResults) -> tuple[Orientation, Model]:
    """One group's model, from its rows of `weights` and `tree`, in the order in which they were published."""
    weights, tree, spec = group.weights, records(group.table("tree")), group.report.spec
    columns = {name: column for column, name in enumerate(group.names)}
    treatments = zip(*(weights[key].tolist() for key in TREATMENT_COLUMNS), strict=True)
    directions = tuple(
        replace(direction_of(indicator), treatment=Treatment(*treatment))
        for indicator, treatment in zip(group.indicators, treatments, strict=True)
    )

    def build(name: str) -> tuple[Recipe, Node]:
        rows = [each for each in tree if each["dimension"] == name]
        members = (each["member"] for each in rows)
        recipes, nodes = zip(
            *((columns[each],) * 2 if each in columns else build(each) for each in members), strict=True
        )
        method, aggregation = rows[0]["method"], rows[0]["aggregation"]
        figures = (np.array([each[key] for each in rows]) for key in ("weight", "worst", "best"))
        node = Node(name, nodes, aggregation, *figures)
        return Recipe(spec.scaling, method=method, aggregation=aggregation, name=name, members=recipes), node

    recipe, root = build("")
    orientation = Orientation(directions, weights["anchor"].to_numpy(), weights["is_constant"].to_numpy())
    bounds = (
        weights["scaled_floor"].fillna(-np.inf).to_numpy(),
        weights["scaled_cap"].fillna(np.inf).to_numpy(),
    )
    scaler = Scaler(weights["centre"].to_numpy(), weights["spread"].to_numpy(), bounds if spec.cap else None)
    return orientation, Model(recipe, scaler, root)
