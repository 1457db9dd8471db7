"""The tables that a factor analysis stores, and the views over them."""

from eigenrank.schemas.series import LAG, SAMPLE, TIME, VARIABLE, as_view
from eigenrank.schemas.table import BIGINT, BOOLEAN, DOUBLE, VARCHAR, Column, Table

_ANALYSIS = Column("analysis", VARCHAR, "The spec's name.")
_FACTOR = Column("factor", BIGINT, "1 explains the most.")


FACTORS = Table(
    "factors",
    "One row for each time and factor; none if the series have no common factor.",
    ("time", "factor"),
    (
        TIME,
        SAMPLE,
        _FACTOR,
        Column("value", DOUBLE, "The factor's value. Each factor has mean 0 and variance 1."),
    ),
)


FACTOR_SHARES = Table(
    "factor_shares",
    "One row for each component of the lag matrix.",
    ("factor",),
    (
        _FACTOR,
        Column("share", DOUBLE, "Its share of the variance."),
        Column("retained", BOOLEAN, "Whether it is in factors."),
    ),
)


FACTOR_LOADINGS = Table(
    "factor_loadings",
    "One row for each factor, series and lag.",
    ("factor", "variable", "lag"),
    (
        _FACTOR,
        VARIABLE,
        LAG,
        Column("loading", DOUBLE, "The factor's correlation with the series so many rows earlier."),
    ),
)


FACTOR_SERIES = Table(
    "factor_series",
    "One row for each series.",
    ("variable",),
    (
        VARIABLE,
        Column("transform", VARCHAR, "What was done to make it stationary."),
        Column("is_override", BOOLEAN, "Whether the spec chose that."),
        Column(
            "p_before",
            DOUBLE,
            "The augmented Dickey–Fuller p-value before the transform. Under 0.05 is stationary.",
        ),
        Column("p_after", DOUBLE, "The same after the transform."),
        Column(
            "lead",
            DOUBLE,
            "By how many rows it moves ahead of the first factor's other series; NULL if unclear.",
            True,
        ),
        Column(
            "correlation",
            DOUBLE,
            "Its correlation with the first factor at that lead; NULL without a factor.",
            True,
        ),
        Column(
            "role",
            VARCHAR,
            "leading, coincident, trailing, unrelated; or unclear, if the edge of the search fits as well.",
        ),
    ),
)
FACTOR_TABLES = (FACTORS, FACTOR_SHARES, FACTOR_LOADINGS, FACTOR_SERIES)
FACTOR_VIEWS = tuple(as_view(_ANALYSIS, table) for table in FACTOR_TABLES)
