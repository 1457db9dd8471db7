"""Evaluate a DataFrame in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from eigenrank.flows.evaluation import evaluate_period
from eigenrank.schemas.errors import InputError
from eigenrank.schemas.runs import PeriodsFailedError, Run, describe_runs
from eigenrank.schemas.spec import Spec
from eigenrank.schemas.table import stack
from eigenrank.schemas.text import repeated
from eigenrank.schemas.views import RESULT_VIEWS
from eigenrank.tasks import ingest, load_spec
from eigenrank.tasks.spec_file import SpecLike


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """The results, as frames named and shaped like the warehouse's views."""

    ranking: pd.DataFrame
    weights: pd.DataFrame
    components: pd.DataFrame
    loadings: pd.DataFrame
    contributions: pd.DataFrame
    comparison: pd.DataFrame
    verdicts: pd.DataFrame
    findings: pd.DataFrame
    checks: pd.DataFrame

    def __repr__(self) -> str:
        sizes = ", ".join(f"{field.name}: {len(getattr(self, field.name)):,} rows" for field in fields(self))
        return f"Evaluation({sizes})"


class IncompleteEvaluationError(InputError):
    """Some periods had bad input. `evaluation` holds the results of the others."""

    evaluation: Evaluation


def evaluate(frame: pd.DataFrame, spec: SpecLike, periods: Sequence[str] | str | None = None) -> Evaluation:
    """Rank the entities in `frame` by the tasks of a flow run. Starts no server and writes nothing.

    `spec` is a mapping or the path of a YAML file; it needs no `name` or `source`.
    """
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"evaluate(frame, spec) takes a pandas DataFrame first, not {type(frame).__name__}.")
    settings = load_spec(spec)
    source = ingest(settings, [periods] if isinstance(periods, str | int) else periods, frame)
    runs = [evaluate_period(source, period, settings) for period in source.periods]
    good = [run for run in runs if not run.error]
    if len(good) == len(runs):
        return as_views(good, settings)
    message = str(PeriodsFailedError(runs))
    if not good:
        raise InputError(message)
    error = IncompleteEvaluationError(
        f"{message}\n\nThe other periods' results are in this error's .evaluation."
    )
    error.evaluation = as_views(good, settings)
    raise error


def as_views(runs: Sequence[Run], spec: Spec) -> Evaluation:
    """Successful runs, oldest period first, as the views would show them."""
    records, views = describe_runs(runs, spec), {}
    for name in (field.name for field in fields(Evaluation)):
        tables = [run.tables[name] for run in runs]
        sizes = [len(table) for table in tables]
        columns: dict[str, object] = {**stack(tables)}
        for key in ("evaluation", "period", "run_id"):
            columns[key] = repeated(records[key].tolist(), sizes)
        if name == "ranking":
            columns |= _across_periods(tables, records)
        views[name] = RESULT_VIEWS[name].frame(**columns)
    return Evaluation(**views)


def _across_periods(rankings: list[pd.DataFrame], records: pd.DataFrame) -> dict[str, object]:
    """The columns that the warehouse's `ranking` view works out in SQL."""
    by_period, key = dict(zip(records["period"], rankings, strict=True)), ["group_name", "entity"]
    changes = []
    for ranking, previous in zip(rankings, records["previous_period"], strict=True):
        change = np.full(len(ranking), np.nan)
        if previous in by_period:
            both = ranking[[*key, "rank"]].merge(by_period[previous][[*key, "rank"]], "left", key)
            change = (both["rank_y"] - both["rank_x"]).to_numpy(np.float64, na_value=np.nan)
        changes.append(change)
    sizes = [len(ranking) for ranking in rankings]
    return {
        "rank_change": np.concatenate(changes),
        "score_change": np.full(sum(sizes), np.nan),
        "period_start": np.repeat(records["period_start"].to_numpy(), sizes),
        "is_latest": np.repeat(np.arange(len(sizes)) == len(sizes) - 1, sizes),
        "published_at": np.full(sum(sizes), np.datetime64("NaT", "us")),
    }
