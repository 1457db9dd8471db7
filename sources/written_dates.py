"""Dates as people write them in files."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime

import pandas as pd
import pyarrow as pa
from dateutil import parser

from eigenrank.messages.errors import InputError

_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b(.*)", re.ASCII)
# Excel's stock format, 2-Jun-06.
_SHORT_YEAR = re.compile(r"(?i)(\d\d?[- /][a-z]{3,9}\.?[- /])(\d\d)(\s.*)?", re.ASCII)


def iso_dates(name: str, cells: pa.Array, order: str | None) -> pa.Array:
    """31/03/2024 and 31 Mar 2024 as 2024-03-31. Anything else is left as it is."""
    codes, distinct = pd.factorize(cells.to_pandas())
    texts = [unicodedata.normalize("NFKC", each) for each in distinct]
    numeric = {k: match for k, text in enumerate(texts) if (match := _DAY_OR_MONTH_FIRST.fullmatch(text))}
    if not order and (doubtful := [match for match in numeric.values() if int(match[1]) != int(match[2])]):
        order = order_shown_by(texts)
        if not order:
            raise InputError(
                f'Column "{name}": "{doubtful[0][0]}" may be day first or month first. '
                "Set source.date_order to dmy or mdy; without a file, convert it with strptime under columns."
            )
    for k, text in enumerate(texts):
        if match := numeric.get(k):
            day, month = (match[2], match[1]) if order == "mdy" else (match[1], match[2])
            year = match[3] if len(match[3]) == 4 else datetime.strptime(match[3], "%y").year
            texts[k] = _as_iso(f"{year}/{month:0>2}/{day:0>2}{match[4]}", text) if int(month) <= 12 else text
        elif match := _SHORT_YEAR.fullmatch(text):
            year = datetime.strptime(match[2], "%y").year
            texts[k] = _as_iso(f"{match[1]}{year}{match[3] or ''}", text)
        elif re.search(r"(?i)\d[- ]?[a-z]{3,9}\.?[- ,]+\d{4}|[a-z]{3,9}\.? \d\d?(?:\D\D)?,? \d{4}", text):
            texts[k] = _as_iso(text, text)
    return pa.array(texts, pa.string()).take(codes)


def order_shown_by(texts: Iterable[str]) -> str | None:
    """The order of day and month, dmy or mdy, if some of these dates show it and none shows the other."""
    pairs = ((int(each[1]), int(each[2])) for each in map(_DAY_OR_MONTH_FIRST.fullmatch, texts) if each)
    shown = {"dmy" if first > 12 else "mdy" for first, second in pairs if max(first, second) > 12}
    return shown.pop() if len(shown) == 1 else None


def _as_iso(text: str, otherwise: str) -> str:
    try:
        return parser.parse(text, yearfirst=True).isoformat(" ").removesuffix(" 00:00:00")
    except ValueError, OverflowError:
        return otherwise
