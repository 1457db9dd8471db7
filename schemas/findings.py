"""Collect the findings of one step."""

import pandas as pd

from eigenrank.schemas.finding_kinds import Finding
from eigenrank.schemas.results import FINDINGS
from eigenrank.schemas.series.finding_kinds import SeriesFinding
from eigenrank.schemas.words import Language


class Findings:
    def __init__(self, language: Language) -> None:
        self._language: Language = language
        self._rows: list[tuple[str, ...]] = []

    def add(
        self,
        finding: Finding | SeriesFinding,
        group: str = "",
        entity: str = "",
        indicator: str = "",
        **figures: object,
    ) -> None:
        wording = finding.value
        message = wording.message.filled(entity=entity, indicator=indicator, **figures)
        self._rows.append(
            (group, wording.code, wording.severity, entity, indicator, *message.first(self._language))
        )

    def frame(self) -> pd.DataFrame:
        return FINDINGS.from_rows(self._rows)
