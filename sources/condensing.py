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
from eigenrank.sources.totals import Totals, as_totals, totals_in_place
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
    added = _add_up(selection, spec, named) if _may_add_up(spec) else None
    if added and not _has_codes(selection, spec, codes):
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


def _add_up(selection: Selection, spec: Spec, named: dict[str, str]) -> tuple[pd.DataFrame, Totals] | None:
    """A row for each entity and period, with its totals; or None if single rows must be read.

    A cell of that row is empty only if all the cells that it stands for are.

    Entities keep the source's order, by which subtotals are told. `named` are the columns of their names.
    """
    time = {spec.period.column: "first"} if spec.period else {}
    sums = totals_in_place(spec, selection.columns, selection.kinds)
    if not sums or time.keys() & named.keys():
        return None
    cells = {
        name: f"max(nullif({own}, 'NaN'))" if selection.kinds[name] in ("DOUBLE", "FLOAT") else f"max({own})"
        for name, own in selection.columns.items()
    }
    figures = [*(cells | named | time).values(), *(sql for each in sums.values() for sql in each.values())]
    keys = ", ".join(["first", *named.values()])
    # Threads would add the rows in another order each time, and a period would never count as unchanged.
    selection.connection.execute("SET threads = 1")
    try:
        table = selection.connection.sql(
            f"SELECT {', '.join(f'{sql} AS t{k}' for k, sql in enumerate(figures))} "
            f"FROM {_NUMBERED} JOIN {_CHOSEN} USING (day) GROUP BY {keys} ORDER BY min(place)"
        ).to_arrow_table()
    except duckdb.OutOfRangeException:
        return None
    rows = pa.table(table.columns[: len(cells)], list(cells)).to_pandas(types_mapper=pd.ArrowDtype)
    totals = as_totals(sums, table.columns[len(cells) :])
    return (rows, totals) if _totals_suffice(rows, totals, spec) else None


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


def _has_codes(selection: Selection, spec: Spec, codes: CodeRules) -> bool:
    """Whether, in any period, a number looks like a code for no value."""
    query, rows = selection.connection.sql, f"{_SOURCE} JOIN {_CHOSEN} USING (day)"
    selection.connection.execute("RESET threads")
    counted = [name for name, each in spec.indicators.items() if each.aggregate == "count"]
    derivation, present = (
        Derivation.of(spec),
        {fold_name(name): own for name, own in selection.columns.items()},
    )
    read = (
        each
        for name, column in spec.measures.items()
        if name not in counted
        for each in derivation.inputs_of(column)
    )
    columns = {present[fold_name(name)] for name in read}
    cells = [f"nullif(try_cast({column} AS DOUBLE), 'NaN')" for column in columns]
    extremes = ", ".join(["first", *(f"[min({cell}), max({cell})]" for cell in cells)])
    by_period = query(f"SELECT {extremes} FROM {rows} GROUP BY first").fetchall()
    for k, cell in enumerate(cells, 1):
        if any(end and codes.may_be(end) for ends in by_period for end in ends[k]):
            sql = f"SELECT first, {cell} AS value, count(*) AS size FROM {rows} GROUP BY ALL ORDER BY ALL"
            for _, own in query(sql).df().dropna().groupby("first"):
                if codes.find(own["value"].to_numpy(), own["size"].to_numpy()):
                    return True
    return False


def _is_irregular(names: "pd.Series[Any]") -> bool:
    """Whether a name is empty, or is spelt in several ways."""
    _, spellings = unify(names, np.zeros(len(names), np.intp), None, ())
    return bool(spellings) or bool(as_text(names).isna().any())
