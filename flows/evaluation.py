"""The evaluation's steps and their order, for every flow, `--direct` and the Python API alike."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from eigenrank.messages.errors import InputError
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.publication import Memory
from eigenrank.schemas.runs import Run
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks import compare, orient, pool, score, screen, validate
from eigenrank.tasks.baseline import baseline_periods, key_in
from eigenrank.tasks.runtime.cluster import cluster, on_cluster, start_all
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.runtime.step import as_task, handing_over
from eigenrank.tasks.stages import Ingested, Panel, Screened


def rank_panel(
    panel: Panel, spec: Spec, source: Ingested | None = None, baseline: Baseline | None = None
) -> Run:
    screened = screen(panel, spec, source)
    oriented = orient(screened, spec, baseline)
    scored = score(oriented, spec)
    return compare(scored, spec)


@as_task("evaluate")
def evaluate_period(
    source: Ingested, period: str, spec: Spec, baseline: Baseline | None, last: str | None
) -> Run:
    """`last` is the fingerprint that lets the period be skipped. None means that no fingerprint is wanted."""
    report_progress(f"Evaluating {period or source.origin}")
    with handing_over():
        panel = validate(source, period, spec)
        fingerprint = None if last is None else panel.fingerprint(spec, baseline)
        if last and fingerprint == last:
            return Run(period, skipped=True)
        return replace(rank_panel(panel, spec, source, baseline), fingerprint=fingerprint)


def evaluate_periods(source: Ingested, spec: Spec, memory: Memory | None = None) -> list[Run]:
    """Bad input gives a failed run, so that it does not stop the other periods."""
    keys = {period: key_in(period, spec) for period in source.periods}
    stored = memory.baselines if memory else {}
    baselines = {
        key: stored.get(key) or _fit_baseline(source, key, spec) for key in set(keys.values()) if key
    }
    calls = [
        {
            "period": period,
            "spec": spec,
            "baseline": baselines.get(key or ""),
            "last": memory and memory.fingerprints.get(period, ""),
        }
        for period, key in keys.items()
    ]
    with cluster(spec.dask):
        # Whichever there are more of go to the cluster: periods here, or groups in `compare`.
        if on_cluster() and len(calls) >= source.group_count(spec):
            pending = start_all(
                evaluate_period,
                (
                    {"source": source.around(period, spec), **call}
                    for period, call in zip(keys, calls, strict=True)
                ),
            )
        else:
            pending = [partial(evaluate_period, source, **call) for call in calls]  # type: ignore[arg-type]
        return [_or_failed(period, result) for period, result in zip(keys, pending, strict=True)]


def _or_failed(period: str, result: Callable[[], Run]) -> Run:
    try:
        return result()
    except InputError as error:
        return Run.failed(period, error)


def _fit_baseline(source: Ingested, key: str, spec: Spec) -> Baseline:
    """A pool does without its bad periods. They fail on their own account."""
    screened: list[Screened] = []
    errors: list[InputError] = []
    periods: Sequence[str] = baseline_periods(source, key, spec) or source.periods
    for period in periods:
        try:
            screened.append(screen(validate(source, period, spec), spec, source))
        except InputError as error:
            errors.append(error)
    if not screened:
        raise InputError(f"The baseline cannot be fitted.\n{errors[0]}")
    return pool(screened, key)
