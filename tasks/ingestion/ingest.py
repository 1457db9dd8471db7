"""Read the source, find the spec's columns in it, and sort its rows into periods."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, SpecError, listed
from eigenrank.messages.findings import Finding
from eigenrank.methods.arrays import Integers
from eigenrank.methods.codes import find_codes, looks_like_code
from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.runs import utc_now
from eigenrank.schemas.table import with_columns
from eigenrank.sources.aliases import MOST_COMPARED, nearly_alike, with_aliases
from eigenrank.sources.condensing import ChoosePeriods, CodeRules, read_condensed
from eigenrank.sources.derivation import Derivation
from eigenrank.sources.loading import load
from eigenrank.sources.markers import without_markers
from eigenrank.sources.names import fold_name
from eigenrank.sources.partial_periods import partial_ends
from eigenrank.sources.period_column import PlacedRows, number_periods
from eigenrank.sources.reading import SourceRows
from eigenrank.sources.spellings import unify
from eigenrank.sources.thin_periods import thin_periods
from eigenrank.sources.wanted import wanted_for_ranking
from eigenrank.sources.widening import widen
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import EXAMPLES, parse_period, period_label
from eigenrank.spec.yaml_file import as_one_line
from eigenrank.tasks.ingested import Ingested, periods_looked_at
from eigenrank.tasks.questions.entries import check_aliases, check_names
from eigenrank.tasks.runtime.step import step

MAX_PERIODS = 2_400
_MOST_LIKE_NAMES = 50
_CODE_RULES = CodeRules(looks_like_code, find_codes)


@step
def ingest(spec: Spec, periods: Sequence[str] | None = None, frame: pd.DataFrame | None = None) -> Ingested:
    """Read the spec's source, and choose the periods to evaluate.

    Args:
        periods: Such as 2024 or 2024-Q1. By default, all that have ended, and that the source has whole.
        frame: Rows to take in place of the source's.
    Returns:
        The source's rows, sorted into periods.
    Raises:
        NotReadyError: The source is absent, empty or locked.
        InputError: A column is missing, a row belongs to no period, or no period has ended.
    """
    labels = sorted({period_label(str(period)) for period in periods or ()})
    if not spec.period and len(labels) > 1:
        raise SpecError("The spec has no period column, so a period only labels the run. Name one at most.")
    if labels:
        source = read_rows(spec, frame, label=labels[0], evaluated=lambda _: labels)
        return replace(source, periods=tuple(labels), named=tuple(labels))
    source = read_rows(spec, frame)
    if not (chosen := source.complete_among(source.periods, spec)):
        raise InputError(
            f"{source.origin}: {listed(source.periods)} {'has' if len(source.periods) == 1 else 'have'} "
            "not ended. Name a period to evaluate it anyway."
        )
    left_out = tuple(period for period in source.periods if period not in chosen)
    return replace(source, periods=tuple(chosen), left_out=left_out)


@step
def ingest_range(spec: Spec, first: str, last: str) -> Ingested:
    """Read the spec's source, and choose a range of periods, whether they have rows or not.

    Args:
        first, last: The ends, which are included. Only an end is chosen before it is over.
    Returns:
        The source's rows, sorted into periods.
    Raises:
        SpecError: The range is not of periods, runs backwards or is too long.
        InputError: As for `ingest`.
    """
    ends = [parse_period(str(end)) for end in (first, last)]
    calendar = spec.calendar
    if not ends[0] or not ends[1]:
        raise SpecError(f'"{last if ends[0] else first}" is not a period. Write periods as {EXAMPLES}.')
    start = calendar.start(ends[0])
    stop = calendar.end(ends[1])
    if start >= stop:
        raise SpecError(f"The range runs backwards, from {ends[0]} to {ends[1]}. Swap its ends.")
    if not spec.period and ends[0] != ends[1]:
        raise SpecError("A backfill of several periods needs a period column. Name one under period.")

    def in_range(periods: list[str]) -> list[str]:
        return [
            str(each) for each in map(parse_period, periods) if each and start <= calendar.start(each) < stop
        ]

    source = read_rows(spec, label=str(ends[0]), evaluated=in_range)
    period = calendar.containing(start, months_in(source.positions))
    if calendar.start(period) != start or calendar.start(calendar.containing(stop, period.months)) != stop:
        raise SpecError(
            f"The range from {ends[0]} to {ends[1]} cuts through the source's periods, such as {period}. "
            "Give whole ones."
        )
    periods = []
    while calendar.start(period) < stop:
        if period in ends or not spec.is_unfinished(str(period)):
            periods.append(str(period))
        period = period.shifted(1)
    if not 0 < len(periods) <= MAX_PERIODS:
        raise SpecError(
            f"The range has {len(periods):,} finished periods. A backfill takes 1 to {MAX_PERIODS:,}."
        )
    return replace(source, periods=tuple(periods), named=tuple(periods) if len(periods) == 1 else ())


def read_rows(
    spec: Spec, frame: pd.DataFrame | None = None, label: str = "", evaluated: ChoosePeriods | None = None
) -> Ingested:
    """Read the source, and sort its rows into periods.

    Of a large source, only the rows needed for the `evaluated` periods are read: all, by default. A source
    with no period column has one period, which is called `label`.
    """
    read_at, wanted, findings = utc_now(), wanted_for_ranking(spec), Findings(spec)
    choose = partial(_periods_to_read, evaluated, spec) if evaluated and spec.period else None
    condensed = read_condensed(spec, wanted, choose, _CODE_RULES) if frame is None else None
    if condensed and spec.source:
        origin, loaded = spec.source.origin, SourceRows(condensed.rows)
        if condensed.undecided:
            findings.add(Finding.UNDECIDED_ROWS, count=condensed.undecided)
    else:
        origin, loaded = load(spec, wanted, frame, spec.temporary_columns, findings)
    rows = with_aliases(loaded.rows, spec)
    placed = _placed(rows, spec, label, origin)
    rows = _unify_spellings(rows, placed.numbers, spec, findings)
    stated = None
    if long := spec.long_columns:
        rows, stated = widen(rows, spec, long, origin, findings)
        placed = _placed(rows, spec, label, origin)
    found, numbers = placed.periods, placed.numbers
    rows = _without_markers(rows.rename_axis(None), spec)
    by_period = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    positions: dict[str, Integers] = dict(zip(found, by_period, strict=True))
    if condensed and spec.period:
        positions = dict.fromkeys(condensed.days.periods, numbers[:0]) | positions
    check_aliases(findings, condensed.names if condensed else loaded.rows, spec)
    names = with_aliases(condensed.names, spec) if condensed else rows
    check_names(findings, names, positions, spec)
    _report_like_names(findings, names, spec)
    if spec.period and (skipped := [each for each in spec.period.skip if each in positions]):
        findings.add(Finding.SKIPPED_PERIODS, periods=listed(skipped))
        positions = {period: own for period, own in positions.items() if period not in skipped}
        if not positions:
            raise InputError(f"{origin}: period.skip lists every period. Remove one from it.")
    _report_rows(findings, loaded)
    days = condensed.days if condensed else placed
    partial_periods, thin = (
        _unless_accepted(partial_ends(days, spec), spec),
        _unless_accepted(thin_periods(days, spec), spec),
    )
    rows = _unchunked(rows) if len(found) > 1 else rows
    return Ingested(
        origin=origin,
        rows=rows,
        stated=stated,
        positions=positions,
        periods=tuple(positions),
        findings=findings.frame(),
        partial=partial_periods,
        thin={period: each for period, each in thin.items() if period not in partial_periods},
        read_at=read_at,
        totals=condensed.totals if condensed else {},
    )


def _placed(rows: pd.DataFrame, spec: Spec, label: str, origin: str) -> PlacedRows:
    """Which period each row lies in."""
    if spec.period:
        return number_periods(rows[spec.period.column], spec, spec.period, origin)
    return PlacedRows.all_in(label, len(rows))


def _without_markers(rows: pd.DataFrame, spec: Spec) -> pd.DataFrame:
    """The rows with every stated marker for no value emptied, in the measures and the expressions' inputs.

    No question is then asked about those markers.
    """
    derivation = Derivation.of(spec)
    inputs = [
        name
        for name in rows
        if fold_name(str(name)) in map(fold_name, derivation.inputs) and rows[name].dtype.kind in "iuf"
    ]
    for column in dict.fromkeys([*spec.measures.values(), *map(str, inputs)]):
        if column not in spec.named_columns or column in spec.measures.values():
            rows = without_markers(rows, [column], spec, is_read=not derivation.makes(column))
    return rows


def _report_like_names(findings: Findings, rows: pd.DataFrame, spec: Spec) -> None:
    """Note the names that are nearly the same, unless they are labels of one id."""
    column = as_text(rows[spec.entity.label or spec.entity.id])
    # The first rows of a large table show that it has too many names.
    if any(each.nunique() > MOST_COMPARED for each in (column.head(4 * MOST_COMPARED), column)):
        return
    names = column.dropna().unique()
    ids = as_text(rows[spec.entity.id])
    for first, second in islice(nearly_alike(names.tolist()), _MOST_LIKE_NAMES):
        own, other = (column == first).to_numpy(), (column == second).to_numpy()
        if not ids[own].isin(ids[other]).any():
            findings.add(
                Finding.LIKE_NAMES,
                first=first,
                second=second,
                lines=as_one_line({ids[own].iloc[0]: ids[other].iloc[0]}),
            )


def _unless_accepted[T](doubted: dict[str, T], spec: Spec) -> dict[str, T]:
    """The doubted periods, without those that the spec accepts as whole."""
    return {
        period: each
        for period, each in doubted.items()
        if not any(entry.covers(period, (), (), math.nan) for entry in spec.accept)
    }


def _periods_to_read(evaluated: ChoosePeriods, spec: Spec, periods: list[str]) -> Collection[str]:
    """The periods whose rows the evaluation needs, and at least the latest. A baseline may need them all."""
    counted = [each for each in periods if not (spec.period and each in spec.period.skip)]
    if spec.baseline != "each" or not counted:
        return periods
    return periods_looked_at(counted, evaluated(counted), spec) or counted[-1:]


def months_in(periods: Iterable[str]) -> int:
    """The length in months of these periods, which are all equally long."""
    return next(filter(None, map(parse_period, periods))).months


def _unchunked(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with each Arrow column in one chunk.

    Arrow would otherwise join all the chunks of a column anew for each period that is taken from it.
    """
    every_row = np.arange(len(rows))
    chunked = [name for name in rows.columns if isinstance(rows[name].array, pd.arrays.ArrowExtensionArray)]
    return with_columns(rows, {name: rows[name].array.take(every_row) for name in chunked})


def _unify_spellings(rows: pd.DataFrame, period: Integers, spec: Spec, findings: Findings) -> pd.DataFrame:
    """The rows with one spelling of each group and entity, unless the spec takes names exactly as written."""
    if spec.entity.exact:
        return rows
    mentioned = [*spec.aliases.values(), *(name for _, name in spec.named_entities)]
    keys = [*spec.key_columns, spec.long_columns.indicator] if spec.long_columns else spec.key_columns
    for column in spec.key_columns:
        other_keys = None if spec.aggregates else [rows[name] for name in keys if name != column]
        labels = rows[spec.entity.label] if spec.entity.label and column == spec.entity.id else None
        unified, found = unify(rows[column], period, other_keys, mentioned, labels)
        rows = with_columns(rows, {column: unified}) if found else rows
        for names, merged in found:
            finding = Finding.SPELLINGS_MERGED if merged else Finding.SPELLINGS_APART
            entity = names[0] if column == spec.entity.id else ""
            findings.add(
                finding, entity=entity, name=names[0], others=listed([f'"{each}"' for each in names[1:]])
            )
    return rows


def _report_rows(findings: Findings, loaded: SourceRows) -> None:
    """Say which rows and columns of a file were left out."""
    if loaded.ignored:
        findings.add(Finding.IGNORED_ROWS, rows=listed(loaded.ignored))
    if loaded.unplaced:
        findings.add(Finding.IGNORED_COLUMNS, columns=listed(loaded.unplaced))
