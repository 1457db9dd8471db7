"""Evaluate a DataFrame in memory."""

from collections.abc import Sequence
from functools import cached_property
from typing import cast

import pandas as pd

from eigenrank.flows.evaluation import evaluate_periods
from eigenrank.messages.errors import InputError
from eigenrank.schemas.contract import checked_once
from eigenrank.schemas.results import ADJUSTMENTS, CONTRIBUTIONS, KEYS
from eigenrank.schemas.runs import Run, describe_runs, failures_of, open_questions
from eigenrank.schemas.table import stack
from eigenrank.schemas.text import repeated
from eigenrank.schemas.views import FIRM_GRADE, RESULT_VIEWS
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import SpecLike
from eigenrank.tasks import ingest, load_spec
from eigenrank.tasks.ingested import Ingested
from eigenrank.warehouse.in_memory import view_of_runs

Periods = Sequence[str | int] | str | int | None


def _view(name: str) -> cached_property[pd.DataFrame]:
    """A property of `Evaluation` that builds the frame of this name when it is first read."""
    return cached_property(lambda evaluation: evaluation._build(name))


def _with_adjustments(contributions: pd.DataFrame, run: Run) -> pd.DataFrame:
    """The contributions, plus a row for each entity's bonus or penalty points, as in the view."""
    given = run.frame("adjusted").query("kind == 'points'").groupby(list(KEYS), as_index=False)
    sums = given.agg(value=("points", "sum"), contribution=("contribution", "sum"))
    return stack([contributions, CONTRIBUTIONS.frame(**sums, indicator=ADJUSTMENTS)])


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
    topsis = _view("topsis")
    coupling = _view("coupling")
    obstacles = _view("obstacles")
    sensitivity = _view("sensitivity")
    influence = _view("influence")
    checks = _view("checks")
    corrected = _view("corrected")
    adjusted = _view("adjusted")

    def __init__(self, runs: Sequence[Run], spec: Spec) -> None:
        """Take the successful `runs`, oldest period first."""
        self._runs = runs
        self._spec = spec
        self._records = describe_runs(runs, spec)
        self._keys = {key: self._records[key].tolist() for key in ("evaluation", "period", "run_id")}

    def __repr__(self) -> str:
        return f"Evaluation(periods={[run.period for run in self._runs]}, frames={list(RESULT_VIEWS)})"

    def _build(self, name: str) -> pd.DataFrame:
        view, tables = RESULT_VIEWS[name], [run.frame(name, copy=False) for run in self._runs]
        if name == "contributions" and self._spec.adjustments:
            tables = list(map(_with_adjustments, tables, self._runs, strict=True))
        if len(tables) > 1 and name in ("ranking", "findings"):
            return view_of_runs(view, self._records, tables)
        sizes = [len(table) for table in tables]
        columns = {key: repeated(names, sizes) for key, names in self._keys.items()}
        # A lone period has no other to differ from.
        lone = {"is_latest": True, "period_start": self._records["period_start"].to_numpy()[0]}
        if name == "ranking":
            lone["is_borderline"] = tables[0]["grade_chance"] < FIRM_GRADE
        return view.frame(**dict.fromkeys(view.names) | lone | columns | dict(stack(tables)))


class IncompleteEvaluationError(InputError):
    """Some periods had bad input. `evaluation` holds the results of the others."""

    evaluation: Evaluation


def require_frame(frame: object) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"The first argument must be a pandas DataFrame, not {type(frame).__name__}.")


def frame_and_spec(
    first: pd.DataFrame | SpecLike | None, spec: SpecLike | None
) -> tuple[pd.DataFrame | None, SpecLike]:
    """Sort out the arguments of a function that is called with a frame and a spec, or with a spec alone."""
    if spec is None:
        if first is None or isinstance(first, pd.DataFrame):
            raise TypeError("A spec is needed. Pass a frame and a spec, or a spec alone to read its source.")
        return None, first
    if first is not None:
        require_frame(first)
    return cast(pd.DataFrame | None, first), spec


def as_periods(periods: Periods) -> list[str] | None:
    """One period or several, as a list of texts. None, which means all periods, stays None."""
    if periods is None:
        return None
    return [str(periods)] if isinstance(periods, str | int) else list(map(str, periods))


def ingest_frame(
    frame: pd.DataFrame | SpecLike | None, spec: SpecLike | None, periods: Periods
) -> tuple[Ingested, Spec]:
    """The rows of the frame, or else of the spec's source, sorted into periods; and the loaded spec."""
    frame, spec = frame_and_spec(frame, spec)
    settings = load_spec(spec)
    return ingest(settings, as_periods(periods), frame), settings


@checked_once()
def evaluate(
    frame: pd.DataFrame | SpecLike | None = None, spec: SpecLike | None = None, periods: Periods = None
) -> Evaluation:
    """Rank the entities in `frame` by the tasks of a flow run. Starts no server and writes nothing.

    `spec` is a mapping or the path of a YAML file; it needs no `name` or `source`. Called as
    `evaluate(spec)`, with no frame, it reads the spec's own source.
    """
    source, settings = ingest_frame(frame, spec, periods)
    runs = evaluate_periods(source, settings)
    good = [run for run in runs if not run.error]
    if len(good) == len(runs):
        return Evaluation(good, settings)
    error = InputError(failures_of(runs, settings))
    if good:
        error = IncompleteEvaluationError(
            f"{error}\n\nThe other periods' results are in this error's .evaluation."
        )
        error.evaluation = Evaluation(good, settings)
    error.questions = open_questions(runs)
    raise error
