"""Collect the findings of one step."""

from collections.abc import Iterable
from itertools import repeat

import pandas as pd

from eigenrank.messages.errors import listed
from eigenrank.messages.findings import Finding
from eigenrank.messages.method_findings import MethodFinding
from eigenrank.messages.series_findings import SeriesFinding
from eigenrank.messages.words import in_dimension
from eigenrank.schemas.results import FINDINGS
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job

# A text that all findings share, or a list with one for each.
OneOrEach = str | list[str]


class Findings:
    """A collector of findings. Their messages are in the spec's language, and call indicators by label."""

    def __init__(self, spec: Job) -> None:
        self._language = spec.language
        self.labels = spec.labels if isinstance(spec, Spec) else {}
        self._columns: dict[str, list[str]] = {name: [] for name in FINDINGS.names}

    def add(
        self,
        finding: Finding | MethodFinding | SeriesFinding,
        group: OneOrEach = "",
        entity: OneOrEach = "",
        indicator: OneOrEach = "",
        shown: OneOrEach | None = None,
        dimension: str = "",
        **figures: object,
    ) -> None:
        """Add one finding; or one for each of a list of entities, in which case any figure may be a list too.

        `shown` is what the message calls the entity, if that is not its id. A message about a `dimension`
        begins with that dimension's label.
        """
        wording = finding.value
        count = len(entity) if isinstance(entity, list) else 1
        label = self.labels.get
        called = (
            list(map(label, indicator, indicator, strict=True))
            if isinstance(indicator, list)
            else label(indicator, indicator)
        )
        message = in_dimension(wording.message, label(dimension, ""))
        english, chinese = message.filled_each(count, entity=shown or entity, indicator=called, **figures)
        messages = (chinese, english) if self._language == "zh" else (english, chinese)
        cells = (group, wording.code, wording.severity, entity, indicator, *messages)
        for column, texts in zip(self._columns.values(), cells, strict=True):
            column.extend(texts if isinstance(texts, list) else repeat(texts, count))

    def listed(self, indicators: Iterable[str], most: int = 8) -> str:
        """The indicators' labels, as a list in words."""
        return listed([self.labels[name] for name in indicators], most)

    def frame(self) -> pd.DataFrame:
        return FINDINGS.frame(**self._columns) if self._columns["code"] else FINDINGS.from_rows([])
