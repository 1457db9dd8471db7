"""A Prefect task that checks its contracts, and is a plain function outside a flow run."""

import logging
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, runtime_checkable

from prefect import Task, get_run_logger
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext
from prefect.runtime import flow_run

from eigenrank.methods.arrays import one_blas_thread
from eigenrank.schemas.errors import NotReadyError, WarehouseHeldError
from eigenrank.schemas.schedule import Schedule

P = ParamSpec("P")
R = TypeVar("R")


@runtime_checkable
class Contracted(Protocol):
    def check(self) -> None:
        """Raise a pandera error unless every frame meets its contract."""


class Step(Task[P, R]):
    """Called outside a flow run, a plain Prefect task would start a server."""

    if TYPE_CHECKING:

        def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...  # type: ignore[override]

    else:

        def __call__(self, *args: Any, **kwargs: Any) -> Any:
            return super().__call__(*args, **kwargs) if in_flow_run() else self.fn(*args, **kwargs)

    def with_options(self, **options: Any) -> "Step[P, R]":
        task = super().with_options(**options)
        task.__class__ = Step
        return task  # type: ignore[return-value]


def as_task(name: str) -> Callable[[Callable[P, R]], Step[P, R]]:
    """Make a task whose runs are named after their period. It checks nothing itself."""

    def name_run(parameters: dict[str, Any]) -> str:
        period = parameters.get("period") or getattr(next(iter(parameters.values()), None), "period", "")
        return f"{name} {period if isinstance(period, str) else ''}".strip()

    run_name: Any = name_run
    # Caching would hash every frame, and persisting would copy users' data into Prefect's storage.
    return lambda function: Step(
        function, task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False
    )


def step(function: Callable[P, R]) -> Step[P, R]:
    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        with one_blas_thread():
            _check([*args, *kwargs.values()])
            result = function(*args, **kwargs)
            _check(result)
        return result

    return as_task(function.__name__)(checked)


def patient(task: Step[P, R], schedule: Schedule | None) -> Step[P, R]:
    """The task, retried as the schedule says if it meets something that waiting may cure."""

    def may_pass(_task: object, _run: object, state: Any) -> bool:
        return isinstance(state.data, NotReadyError | WarehouseHeldError)

    if not schedule:
        return task
    delay = schedule.retry_delay.total_seconds()
    return task.with_options(retries=schedule.retries, retry_delay_seconds=delay, retry_condition_fn=may_pass)


def _check(value: object) -> None:
    if isinstance(value, Contracted):
        value.check()
    elif isinstance(value, list | tuple):
        for item in value:
            _check(item)


def in_flow_run() -> bool:
    return FlowRunContext.get() is not None


def flow_run_id() -> str | None:
    return str(flow_run.id) if in_flow_run() else None


def scheduled_time() -> datetime:
    when: datetime = flow_run.scheduled_start_time if in_flow_run() else datetime.now(UTC)
    return when


def name_flow_run(job: str, periods: Sequence[str]) -> None:
    """Prefect's own names, such as brave-otter, do not say which periods a run was for."""
    if context := FlowRunContext.get():
        span = " to ".join(dict.fromkeys((periods[0], periods[-1])))
        context.client.set_flow_run_name(flow_run.id, f"{job} {span}".strip())


def log(message: str) -> None:
    if in_flow_run():
        get_run_logger().info("%s", message)


def report_progress(message: str) -> None:
    """Tell the `eigenrank` logger, which the command line shows, and the flow run's log."""
    logging.getLogger("eigenrank").info("%s", message)
    log(message)
