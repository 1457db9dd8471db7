"""Put a spec's open questions to the person at the terminal."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from eigenrank.cli.group import say
from eigenrank.messages.errors import counted

if TYPE_CHECKING:
    from eigenrank.checking import Checked
    from eigenrank.spec.questions import Answer, Question

yes_option = click.option("--yes", is_flag=True, help="Take the likelier answer to each question.")


def check_and_ask(spec: Path, periods: Sequence[str], yes: bool) -> Checked:
    """Check a spec, and ask its questions if there is a terminal and `yes` does not answer them."""
    from eigenrank.checking import check, likelier_answer

    def choose(question: Question) -> Answer | None:
        answer = likelier_answer(question) if yes else _ask(question)
        if answer and yes:
            say(f"{question.text}\n  {question.evidence}\n  Taken as likelier: {answer.meaning}.")
        return answer

    checked = check(spec, periods=periods or None, answer=choose if yes or sys.stdin.isatty() else None)
    if checked.answers:
        say(f"Wrote {counted(len(checked.answers), 'answer')} into {spec}.")
    return checked


def _ask(question: Question) -> Answer | None:
    say(f"\n{question.period + ': ' if question.period else ''}{question.text}\n  {question.evidence}")
    choices = {str(number): answer for number, answer in enumerate(question.answers, 1)}
    for number, each in choices.items():
        say(f"  {number}  {each.meaning.capitalize()}: {' '.join(each.lines.split())}")
    say("  s  Leave it open, as when the source is to be corrected.")
    answer = choices.get(click.prompt("Which", type=click.Choice([*choices, "s"], case_sensitive=False)))
    if answer and answer.reason:
        return answer.because(
            click.prompt("  Reason, for the record", answer.reason).strip() or answer.reason
        )
    return answer
