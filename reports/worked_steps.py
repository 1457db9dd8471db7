"""The workbook's sheets of formulas, which work each score out from the values."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.methods.aggregation import ideal_distances
from eigenrank.reports import tables
from eigenrank.reports.columns import ShownColumn, ShownTable, column
from eigenrank.reports.excel_writer import OWN_ROW, ExcelWriter, Formulas
from eigenrank.reports.factor_tables import factor_weights
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.method_working import distance_columns
from eigenrank.reports.stored_model import stored_model
from eigenrank.spec.indicators import Indicator

# Excel refuses a formula of over 8,192 characters.
_MOST_TERMS = 100


def add_steps(
    writer: ExcelWriter,
    group: GroupResults,
    entities: pd.DataFrame,
    model: dict[str, list[str]],
) -> None:
    """Add the sheets of formulas, all with the same rows. `model` has the cells of the parameters."""
    text, spec = writer.text, group.report.spec
    values = tables.by_entity(group, text, entities, "contributions", "value", ".7g")
    names = values[:2]
    labels = group.weights["indicator_label"].tolist()
    orientation, stored = stored_model(group)
    oriented = orientation.apply(group.matrix("contributions", "value", entities))
    scaled = stored.scaler.apply(oriented)

    orienting, scaling, weighing = [], [], []
    for k, fitted in enumerate(group.weights.to_dict("records")):
        indicator = spec.indicators[fitted["indicator"]]
        orienting.append(_orient(indicator, fitted, writer.cell("values", 2 + k), model["anchor"][k]))
        formula = f"({writer.cell('oriented', 2 + k)}-{model['centre'][k]})/{model['spread'][k]}"
        scaling.append(_bounded(formula, fitted["scaled_floor"], fitted["scaled_cap"]))
        weighing.append(f"{writer.cell('scaled', 2 + k)}*{model['coefficient'][k]}")
    writer.add("values", group.name, values)
    writer.add("oriented", group.name, names + _derived(labels, orienting, oriented))
    writer.add("scaled", group.name, names + _derived(labels, scaling, scaled))

    if group.is_sum:
        parts = _derived(labels, weighing, scaled * group.weights["coefficient"].to_numpy())
    else:
        parts = tables.by_entity(group, text, entities, "contributions", "contribution", ".4f")[2:]
    published = column(text("score"), entities["score"], ".4f")
    extra = group.extra_scores(entities)
    # All groups share the sheet, and so its columns.
    if (group.report.run.frame("adjusted")["kind"] == "points").any():
        parts.append(column(text("adjustments"), extra, ".4f"))
    formula = f"SUM({writer.cell('contributions', 2, last=1 + len(parts))})"
    totals = [Formulas(text("recomputed"), published.cells, ".4f", formula), published]
    if group.report.lead == "points":
        points = f"{writer.cell('contributions', 2 + len(parts))}*{group.report.shown_per_score!r}"
        points = points if spec.decimals is None else f"ROUND({points},{spec.decimals})"
        totals.append(Formulas(text("points"), entities["points"].tolist(), group.report.lead_format, points))
    writer.add("contributions", group.name, [*names, *parts, *totals])
    computed = column(text("score"), entities["score"] - extra, ".4f")
    if group.recipe.is_plain_pca and group.recipe.uses_textbook:
        retained = group.retained_shares
        shares = retained / (retained.sum() if spec.pca.denominator == "retained" else 1)
        _add_components(
            writer,
            group,
            names,
            scaled,
            computed,
            _Components("signed_entry", shares, "eigenvectors", "component_scores"),
        )
    elif group.recipe.is_plain_pca and group.is_by_factors and spec.scaling == "zscore":
        factors = _Components("score_coefficient", factor_weights(group), "factor_weights", "by_factors")
        _add_components(writer, group, names, scaled, computed, factors)
    elif spec.aggregation == "topsis" and not spec.dimensions:
        _add_distances(writer, group, names, scaled)


class _Components(NamedTuple):
    """Which column of `loadings` gives the components' scores, their shares, and the sheets for the two."""

    entries: str
    shares: NDArray[np.float64]
    entries_sheet: str
    scores_sheet: str


def _add_components(
    writer: ExcelWriter,
    group: GroupResults,
    names: ShownTable,
    scaled: NDArray[np.float64],
    published: ShownColumn,
    own: _Components,
) -> None:
    """Add the textbook's way to the same score: each component's or factor's score, times its share."""
    text = writer.text
    vectors = group.by_component(own.entries)[: len(own.shares)]
    headings = [tables.component_name(group, text, k + 1) for k in range(len(vectors))]
    shares = column(text("weight" if group.is_by_factors else "share"), own.shares, ".1%")
    labels = group.weights["indicator_label"]
    entries = (column(label, each, ".4f") for label, each in zip(labels, vectors.T, strict=True))
    first = writer.next_row(own.entries_sheet)
    writer.add(own.entries_sheet, group.name, [column(text("component"), headings), shares, *entries])

    last = 1 + len(labels)
    projections, terms = [], []
    for j in range(len(headings)):
        vector = writer.cell(own.entries_sheet, 2, first + j, last)
        projections.append(f"SUMPRODUCT({writer.cell('scaled', 2, OWN_ROW, last)},{vector})")
        terms.append(f"{writer.cell(own.scores_sheet, 3 + j)}*{writer.cell(own.entries_sheet, 1, first + j)}")
    total = Formulas(text("recomputed"), published.cells, ".4f", "+".join(terms) or "0")
    scores = _derived(headings, projections, scaled @ vectors.T)
    writer.add(
        own.scores_sheet, group.name, [*names, total if len(terms) <= _MOST_TERMS else published, *scores]
    )


def _add_distances(
    writer: ExcelWriter, group: GroupResults, names: ShownTable, scaled: NDArray[np.float64]
) -> None:
    """Add TOPSIS's way to the score: the distances from the best and worst values, and the closeness."""
    text, (_, model) = writer.text, stored_model(group)
    root, labels, first = model.root, group.weights["indicator_label"], writer.next_row("extremes")
    rows = {"weight": root.weights, "scaled_best": root.highest, "scaled_worst": root.lowest}
    entries = (column(label, each, ".4f") for label, *each in zip(labels, *rows.values(), strict=True))
    writer.add("extremes", group.name, [column(text("indicator"), map(text, rows)), *entries])
    weights, best, worst = (writer.cell("extremes", 1, first + k, len(labels)) for k in range(len(rows)))
    own = writer.cell("scaled", 2, OWN_ROW, 1 + len(labels))
    to_best, to_worst = (writer.cell("by_distances", 2 + k) for k in range(2))
    formulas = [
        # A value beyond a baseline's extreme is no distance from it.
        f"SQRT(SUMPRODUCT(({weights}*({best}-{own}))^2*({own}<{best})))",
        f"SQRT(SUMPRODUCT(({weights}*({own}-{worst}))^2*({own}>{worst})))",
        f"IF({to_worst}=0,0,{to_worst}/({to_best}+{to_worst}))",
    ]
    results = distance_columns(*ideal_distances(root.weighted_members(lambda j: scaled[:, j])), text)
    worked = (
        Formulas(each.heading, each.cells, each.format, formula)
        for each, formula in zip(results, formulas, strict=True)
    )
    writer.add("by_distances", group.name, [*names, *worked])


def _derived(headings: Sequence[str], formulas: Sequence[str], results: NDArray[np.float64]) -> ShownTable:
    """A column of formulas for each heading, with the results that Excel shows before it recalculates."""
    columns = zip(headings, results.T.tolist(), formulas, strict=True)
    return [Formulas(heading, cells, ".4f", formula) for heading, cells, formula in columns]


def _bounded(formula: str, floor: float, cap: float) -> str:
    """The formula, held within whichever of the bounds is not NaN."""
    for function, bound in (("MAX", floor), ("MIN", cap)):
        if not np.isnan(bound):
            formula = f"{function}({formula},{bound!r})"
    return formula


def _orient(indicator: Indicator, fitted: dict[Any, Any], value: str, anchor: str) -> str:
    """The formula that treats and orients the cell `value`."""
    if fitted["is_constant"]:
        return "0"
    if table := indicator.points:
        stretches = (
            f"({then - earned!r})*(MEDIAN({low!r},{value},{high!r})-({low!r}))/{high - low!r}"
            for (low, earned), (high, then) in pairwise(table.items())
        )
        return "+".join([repr(next(iter(table.values()))), *stretches])
    value = _bounded(value, fitted["floor"], fitted["cap"])
    if not np.isnan(origin := fitted["log_origin"]):
        lowest = fitted["log_lowest"]
        value = f"(LN(MAX({value},{lowest!r})-({origin!r}))+MIN({value}-({lowest!r}),0)/{lowest - origin!r})"
    if indicator.direction in ("target", "interval"):
        low, high = indicator.interval or (indicator.target,) * 2
        return f"{anchor}-MAX({low!r}-{value},0,{value}-({high!r}))"
    if indicator.reciprocal:
        return f"1/{value}"
    return f"{anchor}-{value}" if indicator.direction == "negative" else value
