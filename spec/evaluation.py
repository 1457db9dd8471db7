"""The spec: what to rank, on what, and how."""

from collections import Counter
from operator import not_
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from eigenrank.messages.errors import InputError, did_you_mean, listed
from eigenrank.methods.scaling import top_of
from eigenrank.methods.weighting import STATED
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
from eigenrank.spec.themes import Coupled, Themes, check_coupling, check_themes
from eigenrank.spec.weighing import Dimension, Method, Pca, Weighing, top_members

MAX_INDICATORS = 1_000


def _switch(written: Any) -> Any:
    return ({} if written else None) if isinstance(written, bool) else written


def _usual_scaling(earlier: dict[str, Any]) -> Any:
    """Only PCA alone is usually of z-scores, goalposts are bounds of min-max, and classic TOPSIS norms."""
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
    outliers: Literal["flag", "winsorize", "exclude", "fail"] = "flag"
    robustness: Robustness = Field(default_factory=Robustness)
    exclude: dict[Name, Name] = Field(default_factory=dict)
    missing_values: MissingValues = ()
    aliases: dict[Name, Name] = Field(default_factory=dict)
    summaries: Annotated[tuple[Name, ...], OneOrMore] = ()
    corrections: tuple[Correction, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    accept: tuple[Acceptance, ...] = ()
    sensitivity: Annotated[Sensitivity | None, BeforeValidator(_switch)] = None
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

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        roles = [self.entity.id, self.period and self.period.column, self.group, *self.indicators]
        for column, uses in Counter(filter(None, roles)).items():
            if uses > 1:
                raise ValueError(f'"{column}" can be only one of entity, period, group and indicator.')
        for name in self.gates.keys() & {*roles}:
            raise ValueError(
                f'gates: "{name}" is an indicator or a key. An indicator takes gate: {{min: ...}}.'
            )
        if self.min_rows > 1 and not self.aggregates:
            raise ValueError(
                "min_rows needs several rows for each entity. Say how to combine them: aggregate: mean."
            )
        if not self.scaling.startswith("minmax") and any(
            each.has_fixed_scale for each in self.indicators.values()
        ):
            raise ValueError(
                f"Goalposts and points are the bounds of scaling: minmax. Remove scaling: {self.scaling}."
            )
        count = self.pca.components
        if isinstance(count, int) and count > len(self.indicators):
            raise ValueError(
                f"pca.components: {count} is more than the {len(self.indicators)} indicators. "
                "Lower it, or write a share of the variance, such as 0.85."
            )
        return self

    @model_validator(mode="after")
    def _check_entries(self) -> Self:
        valued = [*self.indicators, *self.gates]
        # The columns that expressions use may be named too, and only the source knows those.
        references = [
            ("accept", each.indicator, list(self.measures)) for each in self.accept if not self.columns
        ]
        references += [
            ("corrections", name, valued)
            for each in self.corrections
            for name in (each.indicator, each.taken_from)
        ]
        references += [
            ("missing_values", name, list(self.measures.values()))
            for each in self.missing_values
            if isinstance(each, dict) and not self.columns and not self.where
            for name in each
        ]
        for key, name, known in references:
            if name and name not in known:
                raise ValueError(f'{key}: "{name}" is not an indicator.{did_you_mean(name, known)}')
        for key in ("corrections", "adjustments"):
            if self.period and not all(each.period for each in self.entries[key]):
                raise ValueError(f"{key}: say which period each is for, as in period: 2024.")
        cells = Counter(
            (each.entity, each.group, each.indicator, period)
            for each in self.corrections
            for period in each.period or [""]
        )
        for entity, _, name, period in (cell for cell, count in cells.items() if count > 1):
            where = ", ".join(filter(None, (entity, name, period)))
            raise ValueError(f"corrections: {where} is corrected twice. Keep one entry.")
        return self

    @model_validator(mode="after")
    def _check_grades(self) -> Self:
        if self.grades and self.grades.by == "points" and (lack := self._lack_of_points):
            raise ValueError(f"grades: by: points needs points that depend on no other entity, but {lack}")
        names = self.grades.names if self.grades else []
        given = [each for each in self.adjustments if each.grade]
        for each in (each for each in given if each.grade not in names):
            choices = f"Use {', '.join(names)}." if names else "Add the key grades."
            raise ValueError(f'adjustments: "{each.grade}" is not one of the grades. {choices}')
        cells = Counter((each.entity, each.group, period) for each in given for period in each.period or [""])
        for entity, _, _ in (cell for cell, count in cells.items() if count > 1):
            raise ValueError(f"adjustments: {entity} is given two grades in one period. Keep one.")
        return self

    @property
    def _lack_of_points(self) -> str:
        """Why scores are no absolute points; or nothing, if they are."""
        if loose := [name for name, each in self.indicators.items() if not each.has_fixed_scale]:
            return f"{listed(loose)} has no points or goalposts. Give it either."
        if fitted := {each.method for each in self.weighings} - {None, "equal", *STATED}:
            return (
                f"method: {min(map(str, fitted))} takes its weights from the data. Use manual, ahp or equal."
            )
        if self.outliers == "winsorize":
            return "outliers: winsorize moves a value by the others'. Remove it, since the scales bound each."
        return ""

    @property
    def has_points(self) -> bool:
        """Whether each entity gets points from 0 to 100 that depend on no other."""
        return not self._lack_of_points

    @property
    def per_point(self) -> float | None:
        """The score of one point, if there are points. TOPSIS gives 0 to 1 under any scaling."""
        top = 1.0 if self.aggregation == "topsis" else top_of(self.scaling)
        return top / 100 if self.has_points else None

    @property
    def shown_decimals(self) -> int:
        """Of the points, or else of the score from 60 to 100."""
        return 1 if self.decimals is None else self.decimals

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
    def _check_aliases(self) -> Self:
        for key, name in self.named_entities:
            if name in self.aliases:
                raise ValueError(f'{key}: "{name}" is an alias of "{self.aliases[name]}". Name that instead.')
        return self

    @model_validator(mode="after")
    def _check_tree(self) -> Self:
        self.check_weighing(top_members(self.dimensions, self.indicators))
        for name, dimension in self.dimensions.items():
            try:
                dimension.check_weighing(dimension.members)
            except ValueError as error:
                raise ValueError(f"dimensions.{name}: {error}") from None
        sums = all(each.aggregation == "sum" for each in self.weighings)
        if self.dimensions and not sums and self.scaling != "minmax":
            raise ValueError(
                "A tree with geometric or topsis needs scaling: minmax, so that all of it runs from 0 to 1."
            )
        return self

    @model_validator(mode="after")
    def _check_analyses(self) -> Self:
        if self.costs == "ideal" and all(each.aggregation != "topsis" for each in self.weighings):
            raise ValueError("Key costs has no effect without aggregation: topsis. Add that, or remove it.")
        if self.themes and self.dimensions:
            raise ValueError("Give dimensions, which are weighed level by level, or themes, not both.")
        check_themes(self.themes, self.indicators)
        if self.coupling:
            known = [*self.dimensions, *self.themes]
            check_coupling(self.coupling, known, self.scaling, self.aggregation == "topsis")
        return self

    @model_validator(mode="after")
    def _check_periods(self) -> Self:
        if self.baseline not in ("each", "pooled") and not parse_period(self.baseline):
            hint = did_you_mean(self.baseline, ("each", "pooled"))
            raise ValueError(
                f'baseline: "{self.baseline}" is not a choice.{hint} Use each, pooled or a period.'
            )
        if self.baseline == "pooled" and not self.period:
            raise ValueError("baseline: pooled needs a period column. Name one under period.")
        return self

    @model_validator(mode="after")
    def _check_layout(self) -> Self:
        if not (layout := self.layout):
            return self
        if self.long:
            raise ValueError("Give long or layout, not both. layout has the keys indicator and value too.")
        for role in ("period", "group"):
            if role in layout.roles and not getattr(self, role):
                raise ValueError(f"layout names a {role}. Say what to call it, as in {role}: {role}.")
        if "indicator" not in layout.roles:
            raise ValueError(
                "layout: say what names the indicators, as in indicator: COLUMN or file: indicator."
            )
        return self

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
        """The dimension or theme of everything that is in one, in the order in which they list it."""
        members = self.themes | {name: each.members for name, each in self.dimensions.items()}
        return {member: name for name, own in members.items() for member in own}

    @property
    def keeps_costs(self) -> bool:
        """Whether negative indicators are normed as they are. Only a vector norm feels the difference."""
        return self.costs == "ideal" and self.scaling == "vector"

    @property
    def measures(self) -> dict[str, str]:
        """Everything that is read as numbers, with its column in the source: the indicators first."""
        measures = {name: each.column or name for name, each in self.indicators.items()}
        helpers = (
            name for each in self.indicators.values() for name in (each.denominator, each.weight_by) if name
        )
        return measures | {name: name for name in (*helpers, *self.gates) if name not in measures}

    @property
    def entries(self) -> dict[str, tuple[Entry, ...]]:
        """The entries that name entities and periods, by their key."""
        return {"accept": self.accept, "corrections": self.corrections, "adjustments": self.adjustments}

    @property
    def named_entities(self) -> list[tuple[str, str]]:
        """Each entity that the spec names, after the key that does."""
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
    def temporary_columns(self) -> list[str]:
        """Those that may be absent. The periods that they count in will say that they are empty."""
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
        """Every column that the spec names, read or worked out, those in `expectations` apart."""
        long = self.long_columns
        values = [long.indicator, long.value] if long else self.measures.values()
        time = self.period.column if self.period else None
        others = [self.entity.label, time, self.missing.by, self.category]
        return list(dict.fromkeys([*self.key_columns, *filter(None, others), *values]))

    @property
    def has_rules(self) -> bool:
        return bool(self.expectations) or any(indicator.range for indicator in self.indicators.values())

    @property
    def calendar(self) -> Calendar:
        if not self.period or self.period.fiscal_year_start == 1:
            return Calendar()
        offset = self.period.fiscal_year_start - 1
        return Calendar(offset - 12 if self.period.fiscal_year_named_by == "end" else offset)
