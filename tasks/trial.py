"""Put a drafted spec through the checks of a real run, so that `init` writes none that is then refused."""

from dataclasses import dataclass, replace

import pandas as pd

from eigenrank.messages.errors import InputError
from eigenrank.methods import diagnostics
from eigenrank.schemas.results import INCOMPLETE
from eigenrank.schemas.table import with_columns
from eigenrank.spec.drafting import Survey
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.tasks.ingestion.ingest import read_rows
from eigenrank.tasks.orient import orient
from eigenrank.tasks.scoring.score import score
from eigenrank.tasks.screening.screen import screen
from eigenrank.tasks.series.timeline import read_timeline, split_units
from eigenrank.tasks.validation.validate import validate

_SHOWN_ROWS = 4


@dataclass(frozen=True)
class Trial:
    """The periods that pass, why any other is `refused`, and the last one's size and first rows.

    `summaries` are not ranked, nor are so many `incomplete` entities. The `opposed` indicators go against the
    others, and `ignored` says which rows and cells were left out.
    """

    periods: list[str]
    refused: dict[str, str]
    entities: int
    incomplete: int
    rows: pd.DataFrame
    summaries: list[str]
    opposed: dict[str, float]
    ignored: list[str]


def try_ranking(spec: Spec) -> Trial:
    """Raises the last period's error, if none passes."""
    source, refused, last = read_rows(spec), {}, None
    periods = source.complete_among(source.periods, spec) or list(source.periods)
    for period in periods:
        try:
            last = screen.fn(validate.fn(source, period, spec), spec, source)
        except InputError as error:
            refused[period] = str(error)
    if last is None:
        raise InputError(refused[periods[-1]])
    names, models = list(spec.indicators), score.fn(orient.fn(last, spec), spec).models.values()
    shown = last.entities[["entity_label"]].set_axis([spec.entity.id], axis="columns")
    shown = with_columns(shown, {spec.period.column: last.period} if spec.period else {})
    return Trial(
        [period for period in periods if period not in refused],
        refused,
        len(last.ranked),
        int((last.standing["status"] == INCOMPLETE).sum()),
        pd.concat([shown, last.source_values], axis="columns")[last.is_ranked].head(_SHOWN_ROWS),
        last.entities["entity_label"][last.is_summary].tolist(),
        {names[j]: r for each in models for j, r in diagnostics.opposed(each.fitted.inliers).items()},
        [*source.findings["message"], *last.findings.query("code == 'missing_code'")["message"]],
    )


def try_series(found: Survey) -> tuple[Survey, pd.DataFrame]:
    """The survey, with the first half as a monitor's training; and the first rows."""
    is_monitor = found.settings["kind"] == "monitor"
    timeline = read_timeline.fn((MonitorSpec if is_monitor else FactorsSpec).parse(found.spec({})))
    timeline = split_units.fn(timeline)[0]
    readings = timeline.read(slice(0, min(len(timeline.times), _SHOWN_ROWS)), timeline.spec.variables)
    if is_monitor:
        first, middle = (timeline.clock.show(timeline.times[k]) for k in (0, len(timeline.times) // 2))
        found = replace(found, settings=found.settings | {"train": {"from": first, "to": middle}})
    times = pd.Series(map(timeline.clock.show, readings.series.times), name=timeline.spec.time)
    shown = with_columns(
        readings.frame, {name: readings.frame[name].map(texts) for name, texts in readings.named.items()}
    )
    return found, pd.concat([times, shown], axis="columns")
