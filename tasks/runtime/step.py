"""A step: a Prefect task that checks its input and output, and is a plain function outside a flow run."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from inspect import signature
from types import UnionType
from typing import Any, cast, get_args

from prefect import Task
from prefect.cache_policies import NO_CACHE

from eigenrank.messages.errors import NotReadyError, WarehouseHeldError
from eigenrank.methods.arrays import one_blas_thread
from eigenrank.schemas.contract import checked_once
from eigenrank.spec.job import Job
from eigenrank.spec.schedule import Schedule
from eigenrank.tasks.runtime.flow_run import in_flow_run, tell_operator


class Step[**P, R](Task[P, R]):
    """A task that starts no server when it is called outside a flow run."""

    def __init__(self, fn: Callable[P, R], **options: Any) -> None:
        # Caching would hash every frame, and persisting would copy users' data into Prefect's storage.
        defaults: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False}
        super().__init__(fn, **{"task_run_name": self._run_name, **defaults, **options})
        self.options = options

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:  # type: ignore[override]
        call: Any = super().__call__ if in_flow_run() else self.fn
        return cast(R, call(*args, **kwargs))

    def with_options(self, **options: Any) -> Step[P, R]:
        """A copy of the step with other options. Prefect's own method would return a plain Task."""
        hooks = {"on_completion": [*self.on_completion_hooks], "on_failure": [*self.on_failure_hooks]}
        return Step(
            self.fn, **{**self.options, **{key: each for key, each in hooks.items() if each}, **options}
        )

    def _run_name(self, parameters: dict[str, Any]) -> str:
        period = parameters.get("period") or getattr(next(iter(parameters.values()), None), "period", "")
        return f"{self.name} {period if isinstance(period, str) else ''}".strip()


def step[**P, R](function: Callable[P, R]) -> Step[P, R]:
    """Turn a function into a step. Each argument and result that has a `check(spec)` method is checked."""
    declared = signature(function)

    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        given = declared.bind(*args, **kwargs).arguments
        for name, value in given.items():
            _check_type(f"{function.__name__}: {name}", value, declared.parameters[name].annotation)
        with one_blas_thread(), checked_once():
            _check(list(given.values()), given.get("spec"))
            result = function(*args, **kwargs)
            _check(result, given.get("spec"))
        return result

    return Step(checked)


def with_retries[**P, R](task: Step[P, R], schedule: Schedule | None) -> Step[P, R]:
    """The task, retried as the schedule says if it meets something that waiting may cure."""

    def may_pass(_task: object, _run: object, state: Any) -> bool:
        if curable := isinstance(state.data, NotReadyError | WarehouseHeldError):
            tell_operator(f"Waiting, to try again: {state.data}")
        return curable

    if not schedule:
        return task
    delay = schedule.retry_delay.total_seconds()
    return task.with_options(retries=schedule.retries, retry_delay_seconds=delay, retry_condition_fn=may_pass)


def _check_type(place: str, value: object, declared: Any) -> None:
    """Raise TypeError if a parameter that takes a spec or a step's result is given anything else."""
    kinds = get_args(declared) if isinstance(declared, UnionType) else (declared,)
    is_ours = any(is_dataclass(kind) or hasattr(kind, "as_stored") for kind in kinds)
    if is_ours and not isinstance(value, kinds):
        raise TypeError(
            f"{place} must be a {kinds[0].__name__}, not a {type(value).__name__}. Pass the result of "
            "load_spec or of the step before. For a DataFrame, use eigenrank.screen, .orient or .score."
        )


def _check(value: Any, spec: Job | None) -> None:
    if isinstance(value, list | tuple):
        for item in value:
            _check(item, spec)
    elif is_dataclass(value) and hasattr(value, "check"):
        value.check(spec)
