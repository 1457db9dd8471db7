"""Find the periods of which a source has only some dates."""

from bisect import bisect_left
from datetime import date
from itertools import pairwise, takewhile
from statistics import median_high

import numpy as np

from eigenrank.sources.period_column import PlacedRows, first_day
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import Period, parse_period

# A period is partial if it lacks this share of its days, which is just under a month of a year; and more days
# than a holiday takes.
_LACKING_SHARE = 0.075
_HOLIDAY = 10
# By period, the first and the last of its dates.
DateSpans = dict[str, tuple[str, str]]


def partial_ends(placed: PlacedRows, spec: Spec) -> DateSpans:
    """The first and last periods that the source covers only in part, each with its span of dates.

    A period is partial if it lacks clearly more days than the usual pause between two dates.
    """
    if not (spec.aggregates and spec.period and spec.period.frequency):
        return {}
    written = {day: text for text in placed.dates if (day := first_day(text, spec))}
    if len(days := sorted(written)) < 2:
        return {}
    periods = list(filter(None, map(parse_period, placed.periods)))
    starts = [bisect_left(days, spec.calendar.start(period)) for period in periods]
    spans = dict(zip(periods, pairwise([*starts, len(days)]), strict=True))
    pauses = np.diff([day.toordinal() for day in days], prepend=days[0].toordinal())
    # Each later period's longest begins in the period before, if there are seasons.
    longest = np.maximum.reduceat(pauses, starts).tolist()
    pause = median_high(longest[1:] or longest)

    def is_partial(period: Period) -> bool:
        first, stop = spans[period]
        length = (spec.calendar.end(period) - spec.calendar.start(period)).days
        lacking = length - (days[stop - 1] - days[first]).days - pause
        return bool(lacking > max(_LACKING_SHARE * length, _HOLIDAY, pause / 2))

    def shown(day: date) -> str:
        return str(parse_period(written[day]) or day)

    return {
        str(period): (shown(days[spans[period][0]]), shown(days[spans[period][1] - 1]))
        for side in (periods, periods[::-1])
        for period in takewhile(is_partial, side)
    }
