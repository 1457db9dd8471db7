"""Explain an entity's rank from what was published."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import EigenrankError, did_you_mean, listed
from eigenrank.messages.explanations import EXPLAIN_TEXTS
from eigenrank.messages.labels import Texts
from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.reports.columns import Passage, ShownColumn, ShownTable, column
from eigenrank.reports.entity_working import entity_working
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.loading import ReportLoader
from eigenrank.reports.pivoting import rows_with
from eigenrank.reports.precision import readable
from eigenrank.reports.report_data import ReportData
from eigenrank.reports.standing import Standing
from eigenrank.reports.stored_model import stored_model
from eigenrank.reports.tables import grade_sentence, label_with_unit, verdict_text
from eigenrank.reports.targets import Goals, Targets
from eigenrank.schemas.results import RANKED
from eigenrank.schemas.views import RESULT_VIEWS
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import method_key
from eigenrank.spec.periods import parse_period
from eigenrank.warehouse.reading import read_view, reading

_MOST_ROWS = 15


@dataclass(frozen=True)
class _Entity:
    """One row of a group's ranking."""

    group: GroupResults
    row: pd.DataFrame

    def __getitem__(self, name: str) -> Any:
        return self.row[name].iloc[0]

    def of(self, measure: str) -> Floats:
        """The entity's value, or contribution, for each indicator."""
        return np.asarray(self.group.matrix("contributions", measure, self.row)[0])

    @property
    def extra(self) -> float:
        """What bonuses and penalties add to its score."""
        return float(self.group.extra_scores(self.row)[0])

    @property
    def points(self) -> str:
        """Its points as they are shown."""
        return format(self["points"], self.group.report.lead_format)

    @cached_property
    def standing(self) -> Standing:
        return Standing(self.group, self.row)

    @property
    def effects(self) -> Floats:
        """What each indicator adds to its score, less what it adds on average."""
        return np.asarray(self.standing.effects[0])


class _AbsentError(EigenrankError):
    """The ranking has no entity of the name that was asked for."""

    def __init__(self, where: str, name: str, known: "pd.Series[str]") -> None:
        partly = known[known.str.contains(name, case=False, regex=False)].unique().tolist()
        hint = f" It has {listed(partly)}." if partly else did_you_mean(name, known)
        super().__init__(f'{where} has no "{name}".{hint} Give an id or a label.')
        self.where = where
        self.name = name


def explain(
    spec: Spec, name: str, versus: str | None, period: str | None, group: str | None
) -> list[Passage]:
    """Why an entity has its rank; or, given `versus`, why it is above or below that other entity."""
    with reading(spec.warehouse):
        return _explain(ReportLoader(spec), name, versus, period, group)


def _explain(
    loader: ReportLoader, name: str, versus: str | None, period: str | None, group: str | None
) -> list[Passage]:
    spec = loader.spec
    report = loader.load(loader.find(period), spec.language, with_history=False)
    text = Texts(spec.language, EXPLAIN_TEXTS)
    try:
        entity = _find(report, name, group)
        rival = _find(report, versus, entity.group.name) if versus else None
    except _AbsentError as absent:
        found = read_view(spec.warehouse, RESULT_VIEWS["ranking"], spec.name, ["period"], entity=absent.name)
        if periods := [each for each in found["period"].unique()[::-1] if each != report.run.period]:
            raise EigenrankError(
                f'{absent.where} has no "{absent.name}". Choose a --period that has it: {listed(periods)}.'
            ) from None
        raise
    standings = [_standing(each, text) for each in (entity, rival) if each]
    if any(each and each["status"] != RANKED for each in (entity, rival)):
        return standings
    if rival:
        first, second = sorted((entity, rival), key=lambda each: each["rank"])
        return [*standings, _versus(first, second, text)]
    standing = entity.standing
    values = {str(entity["entity_label"]): entity.of("value"), text("median"): standing.medians}
    lifts, holds = (
        np.isin(np.arange(len(standing.grid)), standing.clearest(0, helps)) for helps in (True, False)
    )
    largest = int(entity.effects.argmax())
    is_unnamed = entity.effects[largest] > 0 and not lifts[largest]
    why_neither = [text("no_clear_strength", name=standing.labels[largest])] if is_unnamed else []
    sides = [
        Passage(text(key), _effects(entity, text, values, entity.effects, side, extra), notes)
        for key, side, extra, notes in (
            ("lifts", lifts, max(entity.extra, 0), []),
            ("holds", holds, min(entity.extra, 0), []),
            ("neither", ~lifts & ~holds, 0, why_neither),
        )
        if side.any() or extra
    ]
    working = entity_working(entity.group, entity.row, text)
    return [*standings, *sides, *working, *_since(entity, loader, text), *_next_rank(entity, text)]


def _find(report: ReportData, name: str, group: str | None) -> _Entity:
    """The entity that a user has named: by id, or else by label, or else by either in another case."""
    ranking = report.run.tables["ranking"]
    ranking = ranking if group is None else ranking[ranking["group_name"] == group]
    columns = (ranking["entity"], ranking["entity_label"])
    where = " ".join(filter(None, (report.spec.name, report.run.period, group)))
    exactly = (each == name.strip() for each in columns)
    matches = chain(exactly, (each.str.lower() == name.strip().lower() for each in columns))
    rows = next((ranking[each] for each in matches if each.any()), ranking[:0])
    if rows.empty:
        raise _AbsentError(where, name.strip(), pd.concat(columns))
    if len(rows) > 1:
        found = listed((rows["entity"] + " " + rows["group_name"]).str.strip().tolist())
        raise EigenrankError(f'{where} has several "{name}": {found}. Give the id, or --group.')
    own = GroupResults(report, rows["group_name"].iloc[0])
    return _Entity(own, rows_with(own.ranking, "entity", rows["entity"]))


def _standing(entity: _Entity, text: Texts) -> Passage:
    """The opening passage: the entity's rank, range, grade and findings, or why it has no rank."""
    group, findings = entity.group, entity.group.findings
    notes = findings["message"][
        (findings["entity"] == entity["entity"]) | (findings["code"] == "too_few")
    ].tolist()
    where = " ".join(filter(None, (group.report.run.period, group.name)))
    name = f"{where}: {entity['entity_label']}" if where else entity["entity_label"]
    if entity["status"] != RANKED:
        return Passage(text("is_not", name=name, status=text(str(entity["status"]))), notes=notes)
    if not group.is_sum:
        notes.append(text("apportioned"))
    if (entity.row["source_rows"] > 1).any():
        notes.insert(0, text("rows", count=entity["source_rows"]))
    if group.report.spec.grades:
        notes.insert(0, grade_sentence(entity.row.to_dict("records")[0], group, text))
    span = (
        text("its_range", low=entity["rank_low"], high=entity["rank_high"]) if group.verdict["refits"] else ""
    )
    figures = {
        "rank": entity["rank"],
        "n": len(group.ranked),
        "score": entity["score"],
        "points": entity.points,
    }
    heading = text("is_with_points" if group.report.lead == "points" else "is", name=name, **figures)
    return Passage(heading, notes=[span + verdict_text(group, text) + text("full_stop"), *notes])


def _labels(group: GroupResults, text: Texts, rows: Integers) -> ShownColumn:
    """The column of these indicators' labels and units."""
    names = group.weights["indicator"].iloc[rows]
    return column(text("indicator"), (label_with_unit(name, group.report.spec, text) for name in names))


def _effects(
    entity: _Entity,
    text: Texts,
    values: dict[str, Floats],
    effects: Floats,
    chosen: Flags | None = None,
    extra: float = 0,
) -> ShownTable:
    """A table of the largest effects and the values behind them, with any `extra` from adjustments."""
    group, largest_first = entity.group, np.argsort(-np.abs(effects), kind="stable")
    rows = (largest_first if chosen is None else largest_first[chosen[largest_first]])[:_MOST_ROWS]
    shown = (
        column(heading, readable(each, entity.standing.grid)[rows], ",.12g")
        for heading, each in values.items()
    )
    heading = text("effect_points" if group.report.lead == "points" else "effect")
    listing = [
        _labels(group, text, rows),
        *shown,
        column(heading, effects[rows] * group.report.shown_per_score, "+.3g"),
    ]
    last = [text("adjustments"), *[None] * len(values), extra * group.report.shown_per_score]
    return (
        [replace(each, cells=[*each.cells, cell]) for each, cell in zip(listing, last, strict=True)]
        if extra
        else listing
    )


def _changes(start: _Entity, end: _Entity) -> Floats:
    """What each indicator adds to the difference between two scores that one model has given."""
    if end.group.is_sum:
        return end.of("contribution") - start.of("contribution")
    # The parts of a score that is no sum all move with any value. So the values are changed one after
    # another, from the first on and from the last back, and the steps of the score are averaged.
    orientation, model = stored_model(end.group)
    old, new = orientation.apply(np.array([start.of("value"), end.of("value")]))
    is_changed = np.tri(len(old) + 1, len(old), -1, dtype=bool)
    forward, back = (np.diff(model.apply(np.where(is_changed, *ends))) for ends in ((new, old), (old, new)))
    return np.asarray((forward - back) / 2)


def _versus(first: _Entity, second: _Entity, text: Texts) -> Passage:
    """The passage on why the first entity is above the second, indicator by indicator."""
    effects = _changes(second, first)
    extra = first.extra - second.extra
    both = pd.concat([first.row, second.row])
    names = both["entity_label" if both["entity_label"].is_unique else "entity"].tolist()
    figures = {
        "first": names[0],
        "second": names[1],
        "first_rank": first["rank"],
        "second_rank": second["rank"],
    }
    heading = text(
        "above" if both["rank"].is_unique else "level",
        gap=(effects.sum() + extra) * first.group.report.shown_per_score,
        **figures,
    )
    overlap = first.group.verdict["refits"] and both["rank_high"].iloc[0] >= both["rank_low"].iloc[1]
    values = {names[0]: first.of("value"), names[1]: second.of("value")}
    return Passage(
        heading,
        _effects(first, text, values, effects, extra=extra),
        [text("overlap")] if overlap else [],
    )


def _since(entity: _Entity, loader: ReportLoader, text: Texts) -> list[Passage]:
    """What has changed since the period before, if that is shown and has the entity."""
    spec, period = loader.spec, parse_period(entity.group.report.run.period)
    if not period:
        return []
    try:
        report = loader.load(loader.find(str(period.shifted(-1))), spec.language, with_history=False)
        earlier = report.run.tables["ranking"]["entity"]
        old_names = earlier[earlier.map(entity.group.report.spec.aliases) == entity["entity"]].unique()
        is_renamed = len(old_names) == 1 and not earlier.eq(entity["entity"]).any()
        name = str(old_names[0] if is_renamed else entity["entity"])
        before = _find(report, name, entity.group.name)
    except EigenrankError:
        return []
    # Another entity may have had this one's id as its label.
    if str(before["entity"]).casefold() != name.casefold():
        return []
    if before["status"] != RANKED:
        return [_standing(before, text)]
    # An indicator that the period before lacked has no value there, and had no effect.
    place = pd.Index(before.group.weights["indicator"]).get_indexer(
        pd.Index(entity.group.weights["indicator"])
    )
    one_model = bool(
        entity.row["baseline_id"].notna().all() and entity["baseline_id"] == before["baseline_id"]
    )
    has_points = entity.group.report.lead == report.lead == "points"
    one_model |= has_points and method_key(entity.group.report.spec, str(period)) == method_key(
        report.spec, report.run.period
    )
    if one_model and before.group.names == entity.group.names:
        effects = _changes(before, entity)
    else:
        now, then = (each.of("contribution") if one_model else each.effects for each in (entity, before))
        effects = now - np.append(then, 0)[place]
    values = {
        report.run.period: np.append(before.of("value"), np.nan)[place],
        str(period): entity.of("value"),
    }
    heading = text("since", period=report.run.period, before=before["rank"], rank=entity["rank"])
    notes = [] if one_model else [text("own_models")]
    if one_model and has_points:
        notes.append(text("points_gained", before=before.points, after=entity.points))
    where = {"period": str(period), "group_name": entity.group.name, "entity": entity["entity"]}
    changes = ["rank_change", "like_for_like_change"]
    found = read_view(spec.warehouse, RESULT_VIEWS["ranking"], spec.name, changes, **where)
    for change, like_for_like in found.dropna().to_numpy():
        if like_for_like != change:
            notes.append(text("alike", change=like_for_like))
    return [
        Passage(
            heading,
            _effects(entity, text, values, effects, extra=entity.extra - before.extra),
            notes,
        )
    ]


def _next_rank(entity: _Entity, text: Texts) -> list[Passage]:
    """The passage on the value of each indicator that would alone gain the next rank."""
    group, standing = entity.group, entity.standing
    ahead = group.ranked[group.ranked["rank"] < entity["rank"]]
    if ahead.empty:
        return []
    row = np.flatnonzero(group.ranked["entity"] == entity["entity"])
    targets = Targets(standing, row, Goals.next_ranks(group), standing.grid / 10)
    needed = dict(islice(targets.single(0), _MOST_ROWS))
    rows, now = np.array(list(needed), dtype=np.int64), readable(standing.starts[0], standing.grid)
    listing = [
        _labels(group, text, rows),
        column(text("now"), now[rows], ",.12g"),
        column(text("needed"), needed.values(), ",.12g"),
        column(text("move"), list(needed.values()) - now[rows], "+,.4g"),
    ]
    futile = group.weights["indicator_label"].drop(rows).tolist() if len(needed) < _MOST_ROWS else []
    notes = [text("alone", names=listed(futile))] if futile else []
    if needed:
        notes.append(text("checked" if targets.are_checked else "estimates"))
    rival = ahead.iloc[-1]
    heading = text("next" if needed else "not_next", rank=rival["rank"], other=rival["entity_label"])
    return [Passage(heading, listing if needed else [], notes)]
