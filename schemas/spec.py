"""The spec: what to rank, on what, and how."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from eigenrank.schemas.errors import SpecError, did_you_mean, explain
from eigenrank.schemas.indicators import Aggregate, Indicator
from eigenrank.schemas.periods import Calendar
from eigenrank.schemas.section import Name, PeriodLabel, Section, describe

MAX_INDICATORS = 1_000
MAX_RESAMPLES = 10_000


def _beside_spec(path: Path, info: ValidationInfo) -> Path:
    return ((info.context or {}).get("folder", Path()) / path.expanduser()).absolute()  # type: ignore[no-any-return]


def _retention(written: Any) -> Any:
    rules = ("auto", "kaiser", "elbow")
    if (
        isinstance(written, str)
        and written.removesuffix("%").replace(".", "", 1).isdecimal()
        and "%" in written
    ):
        written = float(written[:-1]) / 100
    if written in rules or (type(written) is int and written >= 1):
        return written
    if isinstance(written, float) and 0 < written <= 1:
        return written
    raise ValueError(
        f'"{written}" is not a choice.{did_you_mean(str(written), rules)} '
        "Use auto, kaiser, elbow, a count such as 3, or a share such as 0.85."
    )


def _resamples(written: Any) -> Any:
    if written == "auto" or (type(written) is int and 0 <= written <= MAX_RESAMPLES):
        return written
    raise ValueError(f'"{written}" is not a choice. Use auto, or a count from 0 to {MAX_RESAMPLES:,}.')


def _timezone(name: str) -> str:
    if name not in (known := available_timezones()):
        raise ValueError(
            f'Unknown time zone "{name}".{did_you_mean(name, known)} Use a name like Asia/Shanghai.'
        )
    return name


SpecPath = Annotated[Path, AfterValidator(_beside_spec)]


class Source(Section):
    database: SpecPath
    table: Name | None = None
    query: Name | None = None

    @model_validator(mode="after")
    def _check_one_relation(self) -> Self:
        if bool(self.table) == bool(self.query):
            raise ValueError("Give either table (a table or view) or query.")
        return self


class LongLayout(Section):
    """The columns of a source that has a row for each value."""

    indicator: Name
    value: Name


class Entity(Section):
    shorthand = "id"

    id: Name
    label: Name | None = None


class PeriodColumn(Section):
    shorthand = "column"

    column: Name
    frequency: Literal["year", "half", "quarter", "month"] | None = None
    fiscal_year_start: int = Field(default=1, ge=1, le=12)
    fiscal_year_named_by: Literal["end", "start"] = "end"


class Pca(Section):
    components: Annotated[Literal["auto", "kaiser", "elbow"] | int | float, PlainValidator(_retention)] = (
        "auto"
    )
    sign: Literal["auto", "largest", "sum", "absolute"] = "auto"
    denominator: Literal["retained", "all"] = "retained"


class Missing(Section):
    shorthand = "method"

    method: Literal["exclude", "mean", "median", "previous", "fail"] = "exclude"
    by: Name | None = None

    @model_validator(mode="after")
    def _check_peers(self) -> Self:
        if self.by and self.method not in ("mean", "median"):
            raise ValueError("Key by needs method: mean or method: median.")
        return self


class Robustness(Section):
    resamples: Annotated[Literal["auto"] | int, PlainValidator(_resamples)] = "auto"
    drop: float = Field(default=0.1, gt=0, le=0.5)
    seed: int = Field(default=0, ge=0, lt=2**63)


class Acceptance(Section):
    """A suspect value confirmed as real. A key that is left out matches anything."""

    entity: Name
    indicator: Name | None = None
    period: PeriodLabel | None = None
    value: float | None = None
    reason: Name


class Rule(Section):
    """A Great Expectations expectation. Its other keys are the expectation's arguments."""

    model_config = ConfigDict(extra="allow")

    type: Name
    severity: Literal["blocking", "warning"] = "blocking"


class Spec(Section):
    name: str = ""
    source: Source | None = None
    warehouse: SpecPath = Field(default=Path("warehouse.duckdb"), validate_default=True)
    long: LongLayout | None = None
    entity: Entity
    period: PeriodColumn | None = None
    timezone: Annotated[str, AfterValidator(_timezone)] | None = None
    group: Name | None = None
    indicators: dict[Name, Indicator] = Field(min_length=1, max_length=MAX_INDICATORS)
    aggregate: Aggregate | None = None
    expectations: tuple[Rule, ...] = ()
    method: Literal["pca"] = "pca"
    aggregation: Literal["sum"] = "sum"
    scaling: Literal["zscore", "minmax", "robust", "vector", "none"] = "zscore"
    pca: Pca = Pca()
    missing: Missing = Missing()
    outliers: Literal["flag", "winsorize", "exclude", "fail"] = "flag"
    robustness: Robustness = Robustness()
    exclude: dict[Name, Name] = Field(default_factory=dict)
    accept: tuple[Acceptance, ...] = ()
    baseline: Literal["each"] = "each"
    language: Literal["en"] = "en"

    @field_validator("indicators", mode="before")
    @classmethod
    def _require_directions(cls, written: Any) -> Any:
        if isinstance(written, list) or (isinstance(written, dict) and None in written.values()):
            names = written if isinstance(written, list) else [k for k, v in written.items() if v is None]
            raise ValueError(
                f"A direction is never guessed. Give one to {', '.join(map(str, names))}, "
                "as in unit_cost: negative. Use positive, negative, target or interval."
            )
        return written

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        roles = [self.entity.id, self.period and self.period.column, self.group, *self.indicators]
        for column, uses in Counter(filter(None, roles)).items():
            if uses > 1:
                raise ValueError(f'"{column}" can be only one of entity, period, group and indicator.')
        for accepted in self.accept:
            if accepted.indicator and accepted.indicator not in self.indicators:
                hint = did_you_mean(accepted.indicator, self.indicators)
                raise ValueError(f'accept: "{accepted.indicator}" is not an indicator.{hint}')
        count = self.pca.components
        if isinstance(count, int) and count > len(self.indicators):
            raise ValueError(
                f"pca.components: {count} is more than the {len(self.indicators)} indicators. "
                "Lower it, or write a share of the variance, such as 0.85."
            )
        return self

    @property
    def key_columns(self) -> list[str]:
        """The source columns that identify a row within a period."""
        return [self.group, self.entity.id] if self.group else [self.entity.id]

    @property
    def columns(self) -> list[str]:
        """Every source column that the spec names, those in `expectations` apart."""
        values = [self.long.indicator, self.long.value] if self.long else list(self.indicators)
        others = [self.entity.label, self.period.column if self.period else None, self.missing.by]
        return list(dict.fromkeys([*self.key_columns, *filter(None, others), *values]))

    @property
    def has_rules(self) -> bool:
        return bool(self.expectations) or any(indicator.range for indicator in self.indicators.values())

    @property
    def calendar(self) -> Calendar:
        if not self.period or self.period.fiscal_year_start == 1:
            return Calendar()
        return Calendar(self.period.fiscal_year_start - 1 - 12 * (self.period.fiscal_year_named_by == "end"))


def parse_spec(written: object, folder: Path = Path(), place: str = "The spec") -> Spec:
    """Check a spec's contents, and resolve its paths against `folder`."""
    try:
        contents = dict(written) if isinstance(written, Mapping) else written
        return Spec.model_validate(contents, context={"folder": folder})
    except ValidationError as error:
        problems = [describe(problem) for problem in error.errors()]
        raise SpecError(explain(f"{place} is not valid.", problems)) from None
