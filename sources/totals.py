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


def totals_sql(
    spec: Spec, columns: Mapping[str, str], kinds: Mapping[str, str]
) -> dict[str, dict[str, str]] | None:
    """By measure; or None, if some measure has no way to combine rows, or its cells need reading."""
    found = {}
    for name, rule in combination_rules(spec).items():
        parts = [spec.measures[part] for part in (name, rule.denominator, rule.weight) if part]
        is_number = [bool(_NUMBER_TYPES.fullmatch(kinds[part])) for part in parts]
        if not rule.way or not all(is_number[rule.way == "count" :]):
            return None
        cells = [
            f"nullif({columns[part]}::DOUBLE, 'NaN')"
            if own
            else rf"nullif(regexp_replace({columns[part]}::VARCHAR, '^\s+', ''), '')"
            for part, own in zip(parts, is_number, strict=True)
        ]
        checks = [f"max(abs({each})) < {_LARGEST}" for each, own in zip(cells, is_number, strict=True) if own]
        checks += [f"min({cells[-1]}) >= 0"] * bool(rule.weight)
        is_regular = f"coalesce({' AND '.join(checks or ['true'])}, true)"
        found[name] = {"rows": "count(*)", "is_regular": is_regular, **_totals(rule, cells)}
    return found


def _totals(rule: CombinationRule, cells: list[str]) -> dict[str, str]:
    if rule.way == "count":
        return {
            "used": "count(*)",
            **dict(zip(("top", "bottom"), map("count({})".format, cells), strict=False)),
        }
    top = cells[0]
    bottom = scale = (
        f"CASE WHEN {' + '.join(cells)} IS NOT NULL THEN {cells[-1] if rule.weight else '1::DOUBLE'} END"
    )
    if rule.is_ratio:
        top, bottom = f"{top} * {scale}", f"{cells[1]} * {scale}" if rule.denominator else scale
    used = f"count({top})"
    totals = {"used": used, "top": _reduced(top, rule.reduction)}
    if rule.is_ratio:
        totals |= {"bottom": _reduced(bottom, rule.reduction), "weight": f"fsum({scale})"}
    if rule.is_estimate:
        bottoms, variance = f"{used}::DOUBLE", f"var_pop({top})"
        if rule.is_ratio:
            bottoms, ratio = f"fsum({bottom})", f"(fsum({top}) / nullif(fsum({bottom}), 0))"
            variance += f" - 2 * {ratio} * covar_pop({top}, {bottom}) + {ratio} * {ratio} * var_pop({bottom})"
        sums = {"tops": f"fsum({top})", "bottoms": bottoms, "squares": f"{used} * greatest({variance}, 0)"}
        totals |= {key: f"coalesce({sql}, 0)" for key, sql in sums.items()}
    return totals


def _reduced(cells: str, how: str) -> str:
    if how == "median" or how.startswith("p"):
        return f"quantile_cont({cells}, {0.5 if how == 'median' else float(how[1:]) / 100})"
    return {"sum": f"fsum({cells})", "mean": f"fsum({cells}) / count({cells})"}.get(how, f"{how}({cells})")
