"""The part of a spec that says when to run, and which period a run at a given time is for."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated, Any

import pytimeparse2
from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer

from eigenrank.messages.errors import SpecError, did_you_mean
from eigenrank.spec.periods import Calendar, Period
from eigenrank.spec.section import Section

NAMED = {"annual": 12, "half-yearly": 6, "quarterly": 3, "monthly": 1}
# Dates are worked out in a year with no 29 February, so that no run comes early.
_COMMON_YEAR = 2021


def _duration(written: Any) -> Any:
    if isinstance(written, timedelta) or written == 0:
        return written
    text = str(written).strip()
    # A bare number has no unit, and the parser takes quadratic time on a long text.
    seconds = pytimeparse2.parse(text) if text[-1:].isalpha() and len(text) < 50 else None
    if not isinstance(seconds, int | float) or not 0 <= seconds < 1e10:
        raise ValueError(f'"{written}" is not a length of time. Write it with its unit: 10d, 6h, 30m or 45s.')
    return timedelta(seconds=seconds)


def next_time(cron: str, after: datetime) -> datetime:
    """The next time that a cron line falls due, in the time zone of `after`.

    Prefect's own scheduler works it out, since dialects of cron differ.
    """
    from prefect.server.schemas.schedules import CronSchedule
    from prefect.utilities.asyncutils import run_coro_as_sync

    schedule = CronSchedule(cron=cron, timezone=str(after.tzinfo))
    due: Any = run_coro_as_sync(schedule.get_dates(1, after + timedelta(microseconds=1)))
    return datetime.fromtimestamp(due[0].timestamp(), after.tzinfo)


def due_time(written: str, zone: tzinfo) -> datetime:
    """Read a time in ISO format. It is taken to be in this zone unless it has an offset."""
    try:
        due = datetime.fromisoformat(written.strip())
    except ValueError:
        raise SpecError(f'due: "{written}" is not a time. Write 2026-04-11 or 2026-04-11 06:00.') from None
    return due.astimezone(zone) if due.tzinfo else due.replace(tzinfo=zone)


def _timetable(written: str) -> str:
    if written not in NAMED:
        try:
            next_time(written if len(written.split()) == 5 else "", datetime.now(UTC))
        except ValueError:
            raise ValueError(
                f'"{written}" is not a schedule, or never falls due.{did_you_mean(written, NAMED)} Use '
                f'{", ".join(NAMED)}, or five cron fields such as "0 6 10 * *".'
            ) from None
    return written


Duration = Annotated[
    timedelta, BeforeValidator(_duration), PlainSerializer(lambda length: f"{length.total_seconds():.12g}s")
]


class Schedule(Section):
    """When a spec runs, and how long a run waits for late data."""

    shorthand = "every"

    every: Annotated[str, AfterValidator(_timetable)]
    delay: Duration = Field(default=timedelta(0), le=timedelta(days=300))
    retries: int = Field(default=6, ge=0, le=1_000)
    retry_delay: Duration = timedelta(hours=1)
    least_share: float = Field(default=0.75, ge=0, le=1)

    @property
    def months(self) -> int | None:
        """How many months lie between runs, or None if the schedule is a cron line."""
        return NAMED.get(self.every)

    def crons(self, calendar: Calendar) -> list[str]:
        """Cron lines for the runs, each `delay` after a period ends."""
        if not self.months:
            return [self.every]
        months_by_day: dict[str, list[str]] = {}
        for number in range(1, 12 // self.months + 1):
            due = (
                datetime.combine(calendar.end(Period(_COMMON_YEAR, number, self.months)), time()) + self.delay
            )
            due += timedelta(seconds=-due.second % 60)
            months_by_day.setdefault(f"{due.minute} {due.hour} {due.day}", []).append(str(due.month))
        return [f"{day} {','.join(sorted(months, key=int))} *" for day, months in months_by_day.items()]

    def due_between(self, start: datetime, end: datetime, calendar: Calendar, zone: tzinfo) -> list[datetime]:
        """The first time of each day on which a run fell due, after `start` and up to `end`."""
        times = []
        for line in self.crons(calendar):
            after = start.astimezone(zone)
            while (due := next_time(line, after)) <= end:
                times.append(due)
                after = datetime.combine(due.date(), time(23, 59, 59), zone)
        return sorted(times)

    def closed_by(self, moment: datetime, months: int) -> date:
        """The day by which a period of `months` must have ended, for a run at this local time to take it.

        A named schedule has its delay in the time of its runs, unless that spans a whole further period.
        """
        waited = self.months and self.delay < timedelta(days=28 * months)
        return (moment.replace(tzinfo=None) - (timedelta(0) if waited else self.delay)).date()
