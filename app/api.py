"""Evaluate a DataFrame in memory."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from eigenrank.flows.evaluation import evaluate_periods
from eigenrank.messages.errors import InputError
from eigenrank.messages.findings import Finding
from eigenrank.schemas.findings import Findings
from eigenrank.schemas.grid import KEYS
from eigenrank.schemas.runs import Run, describe_runs, failures_of
from eigenrank.schemas.table import stack
from eigenrank.schemas.text import repeated
from eigenrank.schemas.views import RESULT_VIEWS
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import SpecLike
from eigenrank.tasks import ingest, load_spec


def _view(name: str) -> "cached_property[pd.DataFrame]":
    return cached_property(lambda evaluation: evaluation._build(name))


class Evaluation:
    """The results, as frames named and shaped like the warehouse's views. Each is laid out on first use."""

    ranking = _view("ranking")
    weights = _view("weights")
    components = _view("components")
    loadings = _view("loadings")
    contributions = _view("contributions")
    comparison = _view("comparison")
    agreement = _view("agreement")
    verdicts = _view("verdicts")
    findings = _view("findings")
    tree = _view("tree")
    dimensions = _view("dimensions")
    component_scores = _view("component_scores")
    sensitivity = _view("sensitivity")
    influence = _view("influence")
    checks = _view("checks")

    def __init__(self, runs: Sequence[Run], spec: Spec) -> None:
        """`runs` are successful ones, oldest period first."""
        self._runs = runs
        self._spec = spec
        self._records = describe_runs(runs, spec)

    def __repr__(self) -> str:
        return f"Evaluation(periods={[run.period for run in self._runs]}, frames={list(RESULT_VIEWS)})"

    def _build(self, name: str) -> pd.DataFrame:
        tables = [run.frame(name) for run in self._runs]
        if name == "findings":
            changed = Findings(self._spec.language)
            changed.add(Finding.METHOD_CHANGED)
            tables = [
                stack([table, changed.frame()]) if follows and not same else table
                for table, (follows, same) in zip(tables, self._links, strict=True)
            ]
        sizes = [len(table) for table in tables]
        columns: dict[str, object] = {
            **stack(tables),
            "evaluation": repeated([self._spec.name], sum(sizes)),
            "period": repeated([run.period for run in self._runs], sizes),
            "run_id": repeated([run.run_id for run in self._runs], sizes),
        }
        if name == "ranking":
            columns |= self._across_periods(tables, sizes)
        return RESULT_VIEWS[name].frame(**columns)

    @cached_property
    def _links(self) -> list[tuple[bool, bool]]:
        """Whether each run is of the period after the one before it, and whether of the same method."""
        periods, previous, keys = (
            self._records[name].tolist() for name in ("period", "previous_period", "method_key")
        )
        return [
            (k > 0 and previous[k] == periods[k - 1], keys[k] == keys[k - 1]) for k in range(len(periods))
        ]

    def _across_periods(self, rankings: list[pd.DataFrame], sizes: list[int]) -> dict[str, object]:
        """The columns that the warehouse's `ranking` view works out in SQL."""
        changes = np.full((2, sum(sizes)), np.nan)
        compared = [*KEYS, "rank", "score", "baseline_id"]
        for k, end in enumerate(np.cumsum(sizes)):
            if all(self._links[k]):
                both = rankings[k][compared].merge(rankings[k - 1][compared], "left", KEYS)
                changes[:, end - sizes[k] : end] = (
                    (both["rank_y"] - both["rank_x"]).to_numpy(np.float64, na_value=np.nan),
                    (both["score_x"] - both["score_y"]).where(both["baseline_id_x"] == both["baseline_id_y"]),
                )
        return {
            "rank_change": changes[0],
            "score_change": changes[1],
            "period_start": np.repeat(self._records["period_start"].to_numpy(), sizes),
            "is_latest": np.repeat(np.arange(len(sizes)) == len(sizes) - 1, sizes),
            "published_at": np.full(sum(sizes), np.datetime64("NaT", "us")),
        }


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
    runs = evaluate_periods(
        ingest(settings, [periods] if isinstance(periods, str | int) else periods, frame), settings
    )
    good = [run for run in runs if not run.error]
    if len(good) == len(runs):
        return Evaluation(good, settings)
    if not good:
        raise InputError(failures_of(runs))
    error = IncompleteEvaluationError(
        f"{failures_of(runs)}\n\nThe other periods' results are in this error's .evaluation."
    )
    error.evaluation = Evaluation(good, settings)
    raise error
