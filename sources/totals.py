"""Add up each entity's rows, in DuckDB: the totals from which its value and standard error follow.

Of its `rows`, those `used` have every part. Each of those has a top, which is its value times its weight, and
a bottom, which is its denominator (or 1) times its weight. `top` and `bottom` are their reductions, `tops`,
`bottoms` and `weight` are sums, and `squares` is the sum of (top − bottom × tops / bottoms)². A sum or a mean
also has the `lowest` and the `highest` of its tops, and their `variance`, which show a slip in one row.

A large source runs this SQL where it lies. The rows of any other come to `add_up`.
"""

import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from numpy.typing import NDArray

from eigenrank.sources.connections import scratch_cursor
from eigenrank.spec.aggregation import CombinationRule, combination_rules
from eigenrank.spec.evaluation import Spec

_WHOLE_TYPES = re.compile(r"BOOLEAN|U?(TINY|SMALL|BIG)INT|U?INTEGER")
NUMBER_TYPES = re.compile(f"DOUBLE|{_WHOLE_TYPES.pattern}")
# Far below the largest number allowed, so that no square of a product overflows.
_LARGEST = 1e50
# Any character but those that `as_text` trims.
_VISIBLE = r"[^\s\pZ\x0b\x1c-\x1f\x85]"
# For each indicator and gate, each of its totals, with a number for each entity.
Totals = dict[str, dict[str, NDArray[Any]]]


class RowColumns:
    """Columns that are worked out once for each row, before the rows are grouped.

    DuckDB would work out an expression with a CASE in it anew for each aggregate that uses it. So each
    `cell` gets a name, and so does each `product` of cells.
    """

    def __init__(self) -> None:
        self._cells: dict[str, str] = {}
        self._products: dict[str, str] = {}

    def cell(self, column: str, kind: str) -> str:
        """The name under which a column of this type has its numbers, with NULL for NaN and for text."""
        number = f"try_cast({column} AS DOUBLE)"
        sql = number if _WHOLE_TYPES.fullmatch(kind) else f"nullif({number}, 'NaN')"
        return self._cells.setdefault(sql, f"cell_{len(self._cells)}")

    def product(self, sql: str) -> str:
        """The name of an expression of cells."""
        return self._products.setdefault(sql, f"product_{len(self._products)}")

    def added_to(self, table: str) -> str:
        """SQL for the table with these columns."""
        for columns in filter(None, (self._cells, self._products)):
            table = (
                f"(SELECT *, {', '.join(f'{sql} AS {name}' for sql, name in columns.items())} FROM {table})"
            )
        return table


def add_up(
    spec: Spec, entity: NDArray[Any], numbers: Mapping[str, NDArray[Any]], stated: Mapping[str, NDArray[Any]]
) -> Totals:
    """Total each measure's `numbers` by entity. `entity` has the number of each row's entity.

    In a long source, `stated` says for each measure which cells had a row of their own.
    """
    cells = {name: f"c{k}" for k, name in enumerate(numbers)}
    columns = {cells[name]: pa.array(each, from_pandas=True) for name, each in numbers.items()}
    columns |= {f"has_{cells[name]}": pa.array(each) for name, each in stated.items()}
    sums, row = {}, RowColumns()
    for name, rule in combination_rules(spec).items():
        parts = [cells[part] for part in (name, rule.denominator, rule.weight) if part]
        sums[name] = _totals_sql(rule, parts, [f"has_{part}" for part in parts if stated], row)
    figures = ", ".join(sql for each in sums.values() for sql in each.values())
    with scratch_cursor() as cursor:
        cursor.register("cells", pa.table({"entity": entity, **columns}))
        sql = f"SELECT {figures} FROM {row.added_to('cells')} GROUP BY entity ORDER BY entity"
        table = cursor.sql(sql).to_arrow_table()
    return as_totals(sums, table.columns)


def as_totals(sums: Mapping[str, Mapping[str, str]], columns: list[pa.ChunkedArray]) -> Totals:
    """Sort a query's result columns into totals. They come in the order of `sums`."""
    results = (each.to_numpy() for each in columns)
    return {name: {key: next(results) for key in each} for name, each in sums.items()}


def totals_in_place(
    spec: Spec, columns: Mapping[str, str], kinds: Mapping[str, str], row: RowColumns
) -> dict[str, dict[str, str]] | None:
    """The SQL of each measure's totals on a source's own columns; None if its cells need reading."""
    found = {}
    for name, rule in combination_rules(spec).items():
        if not rule.way or spec.ratings_of(name):
            return None
        cells, checks = [], ["true"]
        parts = [spec.measures[part] for part in (name, rule.denominator, rule.weight) if part]
        for position, part in enumerate(parts):
            if NUMBER_TYPES.fullmatch(kinds[part]):
                cells.append(row.cell(columns[part], kinds[part]))
                checks.append(f"greatest(-min({cells[-1]}), max({cells[-1]})) < {_LARGEST}")
            elif (
                rule.way == "count"
                and position == 0
                and not spec.markers_of(part)
                and (filled := _filled(columns[part], kinds[part]))
            ):
                cells.append(filled)
            else:
                return None
        if rule.weight:
            checks.append(f"min({cells[-1]}) >= 0")
        found[name] = {
            "is_regular": f"coalesce({' AND '.join(checks)}, true)",
            **_totals_sql(rule, cells, [], row),
        }
    return found


def _totals_sql(
    rule: CombinationRule, cells: list[str], stated: list[str], row: RowColumns
) -> dict[str, str]:
    """The SQL of one measure's totals, by name.

    `cells` are the columns of its values, then of any denominator, then of any weight. `stated` are the
    columns that say which cells had a row in a long source.
    """
    rows = f"count(*) FILTER ({' OR '.join(stated)})" if stated else "count(*)"
    if rule.way not in (None, "count"):
        return {"rows": rows, **_totals(rule, cells, row)}
    parts = {key: f"{rule.way or 'max'}({each})" for key, each in zip(("top", "bottom"), cells, strict=False)}
    if not rule.way:
        # In a wide source a second row is a duplicate even if it is empty.
        parts["repeats"] = f"greatest({', '.join(f'count({each})' for each in cells)})" if stated else rows
    return {"rows": rows, **parts}


def _filled(column: str, kind: str) -> str | None:
    """SQL that is NULL where the column's cell is empty, or None if SQL cannot tell for its type."""
    if kind == "VARCHAR":
        return f"nullif(regexp_matches({column}, '{_VISIBLE}'), false)"
    if kind == "FLOAT":
        return f"nullif({column}, 'NaN')"
    return column if kind.startswith(("DATE", "TIME")) and not kind.endswith("]") else None


def _totals(rule: CombinationRule, cells: list[str], row: RowColumns) -> dict[str, str]:
    """The SQL of the totals of a measure that is not simply counted. `cells` are as in `_totals_sql`."""
    top, bottom, scale = cells[0], None, ""
    if rule.is_ratio:
        weight = cells[-1] if rule.weight else "1::DOUBLE"
        if_whole = f"CASE WHEN {' + '.join(cells)} IS NOT NULL THEN {weight} END"
        top, scale = row.product(f"{cells[0]} * {if_whole}"), row.product(if_whole)
        bottom = row.product(f"{cells[1]} * {if_whole}") if rule.denominator else scale
    totals = {"used": f"count({top})", "top": _reduced(top, rule.reduction)}
    if bottom:
        totals |= {"bottom": _reduced(bottom, rule.reduction), "weight": f"fsum({scale})"}
    if rule.way in ("sum", "mean"):
        spread = {"lowest": f"min({top})", "highest": f"max({top})", "variance": f"var_pop({top})"}
        totals |= {"tops": f"fsum({top})", **spread}
    if rule.is_estimate:
        totals |= _error_sums(top, bottom)
    return totals


def _error_sums(top: str, bottom: str | None) -> dict[str, str]:
    """The sums behind a standard error. Without a `bottom`, each row's is 1."""
    used, tops = f"count({top})", f"fsum({top})"
    bottoms, mean_square = f"{used}::DOUBLE", f"var_pop({top})"
    if bottom:
        bottoms = f"fsum({bottom})"
        ratio = f"({tops} / {bottoms})"
        # DuckDB refuses a variance that overflows, as that of two huge numbers' products would.
        top, bottom = (f"CASE WHEN abs({each}) < 1e140 THEN {each} END" for each in (top, bottom))
        mean_square = f"var_pop({top})"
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
