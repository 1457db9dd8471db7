"""Put a drafted spec through the checks of a real run, so that `init` writes none that is then refused."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.methods import diagnostics
from eigenrank.methods.model import fit
from eigenrank.methods.ranks import rank
from eigenrank.methods.reproduction import reproduced_column
from eigenrank.methods.series.tags import is_counter
from eigenrank.methods.variants import USUAL_CAP
from eigenrank.methods.verdict import bought_first_place
from eigenrank.schemas.results import INCOMPLETE
from eigenrank.schemas.table import with_columns
from eigenrank.sources.names import fold_name
from eigenrank.sources.survey.clues import names_overall, names_result
from eigenrank.spec.answering import with_answer
from eigenrank.spec.drafting import Survey
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.questions import distinct
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.tasks.comparison.doubts import doubts_by_group
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.ingestion.ingest import read_rows
from eigenrank.tasks.marked_groups import find_groups
from eigenrank.tasks.orient import orient
from eigenrank.tasks.scoring.score import score
from eigenrank.tasks.screening.screen import FIRM_ROWS, screen
from eigenrank.tasks.series.timeline import read_timeline, split_units
from eigenrank.tasks.stages import Panel, Scored
from eigenrank.tasks.validation.validate import validate

_SHOWN_ROWS = 4
_SCORED_PERIODS = 12
_LOOKED_AT = 50_000
# An answer may bring a further question to light.
_MOST_ROUNDS = 5
_ABOUT_READING = ("name_spellings", "ignored_rows", "ignored_columns")


@dataclass(frozen=True)
class Trial:
    """What a trial run of a drafted spec found, taking the likelier answer to any question.

    The counts, rows and names are those of the last period that passed.

    Attributes:
        periods: The periods that pass.
        refused: The error of each period that does not.
        entities, incomplete: How many entities are ranked, and how many are unranked for their gaps.
        rows: The first ranked entities, with their values.
        summaries: The rows that only sum up others, and are not ranked.
        opposed: The indicators that go against the others, each with its correlation.
        ignored: Messages about spellings, and about rows and columns that were left out.
        proposed: The spec's keys that the trial has shown a need for, with their values.
        most_lacked: The indicator that most incomplete entities lack, and how many do.
        starts: The first period of each indicator that starts late.
    """

    spec: Spec
    periods: list[str]
    refused: dict[str, str]
    entities: int
    incomplete: int
    rows: pd.DataFrame
    summaries: list[str]
    opposed: dict[str, float]
    ignored: list[str]
    has_questions: bool
    proposed: dict[str, int]
    indicators: int
    most_lacked: tuple[str, int]
    starts: dict[str, str]


def without_overall_scores(found: Survey, named: Collection[str]) -> Survey:
    """The survey without any column that can be worked out from the others, unless the user `named` it."""
    # A row of weights or targets does not obey the formula.
    groups = list(find_groups(found))
    is_plain = ~found.values.index.isin(found.marks.query("name in @groups").index if groups else (), 0)
    while True:
        names = list(found.values.columns)
        overall, results = list(map(names_overall, names)), list(map(names_result, names))
        j = reproduced_column(found.values[is_plain].to_numpy(np.float64), overall, results)
        if j is None or fold_name(names[j]) in map(fold_name, named):
            return found
        found = found.without(names[j], "is made from the others, as an overall score is")


def possible_overall_score(found: Survey) -> str | None:
    """A column that the others so nearly reproduce that it may be an overall score, whatever it is called."""
    count = found.values.shape[1]
    j = reproduced_column(found.values.to_numpy(np.float64), [True] * count, [False] * count)
    return None if j is None else str(found.values.columns[j])


def try_ranking(found: Survey, directions: Mapping[str, Any]) -> Trial:
    """Run the spec that a survey drafts with these directions. Raises the last period's error if all fail."""
    spec = Spec.parse(found.spec(directions), place="The draft")
    source = read_rows(spec)
    starts = _late_starts(source, spec)
    written, has_questions = found.starting(starts).spec(directions), False
    for _ in range(_MOST_ROUNDS):
        spec = Spec.parse(written, place="The draft")
        # An answer may change how the source is read, and a late start does not.
        panels, refused = _validated(read_rows(spec) if has_questions else source, spec)
        questions = distinct(question for error in refused.values() for question in error.questions)
        if not questions:
            break
        has_questions = True
        for question, _periods in questions:
            written = with_answer(written, question.answers[0])
    if not panels:
        raise list(refused.values())[-1]
    proposed: dict[str, int] = {}
    scored = _scored(panels, spec)
    if least := _rows_needed(scored, panels, spec):
        proposed["min_rows"] = least
        scored = _scored(panels, spec.model_copy(update=proposed))
    if any(map(_needs_cap, scored)):
        proposed["cap"] = USUAL_CAP
    last = scored[-1]
    names, models = list(last.source_values.columns), last.models.values()
    is_incomplete = (last.standing["status"] == INCOMPLETE).to_numpy()
    lacked = panels[-1].values[is_incomplete].isna().sum()
    shown = last.entities[["entity_label"]].set_axis([spec.entity.id], axis="columns")
    shown = with_columns(shown, {spec.period.column: last.period} if spec.period else {})
    return Trial(
        spec,
        [each.period for each in panels],
        {period: str(error) for period, error in refused.items() if not error.questions},
        len(last.ranked),
        int(is_incomplete.sum()),
        pd.concat([shown, last.source_values], axis="columns")[last.is_ranked].head(_SHOWN_ROWS),
        last.entities["entity_label"][last.is_summary].tolist(),
        {names[j]: r for each in models for j, r in diagnostics.opposed(each.fitted.inliers).items()},
        last.findings.query("code in @_ABOUT_READING")["message"].tolist(),
        has_questions,
        proposed,
        len(names),
        (str(lacked.idxmax()), int(lacked.max())),
        starts,
    )


def _late_starts(source: Ingested, spec: Spec) -> dict[str, str]:
    """The indicators that start later than most do, each with its first period."""
    if len(source.periods) < 2:
        return {}
    columns = {spec.measures[name]: name for name in spec.indicators}
    has_values = pd.DataFrame(
        {period: source.rows_of(period)[list(columns)].notna().any() for period in source.periods}
    ).rename(index=columns)
    firsts = has_values[has_values.any(axis="columns")].idxmax(axis="columns").map(source.periods.index)
    usual = firsts.quantile(0.5, "lower")
    return {str(name): source.periods[first] for name, first in firsts.items() if first > usual}


def _validated(source: Ingested, spec: Spec) -> tuple[list[Panel], dict[str, InputError]]:
    """The periods that pass validation and screening, and the errors of the others."""
    panels, refused = [], {}
    for period in source.complete_among(source.periods, spec) or source.periods:
        try:
            screen.fn(panel := validate.fn(source, period, spec), spec)
            panels.append(panel)
        except InputError as error:
            refused[period] = error
    return panels, refused


def _scored(panels: list[Panel], spec: Spec) -> list[Scored]:
    return [score.fn(orient.fn(screen.fn(each, spec), spec), spec) for each in panels[-_SCORED_PERIODS:]]


def _rows_needed(scored: list[Scored], panels: list[Panel], spec: Spec) -> int | None:
    """The `min_rows` to propose, if entities with few rows lead: the highest that leaves enough to rank."""
    reasons = (reason for each in scored for own in doubts_by_group(each).values() for reason in own)
    if not any(reason.code == "thin_leaders" for reason in reasons):
        return None
    for least in range(FIRM_ROWS, 1, -1):
        with suppress(InputError):
            left = [
                len(screen.fn(each, spec.model_copy(update={"min_rows": least})).ranked) for each in panels
            ]
            if least == 2 or median(left) >= 3 * len(spec.indicators):
                return least
    return None


def _needs_cap(scored: Scored) -> bool:
    """Whether, in any group, the winner owes its place to one extreme value."""
    for group, rows in scored.groups.items():
        own, ranks = scored.models[group], scored.scores["rank"].to_numpy(np.int64)[rows]
        model = own.fitted.model
        capped = fit(own.sample.whole, replace(model.recipe, cap=USUAL_CAP))
        if bought_first_place(model, capped, own.sample.values, ranks, rank(capped.scores(own.sample))):
            return True
    return False


def try_series(found: Survey) -> tuple[Survey, pd.DataFrame]:
    """Read a surveyed series. Returns the survey, completed for a monitor, and the first rows.

    A monitor is given the first half of the series to train on, and running totals are left out.
    """
    is_monitor = found.settings["kind"] == "monitor"
    timeline = read_timeline.fn((MonitorSpec if is_monitor else FactorsSpec).parse(found.spec({})))
    timeline = split_units.fn(timeline)[0]
    readings = timeline.read(slice(0, min(len(timeline.times), _SHOWN_ROWS)), timeline.spec.variables)
    if is_monitor:
        first, middle = (timeline.clock.show(timeline.times[k]) for k in (0, len(timeline.times) // 2))
        training = timeline.read(
            slice(0, min(len(timeline.times) // 2 + 1, _LOOKED_AT)), timeline.spec.variables
        )
        totals = [name for name, each in training.frame.items() if is_counter(each.to_numpy())]
        variables = [name for name in training.variables if name not in totals]
        found = replace(
            found,
            settings=found.settings | {"variables": variables, "train": {"from": first, "to": middle}},
            left_out=found.left_out
            | {f'column "{name}"': "only ever rises, as a running total does" for name in totals},
        )
    times = pd.Series(map(timeline.clock.show, readings.series.times), name=timeline.spec.time)
    shown = with_columns(
        readings.frame, {name: readings.frame[name].map(texts) for name, texts in readings.named.items()}
    )
    return found, pd.concat([times, shown], axis="columns")
