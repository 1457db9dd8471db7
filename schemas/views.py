"""The views that BI tools query, most of which are also frames of the Python API."""

from dataclasses import replace

from pandera.pandas import DataFrameSchema

from eigenrank.messages.errors import did_you_mean
from eigenrank.schemas.analyses import OBSTACLE_DEGREE
from eigenrank.schemas.catalogue import SHOWN_TABLES
from eigenrank.schemas.factors import FACTOR_VIEWS
from eigenrank.schemas.inputs import ORIGINALS
from eigenrank.schemas.monitor_views import MONITOR_VIEWS
from eigenrank.schemas.results import CATEGORY, ENTITY, GROUP, INDICATOR, KEYS, POINTS, RANKING, SOURCE_ROWS
from eigenrank.schemas.runs import (
    ALGORITHM,
    EVALUATION,
    IDENTITY,
    KEPT_BASELINE,
    PERIOD,
    PERIOD_START,
    READ_AT,
    RUN_ID,
    RUNS,
)
from eigenrank.schemas.series import EVIDENCE_VIEWS
from eigenrank.schemas.table import BIGINT, BOOLEAN, DOUBLE, TIMESTAMP, VARCHAR, Column, Table

FIRM_GRADE = 0.8
MOST_REVISED = 10_000
PUBLISHED_AT = Column("published_at", TIMESTAMP, "When the run reached the warehouse, in UTC.", nullable=True)
_STATE = Column(
    "state",
    VARCHAR,
    "The run's state: current, locked, draft, superseded, withdrawn, retired or failed; or, for a monitor, "
    "continued.",
)


def _with_run(table: Table) -> Table:
    """A result table as its view shows it, with the evaluation, the period and the run in front."""
    own = tuple(column for column in table.columns if column is not GROUP)
    group = (GROUP,) if len(own) < len(table.columns) else ()
    key = table.key and ("evaluation", "period", *table.key)
    return replace(table, key=key, columns=(EVALUATION, PERIOD, *group, RUN_ID, *own))


def _ranking() -> Table:
    """The `ranking` view, which adds each entity's changes since the preceding period."""
    table = _with_run(RANKING)
    split = table.names.index("verdict") + 1
    changes = (
        Column("rank_change", BIGINT, "Places gained since the preceding calendar period.", nullable=True),
        Column(
            "score_change",
            DOUBLE,
            "Score gained since the preceding calendar period; NULL unless one baseline scored both.",
            True,
        ),
    )
    latest = Column("is_latest", BOOLEAN, "Whether this is the evaluation's latest published period.")
    alike = Column(
        "like_for_like_change", BIGINT, "Places gained among the entities ranked in both periods.", True
    )
    # New columns go last, so that queries by position keep working.
    added = table.columns.index(SOURCE_ROWS)
    own = (*table.columns[:split], *changes, *table.columns[split:added])
    graded = (
        Column("is_borderline", BOOLEAN, f"Whether grade_chance is under {FIRM_GRADE:g}."),
        Column(
            "grade_before",
            VARCHAR,
            "The entity's grade in the preceding calendar period, if the method was the same.",
            True,
        ),
    )
    return replace(
        table,
        columns=(
            *own,
            PERIOD_START,
            latest,
            PUBLISHED_AT,
            SOURCE_ROWS,
            alike,
            *table.columns[added + 1 : -1],
            *graded,
            POINTS,
            Column("points_change", DOUBLE, "Points gained since the preceding calendar period.", True),
        ),
    )


RESULT_VIEWS = {table.name: _ranking() if table is RANKING else _with_run(table) for table in SHOWN_TABLES}

INPUTS = _with_run(
    replace(
        ORIGINALS,
        name="inputs",
        grain="One row for each entity and indicator, ranked or not.",
        columns=(
            *ORIGINALS.columns,
            Column("source_value", DOUBLE, "The value in the source, before any correction.", True),
            Column("correction", VARCHAR, "The correction's reason, if the spec corrects the value.", True),
        ),
    )
)

SCORECARDS = _with_run(
    Table(
        "scorecards",
        "One row for each ranked entity and indicator, beside the other entities of its group.",
        (*KEYS, "indicator"),
        (
            GROUP,
            ENTITY,
            INDICATOR,
            Column("value", DOUBLE, "The value scored, after any imputing or winsorizing."),
            Column("source_value", DOUBLE, "The value in the source; NULL if it had none.", True),
            Column("indicator_rank", BIGINT, "The entity's rank on this indicator alone; 1 is best."),
            Column("peer_median", DOUBLE, "The group's median of this indicator."),
            Column(
                "best_quartile",
                DOUBLE,
                "The value that the best quarter reaches; for a target or interval, the distance from it.",
            ),
            Column(
                "lift",
                DOUBLE,
                "The indicator's contribution to this entity's score, less its mean contribution.",
            ),
            OBSTACLE_DEGREE,
        ),
    )
)

CATEGORY_MEANS = _with_run(
    Table(
        "category_means",
        "One row for each value of the spec's category among a group's ranked entities.",
        ("group_name", "category"),
        (
            GROUP,
            replace(CATEGORY, nullable=False),
            Column("entities", BIGINT, "How many ranked entities the category has."),
            *(
                Column(f"mean_{name}", DOUBLE, f"The mean {name} of the category's ranked entities.")
                for name in ("score", "score_100", "rank")
            ),
        ),
    )
)

STORED_REVISIONS = Table(
    "revisions",
    "One row for each entity whose rank, corrections or adjustments differ from the run that was "
    "shown before.",
    KEYS,
    (
        GROUP,
        ENTITY,
        Column("rank", BIGINT, "The rank in this run.", nullable=True),
        Column("rank_before", BIGINT, "The rank in the run that was shown before.", nullable=True),
        Column("score", DOUBLE, "The score in this run.", nullable=True),
        Column("score_before", DOUBLE, "The score in the run that was shown before.", nullable=True),
        Column("run_id_before", VARCHAR, "The run that was shown before this one."),
        Column("changes", VARCHAR, "The entity's rows of revised_inputs, as one text.", nullable=True),
    ),
)
REVISIONS = _with_run(
    replace(
        STORED_REVISIONS,
        key=("run_id", *KEYS),
        columns=(*STORED_REVISIONS.columns[:-1], _STATE, STORED_REVISIONS.columns[-1]),
    )
)

STORED_CHANGES = Table(
    "revised_inputs",
    f"One row for each value or adjustment that differs from the run shown before, of up to "
    f"{MOST_REVISED:,} entities.",
    (),
    (
        GROUP,
        ENTITY,
        replace(INDICATOR, meaning="The indicator; '' for an adjustment."),
        Column("cause", VARCHAR, "source, correction, correction_removed, points, grade or exclude."),
        Column("before", VARCHAR, "The value, points or grade in the run that was shown before.", True),
        Column("after", VARCHAR, "The value, points or grade in this run.", True),
        Column(
            "reason",
            VARCHAR,
            "The reason that the spec gives; NULL if the source or a formula has changed.",
            True,
        ),
    ),
)
REVISED_INPUTS = _with_run(replace(STORED_CHANGES, columns=(*STORED_CHANGES.columns, _STATE)))

RUNS_VIEW = replace(
    RUNS,
    columns=(
        *(column for column in RUNS.columns if column not in (ALGORITHM, READ_AT, IDENTITY, KEPT_BASELINE)),
        PUBLISHED_AT,
        _STATE,
        Column("is_current", BOOLEAN, "Whether the views show this run."),
        ALGORITHM,
        READ_AT,
    ),
)

FRESHNESS = Table(
    "freshness",
    "One row for each period that was ever attempted.",
    ("evaluation", "period"),
    (
        EVALUATION,
        PERIOD,
        Column("last_attempt_at", TIMESTAMP, "When the last attempt ended, in UTC."),
        Column("last_status", VARCHAR, "The last attempt's status: succeeded or failed."),
        Column("last_state", VARCHAR, "The last attempt's state, as in the view runs."),
        Column("last_error", VARCHAR, "Why the last attempt failed.", nullable=True),
        replace(RUN_ID, meaning="The run that the views show, if any.", nullable=True),
        PUBLISHED_AT,
    ),
)

_COMMON_VIEWS = (RESULT_VIEWS["findings"], RUNS_VIEW, FRESHNESS)
VIEWS_BY_KIND = {
    "evaluation": (
        *RESULT_VIEWS.values(),
        INPUTS,
        SCORECARDS,
        CATEGORY_MEANS,
        REVISIONS,
        REVISED_INPUTS,
        RUNS_VIEW,
        FRESHNESS,
    ),
    "monitor": (*MONITOR_VIEWS, *EVIDENCE_VIEWS, *_COMMON_VIEWS),
    "factors": (*FACTOR_VIEWS, *EVIDENCE_VIEWS, *_COMMON_VIEWS),
}
# A view comes after those that it reads.
VIEWS = tuple(dict.fromkeys(view for views in VIEWS_BY_KIND.values() for view in views))


def schema_of(view: str) -> DataFrameSchema:
    """A view's pandera schema, with its key and identities, for rows from the API, SQL or an export."""
    views = {each.name: each for each in VIEWS}
    if view not in views:
        raise ValueError(f'There is no view "{view}".{did_you_mean(view, views)} Use {", ".join(views)}.')
    return views[view].to_pandera(coerce=True)
