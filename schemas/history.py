"""The tables behind the views, which keep every run."""

from dataclasses import replace

from eigenrank.schemas.baselines import BASELINE_ROWS
from eigenrank.schemas.catalogue import RESULT_TABLES
from eigenrank.schemas.grid import measures_of
from eigenrank.schemas.results import BASELINE_ID, KEYS
from eigenrank.schemas.runs import (
    ALGORITHM,
    EVALUATION,
    IDENTITY,
    KEPT_BASELINE,
    PERIOD,
    RUNS,
    SERIES_TABLES,
    SPEC,
    VERSIONS,
)
from eigenrank.schemas.table import BIGINT, DOUBLE, TIMESTAMP, VARCHAR, Column, Table
from eigenrank.schemas.views import PUBLISHED_AT, STORED_CHANGES, STORED_REVISIONS

# Rows are filed under a rising integer, so that DuckDB skips the blocks of every other run.
RUN_NUMBER = Column("run_number", BIGINT, "The run. Later runs have higher numbers.")


def _stored(table: Table) -> Table:
    """A result table as the warehouse stores it, with the run's number.

    A grid is stored as one row for each entity, with lists, which is five times as quick to write.
    """
    if not table.across:
        return replace(table, columns=(RUN_NUMBER, *table.columns))
    keys = (column for column in table.columns if column.name in KEYS)
    lists = (
        Column(column.name, column.kind.list, f"For each {table.across} in labels: {column.meaning}")
        for column in measures_of(table)
    )
    return Table(table.name, "One row for each entity.", KEYS, (RUN_NUMBER, *keys, *lists))


_LABELS = Table(
    "labels",
    "One row for each table of a run that has lists.",
    ("table_name",),
    (
        Column("table_name", VARCHAR, "The table."),
        Column("labels", VARCHAR.list, "The indicator or other label at each position of the table's lists."),
    ),
)

# Kept apart from the list of runs, which every query reads.
PROVENANCE = Table(
    "provenance", "One row for each run.", (), (SPEC, VERSIONS, ALGORITHM, IDENTITY, KEPT_BASELINE)
)

# The rows of a run never change once it is published.
RUN_TABLES = tuple(
    map(_stored, (*RESULT_TABLES, STORED_REVISIONS, STORED_CHANGES, _LABELS, PROVENANCE, *SERIES_TABLES))
)

_LISTED = (column for column in RUNS.columns if column not in PROVENANCE.columns)
STORED_RUNS = replace(RUNS, columns=(RUN_NUMBER, *_LISTED, PUBLISHED_AT))

DECISIONS = Table(
    "decisions",
    "One row for each time that a period was locked, unlocked, withdrawn, retired or restored.",
    ("decision_number",),
    (
        Column("decision_number", BIGINT, "Later decisions have higher numbers."),
        EVALUATION,
        PERIOD,
        Column("action", VARCHAR, "lock, unlock, withdraw, retire or restore."),
        replace(RUN_NUMBER, meaning="The run that was locked, or that was shown.", nullable=True),
        Column("decided_at", TIMESTAMP, "When the decision was made, in UTC."),
        Column("reason", VARCHAR, "The reason for the decision, if one was given.", nullable=True),
    ),
)

HISTORY_TABLES = (
    STORED_RUNS,
    DECISIONS,
    Table(
        "baselines",
        "One row for each baseline.",
        ("baseline_id",),
        (
            BASELINE_ID,
            Column("baseline_key", VARCHAR, "A key shared by all specs that can use this baseline."),
            Column("indicators", VARCHAR.list, "The indicator at each position of baseline_rows.value."),
            Column("left_out", VARCHAR.list, "The periods that an error or a question kept out of it.", True),
        ),
    ),
    replace(
        BASELINE_ROWS,
        columns=(
            BASELINE_ID,
            Column(
                "position", BIGINT, "The row's position in the baseline, on which the refits' draws rely."
            ),
            *BASELINE_ROWS.columns,
            Column("value", DOUBLE.list, "The screened values, in their own units."),
        ),
    ),
    Table(
        "identity",
        "One row.",
        (),
        (Column("warehouse_id", VARCHAR, "An id that only this warehouse and its backups have."),),
    ),
    Table(
        "format",
        "One row.",
        (),
        (
            Column("version", BIGINT, "The version of this layout."),
            Column(
                "layout",
                VARCHAR,
                "A fingerprint of the tables and views, which says when to make them again.",
                True,
            ),
            Column("views", VARCHAR.list, "The views that eigenrank made, and may replace.", True),
        ),
    ),
)
