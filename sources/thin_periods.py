"""Find the periods that have hardly any rows in many of their months."""

from collections import Counter, defaultdict
from datetime import date
from statistics import median_high
from typing import NamedTuple

from eigenrank.sources.period_column import PlacedRows, first_day
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import MONTHS_IN, Period

# A month is thin if it has under this share of its usual rows.
_THIN = 0.2
# A period is thin if such months usually hold this share of its rows. The last one may still be arriving.
_LACKING_SHARE, _LACKING_SHARE_AT_THE_END = 0.3, 0.15
# Fewer rows than this could be lacking by chance.
_FEWEST_LACKING = 30
_THIRDS = ("days 1-10", "days 11-20", "from day 21")


class ThinPeriod(NamedTuple):
    """How many rows a period has in each of its `parts`, and how many of those parts are `thin`.

    The parts are its months, or the thirds of a month.
    """

    parts: dict[str, int]
    thin: int


def thin_periods(placed: PlacedRows, spec: Spec) -> dict[str, ThinPeriod]:
    """The periods with hardly any rows in many of their months.

    Each is compared with the same months of the other periods, so that a quiet season does not count.
    """
    if not (spec.aggregates and spec.period and spec.period.frequency):
        return {}
    months = MONTHS_IN[spec.period.frequency]
    counts: dict[Period, Counter[int]] = defaultdict(Counter)
    dates = 0
    for text, size in zip(placed.dates, placed.sizes, strict=False):
        if day := first_day(text, spec):
            period = spec.calendar.containing(day, months)
            counts[period][_part_of(day, spec.calendar.start(period), months)] += size
            dates += 1
    found = {}
    for period, own in counts.items():
        others = [each for other, each in counts.items() if other != period and other.number == period.number]
        others = others or [each for other, each in counts.items() if other != period]
        parts = range(months if months > 1 else len(_THIRDS))
        if others:
            usual = [median_high(each[part] for each in others) for part in parts]
        else:
            # A lone period may have a date for each quarter, say, and then the other months lack nothing.
            is_daily = dates > len(parts)
            usual = [
                max(own.values()) * (part in own or (is_daily and min(own) < part < max(own)))
                for part in parts
            ]
        is_last = bool(others) and period == max(counts)
        if thin := _thin_parts([own[part] for part in parts], usual, is_last):
            found[str(period)] = ThinPeriod({_name(period, part, spec): own[part] for part in parts}, thin)
    return found


def _part_of(day: date, start: date, months: int) -> int:
    return (day.month - start.month) % 12 if months > 1 else min((day.day - 1) // 10, 2)


def _name(period: Period, part: int, spec: Spec) -> str:
    if period.months == 1:
        return _THIRDS[part]
    return f"{date(2000, (spec.calendar.start(period).month + part - 1) % 12 + 1, 1):%b}"


def _thin_parts(own: list[int], usual: list[int], is_last: bool) -> int:
    """How many parts are thin, if that is enough to doubt the period; or else 0."""
    # A period with few rows throughout is small, not thin. One whose rows have all moved, as when a yearly
    # audit is held a month later, is neither.
    scale = min(max(own) / max(*usual, 1), 1)
    lacking = [scale * each for count, each in zip(own, usual, strict=True) if count < _THIN * scale * each]
    elsewhere = sum(count for count, each in zip(own, usual, strict=True) if each < _THIN * count / scale)
    share = _LACKING_SHARE_AT_THE_END if is_last else _LACKING_SHARE
    return len(lacking) if sum(lacking) - elsewhere >= max(share * scale * sum(usual), _FEWEST_LACKING) else 0
