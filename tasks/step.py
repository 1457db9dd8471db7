"""A Prefect task that checks its contracts, and is a plain function outside a flow run."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, runtime_checkable

from prefect import Task, get_run_logger
from prefect.cache_policies import NO_CACHE
from prefect.context import FlowRunContext

from eigenrank.methods.arrays import one_blas_thread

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


def step(function: Callable[P, R]) -> Step[P, R]:
    @wraps(function)
    @one_blas_thread
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        _check([*args, *kwargs.values()])
        result = function(*args, **kwargs)
        _check(result)
        return result

    def name_run(parameters: dict[str, Any]) -> str:
        period = parameters.get("period") or getattr(next(iter(parameters.values()), None), "period", "")
        return f"{function.__name__} {period if isinstance(period, str) else ''}".strip()

    run_name: Any = name_run
    # Caching would hash every frame, and persisting would copy users' data into Prefect's storage.
    return Step(checked, task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False)


def _check(value: object) -> None:
    if isinstance(value, Contracted):
        value.check()
    elif isinstance(value, list | tuple):
        for item in value:
            _check(item)


def in_flow_run() -> bool:
    return FlowRunContext.get() is not None


def report_progress(message: str) -> None:
    """Tell the `eigenrank` logger, which the command line shows, and the flow run's log."""
    logging.getLogger("eigenrank").info("%s", message)
    if in_flow_run():
        get_run_logger().info("%s", message)
