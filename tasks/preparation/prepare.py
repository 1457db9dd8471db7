"""The one way from a source's rows to a period's values, for the period itself and for its neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, listed
from eigenrank.methods.arrays import Flags, Floats
from eigenrank.schemas.coercion import LARGEST_NUMBER
from eigenrank.schemas.inputs import CORRECTED
from eigenrank.schemas.stages import ENTITIES
from eigenrank.spec.aggregation import combination_rules
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import period_label
from eigenrank.spec.questions import Question
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.preparation.aggregates import Combined
from eigenrank.tasks.preparation.cells import checked_cells
from eigenrank.tasks.preparation.corrections import with_corrections
from eigenrank.tasks.preparation.entities import entity_rows, is_listed, rows_in
from eigenrank.tasks.preparation.summaries import find_summaries, with_totals_named
from eigenrank.tasks.questions.codes import code_questions
from eigenrank.tasks.runtime.step import step


@dataclass(frozen=True)
class Prepared:
    """A period's entities, sorted, with their values as the source and the spec give them.

    Attributes:
        names: The indicators that count in the period, and then the columns under `gates`.
        values: (n, k), with NaN for a gap, and infinity where a denominator is zero.
        combined: How each name's values came from several rows, if they did.
        is_judged: Which entities are neither summaries nor excluded, so that their values matter.
        is_stated: An (n, k) mask of the values that a correction gives outright.
        corrected: A row for each value that a correction has replaced.
        questions: What the single rows and the names leave in doubt, whether the spec accepts it or not.
        problem: What is wrong with the cells, if anything is.
    """

    period: str
    entities: pd.DataFrame
    names: list[str]
    values: Floats
    combined: dict[str, Combined]
    is_summary: Flags
    is_judged: Flags
    is_stated: Flags
    corrected: pd.DataFrame
    questions: list[Question]
    problem: InputError | None

    def check(self, spec: Spec) -> None:
        ENTITIES.validate(self.entities)
        if len(self.corrected):
            CORRECTED.validate(self.corrected)

    def values_for(self, wanted: pd.DataFrame, names: Sequence[str], usable: Flags | None = None) -> Floats:
        """This period's values of the `wanted` entities; NaN where one is absent or not `usable`."""
        rows, columns = rows_in(self.entities, wanted), pd.Index(self.names).get_indexer(pd.Index(names))
        is_usable = (rows >= 0)[:, None] & (columns >= 0)
        values = self.values[np.ix_(rows, columns)]
        is_usable &= np.abs(values) <= LARGEST_NUMBER
        if usable is not None:
            is_usable &= usable[np.ix_(rows, columns)]
        return np.where(is_usable, values, np.nan)


@step
def prepare(source: Ingested, period: str, spec: Spec) -> Prepared:
    """Read one period's cells, combine each entity's rows, and apply the spec's corrections.

    Args:
        source: The result of `ingest`.
        period: One of its periods; "" if it has none.
    Returns:
        The period's entities and values, which `validate` then checks.
    Raises:
        InputError: The period has no rows, or a cell cannot be read.
    """
    period = period_label(str(period))
    _check_period(source, period, spec)
    found = _remembered(source, period, spec)
    if isinstance(found, InputError):
        raise found
    if found.problem:
        raise found.problem
    return found


def prepared_or_none(source: Ingested, period: str, spec: Spec) -> Prepared | None:
    """A neighbouring period, as far as it can be read; or None. Its errors are left for its own run."""
    found = _remembered(source, period, spec) if len(source.positions[period]) else None
    return found if isinstance(found, Prepared) else None


def _remembered(source: Ingested, period: str, spec: Spec) -> Prepared | InputError:
    """The prepared period or its error, which is worked out once for each source and spec."""

    def attempt() -> Prepared | InputError:
        try:
            return _prepare(source, period, spec.in_period(period))
        except InputError as error:
            return error

    return source.memo.remember("prepared", period, spec, attempt)


def _prepare(source: Ingested, period: str, spec: Spec) -> Prepared:
    place, names = source.place_of(period), list(combination_rules(spec))
    rows = source.rows_of(period)
    cells, problem = checked_cells(rows if source.totals else with_totals_named(rows, spec), spec, place)
    if problem and not len(cells):
        raise problem
    found, is_stated, corrected = with_corrections(entity_rows(cells, spec, source), period, spec, place)
    for column, each in zip(found.values.T, found.combined.values(), strict=False):
        column[each.unresolved] = np.nan
    is_summary, questions = find_summaries(found, period, spec)
    is_judged = ~is_summary & ~is_listed(found.entities, spec.exclude)
    # A denominator of zero, as of a supplier that has closed, must not stop the others' ranking.
    unjudged = found.values[~is_judged]
    found.values[~is_judged] = np.where(np.abs(unjudged) > LARGEST_NUMBER, np.nan, unjudged)
    if not source.totals:
        questions += code_questions(cells, found, is_judged, is_stated, period, spec)
    return Prepared(
        period,
        found.entities,
        names,
        found.values,
        found.combined,
        is_summary,
        is_judged,
        is_stated,
        corrected,
        questions,
        problem,
    )


def _check_period(source: Ingested, period: str, spec: Spec) -> None:
    place = source.place_of(period)
    if period not in source.positions:
        known = list(source.positions)
        span = listed(known) if len(known) <= 8 else f"{known[0]} to {known[-1]}"
        raise InputError(
            f"{place}: this period has no rows. The source has {span}. Name one of those, or load it."
        )
    if not source.is_read_for(period, spec):
        raise InputError(
            f"{place}: this large source was read only for {listed(source.periods)}. "
            f"Pass {period} to ingest too."
        )
