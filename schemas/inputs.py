"""The tables of what a run was computed from: the source's values, and what the spec changed in them."""

from eigenrank.schemas.results import ENTITY, GROUP, INDICATOR, KEYS
from eigenrank.schemas.table import DOUBLE, VARCHAR, Column, Table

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
        Column("from_period", VARCHAR, "The earlier period that the value comes from."),
        Column("to_period", VARCHAR, "The later period, if the value is interpolated.", True),
        Column(
            "error",
            DOUBLE,
            "The root mean square error of filling in this way, among the entities that have a value.",
            True,
        ),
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
        Column("points", DOUBLE, "The points of a bonus; negative for a penalty.", True),
        Column("contribution", DOUBLE, "What the points add to the score.", True),
        Column("grade", VARCHAR, "The grade that is given.", True),
        Column("computed_grade", VARCHAR, "The grade that the entity's rank would give.", True),
        Column("reason", VARCHAR, "The adjustment's reason."),
    ),
)

ALIASES = Table(
    "aliases",
    "One row for each id that the spec's aliases join into one entity, including the entity's present id.",
    ("alias",),
    (Column("alias", VARCHAR, "An id that the entity has or has had."), ENTITY),
)

STANDARD_ERRORS = Table(
    "standard_errors",
    "One row for each entity and each indicator that is a mean, ratio or percentile of several source rows.",
    (*KEYS, "indicator"),
    (
        GROUP,
        ENTITY,
        INDICATOR,
        Column("standard_error", DOUBLE, "The standard error of the entity's value, in its own units.", True),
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
        Column("column_name", VARCHAR, "The column that the gate tests."),
        Column("value", DOUBLE, "The entity's value in that column.", True),
    ),
    across="column_name",
)
