"""The specs of a monitor and of a factor analysis."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from eigenrank.spec.job import Job
from eigenrank.spec.schedule import Duration
from eigenrank.spec.section import Name, Section
from eigenrank.spec.weighing import Retention

MAX_VARIABLES = 1_000
MAX_LAGS = 50
MAX_LAGGED_COLUMNS = 3_000

Moment = Annotated[
    Name, BeforeValidator(lambda written: written.isoformat() if isinstance(written, date) else written)
]


def _lags(*rules: str) -> PlainValidator:
    def check(written: Any) -> Any:
        if written in rules or (type(written) is int and 0 <= written <= MAX_LAGS):
            return written
        raise ValueError(
            f'"{written}" is not a choice. Use {", ".join(rules)}, or a count from 0 to {MAX_LAGS}.'
        )

    return PlainValidator(check)


class Stretch(Section):
    """A stretch of time, with both ends included. A date includes its whole day."""

    first: Moment | None = Field(default=None, alias="from")
    last: Moment = Field(alias="to")


class Retraining(Section):
    """Lengths of time; or plain numbers, if the time column holds numbers."""

    window: Annotated[float, Field(gt=0, lt=1e12)] | Duration
    every: Annotated[float, Field(gt=0, lt=1e12)] | Duration


class SeriesSpec(Job):
    time: Name
    variables: Annotated[tuple[Name, ...], Field(min_length=1, max_length=MAX_VARIABLES)] | None = None

    @property
    def label_column(self) -> str | None:
        """The column of known faults, which only a monitor has."""
        return getattr(self, "labels", None)

    @property
    def columns(self) -> list[str]:
        return [self.time, *filter(None, [self.label_column]), *(self.variables or ())]

    @model_validator(mode="after")
    def _check_roles(self) -> Self:
        columns = self.columns
        if twice := [name for name in columns if columns.count(name) > 1]:
            raise ValueError(f'"{twice[0]}" is named twice among time, labels and variables. Keep one.')
        return self


class MonitorSpec(SeriesSpec):
    kind: Literal["monitor"] = "monitor"
    labels: Name | None = None
    train: Stretch | None = None
    validation: Stretch | None = None
    model: Literal["dpca", "pca", "kpca", "dipca"] = "dpca"
    lags: Annotated[Literal["auto"] | int, _lags("auto")] = "auto"
    components: Retention = 0.85
    false_alarm_rate: float = Field(default=0.01, ge=1e-9, le=0.25)
    alarm: Literal["residual", "combined", "t2_or_spe"] = "residual"
    limits: Literal["cross_validated", "theory"] = "cross_validated"
    scaling: Literal["zscore", "robust"] = "zscore"
    # T² follows the slowest states, so smoothing it gains nothing and upsets its limit.
    smoothing: float = Field(
        default_factory=lambda earlier: 1.0 if earlier.get("alarm") == "t2_or_spe" else 0.2, ge=0.01, le=1
    )
    drift: Literal["follow", "alarm"] = "follow"
    retrain: Annotated[
        Retraining | None, BeforeValidator(lambda written: None if written == "never" else written)
    ] = None

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if self.model == "pca" and self.lags not in ("auto", 0):
            raise ValueError("model: pca has no lags. Use model: dpca, or remove lags.")
        if self.model == "dipca" and self.lags == 0:
            raise ValueError("model: dipca needs at least one lag.")
        if self.model == "kpca" and self.limits == "theory":
            raise ValueError("Kernel scores follow no known distribution. Use limits: cross_validated.")
        if self.validation and not self.labels:
            raise ValueError("validation needs labels. Name the column of known faults.")
        return self


class FactorsSpec(SeriesSpec):
    kind: Literal["factors"] = "factors"
    lags: Annotated[Literal["auto", "aic", "bic"] | int, _lags("auto", "aic", "bic")] = "auto"
    components: Retention = "elbow"
    transform: dict[
        Name,
        Literal["none", "log", "difference", "log_difference", "second_difference", "log_second_difference"],
    ] = Field(default_factory=dict)
