"""Let DuckDB choose the periods of a large source, and add up each entity's rows, before anything is read.

It does so only where the result is certain to be the same. A source with anything to report, such as a row
with no name or a name in two spellings, is read row by row.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from eigenrank.messages.errors import InputError
from eigenrank.schemas.coercion import as_text
from eigenrank.sources.databases import Selection, arrow_frame, selecting
from eigenrank.sources.names import fold_name
from eigenrank.sources.period_column import number_periods
from eigenrank.sources.spellings import unify
from eigenrank.sources.totals import totals_sql
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.evaluation import Spec

LEAST_ROWS = 200_000
_SOURCE, _CHOSEN = "eigenrank_source", "eigenrank_chosen"
# From all of a source's periods, those that are to be read.
ChoosePeriods = Callable[[list[str]], Collection[str]]
Totals = dict[str, dict[str, NDArray[Any]]]


@dataclass(frozen=True)
class Condensed:
    """The chosen `rows`, and the `periods` and `names` of the whole source.

    With `totals`, which are row for row with them, each row stands for all of an entity's in a period.
    """

    rows: pd.DataFrame
    periods: list[str]
    names: pd.DataFrame
    totals: Totals = field(default_factory=dict)


def read_condensed(spec: Spec, wanted: WantedColumns, choose: ChoosePeriods | None) -> Condensed | None:
    """None if the source is to be read row by row."""
    source = spec.source
    if not (source and source.is_queryable and source.path.is_file()) or spec.layout or spec.long_columns:
        return None
    if not (_may_add_up(spec) or (choose and spec.period)):
        return None
    # An InputError is raised again by the reading of all rows, which knows their numbers.
    with suppress(InputError), selecting(source, wanted, spec.timezone) as selection:
        own = {fold_name(name): name for name in spec.columns}
        names = [own.get(fold_name(name), name) for name in selection.names]
        if len(set(names)) == len(names) and set(names) >= set(spec.columns):
            return _condense(replace(selection, names=names), spec, choose)
    return None


def _condense(selection: Selection, spec: Spec, choose: ChoosePeriods | None) -> Condensed | None:
    query, day = selection.connection.sql, "0"
    if spec.period:
        is_instant = selection.kinds[spec.period.column].startswith("TIMESTAMP")
        day = selection.columns[spec.period.column] + "::DATE" * is_instant
    selection.connection.register(_SOURCE, selection.relation.project(f"*, {day} AS day"))
    days = arrow_frame(query(f"SELECT day, count(*) AS size FROM {_SOURCE} GROUP BY day ORDER BY day"))
    if days["size"].sum() < LEAST_ROWS:
        return None
    named = {name: selection.columns[name] for name in (*spec.key_columns, *spec.name_columns)}
    names = arrow_frame(query(f"SELECT DISTINCT {', '.join(named.values())} FROM {_SOURCE}"), list(named))
    if any(_is_irregular(names[name]) for name in spec.key_columns):
        return None
    periods, numbers = number_periods(days["day"], spec, spec.period, "") if spec.period else ([""], [0])
    # A period goes by the first of its days.
    days["first"] = days["day"].groupby(np.asarray(numbers)).transform("first")
    is_chosen = np.isin(periods, [*choose(periods)] if choose else periods)[numbers]
    selection.connection.register(_CHOSEN, pa.Table.from_pandas(days[is_chosen]))
    if _may_add_up(spec) and (added := _add_up(selection, spec, named)):
        return Condensed(added[0], periods, names, added[1])
    rows = query(f"SELECT * EXCLUDE day FROM {_SOURCE} WHERE day IN (SELECT day FROM {_CHOSEN})")
    return Condensed(arrow_frame(rows, selection.names), periods, names)


def _may_add_up(spec: Spec) -> bool:
    """The user's rules are about single rows."""
    return spec.aggregates and not spec.has_rules


def _add_up(selection: Selection, spec: Spec, named: dict[str, str]) -> tuple[pd.DataFrame, Totals] | None:
    """A row for each entity and period, in which any filled cell stands for the others, and its totals."""
    if not (sums := totals_sql(spec, selection.columns, selection.kinds)):
        return None
    time = {spec.period.column: "first"} if spec.period else {}
    cells = {
        name: f"max(nullif({own}, 'NaN'))" if selection.kinds[name] == "DOUBLE" else f"max({own})"
        for name, own in selection.columns.items()
    }
    figures = [*(cells | named | time).values(), *(sql for each in sums.values() for sql in each.values())]
    keys = ", ".join(["first", *named.values()])
    # Threads would add the rows in another order each time, and a period would never count as unchanged.
    selection.connection.execute("SET threads = 1")
    try:
        table = selection.connection.sql(
            f"SELECT {', '.join(f'{sql} AS t{k}' for k, sql in enumerate(figures))} "
            f"FROM {_SOURCE} JOIN {_CHOSEN} USING (day) GROUP BY {keys} ORDER BY {keys}"
        ).to_arrow_table()
    except duckdb.OutOfRangeException:
        return None
    rows = pa.table(table.columns[: len(cells)], list(cells)).to_pandas(types_mapper=pd.ArrowDtype)
    added = (each.to_numpy() for each in table.columns[len(cells) :])
    totals = {name: {key: next(added) for key in each} for name, each in sums.items()}
    entities = pd.DataFrame({name: as_text(rows[name]) for name in (*time, *spec.key_columns)})
    is_regular = not entities.duplicated().any() and all(each["is_regular"].all() for each in totals.values())
    return (rows, totals) if is_regular else None


def _is_irregular(names: "pd.Series[Any]") -> bool:
    _, spellings = unify(names, np.zeros(len(names), np.intp), None, ())
    return bool(spellings) or bool(as_text(names).isna().any())
