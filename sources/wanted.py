"""Which columns and rows of a source a spec needs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from eigenrank.messages.errors import SpecError
from eigenrank.sources.derivation import Derivation
from eigenrank.sources.names import fold_name
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.layout import INDICATOR, KEY_ROLES, VALUE, Layout
from eigenrank.spec.series import SeriesSpec
from eigenrank.spec.settings import LongLayout


@dataclass(frozen=True)
class WantedColumns:
    """What a spec needs of its source: `columns`, among them a row's `keys`, `numbers`, and the `time`.

    A `long` source has the names of its `numbers` in one column, and their values in another. A `layout`
    makes the columns that `roles` names. A survey wants even the columns that have no name. The `derivation`
    works out further columns, from some of the source's.
    """

    columns: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    compared_above_one: tuple[str, ...] = ()
    time: str | None = None
    needs_zone: bool = False
    everything: bool = False
    # The least and the greatest `time`, as the source holds them, of the rows wanted.
    between: tuple[object, object] | None = None
    # A key, and the values of it that those rows have.
    having: tuple[str, Sequence[object]] | None = None
    long: LongLayout | None = None
    layout: Layout | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    frequency: str | None = None
    is_survey: bool = False
    derivation: Derivation = field(default_factory=Derivation)

    def deriving(self, derivation: Derivation) -> WantedColumns:
        """What to read when some columns are worked out: their inputs in place of them.

        The inputs of a long source may be indicators, which are rows, so all of its columns are read.
        """
        if not derivation:
            return self

        def read(names: Sequence[str]) -> tuple[str, ...]:
            return tuple(name for name in names if not derivation.makes(name))

        return replace(
            self,
            columns=(*read(self.columns), *(() if self.long else derivation.inputs)),
            keys=read(self.keys),
            numbers=read(self.numbers),
            everything=self.everything or bool(self.long),
            derivation=derivation,
        )

    @property
    def as_laid_out(self) -> WantedColumns:
        """What is needed of the source before its layout is undone."""
        if not (layout := self.layout):
            return self
        made = {INDICATOR, VALUE, *(name for role, name in self.roles.items() if role in layout.roles)}
        own = (*layout.columns, *filter(None, [layout.value]))
        return replace(
            self,
            columns=(*(name for name in self.columns if name not in made), *own),
            keys=(*(name for name in self.keys if name not in made), *layout.columns),
            everything=True,
        )

    def among(self, names: Sequence[str]) -> list[int]:
        """The positions of the columns to read. If a wanted one is absent, all are read, for a hint."""
        folded = list(map(fold_name, names))
        sought = set(map(fold_name, self.columns))
        everything = self.everything or not sought <= set(folded)
        return [position for position, name in enumerate(folded) if name and (everything or name in sought)]

    def check_zone(self, name: str, holds_instants: bool, timezone: str | None) -> None:
        is_time = fold_name(name) == fold_name(self.time or "")
        if is_time and holds_instants and self.needs_zone and not timezone:
            raise SpecError(
                f'Column "{name}" holds instants, whose period depends on the time zone. '
                "Say whose calendar counts, as in timezone: Asia/Shanghai."
            )

    def may_be_number(self, name: str) -> bool:
        return fold_name(name) not in map(fold_name, (*self.keys, *self.texts))


def wanted_for_ranking(spec: Spec) -> WantedColumns:
    """The columns that a ranking needs of its source."""
    time = spec.period.column if spec.period else None
    long = spec.long_columns
    texts = (spec.entity.label, spec.missing.by, spec.category, long and long.indicator)
    indicators = spec.indicators
    rated = [column for name, column in spec.measures.items() if spec.ratings_of(name)]
    numbers = [
        column
        for name, column in spec.measures.items()
        if (name not in indicators or indicators[name].aggregate != "count") and column not in rated
    ]
    bounds = {each.column or name: each.thresholds for name, each in indicators.items()}
    bounds |= {name: [gate.min or 0, gate.max or 0] for name, gate in spec.gates.items()}
    return WantedColumns(
        tuple(spec.named_columns),
        keys=tuple(filter(None, (*spec.key_columns, time))),
        texts=tuple(name for name in texts if name and name not in spec.measures) + tuple(rated),
        numbers=tuple(numbers),
        compared_above_one=tuple(
            name for name, each in bounds.items() if any(abs(bound) > 1 for bound in each)
        ),
        time=time,
        needs_zone=True,
        # An expectation may be about any column, and any may pair the rows of a ratio.
        everything=bool(
            spec.expectations
            or (long and any(each.denominator or each.weight_by for each in indicators.values()))
        ),
        long=long,
        layout=spec.layout_to_undo,
        roles={
            role: name
            for role, name in zip(KEY_ROLES, (spec.entity.id, time, spec.group), strict=True)
            if name
        },
        frequency=spec.period.frequency if spec.period else None,
    )


def wanted_for_series(
    spec: SeriesSpec, variables: Sequence[str] | None, named: Collection[str] = ()
) -> WantedColumns:
    """The columns that a monitor or a factor analysis needs: all, unless it lists its `variables`.

    The `named` columns are read as text.
    """
    keys = (spec.time, *filter(None, [spec.unit_column]))
    labels = (spec.label_column,) if spec.label_column else ()
    texts = (*labels, *named, *(getattr(spec, "categorical", None) or ()))
    bounded = [name for name, condition in spec.conditions.items() if not condition.equals]
    numbers = tuple(name for name in (*(variables or ()), *bounded) if name not in texts)
    columns = tuple(dict.fromkeys((*keys, *texts, *spec.conditions, *numbers)))
    return WantedColumns(columns, keys, texts, numbers, time=spec.time, everything=not variables)
