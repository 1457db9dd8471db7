"""Look at a source, and guess which columns hold its entities, periods and indicators."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, SpecError, did_you_mean, listed
from eigenrank.schemas.coercion import LARGEST_NUMBER, as_numbers, as_text
from eigenrank.sources.databases import read_source, table_names
from eigenrank.sources.names import fold_name, is_total
from eigenrank.sources.wanted import WantedColumns
from eigenrank.spec.drafting import Survey
from eigenrank.spec.periods import parse_day, parse_period
from eigenrank.spec.source import Source

_DATABASES = (".duckdb", ".db", ".ddb")
_PERIOD_NAME = re.compile(r"year|quarter|month|period|date|day|jahr|ann[ée]e|fy|[年季月期]")
_ID_NAME = re.compile(
    r"(?:^|[\W_])(?:id|no|nr|code|key|number|#|index|unnamed)(?:$|[\W_])|序号|编号|代码|编码"
)
_ANY_DATE = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{2,4}\b.*")


def survey(
    path: Path, table: str | None, sheet: str | None, entity: str | None, period: str | None
) -> Survey:
    """Guess the entity and period columns, unless they are named."""
    if path.suffix.lower() in _DATABASES:
        tables = [table] if table else table_names(path)
        if len(tables) != 1:
            raise SpecError(
                f"{path} has {len(tables)} tables: {listed(tables, 20)}. Choose one with --table."
            )
        source = Source(database=path, table=tables[0])
    else:
        source = Source(file=path, sheet=sheet)
    wanted = WantedColumns(keys=tuple(filter(None, (entity, period))), everything=True)
    loaded = read_source(source, wanted)
    if loaded.has_percentages:
        # Gates, findings and reports then have the numbers that the file shows.
        source = source.model_copy(update={"percent": "points"})
        loaded = read_source(source, wanted)
    rows = loaded.rows.loc[:, ~loaded.rows.columns.duplicated()]
    names = [str(name) for name in loaded.rows.columns]
    if rows.empty:
        raise InputError(f"{source.origin} has no rows. Load the data, then run again.")
    texts = {name: _distinct(rows[name]) for name in names}
    numeric = [name for name in names if _mostly_numbers(texts[name], rows[name])]
    entity = entity and find_column(entity, names, "column")
    dated = [name for name in names if name != entity and _holds_periods(name, texts[name], name in numeric)]
    period = (
        find_column(period, names, "column")
        if period
        else next((name for name in dated if len(rows) >= 2 * len(texts[name])), None)
    )
    entity = entity or _likely_entity(
        rows, [name for name in names if name != period], numeric, dated, period
    )
    counted = rows[~is_total(as_text(rows[entity]))]
    indicators = {
        name: _seen(counted[name])
        for name in numeric
        if name not in (entity, period, *dated) and not _ID_NAME.search(fold_name(name))
    }
    others = [name for name in names if name not in (entity, period, *indicators)]
    label = _likely_label(counted, entity, [name for name in others if name not in (*numeric, *dated)])
    if not indicators:
        raise InputError(
            f"{source.origin} has no column of numbers to rank on. Its columns are: {listed(names, 20)}."
        )
    numbers = pd.DataFrame({name: as_numbers(counted[name]) for name in indicators})
    return Survey(
        source.model_copy(update={"sheet": sheet or loaded.sheet}),
        entity,
        label,
        period,
        _frequency(texts[period]) if period else None,
        indicators,
        [name for name in others if name != label],
        bool(rows.duplicated(list(filter(None, (entity, period)))).any()),
        numbers.where(numbers.abs() <= LARGEST_NUMBER).groupby(as_text(counted[entity]).to_numpy()).mean(),
    )


def find_column(written: str, names: list[str], kind: str) -> str:
    for name in sorted(names, key=lambda name: name != written):
        if fold_name(name) == fold_name(written):
            return name
    raise SpecError(
        f'There is no {kind} "{written}".{did_you_mean(written, names)} There are: {listed(names, 40)}.'
    )


def _distinct(column: "pd.Series[Any]") -> list[str]:
    return as_text(pd.Series(column.head(100_000).dropna().unique()).head(2_000)).dropna().tolist()


def _mostly_numbers(texts: list[str], column: "pd.Series[Any]") -> bool:
    """A stray word does not make a column text: evaluating it will name the cell."""
    numbers = sum(bool(re.fullmatch(r"\W{0,3}\d[\d.,' ]*(?:[eE][+-]?\d+)?\W{0,2}", text)) for text in texts)
    return bool(texts) and (column.dtype.kind in "biuf" or numbers >= 0.8 * len(texts))


def _holds_periods(name: str, texts: list[str], numeric: bool) -> bool:
    """Four-digit numbers are years only if the column's name says so."""
    readable = all(parse_period(text) or parse_day(text) or _ANY_DATE.fullmatch(text) for text in texts)
    return bool(texts) and readable and (not numeric or bool(_PERIOD_NAME.search(fold_name(name))))


def _frequency(texts: list[str]) -> str | None:
    """For dates, the longest period that keeps their months apart."""
    if all(map(parse_period, texts)):
        return None
    months = [day.year * 12 + day.month for day in map(parse_day, texts) if day]
    step = int(np.gcd.reduce(np.diff(sorted(months)))) if len(months) > 1 else 1
    return "year" if step % 12 == 0 and step else "quarter" if step % 3 == 0 and step else "month"


def _likely_entity(
    rows: pd.DataFrame, names: list[str], numeric: list[str], dated: list[str], period: str | None
) -> str:
    def merit(name: str) -> tuple[bool, int, bool]:
        is_key = name not in numeric or name in dated or bool(_ID_NAME.search(fold_name(name)))
        return (
            is_key,
            len(rows[list(filter(None, (name, period)))].drop_duplicates()) if is_key else 0,
            name not in numeric,
        )

    return max(names, key=merit)


def _likely_label(rows: pd.DataFrame, entity: str, names: list[str]) -> str | None:
    """Beside an id, a column of text that has one value for each id and for no other."""
    for name in names if _ID_NAME.search(fold_name(entity)) else ():
        pairs = rows[[entity, name]].drop_duplicates()
        if pairs[entity].is_unique and pairs[name].is_unique:
            return name
    return None


def _seen(column: "pd.Series[Any]") -> str:
    values = as_numbers(column)
    finite = values[np.isfinite(values)]
    empty = int(np.isnan(values).sum())
    span = f"{finite.min():.6g} to {finite.max():.6g}" if len(finite) else "no plain number"
    return span + (f", {empty:,} empty" if empty else "")
