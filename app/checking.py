"""Run all of an evaluation but its publication, to find its open questions and to answer them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from eigenrank.api import Periods, as_periods, frame_and_spec
from eigenrank.flows.evaluation import evaluate_unpublished
from eigenrank.messages.errors import counted, listed
from eigenrank.schemas.runs import Run, failures_of, open_questions
from eigenrank.spec.answering import with_answer, write_answer
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import SpecLike
from eigenrank.spec.questions import Answer, Question, distinct
from eigenrank.tasks import load_spec

# Gives one of a question's answers, or None to leave it open.
Choose = Callable[[Question], Answer | None]
_MOST_OF_A_KIND = 5


@dataclass(frozen=True)
class Checked:
    """What a check found. As text, it is every error and question; or, if there is none, the warnings.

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

    @property
    def warnings(self) -> pd.DataFrame:
        """The findings that are warnings, with their `period`. They stop no run, but are worth reading."""
        findings = pd.concat(run.frame("findings").assign(period=run.period) for run in self.runs)
        return findings[findings["severity"] == "warning"].reset_index(drop=True)

    def __str__(self) -> str:
        if not self.is_ready:
            return failures_of(self.runs, self.spec)
        warnings = self.warnings
        lines = [line for code, kind in warnings.groupby("code", sort=False) for line in _listed(code, kind)]
        despite = f", with {counted(len(warnings), 'warning')}" if len(warnings) else ""
        ready = f"No question is open. {counted(len(self.runs), 'period')} can be published{despite}."
        return "\n".join([*lines, ready])


def _listed(code: object, warnings: pd.DataFrame) -> Iterator[str]:
    """The lines for one kind of warning: its count, and its first distinct messages with their periods."""
    yield f"warning {code} ({len(warnings):,})"
    periods = warnings.groupby(["group_name", "message"], sort=False)["period"].unique()
    for (group, message), own in zip(periods.index[:_MOST_OF_A_KIND], periods, strict=False):
        where = ", ".join(filter(None, (listed(list(own), 3), group)))
        yield f"  {where}: {message}" if where else f"  {message}"
    if len(periods) > _MOST_OF_A_KIND:
        yield f"  ... and {len(periods) - _MOST_OF_A_KIND:,} more"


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
        # A dump leaves out whom to tell.
        written = spec.model_dump(exclude_unset=True) | {"entity": spec.entity, "notify": spec.notify}
        return with_answer(written, answer)
    if isinstance(spec, Mapping):
        return with_answer(spec, answer)
    write_answer(Path(spec).expanduser(), answer)
    return spec
