"""Run all of an evaluation but its publication, to find its open questions and to answer them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from eigenrank.api import Periods, as_periods, frame_and_spec
from eigenrank.flows.evaluation import evaluate_unpublished
from eigenrank.messages.errors import counted
from eigenrank.schemas.runs import Run, failures_of, open_questions
from eigenrank.spec.answering import with_answer, write_answer
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import SpecLike
from eigenrank.spec.questions import Answer, Question, distinct
from eigenrank.tasks import load_spec

# Gives one of a question's answers, or None to leave it open.
Choose = Callable[[Question], Answer | None]


@dataclass(frozen=True)
class Checked:
    """What a check found. As text, it is every error and question, with the lines that would answer each.

    Attributes:
        spec: The spec with the `answers` that were given, ready for `evaluate`.
        runs: One for each period. None of them has been published.
    """

    spec: Spec
    runs: Sequence[Run]
    answers: Sequence[Answer]

    @property
    def questions(self) -> list[Question]:
        """The questions that are still open."""
        return list(open_questions(self.runs))

    @property
    def errors(self) -> dict[str, str]:
        """The error of each period whose bad input is not a question."""
        return {run.period: run.error for run in self.runs if run.error and not run.questions}

    @property
    def is_ready(self) -> bool:
        """Whether a run would publish every period."""
        return not any(run.error for run in self.runs)

    def __str__(self) -> str:
        if not self.is_ready:
            return failures_of(self.runs, self.spec)
        findings = pd.concat(run.frame("findings") for run in self.runs)
        warnings = counted((findings["severity"] == "warning").sum(), "warning")
        about_entries = findings[findings["code"].isin(["unknown_entity", "idle_entry"])]
        ready = f"No question is open. {counted(len(self.runs), 'period')} can be published"
        return "\n".join([*about_entries["message"].unique(), f"{ready}, with {warnings}."])


def likelier_answer(question: Question) -> Answer:
    """The likelier answer to a question, with a reason that records it as an assumption."""
    answer = question.answers[0]
    return answer.because(f"{answer.meaning}, by assumption")


def check(
    frame: pd.DataFrame | SpecLike | None = None,
    spec: SpecLike | None = None,
    periods: Periods = None,
    *,
    yes: bool = False,
    answer: Choose | None = None,
) -> Checked:
    """Find what would stop a run: as `check(frame, spec)`, or as `check(spec)` on the spec's own source.

    Args:
        yes: Take the likelier answer to each question.
        answer: A function that is given each question, and returns one of its `answers`, or None.
    Returns:
        The open questions and the errors. Answers are in its `spec`, and are written into a spec's file.
    Raises:
        SpecError: The spec is not valid.
    """
    frame, spec = frame_and_spec(frame, spec)
    choose = answer or (likelier_answer if yes else None)
    given: list[Answer] = []
    asked: set[str] = set()
    while True:
        settings = load_spec(spec)
        runs, count = evaluate_unpublished(settings, as_periods(periods), frame), len(given)
        # An answer may bring a further question to light, so the check runs until none is new.
        for question, _ in distinct(open_questions(runs)):
            if choose and question.answers[0].key and str(question) not in asked:
                asked.add(str(question))
                if chosen := choose(question):
                    spec = _answered(spec, chosen)
                    given.append(chosen)
        if len(given) == count:
            return Checked(settings, runs, given)


def _answered(spec: Any, answer: Answer) -> Any:
    """The spec with the answer in it. A file is written at once, in case the person stops halfway."""
    if isinstance(spec, Spec):
        return with_answer(spec.model_dump(exclude_unset=True), answer)
    if isinstance(spec, Mapping):
        return with_answer(spec, answer)
    write_answer(Path(spec).expanduser(), answer)
    return spec
