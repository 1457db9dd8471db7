"""The part of a spec that describes one indicator."""

import math
import re
import unicodedata
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from eigenrank.messages.errors import did_you_mean
from eigenrank.spec.entries import Markers
from eigenrank.spec.judgements import Ratio
from eigenrank.spec.periods import EXAMPLES, Calendar, Period, parse_period
from eigenrank.spec.section import Name, PeriodLabel, Section


def _aggregate(*choices: str) -> AfterValidator:
    def check(written: str) -> str:
        if written in choices or re.fullmatch(r"p[1-9]\d?(\.\d+)?", written):
            return written
        raise ValueError(
            f'"{written}" is not a choice.{did_you_mean(written, choices)} Use {", ".join(choices)}, '
            "or a percentile such as p90."
        )

    return AfterValidator(check)


_PLAIN = ("mean", "sum", "median", "min", "max")
Aggregate = Annotated[str, _aggregate(*_PLAIN)]


def fold_word(word: str) -> str:
    """A rated word without its case, its width and its spaces."""
    return "".join(unicodedata.normalize("NFKC", word).casefold().split())


def _with_words_as_keys(written: Any) -> Any:
    """Make every rated word a text, since YAML reads true and 1 as a truth value and a number."""
    return {str(word): number for word, number in written.items()} if isinstance(written, dict) else written


def _check_ratings(ratings: dict[str, float]) -> dict[str, float]:
    seen: dict[str, str] = {}
    for word, number in ratings.items():
        if ratings[other := seen.setdefault(fold_word(word), word)] != number:
            raise ValueError(
                f'"{other}" and "{word}" are one word, since case and spaces do not count. Keep one.'
            )
    return ratings


Ratings = Annotated[
    dict[Name, Annotated[float, Field(ge=-1e100, le=1e100)]],
    BeforeValidator(_with_words_as_keys),
    Field(min_length=1, max_length=1_000),
    AfterValidator(_check_ratings),
]


PointsTable = Annotated[
    dict[Annotated[float, Field(ge=-1e100, le=1e100)], Annotated[float, Field(ge=0, le=100)]],
    Field(min_length=2, max_length=50),
    AfterValidator(lambda table: dict(sorted(table.items()))),
]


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


class ColumnGate(Gate):
    """A gate on a column that is no indicator."""

    aggregate: Aggregate | None = None
    missing_values: Markers = ()
    ratings: Ratings | None = None


class Indicator(Section):
    """One indicator: its direction, where its values come from, and how they are treated."""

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
    column: Name | None = None
    missing_values: Markers = ()
    ratings: Ratings | None = None
    aggregate: Annotated[str, _aggregate(*_PLAIN, "count", "weighted_mean")] | None = None
    weight_by: Name | None = None
    denominator: Name | None = None
    trade_off: bool = False
    goalposts: Annotated[tuple[float, float], AfterValidator(_ascending)] | None = None
    points: PointsTable | None = None
    transform: Literal["log", "log1p"] | None = None
    winsorize: Annotated[Ratio, Field(gt=0, le=0.25)] | None = None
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

    @model_validator(mode="after")
    def _check_treatment(self) -> Self:
        if bool(self.weight_by) != (self.aggregate == "weighted_mean"):
            raise ValueError("Give aggregate: weighted_mean and weight_by: COLUMN together.")
        treated = [key for key in ("goalposts", "transform", "winsorize") if getattr(self, key)]
        if treated and (self.reciprocal or self.direction not in ("positive", "negative")):
            raise ValueError(f"Key {treated[0]} is for direction positive or negative, without reciprocal.")
        if self.goalposts and self.winsorize:
            raise ValueError("Goalposts hold values within their bounds already. Remove winsorize.")
        if self.goalposts and self.goalposts[0] == self.goalposts[1]:
            raise ValueError("goalposts: give two different bounds.")
        if self.goalposts and self.goalposts[0] <= self.log_origin:
            raise ValueError(f"goalposts: {self.goalposts[0]:g} has no {self.transform}. Raise it.")
        return self

    @model_validator(mode="after")
    def _check_points(self) -> Self:
        if not self.points:
            return self
        for key in ("goalposts", "transform", "winsorize", "reciprocal"):
            if getattr(self, key):
                raise ValueError(f"Key points says what every value earns already. Remove {key}.")
        if len(set(self.points.values())) == 1:
            raise ValueError(
                "points: every value earns the same. Give at least two different numbers of points."
            )
        best = {"positive": (math.inf,) * 2, "negative": (-math.inf,) * 2}.get(self.direction)
        low, high = best or self.interval or (self.target or 0,) * 2
        for (first, earned), (second, then) in pairwise(self.points.items()):
            if (then < earned and first < high) or (then > earned and second > low):
                raise ValueError(
                    f"points: {first:g} earns {earned:g} and {second:g} earns {then:g}, which goes against "
                    f"direction: {self.direction}. Write each value with its points, as in "
                    f"{{80: 0, 100: 100}}."
                )
        return self

    @property
    def has_fixed_scale(self) -> bool:
        """Whether what a value earns depends on no other entity."""
        return bool(self.goalposts or self.points)

    @property
    def log_origin(self) -> float:
        """The value that is subtracted before taking the log: 0 or -1, and NaN without a log."""
        return {"log": 0.0, "log1p": -1.0, None: math.nan}[self.transform]

    @property
    def shown_direction(self) -> str:
        """The direction as the result tables name it, which is "reciprocal" for a reciprocal."""
        return "reciprocal" if self.reciprocal else self.direction

    @property
    def least(self) -> float | None:
        """The bound that every value must be above to have a reciprocal or a log, if there is one."""
        if self.reciprocal:
            return 0.0
        return self.log_origin if self.transform and not self.goalposts else None

    @property
    def is_temporary(self) -> bool:
        """Whether the indicator counts only `from` or `until` some period."""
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
        bounds = (
            *(self.interval or ()),
            *(self.range or ()),
            *(self.goalposts or ()),
            *(self.points or ()),
            *gate,
        )
        return [each for each in (self.target, *bounds) if each is not None]
