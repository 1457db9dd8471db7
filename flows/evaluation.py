"""The evaluation's steps and their order, for every flow, `--direct` and the Python API alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.contract import checked_once
from eigenrank.schemas.runs import Run
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import baseline_key
from eigenrank.tasks import (
    check_baseline,
    compare,
    fit_baseline,
    ingest,
    orient,
    pool,
    recall,
    score,
    screen,
    tabulate,
    validate,
)
from eigenrank.tasks.baseline import baseline_periods
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.questions.entries import look_across_periods
from eigenrank.tasks.runtime.cluster import cluster, on_cluster, start_all
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.runtime.step import Step
from eigenrank.tasks.stages import FittedBaseline, Memory, Screened


def rank_screened(screened: Screened, spec: Spec, baseline: FittedBaseline | Baseline | None) -> Run:
    oriented = orient(screened, spec, baseline)
    scored = score(oriented, spec)
    compared = compare(scored, spec)
    return tabulate(compared, spec)


@partial(Step, name="evaluate")
def evaluate_period(
    source: Ingested,
    period: str,
    spec: Spec,
    baseline: FittedBaseline | None,
    memory: Memory | None,
    keep_baseline: bool,
) -> Run:
    """Rank one period, or skip it if `memory` has the same fingerprint for it.

    Without a `memory`, no fingerprint is worked out.
    """
    report_progress(f"Evaluating {period or source.origin}")
    with checked_once():
        panel, fingerprint = validate(source, period, spec), None
        if memory:
            fingerprint = panel.fingerprint(spec, baseline.baseline.id if baseline else None)
            if fingerprint == memory.fingerprints.get(period):
                return Run(period, fingerprint=fingerprint, skipped=True)
        screened = screen(panel, spec)
        if memory and baseline:
            screened = check_baseline(screened, spec, baseline.baseline, memory.kept_baselines, keep_baseline)
        return replace(rank_screened(screened, spec, baseline), fingerprint=fingerprint)


def evaluate_periods(
    source: Ingested, spec: Spec, memory: Memory | None = None, keep_baseline: bool = False
) -> list[Run]:
    """A run for each of the source's chosen periods.

    Bad input gives a failed run, so that it does not stop the other periods.
    """
    baselines = fit_baselines(source, spec, memory.baselines if memory else {})
    # Each period is handed its own baseline, and needs no other.
    published = memory and replace(memory, baselines={})
    with cluster(spec.dask):
        # Periods go to the cluster here, unless there are more groups, which `compare` then sends.
        if on_cluster() and len(baselines) >= source.group_count(spec):
            look_across_periods(source, spec)
            calls = (
                (source.around(period, spec), period, spec, each, published, keep_baseline)
                for period, each in baselines.items()
            )
            pending = start_all(evaluate_period, calls)
        else:
            pending = [
                partial(evaluate_period, source, period, spec, each, published, keep_baseline)
                for period, each in baselines.items()
            ]
        runs = list(map(_or_failed, baselines, pending, strict=True))
    return [
        replace(run, read_at=source.read_at, is_absent=run.period not in source.positions) for run in runs
    ]


@checked_once()
def evaluate_unpublished(
    spec: Spec, periods: Sequence[str] | None, frame: pd.DataFrame | None, keep_baseline: bool = False
) -> list[Run]:
    """Do everything that a run does except publish.

    The stored baseline is used only with the spec's own source, not with a `frame`.
    """
    try:
        source = ingest(spec, periods, frame)
        keys = {baseline_key(spec, period) for period in source.periods}
        memory = recall(spec, keys) if frame is None and spec.name and spec.baseline != "each" else None
        return evaluate_periods(source, spec, memory, keep_baseline)
    except InputError as error:
        return [Run.failed("", error)]


def fit_baselines(
    source: Ingested, spec: Spec, stored: Mapping[str, Baseline]
) -> dict[str, FittedBaseline | None]:
    """Each period's baseline, if it has one: the stored one, or else one gathered from the source."""
    keys = {period: baseline_key(spec, period) for period in source.periods}
    fitted = {
        key: fit_baseline(stored.get(key) or _gather(source, key, spec), spec)
        for key in dict.fromkeys(keys.values())
        if key
    }
    return {period: fitted.get(key) for period, key in keys.items()}


def _or_failed(period: str, result: Callable[[], Run]) -> Run:
    try:
        return result()
    except InputError as error:
        return Run.failed(period, error)


def _gather(source: Ingested, key: str, spec: Spec) -> Baseline:
    """Screen the baseline's periods and pool them.

    A period with bad input is left out of the pool. Its error is reported by its own run.
    """
    screened, errors = [], {}
    # An exclusion for one period must change no other, so the baseline is of everyone.
    if any(each.exclude for each in spec.adjustments):
        spec = spec.model_copy(update={"adjustments": ()})
    for period in baseline_periods(source, key, spec) or source.periods:
        try:
            screened.append(screen(validate(source, period, spec), spec))
        except InputError as error:
            errors[period] = error
    if not screened:
        failure = InputError(f"The baseline cannot be fitted.\n{next(iter(errors.values()))}")
        failure.questions = tuple(question for error in errors.values() for question in error.questions)
        raise failure
    return pool(screened, left_out=list(errors))
