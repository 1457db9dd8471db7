"""The tables that monitors and factor analyses store, and the views over them."""

from dataclasses import replace

from eigenrank.schemas.table import BIGINT, BOOLEAN, DOUBLE, TIMESTAMP, VARCHAR, Column, Table

_MONITOR = Column("monitor", VARCHAR, "The spec's name.")
_ANALYSIS = Column("analysis", VARCHAR, "The spec's name.")
_TIME = Column(
    "time",
    TIMESTAMP,
    "In UTC if the zone is known, and else as written. A number counts as seconds after 1970.",
)
_SAMPLE = Column("sample", DOUBLE, "The time as it was given, if that is a number.", nullable=True)
_VERSION = Column(
    "model_version", BIGINT, "The model. A changed spec or training set, or a retraining, makes another."
)
_VARIABLE = Column("variable", VARCHAR, "The variable's column in the source.")
_EPISODE = Column(
    "episode_start", TIMESTAMP, "The first alarm of the episode; NULL without an alarm.", nullable=True
)
_LAG = Column("lag", BIGINT, "In rows.")
_FACTOR = Column("factor", BIGINT, "1 explains the most.")
STATISTICS = {
    "t2": "Hotelling's T² over the retained components",
    "spe": "The squared prediction error over the rest",
    "statistic": "What the alarm rule compares with its limit",
}
_MEASURES = tuple(
    Column(name, DOUBLE, f"{text}; NULL where the row cannot be scored.", True)
    for name, text in STATISTICS.items()
)
_LIMITS = tuple(Column(f"{name}_limit", DOUBLE, f"The control limit of {name}.") for name in STATISTICS)
_IS_FAULT = Column("is_fault", BOOLEAN, "Whether the labels say that there is a fault; false without labels.")

_CHECKSUM = Column("checksum", BIGINT, "Of the readings that were scored, so that a correction is noticed.")
MONITOR_ROWS = Table(
    "monitor_rows",
    "One row for each time scored.",
    ("time",),
    (_TIME, _VERSION, *_MEASURES, _EPISODE, _IS_FAULT, _CHECKSUM),
)

MONITOR_CAUSES = Table(
    "monitor_causes",
    "One row for each of the chief variables of each alarm that was its episode's highest so far.",
    ("time", "variable"),
    (
        _TIME,
        _VARIABLE,
        Column(
            "share", DOUBLE, "The share of the statistic that a fault in this variable alone would explain."
        ),
    ),
)

MONITOR_MODELS = Table(
    "monitor_models",
    "One row for each model of a monitor.",
    ("model_version",),
    (
        _VERSION,
        Column("model", VARCHAR, "dpca, pca, kpca or dipca."),
        Column("lags", BIGINT, "How many earlier rows a row is judged with."),
        Column("components", BIGINT, "How many components T² is over."),
        Column("trained_from", TIMESTAMP, "The first row of its training stretch."),
        Column("trained_to", TIMESTAMP, "The last one."),
        Column("trained_rows", BIGINT, "How many rows were fitted."),
        *_LIMITS,
        Column("is_retrained", BOOLEAN, "Whether a sliding window made it."),
        Column("time_is_number", BOOLEAN, "Whether the time column holds numbers."),
        Column("spec_key", VARCHAR, "Equal for models of the same choices."),
        Column("data_key", VARCHAR, "Equal for models of the same choices and training rows."),
        Column(
            "details",
            VARCHAR,
            "The version of its stored form, its variables and its training's findings, as JSON.",
        ),
    ),
)

MONITOR_ARRAYS = Table(
    "monitor_arrays",
    "One row for each array of numbers in each model.",
    ("model_version", "name"),
    (
        _VERSION,
        Column("name", VARCHAR, "Such as detector.loadings."),
        Column("shape", BIGINT.list, "Its size along each axis."),
        Column("numbers", DOUBLE.list, "Its entries, row by row."),
    ),
)

LAG_CHOICE = Table(
    "lag_choice",
    "One row for each number of lags that was weighed for a model.",
    ("model_version", "lags"),
    (
        _VERSION,
        replace(_LAG, name="lags"),
        Column(
            "pacf_share", DOUBLE, "The share of the variables with a partial autocorrelation at that lag."
        ),
        Column("aic", DOUBLE, "Akaike's criterion of a vector autoregression, for each row."),
        Column("bic", DOUBLE, "Schwarz's criterion."),
        Column(
            "false_alarms", DOUBLE, "The share of normal validation rows with an alarm, given labels.", True
        ),
        Column("missed_alarms", DOUBLE, "The share of faulty ones without.", True),
        Column("chosen", BOOLEAN, "Whether the model has so many."),
    ),
)

AUTOCORRELATIONS = Table(
    "autocorrelations",
    "One row for each model, variable and lag.",
    ("model_version", "variable", "lag"),
    (
        _VERSION,
        _VARIABLE,
        _LAG,
        Column("acf", DOUBLE, "The autocorrelation in training."),
        Column("pacf", DOUBLE, "The partial autocorrelation."),
        Column("band", DOUBLE, "Chance alone stays within ± this, 99% of the time."),
    ),
)

FACTORS = Table(
    "factors",
    "One row for each time and factor.",
    ("time", "factor"),
    (_TIME, _SAMPLE, _FACTOR, Column("value", DOUBLE, "Of mean 0 and variance 1.")),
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
        _VARIABLE,
        _LAG,
        Column("loading", DOUBLE, "The factor's correlation with the series so many rows earlier."),
    ),
)

FACTOR_SERIES = Table(
    "factor_series",
    "One row for each series.",
    ("variable",),
    (
        _VARIABLE,
        Column("transform", VARCHAR, "What was done to make it stationary."),
        Column("is_override", BOOLEAN, "Whether the spec chose that."),
        Column(
            "p_before", DOUBLE, "The augmented Dickey–Fuller p-value as it came; under 0.05 is stationary."
        ),
        Column("p_after", DOUBLE, "The same after the transform."),
        Column("lead", DOUBLE, "By how many rows it moves ahead of the first factor's other series."),
        Column("correlation", DOUBLE, "With the first factor, at that lead."),
        Column("role", VARCHAR, "leading, coincident, trailing or unrelated."),
    ),
)

FACTOR_TABLES = (FACTORS, FACTOR_SHARES, FACTOR_LOADINGS, FACTOR_SERIES)
SERIES_TABLES = (
    MONITOR_ROWS,
    MONITOR_CAUSES,
    MONITOR_MODELS,
    MONITOR_ARRAYS,
    LAG_CHOICE,
    AUTOCORRELATIONS,
    *FACTOR_TABLES,
)

MONITORING = Table(
    "monitoring",
    "One row for each time that a monitor has scored.",
    ("monitor", "time"),
    (
        _MONITOR,
        _TIME,
        *(column for pair in zip(_MEASURES, _LIMITS, strict=True) for column in pair),
        Column(
            "alarm",
            BOOLEAN,
            "Whether the statistic is over its limit; NULL where the row cannot be scored.",
            True,
        ),
        _VERSION,
        _EPISODE,
        _IS_FAULT,
        Column("in_training", BOOLEAN, "Whether the row is in its model's training stretch."),
        _SAMPLE,
    ),
    {
        "alarm = statistic > statistic_limit": lambda rows: (
            rows["alarm"] == (rows["statistic"] > rows["statistic_limit"])
        )
    },
)

ALARMS = Table(
    "alarms",
    "One row for each episode: alarms at most ten sampling steps apart.",
    ("monitor", "start_time"),
    (
        _MONITOR,
        Column("start_time", TIMESTAMP, "Its first alarm."),
        Column("end_time", TIMESTAMP, "Its latest alarm."),
        Column("alarm_rows", BIGINT, "How many alarms it has."),
        Column("peak_time", TIMESTAMP, "When the statistic was highest."),
        Column("peak", DOUBLE, "The statistic then, as a multiple of its limit."),
        Column("variables", VARCHAR, "The variables behind the peak, the chief one first."),
        replace(_VERSION, meaning="The model that scored the peak."),
        Column("in_training", BOOLEAN, "Whether it began in a training stretch."),
    ),
    {
        "start_time ≤ peak_time ≤ end_time": lambda rows: rows["peak_time"].between(
            rows["start_time"], rows["end_time"]
        )
    },
)


def _as_view(name: Column, table: Table, hidden: tuple[str, ...] = ()) -> Table:
    """The table as a view, which begins with the name of the spec."""
    shown = (column for column in table.columns if column.name not in hidden)
    return replace(table, key=(name.name, *table.key), columns=(name, *shown))


MODELS_VIEW = _as_view(_MONITOR, MONITOR_MODELS, ("spec_key", "data_key", "details"))
CAUSES_VIEW = _as_view(_MONITOR, MONITOR_CAUSES)
EVIDENCE_VIEWS = tuple(
    _as_view(replace(_MONITOR, name="name"), table) for table in (LAG_CHOICE, AUTOCORRELATIONS)
)
MONITOR_VIEWS = (MODELS_VIEW, MONITORING, CAUSES_VIEW, ALARMS)
FACTOR_VIEWS = tuple(_as_view(_ANALYSIS, table) for table in FACTOR_TABLES)
