"""The spec's entries about single values, columns and periods: what is real, missing or wrong."""

import math
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from eigenrank.spec.section import Name, PeriodLabel, Section


def _as_list(written: Any) -> Any:
    return written if isinstance(written, list | tuple) else [written]


def _as_marker(written: Any) -> Any:
    """Read a marker that looks like a number as that number, even if it is in quotes."""
    try:
        return float(written) if math.isfinite(float(written)) else written
    except TypeError, ValueError:
        return written


OneOrMore = BeforeValidator(_as_list)
Periods = Annotated[tuple[PeriodLabel, ...], OneOrMore, Field(min_length=1)]
# A number or a text that stands for no value.
Marker = Annotated[float | Name, BeforeValidator(_as_marker)]
Markers = Annotated[tuple[Marker, ...], OneOrMore]
# In the spec's own list, a marker holds for every column, unless it is given under a column's name.
MissingValues = Annotated[tuple[Marker | dict[Name, Markers], ...], OneOrMore]


class Entry(Section):
    """A statement about one entity or all, with its reason. Without `period`, it holds in every period."""

    entity: Name | None = None
    period: Periods | None = None
    reason: Name

    def holds_in(self, period: str) -> bool:
        return self.period is None or period in self.period


class Acceptance(Entry):
    """Something unusual, confirmed as real: an entity's value, a number, a whole column or a period."""

    indicator: Name | None = None
    value: float | None = None

    @model_validator(mode="after")
    def _check_subject(self) -> Self:
        if not (self.entity or self.indicator or self.period or self.value is not None):
            raise ValueError("Say what is accepted: give an entity, an indicator, a period or a value.")
        return self

    def covers(self, period: str, names: Collection[str], indicators: Collection[str], value: float) -> bool:
        """Whether it settles a doubt about the entities with these ids and labels, and these indicators.

        A doubt about a whole column has no `names`, one about a period no `indicators`, and neither has a
        `value`, which is then NaN. An entry with no entity reaches entities only through its `value`.
        """
        has_entity = self.entity in names if self.entity else not names or self.value is not None
        has_indicator = self.indicator is None or self.indicator in indicators
        has_value = self.value is None or abs(self.value - value) <= 1e-6 * abs(value)
        return self.holds_in(period) and has_entity and has_indicator and has_value


class Correction(Entry):
    """An entity's right `value`; or a whole column, multiplied `times` or `taken_from` another indicator."""

    indicator: Name
    group: Name | None = None
    value: float | Literal["missing"] | None = None
    times: float | None = Field(default=None, gt=0, lt=1e30)
    taken_from: Name | None = None

    @model_validator(mode="after")
    def _check_change(self) -> Self:
        is_of_column = bool(self.times or self.taken_from)
        if bool(self.entity) != (self.value is not None) or bool(self.entity) == is_of_column:
            raise ValueError(
                "Give an entity and its value, which may be missing; "
                "or, for a whole column, no entity, and times or taken_from."
            )
        if isinstance(self.value, float) and abs(self.value) > 1e100:
            raise ValueError("A value is at most 1e100 in size.")
        return self


class Adjustment(Entry):
    """A decision on an entity's result: bonus or penalty `points`, a `grade`, or to `exclude` it."""

    entity: Name
    group: Name | None = None
    points: float | None = Field(default=None, ge=-100, le=100)
    grade: Name | None = None
    exclude: bool = False

    @model_validator(mode="after")
    def _check_decision(self) -> Self:
        if self.exclude == bool(self.points or self.grade):
            raise ValueError("Give points, a grade, or both; or else exclude: true.")
        if self.exclude and self.group:
            raise ValueError("An exclusion holds in every group. Remove group.")
        return self
