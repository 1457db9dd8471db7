"""Collect the findings of one step."""

from itertools import repeat

import pandas as pd

from eigenrank.messages.findings import Finding
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.messages.words import Language
from eigenrank.schemas.results import FINDINGS

# A text that all findings share, or a list with one for each.
OneOrEach = str | list[str]


class Findings:
    def __init__(self, language: Language) -> None:
        self._language: Language = language
        self._columns: dict[str, list[str]] = {name: [] for name in FINDINGS.names}

    def add(
        self,
        finding: Finding | SeriesFinding,
        group: OneOrEach = "",
        entity: OneOrEach = "",
        indicator: OneOrEach = "",
        shown: OneOrEach | None = None,
        **figures: object,
    ) -> None:
        """One finding; or one for each of a list of entities, with any figure as a list too.

        `shown` is what the message calls the entity, if that is not its id.
        """
        wording = finding.value
        count = len(entity) if isinstance(entity, list) else 1
        english, chinese = wording.message.filled_each(
            count, entity=shown or entity, indicator=indicator, **figures
        )
        messages = (chinese, english) if self._language == "zh" else (english, chinese)
        cells = (group, wording.code, wording.severity, entity, indicator, *messages)
        for column, texts in zip(self._columns.values(), cells, strict=True):
            column.extend(texts if isinstance(texts, list) else repeat(texts, count))

    def frame(self) -> pd.DataFrame:
        return FINDINGS.frame(**self._columns) if self._columns["code"] else FINDINGS.from_rows([])
