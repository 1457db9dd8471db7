"""The steps that send a run's one message."""

from collections.abc import Sequence
from functools import reduce

import pandas as pd

from eigenrank.messages.errors import EigenrankError, RefusedError
from eigenrank.sources.times import Clock
from eigenrank.spec.job import Job
from eigenrank.tasks.notification.failures import Failure, failures_in, note_failures, note_recovery
from eigenrank.tasks.notification.links import report_address
from eigenrank.tasks.notification.monitors import note_monitor
from eigenrank.tasks.notification.outbox import outbox_of
from eigenrank.tasks.notification.publications import note_factors, note_ranking
from eigenrank.tasks.publication import Publication
from eigenrank.tasks.runtime.step import step
from eigenrank.warehouse.monitor_states import UnitState

_PUBLICATIONS = {"evaluation": note_ranking, "factors": note_factors}


@step
def notify(publication: Publication, spec: Job, sent_early: list[str] | None = None) -> Publication:
    """Send one message of what a run has published or failed at, and of what earlier runs could not send.

    Args:
        publication: The result of `publish`, or of a step after it.
        sent_early: The result of `notify_alarms`. If that sent a message, later news waits for the next run.
    Returns:
        The publication, with a problem for each channel that did not take its message.
    """
    if not spec.notify:
        return publication
    with outbox_of(spec, spec.notify) as outbox:
        if note_publication := _PUBLICATIONS.get(spec.kind):
            note_publication(outbox, publication)
        note_failures(outbox, failures := failures_in(publication))
        note_recovery(outbox, failures)
        problems = outbox.send() if sent_early is None else sent_early
    return reduce(Publication.with_problem, problems, publication)


@step
def notify_alarms(
    publication: Publication, spec: Job, clock: Clock, new: pd.DataFrame, states: Sequence[UnitState]
) -> list[str] | None:
    """Keep a monitor's news for `notify`; or send an alarm at once, if copying to PostgreSQL could delay it.

    Args:
        publication: The result of `publish`.
        clock: The clock of the monitor's timeline, which formats its times.
        new: The result of `announce_alarms`.
        states: How each unit stands, from `monitor_status`.
    Returns:
        What went wrong in sending; or None, if nothing was sent.
    """
    if not spec.notify:
        return None
    with outbox_of(spec, spec.notify) as outbox:
        note_monitor(outbox, states, new, clock, report_address(spec, "", publication.report))
        if not (spec.publish_to and any(each.kind == "alarm" for each in outbox.memory.waiting)):
            return None
        note_failures(outbox, failures_in(publication))
        return outbox.send()


def notify_error(spec: Job, error: Exception) -> list[str]:
    """Send notice of an error that ended a run before it could publish. Returns any problems in sending."""
    if not spec.notify or isinstance(error, RefusedError):
        return []
    with outbox_of(spec, spec.notify) as outbox:
        # Only our own errors are known to have no secret in them.
        is_ours = isinstance(error, EigenrankError)
        note_failures(
            outbox,
            [Failure(str(error) if is_ours else outbox.text("unexpected", error=type(error).__name__))],
        )
        return outbox.send()
