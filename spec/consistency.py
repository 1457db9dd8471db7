"""Check that an evaluation's keys agree with each other. Each key's own form has been checked by then."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

from eigenrank.messages.errors import counted, did_you_mean
from eigenrank.spec.periods import parse_period
from eigenrank.spec.themes import check_coupling, check_themes
from eigenrank.spec.weighing import top_members

if TYPE_CHECKING:
    from eigenrank.spec.evaluation import Spec


def check_consistency(spec: Spec) -> None:
    """Raise a ValueError for the first key that contradicts another."""
    _check_columns(spec)
    _check_method(spec)
    _check_indicator_names(spec)
    _check_entries(spec)
    _check_grades(spec)
    _check_aliases(spec)
    _check_tree(spec)
    _check_analyses(spec)
    _check_baseline(spec)
    _check_layout(spec)


def _first_repeated[T: Hashable](items: Iterable[T]) -> T | None:
    return next((item for item, count in Counter(items).items() if count > 1), None)


def _check_columns(spec: Spec) -> None:
    roles = [spec.entity.id, spec.period and spec.period.column, spec.group, *spec.indicators]
    if column := _first_repeated(filter(None, roles)):
        raise ValueError(f'"{column}" can be only one of entity, period, group and indicator.')
    for name in spec.gates:
        if name in roles:
            raise ValueError(
                f'gates: "{name}" is an indicator or a key. An indicator takes gate: {{min: ...}}.'
            )
    if spec.min_rows > 1 and not spec.aggregates:
        raise ValueError(
            "min_rows needs several rows for each entity. Say how to combine them: aggregate: mean."
        )


def _check_method(spec: Spec) -> None:
    has_fixed_scales = any(each.has_fixed_scale for each in spec.indicators.values())
    if has_fixed_scales and not spec.scaling.startswith("minmax"):
        raise ValueError(
            f"Goalposts and points are the bounds of scaling: minmax. Remove scaling: {spec.scaling}."
        )
    count = spec.pca.components
    if isinstance(count, int) and count > len(spec.indicators):
        raise ValueError(
            f"pca.components: {count} is more than the {counted(len(spec.indicators), 'indicator')}. "
            "Lower it, or write a share of the variance, such as 0.85."
        )


def _check_indicator_names(spec: Spec) -> None:
    """Refuse an entry that names an indicator or a column that the spec does not have."""

    def require(key: str, names: Iterable[str | None], known: list[str]) -> None:
        for name in names:
            if name and name not in known:
                raise ValueError(f'{key}: "{name}" is not an indicator.{did_you_mean(name, known)}')

    # The columns that expressions use may be named too, and only the source knows those.
    if not spec.columns:
        require("accept", (each.indicator for each in spec.accept), list(spec.measures))
    for each in spec.corrections:
        require("corrections", (each.indicator, each.taken_from), [*spec.indicators, *spec.gates])
    if not spec.columns and not spec.where:
        require("missing_values", spec.marked_columns, list(spec.measures.values()))


def _check_entries(spec: Spec) -> None:
    for key in ("corrections", "adjustments"):
        if spec.period and not all(each.period for each in spec.entries[key]):
            raise ValueError(f"{key}: say which period each is for, as in period: 2024.")
    cells = (
        (each.entity, each.group, each.indicator, period)
        for each in spec.corrections
        for period in each.period or [""]
    )
    if cell := _first_repeated(cells):
        entity, _, name, period = cell
        where = ", ".join(filter(None, (entity, name, period)))
        raise ValueError(f"corrections: {where} is corrected twice. Keep one entry.")


def _check_grades(spec: Spec) -> None:
    if spec.grades and spec.grades.by == "points" and (reason := spec.why_no_points):
        raise ValueError(f"grades: by: points needs points that depend on no other entity, but {reason}")
    names = spec.grades.names if spec.grades else []
    given = [each for each in spec.adjustments if each.grade]
    for each in given:
        if each.grade not in names:
            choices = f"Use {', '.join(names)}." if names else "Add the key grades."
            raise ValueError(f'adjustments: "{each.grade}" is not one of the grades. {choices}')
    graded = ((each.entity, each.group, period) for each in given for period in each.period or [""])
    if twice := _first_repeated(graded):
        raise ValueError(f"adjustments: {twice[0]} is given two grades in one period. Keep one.")


def _check_aliases(spec: Spec) -> None:
    for key, name in spec.named_entities:
        if name in spec.aliases:
            raise ValueError(f'{key}: "{name}" is an alias of "{spec.aliases[name]}". Name that instead.')


def _check_tree(spec: Spec) -> None:
    spec.check_weighing(top_members(spec.dimensions, spec.indicators))
    for name, dimension in spec.dimensions.items():
        try:
            dimension.check_weighing(dimension.members)
        except ValueError as error:
            raise ValueError(f"dimensions.{name}: {error}") from None
    has_only_sums = all(each.aggregation == "sum" for each in spec.weighings)
    if spec.dimensions and not has_only_sums and spec.scaling != "minmax":
        raise ValueError(
            "A tree with geometric or topsis needs scaling: minmax, so that all of it runs from 0 to 1."
        )


def _check_analyses(spec: Spec) -> None:
    if spec.costs == "ideal" and all(each.aggregation != "topsis" for each in spec.weighings):
        raise ValueError("Key costs has no effect without aggregation: topsis. Add that, or remove it.")
    if spec.themes and spec.dimensions:
        raise ValueError("Give dimensions, which are weighed level by level, or themes, not both.")
    check_themes(spec.themes, spec.indicators)
    if spec.coupling:
        known = [*spec.dimensions, *spec.themes]
        check_coupling(spec.coupling, known, spec.scaling, spec.aggregation == "topsis")


def _check_baseline(spec: Spec) -> None:
    if spec.baseline not in ("each", "pooled") and not parse_period(spec.baseline):
        hint = did_you_mean(spec.baseline, ("each", "pooled"))
        raise ValueError(f'baseline: "{spec.baseline}" is not a choice.{hint} Use each, pooled or a period.')
    if spec.baseline == "pooled" and not spec.period:
        raise ValueError("baseline: pooled needs a period column. Name one under period.")


def _check_layout(spec: Spec) -> None:
    if not (layout := spec.layout):
        return
    if spec.long:
        raise ValueError("Give long or layout, not both. layout has the keys indicator and value too.")
    for role in ("period", "group"):
        if role in layout.roles and not getattr(spec, role):
            raise ValueError(f"layout names a {role}. Say what to call it, as in {role}: {role}.")
    if "indicator" not in layout.roles:
        raise ValueError("layout: say what names the indicators, as in indicator: COLUMN or file: indicator.")
