"""The report's sections that show a method's own working: towards its weights, and TOPSIS's distances."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.methods.arrays import Floats, reciprocal_or_zero
from eigenrank.methods.model import Node
from eigenrank.methods.moments import Sample
from eigenrank.methods.weighting import METHODS
from eigenrank.methods.working import workings
from eigenrank.reports.blocks import Block
from eigenrank.reports.columns import ShownTable, column
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.indicator_system import in_system_order
from eigenrank.reports.stored_model import stored_model
from eigenrank.reports.tables import ranks_and_names


def weight_working(group: GroupResults, text: Texts, _entities: pd.DataFrame) -> Iterator[Block]:
    """A table for each method in use that has figures on the way to its weights."""
    used = dict.fromkeys(name for node in group.recipe.walk() for name in node.methods)
    for method in (name for name in used if METHODS[name].working):
        key = f"working_{method}"
        yield Block("heading", text(key))
        yield Block("table", text(key), _working_table(group, text, method), sheet=key, covers="fit")
        yield Block("paragraph", text(f"working_note_{method}", n=group.verdict["fitted_count"]))
        if group.report.spec.dimensions:
            yield Block("paragraph", text("level_by_level"))


def _working_table(group: GroupResults, text: Texts, method: str) -> ShownTable:
    """A method's figures and weight for each member of the dimensions that it weighs."""
    spec, names = group.report.spec, group.names
    labels, parents = spec.labels, spec.parents
    orientation, model = stored_model(group)
    found = list(workings(model, group.recipe, Sample.of(orientation.apply(group.fitted_values)), method))
    members = [
        member.name if isinstance(member, Node) else names[member]
        for each in found
        for member in each.node.members
    ]
    outside = text("overall") if spec.dimensions else None
    above = column(text("dimension"), (labels.get(parents.get(name, ""), outside) for name in members))
    listing = [
        *([above] if parents else []),
        column(text("member" if spec.dimensions else "indicator"), map(labels.get, members)),
        *(
            column(text(f"figure_{key}"), np.concatenate([each.figures[key] for each in found]), ".4f")
            for key in found[0].figures
        ),
        column(text("figure_weight"), np.concatenate([each.weights for each in found]), ".4f"),
    ]
    order = list(in_system_order(group)) if spec.themes else range(len(members))
    return [replace(each, cells=[each.cells[k] for k in order]) for each in listing]


def topsis_working(group: GroupResults, text: Texts, entities: pd.DataFrame) -> Iterator[Block]:
    """The ideal solutions, and each entity's distances from them: overall, and in any dimension."""
    if not (grid := group.report.run.grids.get("topsis")):
        return
    spec = group.report.spec
    yield Block("heading", text("topsis_working"))
    yield Block("table", text("ideals"), _ideals(group, text), sheet="ideals", covers="fit")
    listing = ranks_and_names(entities, text)
    to_best, to_worst = (group.matrix("topsis", each, entities) for each in ("to_best", "to_worst"))
    for k, name in enumerate(grid.labels):
        # A theme's distances are no step towards the overall score.
        if name not in spec.themes:
            before = f"{spec.labels[name]} " if name else ""
            listing += distance_columns(to_best[:, k], to_worst[:, k], text, before)
    yield Block("table", text("ideal_distances"), listing, sheet="distances_sheet", keys=2)


def distance_columns(to_best: Floats, to_worst: Floats, text: Texts, before: str = "") -> ShownTable:
    """The columns of D⁺, D⁻ and the closeness, with any text `before` their headings."""
    return [
        column(before + text("to_best"), to_best, ".6f"),
        column(before + text("to_worst"), to_worst, ".6f"),
        column(before + text("closeness"), to_worst * reciprocal_or_zero(to_best + to_worst), ".4f"),
    ]


def _ideals(group: GroupResults, text: Texts) -> ShownTable:
    """The table of TOPSIS's best and worst weighted value for each indicator."""
    spec, rows = group.report.spec, group.table("tree").query("aggregation == 'topsis'")
    # Such a cost is scored as −x, and the textbook prints x.
    costs = group.weights["indicator"][(group.weights["direction"] == "negative") & spec.keeps_costs]
    weights = rows["weight"].mask(rows["member"].isin(costs), -rows["weight"])
    return [
        column(text("member" if spec.dimensions else "indicator"), map(spec.labels.get, rows["member"])),
        column(text("weight"), rows["weight"], ".4f"),
        *(column(text(f"ideal_{end}"), weights * rows[end] + 0.0, ".6f") for end in ("best", "worst")),
    ]
