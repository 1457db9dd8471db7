"""The part of a spec that describes one indicator."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from eigenrank.spec.periods import EXAMPLES, Calendar, Period, parse_period
from eigenrank.spec.section import Name, PeriodLabel, Section

Aggregate = Literal["mean", "sum", "median", "min", "max"]


def _ascending(bounds: tuple[float | None, float | None]) -> tuple[float | None, float | None]:
    low, high = bounds
    if low is None and high is None:
        raise ValueError("Give a lower bound, an upper bound or both.")
    if low is not None and high is not None and low > high:
        raise ValueError(f"The lower bound, {low:g}, is above the upper, {high:g}. Swap them.")
    return bounds


class Gate(Section):
    """Bounds, inclusive, that an entity must meet to be ranked at all."""

    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        _ascending((self.min, self.max))
        return self


class Indicator(Section):
    shorthand = "direction"

    direction: Literal["positive", "negative", "target", "interval"]
    reciprocal: bool = False
    target: float | None = None
    interval: Annotated[tuple[float, float], AfterValidator(_ascending)] | None = None
    basis: Name | None = None
    label: Name | None = None
    unit: Name | None = None
    range: Annotated[tuple[float | None, float | None], AfterValidator(_ascending)] | None = None
    gate: Gate | None = None
    aggregate: Aggregate | None = None
    denominator: Name | None = None
    first: PeriodLabel | None = Field(default=None, alias="from")
    last: PeriodLabel | None = Field(default=None, alias="until")

    @model_validator(mode="after")
    def _check_direction(self) -> Self:
        for key, example in (("target", "7"), ("interval", "[18, 22]")):
            if self.direction == key and getattr(self, key) is None:
                raise ValueError(f"Direction {key} needs its {key}, such as {key}: {example}.")
            if self.direction != key and getattr(self, key) is not None:
                raise ValueError(
                    f"Key {key} has no effect with direction {self.direction}. Use direction: {key}."
                )
        if self.direction == "target" and not self.basis:
            raise ValueError(
                "A target needs its basis: say where it comes from, as in basis: plant standard 4.2."
            )
        if self.reciprocal and self.direction != "negative":
            raise ValueError("Key reciprocal is for direction: negative only.")
        for label in filter(None, (self.first, self.last)):
            if not parse_period(label):
                raise ValueError(f'"{label}" is not a period. Write from and until as {EXAMPLES}.')
        return self

    @property
    def is_temporary(self) -> bool:
        return bool(self.first or self.last)

    def counts_in(self, period: Period, calendar: Calendar) -> bool:
        first = parse_period(self.first or "")
        last = parse_period(self.last or "")
        start = calendar.start(period)
        return (not first or calendar.start(first) <= start) and (not last or start < calendar.end(last))

    @property
    def thresholds(self) -> list[float]:
        """The numbers that the spec compares values with."""
        gate = (self.gate.min, self.gate.max) if self.gate else ()
        return [
            each
            for each in (self.target, *(self.interval or ()), *(self.range or ()), *gate)
            if each is not None
        ]
