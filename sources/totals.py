"""SQL for the totals of an entity's rows, from which its value and standard error follow.

Of its `rows`, those `used` have every part. Each of those has a top, which is its value times its weight, and
a bottom, which is its denominator (or 1) times its weight. `top` and `bottom` are their reductions, `tops`,
`bottoms` and `weight` are sums, and `squares` is the sum of (top − bottom × tops / bottoms)².
"""

import re
from collections.abc import Mapping

from eigenrank.spec.aggregation import CombinationRule, combination_rules
from eigenrank.spec.evaluation import Spec

_NUMBER_TYPES = re.compile(r"DOUBLE|BOOLEAN|U?(TINY|SMALL|BIG)INT|U?INTEGER")
# Far below the largest number allowed, so that no square of a product overflows.
_LARGEST = 1e50
# Any character but those that `as_text` trims.
_VISIBLE = r"[^\s\pZ\x0b\x1c-\x1f\x85]"


def totals_sql(
    spec: Spec, columns: Mapping[str, str], kinds: Mapping[str, str]
) -> dict[str, dict[str, str]] | None:
    """Each measure's totals; or None, if one has no way to combine rows, or its cells need reading."""
    found = {}
    for name, rule in combination_rules(spec).items():
        if not rule.way:
            return None
        cells, checks = [], ["true"]
        parts = [spec.measures[part] for part in (name, rule.denominator, rule.weight) if part]
        for position, part in enumerate(parts):
            if _NUMBER_TYPES.fullmatch(kinds[part]):
                cells.append(f"nullif({columns[part]}::DOUBLE, 'NaN')")
                checks.append(f"max(abs({cells[-1]})) < {_LARGEST}")
            elif rule.way == "count" and position == 0 and (filled := _filled(columns[part], kinds[part])):
                cells.append(filled)
            else:
                return None
        if rule.weight:
            checks.append(f"min({cells[-1]}) >= 0")
        is_regular = f"coalesce({' AND '.join(checks)}, true)"
        totals = _counts(cells) if rule.way == "count" else _totals(rule, cells)
        found[name] = {"rows": "count(*)", "is_regular": is_regular, **totals}
    return found


def _filled(column: str, kind: str) -> str | None:
    """SQL that is NULL where the cell is empty; or None, for a type of which only reading it can tell."""
    if kind == "VARCHAR":
        return f"nullif(regexp_matches({column}, '{_VISIBLE}'), false)"
    if kind == "FLOAT":
        return f"nullif({column}, 'NaN')"
    return column if kind.startswith(("DATE", "TIME")) and not kind.endswith("]") else None


def _counts(cells: list[str]) -> dict[str, str]:
    """`cells` are the values, and any denominators."""
    counts = {key: f"count({each})" for key, each in zip(("top", "bottom"), cells, strict=False)}
    return {"used": "count(*)", **counts}


def _totals(rule: CombinationRule, cells: list[str]) -> dict[str, str]:
    """`cells` are the values, then any denominators, then any weights."""
    weight = cells[-1] if rule.weight else "1::DOUBLE"
    scale = f"CASE WHEN {' + '.join(cells)} IS NOT NULL THEN {weight} END"
    top = f"{cells[0]} * {scale}" if rule.is_ratio else cells[0]
    bottom = f"{cells[1]} * {scale}" if rule.denominator else scale
    totals = {"used": f"count({top})", "top": _reduced(top, rule.reduction)}
    if rule.is_ratio:
        totals |= {"bottom": _reduced(bottom, rule.reduction), "weight": f"fsum({scale})"}
    if rule.is_estimate:
        totals |= _error_sums(top, bottom if rule.is_ratio else None)
    return totals


def _error_sums(top: str, bottom: str | None) -> dict[str, str]:
    """The sums behind a standard error. Without a `bottom`, each row's is 1."""
    used, tops = f"count({top})", f"fsum({top})"
    bottoms, mean_square = f"{used}::DOUBLE", f"var_pop({top})"
    if bottom:
        bottoms = f"fsum({bottom})"
        ratio = f"({tops} / {bottoms})"
        # Where the bottoms cancel out there is no ratio, and the tops are taken as they are.
        mean_square += (
            f" + CASE WHEN {bottoms} = 0 THEN pow({tops} / {used}, 2) "
            f"ELSE {ratio} * ({ratio} * var_pop({bottom}) - 2 * covar_pop({top}, {bottom})) END"
        )
    sums = {"tops": tops, "bottoms": bottoms, "squares": f"{used} * greatest({mean_square}, 0)"}
    return {key: f"coalesce({sql}, 0)" for key, sql in sums.items()}


def _reduced(cells: str, how: str) -> str:
    if how == "median":
        return f"quantile_cont({cells}, 0.5)"
    if how.startswith("p"):
        return f"quantile_cont({cells}, {float(how[1:]) / 100})"
    if how == "mean":
        return f"fsum({cells}) / count({cells})"
    return f"fsum({cells})" if how == "sum" else f"{how}({cells})"
