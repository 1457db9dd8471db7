"""A run's findings, gathered by kind, as every report lists them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd


class FindingKind(NamedTuple):
    """The first messages of one kind of finding, and how many `more` there are."""

    severity: str
    code: str
    messages: list[str]
    more: int


def findings_by_kind(findings: pd.DataFrame, codes: Sequence[str], most: int) -> list[FindingKind]:
    """So many findings of each kind: warnings first, and otherwise in the order of the `codes`."""
    messages = defaultdict(list)
    for severity, code, message in findings[["severity", "code", "message"]].to_numpy():
        messages[severity, code].append(message)
    place = {code: k for k, code in enumerate(dict.fromkeys(codes))}
    kinds = sorted(messages, key=lambda kind: (kind[0] != "warning", place.get(kind[1], len(place))))
    return [FindingKind(*kind, messages[kind][:most], len(messages[kind][most:])) for kind in kinds]
