"""The part of a spec that sorts a ranking into tiers."""

import re
from itertools import accumulate
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from eigenrank.methods.grades import Grading
from eigenrank.spec.section import Name, Section


def _without_percent(written: Any) -> Any:
    if isinstance(written, str) and re.fullmatch(r"[\d.]+%", written):
        return float(written[:-1]) / 100
    return written


class GradeLevels(Section):
    """The grades, each with its share of the entities or with the lowest score or points that earn it.

    Shares are listed best first. Scores and points may come in any order.
    """

    by: Literal["share", "score", "points"] = "share"
    levels: dict[Name, Annotated[float, BeforeValidator(_without_percent)]] = Field(
        min_length=2, max_length=20
    )

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        numbers = list(self.levels.values())
        if self.by == "share" and (min(numbers) <= 0 or abs(sum(numbers) - 1) > 0.011):
            raise ValueError(
                f"The shares must be above 0 and add up to 1, not {sum(numbers):g}, as in "
                "{A: 0.2, B: 0.5, C: 0.3}. For each level's lowest score, add by: score or by: points."
            )
        if self.by == "score" and (len(set(numbers)) < len(numbers) or not 60 < max(numbers) <= 100):
            raise ValueError(
                "Give each level a lowest score of its own, from 60 to 100, as in {A: 90, B: 75, C: 0}."
            )
        if self.by == "points" and (
            len(set(numbers)) < len(numbers) or not 0 <= min(numbers) < max(numbers) <= 100
        ):
            raise ValueError(
                "Give each level its own lowest points, from 0 to 100, as in {A: 90, B: 75, C: 0}."
            )
        return self

    @property
    def names(self) -> list[str]:
        """The names of the grades, best first."""
        if self.by == "share":
            return list(self.levels)
        return sorted(self.levels, key=lambda name: -self.levels[name])

    @property
    def grading(self) -> Grading:
        numbers = [self.levels[name] for name in self.names]
        shares = (each / sum(numbers) for each in accumulate(numbers))
        return Grading(self.by, tuple(shares if self.by == "share" else numbers))
