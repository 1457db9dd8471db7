"""The keys of an evaluation that have keys of their own, such as `entity`, `period` and `robustness`."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, PlainValidator, field_validator, model_validator

from eigenrank.methods.weighting import methods_from_data
from eigenrank.spec.section import Name, PeriodLabel, Section
from eigenrank.spec.weighing import Method

MAX_RESAMPLES = 10_000
_VARIED: Any = ("entities", "weights", "scaling", "values")


def _resamples(written: Any) -> Any:
    if written == "auto" or (type(written) is int and 0 <= written <= MAX_RESAMPLES):
        return written
    raise ValueError(f'"{written}" is not a choice. Use auto, or a count from 0 to {MAX_RESAMPLES:,}.')


class LongLayout(Section):
    """The columns of a source that has a row for each value."""

    indicator: Name
    value: Name


class Entity(Section):
    shorthand = "id"

    id: Name
    label: Name | None = None
    # It bears on no result, so it is in no stored spec or fingerprint.
    contact: Name | None = Field(default=None, exclude=True)
    exact: bool = False


class PeriodColumn(Section):
    shorthand = "column"

    column: Name
    frequency: Literal["year", "half", "quarter", "month"] | None = None
    fiscal_year_start: int = Field(default=1, ge=1, le=12)
    fiscal_year_named_by: Literal["end", "start"] = "end"
    skip: tuple[PeriodLabel, ...] = ()


class Missing(Section):
    shorthand = "method"

    method: Literal["exclude", "mean", "median", "previous", "interpolate", "fail"] = "exclude"
    by: Name | None = None

    @model_validator(mode="after")
    def _check_peers(self) -> Self:
        if self.by and self.method not in ("mean", "median"):
            raise ValueError("Key by needs method: mean or method: median.")
        return self


class Robustness(Section):
    resamples: Annotated[Literal["auto"] | int, PlainValidator(_resamples)] = "auto"
    drop: float = Field(default=0.1, gt=0, le=0.5)
    seed: int = Field(default=0, ge=0, lt=2**63)
    draw_by: Literal["values", "ids"] = "values"
    weight_noise: float = Field(default=0.25, ge=0, lt=1)
    vary: tuple[Literal["entities", "weights", "stated_weights", "scaling", "values"], ...] = Field(
        default=_VARIED, min_length=1
    )
    # Stored with a run, so that it is verified against the methods that there were then.
    methods: tuple[Method, ...] = Field(default_factory=methods_from_data)

    @model_validator(mode="before")
    @classmethod
    def _move_stated_weights_on_request(cls, written: Any) -> Any:
        if isinstance(written, dict) and written.get("weight_noise") and written.get("vary") is None:
            return written | {"vary": (*_VARIED, "stated_weights")}
        return written

    @field_validator("methods")
    @classmethod
    def _need_nothing_stated(cls, methods: tuple[str, ...]) -> tuple[str, ...]:
        if stated := set(methods) - set(methods_from_data()):
            raise ValueError(f"{min(stated)} needs weights of its own. Use {', '.join(methods_from_data())}.")
        return tuple(dict.fromkeys(methods))


class Rule(Section):
    """A Great Expectations expectation. Its other keys are the expectation's arguments."""

    model_config = ConfigDict(extra="allow")

    type: Name
    severity: Literal["blocking", "warning"] = "blocking"


class Sensitivity(Section):
    draws: int = Field(default=20, ge=1, le=1_000)
    weight_noise: float = Field(default=0.25, ge=0, lt=1)
    top: int | None = Field(default=None, ge=1)


class Dask(Section):
    """Where periods or groups are sent: a `local` cluster, or the address of a scheduler."""

    shorthand = "address"

    address: Name = "local"
    workers: int | None = Field(default=None, ge=1, le=256)
