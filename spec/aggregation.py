"""How a spec combines an entity's rows into each of its values."""

from typing import NamedTuple

from eigenrank.spec.evaluation import Spec


class CombinationRule(NamedTuple):
    way: str | None
    denominator: str | None = None
    weight: str | None = None

    @property
    def is_ratio(self) -> bool:
        return bool(self.denominator or self.weight)

    @property
    def reduction(self) -> str:
        """What is taken of the numerators, and of the denominators."""
        return "sum" if self.weight else str(self.way)

    @property
    def is_estimate(self) -> bool:
        """Whether more rows would only make it firmer. A total or an extreme they would change."""
        return self.way not in ("min", "max", "count") and (self.is_ratio or self.way != "sum")


def combination_rules(spec: Spec) -> dict[str, CombinationRule]:
    """For each indicator, and then for each column under `gates`."""
    rules = {
        name: CombinationRule(each.aggregate or spec.aggregate, each.denominator, each.weight_by)
        for name, each in spec.indicators.items()
    }
    return rules | {
        name: CombinationRule(each.aggregate or spec.aggregate) for name, each in spec.gates.items()
    }
