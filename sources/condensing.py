"""Let DuckDB choose the periods of a large source, and add up each entity's rows, before anything is read.

It does so only where the result is certain to be the same. A source with anything to report, such as a row
with no name or a name in two spellings, is read row by row.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from eigenrank.messages.errors import InputError
from eigenrank.schemas.coercion import as_text
from eigenrank.sources.aliases import with_aliases
from eigenrank.sources.databases import Selection, arrow_frame, selecting
from eigenrank.sources.derivation import Derivation
from eigenrank.sources.deriving_in_place import derived_in_place
from eigenrank.sources.names import fold_name
from eigenrank.sources.period_column import PlacedRows, number_periods
from eigenrank.sources.spellings import unify
from eigenrank.sources.totals import RowColumns, Totals, as_totals, totals_in_place
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.evaluation import Spec

LEAST_ROWS = 200_000
_SOURCE, _CHOSEN = "eigenrank_source", "eigenrank_chosen"
_NUMBERED = f"(SELECT *, row_number() OVER () - 1 AS place FROM {_SOURCE})"
# From all of a source's periods, those that are to be read.
ChoosePeriods = Callable[[list[str]], Collection[str]]


class CodeRules(NamedTuple):
    """Two tests for codes such as -999: whether a number `may_be` one, and how to `find` them in a column."""

    may_be: Callable[[float], bool]
    find: Callable[[Any, Any], list[float]]


@dataclass(frozen=True)
class Condensed:
    """What DuckDB made of a large source.

    `rows` are those of the chosen periods. `days` places each distinct date of the whole source in its
    period, and `names` has the whole source's distinct entities and groups.

    With `totals`, which are row for row with them, each row stands for all of an entity's in a period.
    `undecided` counts the rows for which `where` is neither true nor false.
    """

    rows: pd.DataFrame
    days: PlacedRows
    names: pd.DataFrame
    totals: Totals = field(default_factory=dict)
    undecided: int = 0


def read_condensed(
    spec: Spec, wanted: WantedColumns, choose: ChoosePeriods | None, codes: CodeRules
) -> Condensed | None:
    """The chosen periods of a large source, added up if possible; or None if it must be read whole."""
    source = spec.source
    if not (source and source.is_queryable and source.path.is_file()) or spec.layout or spec.long:
        return None
    if not (_may_add_up(spec) or (choose and spec.period)):
        return None
    # An InputError is raised again by the reading of all rows, which knows their numbers.
    derivation = Derivation.of(spec)
    wanted = wanted.deriving(derivation)
    with suppress(InputError), selecting(source, wanted, spec.timezone) as selection:
        own = {
            fold_name(name): name for name in (*derivation.inputs, *spec.marked_columns, *spec.named_columns)
        }
        names = [own.get(fold_name(name), name) for name in selection.names]
        if len(set(names)) == len(names) and {*map(fold_name, names)} >= {*map(fold_name, wanted.columns)}:
            is_large = bool(spec.where) and selection.relation.limit(1, LEAST_ROWS).shape[0] > 0
            derived, undecided = derived_in_place(replace(selection, names=names), derivation, spec)
            condensed = _condense(derived, spec, choose, codes, is_large)
            return replace(condensed, undecided=undecided) if condensed else None
    return None


def _condense(
    selection: Selection, spec: Spec, choose: ChoosePeriods | None, codes: CodeRules, is_large: bool
) -> Condensed | None:
    query = selection.connection.sql
    selection.connection.register(_SOURCE, _with_days(selection, spec))
    days = arrow_frame(query(f"SELECT day, count(*) AS size FROM {_SOURCE} GROUP BY day ORDER BY day"))
    # `where` may leave few rows of a source that is too large to read.
    if not len(days) or (days["size"].sum() < LEAST_ROWS and not is_large):
        return None
    described = filter(None, (*spec.key_columns, spec.entity.label, spec.missing.by, spec.category))
    named = {name: selection.columns[name] for name in described}
    names = arrow_frame(query(f"SELECT DISTINCT {', '.join(named.values())} FROM {_SOURCE}"), list(named))
    if any(_is_irregular(names[name]) for name in spec.key_columns):
        return None
    placed = _placed(days["day"], spec)._replace(sizes=days["size"].tolist())
    periods = placed.labels
    # A period goes by the first of its days.
    days["first"] = days["day"].groupby(periods).transform("first")
    is_chosen = np.isin(periods, list(choose(placed.periods) if choose else placed.periods))
    chosen = days[is_chosen]
    # 2006-07 is a month among other months, but may be taken for a split year without them.
    if any((_placed(chosen[name], spec).labels != periods[is_chosen]).any() for name in ("day", "first")):
        return None
    selection.connection.register(_CHOSEN, pa.Table.from_pandas(chosen))
    if _may_add_up(spec) and (added := _add_up(selection, spec, named, codes)):
        rows, totals = added
        return Condensed(rows, placed, names, totals)
    return Condensed(_chosen_rows(selection), placed, names)


def _with_days(selection: Selection, spec: Spec) -> duckdb.DuckDBPyRelation:
    """The source with one more column, `day`, whose value decides a row's period."""
    columns, kinds = selection.columns, selection.kinds
    day = columns[spec.period.column] if spec.period else "0"
    if spec.period and kinds[spec.period.column].startswith("TIMESTAMP"):
        day += "::DATE"
    return selection.relation.project(f"*, {day} AS day")


def _placed(days: "pd.Series[Any]", spec: Spec) -> PlacedRows:
    return number_periods(days, spec, spec.period, "") if spec.period else PlacedRows.all_in("", len(days))


def _chosen_rows(selection: Selection) -> pd.DataFrame:
    """The rows of the chosen days, in the source's order, and indexed by their place in it."""
    sql = f"SELECT * EXCLUDE day FROM {_NUMBERED} WHERE day IN (SELECT day FROM {_CHOSEN})"
    rows = arrow_frame(selection.connection.sql(sql))
    places = rows.pop("place").to_numpy(np.int64)
    return rows.set_axis(selection.names, axis="columns").set_axis(places).sort_index()


def _may_add_up(spec: Spec) -> bool:
    """Whether DuckDB may combine the rows. It may not if the spec has rules, which check single rows."""
    return spec.aggregates and not spec.has_rules


def _add_up(
    selection: Selection, spec: Spec, named: dict[str, str], codes: CodeRules
) -> tuple[pd.DataFrame, Totals] | None:
    """A row for each entity and period, with its totals; or None if single rows must be read.

    A cell of that row is empty only if all the cells that it stands for are.

    Entities keep the source's order, by which subtotals are told. `named` are the columns of their names.
    """
    time = {spec.period.column: "first"} if spec.period else {}
    row = RowColumns()
    sums = totals_in_place(spec, selection.columns, selection.kinds, row)
    if not sums or time.keys() & named.keys():
        return None
    cells = {name: _any_filled(own, selection.kinds[name], row) for name, own in selection.columns.items()}
    measured = [
        row.cell(selection.columns[name], selection.kinds[name]) for name in _measured(selection, spec)
    ]
    figures = [*(cells | named | time).values(), *(sql for each in sums.values() for sql in each.values())]
    selected = [f"{sql} AS t{k}" for k, sql in enumerate(figures)]
    # A column's extremes say whether it may hold a code, which saves a second pass over the rows.
    selected += ["first", *(f"{end}({cell}) AS {end}_{cell}" for cell in measured for end in ("min", "max"))]
    source = row.added_to(f"{_NUMBERED} JOIN {_CHOSEN} USING (day)")
    keys = ", ".join(["first", *named.values()])
    try:
        table = _on_one_thread(
            selection, f"SELECT {', '.join(selected)} FROM {source} GROUP BY {keys} ORDER BY min(place)"
        )
    except duckdb.OutOfRangeException:
        return None
    rows = pa.table(table.columns[: len(cells)], list(cells)).to_pandas(types_mapper=pd.ArrowDtype)
    totals = as_totals(sums, table.columns[len(cells) :])
    if not _totals_suffice(rows, totals, spec):
        return None
    by_period = table.select(range(len(figures), table.num_columns)).to_pandas().groupby("first")
    for cell in measured:
        ends = pd.concat([by_period[f"min_{cell}"].min(), by_period[f"max_{cell}"].max()]).dropna()
        if any(end and codes.may_be(end) for end in ends) and _has_code(selection, source, cell, codes):
            return None
    return rows, totals


def _on_one_thread(selection: Selection, sql: str) -> pa.Table:
    """Run a query that adds up rows in the source's order.

    Threads would add them in another order each time, and a period would never count as unchanged.
    """
    selection.connection.execute("SET threads = 1")
    try:
        return selection.connection.sql(sql).to_arrow_table()
    finally:
        selection.connection.execute("RESET threads")


def _any_filled(column: str, kind: str, row: RowColumns) -> str:
    """SQL for one of a column's cells in a group of rows. It is empty only if they all are."""
    if kind == "DOUBLE":
        return f"max({row.cell(column, kind)})"
    return f"max(nullif({column}, 'NaN'))" if kind == "FLOAT" else f"max({column})"


def _totals_suffice(rows: pd.DataFrame, totals: Totals, spec: Spec) -> bool:
    """Whether the totals can stand for the rows, because no single row has anything to report."""
    periods = pd.factorize(rows[spec.period.column])[0] if spec.period else np.zeros(len(rows))
    keys = [periods, *(as_text(with_aliases(rows, spec)[name]) for name in spec.key_columns)]
    if pd.DataFrame(dict(enumerate(keys))).duplicated().any():
        return False
    for each in totals.values():
        # In a period where no entity has a second row, a gap is reported as a plain missing value.
        is_combined = pd.Series(each["rows"]).groupby(periods).transform("max") > 1
        if not each["is_regular"].all() or (~is_combined & (each.get("used", each["rows"]) == 0)).any():
            return False
    return True


def _measured(selection: Selection, spec: Spec) -> list[str]:
    """The selection's columns whose numbers go into a measure, and so could hold a code for no value."""
    counted = [name for name, each in spec.indicators.items() if each.aggregate == "count"]
    derivation, spelt = Derivation.of(spec), {fold_name(name): name for name in selection.names}
    columns = (column for name, column in spec.measures.items() if name not in counted)
    inputs = (spelt[fold_name(name)] for column in columns for name in derivation.inputs_of(column))
    return [name for name in dict.fromkeys(inputs) if not selection.kinds[name].startswith(("DATE", "TIME"))]


def _has_code(selection: Selection, source: str, cell: str, codes: CodeRules) -> bool:
    """Whether, in any period, one of a column's numbers looks like a code for no value."""
    sql = f"SELECT first, {cell} AS value, count(*) AS size FROM {source} GROUP BY ALL ORDER BY ALL"
    counts = selection.connection.sql(sql).df().dropna()
    return any(
        codes.find(own["value"].to_numpy(), own["size"].to_numpy()) for _, own in counts.groupby("first")
    )


def _is_irregular(names: "pd.Series[Any]") -> bool:
    """Whether a name is empty, or is spelt in several ways."""
    _, spellings = unify(names, np.zeros(len(names), np.intp), None, ())
    return bool(spellings) or bool(as_text(names).isna().any())
