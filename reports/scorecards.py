"""A page for each entity that is fit to send to it: no other entity's name, id or own values are in it.

A median or a quartile is often some entity's own value, so whatever rests on the others is rounded to a
coarse grid, and in a small group is withheld.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.errors import EigenrankError
from eigenrank.messages.labels import Texts
from eigenrank.messages.scorecard_labels import SCORECARD_TEXTS
from eigenrank.methods.arrays import Flags, Floats
from eigenrank.methods.what_if import needed_together
from eigenrank.reports.loading import load_report_data
from eigenrank.reports.method_text import direction_text
from eigenrank.reports.over_time import by_period
from eigenrank.reports.page import file_name, render_plain
from eigenrank.reports.report_data import GroupResults
from eigenrank.reports.stored_model import stored_model, values_to_reach
from eigenrank.reports.tables import ShownTable, column, grade_sentence, standing_text
from eigenrank.reports.writing import period_folder, save
from eigenrank.schemas.views import INPUTS, SCORECARDS
from eigenrank.spec.evaluation import Spec
from eigenrank.warehouse.reading import read_view, reading

LEAST_PEERS = 10
MOST_SCORECARDS = 50_000
_NAMED = 3
_TREND_PERIODS = 12


def write_scorecards(spec: Spec, period: str | None, folder: Path | None) -> tuple[Path, int]:
    """Of a period that the views show: the latest, by default. Returns their folder, and their number."""
    with reading(spec.warehouse):
        report = load_report_data(spec, period)
        ranking = report.run.tables["ranking"]
        if len(ranking) > MOST_SCORECARDS:
            raise EigenrankError(
                f"{spec.name} has {len(ranking):,} entities, past the limit of {MOST_SCORECARDS:,} "
                "scorecards. The view scorecards has their figures."
            )
        own_folder = period_folder(spec, report.run.period) / "scorecards"
        figures = read_view(spec.warehouse, SCORECARDS, spec.name, period=report.run.period)
        sources = read_view(spec.warehouse, INPUTS, spec.name, period=report.run.period)
    text, written = Texts(spec.language, SCORECARD_TEXTS), dict[str, Path]()
    for name in ranking["group_name"].unique():
        group = GroupResults(report, name)
        cards = _Cards(group, figures[figures["group_name"] == name], text) if len(group.ranked) else None
        for row, entity in enumerate(group.ranking.to_dict("records")):
            card = (
                cards.of(row, entity)
                if cards and row < len(group.ranked)
                else _unranked(entity, sources, spec, text)
            )
            page = render_plain(
                "scorecard.html", t=text, title=entity["entity_label"], report=report, group=name, **card
            )
            stem = file_name("-".join(filter(None, (name, entity["entity"]))))
            # Two ids may give one name, if only where capitals do not count.
            stem += f"-{row}" * (stem.casefold() in written)
            written[stem.casefold()] = save((folder or own_folder) / f"{stem}.html", page.encode(), spec)
    for earlier in () if folder else {*own_folder.glob("*.html")} - {*written.values()}:
        earlier.unlink()
    return folder or own_folder, len(written)


def _unranked(entity: dict[Any, Any], sources: pd.DataFrame, spec: Spec, text: Texts) -> dict[str, Any]:
    own = sources[(sources["entity"] == entity["entity"]) & (sources["group_name"] == entity["group_name"])]
    values = [
        column(text("indicator"), (spec.labels.get(name, name) for name in own["indicator"])),
        column(text("your_value"), own["value"], ",.6g"),
    ]
    return {"status": text("not_ranked", status=text(entity["status"])), "results": values}


class _Cards:
    """The figures of one group's ranked entities, as (n, p) matrices in the order of the ranking."""

    def __init__(self, group: GroupResults, figures: pd.DataFrame, text: Texts) -> None:
        self.group, self.text, ranked = group, text, group.ranked
        self.names = group.weights["indicator"].tolist()
        order = pd.MultiIndex.from_product([ranked["entity"], self.names])
        rows = figures.set_index(["entity", "indicator"]).reindex(order).select_dtypes("number")
        self.figures = {str(key): each.to_numpy(float).reshape(len(ranked), -1) for key, each in rows.items()}
        self.is_small = len(ranked) < LEAST_PEERS
        values = self.figures["value"]
        spread = np.subtract(*np.quantile(values, [0.75, 0.25], axis=0))
        spread = np.where(spread > 0, spread, np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0))
        # Between a thirtieth and a third of the interquartile range.
        self.grid = 10.0 ** np.floor(np.log10(spread / 3))
        self.extremes = values.min(axis=0), values.max(axis=0)
        self.goals, self.goal_names = self._goals()
        self.needed, self.widths = values_to_reach(group, values, self.goals)
        self.together = self._together()
        self.past = by_period(group, "rank", ranked).iloc[:, -_TREND_PERIODS:]
        self.past_scores = by_period(group, "score_100", ranked).iloc[:, -_TREND_PERIODS:].to_numpy()

    def of(self, row: int, entity: dict[Any, Any]) -> dict[str, Any]:
        text, own = self.text, {key: matrix[row] for key, matrix in self.figures.items()}
        # In a small group, ranks alone say what stands out.
        middle = (len(self.group.ranked) + 1) / 2
        lifts = middle - own["indicator_rank"] if self.is_small else own["lift"]
        obstacles = -lifts if self.is_small else np.nan_to_num(own["obstacle_degree"])
        return {
            "status": None,
            "tiles": list(self._tiles(row, entity)),
            "results": self._results(own),
            "treatments": list(self._treatments(own)),
            "note": text("small_group", least=LEAST_PEERS) if self.is_small else text("peers_note"),
            "lifts": self._chief(lifts, True),
            "holds": self._chief(np.where(lifts < 0, obstacles, 0), False),
            "goal": None if self.is_small else self.goal_names[row],
            "ways": list(self._ways(row)),
            "trend": self._trend(row),
        }

    def _goals(self) -> tuple[Floats, list[str | None]]:
        """The score that would give each entity the next grade, or else the next rank; and that in words."""
        ranked, grades, text = self.group.ranked, self.group.report.spec.grades, self.text
        scores, ranks = ranked["score"].to_numpy(), ranked["rank"].to_numpy(int)
        if not grades:
            return scores[np.maximum(ranks - 2, 0)], [
                text("next_rank") if rank > 1 else None for rank in ranks
            ]
        grading, verdict = grades.grading, self.group.verdict
        levels = (
            ranked["grade"]
            .map({name: k for k, name in enumerate(grades.names)})
            .fillna(len(grades.names))
            .to_numpy(int)
        )
        if grading.by == "score":
            above = levels - 1
            width = verdict["score_at_100"] - verdict["score_at_60"]
            goals = verdict["score_at_60"] + width * (np.take(grading.bounds, above) - 60) / 40
        else:
            # A level's share may round to nobody.
            last_ranks = np.append(0, grading.last_ranks(scores))
            above = np.where(last_ranks[levels] > 0, np.searchsorted(last_ranks[1:], last_ranks[levels]), -1)
            goals = scores[last_ranks[levels] - 1]
        return goals, [text("next_grade", grade=grades.names[k]) if k >= 0 else None for k in above]

    def _together(self) -> Flags:
        """The indicators in which each entity would have to reach the best quarter, as its card shows it."""
        weights, shown = self.group.weights, self._coarse(self.figures["best_quartile"][0])
        is_distance = weights["direction"].isin(["target", "interval"])
        aims = shown + np.where(is_distance, weights["ideal_high"], 0)
        values = self.figures["value"]
        return needed_together(
            *stored_model(self.group), values, self.goals, aims, weights["weight"].to_numpy()
        )

    def _tiles(self, row: int, entity: dict[Any, Any]) -> Iterator[tuple[str, str, list[str]]]:
        text, change = self.text, self.group.changes["rank_change"].iloc[row]
        notes = []
        if pd.notna(entity["rank_low"]) and entity["rank_low"] < entity["rank_high"]:
            notes.append(text("your_range", low=entity["rank_low"], high=entity["rank_high"]))
        if pd.notna(change) and change:
            notes.append(
                text("gained" if change > 0 else "lost", count=abs(change), period=self.group.periods[-2])
            )
        yield text("rank"), text("place", rank=entity["rank"], n=len(self.group.ranked)), notes
        if pd.notna(entity["grade"]):
            yield (
                text("grade"),
                entity["grade"],
                [grade_sentence(entity["grade"], entity["grade_chance"], text)],
            )
        if not self.is_small:
            yield text("score"), f"{entity['score_100']:.1f}", [text("scale")]

    def _results(self, own: dict[str, Floats]) -> ShownTable:
        text, spec = self.text, self.group.report.spec
        indicators = [spec.indicators[name] for name in self.names]
        labels = [
            spec.labels[name] + f" ({each.unit})" * bool(each.unit)
            for name, each in zip(self.names, indicators, strict=True)
        ]
        values = _numbers(own["source_value"])
        marks = np.where(own["value"] != own["source_value"], "†", "")
        listing = [
            column(text("indicator"), labels),
            column(text("direction"), (direction_text(each, text) for each in indicators)),
            column(text("your_value"), map(str.__add__, values, marks.tolist()), "s"),
            column(text("rank"), own["indicator_rank"], ",.0f"),
        ]
        if self.is_small:
            return listing
        within = ["±" * (each.direction in ("target", "interval")) for each in indicators]
        return [
            *listing,
            column(text("peer_median"), _numbers(self._coarse(own["peer_median"])), "s"),
            column(
                text("best_quartile"),
                map(str.__add__, within, _numbers(self._coarse(own["best_quartile"]))),
                "s",
            ),
            column(text("obstacle"), own["obstacle_degree"], ".0%"),
        ]

    def _treatments(self, own: dict[str, Floats]) -> Iterator[str]:
        used = _numbers(self._coarse(own["value"]))
        for k in np.flatnonzero(own["value"] != own["source_value"]).tolist():
            key = ("estimated" if np.isnan(own["source_value"][k]) else "limited") + "_only" * self.is_small
            yield f"{self.text(key, value=used[k])} ({self.group.report.spec.labels[self.names[k]]})"

    def _chief(self, sizes: Floats, is_good: bool) -> list[str]:
        chosen = [k for k in np.argsort(-sizes, kind="stable")[:_NAMED] if sizes[k] > 0]
        return [standing_text(self.names[k], is_good, self.group, self.text) for k in chosen]

    def _ways(self, row: int) -> Iterator[str]:
        """Changes that would each be enough, and that ask for nothing that no peer has achieved."""
        now, needed, weights = self.figures["value"][row], self.needed[row], self.group.weights
        rounded = self.grid * np.where(
            needed > now, np.ceil(needed / self.grid), np.floor(needed / self.grid)
        )
        # Past a target, more is worse again.
        low, high = (weights[key].to_numpy() for key in ("ideal_low", "ideal_high"))
        rounded = np.where(needed > now, np.fmin(rounded, high), np.fmax(rounded, low))
        is_achieved = (self.extremes[0] <= needed) & (needed <= self.extremes[1])
        sizes = np.where(is_achieved, np.abs(needed - now) / self.widths, np.nan)
        is_own = now == self.figures["source_value"][row]
        shown_now, shown_needed = _numbers(np.where(is_own, now, self._coarse(now))), _numbers(rounded)
        for k in np.argsort(sizes, kind="stable")[: min(np.isfinite(sizes).sum(), _NAMED)].tolist():
            label = self.group.report.spec.labels[self.names[k]]
            yield self.text("change_to", name=label, now=shown_now[k], needed=shown_needed[k])
        if len(names := np.compress(self.together[row], self.names)) > 1:
            labels = map(self.group.report.spec.labels.__getitem__, names)
            yield self.text("together", names=self.text("comma").join(labels))

    def _trend(self, row: int) -> ShownTable | None:
        if self.past.shape[1] < 2:
            return None
        rows = {self.text("rank"): [f"{rank:,.0f}" for rank in self.past.iloc[row]]}
        if self.group.has_one_scale:
            rows[self.text("score")] = [f"{score:.1f}" for score in self.past_scores[row]]
        cells = zip(self.past.columns, *rows.values(), strict=True)
        return [
            column("", rows),
            *(column(period, (each.replace("nan", "–") for each in own), "s") for period, *own in cells),
        ]

    def _coarse(self, values: Floats) -> Floats:
        return np.asarray(np.round(values / self.grid) * self.grid + 0.0)


def _numbers(values: Floats) -> list[str]:
    shown = column("", values, ",.6g")
    return [shown.shown(k) or "–" for k in range(len(values))]
