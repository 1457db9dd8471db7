"""A question is a doubt that stops its period until the spec answers it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from eigenrank.messages.errors import InputError, counted, listed
from eigenrank.messages.words import pasteable
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.yaml_file import as_one_line

_MOST_SHOWN = 100


@dataclass(frozen=True)
class Answer:
    """One possible answer to a question, with the lines that put it into a spec.

    Attributes:
        meaning: The case, such as "it is a code".
        key: The path to a list in the spec, such as ("period", "skip"). It is empty if no line can say it.
        entries: What to add to that list.
        lines: The same as YAML, to put into the spec; or, without a key, what to do instead.
    """

    meaning: str
    lines: str
    key: tuple[str, ...] = ()
    entries: tuple[Any, ...] = ()

    @classmethod
    def adding(cls, meaning: str, spec: Spec, key: tuple[str, ...], *entries: Any) -> Answer:
        """An answer that adds entries to the list at the path `key`. Its lines show the whole section."""
        added = tuple(map(_as_written, entries))
        if len(key) == 1:
            lines = [f"{key[0]}:", *(f"  - {as_one_line(each)}" for each in added)]
        else:
            section: Any = getattr(spec, key[0])
            own = (section[key[1]] if len(key) > 2 else section).model_dump(exclude_defaults=True)
            whole = as_one_line(_as_written(own | {key[-1]: [*own.get(key[-1], ()), *added]}))
            lines = (
                [f"{key[0]}:", f"  {as_one_line(key[1])}: {whole}"]
                if len(key) > 2
                else [f"{key[0]}: {whole}"]
            )
        return cls(meaning, "\n".join(lines), key, added)

    @classmethod
    def accepting(cls, meaning: str, spec: Spec, **subject: object) -> Answer:
        """The answer that something unusual is real."""
        return cls.adding(meaning, spec, ("accept",), subject | {"reason": "confirmed as real"})

    @property
    def reason(self) -> str | None:
        """The reason that its entries give, if they are of a kind that has one."""
        return next((each.get("reason") for each in self.entries if isinstance(each, dict)), None)

    def because(self, reason: str) -> Answer:
        """The same answer, with another reason in its entries."""
        if not self.reason:
            return self
        return replace(self, entries=tuple(each | {"reason": reason} for each in self.entries))


def _as_written(value: Any) -> Any:
    """A value as a person would write it: 97 for 97.0, a year without quotes, and no empty keys."""
    if isinstance(value, dict):
        written = {key: _as_written(each) for key, each in value.items() if each not in (None, "", [""])}
        if periods := written.get("period"):
            labels = [_as_year(each) for each in ([periods] if isinstance(periods, str) else periods)]
            written["period"] = labels[0] if len(labels) == 1 else labels
        return written
    if isinstance(value, list | tuple):
        return list(map(_as_written, value))
    if isinstance(value, float):
        rounded = float(f"{value:.12g}")
        return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded
    return value


def _as_year(label: str) -> int | str:
    return int(label) if label.isdecimal() and label == str(int(label)) else label


@dataclass(frozen=True)
class Question:
    """A doubt that could change a period's result.

    Attributes:
        kind: missing_code, summary, typo, unit, swap, thin_period or baseline.
        answers: The likelier one comes first.
        entities: The ids of those that it is about, each with its label. It is empty if it is about all.
        indicators: Those whose values are in doubt. It is empty if all are.
        value: The number in doubt, if there is one.
    """

    kind: str
    period: str
    text: str
    evidence: str
    answers: tuple[Answer, ...]
    entities: dict[str, str] = field(default_factory=dict, repr=False)
    indicators: tuple[str, ...] = ()
    value: float = math.nan

    def is_settled(self, spec: Spec) -> bool:
        """Whether an entry of `accept` answers the question.

        An entry for one entity settles a question about several only if it names an indicator or a value.
        """
        names = {*self.entities, *self.entities.values()}
        return any(
            entry.covers(self.period, names, self.indicators, self.value)
            for entry in spec.accept
            if len(self.entities) < 2 or entry.indicator or entry.value is not None
        )

    def __str__(self) -> str:
        lines = [self.text, f"  {self.evidence}"]
        for answer in self.answers:
            lines += [f"  If {answer.meaning}:", *(f"    {line}" for line in answer.lines.splitlines())]
        return "\n".join(lines)


def distinct(questions: Iterable[Question]) -> list[tuple[Question, list[str]]]:
    """Each question once, with its periods. Questions that the same lines would answer are one."""
    found: dict[tuple[str, ...], tuple[Question, list[str]]] = {}
    for each in questions:
        key = (each.text, *sorted(answer.lines for answer in each.answers))
        found.setdefault(key, (each, []))[1].append(each.period)
    return list(found.values())


def questions_in_words(questions: Sequence[Question], spec: Spec) -> str:
    """Every question, with its evidence and the lines of each answer."""
    asked = distinct(questions)
    parts = [f"{counted(len(asked), 'question is', 'questions are')} open. The likelier answer comes first."]
    for question, periods in asked[:_MOST_SHOWN]:
        parts.append(f"{listed(periods)}: {question}" if any(periods) else str(question))
    if len(asked) > _MOST_SHOWN:
        parts.append(f"... and {len(asked) - _MOST_SHOWN:,} more.")
    if any(answer.key for question in questions for answer in question.answers):
        command = f"eigenrank check {pasteable(spec.file)}" if spec.file else "eigenrank.check"
        parts.append(
            "Correct the source, or put an answer's lines into the spec, under their key if it has "
            "that already. "
            f"This asks, and writes them for you: {command}"
        )
    return "\n\n".join(parts)


class OpenQuestionsError(InputError):
    """A period has doubts that the spec does not settle. They are in `questions`."""

    @classmethod
    def of(cls, place: str, questions: Sequence[Question], spec: Spec) -> OpenQuestionsError:
        error = cls(f"{place}: {questions_in_words(questions, spec)}")
        error.questions = tuple(questions)
        return error
