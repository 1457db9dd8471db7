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
        Column("weight", DOUBLE, "The coefficient's share of their total size; sums to 1.", within=SHARE),
        Column("coefficient", DOUBLE, "Multiplies the scaled value, if every aggregation is a sum."),
        Column("indicator_label", VARCHAR, "The indicator's label; its name if the spec gives none."),
        Column("direction", VARCHAR, "positive, negative, reciprocal, target or interval."),
        Column(
            "anchor",
            DOUBLE,
            "What orientation subtracts from: the maximum, the largest distance, or 0 under costs: ideal.",
            True,
        ),
        Column("centre", DOUBLE, "Scaled value = (oriented value − centre) / spread."),
        Column("spread", DOUBLE, "See centre.", within=(ulp(0), inf)),
        Column("floor", DOUBLE, "Lower values are raised to this.", True),
        Column("cap", DOUBLE, "Higher values are lowered to this.", True),
        Column("log_origin", DOUBLE, "If it is logged, ln(value − log_origin) is scored.", True),
        Column("log_lowest", DOUBLE, "Below this value, that log is continued by its tangent.", True),
        Column("is_constant", BOOLEAN, "Whether the fitted values were all the same."),
        Column("kmo", DOUBLE, "The indicator's Kaiser–Meyer–Olkin measure.", True, SHARE),
        Column(
            "communality",
            DOUBLE,
            "The share of its variance that the retained components hold.",
            within=SHARE,
        ),
        Column("ideal_low", DOUBLE, "The target, or the start of the best interval.", True),
        Column("ideal_high", DOUBLE, "The target, or the end of the best interval.", True),
        Column("scaled_floor", DOUBLE, "Under the spec's cap, lower scaled values are raised to this.", True),
        Column("scaled_cap", DOUBLE, "Under the spec's cap, higher scaled values are lowered to this.", True),
        Column("entropy", DOUBLE, "The entropy method's e; NULL unless that method weighs it.", True),
        Column("divergence", DOUBLE, "That method's d = 1 − e, to which its weights are proportional.", True),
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
        Column("share", DOUBLE, "Its share of the total variance.", within=SHARE),
        Column("cumulative", DOUBLE, "The share of this and all earlier components.", within=SHARE),
        Column("retained", BOOLEAN, "Whether the retention rule keeps it."),
        Column(
            "rotated_variance",
            DOUBLE,
            "The sum of squared loadings of the rotated factor of this number; NULL unless it is rotated.",
            True,
        ),
        Column("rotated_share", DOUBLE, "That sum's share of the total variance.", True, SHARE),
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
            "eigenvector", DOUBLE, "The entry of the unit eigenvector, signed by rule sum or else largest."
        ),
        Column("loading", DOUBLE, "eigenvector × √eigenvalue."),
        Column("signed_entry", DOUBLE, "The entry as the sign rule has it enter a PCA score."),
        Column("rotated_loading", DOUBLE, "The loading after pca.rotation, on a retained component.", True),
        Column(
            "score_coefficient", DOUBLE, "Times the centred scaled value, summed: the component score.", True
        ),
    ),
)
