"""The notices of failures and open questions. A failure that lasts is reported once a day."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from eigenrank.spec.fingerprints import fingerprint
from eigenrank.tasks.notification.notices import Notice, some_of
from eigenrank.tasks.notification.outbox import Outbox
from eigenrank.tasks.publication import Publication

_REMINDER = timedelta(days=1)
_MOST_LINES = 60


@dataclass(frozen=True)
class Failure:
    """What went wrong, and the periods or units that it stopped."""

    error: str
    periods: Sequence[str] = ()
    is_question: bool = False

    @property
    def subject(self) -> str:
        """A key that failures share if they differ only in their figures, such as a count or a process id."""
        return fingerprint([re.sub(r"\d[\d,.]*", "", self.error), list(self.periods)])


def failures_in(publication: Publication) -> list[Failure]:
    failures = [Failure(problem) for problem in publication.problems]
    if failed := [run for run in publication.runs if run.error]:
        periods = [run.period for run in failed if run.period]
        failures.insert(0, Failure(publication.failures, periods, all(run.questions for run in failed)))
    return failures


def note_failures(outbox: Outbox, failures: Sequence[Failure]) -> None:
    """Add a notice for each failure that is new, or was last reported over a day ago."""
    text = outbox.text
    for failure in (each for each in failures if outbox.begins("failed", each.subject, _REMINDER)):
        lines = [text("not_published", periods=some_of(failure.periods, text))] if failure.periods else []
        lines += failure.error.splitlines()
        if len(lines) > _MOST_LINES:
            lines = [*lines[:_MOST_LINES], text("cut_short")]
        headline = text("question" if failure.is_question else "failed")
        outbox.add(Notice(kind="failed", headline=headline, lines=lines))


def note_recovery(outbox: Outbox, failures: Sequence[Failure]) -> None:
    """Forget the earlier failures that this run has not met.

    Only a monitor sends a notice of its recovery. For other specs, the next publication is that news.
    """
    over = outbox.standing("failed").keys() - {each.subject for each in failures}
    for subject in over:
        outbox.ends("failed", subject)
    if over and not failures and outbox.spec.kind == "monitor":
        outbox.add(Notice(kind="recovered", headline=outbox.text("recovered")))
