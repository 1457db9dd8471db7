"""The runs that a stopped `serve` has left: those that it missed, and those that it never finished."""

import logging
from collections import deque
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, State
from prefect.exceptions import ObjectNotFound

from eigenrank.messages.errors import SpecError
from eigenrank.server.deployments import Served
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.schedule import due_time
from eigenrank.tasks.ingestion.catch_up import missed_times

_LOG = logging.getLogger("eigenrank")


class Backlog:
    """The runs that fell due while nothing was serving a spec.

    They go one at a time, oldest first, since a period's cards and changes rest on the period before. Each
    is made when its turn comes, so that the UI lists it under today.
    """

    def __init__(self, client: SyncPrefectClient, served: Served) -> None:
        self._served = served
        self._running: UUID | None = None
        late = _runs(
            client,
            [served.deployment],
            ["SCHEDULED"],
            expected_start_time={"before_": datetime.now(UTC)},
        )
        if isinstance(served.spec, Spec):
            self._waiting = deque(self._of_ranking(client, served.spec, late))
        else:
            # One run takes up all that was missed.
            late = [run for run in late if run.auto_scheduled]
            self._waiting = deque({str(run.parameters): run.parameters for run in late}.values())
        for run in late:
            client.delete_flow_run(run.id)

    def _of_ranking(self, client: SyncPrefectClient, spec: Spec, late: list[FlowRun]) -> list[dict[str, Any]]:
        """The parameters of a ranking's missed runs, oldest first, whether Prefect planned them or not."""
        runs = [(_due_of(run, spec), run.parameters) for run in late]
        if self._served.next_due(client):
            since = client.read_deployment(self._served.deployment).created or datetime.now(UTC)
            runs += [(due, {}) for due in missed_times(spec, since, [due for due, _ in runs])]
        runs.sort(key=lambda run: run[0])
        for due, _ in runs:
            _LOG.info("Catching up %s, which fell due at %s", spec.name, f"{due:%Y-%m-%d %H:%M}")
        return [parameters | {"due": due.isoformat()} for due, parameters in runs]

    def advance(self, client: SyncPrefectClient) -> None:
        """Start the next run, if the one before has ended."""
        if self._waiting and not self._is_busy(client):
            run = client.create_flow_run_from_deployment(self._served.deployment, parameters=self._waiting[0])
            self._running = run.id
            self._waiting.popleft()

    def _is_busy(self, client: SyncPrefectClient) -> bool:
        try:
            state = client.read_flow_run(self._running).state if self._running else None
        except ObjectNotFound:
            return False
        return bool(state and not state.is_final())


def end_unfinished(client: SyncPrefectClient, served: Sequence[Served], state: State[Any]) -> None:
    """Give this state to the runs that are recorded as in progress, when no process is running them."""
    deployments = [deployment for each in served for deployment in each.all]
    for run in _runs(client, deployments, ["PENDING", "RUNNING", "CANCELLING"]):
        client.set_flow_run_state(run.id, state, force=True)


def _due_of(run: FlowRun, spec: Spec) -> datetime:
    """When a late run fell due: by its parameter `due`, or else when Prefect planned it."""
    planned = run.expected_start_time or datetime.now(UTC)
    try:
        return due_time(run.parameters.get("due") or planned.isoformat(), spec.zone)
    except SpecError:
        return due_time(planned.isoformat(), spec.zone)


def _runs(
    client: SyncPrefectClient, deployments: list[UUID], states: list[str], **more: Any
) -> list[FlowRun]:
    wanted = {"deployment_id": {"any_": deployments}, "state": {"type": {"any_": states}}, **more}
    return client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(wanted))
