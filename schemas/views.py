"""The views that BI tools query, which are also the frames that the Python API returns."""

from dataclasses import replace

from eigenrank.schemas.results import GROUP, RANKING, RESULT_TABLES
from eigenrank.schemas.runs import EVALUATION, PERIOD, PERIOD_START, RUN_ID, RUNS
from eigenrank.schemas.table import BIGINT, BOOLEAN, DOUBLE, TIMESTAMP, VARCHAR, Column, Table

PUBLISHED_AT = Column("published_at", TIMESTAMP, "When the run reached the warehouse, in UTC.", nullable=True)


def _with_run(table: Table) -> Table:
    own = tuple(column for column in table.columns if column is not GROUP)
    group = (GROUP,) if len(own) < len(table.columns) else ()
    return replace(table, columns=(EVALUATION, PERIOD, *group, RUN_ID, *own))


def _ranking() -> Table:
    table = _with_run(RANKING)
    split = table.names.index("verdict") + 1
    changes = (
        Column("rank_change", BIGINT, "Places gained since the preceding calendar period.", nullable=True),
        Column("score_change", DOUBLE, "NULL while each period has its own model.", nullable=True),
    )
    latest = Column("is_latest", BOOLEAN, "Whether this is the evaluation's latest published period.")
    own = (*table.columns[:split], *changes, *table.columns[split:])
    return replace(table, columns=(*own, PERIOD_START, latest, PUBLISHED_AT))


RESULT_VIEWS = {table.name: _ranking() if table is RANKING else _with_run(table) for table in RESULT_TABLES}

RUNS_VIEW = replace(
    RUNS,
    columns=(*RUNS.columns, PUBLISHED_AT, Column("is_current", BOOLEAN, "Whether the views show this run.")),
)

FRESHNESS = Table(
    "freshness",
    "One row for each period that was ever attempted.",
    (
        EVALUATION,
        PERIOD,
        Column("last_attempt_at", TIMESTAMP, "When the last attempt ended, in UTC."),
        Column("last_status", VARCHAR, "That attempt's status in runs."),
        Column("last_error", VARCHAR, "Why it failed.", nullable=True),
        replace(RUN_ID, meaning="The run that the views show, if any.", nullable=True),
        PUBLISHED_AT,
    ),
)

VIEWS = (*RESULT_VIEWS.values(), RUNS_VIEW, FRESHNESS)
