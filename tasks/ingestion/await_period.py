"""Work out which period a scheduled run is for, and whether its data is all there."""

from dataclasses import replace
from datetime import datetime

from eigenrank.messages.errors import InputError, NotReadyError, counted
from eigenrank.schemas.coercion import as_text
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import MONTHS_IN, Period
from eigenrank.spec.questions import questions_in_words
from eigenrank.spec.schedule import Schedule
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.ingestion.ingest import months_in, read_rows
from eigenrank.tasks.questions.asking import thin_question
from eigenrank.tasks.runtime.step import step
from eigenrank.warehouse.recalling import entity_count

# A deployment may be scheduled by Prefect alone, and still waits for late data.
UNSCHEDULED = Schedule(every="monthly")


@step
def await_period(spec: Spec, due: datetime, frequency: str | None = None) -> Ingested:
    """Read the spec's source, and choose the last period that had closed when a run fell due.

    Args:
        due: The run's scheduled time.
        frequency: The length of a period, where the source has no period column to tell it.
    Returns:
        The source's rows, sorted into periods.
    Raises:
        NotReadyError: The period's data is absent or partial, so the step is worth retrying.
        InputError: As for `ingest`.
    """

    def due_among(periods: list[str]) -> list[str]:
        return [str(period_due(spec, due, months_in(periods)))]

    period = None
    try:
        if months := stated_months(spec, frequency):
            period = period_due(spec, due, months)
        source = read_rows(spec, label=str(period or ""), evaluated=due_among)
        if spec.period:
            period = period_due(spec, due, months_in(source.positions))
        elif period and period != period_due(spec, spec.now(), period.months):
            raise InputError(
                f"{source.origin}: this run was due for {period}, but a later period has closed since, "
                "and with no period column the source holds only today's data. "
                f"If that is {period}'s, evaluate it with --period."
            )
        _check_arrival(source, period, spec)
    except InputError as error:
        error.period = str(period or "")
        raise
    return replace(source, periods=(str(period or ""),))


def stated_months(spec: Spec, frequency: str | None = None) -> int | None:
    """A period's length in months, if the spec or the run's `frequency` states it."""
    if spec.period:
        return MONTHS_IN.get(spec.period.frequency or "")
    return MONTHS_IN.get(frequency or "") or (spec.schedule.months if spec.schedule else None)


def period_due(spec: Spec, due: datetime, months: int) -> Period:
    """The period of this many months that a run scheduled for `due` is to evaluate."""
    closed_by = (spec.schedule or UNSCHEDULED).closed_by(due.astimezone(spec.zone), months)
    return spec.calendar.last_closed(closed_by, months)


def _check_arrival(source: Ingested, period: Period | None, spec: Spec) -> None:
    """Raise NotReadyError if the period's data is absent, or seems to have arrived only in part."""
    label = str(period or "")
    share = (spec.schedule or UNSCHEDULED).least_share
    place = source.place_of(label)
    if label not in source.positions:
        raise NotReadyError(
            f"{place}: the data has not arrived. The latest period is {max(source.positions)}. Load it."
        )
    # Only whole periods before it can show that the dates usually go on.
    if label in source.partial and any(each < label for each in source.positions.keys() - source.partial):
        raise NotReadyError(
            f"{place}: the data has arrived in part. Its last date is {source.partial[label][1]}. "
            f"Load the rest; if this is all, run eigenrank evaluate with --period {label}."
        )
    if label in source.thin:
        question = thin_question(source, label, spec)
        error = NotReadyError(
            f"{place}: the data may have arrived in part. {questions_in_words([question], spec)}"
        )
        error.questions = (question,)
        raise error
    earlier = max((each for each in source.positions if each < label), default=None)
    if earlier:
        before = _counts(source, earlier, spec)
    else:
        earlier = str(period.shifted(-1)) if period else ""
        before = {"": entity_count(spec.warehouse, spec.name, earlier)}
    for name, count in _counts(source, label, spec).items():
        if count < share * before.get(name, 0):
            raise NotReadyError(
                f"{place}: the data has arrived in part. {counted(count, 'entity has', 'entities have')} "
                f"{name or 'rows'}, against {before[name]:,} in {earlier or 'the last run'}. "
                "Load the rest; if this is all, run eigenrank evaluate."
            )


def _counts(source: Ingested, period: str, spec: Spec) -> dict[str, int]:
    """How many entities have any row, under '', and how many have each indicator."""
    rows = source.rows_of(period)
    columns = dict.fromkeys(spec.measures[name] for name in spec.in_period(period).indicators)
    present = rows[list(columns)].notna()
    by_entity = present.groupby([as_text(rows[column]) for column in spec.key_columns]).any()
    return {"": len(by_entity)} | {str(name): int(count) for name, count in by_entity.sum().items()}
