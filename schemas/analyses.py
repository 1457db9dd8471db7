"""The tables that analyse the scores further: TOPSIS's distances, coupling and obstacle degrees."""

import numpy as np

from eigenrank.schemas.results import ENTITY, GROUP, INDICATOR, KEYS, SHARE
from eigenrank.schemas.table import BIGINT, DOUBLE, VARCHAR, Column, Table

TOPSIS = Table(
    "topsis",
    "One row for each ranked entity and each score that TOPSIS gives it.",
    (*KEYS, "dimension"),
    (
        GROUP,
        ENTITY,
        Column("dimension", VARCHAR, "The dimension or theme; '' for the overall score."),
        Column("to_best", DOUBLE, "D⁺: the distance from the best weighted values."),
        Column(
            "to_worst",
            DOUBLE,
            "D⁻: the distance from the worst weighted values. The score is D⁻ / (D⁺ + D⁻).",
        ),
    ),
    across="dimension",
)

OBSTACLE_DEGREE = Column(
    "obstacle_degree",
    DOUBLE,
    "The indicator's share of the entity's weighted shortfall from the best values fitted, or from full "
    "marks, on a min-max scale.",
    True,
)
OBSTACLES = Table(
    "obstacles",
    "One row for each indicator of each ranked entity that falls short on any.",
    (*KEYS, "indicator"),
    (GROUP, ENTITY, INDICATOR, OBSTACLE_DEGREE),
    across="indicator",
)

COUPLING = Table(
    "coupling",
    "One row for each ranked entity whose scores in the coupled dimensions are all from 0 to 1.",
    KEYS,
    (
        GROUP,
        ENTITY,
        Column(
            "coupling",
            DOUBLE,
            "C: the geometric mean of the dimensions' scores, divided by their arithmetic mean.",
            within=SHARE,
        ),
        Column(
            "development",
            DOUBLE,
            "T: the mean of the dimensions' scores, weighted as the spec states.",
            within=SHARE,
        ),
        Column("coordination", DOUBLE, "The coordination degree D = √(C × T).", within=SHARE),
        Column(
            "coordination_low",
            DOUBLE,
            "The 5th percentile of D in the draws; NULL without draws.",
            True,
            SHARE,
        ),
        Column("coordination_high", DOUBLE, "The 95th percentile of D in the draws.", True, SHARE),
        Column(
            "level",
            BIGINT,
            "D's level: from 1, for D under 0.1, to 10, for D of 0.9 or more.",
            within=(1, 10),
        ),
        Column("lagging", VARCHAR, "The dimension with the lowest score; NULL if several share it.", True),
    ),
    {
        "coordination² = coupling × development": lambda rows: np.isclose(
            rows["coordination"] ** 2, rows["coupling"] * rows["development"]
        )
    },
)
