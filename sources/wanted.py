"""Which columns and rows of a source a spec needs."""

from collections.abc import Sequence
from dataclasses import dataclass

from eigenrank.sources.names import fold_name
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.series import SeriesSpec


@dataclass(frozen=True)
class WantedColumns:
    """What a spec needs of its source: `columns`, among them a row's `keys`, `numbers`, and the `time`."""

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

    def among(self, names: Sequence[str]) -> list[int]:
        """Which of a source's columns to read. A misspelt name needs them all, for a suggestion."""
        folded = list(map(fold_name, names))
        sought = set(map(fold_name, self.columns))
        everything = self.everything or not sought <= set(folded)
        return [position for position, name in enumerate(folded) if name and (everything or name in sought)]

    def may_be_number(self, name: str) -> bool:
        return fold_name(name) not in map(fold_name, (*self.keys, *self.texts))


def wanted_for_ranking(spec: Spec) -> WantedColumns:
    time = spec.period.column if spec.period else None
    texts = (spec.entity.label, spec.missing.by, spec.long and spec.long.indicator)
    indicators = spec.indicators
    numbers = [
        column
        for name, column in spec.measures.items()
        if name not in indicators or indicators[name].aggregate != "count"
    ]
    bounds = {each.column or name: each.thresholds for name, each in indicators.items()}
    bounds |= {name: [gate.min or 0, gate.max or 0] for name, gate in spec.gates.items()}
    return WantedColumns(
        tuple(spec.columns),
        keys=tuple(filter(None, (*spec.key_columns, time))),
        texts=tuple(name for name in texts if name and name not in spec.measures),
        numbers=(spec.long.value,) if spec.long else tuple(numbers),
        compared_above_one=tuple(
            name for name, each in bounds.items() if any(abs(bound) > 1 for bound in each)
        ),
        time=time,
        needs_zone=True,
        # An expectation may be about any column.
        everything=bool(spec.expectations),
    )


def wanted_for_series(spec: SeriesSpec, variables: Sequence[str] | None) -> WantedColumns:
    """The time, the labels and the `variables`; or every column, if none are named."""
    labels = (spec.label_column,) if spec.label_column else ()
    numbers = tuple(variables or ())
    columns = (spec.time, *labels, *numbers)
    return WantedColumns(columns, (spec.time,), labels, numbers, time=spec.time, everything=not numbers)
