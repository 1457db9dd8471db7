"""The tables of each group's fitted model: its weights, its tree and its components."""

from math import inf, ulp
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.schemas.results import COMPONENT, GROUP, INDICATOR, SHARE
from eigenrank.schemas.table import BOOLEAN, DOUBLE, VARCHAR, Column, Table

TREATMENT_COLUMNS = ["floor", "cap", "log_origin", "log_lowest"]


def _weights_add_up(rows: pd.DataFrame) -> Any:
    keys = [name for name in ("run_id", "group_name") if name in rows]
    totals = rows.groupby(keys)["weight"].transform("sum")
    return np.isclose(totals, 1) | (totals == 0)


WEIGHTS = Table(
    "weights",
    "One row for each indicator of a group's model.",
    ("group_name", "indicator"),
    (
        GROUP,
        INDICATOR,
        Column(
            "weight", DOUBLE, "The coefficient's share of the sum of all absolute coefficients.", within=SHARE
        ),
        Column(
            "coefficient", DOUBLE, "What the scaled value is multiplied by, if every aggregation is a sum."
        ),
        Column("indicator_label", VARCHAR, "The indicator's label; its name if the spec gives none."),
        Column("direction", VARCHAR, "positive, negative, reciprocal, target or interval."),
        Column(
            "anchor",
            DOUBLE,
            "What a value is subtracted from so that more is better: the maximum, the largest distance from "
            "the target, or 0 under costs: ideal.",
            True,
        ),
        Column("centre", DOUBLE, "The centre in: scaled value = (oriented value − centre) / spread."),
        Column(
            "spread",
            DOUBLE,
            "The spread in: scaled value = (oriented value − centre) / spread.",
            within=(ulp(0), inf),
        ),
        Column("floor", DOUBLE, "Lower values are raised to this.", True),
        Column("cap", DOUBLE, "Higher values are lowered to this.", True),
        Column("log_origin", DOUBLE, "If the indicator is logged, ln(value − log_origin) is scored.", True),
        Column("log_lowest", DOUBLE, "The value below which the log continues as a straight line.", True),
        Column("is_constant", BOOLEAN, "Whether the fitted values were all the same."),
        Column("kmo", DOUBLE, "The indicator's Kaiser–Meyer–Olkin measure.", True, SHARE),
        Column(
            "communality",
            DOUBLE,
            "The share of the indicator's variance that the retained components hold.",
            within=SHARE,
        ),
        Column("ideal_low", DOUBLE, "The target, or the start of the best interval.", True),
        Column("ideal_high", DOUBLE, "The target, or the end of the best interval.", True),
        Column("scaled_floor", DOUBLE, "Under the spec's cap, lower scaled values are raised to this.", True),
        Column("scaled_cap", DOUBLE, "Under the spec's cap, higher scaled values are lowered to this.", True),
        Column(
            "entropy", DOUBLE, "The indicator's entropy e; NULL unless the entropy method weighs it.", True
        ),
        Column(
            "divergence", DOUBLE, "d = 1 − e, to which the entropy method's weights are proportional.", True
        ),
    ),
    {"a group's weights sum to 1, or to 0 if nothing varies": _weights_add_up},
)

TREE = Table(
    "tree",
    "One row for each member of each dimension, and of the overall score.",
    ("group_name", "member"),
    (
        GROUP,
        Column("dimension", VARCHAR, "The dimension; '' for the overall score."),
        Column("member", VARCHAR, "An indicator, or a dimension below it."),
        Column(
            "weight", DOUBLE, "The member's weight in the dimension. Textbook PCA has a coefficient here."
        ),
        Column(
            "overall_weight", DOUBLE, "The product of the weights from the member up to the overall score."
        ),
        Column("method", VARCHAR, "The dimension's weighting method."),
        Column("aggregation", VARCHAR, "sum, geometric or topsis."),
        Column("sign_rule", VARCHAR, "The sign rule, if the dimension uses textbook PCA.", True),
        Column("worst", DOUBLE, "The member's lowest scaled value in the fit; NULL in a sum.", True),
        Column("best", DOUBLE, "The member's highest scaled value in the fit; NULL in a sum.", True),
    ),
)

COMPONENTS = Table(
    "components",
    "One row for each principal component with a positive eigenvalue.",
    ("group_name", "component"),
    (
        GROUP,
        COMPONENT,
        Column("eigenvalue", DOUBLE, "The variance of the scaled data along the component."),
        Column("share", DOUBLE, "The component's share of the total variance.", within=SHARE),
        Column("cumulative", DOUBLE, "The share of this and all earlier components.", within=SHARE),
        Column("retained", BOOLEAN, "Whether the component is kept, under pca.components."),
        Column(
            "rotated_variance",
            DOUBLE,
            "The sum of squared loadings of the rotated factor of this number; NULL unless it is rotated.",
            True,
        ),
        Column("rotated_share", DOUBLE, "The rotated factor's share of the total variance.", True, SHARE),
        Column("rotated_cumulative", DOUBLE, "The share of this and all earlier factors.", True, SHARE),
    ),
    {"share ≤ cumulative": lambda rows: rows["share"] <= rows["cumulative"]},
)

LOADINGS = Table(
    "loadings",
    "One row for each component and indicator.",
    ("group_name", "component", "indicator"),
    (
        GROUP,
        COMPONENT,
        INDICATOR,
        Column(
            "eigenvector",
            DOUBLE,
            "The indicator's entry in the unit eigenvector, signed as by pca.sign: sum, or else largest.",
        ),
        Column("loading", DOUBLE, "eigenvector × √eigenvalue."),
        Column(
            "signed_entry", DOUBLE, "The eigenvector's entry as a PCA score uses it, after the sign rule."
        ),
        Column("rotated_loading", DOUBLE, "The loading after pca.rotation, on a retained component.", True),
        Column(
            "score_coefficient",
            DOUBLE,
            "What the centred scaled value is multiplied by. The products add up to the component score.",
            True,
        ),
    ),
)
