"""Read from and write to the Prefect flow run that a task is in. These also work outside a flow run."""

import logging
import re
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from prefect import get_run_logger
from prefect.context import FlowRunContext
from prefect.events import emit_event
from prefect.runtime import flow_run

from eigenrank.messages.words import printable
from eigenrank.spec.job import Job
from eigenrank.tasks.runtime.served import is_served


def in_flow_run() -> bool:
    return FlowRunContext.get() is not None


def flow_run_id() -> str | None:
    return str(flow_run.id) if in_flow_run() else None


def scheduled_time() -> datetime:
    if not in_flow_run():
        return datetime.now(UTC)
    # Prefect gives a subclass of datetime whose arithmetic depends on the version of Python.
    return datetime.fromtimestamp(flow_run.scheduled_start_time.timestamp(), UTC)


def name_flow_run(job: str, ends: Sequence[str] = ()) -> None:
    """Name the flow run after its job and periods, since a name such as brave-otter says neither."""
    if context := FlowRunContext.get():
        span = " to ".join(dict.fromkeys((*ends[:1], *ends[-1:])))
        context.client.set_flow_run_name(flow_run.id, f"{job} {span}".strip())


def emit(event: str, spec: Job, facts: dict[str, Any]) -> None:
    """Tell Prefect's automations of an event of this spec."""
    resource = {
        "prefect.resource.id": f"eigenrank.{spec.kind}.{spec.name}",
        "prefect.resource.name": spec.name,
    }
    emit_event(event, resource, payload=facts)


def log(message: str, level: int = logging.INFO) -> None:
    if in_flow_run():
        get_run_logger().log(level, "%s", message)


def report_progress(message: str) -> None:
    """Log a message to the `eigenrank` logger, which the command line shows, and to the flow run's log."""
    logging.getLogger("eigenrank").info("%s", message)
    log(message)


def tell_operator(message: str) -> None:
    """Print a message with the time in the terminal of `eigenrank serve`, if that started this run."""
    if is_served():
        lines = "\n    ".join(map(printable, message.split("\n")))
        print(f"{datetime.now():%Y-%m-%d %H:%M:%S} {lines}", file=sys.stderr, flush=True)


def tell_failure(flow: Any, run: Any, state: Any) -> None:
    """A flow's failure hook, which tells the operator the error without Prefect's words before it."""
    error = re.sub(r"^.*?\w+Error: ", "", state.message or "")
    tell_operator(f"{run.parameters['spec']}: the {flow.name} run failed. {error}")
