"""Screen, orient or score a DataFrame in one call, and get plain frames back.

Each call runs the steps before its own too, and takes the arguments of `evaluate`. Rows are indexed by
their period, group and entity, as text like the views', under the names of the spec's own columns.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from eigenrank import tasks
from eigenrank.api import Periods, ingest_frame
from eigenrank.flows.evaluation import fit_baselines
from eigenrank.schemas.results import ADJUSTMENTS
from eigenrank.schemas.table import with_columns
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import SpecLike
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.stages import Oriented, Scored, Screened


class StepFrames(NamedTuple):
    """A step's result: a row for every entity, `values` for the ranked ones, and the findings so far."""

    entities: pd.DataFrame
    values: pd.DataFrame
    findings: pd.DataFrame


def screen(frame: pd.DataFrame, spec: SpecLike, periods: Periods = None) -> StepFrames:
    """Who can be ranked and who is an outlier, and the values once gaps and outliers are treated."""
    source, settings = ingest_frame(frame, spec, periods)
    return _frames([(each, each.values) for each in _screened(source, settings)], settings)


def orient(frame: pd.DataFrame, spec: SpecLike, periods: Periods = None) -> StepFrames:
    """The screened values, turned so that more is better."""
    source, settings = ingest_frame(frame, spec, periods)
    return _frames([(each, each.oriented) for each in _oriented(source, settings)], settings)


def score(frame: pd.DataFrame, spec: SpecLike, periods: Periods = None) -> StepFrames:
    """Each entity's score and rank, without refits. The values are each indicator's part of the score."""
    source, settings = ingest_frame(frame, spec, periods)
    scored = (tasks.score(each, settings) for each in _oriented(source, settings))
    return _frames([(each, _parts_of_scores(each, settings)) for each in scored], settings)


def _parts_of_scores(scored: Scored, spec: Spec) -> pd.DataFrame:
    """The contributions, and any bonuses and penalties, so that each row adds up to its score."""
    if not any(each.points for each in spec.adjustments):
        return scored.contributions
    extra = np.concatenate([each.marks.scores - each.marks.computed for each in scored.models.values()])
    return with_columns(scored.contributions, {ADJUSTMENTS: extra})


def _screened(source: Ingested, spec: Spec) -> Iterator[Screened]:
    return (tasks.screen(tasks.validate(source, period, spec), spec) for period in source.periods)


def _oriented(source: Ingested, spec: Spec) -> Iterator[Oriented]:
    baselines = fit_baselines(source, spec, {})
    return (tasks.orient(each, spec, baselines[each.period]) for each in _screened(source, spec))


def _frames(periods: Sequence[tuple[Screened, pd.DataFrame]], spec: Spec) -> StepFrames:
    names = {"period": spec.period and spec.period.column, "group_name": spec.group, "entity": spec.entity.id}
    keys = {ours: theirs for ours, theirs in names.items() if theirs}
    parts = []
    for stage, values in periods:
        keyed = stage.entities.assign(period=stage.period).set_index(list(keys))
        index = keyed.index.set_names(list(keys.values()))
        entities = stage.standing.set_axis(index)
        if isinstance(stage, Scored):
            scores = stage.scores if spec.has_points else stage.scores.drop(columns="points")
            entities = entities.join(scores.set_axis(index[stage.is_ranked]))
        parts.append(
            (entities, values.set_axis(index[stage.is_ranked]), stage.findings.assign(period=stage.period))
        )
    frames = StepFrames(*(pd.concat(each).copy() for each in zip(*parts, strict=True)))
    return frames._replace(findings=frames.findings.reset_index(drop=True))
