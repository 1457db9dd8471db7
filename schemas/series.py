"""What the tables of monitors and of factor analyses share."""

from dataclasses import replace

from eigenrank.schemas.table import BIGINT, BOOLEAN, DOUBLE, TIMESTAMP, VARCHAR, Column, Table

TIME = Column(
    "time",
    TIMESTAMP,
    "In UTC if the zone is known, and else as written. A number counts as seconds after 1970.",
)
SAMPLE = Column("sample", DOUBLE, "The time as it was given, if that is a number.", nullable=True)
MODEL_VERSION = Column(
    "model_version", BIGINT, "The model. A changed spec or training set, or a retraining, makes another."
)
VARIABLE = Column("variable", VARCHAR, "The variable's column in the source.")
UNIT = Column("unit", VARCHAR, "The value of the column that the spec names under per; '' without one.")
LAG = Column("lag", BIGINT, "In rows.")


LAG_CHOICE = Table(
    "lag_choice",
    "One row for each number of lags that was weighed for a model.",
    ("model_version", "lags"),
    (
        MODEL_VERSION,
        replace(LAG, name="lags"),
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
        MODEL_VERSION,
        VARIABLE,
        LAG,
        Column("acf", DOUBLE, "The autocorrelation in training."),
        Column("pacf", DOUBLE, "The partial autocorrelation."),
        Column("band", DOUBLE, "Chance alone stays within ± this, 99% of the time."),
    ),
)


def as_view(name: Column, table: Table, hidden: tuple[str, ...] = ()) -> Table:
    """The view of a table: the spec's name, the table's columns and, for a model's table, the unit."""
    shown = (column for column in table.columns if column.name not in hidden)
    units = (UNIT,) if MODEL_VERSION in table.columns else ()
    key = (name.name, *(each.name for each in units), *table.key)
    return replace(table, key=key, columns=(name, *shown, *units))


EVIDENCE_TABLES = (LAG_CHOICE, AUTOCORRELATIONS)
EVIDENCE_VIEWS = tuple(
    as_view(Column("name", VARCHAR, "The spec's name."), table) for table in EVIDENCE_TABLES
)
