"""Work out which scheduled runs were missed. Prefect's scheduler looks 100 days ahead, and never back."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, time, timedelta

from eigenrank.messages.errors import InputError, listed
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import Period, parse_period
from eigenrank.tasks.ingestion.await_period import period_due, stated_months
from eigenrank.tasks.ingestion.ingest import months_in, read_rows
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.warehouse.recalling import attempts

_LONGEST_WAIT = timedelta(days=367)


def missed_times(spec: Spec, served_since: datetime, queued: Collection[datetime]) -> list[datetime]:
    """The scheduled times of the periods that still lack a ranking, and have no run `queued` already."""
    if not spec.schedule:
        return []
    now = spec.now()
    months = stated_months(spec)
    loaded = None
    with suppress(InputError):
        source = read_rows(spec, evaluated=lambda _: ())
        if spec.period:
            months, loaded = months_in(source.positions), source.positions
    attempted = attempts(spec.warehouse, spec.name)
    published = [
        period for label, succeeded in attempted.items() if succeeded and (period := parse_period(label))
    ]
    last = max(published, key=spec.calendar.end, default=None)
    ended = datetime.combine(spec.calendar.end(last), time(), spec.zone) if last else now
    times = spec.schedule.due_between(
        min(served_since, ended, now) - _LONGEST_WAIT, now, spec.calendar, spec.zone
    )
    if not months:
        return [] if queued else times[-1:]

    first_due: dict[Period, datetime] = {period_due(spec, due, months): due for due in reversed(times)}
    waiting = {period_due(spec, due, months) for due in queued}
    latest = max(first_due, default=None)
    missed, absent = [], []
    for period, due in sorted(first_due.items()):
        is_new = (
            period == latest
            or (last and period > last)
            or (due > served_since and str(period) not in attempted)
        )
        if not is_new or attempted.get(str(period)) or period in waiting:
            continue
        if period == latest or (spec.period and (loaded is None or str(period) in loaded)):
            missed.append(due)
        else:
            absent.append(str(period))
    if absent:
        report_progress(
            f"{spec.name}: {listed(absent)} fell due with no rows in the source. Backfill once they arrive."
        )
    return missed
