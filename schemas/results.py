"""The tables that evaluating one period yields."""

from dataclasses import replace
from math import inf, ulp

from eigenrank.schemas.table import BIGINT, BOOLEAN, DOUBLE, VARCHAR, Column, Table

STATUSES = RANKED, INCOMPLETE, GATED, EXCLUDED, TOO_FEW = (
    "ranked",
    "incomplete",
    "gated",
    "excluded",
    "too_few",
)
VERDICTS = ("stable", "caution", "reference_only")
SEVERITIES = ("warning", "note")

_SHARE = (0, 1 + 1e-9)
_FROM_ONE = (1, inf)

GROUP = Column("group_name", VARCHAR, "The group that is ranked together; '' without groups.")
ENTITY = Column("entity", VARCHAR, "The entity's id.")
ENTITY_LABEL = Column(
    "entity_label", VARCHAR, "The entity's name in this period; its id if the spec has no label."
)
STATUS = Column(
    "status",
    VARCHAR,
    "ranked, or why not: incomplete, gated, excluded or too_few.",
    choices=STATUSES,
)
INDICATOR = Column("indicator", VARCHAR, "The indicator's name in the spec.")
_COMPONENT = Column("component", BIGINT, "1 has the largest eigenvalue.", within=_FROM_ONE)
SCORE = Column("score", DOUBLE, "Higher is better.")
RANK = Column("rank", BIGINT, "1 is best; ties share the lower number.", within=_FROM_ONE)
_VERDICT = Column(
    "verdict", VARCHAR, "The group's verdict: stable, caution or reference_only.", choices=VERDICTS
)

RANKING = Table(
    "ranking",
    "One row for each entity in the source, ranked or not.",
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
    ),
)

WEIGHTS = Table(
    "weights",
    "One row for each indicator of a group's model.",
    (
        GROUP,
        INDICATOR,
        Column("weight", DOUBLE, "The coefficient's share of their total size; sums to 1.", within=_SHARE),
        Column("coefficient", DOUBLE, "Multiplies the scaled value. Its sign is the indicator's effect."),
        Column("indicator_label", VARCHAR, "The indicator's label; its name if the spec gives none."),
        Column("direction", VARCHAR, "positive, negative, reciprocal, target or interval."),
        Column("anchor", DOUBLE, "The maximum, or largest distance, that orientation subtracts from.", True),
        Column("centre", DOUBLE, "Scaled value = (oriented value − centre) / spread."),
        Column("spread", DOUBLE, "See centre.", within=(ulp(0), inf)),
    ),
)

COMPONENTS = Table(
    "components",
    "One row for each principal component with a positive eigenvalue.",
    (
        GROUP,
        _COMPONENT,
        Column("eigenvalue", DOUBLE, "The variance of the scaled data along the component."),
        Column("share", DOUBLE, "Its share of the total variance.", within=_SHARE),
        Column("cumulative", DOUBLE, "The share of this and all earlier components.", within=_SHARE),
        Column("retained", BOOLEAN, "Whether the score uses it."),
    ),
)

LOADINGS = Table(
    "loadings",
    "One row for each component and indicator.",
    (
        GROUP,
        _COMPONENT,
        INDICATOR,
        Column(
            "eigenvector", DOUBLE, "The entry of the unit eigenvector, signed by rule sum or else largest."
        ),
        Column("loading", DOUBLE, "eigenvector × √eigenvalue."),
    ),
)

CONTRIBUTIONS = Table(
    "contributions",
    "One row for each ranked entity and indicator.",
    (
        GROUP,
        ENTITY,
        INDICATOR,
        Column("value", DOUBLE, "The value scored, in its own units, after any imputing or winsorizing."),
        Column("contribution", DOUBLE, "Coefficient × scaled value. An entity's add up to its score."),
    ),
)

COMPARISON = Table(
    "comparison",
    "One row for each variant and ranked entity.",
    (
        GROUP,
        Column("variant", VARCHAR, "The other scaling (minmax or zscore), textbook or without_outliers."),
        ENTITY,
        SCORE,
        RANK,
    ),
)

VERDICT_REASONS = Table(
    "verdicts",
    "One row for each group that has a ranking.",
    (
        GROUP,
        _VERDICT,
        Column("reasons", VARCHAR, "Why, one reason a line, the gravest first."),
        Column("ranked_count", BIGINT, "How many entities have a rank."),
        Column("sign_rule", VARCHAR, "The sign rule used: largest, sum or absolute."),
        Column("refits", BIGINT, "How many refits the rank ranges come from."),
        Column("mean_rank_range", DOUBLE, "The mean of rank_high − rank_low.", True),
        Column("bartlett_p", DOUBLE, "Bartlett's test that the indicators are uncorrelated.", True, _SHARE),
        Column("cronbach_alpha", DOUBLE, "Standardized Cronbach's α of the oriented indicators.", True),
    ),
)

FINDINGS = Table(
    "findings",
    "One row for each thing that a reviewer should know.",
    (
        GROUP,
        Column("code", VARCHAR, "The kind of finding."),
        Column("severity", VARCHAR, "warning or note.", choices=SEVERITIES),
        replace(ENTITY, meaning="The entity concerned, or ''."),
        replace(INDICATOR, meaning="The indicator concerned, or ''."),
        Column("message", VARCHAR, "What was found, and what to do."),
    ),
)

CHECKS = Table(
    "checks",
    "One row for each range and expectation in the spec.",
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

INPUTS = Table(
    "inputs",
    "One row for each entity and indicator, ranked or not.",
    (
        GROUP,
        ENTITY,
        INDICATOR,
        Column("value", DOUBLE, "The value in the source, before any treatment.", True),
    ),
)

RESULT_TABLES = (
    RANKING,
    WEIGHTS,
    COMPONENTS,
    LOADINGS,
    CONTRIBUTIONS,
    COMPARISON,
    VERDICT_REASONS,
    FINDINGS,
    CHECKS,
    INPUTS,
)
