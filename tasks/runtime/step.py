"""A Prefect task that checks its contracts, and is a plain function outside a flow run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, runtime_checkable
from weakref import WeakValueDictionary

from prefect import Task
from prefect.cache_policies import NO_CACHE

from eigenrank.messages.errors import NotReadyError, WarehouseHeldError
from eigenrank.methods.arrays import one_blas_thread
from eigenrank.spec.schedule import Schedule
from eigenrank.tasks.runtime.flow_run import in_flow_run, tell_operator

P = ParamSpec("P")
R = TypeVar("R")

# What has passed its contract since `handing_over` began, by id.
_PASSED: ContextVar[WeakValueDictionary[int, "Contracted"] | None] = ContextVar("passed", default=None)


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


def with_retries(task: Step[P, R], schedule: Schedule | None) -> Step[P, R]:
    """The task, retried as the schedule says if it meets something that waiting may cure."""

    def may_pass(_task: object, _run: object, state: Any) -> bool:
        if curable := isinstance(state.data, NotReadyError | WarehouseHeldError):
            tell_operator(f"Waiting, to try again: {state.data}")
        return curable

    if not schedule:
        return task
    delay = schedule.retry_delay.total_seconds()
    return task.with_options(retries=schedule.retries, retry_delay_seconds=delay, retry_condition_fn=may_pass)


@contextmanager
def handing_over() -> Iterator[None]:
    """Within this only tasks touch the data, so one's checked output is the next one's checked input."""
    token = _PASSED.set(_PASSED.get() or WeakValueDictionary())
    try:
        yield
    finally:
        _PASSED.reset(token)


def _check(value: object) -> None:
    if isinstance(value, list | tuple):
        for item in value:
            _check(item)
    elif isinstance(value, Contracted):
        passed = _PASSED.get()
        if passed is None:
            value.check()
        elif id(value) not in passed:
            value.check()
            passed[id(value)] = value
