"""Which of the spec's expressions a reading needs, in what order, and on which columns of the source."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache

from eigenrank.sources.expressions import Expression
from eigenrank.sources.names import fold_name
from eigenrank.spec.job import Job


@dataclass(frozen=True)
class Step:
    """One expression, with the earlier steps that it `uses` and the source's columns that it rests on."""

    expression: Expression
    uses: dict[str, Step]
    inputs: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.expression.name


@dataclass(frozen=True)
class Derivation:
    """The spec's expressions: a step for each of its `columns`, by folded name, and one for `where`."""

    columns: dict[str, Step] = field(default_factory=dict)
    where: Step | None = None

    @classmethod
    def of(cls, spec: Job) -> Derivation:
        """The spec's derivation. An expression may use the columns above it, which hide the source's."""
        return cls._of(tuple(spec.columns.items()), spec.where)

    @classmethod
    @lru_cache(maxsize=16)
    def _of(cls, columns: tuple[tuple[str, str], ...], where: str | None) -> Derivation:
        above: dict[str, Step] = {}

        def step(expression: Expression) -> Step:
            names = expression.references()
            uses = {key: above[key] for key in map(fold_name, names) if key in above}
            inputs: list[str] = []
            for name in names:
                inputs += uses[fold_name(name)].inputs if fold_name(name) in uses else [name]
            return Step(expression, uses, _distinct(inputs))

        for name, text in columns:
            above[fold_name(name)] = step(Expression(name, text))
        return cls(above, step(Expression("", where)) if where else None)

    def __bool__(self) -> bool:
        return bool(self.columns or self.where)

    def makes(self, column: str) -> bool:
        return fold_name(column) in self.columns

    def inputs_of(self, column: str) -> tuple[str, ...]:
        """The source's columns that a column is worked out from, or the column itself if it is read."""
        return step.inputs if (step := self.columns.get(fold_name(column))) else (column,)

    @property
    def inputs(self) -> tuple[str, ...]:
        return _distinct([name for step in self.steps for name in step.inputs])

    def only(self, columns: Collection[str], with_where: bool = True) -> Derivation:
        """The derivation with just the steps that these columns need."""
        kept = {key: step for key, step in self.columns.items() if key in map(fold_name, columns)}
        return Derivation(kept, self.where if with_where else None)

    @property
    def steps(self) -> list[Step]:
        """The steps in running order. `where` comes as early as it can, so that a dropped row cannot fail."""
        ordered: dict[Expression, Step] = {}

        def visit(step: Step) -> None:
            if step.expression not in ordered:
                for used in step.uses.values():
                    visit(used)
                ordered[step.expression] = step

        for each in filter(None, (self.where, *self.columns.values())):
            visit(each)
        return list(ordered.values())


def _distinct(names: list[str]) -> tuple[str, ...]:
    return tuple({fold_name(name): name for name in reversed(names)}.values())[::-1]
