"""What a task can learn of the Prefect flow run that it is in, and tell it. Outside one, these do little."""

import logging
import os
import re
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from coolname.data import config
from prefect import get_run_logger
from prefect.context import FlowRunContext
from prefect.runtime import flow_run

from eigenrank.messages.words import printable

# `serve` sets these in the environment of its flow runs.
SERVED = "EIGENRANK_SERVED"
SERVES_REPORTS = "EIGENRANK_SERVES_REPORTS"
_FORM_ADJECTIVES = (
    "Awesome Ergonomic Fantastic Generic Gorgeous Handcrafted Handmade Incredible Intelligent Licensed "
    "Practical Refined Rustic Sleek Small Tasty Unbranded"
)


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
    """Prefect's own names, such as brave-otter, do not say what a run was for. One that was typed is kept."""
    if (context := FlowRunContext.get()) and context.flow_run and _is_made_up(context.flow_run.name):
        span = " to ".join(dict.fromkeys((*ends[:1], *ends[-1:])))
        context.client.set_flow_run_name(flow_run.id, f"{job} {span}".strip())


def _is_made_up(name: str) -> bool:
    """By the server, as brave-otter, or by the UI's form, as Rustic-Guppy."""
    lists: Any = config
    animals = (
        word for key, each in lists.items() if key.startswith("animal") for word in each.get("words", ())
    )
    first, _, second = name.partition("-")
    return (first.islower() and second in animals) or (first in _FORM_ADJECTIVES.split() and second.istitle())


def log(message: str, level: int = logging.INFO) -> None:
    if in_flow_run():
        get_run_logger().log(level, "%s", message)


def report_progress(message: str) -> None:
    """Tell the `eigenrank` logger, which the command line shows, and the flow run's log."""
    logging.getLogger("eigenrank").info("%s", message)
    log(message)


def tell_operator(message: str) -> None:
    """Under `eigenrank serve`, one line in its terminal."""
    if os.environ.get(SERVED):
        print(printable(f"{datetime.now():%Y-%m-%d %H:%M:%S} {message}"), file=sys.stderr, flush=True)


def tell_failure(flow: Any, run: Any, state: Any) -> None:
    """A flow's hook. Prefect puts words of its own before the error's."""
    error = re.sub(r"^.*?\w+Error: ", "", state.message or "")
    tell_operator(f"{run.parameters['spec']}: the {flow.name} run failed. {error}")
