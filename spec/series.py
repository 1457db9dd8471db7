"""The specs of a monitor and of a factor analysis."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, TypeAdapter, WrapValidator, model_validator

from eigenrank.messages.errors import did_you_mean
from eigenrank.methods.series.tags import MOST_NAMED_STATES
from eigenrank.methods.series.transforms import TRANSFORMS
from eigenrank.spec.job import Job
from eigenrank.spec.schedule import Duration
from eigenrank.spec.section import Name, Section
from eigenrank.spec.settings import LongLayout
from eigenrank.spec.source import Source
from eigenrank.spec.weighing import Retention, retention

MAX_VARIABLES = 1_000
MAX_LAGS = 50
MAX_UNITS = 200
MAX_STATES = MOST_NAMED_STATES
# Bai and Ng's criterion needs many series.
_WIDE_PANEL = 20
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


def _one_or_several(written: Any, _: object) -> Any:
    """Validate one stretch or a list of them. As a union, pydantic would report each mistake twice."""
    if isinstance(written, list | tuple):
        return TypeAdapter(Annotated[tuple[Stretch, ...], Field(min_length=1)]).validate_python(written)
    return written if written is None else Stretch.model_validate(written)


# A plain number, if the time column holds numbers.
Length = Annotated[float, Field(gt=0, lt=1e12)] | Duration


class Retraining(Section):
    window: Length
    every: Length


def _as_texts(written: Any) -> Any:
    return [
        str(each) if isinstance(each, bool) else each
        for each in (written if isinstance(written, list | tuple) else [written])
    ]


class Condition(Section):
    """A condition on one column: it `equals` one of some values, or lies from `min` to `max`."""

    shorthand = "equals"

    equals: Annotated[tuple[Name, ...], BeforeValidator(_as_texts), Field(min_length=1)] | None = None
    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _check_one_kind(self) -> Self:
        if bool(self.equals) == (self.min is not None or self.max is not None):
            raise ValueError("Give a value, as in status: ON, or bounds, as in speed: {min: 100}.")
        return self


class Bounds(Section):
    """The least and the greatest value that a variable may have, in its own units."""

    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if (self.min is None and self.max is None) or (
            self.min is not None and self.max is not None and self.min > self.max
        ):
            raise ValueError("Give min, max, or both with min the lower, as in {min: 6.5, max: 9}.")
        return self


class SeriesSpec(Job):
    time: Name
    time_numbers: Literal["seconds", "excel_days"] | None = None
    variables: Annotated[tuple[Name, ...], Field(min_length=1, max_length=MAX_VARIABLES)] | None = None

    @property
    def label_column(self) -> str | None:
        """The column of known faults, which only a monitor has."""
        return getattr(self, "labels", None)

    @property
    def unit_column(self) -> str | None:
        """The column whose every value has a monitor of its own."""
        return getattr(self, "per", None)

    @property
    def conditions(self) -> dict[str, Condition]:
        """The conditions that hold while a monitor's plant is running, by column."""
        return getattr(self, "running", None) or {}

    @property
    def named_columns(self) -> list[str]:
        return [self.time, *filter(None, [self.label_column, self.unit_column]), *(self.variables or ())]

    @model_validator(mode="after")
    def _check_roles(self) -> Self:
        columns = self.named_columns
        if twice := [name for name in columns if columns.count(name) > 1]:
            raise ValueError(f'"{twice[0]}" is named twice among time, labels, per and variables. Keep one.')
        return self


class MonitorSpec(SeriesSpec):
    kind: Literal["monitor"] = "monitor"
    labels: Name | None = None
    categorical: tuple[Name, ...] | None = None
    inputs: tuple[Name, ...] | None = None
    bounds: dict[Name, Bounds] | None = None
    running: dict[Name, Condition] | None = None
    per: Name | None = None
    train: Annotated[Stretch | tuple[Stretch, ...] | None, WrapValidator(_one_or_several)] = None
    validation: Stretch | None = None
    model: Literal["dpca", "pca", "kpca", "dipca"] = "dpca"
    lags: Annotated[Literal["auto"] | int, _lags("auto")] = "auto"
    components: Retention = 0.85
    false_alarm_rate: float = Field(default=0.01, ge=1e-9, le=0.25)
    alarm: Literal["residual", "combined", "t2_or_spe"] = "residual"
    limits: Literal["cross_validated", "theory"] = "cross_validated"
    scaling: Literal["zscore", "robust", "iqr"] = "zscore"
    # T² follows the slowest states, so smoothing it gains nothing and upsets its limit.
    smoothing: float = Field(
        default_factory=lambda earlier: 1.0 if earlier.get("alarm") == "t2_or_spe" else 0.2, ge=0.01, le=1
    )
    drift: Literal["follow", "alarm"] = "follow"
    retrain: Annotated[
        Retraining | None, BeforeValidator(lambda written: None if written == "never" else written)
    ] = None
    min_duration: Length | None = None

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        for key in ("categorical", "inputs", "bounds"):
            names = getattr(self, key) or ()
            for name in set(names).difference(self.variables or names):
                raise ValueError(f'{key}: "{name}" is not among the variables. Add it there.')
        for name in set(self.inputs or ()).intersection(self.bounds or ()):
            raise ValueError(f'"{name}" is an input, which never raises an alarm, and has bounds. Keep one.')
        if self.model == "pca" and self.lags not in ("auto", 0):
            raise ValueError("model: pca has no lags. Use model: dpca, or remove lags.")
        if self.model == "dipca" and self.lags == 0:
            raise ValueError("model: dipca needs at least one lag.")
        if self.model == "kpca" and self.limits == "theory":
            raise ValueError("Kernel scores follow no known distribution. Use limits: cross_validated.")
        if self.validation and not self.labels:
            raise ValueError("validation needs labels. Name the column of known faults.")
        return self


def _transform(written: Any) -> str:
    names = list(TRANSFORMS)
    by_code = {str(code): name for code, name in enumerate(names, 1)}
    if (name := by_code.get(str(written).removesuffix(".0"), written)) not in names:
        raise ValueError(
            f'"{written}" is not a choice.{did_you_mean(str(written), names)} Use {", ".join(names)}, '
            f"or 1 to {len(names)} for those."
        )
    return str(name)


Transforms = dict[Name, Annotated[str, PlainValidator(_transform)]]
FactorCriterion = Literal["bai_ng", "velicer"]


class FactorsSpec(SeriesSpec):
    kind: Literal["factors"] = "factors"
    lags: Annotated[Literal["auto", "aic", "bic"] | int, _lags("auto", "aic", "bic")] = 0
    components: Annotated[
        Retention | FactorCriterion | None,
        PlainValidator(
            lambda written: (
                written if written in ("bai_ng", "velicer", None) else retention(written, "bai_ng", "velicer")
            )
        ),
    ] = None
    transform: Transforms = Field(default_factory=dict)
    transform_table: Source | None = None
    seasons: Literal["remove", "keep"] = "remove"
    long: LongLayout | None = None

    def rule_for(self, series: int) -> Retention | FactorCriterion:
        """How many factors to keep of so many series."""
        return self.components or ("bai_ng" if series >= _WIDE_PANEL else "velicer")

    def portable(self) -> Self:
        table = self.transform_table and self.transform_table.without_folders()
        return super().portable().model_copy(update={"transform_table": table})
