"""The spec: what to rank, on what, and how."""

from operator import not_
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from eigenrank.messages.errors import InputError, listed
from eigenrank.methods.scaling import top_of
from eigenrank.methods.weighting import STATED
from eigenrank.spec.consistency import check_consistency
from eigenrank.spec.entries import Acceptance, Adjustment, Correction, Entry, Marker, MissingValues, OneOrMore
from eigenrank.spec.grades import GradeLevels
from eigenrank.spec.indicators import Aggregate, ColumnGate, Indicator
from eigenrank.spec.job import Job
from eigenrank.spec.layout import INDICATOR, VALUE, Layout
from eigenrank.spec.periods import Calendar, parse_period
from eigenrank.spec.section import Name, PeriodLabel
from eigenrank.spec.settings import (
    Dask,
    Entity,
    LongLayout,
    Missing,
    PeriodColumn,
    Robustness,
    Rule,
    Sensitivity,
)
from eigenrank.spec.themes import Coupled, Themes
from eigenrank.spec.weighing import Dimension, Method, Pca, Weighing

MAX_INDICATORS = 1_000


def _true_as_defaults(written: Any) -> Any:
    return ({} if written else None) if isinstance(written, bool) else written


def _usual_scaling(earlier: dict[str, Any]) -> Any:
    """The default scaling, from the keys that were read before it.

    Goalposts and points need min-max, and classic TOPSIS needs the vector norm. PCA that is only summed takes
    z-scores, and every other method takes min-max.
    """
    if any(each.has_fixed_scale for each in earlier.get("indicators", {}).values()):
        return "minmax"
    dimensions = earlier.get("dimensions", {}).values()
    if earlier.get("costs") == "ideal" and not dimensions:
        return "vector"
    methods = {earlier.get("method"), *(each.method for each in dimensions if each.method)}
    aggregations = {earlier.get("aggregation"), *(each.aggregation for each in dimensions)}
    only_sums = not dimensions or aggregations == {"sum"}
    return "zscore" if methods == {"pca"} and only_sums else "minmax"


class Spec(Job, Weighing):
    """An evaluation's spec, with every default filled in. docs/spec.md describes its keys."""

    kind: Literal["evaluation"] = "evaluation"
    long: LongLayout | None = None
    layout: Layout | None = None
    entity: Entity
    period: PeriodColumn | None = None
    group: Name | None = None
    category: Name | None = None
    indicators: dict[Name, Indicator] = Field(min_length=1, max_length=MAX_INDICATORS)
    aggregate: Aggregate | None = None
    min_rows: int = Field(default=1, ge=1)
    gates: dict[Name, ColumnGate] = Field(default_factory=dict, max_length=MAX_INDICATORS)
    expectations: tuple[Rule, ...] = ()
    dimensions: dict[Name, Dimension] = Field(default_factory=dict, max_length=MAX_INDICATORS)
    # These three are left out of stored specs and fingerprints at their defaults, as before they existed.
    themes: Themes = Field(default_factory=dict, exclude_if=not_)
    coupling: Coupled = Field(default_factory=dict, exclude_if=not_)
    costs: Literal["reflect", "ideal"] = Field(default="reflect", exclude_if=lambda way: way == "reflect")
    method: Method = "pca"
    scaling: Literal["zscore", "minmax", "minmax100", "robust", "vector", "none"] = Field(
        default_factory=_usual_scaling
    )
    skew: Literal["keep", "treat", "treat_distinct"] = "keep"
    cap: float | None = Field(default=None, ge=1)
    pca: Pca = Pca()
    missing: Missing = Missing()
    outliers: Literal["flag", "winsorize", "exclude", "exclude_combinations", "fail"] = "flag"
    robustness: Robustness = Field(default_factory=Robustness)
    exclude: dict[Name, Name] = Field(default_factory=dict)
    missing_values: MissingValues = ()
    aliases: dict[Name, Name] = Field(default_factory=dict)
    summaries: Annotated[tuple[Name, ...], OneOrMore] = ()
    corrections: tuple[Correction, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    accept: tuple[Acceptance, ...] = ()
    sensitivity: Annotated[Sensitivity | None, BeforeValidator(_true_as_defaults)] = None
    baseline: PeriodLabel = "each"
    decimals: int | None = Field(default=None, ge=0, le=6)
    grades: GradeLevels | None = None
    scorecards: bool = False
    title: Name | None = None
    dask: Dask | None = None

    @field_validator("indicators", mode="before")
    @classmethod
    def _require_directions(cls, written: Any) -> Any:
        if isinstance(written, list) or (isinstance(written, dict) and None in written.values()):
            names = written if isinstance(written, list) else [k for k, v in written.items() if v is None]
            raise ValueError(
                f"A direction is never guessed. Give one to {', '.join(map(str, names))}, as in unit_cost: "
                "negative. Use positive, negative, target or interval."
            )
        return written

    @field_validator("aliases")
    @classmethod
    def _follow_aliases(cls, aliases: dict[str, str]) -> dict[str, str]:
        """An entity that was renamed twice goes straight to its last name."""
        followed = {}
        for alias, name in aliases.items():
            seen = {alias}
            while name in aliases:
                if name in seen:
                    raise ValueError(f'"{alias}" leads back to itself. Give each old name its new one.')
                seen.add(name)
                name = aliases[name]
            followed[alias] = name
        return followed

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        check_consistency(self)
        return self

    @property
    def why_no_points(self) -> str:
        """The reason that the spec gives no absolute points, or "" if it gives them."""
        if loose := [name for name, each in self.indicators.items() if not each.has_fixed_scale]:
            verb, pronoun = ("has", "it") if len(loose) == 1 else ("have", "each")
            return f"{listed(loose)} {verb} no points or goalposts. Give {pronoun} one or the other."
        if fitted := {each.method for each in self.weighings} - {None, "equal", *STATED}:
            return (
                f"method: {min(map(str, fitted))} takes its weights from the data. Use manual, ahp or equal."
            )
        if self.outliers == "winsorize":
            return "outliers: winsorize makes a value depend on other entities. Remove it."
        return ""

    @property
    def has_points(self) -> bool:
        """Whether each entity gets points from 0 to 100 that depend on no other."""
        return not self.why_no_points

    @property
    def per_point(self) -> float | None:
        """How much score one point is worth, if there are points. TOPSIS scores from 0 to 1 in any case."""
        top = 1.0 if self.aggregation == "topsis" else top_of(self.scaling)
        return top / 100 if self.has_points else None

    @property
    def shown_decimals(self) -> int:
        """How many decimals are shown of the points, or else of the score from 60 to 100."""
        return 1 if self.decimals is None else self.decimals

    @property
    def layout_to_undo(self) -> Layout | None:
        """The layout, unless the source has none or has a row for each value already."""
        return None if not self.layout or self.layout.is_long else self.layout

    @property
    def long_columns(self) -> LongLayout | None:
        """The columns of indicators and of values, if the source has a row for each value once it is read.

        `long: {indicator, value}` and `layout: {indicator, value}` are two spellings of one thing. A spec
        keeps the spelling that it was written in, because its fingerprints rest on that.
        """
        if not (layout := self.layout):
            return self.long
        if layout.is_long:
            return LongLayout(indicator=layout.indicator[0], value=str(layout.value))
        return LongLayout(indicator=INDICATOR, value=VALUE) if layout.melts else None

    def in_period(self, label: str) -> Spec:
        """The spec as it holds in one period: with its exclusions, and the indicators that count in it."""
        vetoed = {
            each.entity: each.reason for each in self.adjustments if each.exclude and each.holds_in(label)
        }
        own = self.model_copy(update={"exclude": vetoed | self.exclude}) if vetoed else self
        period = any(each.is_temporary for each in self.indicators.values()) and parse_period(label)
        if not period:
            return own
        counted = {
            name: each for name, each in self.indicators.items() if each.counts_in(period, self.calendar)
        }
        if not counted:
            raise InputError(f"{label}: from and until leave this period no indicator. Correct them.")
        return own.model_copy(update={"indicators": counted})

    def is_unfinished(self, label: str) -> bool:
        period = parse_period(label)
        return bool(period and self.calendar.end(period) > self.now().date())

    @property
    def weighings(self) -> list[Weighing]:
        """The overall score's way of weighing, and then each dimension's."""
        return [self, *self.dimensions.values()]

    @property
    def aggregates(self) -> bool:
        """Whether an entity may have several rows."""
        return bool(self.aggregate) or any(each.aggregate for each in self.indicators.values())

    @property
    def labels(self) -> dict[str, str]:
        """The label of each indicator, dimension and theme."""
        members: dict[str, Any] = {**self.indicators, **self.dimensions}
        labels = {name: each.label or name for name, each in members.items()}
        return labels | {name: name for name in self.themes}

    @property
    def parents(self) -> dict[str, str]:
        """The dimension or theme that each member belongs to, in the order in which the spec lists them."""
        members = self.themes | {name: each.members for name, each in self.dimensions.items()}
        return {member: name for name, own in members.items() for member in own}

    @property
    def keeps_costs(self) -> bool:
        """Whether negative indicators are normed without being reflected, as in classic TOPSIS."""
        return self.costs == "ideal" and self.scaling == "vector"

    @property
    def measures(self) -> dict[str, str]:
        """The source's column of each indicator, denominator, weight and gate. Indicators come first."""
        measures = {name: each.column or name for name, each in self.indicators.items()}
        helpers = (
            name for each in self.indicators.values() for name in (each.denominator, each.weight_by) if name
        )
        return measures | {name: name for name in (*helpers, *self.gates) if name not in measures}

    @property
    def entries(self) -> dict[str, tuple[Entry, ...]]:
        """The entries of `accept`, `corrections` and `adjustments`, by that key."""
        return {"accept": self.accept, "corrections": self.corrections, "adjustments": self.adjustments}

    @property
    def named_entities(self) -> list[tuple[str, str]]:
        """Each entity that the spec names, as a pair of the spec's key and the entity."""
        named = [
            (key, each.entity) for key, entries in self.entries.items() for each in entries if each.entity
        ]
        return [
            *(("exclude", name) for name in self.exclude),
            *(("summaries", name) for name in self.summaries),
            *named,
        ]

    def ratings_of(self, name: str) -> dict[str, float] | None:
        """The table of ratings of an indicator or a gate, if it has one."""
        own = self.indicators.get(name) or self.gates.get(name)
        return own.ratings if own else None

    def markers_of(self, column: str, is_read: bool = True) -> list[Marker]:
        """The numbers and texts that stand for no value in a column.

        Those for every column hold only for one that `is_read` from the source, and not worked out.
        """
        markers: list[Marker] = []
        for each in self.missing_values:
            markers += each.get(column, ()) if isinstance(each, dict) else [each] * is_read
        sections: dict[str, Indicator | ColumnGate] = {**self.indicators, **self.gates}
        for name, own in sections.items():
            if own.missing_values and self.measures[name] == column:
                markers += own.missing_values
        return markers

    @property
    def marked_columns(self) -> list[str]:
        """The columns that have markers of their own under the spec's `missing_values`."""
        return [name for each in self.missing_values if isinstance(each, dict) for name in each]

    @property
    def temporary_columns(self) -> list[str]:
        """The columns of the indicators that have `from` or `until`, which the source may lack."""
        return [each.column or name for name, each in self.indicators.items() if each.is_temporary]

    @property
    def key_columns(self) -> list[str]:
        """The source columns that identify a row within a period."""
        return [self.group, self.entity.id] if self.group else [self.entity.id]

    @property
    def name_columns(self) -> list[str]:
        """The source columns that are read as text."""
        names = (*self.key_columns, self.entity.label, self.missing.by, self.category)
        return [name for name in names if name and name not in self.measures]

    @property
    def named_columns(self) -> list[str]:
        """Every column that the spec names, whether read or worked out, except in `expectations`."""
        long = self.long_columns
        values = [long.indicator, long.value] if long else self.measures.values()
        time = self.period.column if self.period else None
        others = [self.entity.label, time, self.missing.by, self.category]
        return list(dict.fromkeys([*self.key_columns, *filter(None, others), *values]))

    @property
    def has_rules(self) -> bool:
        """Whether Great Expectations has anything to check."""
        return bool(self.expectations) or any(indicator.range for indicator in self.indicators.values())

    @property
    def calendar(self) -> Calendar:
        if not self.period or self.period.fiscal_year_start == 1:
            return Calendar()
        offset = self.period.fiscal_year_start - 1
        return Calendar(offset - 12 if self.period.fiscal_year_named_by == "end" else offset)
