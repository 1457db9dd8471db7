"""The tables that a monitor stores."""

from dataclasses import replace

from eigenrank.methods.series.detectors import KEPT_SCORES
from eigenrank.methods.series.monitor import KINDS
from eigenrank.schemas.series import LAG, MODEL_VERSION, TIME, VARIABLE
from eigenrank.schemas.table import BIGINT, BOOLEAN, DOUBLE, TIMESTAMP, VARCHAR, Column, Table

EPISODE = Column(
    "episode_start",
    TIMESTAMP,
    "The first alarm of the newest episode that the row is in; NULL without an alarm.",
    nullable=True,
)
STATISTICS = {
    "t2": "Hotelling's T² over the retained components",
    "spe": "The squared prediction error over the rest",
    "statistic": "What the alarm rule compares with its limit",
}
MEASURES = tuple(
    Column(name, DOUBLE, f"{text}; NULL where the row cannot be scored.", True)
    for name, text in STATISTICS.items()
)
LIMITS = tuple(Column(f"{name}_limit", DOUBLE, f"The control limit of {name}.") for name in STATISTICS)
IS_FAULT = Column("is_fault", BOOLEAN, "Whether the labels say that there is a fault; false without labels.")
_CHECKSUM = Column("checksum", BIGINT, "A checksum of the readings, so that a correction is noticed.")
KIND = Column(
    "alarm_kind",
    VARCHAR,
    "pattern is the limit of all variables together. drift, swing, spike, new_state and bound are limits "
    "of one variable.",
    nullable=True,
    choices=KINDS,
)
IS_RUNNING = Column("is_running", BOOLEAN, "Whether the spec's running holds. Other rows are not scored.")
IN_TRAINING = Column("in_training", BOOLEAN, "Whether the row is in a training stretch of its model.")
SCORE_COLUMNS = tuple(
    Column(f"pc{number}", DOUBLE, f"The score on principal component {number}, if it is retained.", True)
    for number in range(1, KEPT_SCORES + 1)
)
_CARRIED = Column(
    "carried",
    DOUBLE,
    "The smoothed statistic of all variables together, from which the next row goes on.",
    True,
)
MONITOR_ROWS = Table(
    "monitor_rows",
    "One row for each time scored.",
    ("time",),
    (
        TIME,
        MODEL_VERSION,
        *MEASURES,
        EPISODE,
        IS_FAULT,
        _CHECKSUM,
        _CARRIED,
        KIND,
        IS_RUNNING,
        IN_TRAINING,
        *SCORE_COLUMNS,
    ),
)
_OWN_EPISODE = replace(EPISODE, meaning="The first alarm of the episode.", nullable=False)
MONITOR_SIGNALS = Table(
    "monitor_signals",
    "One row for each limit that is passed at each time.",
    ("time", "alarm_kind", "variable"),
    (
        TIME,
        replace(KIND, nullable=False),
        replace(VARIABLE, meaning="Whose limit it is; '' for that of all variables together."),
        Column("ratio", DOUBLE, "The multiple of the limit. It is 2 for a new state or a bound."),
        _OWN_EPISODE,
    ),
)
SHARE = Column(
    "share", DOUBLE, "The share of the statistic that a fault in this variable alone would explain."
)
RANK = Column("rank", BIGINT, "1 has the largest share.")
MONITOR_CAUSES = Table(
    "monitor_causes",
    "One row for each of the chief variables of each episode, at each time of its alarms.",
    ("time", "episode_start", "variable"),
    (
        TIME,
        VARIABLE,
        SHARE,
        RANK,
        Column("weight", DOUBLE, "How much the row counts in its episode: little if it is itself normal."),
        _OWN_EPISODE,
    ),
)


MONITOR_MODELS = Table(
    "monitor_models",
    "One row for each model of a monitor.",
    ("model_version",),
    (
        MODEL_VERSION,
        Column("model", VARCHAR, "dpca, pca, kpca or dipca."),
        Column("lags", BIGINT, "How many earlier rows a row is judged with."),
        Column("components", BIGINT, "How many components T² is over."),
        Column("trained_from", TIMESTAMP, "The first row of its training stretch."),
        Column("trained_to", TIMESTAMP, "The last row of that stretch."),
        Column("trained_rows", BIGINT, "How many rows were fitted."),
        *LIMITS,
        Column("is_retrained", BOOLEAN, "Whether a sliding window made it."),
        Column("time_is_number", BOOLEAN, "Whether the time column holds numbers."),
        Column("spec_key", VARCHAR, "A hash of the spec's choices."),
        Column("data_key", VARCHAR, "A hash of those choices and of the training rows."),
        Column(
            "details",
            VARCHAR,
            "The version of its stored form, its variables and its training's findings, as JSON.",
        ),
        Column("min_duration", DOUBLE, "In seconds: a shorter episode is not listed in alarms.", True),
        Column(
            "checked_rows",
            BIGINT,
            "The rows in the last quarter of training, which a fit on the rest scored.",
            True,
        ),
        Column("checked_false_alarms", DOUBLE, "The share of those rows with an alarm.", True),
        Column("checked_episodes", BIGINT, "The episodes among them.", True),
        Column(
            "checked_episodes_per_week",
            DOUBLE,
            "Those episodes for each week of rows; NULL if times are numbers.",
            True,
        ),
    ),
)


MONITOR_ARRAYS = Table(
    "monitor_arrays",
    "One row for each array of numbers in each model.",
    ("model_version", "name"),
    (
        MODEL_VERSION,
        Column("name", VARCHAR, "Such as detector.loadings."),
        Column("shape", BIGINT.list, "Its size along each axis."),
        Column("numbers", DOUBLE.list, "Its entries, row by row."),
    ),
)


MONITOR_TAGS = Table(
    "monitor_tags",
    "One row for each variable of each model.",
    ("model_version", "variable"),
    (
        MODEL_VERSION,
        VARIABLE,
        Column(
            "role",
            VARCHAR,
            "A measurement is predicted. States and inputs help to predict it. A constant must not move.",
            choices=("measurement", "state", "input", "constant"),
        ),
        Column("mean", DOUBLE, "A measurement's mean in training.", True),
        Column("deviation", DOUBLE, "Its standard deviation.", True),
        Column(
            "detectable_step",
            DOUBLE,
            "The least lasting step in it alone that holds the alarm, in its units.",
            True,
        ),
        Column(
            "drift_limit",
            DOUBLE,
            "How far it may lie from what the other variables imply, in its units.",
            True,
        ),
    ),
)

_COMPONENT = Column("component", BIGINT, "1 explains the most.")
MONITOR_COMPONENTS = Table(
    "monitor_components",
    "One row for each principal component of each model.",
    ("model_version", "component"),
    (
        MODEL_VERSION,
        _COMPONENT,
        Column("eigenvalue", DOUBLE, "The variance of its scores."),
        Column("share", DOUBLE, "Its share of the variance."),
        Column("retained", BOOLEAN, "Whether T² is over it."),
    ),
)

MONITOR_LOADINGS = Table(
    "monitor_loadings",
    "One row for each model, each of its first ten retained components, each measurement and each lag.",
    ("model_version", "component", "variable", "lag"),
    (
        MODEL_VERSION,
        _COMPONENT,
        VARIABLE,
        LAG,
        Column("loading", DOUBLE, "The entry of the unit eigenvector."),
    ),
)

_VERDICT = Column(
    "verdict",
    VARCHAR,
    "normal is learnt, fault is kept out of training, and known is silenced; undone takes one back.",
    choices=("normal", "fault", "known", "undone"),
)
REASON = Column("reason", VARCHAR, "Why it was acknowledged so, if that was said.", True)
ACKNOWLEDGEMENTS = Table(
    "acknowledgements",
    "One row for each time that an episode was acknowledged, or that was undone.",
    ("start_time", "acknowledged_at"),
    (
        Column("start_time", TIMESTAMP, "The episode's first alarm."),
        Column("end_time", TIMESTAMP, "Its latest alarm at that time."),
        Column("variables", VARCHAR, "The variables behind it."),
        _VERDICT,
        Column(
            "silenced_until", TIMESTAMP, "If it is known: the time up to which it is not announced.", True
        ),
        REASON,
        Column("acknowledged_at", TIMESTAMP, "When it was acknowledged, in UTC."),
    ),
)

MODEL_TABLES = (MONITOR_TAGS, MONITOR_COMPONENTS, MONITOR_LOADINGS)
# These have rows for single times, which a later run may score again.
TIMED_TABLES = (MONITOR_ROWS, MONITOR_SIGNALS, MONITOR_CAUSES)
MONITOR_TABLES = (*TIMED_TABLES, MONITOR_MODELS, MONITOR_ARRAYS, ACKNOWLEDGEMENTS, *MODEL_TABLES)
