"""Lock, unlock, withdraw and restore a published period.

Each decision is recorded in the warehouse with its reason. The reports, the scorecards and the copy in
PostgreSQL are then brought into line with it.
"""

from dataclasses import dataclass

from eigenrank.messages.errors import EigenrankError
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import SpecLike, load_publishable
from eigenrank.spec.periods import period_label
from eigenrank.tasks.shelf import has_files, renew_ranking, write_scorecards
from eigenrank.tasks.verify import choose_runs
from eigenrank.warehouse.decisions import decide
from eigenrank.warehouse.postgres.copying import update_postgres

_OUTCOMES = {"lock": "locked", "unlock": "unlocked", "withdraw": "withdrawn", "restore": "shown"}


@dataclass(frozen=True)
class Decision:
    """What became of a period. As text, it is the sentence that the command prints.

    Attributes:
        evaluation: The spec's name.
        outcome: locked, unlocked, withdrawn or shown.
        changed: False if the period was in that state already. Nothing is then recorded.
    """

    evaluation: str
    period: str
    outcome: str
    changed: bool

    def __str__(self) -> str:
        subject = f"{self.evaluation} {self.period}".strip()
        return f"{subject} {'is now' if self.changed else 'was already'} {self.outcome}."


def lock(
    spec: SpecLike, period: str | int = "", *, reason: str | None = None, run_id: str | None = None
) -> Decision:
    """Pin a period's ranking. Later runs of the period are kept as drafts.

    Args:
        period: It is needed unless the spec has no periods, or `run_id` is given.
        reason: It is kept in the warehouse with the decision.
        run_id: The run to pin in place of the one that is shown. The start of its id is enough.
    Raises:
        WarehouseError: There is no such period or run, or the period is withdrawn.
    """
    settings = load_publishable(spec, Spec)
    if run_id:
        ((run_id, its_period),) = choose_runs(settings, run_id=run_id).items()
        period = period or its_period
    return _decide(settings, "lock", period, reason, run_id)


def unlock(spec: SpecLike, period: str | int = "", *, reason: str | None = None) -> Decision:
    """Show a locked period's newest run again."""
    return _decide(load_publishable(spec, Spec), "unlock", period, reason)


def withdraw(spec: SpecLike, period: str | int = "", *, reason: str | None = None) -> Decision:
    """Hide a period, and remove its reports and scorecards. Its runs stay in the warehouse."""
    return _decide(load_publishable(spec, Spec), "withdraw", period, reason)


def restore(spec: SpecLike, period: str | int = "", *, reason: str | None = None) -> Decision:
    """Show a withdrawn period's newest run."""
    return _decide(load_publishable(spec, Spec), "restore", period, reason)


def _decide(
    spec: Spec, action: str, period: str | int, reason: str | None, run_id: str | None = None
) -> Decision:
    label = period_label(str(period))
    changed = decide(spec.warehouse, spec.name, label, action, run_id, reason)
    decision = Decision(spec.name, label, _OUTCOMES[action], changed)
    try:
        _follow(decision, spec)
    except (EigenrankError, OSError) as error:
        # The decision stands, so whoever reads the error must learn of it.
        error.add_note(str(decision))
        raise
    return decision


def _follow(decision: Decision, spec: Spec) -> None:
    """Bring the spec's files into line with a decision, and PostgreSQL too, even if a file fails."""
    try:
        if spec.report or has_files(spec):
            renew_ranking(spec)
        if decision.changed and decision.outcome == "shown" and spec.scorecards:
            write_scorecards(spec, decision.period, None)
    finally:
        update_postgres(spec)
