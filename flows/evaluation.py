"""The evaluation: its steps and their order, for a flow run, `--direct` and the Python API alike."""

from collections.abc import Sequence

from prefect import flow

from eigenrank.schemas.errors import InputError
from eigenrank.schemas.periods import period_label
from eigenrank.schemas.runs import PeriodsFailedError, Run
from eigenrank.schemas.spec import Spec
from eigenrank.tasks import compare, ingest, orient, publish, score, screen, validate
from eigenrank.tasks.spec_file import load_publishable_spec
from eigenrank.tasks.stages import Ingested
from eigenrank.tasks.step import report_progress


def evaluate_period(source: Ingested, period: str, spec: Spec) -> Run:
    """Bad input gives a failed run, so that it does not stop the other periods."""
    report_progress(f"Evaluating {period or source.origin}")
    try:
        panel = validate(source, period, spec)
        screened = screen(panel, spec, source)
        oriented = orient(screened, spec)
        scored = score(oriented, spec)
        return compare(scored, spec)
    except InputError as error:
        return Run.failed(period, error)


@flow(name="evaluate", persist_result=False)
def evaluate(spec: str, periods: Sequence[str] | None = None) -> list[Run]:
    """Rank the entities of a source and publish the results.

    Args:
        spec: The absolute path of the spec file.
        periods: Periods such as 2024 or 2024-Q1. Leave empty for every period in the source.
    """
    settings = load_publishable_spec(spec)
    try:
        source = ingest(settings, periods)
        runs = [evaluate_period(source, period, settings) for period in source.periods]
    except InputError as error:
        runs = [Run.failed(period_label(period), error) for period in periods or [""]]
    publish(runs, settings)
    if any(run.error for run in runs):
        raise PeriodsFailedError(runs)
    return runs
