"""Run periods or groups on a Dask cluster, if the spec names one, and one by one if not."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from inspect import signature
from typing import Any

from eigenrank.messages.errors import EigenrankError
from eigenrank.spec.settings import Dask
from eigenrank.tasks.runtime.flow_run import in_flow_run, report_progress
from eigenrank.tasks.runtime.step import Step

_RUNNER: ContextVar[Any] = ContextVar("dask_task_runner", default=None)


@contextmanager
def cluster(dask: Dask | None) -> Iterator[None]:
    """Connect to the spec's Dask cluster for the length of the block. Without one, it does nothing."""
    if not dask:
        yield
        return
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise EigenrankError(
            "The spec asks for Dask, which is not installed. "
            "Install eigenrank with its dask extra, or remove dask."
        ) from None
    local = {
        "n_workers": dask.workers,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        # None would still take port 8787.
        "dashboard_address": "127.0.0.1:0",
    }
    options: Any = {"cluster_kwargs": local} if dask.address == "local" else {"address": dask.address}
    report_progress(f"Connecting to Dask: {dask.address}")
    with DaskTaskRunner(**options) as runner:
        try:
            runner.client.wait_for_workers(1, timeout=120)
        except (OSError, ValueError) as error:
            raise EigenrankError(
                f"Dask at {dask.address} cannot be used. Start it, or correct dask.\n{error}"
            ) from None
        token = _RUNNER.set(runner)
        try:
            yield
        finally:
            _RUNNER.reset(token)


def on_cluster() -> bool:
    """Whether work can be sent to a cluster. On a Dask worker it cannot, so no work is sent on twice."""
    return _RUNNER.get() is not None


def start_all[R](step: Step[..., R], calls: Iterable[Sequence[object]]) -> list[Callable[[], R]]:
    """Send the step to the cluster with each list of arguments.

    Calling what is returned waits for that result, or raises its error.
    """
    runner = _RUNNER.get()
    if in_flow_run():
        return [runner.submit(step, signature(step.fn).bind(*call).arguments).result for call in calls]
    return [runner.client.submit(partial(step.fn, *call), pure=False).result for call in calls]
