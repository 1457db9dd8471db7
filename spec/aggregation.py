"""How a spec combines an entity's rows into each of its values."""

from typing import NamedTuple

from eigenrank.spec.evaluation import Spec


class CombinationRule(NamedTuple):
    """How one measure's rows are combined: the aggregate `way`, and any denominator and weight."""

    way: str | None
    denominator: str | None = None
    weight: str | None = None

    @property
    def is_ratio(self) -> bool:
        return bool(self.denominator or self.weight)

    @property
    def reduction(self) -> str:
        """The aggregate that is taken of the numerators and of the denominators alike."""
        return "sum" if self.weight else str(self.way)

    @property
    def is_estimate(self) -> bool:
        """Whether the value estimates something, as a mean does, and so has a standard error.

        A total, a count or an extreme does not: more rows would change it, not make it firmer.
        """
        return self.way not in ("min", "max", "count") and (self.is_ratio or self.way != "sum")


def combination_rules(spec: Spec) -> dict[str, CombinationRule]:
    """The rule of each indicator, and then of each column under `gates`."""
    rules = {
        name: CombinationRule(each.aggregate or spec.aggregate, each.denominator, each.weight_by)
        for name, each in spec.indicators.items()
    }
    return rules | {
        name: CombinationRule(each.aggregate or spec.aggregate) for name, each in spec.gates.items()
    }
