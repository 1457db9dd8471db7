"""Rank one period under two specs, without publishing either."""

import pandas as pd

from eigenrank.flows.evaluation import evaluate_unpublished
from eigenrank.messages.errors import InputError
from eigenrank.reports.difference import Difference
from eigenrank.schemas.runs import Run
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import SpecLike
from eigenrank.tasks import ingest, load_spec


def diff(*arguments: pd.DataFrame | SpecLike, period: str | int | None = None) -> Difference:
    """Compare two specs: as `diff(frame, spec, other)`, or as `diff(spec, other)` on their own sources.

    Args:
        period: By default, the latest that a run of the first spec would publish.
    Returns:
        Every entity's rank and grade under both, and the choices that differ.
    Raises:
        SpecError: A spec is not valid.
        InputError: A spec cannot rank that period.
    """
    frame = arguments[0] if arguments and isinstance(arguments[0], pd.DataFrame) else None
    specs = [load_spec(each) for each in arguments if not isinstance(each, pd.DataFrame)]
    if len(specs) != 2:
        raise TypeError("diff needs two specs, as in diff(frame, spec, other) or diff(spec, other).")
    spec, other = specs
    if period is None and spec.period:
        period = ingest(spec, None, frame).periods[-1]
    label = None if period is None else str(period)
    return Difference.of(_run(spec, label, frame), _run(other, label, frame), spec, other)


def _run(spec: Spec, period: str | None, frame: pd.DataFrame | None) -> Run:
    """The spec's unpublished run of a period. It raises the run's error, if it has one."""
    run = evaluate_unpublished(spec, [period] if period else None, frame, keep_baseline=True)[-1]
    if run.error:
        error = InputError(f"{spec.file.name}: {run.error}" if spec.file else run.error)
        error.questions = run.questions
        raise error
    return run
