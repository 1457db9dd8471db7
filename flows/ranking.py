"""The flows that rank and publish: on request, over a range of periods, and on a schedule."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from prefect import flow

from eigenrank.flows.evaluation import evaluate_periods
from eigenrank.flows.forms import OptionalText
from eigenrank.messages.errors import InputError, OutdatedSkipError, SpecError
from eigenrank.schemas.contract import checked_once
from eigenrank.schemas.runs import Run
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import baseline_key
from eigenrank.spec.periods import period_label
from eigenrank.spec.schedule import Schedule, due_time
from eigenrank.tasks import (
    announce,
    await_period,
    ingest,
    ingest_range,
    notify,
    publish,
    recall,
    report,
    scorecards,
)
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.ingestion.await_period import UNSCHEDULED
from eigenrank.tasks.publication import Publication, complete, despite_problems
from eigenrank.tasks.runtime.clones import load_for_run
from eigenrank.tasks.runtime.flow_run import name_flow_run, scheduled_time, tell_failure
from eigenrank.tasks.runtime.step import with_retries
from eigenrank.tasks.unattended import unattended


@dataclass(frozen=True, kw_only=True)
class _Choices:
    """The options in which the three flows differ. `is_whole` means that every period is evaluated."""

    skip_unchanged: bool = False
    refit_baseline: bool = False
    keep_baseline: bool = False
    replace: bool = False
    is_whole: bool = False
    waiting: Schedule | None = None

    def __post_init__(self) -> None:
        if self.refit_baseline and self.keep_baseline:
            raise SpecError("The baseline cannot be both fitted again and kept. Choose one.")


@flow(name="evaluate", persist_result=False, on_failure=[tell_failure])
@unattended
def evaluate(
    spec: str,
    periods: Sequence[str] | None = None,
    refit_baseline: bool = False,
    replace: bool = False,
    keep_baseline: bool = False,
) -> Publication:
    """Rank the entities of a source and publish the results.

    Args:
        spec: The absolute path of the spec file.
        periods: Periods such as 2024 or 2024-Q1. Leave empty for every finished period in the source.
        refit_baseline: Fit the baseline again from today's source, in place of the stored one.
        replace: Take the place of a different spec that has the same name.
        keep_baseline: Keep the stored baseline, although a period that it was fitted on has been corrected.
    """
    settings = load_for_run(spec, Spec)
    choices = _Choices(
        refit_baseline=refit_baseline, keep_baseline=keep_baseline, replace=replace, is_whole=not periods
    )
    return _rank(partial(ingest, settings, periods), settings, periods or (), choices)


@flow(name="backfill", persist_result=False, on_failure=[tell_failure])
@unattended
def backfill(
    spec: str,
    first_period: str,
    last_period: str,
    force: bool = False,
    refit_baseline: bool = False,
    replace: bool = False,
    keep_baseline: bool = False,
) -> Publication:
    """Evaluate a range of periods again, after their data or the spec was corrected.

    Args:
        spec: The absolute path of the spec file.
        first_period: The first period of the range, such as 2024, 2024-Q1 or 2024-03.
        last_period: The last period of the range, which is included.
        force: Also evaluate periods whose inputs, spec and baseline have not changed.
        refit_baseline: Fit the baseline again from today's source, in place of the stored one.
        replace: Take the place of a different spec that has the same name.
        keep_baseline: Keep the stored baseline, although a period that it was fitted on has been corrected.
    """
    settings = load_for_run(spec, Spec)
    read = partial(ingest_range, settings, first_period, last_period)
    choices = _Choices(
        skip_unchanged=not force, refit_baseline=refit_baseline, keep_baseline=keep_baseline, replace=replace
    )
    return _rank(read, settings, {first_period, last_period}, choices)


@flow(name="scheduled", persist_result=False, on_failure=[tell_failure])
@unattended
def scheduled(
    spec: str, frequency: Literal["year", "half", "quarter", "month"] | None = None, due: OptionalText = ""
) -> Publication:
    """Evaluate the last period that had closed at the run's scheduled time, waiting for late data.

    Args:
        spec: The absolute path of the spec file.
        frequency: The length of a period, for a source that has no period column.
        due: To make up for a missed run, when it fell due, such as 2026-04-11. Usually empty.
    """
    settings = load_for_run(spec, Spec)
    waiting = settings.schedule or UNSCHEDULED
    moment = due_time(due, settings.zone) if due else scheduled_time()
    read = partial(with_retries(await_period, waiting), settings, moment, frequency)
    return _rank(read, settings, (), _Choices(skip_unchanged=True, waiting=waiting))


@checked_once()
def _rank(read: Callable[[], Ingested], spec: Spec, named: Collection[str], choices: _Choices) -> Publication:
    """What the three flows share: read, evaluate, publish, report, notify and announce."""
    labels = sorted({period_label(str(period)) for period in named})
    name_flow_run(spec.name, labels)
    try:
        runs, in_source = _evaluate(read(), spec, choices)
    except InputError as error:
        runs, in_source = [Run.failed(labels[0] if len(labels) == 1 else error.period, error)], []
    store = partial(with_retries(publish, choices.waiting), replace=choices.replace, in_source=in_source)
    # Only a period that is asked for alone comes back from being withdrawn.
    restore = len(labels) == len(runs) == 1
    try:
        publication = despite_problems(partial(store, runs, spec, restore=restore))
    except OutdatedSkipError:
        return _rank(read, spec, named, replace(choices, skip_unchanged=False))
    publication = despite_problems(partial(report, publication, spec, every_period=bool(labels)))
    if spec.scorecards:
        publication = despite_problems(partial(scorecards, publication, spec))
    if spec.notify:
        publication = notify(publication, spec)
    announce(publication, spec)
    return complete(publication)


def _evaluate(source: Ingested, spec: Spec, choices: _Choices) -> tuple[list[Run], list[str]]:
    """Evaluate the source. Returns the runs, and the source's periods if all of them were asked for.

    It is a function of its own so that the source is freed before publishing.
    """
    name_flow_run(spec.name, source.periods)
    keys = {baseline_key(spec, period) for period in source.periods if not choices.refit_baseline}
    memory = with_retries(recall, choices.waiting)(spec, keys, choices.skip_unchanged)
    in_source = list(source.positions) if choices.is_whole and spec.period else []
    return evaluate_periods(source, spec, memory, choices.keep_baseline), in_source
