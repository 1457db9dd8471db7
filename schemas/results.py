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
COMPONENT = Column("component", BIGINT, "1 has the largest eigenvalue.", within=_FROM_ONE)
SCORE = Column("score", DOUBLE, "Higher is better.")
RANK = Column("rank", BIGINT, "1 is best; ties share the lower number.", within=_FROM_ONE)
SOURCE_ROWS = Column(
    "source_rows", BIGINT, "How many source rows stand behind the entity; NULL from release 0.1.0.", True
)
CATEGORY = Column("category", VARCHAR, "The entity's value of the spec's category.", nullable=True)
POINTS = Column(
    "points",
    DOUBLE,
    "From 0 to 100, whoever else is ranked; NULL unless scales and weights are all fixed.",
    True,
    (0, 100),
)
# What `contributions` calls an entity's bonuses and penalties.
ADJUSTMENTS = "(adjustments)"
BASELINE_ID = Column("baseline_id", VARCHAR, "The baseline: a fingerprint of its values.")
TRANSLATION = Column(
    "translation", VARCHAR, "The same in Chinese, or in English if the spec's language is zh."
)
_VARIANT = Column(
    "variant",
    VARCHAR,
    "The other scaling, textbook, without_outliers, cap, costs_ideal, costs_reflect, or another method.",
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
            "grade", VARCHAR, "Its level of the spec's grades; NULL below them all, or without any.", True
        ),
        Column("grade_chance", DOUBLE, "The share of the draws in which it has that grade.", True, SHARE),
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
        Column("contribution", DOUBLE, "The indicator's part of the score. An entity's add up to its score."),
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
    (GROUP, ENTITY, Column("dimension", VARCHAR, "Its name in the spec."), SCORE, RANK),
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
        Column("score", DOUBLE, "Of variance 1 in the fit; rotated, if the spec says so."),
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
        Column("top_k", BIGINT, "The size of the top."),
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
        Column("mean_rank_shift", DOUBLE, "How many places an entity moves when this alone is changed."),
        Column(
            "variance_share", DOUBLE, "The first-order share of the ranks' variance over the trials.", True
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
        Column("reasons", VARCHAR, "Why, one reason a line, the gravest first."),
        Column("ranked_count", BIGINT, "How many entities have a rank."),
        Column(
            "sign_rule",
            VARCHAR,
            "The sign rule used: largest, sum or absolute; NULL unless by the textbook.",
            True,
        ),
        Column("refits", BIGINT, "How many draws the rank ranges come from."),
        Column("mean_rank_range", DOUBLE, "The mean of rank_high − rank_low.", True),
        Column("bartlett_p", DOUBLE, "Bartlett's test that the indicators are uncorrelated.", True, SHARE),
        Column("cronbach_alpha", DOUBLE, "Standardized Cronbach's α of the oriented indicators.", True),
        Column("bartlett_chi_square", DOUBLE, "The statistic of Bartlett's test.", True),
        Column("bartlett_df", BIGINT, "Its degrees of freedom."),
        Column("kmo", DOUBLE, "The overall Kaiser–Meyer–Olkin measure.", True, SHARE),
        Column("fitted_count", BIGINT, "How many rows the model was fitted on."),
        Column("score_at_60", DOUBLE, "The score that score_100 shows as 60."),
        Column("score_at_100", DOUBLE, "The score that score_100 shows as 100."),
        Column(
            "distance_limit", DOUBLE, "The Mahalanobis distance beyond which an entity is an outlier.", True
        ),
        TRANSLATION,
        Column("firm_leaders", BIGINT, "How many of the top stay in it over their whole rank range.", True),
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
        Column("success", BOOLEAN, "Whether the period's data met it."),
        Column("unexpected_count", BIGINT, "How many rows broke it, for a rule about rows.", True),
        Column("message", VARCHAR, "The rule, and what broke it."),
        Column("result", VARCHAR, "Great Expectations' own result, as JSON."),
    ),
)

ORIGINALS = Table(
    "originals",
    "One row for each indicator of each entity that is unranked, or has a value imputed or winsorized.",
    (*KEYS, "indicator"),
    (
        GROUP,
        ENTITY,
        INDICATOR,
        Column("value", DOUBLE, "The value in the source, or its correction, before any treatment.", True),
    ),
    across="indicator",
)

CARRIED = Table(
    "carried",
    "One row for each gap that other periods could fill, under missing: previous or interpolate.",
    (*KEYS, "indicator"),
    (
        GROUP,
        ENTITY,
        INDICATOR,
        Column("value", DOUBLE, "The entity's latest earlier value, or the interpolated one."),
        Column("from_period", VARCHAR, "The earlier period."),
        Column("to_period", VARCHAR, "The later period, if the value is interpolated.", True),
        Column("error", DOUBLE, "How far off the same filling is for the other entities.", True),
    ),
)

CORRECTED = Table(
    "corrected",
    "One row for each value that the spec's corrections replace.",
    (*KEYS, "indicator"),
    (
        GROUP,
        ENTITY,
        INDICATOR,
        Column("source_value", DOUBLE, "What the source gave; NULL if it gave nothing.", True),
        Column("value", DOUBLE, "What the correction put in its place; NULL for no value.", True),
        Column("reason", VARCHAR, "The correction's reason."),
    ),
)

ADJUSTED = Table(
    "adjusted",
    "One row for each bonus or penalty, grade and exclusion that the spec's adjustments give an entity.",
    (),
    (
        GROUP,
        ENTITY,
        Column("kind", VARCHAR, "points, grade or exclude.", choices=("points", "grade", "exclude")),
        Column("points", DOUBLE, "The bonus, or below zero the penalty.", True),
        Column("contribution", DOUBLE, "What that adds to the score.", True),
        Column("grade", VARCHAR, "The grade that is given.", True),
        Column("computed_grade", VARCHAR, "The grade that its rank would give.", True),
        Column("reason", VARCHAR, "The adjustment's reason."),
    ),
)

ALIASES = Table(
    "aliases",
    "One row for each name of an entity that the spec's aliases join, its present one too.",
    ("alias",),
    (Column("alias", VARCHAR, "The name."), ENTITY),
)

STANDARD_ERRORS = Table(
    "standard_errors",
    "One row for each entity and each indicator that is a mean, ratio or percentile of several source rows.",
    (*KEYS, "indicator"),
    (
        GROUP,
        ENTITY,
        INDICATOR,
        Column("standard_error", DOUBLE, "Of the entity's value, in its units.", True),
    ),
    across="indicator",
)

GATE_VALUES = Table(
    "gate_values",
    "One row for each entity and each column under gates.",
    (*KEYS, "column_name"),
    (
        GROUP,
        ENTITY,
        Column("column_name", VARCHAR, "The column."),
        Column("value", DOUBLE, "What the gate tested.", True),
    ),
    across="column_name",
)
