"""Report the values that the spec corrects or accepts, and the suspect ones that raise no question."""

from collections.abc import Sequence

import numpy as np

from eigenrank.messages.findings import NO_VALUE, Finding
from eigenrank.schemas.findings import Findings
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.preparation.corrections import corrections_in
from eigenrank.tasks.preparation.entities import display_name
from eigenrank.tasks.preparation.prepare import Prepared
from eigenrank.tasks.questions.typos import Suspect


def report_answers(findings: Findings, found: Prepared, spec: Spec) -> None:
    """Add a note for each correction, and for each number, column or period that is accepted as real."""
    for each in corrections_in(found.period, spec):
        if each.taken_from:
            other = spec.labels.get(each.taken_from, each.taken_from)
            findings.add(Finding.COLUMN_TAKEN, indicator=each.indicator, other=other, reason=each.reason)
        if each.times:
            findings.add(
                Finding.COLUMN_RESCALED, indicator=each.indicator, times=each.times, reason=each.reason
            )
    if len(found.corrected):
        changes = found.corrected.set_index(["group_name", "entity", "indicator"])
        for row, column in np.argwhere(found.is_stated).tolist():
            group, entity = found.entities.iloc[row][["group_name", "entity"]]
            before, after, reason = changes.loc[[(group, entity, found.names[column])]].iloc[0]
            before, after = (NO_VALUE if np.isnan(each) else f"{each:.10g}" for each in (before, after))
            shown, name = display_name(found.entities, row), found.names[column]
            findings.add(
                Finding.CORRECTED, group, entity, name, shown, before=before, after=after, reason=reason
            )
    for entry in (each for each in spec.accept if not each.entity and each.holds_in(found.period)):
        number = "" if entry.value is None else f"{entry.value:.10g}"
        subject = " ".join(filter(None, (spec.labels.get(entry.indicator or "", entry.indicator), number)))
        findings.add(
            Finding.ACCEPTED_FOR_ALL,
            indicator=entry.indicator or "",
            subject=subject or found.period,
            reason=entry.reason,
        )


def report_suspects(findings: Findings, found: Prepared, suspects: Sequence[Suspect]) -> None:
    for row, column, typo in suspects:
        group, entity = found.entities.iloc[row][["group_name", "entity"]]
        shown = display_name(found.entities, row)
        figures = {"value": typo.value, "corrected": typo.value * typo.corrections[0]}
        findings.add(Finding.SUSPECT_TYPO, group, entity, found.names[column], shown, "", **figures)
