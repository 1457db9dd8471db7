"""The views over a monitor's stored tables."""

from dataclasses import replace

from eigenrank.methods.series.lagging import SHORT_GAP
from eigenrank.schemas.monitors import (
    ACKNOWLEDGEMENTS,
    EPISODE,
    IN_TRAINING,
    IS_FAULT,
    IS_RUNNING,
    KIND,
    LIMITS,
    MEASURES,
    MODEL_TABLES,
    MONITOR_CAUSES,
    MONITOR_MODELS,
    MONITOR_SIGNALS,
    RANK,
    REASON,
    SCORE_COLUMNS,
    SHARE,
)
from eigenrank.schemas.series import MODEL_VERSION, SAMPLE, TIME, UNIT, VARIABLE, as_view
from eigenrank.schemas.table import BIGINT, BOOLEAN, DOUBLE, TIMESTAMP, VARCHAR, Column, Table

# A monitor whose latest rows in `monitoring` have more NULL alarms than this in a row is not watching.
MOST_UNSCORED_ROWS = SHORT_GAP

_MONITOR = Column("monitor", VARCHAR, "The spec's name.")

MONITORING = Table(
    "monitoring",
    "One row for each time that a monitor has scored.",
    ("monitor", "unit", "time"),
    (
        _MONITOR,
        TIME,
        *(column for pair in zip(MEASURES, LIMITS, strict=True) for column in pair),
        Column(
            "alarm",
            BOOLEAN,
            "Whether the statistic is over its limit; NULL where the row cannot be scored.",
            True,
        ),
        MODEL_VERSION,
        EPISODE,
        IS_FAULT,
        IN_TRAINING,
        SAMPLE,
        UNIT,
        KIND,
        IS_RUNNING,
        *SCORE_COLUMNS,
    ),
    {
        "alarm = statistic > statistic_limit": lambda rows: (
            rows["alarm"] == (rows["statistic"] > rows["statistic_limit"])
        )
    },
)


ALARMS = Table(
    "alarms",
    "One row for each confirmed episode: the alarms of the limits that were passed together. "
    "Episodes may overlap.",
    ("monitor", "unit", "start_time"),
    (
        _MONITOR,
        Column("start_time", TIMESTAMP, "Its first alarm."),
        Column("end_time", TIMESTAMP, "Its latest alarm."),
        Column("alarm_rows", BIGINT, "How many alarms it has."),
        Column("peak_time", TIMESTAMP, "When the statistic was highest."),
        Column("peak", DOUBLE, "The statistic then, as a multiple of its limit."),
        Column("variables", VARCHAR, "The variables behind its alarms, the chief one first."),
        replace(MODEL_VERSION, meaning="The model that scored the peak."),
        Column("in_training", BOOLEAN, "Whether it began in a training stretch."),
        UNIT,
        replace(
            KIND,
            meaning="The kind of at least half of its rows, or else pattern. A bound or a first spike wins.",
            nullable=False,
        ),
        Column(
            "confirmed_time",
            TIMESTAMP,
            "The alarm by which it had lasted min_duration, and stood out from any older episode in alarm.",
        ),
        Column("due_time", TIMESTAMP, "The alarm at which it is announced; NULL while it is silenced.", True),
        Column("acknowledged", VARCHAR, "normal, fault or known, if an acknowledgement holds for it.", True),
        REASON,
        Column("size", DOUBLE, "The sum over its alarms of each one's multiple of the limit."),
    ),
    {
        "start_time ≤ peak_time ≤ end_time": lambda rows: rows["peak_time"].between(
            rows["start_time"], rows["end_time"]
        )
    },
)
MODELS_VIEW = as_view(_MONITOR, MONITOR_MODELS, ("spec_key", "data_key", "details"))
CAUSES_VIEW, SIGNALS_VIEW = (
    replace(table, key=("monitor", "unit", *table.key), columns=(_MONITOR, *table.columns, UNIT))
    for table in (MONITOR_CAUSES, MONITOR_SIGNALS)
)
ALARM_CAUSES = Table(
    "alarm_causes",
    "One row for each of the chief variables of each episode.",
    ("monitor", "unit", "start_time", "variable"),
    (
        _MONITOR,
        UNIT,
        Column("start_time", TIMESTAMP, "The episode's first alarm."),
        VARIABLE,
        replace(
            SHARE, meaning="Its mean share over the episode's alarms. Related variables' shares overlap."
        ),
        RANK,
    ),
)
ACKNOWLEDGEMENTS_VIEW = replace(
    ACKNOWLEDGEMENTS,
    key=("monitor", "unit", *ACKNOWLEDGEMENTS.key),
    columns=(
        _MONITOR,
        UNIT,
        *ACKNOWLEDGEMENTS.columns,
        Column("holds", BOOLEAN, "Whether it is in force: the episode's latest verdict, and not undone."),
    ),
)
MONITOR_RECORD = Table(
    "monitor_record",
    "One row for each unit of each monitor, on its whole history outside training.",
    ("monitor", "unit"),
    (
        _MONITOR,
        UNIT,
        Column(
            "normal_rows",
            BIGINT,
            "The scored rows that neither the labels nor an acknowledgement explain.",
        ),
        Column("normal_alarms", BIGINT, "Those of them that raised an alarm."),
        Column(
            "unexplained_episodes",
            BIGINT,
            "The episodes that are not acknowledged, and have no labelled row.",
        ),
        Column("events", BIGINT, "The stretches of rows that the labels call faulty."),
        Column("events_found", BIGINT, "The events that have an alarm."),
    ),
)
MONITOR_VIEWS = (
    MODELS_VIEW,
    MONITORING,
    SIGNALS_VIEW,
    CAUSES_VIEW,
    ALARM_CAUSES,
    ACKNOWLEDGEMENTS_VIEW,
    ALARMS,
    MONITOR_RECORD,
    *(as_view(_MONITOR, table) for table in MODEL_TABLES),
)
