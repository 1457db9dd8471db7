"""Gather all that is in doubt about a period, and leave open what the spec does not settle."""

from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Flags
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.questions import Answer, Question
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.preparation.entities import ids_and_labels
from eigenrank.tasks.preparation.prepare import Prepared
from eigenrank.tasks.questions.shifts import shift_questions
from eigenrank.tasks.questions.typos import Suspect, judge_typos, slip_questions


@dataclass(frozen=True)
class Doubts:
    """A period's `open` questions, those that `accept` has `settled`, and its merely suspect values."""

    open: list[Question]
    settled: list[Question]
    suspects: list[Suspect]


def doubts_of(source: Ingested, own: Prepared, spec: Spec) -> Doubts:
    """A period's doubts, which are worked out once for each source and spec."""
    return source.memo.remember("doubts", own.period, spec, lambda: _doubts(source, own, spec))


def _doubts(source: Ingested, own: Prepared, spec: Spec) -> Doubts:
    questions = [
        *own.questions,
        *(each for each in shift_questions(source, spec) if each.period == own.period),
    ]
    if own.period in source.thin and own.period not in source.named:
        questions.insert(0, thin_question(source, own.period, spec))
    # A value is asked about once: as a code, say, and not also as a typing error.
    asked = {
        (entity, name)
        for each in questions
        if not each.is_settled(spec) and each.kind != "thin_period"
        for entity in each.entities or [""]
        for name in each.indicators or [""]
    }
    typos, suspects = judge_typos(source, own, spec)
    for each in (*typos, *slip_questions(own, spec)):
        (entity,), (name,) = each.entities, each.indicators
        if not asked & {(entity, name), (entity, ""), ("", name)}:
            questions.append(each)

    def is_left_in_doubt(suspect: Suspect) -> bool:
        ((entity, label),) = ids_and_labels(own.entities, [suspect.row]).items()
        subject = own.period, (entity, label), [own.names[suspect.column]], suspect.typo.value
        return not any(entry.covers(*subject) for entry in spec.accept)

    return Doubts(
        [each for each in questions if not each.is_settled(spec)],
        [each for each in questions if each.is_settled(spec)],
        list(filter(is_left_in_doubt, suspects)),
    )


def thin_question(source: Ingested, period: str, spec: Spec) -> Question:
    """The question of whether a period is whole, when much of it has few rows."""
    parts, thin = source.thin[period]
    kind = "months" if "days 1-10" not in parts else "thirds"
    counts = ", ".join(f"{name} {count:,}" for name, count in parts.items())
    answers = (
        Answer.adding("it is not, and is to be left out", spec, ("period", "skip"), period),
        Answer.accepting("it is whole", spec, period=period),
    )
    text = f"Is {period} whole, with so few rows in {thin} of its {len(parts)} {kind}?"
    evidence = (
        f"Its rows are: {counts}. If more are to come, load them. To rank it as it is, name it with --period."
    )
    return Question("thin_period", period, text, evidence, answers)


def undoubted(source: Ingested, own: Prepared, spec: Spec) -> Flags:
    """An (n, k) mask of the values that no open question is about, and that are within their range."""
    trusted = ~_cells_of(doubts_of(source, own, spec).open, own)
    for j, name in enumerate(own.names):
        # A range is about the source's cells, which a total or a ratio may lie outside.
        indicator = spec.indicators.get(name)
        if (
            indicator
            and indicator.range
            and not indicator.denominator
            and (indicator.aggregate or spec.aggregate) not in ("sum", "count")
        ):
            low, high = (np.nan if end is None else end for end in indicator.range)
            trusted[:, j] &= ~((own.values[:, j] < low) | (own.values[:, j] > high))
    return trusted


def _cells_of(questions: list[Question], own: Prepared) -> Flags:
    """An (n, k) mask of the values that any of the questions is about."""
    marks = np.zeros(own.values.shape, dtype=bool)
    for each in questions:
        rows = own.entities["entity"].isin(each.entities).to_numpy() if each.entities else slice(None)
        for j, name in enumerate(own.names):
            marks[rows, j] |= not each.indicators or name in each.indicators
    return marks
