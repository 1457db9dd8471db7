"""The choices that turn oriented values into a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from eigenrank.methods import pca


@dataclass(frozen=True)
class Recipe:
    """How to weigh and combine `members`: columns, or dimensions with recipes of their own.

    No members means every column. `stated` has a weight for each member, and `blend` the methods of
    `combined` with their shares. The root's `scaling`, `cap` and oriented `goalposts` serve every column.
    `themes` name sets of columns that get a score of their own, and change no weight.
    """

    scaling: str = "zscore"
    cap: float | None = None
    goalposts: tuple[tuple[float, float] | None, ...] = ()
    formula: str = "textbook"
    components: pca.Retention = "auto"
    sign: pca.SignRule = "auto"
    denominator: pca.Denominator = "retained"
    rotation: str = "none"
    method: str = "pca"
    aggregation: str = "sum"
    stated: tuple[float, ...] = ()
    blend: tuple[tuple[str, float], ...] = ()
    name: str = ""
    members: tuple[Recipe | int, ...] = ()
    themes: tuple[tuple[str, tuple[int, ...]], ...] = ()

    @property
    def methods(self) -> tuple[str, ...]:
        """The weighting method, followed by any methods that it combines."""
        return self.method, *dict(self.blend)

    @property
    def uses_pca(self) -> bool:
        return "pca" in self.methods

    @property
    def uses_textbook(self) -> bool:
        return self.uses_pca and self.formula == "textbook"

    @property
    def uses_factors(self) -> bool:
        return self.uses_pca and self.formula == "factors"

    @property
    def retains_components(self) -> bool:
        """Whether the weights depend on how many components are kept, and on their signs."""
        return self.uses_textbook or self.uses_factors

    @property
    def counts_copies_once(self) -> bool:
        return self.method == "distinct" or (self.method == "pca" and self.formula == "distinct")

    @property
    def is_plain_pca(self) -> bool:
        """Whether the score is one sum, weighted by PCA."""
        return self.method == "pca" and self.aggregation == "sum" and not self.members

    @property
    def other_scaling(self) -> str:
        return "minmax" if self.scaling == "zscore" else "zscore"

    @property
    def has_fixed_scales(self) -> bool:
        """Whether every indicator has goalposts or points, so that its scaling is a decision."""
        return bool(self.goalposts) and all(self.goalposts)

    def has_goalposts(self, member: Recipe | int) -> bool:
        """Whether a member runs between fixed bounds: its own goalposts, or those of all its indicators."""
        columns = member.columns if isinstance(member, Recipe) else [member]
        return (
            self.scaling.startswith("minmax")
            and bool(self.goalposts)
            and all(self.goalposts[j] for j in columns)
        )

    @property
    def columns(self) -> list[int]:
        return [member for node in self.walk() for member in node.members if isinstance(member, int)]

    def other_methods(self, methods: Sequence[str]) -> list[str]:
        """The given methods, without the one that this recipe already uses at every node."""
        return [name for name in methods if {name} != {node.method for node in self.walk()}]

    def walk(self) -> Iterator[Recipe]:
        yield self
        for member in self.members:
            if isinstance(member, Recipe):
                yield from member.walk()

    def throughout(self, **choices: Any) -> Recipe:
        """The same tree with other choices at every node."""
        members = tuple(
            each.throughout(**choices) if isinstance(each, Recipe) else each for each in self.members
        )
        return replace(self, members=members, **choices)
