"""Periods where people put them: in headers, names and titles, in pieces, and as split years."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import permutations

from eigenrank.spec.periods import parse_day, parse_period

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
ANY_DATE = re.compile(
    rf"(?i)(?:\d\d?[-/.]\d\d?[-/.]\d{{2,4}}|\d\d?[- ]{_MONTH}[- ](?:\d{{4}}|\d\d)"
    rf"|{_MONTH} \d\d?, \d{{4}})\b.*"
)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d")
_SPLIT_YEAR = re.compile(r"(?i)(?:fy ?)?([12]\d{3})(?: ?[-–/] ?|(?=(?:1[3-9]|[2-9]\d)$))(\d\d|\d{4})")
# Footnote marks and codes, as in 2020 [YR2020], 2021 (p), 2022* or R's X2023.
_DECORATION = re.compile(
    r"\s*(?:\[.*\]|\(.*\)|[*†‡¹²³]+|(?<=\d) [a-z]\)?)$"
    r"|^(?:YR|[YXF]|(?i:year|session|exercice|année|jahr|a[nñ]n?o|rok|år) )(?=\d{4}$)"
)
# FY22, Jan-24 or Q1 24.
_SHORT_YEAR = re.compile(
    r"(?i)^(fy ?|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|q[1-4])[- ])([0-3]\d)$"
)
# The years of Japan's eras, and of Taiwan's, which goes without saying from its hundredth.
_ERAS = {"令和": 2018, "平成": 1988, "民國": 1911, "": 1911}
_ERA_YEAR = re.compile(r"^(?:(令和|平成|民國) ?(\d{1,3})|(1[0-4]\d)) ?年")
# Thailand's years are 543 ahead. 2501 to 2512 are left alone, since they could be the months of 2025.
BUDDHIST_YEAR = re.compile(r"^(?:ปี ?)?(?:พ\.ศ\. ?)?(25(?:1[3-9]|[2-9]\d))$")
_PREFIXES = {"half": "H", "quarter": "Q", "month": "M"}


def split_year(text: str) -> int | None:
    """The first year of 2006/07, or of 202324, in which 24 can be no month."""
    match = _SPLIT_YEAR.fullmatch(text)
    return int(match[1]) if match and str(int(match[1]) + 1).endswith(match[2]) else None


def serial_day(text: str) -> date | None:
    """The day that a spreadsheet's number stands for, if it lies between 1954 and 2091."""
    is_serial = re.fullmatch(r"[2-6]\d{4}(?:\.\d+)?", text, re.ASCII)
    return date(1899, 12, 30) + timedelta(int(float(text))) if is_serial else None


def names_period(text: str) -> bool:
    """Whether a text is a whole period, a split year or a date."""
    return bool(parse_period(text) or parse_day(text) or split_year(text) or ANY_DATE.fullmatch(text))


def joined_period(pieces: Sequence[str], frequency: str | None = None) -> str:
    """One period from pieces such as 2021 and Q1, or Jan and 2021. A bare 3 needs the `frequency`."""
    bare = [each for each in dict.fromkeys(_DECORATION.sub("", piece) for piece in pieces) if each]
    bare = [_SHORT_YEAR.sub(lambda found: f"{found[1]}20{found[2]}", each) for each in bare]
    bare = [
        _ERA_YEAR.sub(lambda found: f"{_ERAS[found[1] or ''] + int(found[2] or found[3])}年", each)
        for each in bare
    ]
    bare = [BUDDHIST_YEAR.sub(lambda found: str(int(found[1]) - 543), each) for each in bare]
    for year, rest in permutations(bare) if len(bare) == 2 else ():
        whole = parse_period(year)
        if not whole or (rest.isdecimal() and not frequency):
            continue
        numbered = _PREFIXES.get(frequency or "", "") + rest if rest.isdecimal() else rest
        forms = (f"{year}-{numbered}", f"{rest} {year}", f"{year.rstrip('年')}年{rest}", f"{year}{numbered}")
        if text := next(filter(parse_period, forms), None):
            return text if whole.months == 12 else " ".join(bare)
    return " ".join(bare)


def plain_period(text: str) -> str:
    """A period such as 2023* or 令和5年 in the form that we read. Any other text stays as it is."""
    is_plain = text.isdecimal() and not BUDDHIST_YEAR.match(text)
    return plain if not is_plain and parse_period(plain := joined_period([text])) else text


def is_period_piece(text: str, frequency: str | None = None) -> bool:
    """Whether a text names a period, or a part of a year."""
    return bool(joined_period([text])) and any(
        names_period(joined_period([*year, text], frequency)) for year in ([], ["2000"])
    )


def find_period(text: str) -> tuple[str, str]:
    """The one period in a text such as kpis_2024Q1, or else ""; and the rest of the text."""
    text = unicodedata.normalize("NFKC", text)
    dashed, years = text.replace("_", "-"), list(_YEAR.finditer(text))
    if not years:
        return "", text

    def is_edge(at: int) -> bool:
        """Whether this position lies between two words or numbers, and not inside one."""
        pair = text[at - 1 : at + 1] if at else ""
        return not (len(pair) == 2 and pair.isascii() and (pair.isdecimal() or pair.isalpha()))

    def may_start(at: int) -> bool:
        """Whether a period may begin here. The 2 of co2_mar_1990 belongs to its name."""
        return is_edge(at) and (
            at == years[0].start() or not re.fullmatch(r"[A-Za-z]\d", text[at - 1 : at + 1])
        )

    starts = filter(may_start, range(max(years[0].start() - 10, 0), years[0].start() + 1))
    ends = list(filter(is_edge, range(years[-1].end(), min(years[-1].end() + 8, len(text)) + 1)))
    for start, end in sorted(((a, b) for a in starts for b in ends), key=lambda span: span[0] - span[1]):
        if (found := dashed[start:end]) == found.strip() and names_period(found):
            rest = re.sub(
                r"\(\s*\)|\[\s*\]", "", text[:start].rstrip(" _-.,") + " " + text[end:].lstrip(" _-.,")
            )
            return found, " ".join(rest.split())
    return "", text


def period_in(name: str) -> str:
    """The period, or the part of a year, that a file, a sheet or a title names; or else ""."""
    return find_period(name)[0] or (name if is_period_piece(name) else "")
