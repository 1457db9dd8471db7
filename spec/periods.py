"""Periods: how people write them, how eigenrank does, and where they lie in the calendar."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date

MONTHS_IN = {"year": 12, "half": 6, "quarter": 3, "month": 1}
EXAMPLES = "2024, 2024-H1, 2024-Q1 or 2024-03"

_MONTH_NAMES = "january february march april may june july august september october november december"
_NUMBERS = {
    **dict(zip("一二三四上下", (1, 2, 3, 4, 1, 2), strict=True)),
    **{form: i for i, name in enumerate(_MONTH_NAMES.split(), 1) for form in (name, name[:3])},
    "sept": 9,
}
_YEAR = r"(?:fy ?)?(?P<year>[12]\d{3})"
_GAP = r"[-_/., ]{0,2}"
_QUARTER = r"(?:[qt]|(?:qtr|quarter|quartal|trim|trimestre) ?)"
_FORMS = [
    (months, re.compile(pattern, re.ASCII))
    for months, pattern in [
        (12, rf"{_YEAR} ?(?:年度?|财年)?"),
        (6, rf"{_YEAR}年?{_GAP}h(?P<number>[12])"),
        (6, rf"h(?P<number>[12]){_GAP}{_YEAR}"),
        (6, rf"{_YEAR} ?年? ?(?P<number>[上下])半年"),
        (3, rf"{_YEAR}年?{_GAP}{_QUARTER}0?(?P<number>[1-4])"),
        (3, rf"{_QUARTER}(?P<number>[1-4]){_GAP}{_YEAR}"),
        (3, rf"(?P<number>[1-4]){_QUARTER}{_GAP}{_YEAR}"),
        (3, rf"{_YEAR} ?年 ?第? ?(?P<number>[1-4一二三四]) ?季度?"),
        # 2024.1 is left out: as a number, it is January and October at once.
        (1, rf"{_YEAR}(?:[-/m]|-m)(?P<number>\d\d?)"),
        (1, rf"{_YEAR}\.?(?P<number>\d\d)"),
        (1, rf"(?P<number>\d\d?)[-/]{_YEAR}"),
        (1, rf"{_YEAR} ?年 ?(?P<number>\d\d?) ?月份?"),
        (1, rf"(?P<number>[a-z]{{3,9}}){_GAP}{_YEAR}"),
        (1, rf"{_YEAR}{_GAP}(?P<number>[a-z]{{3,9}})"),
    ]
]
_DAY = re.compile(r"([12]\d{3})(?:[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d\d)(\d\d))(?:[ t][\d:.]+)?", re.ASCII)


@dataclass(frozen=True, order=True)
class Period:
    """The `number`-th stretch of `months` months in a year, counted from 1."""

    year: int
    number: int
    months: int

    def __str__(self) -> str:
        parts = {12: "", 6: f"-H{self.number}", 3: f"-Q{self.number}", 1: f"-{self.number:02}"}
        return f"{self.year}{parts[self.months]}"

    def shifted(self, periods: int) -> Period:
        years, index = divmod(self.number - 1 + periods, 12 // self.months)
        return Period(self.year + years, index + 1, self.months)


@dataclass(frozen=True)
class Calendar:
    """A fiscal calendar, whose years begin `offset` months after the January of the year in their name.

    Months keep their calendar names.
    """

    offset: int = 0

    def start(self, period: Period) -> date:
        year, month = divmod((period.number - 1) * period.months + self._offset(period.months), 12)
        return date(period.year + year, month + 1, 1)

    def containing(self, day: date, months: int) -> Period:
        year, month = divmod(day.month - 1 - self._offset(months), 12)
        return Period(day.year + year, month // months + 1, months)

    def end(self, period: Period) -> date:
        """The first day after the period."""
        return self.start(period.shifted(1))

    def last_closed(self, day: date, months: int) -> Period:
        return self.containing(day, months).shifted(-1)

    def _offset(self, months: int) -> int:
        return self.offset if months > 1 else 0


def parse_period(text: str) -> Period | None:
    text = _fold(text)
    for months, form in _FORMS:
        if match := form.fullmatch(text):
            written = match.groupdict().get("number", "1")
            number = int(written) if written.isdecimal() else _NUMBERS.get(written, 0)
            if 1 <= number <= 12 // months:
                return Period(int(match["year"]), number, months)
    return None


def parse_day(text: str) -> date | None:
    """The date in a text that is written year first, or else None. 01/02/2024 could be two days."""
    match = _DAY.fullmatch(_fold(text))
    try:
        return date(*(int(part) for part in match.groups() if part)) if match else None
    except ValueError:
        return None


def period_label(text: str) -> str:
    """The period as eigenrank writes it, or the text itself if it names none."""
    return str(parse_period(text) or text.strip())


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
