"""Names as people write them: of columns, and of rows that are totals."""

import unicodedata
from functools import lru_cache

TOTAL = (
    r"(?i)^(?:(?:grand |sub-? ?)?total(?:s|e)?|sum|summe|gesamt|insgesamt|overall|average|mean"
    r"|[合总總小共累]\s*[计計]|汇总|平均值?)"
    r"\s*[:：]?$|\s(?:sub-?)?total$|^total,? (?:of |for |all\b|\()|[合总總小][计計]$"
)


@lru_cache(maxsize=4_096)
def fold_name(name: str) -> str:
    """A column's name without what people do not see as a difference: case, width and stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold().split())
