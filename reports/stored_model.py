"""Rebuild a group's model from the tables that were published."""

from dataclasses import replace

import numpy as np

from eigenrank.methods.arrays import Floats, batches
from eigenrank.methods.model import Model, Node
from eigenrank.methods.orientation import Orientation
from eigenrank.methods.recipe import Recipe
from eigenrank.methods.scaling import Scaler
from eigenrank.methods.skew import Treatment
from eigenrank.methods.what_if import needed_values
from eigenrank.reports.report_data import GroupResults
from eigenrank.schemas.results import TREATMENT_COLUMNS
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


def values_to_reach(group: GroupResults, own: Floats, goals: Floats) -> tuple[Floats, Floats]:
    """The (m, p) values of which any one would bring a row of `own` to its goal; and the (p,) ranges."""
    values, indicators = group.matrix("contributions", "value"), group.report.spec.indicators
    # What nobody has below zero is taken to be unable to go there, unless the spec gives a range.
    bounds = np.array(
        [indicators[name].range or (None, None) for name in group.weights["indicator"]], dtype=float
    )
    usual = np.where(values.min(axis=0)[:, None] >= 0, [0, np.inf], [-np.inf, np.inf])
    bounds = np.where(np.isnan(bounds), usual, bounds)
    widths = np.ptp(values, axis=0)
    widths[widths == 0] = 1
    orientation, model = stored_model(group)
    parts = batches(len(own), own.shape[1] ** 2, 1)
    needed = [needed_values(orientation, model, own[part], goals[part], bounds, widths) for part in parts]
    return np.concatenate(needed), widths
