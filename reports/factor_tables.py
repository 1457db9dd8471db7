"""The report's section on factor analysis, with the tables that SPSS prints for it."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.methods.arrays import Floats
from eigenrank.reports import tables
from eigenrank.reports.blocks import Block, lines_chart
from eigenrank.reports.columns import ShownTable, column
from eigenrank.reports.group_results import GroupResults


def factor_weights(group: GroupResults) -> Floats:
    """What each factor's score is multiplied by in the composite."""
    shares = group.table("components")["rotated_share"].dropna().to_numpy()
    total = float(shares.sum()) if group.report.spec.pca.denominator == "retained" else 1.0
    return np.asarray(shares / total)


def factor_scores(group: GroupResults, entities: pd.DataFrame) -> Floats | None:
    """The (m, k) factor scores of these entities; or None, if the run stored none."""
    if "component_scores" not in group.report.run.grids:
        return None
    return group.matrix("component_scores", "score", entities)[:, : len(group.retained_shares)]


def factor_analysis(group: GroupResults, text: Texts, entities: pd.DataFrame) -> Iterator[Block]:
    """The section on factor analysis, if the weights come from it."""
    if not group.is_by_factors:
        return
    yield Block("heading", text("factor_analysis"))
    fitted_table = partial(Block, "table", covers="fit")
    if not np.isnan(group.verdict["kmo"]):
        yield fitted_table(text("adequacy_table"), tables.adequacy_table(group.verdict, text))
    yield fitted_table(text("variance_explained"), tables.components(group, text))
    rows, measure = group.table("components"), text("eigenvalue")
    numbers, series = rows["component"].astype(str).tolist(), {measure: rows["eigenvalue"]}
    yield lines_chart(text("scree_plot"), text("component"), numbers, measure, series, "fit")
    communalities = column(text("communality"), group.weights["communality"], ".3f")
    yield fitted_table(text("rotated"), [*tables.by_component(group, text, "rotated_loading"), communalities])
    if (group.weights["direction"] != "positive").any():
        yield Block("paragraph", text("of_oriented"))
    yield fitted_table(text("score_coefficients"), tables.by_component(group, text, "score_coefficient"))
    weights = factor_weights(group)
    terms = (f"{weight:.4f} × {text('factor', number=k)}" for k, weight in enumerate(weights, 1))
    yield Block("paragraph", text("composite_is", terms=" + ".join(terms)))
    if len(punished := group.weights["indicator_label"][group.weights["coefficient"] < 0]):
        yield Block("paragraph", text("punished", names=text("comma").join(punished)))
    if (scores := factor_scores(group, entities)) is not None:
        listing = [*tables.ranks_and_names(entities, text), *_score_columns(scores, weights, text)]
        yield Block("table", text("factor_composite"), listing, keys=2)
        if not np.allclose(scores @ weights, entities["score"]):
            yield Block("paragraph", text("composite_differs"))


def _score_columns(scores: Floats, weights: Floats, text: Texts) -> ShownTable:
    return [
        *(column(text("factor", number=k), each, ".4f") for k, each in enumerate(scores.T, 1)),
        column(text("composite"), scores @ weights, ".4f"),
    ]
