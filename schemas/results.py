"""The tables of one period's entities, verdicts and findings. `catalogue` lists all of a run's tables."""

from dataclasses import replace
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.schemas.table import BIGINT, BOOLEAN, DOUBLE, VARCHAR, Column, Table

STATUSES = ("ranked", "incomplete", "gated", "excluded", "too_few", "low_volume")
RANKED, INCOMPLETE, GATED, EXCLUDED, TOO_FEW, LOW_VOLUME = STATUSES
VERDICTS = ("stable", "caution", "reference_only")
SEVERITIES = ("warning", "note")

SHARE = (0, 1 + 1e-9)
_FROM_ONE = (1, inf)

# What identifies an entity within a period.
KEYS = ("group_name", "entity")
GROUP = Column("group_name", VARCHAR, "The group that is ranked together; '' without groups.")
ENTITY = Column("entity", VARCHAR, "The entity's id.")
ENTITY_LABEL = Column(
    "entity_label", VARCHAR, "The entity's name in this period; its id if the spec has no label."
)
STATUS = Column(
    "status",
    VARCHAR,
    "ranked, or why not: incomplete, gated, excluded, too_few or low_volume.",
    choices=STATUSES,
)
INDICATOR = Column("indicator", VARCHAR, "The indicator's name in the spec.")
COMPONENT = Column(
    "component", BIGINT, "The component's number; 1 has the largest eigenvalue.", within=_FROM_ONE
)
SCORE = Column("score", DOUBLE, "The entity's score; higher is better.")
RANK = Column(
    "rank",
    BIGINT,
    "The entity's rank in its group. 1 is best; ties share the lower number.",
    within=_FROM_ONE,
)
SOURCE_ROWS = Column(
    "source_rows",
    BIGINT,
    "How many source rows the entity's values come from; NULL in runs made by release 0.1.0.",
    True,
)
CATEGORY = Column("category", VARCHAR, "The entity's value of the spec's category.", nullable=True)
POINTS = Column(
    "points",
    DOUBLE,
    "The score from 0 to 100, which depends on no other entity; NULL unless scales and weights are fixed.",
    True,
    (0, 100),
)
# What `contributions` calls an entity's bonuses and penalties.
ADJUSTMENTS = "(adjustments)"
BASELINE_ID = Column("baseline_id", VARCHAR, "The baseline: a fingerprint of its values.")
TRANSLATION = Column(
    "translation", VARCHAR, "The same text in Chinese, or in English if the spec's language is zh."
)
_VARIANT = Column(
    "variant",
    VARCHAR,
    "What the variant changes: the name of another scaling or method, or textbook, without_outliers, cap, "
    "costs_ideal or costs_reflect.",
)
_VERDICT = Column(
    "verdict", VARCHAR, "The group's verdict: stable, caution or reference_only.", choices=VERDICTS
)


def _ranked_have_scores(rows: pd.DataFrame) -> Any:
    is_ranked = (rows["status"] == RANKED).to_numpy()
    return np.all([rows[name].array.isna() != is_ranked for name in ("score", "score_100", "rank")], axis=0)


RANKING = Table(
    "ranking",
    "One row for each entity in the source, ranked or not.",
    KEYS,
    (
        GROUP,
        ENTITY,
        STATUS,
        replace(SCORE, nullable=True),
        Column("score_100", DOUBLE, "The score mapped linearly onto 60–100, for display only.", True),
        replace(RANK, nullable=True),
        Column("rank_low", BIGINT, "The best end of the rank range; NULL without refits.", True, _FROM_ONE),
        Column("rank_high", BIGINT, "The worst end of the rank range; NULL without refits.", True, _FROM_ONE),
        replace(_VERDICT, nullable=True),
        ENTITY_LABEL,
        Column("ranked_count", BIGINT, "How many entities of the group have a rank."),
        Column("distance", DOUBLE, "The robust Mahalanobis distance; NULL where it was not judged.", True),
        Column("peer_group", VARCHAR, "The entity's value of missing.by, or ''.", True),
        replace(
            BASELINE_ID,
            meaning="The baseline that scored the group; NULL if it had its own model.",
            nullable=True,
        ),
        SOURCE_ROWS,
        CATEGORY,
        Column(
            "grade",
            VARCHAR,
            "The entity's grade; NULL if it is below the lowest, or the spec has no grades.",
            True,
        ),
        Column(
            "grade_chance", DOUBLE, "The share of the draws that give the entity this grade.", True, SHARE
        ),
        POINTS,
    ),
    {
        "a ranked entity has a score and a rank, and no other has": _ranked_have_scores,
        "rank_low ≤ rank ≤ rank_high": lambda rows: (
            (rows["rank_low"] <= rows["rank"]) & (rows["rank"] <= rows["rank_high"])
        ),
        "rank ≤ ranked_count": lambda rows: rows["rank"] <= rows["ranked_count"],
    },
)


CONTRIBUTIONS = Table(
    "contributions",
    f"One row for each ranked entity and indicator; and one, called {ADJUSTMENTS}, for any extra points.",
    (*KEYS, "indicator"),
    (
        GROUP,
        ENTITY,
        INDICATOR,
        Column("value", DOUBLE, "The value scored, in its own units, after any imputing or winsorizing."),
        Column(
            "contribution",
            DOUBLE,
            "The indicator's part of the score. An entity's parts add up to its score.",
        ),
    ),
    across="indicator",
)

COMPARISON = Table(
    "comparison",
    "One row for each variant and ranked entity.",
    (*KEYS, "variant"),
    (GROUP, _VARIANT, ENTITY, SCORE, RANK),
    across="variant",
)

AGREEMENT = Table(
    "agreement",
    "One row for each variant of a group's ranking.",
    ("group_name", "variant"),
    (
        GROUP,
        _VARIANT,
        Column("rank_correlation", DOUBLE, "Spearman's correlation with the published ranks.", True),
        Column("top_k", BIGINT, "The size of the top: a tenth of the entities, and at least 5."),
        Column(
            "top_overlap", DOUBLE, "The share of the published top that is in the variant's.", within=SHARE
        ),
    ),
)

DIMENSIONS = Table(
    "dimensions",
    "One row for each ranked entity and each dimension or theme.",
    (*KEYS, "dimension"),
    (
        GROUP,
        ENTITY,
        Column("dimension", VARCHAR, "The dimension's or theme's name in the spec."),
        SCORE,
        RANK,
    ),
    across="dimension",
)

COMPONENT_SCORES = Table(
    "component_scores",
    "One row for each ranked entity and retained component, unless pca.scores is off.",
    (*KEYS, "component"),
    (
        GROUP,
        ENTITY,
        COMPONENT,
        Column(
            "score", DOUBLE, "The component score, with variance 1 in the fit; rotated if the spec says so."
        ),
    ),
    across="component",
)

SENSITIVITY = Table(
    "sensitivity",
    "One row for each ranked entity, if the spec asks for a sensitivity analysis.",
    KEYS,
    (
        GROUP,
        ENTITY,
        RANK,
        Column("rank_low", BIGINT, "The 5th percentile of the rank over the trials.", within=_FROM_ONE),
        Column("rank_high", BIGINT, "The 95th percentile of the rank over the trials.", within=_FROM_ONE),
        Column("top_k", BIGINT, "How many places count as the top."),
        Column(
            "top_chance", DOUBLE, "The share of the trials that have the entity in the top.", within=SHARE
        ),
        Column("trials", BIGINT, "How many combinations of choices were tried."),
    ),
    {"rank_low ≤ rank_high": lambda rows: rows["rank_low"] <= rows["rank_high"]},
)

INFLUENCE = Table(
    "influence",
    "One row for each choice that the sensitivity analysis varies.",
    ("group_name", "choice", "indicator"),
    (
        GROUP,
        Column("choice", VARCHAR, "method, scaling, imputation, weights, or indicator for leaving one out."),
        replace(INDICATOR, meaning="The indicator left out, or ''."),
        Column(
            "mean_rank_shift",
            DOUBLE,
            "How many places entities move on average when only this choice changes.",
        ),
        Column(
            "variance_share",
            DOUBLE,
            "The share of the ranks' variance over the trials that this choice explains alone.",
            True,
        ),
    ),
)

VERDICT_REASONS = Table(
    "verdicts",
    "One row for each group that has a ranking.",
    ("group_name",),
    (
        GROUP,
        _VERDICT,
        Column("reasons", VARCHAR, "The reasons for the verdict, one on each line, the gravest first."),
        Column("ranked_count", BIGINT, "How many entities have a rank."),
        Column(
            "sign_rule",
            VARCHAR,
            "The sign rule used: largest, sum or absolute; NULL unless the formula is textbook.",
            True,
        ),
        Column("refits", BIGINT, "How many draws the rank ranges come from."),
        Column("mean_rank_range", DOUBLE, "The mean of rank_high − rank_low.", True),
        Column(
            "bartlett_p",
            DOUBLE,
            "The p-value of Bartlett's test that the indicators are uncorrelated.",
            True,
            SHARE,
        ),
        Column("cronbach_alpha", DOUBLE, "Standardized Cronbach's α of the oriented indicators.", True),
        Column("bartlett_chi_square", DOUBLE, "The statistic of Bartlett's test.", True),
        Column("bartlett_df", BIGINT, "The degrees of freedom of Bartlett's test."),
        Column("kmo", DOUBLE, "The overall Kaiser–Meyer–Olkin measure.", True, SHARE),
        Column("fitted_count", BIGINT, "How many rows the model was fitted on."),
        Column("score_at_60", DOUBLE, "The score that score_100 shows as 60."),
        Column("score_at_100", DOUBLE, "The score that score_100 shows as 100."),
        Column(
            "distance_limit", DOUBLE, "The Mahalanobis distance beyond which an entity is an outlier.", True
        ),
        TRANSLATION,
        Column("firm_leaders", BIGINT, "How many entities have their whole rank range within the top.", True),
    ),
)

FINDINGS = Table(
    "findings",
    "One row for each thing that a reviewer should know.",
    (),
    (
        GROUP,
        Column("code", VARCHAR, "The kind of finding."),
        Column("severity", VARCHAR, "warning or note.", choices=SEVERITIES),
        replace(ENTITY, meaning="The entity concerned, or ''."),
        replace(INDICATOR, meaning="The indicator concerned, or ''."),
        Column("message", VARCHAR, "What was found, and what to do."),
        TRANSLATION,
    ),
)

CHECKS = Table(
    "checks",
    "One row for each range and expectation in the spec.",
    (),
    (
        Column("expectation", VARCHAR, "The Great Expectations type."),
        Column("column_name", VARCHAR, "The column checked, or ''."),
        Column("severity", VARCHAR, "blocking or warning."),
        Column("success", BOOLEAN, "Whether the period's data met the rule."),
        Column("unexpected_count", BIGINT, "How many rows broke the rule, if it is about rows.", True),
        Column("message", VARCHAR, "The rule, and what broke it."),
        Column("result", VARCHAR, "Great Expectations' own result, as JSON."),
    ),
)
