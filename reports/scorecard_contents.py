"""What a scorecard says. No other entity's name, id or own values are in it.

A median or a quartile is often some entity's own value, so whatever rests on the others is rounded to a
coarse grid, and in a small group is withheld.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.methods.arrays import Flags, Floats
from eigenrank.methods.what_if import needed_together
from eigenrank.reports.method_text import direction_text
from eigenrank.reports.over_time import by_period
from eigenrank.reports.report_data import GroupResults
from eigenrank.reports.stored_model import stored_model, values_to_reach
from eigenrank.reports.tables import ShownTable, column, grade_sentence, label_with_unit, standing_text
from eigenrank.spec.evaluation import Spec

LEAST_PEERS = 10
_MOST_NAMED = 3
_TREND_PERIODS = 12


def unranked_card(entity: dict[Any, Any], inputs: pd.DataFrame, spec: Spec, text: Texts) -> dict[str, Any]:
    """Why the entity has no rank, and its own rows of the view `inputs`."""
    own = inputs[(inputs["entity"] == entity["entity"]) & (inputs["group_name"] == entity["group_name"])]
    values = [
        column(text("indicator"), (spec.labels.get(name, name) for name in own["indicator"])),
        column(text("your_value"), own["value"], ",.6g"),
    ]
    return {"status": text("not_ranked", status=text(entity["status"])), "results": values}


class RankedCards:
    """The cards of one group's ranked entities. Figures are (n, p) matrices in the order of the ranking."""

    def __init__(self, group: GroupResults, figures: pd.DataFrame, text: Texts) -> None:
        """`figures` are the group's rows of the view `scorecards`."""
        ranked, spec = group.ranked, group.report.spec
        self.group, self.text = group, text
        self.is_small = len(ranked) < LEAST_PEERS

        self.names = group.weights["indicator"].tolist()
        self.labels = [spec.labels[name] for name in self.names]
        self.indicators = [spec.indicators[name] for name in self.names]
        self.is_distance = np.array([each.direction in ("target", "interval") for each in self.indicators])
        self.is_reciprocal = np.array([each.reciprocal for each in self.indicators])
        self.ranges = np.array([each.range or (None, None) for each in self.indicators], dtype=float).T

        order = pd.MultiIndex.from_product([ranked["entity"], self.names])
        rows = figures.set_index(["entity", "indicator"]).reindex(order).select_dtypes("number")
        self.figures = {str(key): each.to_numpy(float).reshape(len(ranked), -1) for key, each in rows.items()}
        values = self.figures["value"]
        self.grid = _rounding_grid(values)
        self.lowest, self.highest = values.min(axis=0), values.max(axis=0)
        self.lifts = self._lifts()

        self.goals, self.goal_names = _next_grades(group, text) if spec.grades else _next_ranks(group, text)
        self.goals = self.goals - group.extra_scores(ranked)
        self.needed, self.widths = values_to_reach(group, values, self.goals)
        self.together = self._needed_together()

        self.past_ranks = by_period(group, "rank", ranked).iloc[:, -_TREND_PERIODS:]
        self.past_scores = self._past_scores()

    def card(self, row: int, entity: dict[Any, Any]) -> dict[str, Any]:
        """The template's context for a row of the ranking."""
        text, lifts = self.text, self.lifts[row]
        own = {key: matrix[row] for key, matrix in self.figures.items()}
        obstacles = -lifts if self.is_small else np.nan_to_num(own["obstacle_degree"])
        return {
            "status": None,
            "tiles": list(self._tiles(row, entity)),
            "results": self._results(own),
            "treatments": list(self._treatments(own)),
            "note": text("small_group", least=LEAST_PEERS) if self.is_small else text("peers_note"),
            "lifts": self._largest(lifts, helps=True),
            "holds": self._largest(np.where(lifts < 0, obstacles, 0), helps=False),
            "goal": None if self.is_small else self.goal_names[row],
            "ways": list(self._ways(row)),
            "trend": self._trend(row),
        }

    def _lifts(self) -> Floats:
        """How far each indicator lifts each entity above the others. In a small group, ranks alone say so."""
        ranks = self.figures["indicator_rank"]
        if self.is_small:
            # Tied entities take the mean of their places, or a value that most have would be a strength.
            above_middle = (len(ranks) + 1) / 2 - pd.DataFrame(ranks).rank().to_numpy()
            return np.asarray(above_middle * np.sign(self.group.weights["coefficient"].to_numpy()))
        is_constant = (ranks == 1).all(axis=0)
        return np.where(is_constant, 0.0, self.figures["lift"])

    def _needed_together(self) -> Flags:
        """The indicators in which each entity would have to reach the best quarter, as its card shows it."""
        weights = self.group.weights
        shown = self._coarse(self.figures["best_quartile"][0])
        aims = shown + np.where(self.is_distance, weights["ideal_high"], 0)
        signed_weights = (weights["weight"] * np.sign(weights["coefficient"])).to_numpy()
        orientation, model = stored_model(self.group)
        return needed_together(orientation, model, self.figures["value"], self.goals, aims, signed_weights)

    def _past_scores(self) -> Floats:
        """(n, periods) points; or else scores of 60 to 100, but for periods in which the group was small."""
        group, periods = self.group, self.past_ranks.columns
        ranked_counts = group.history.groupby("period")["rank"].count().reindex(periods).to_numpy(int)
        scores = by_period(group, group.report.lead, group.ranked)[periods].to_numpy()
        if group.report.lead == "points":
            return scores
        return np.where(ranked_counts >= LEAST_PEERS, scores, np.nan)

    def _tiles(self, row: int, entity: dict[Any, Any]) -> Iterator[tuple[str, str, list[str]]]:
        """The heading, figure and notes of the rank, the grade and the score."""
        text, change = self.text, self.group.changes["rank_change"].iloc[row]
        if (report := self.group.report).lead == "points":
            notes, gain = [text("points_scale")], self.group.changes["points_change"].iloc[row]
            if pd.notna(gain):
                shown = column("", [gain], f"+{report.lead_format}").shown(0)
                notes.append(text("points_since", change=shown, period=self.group.periods[-2]))
            yield text("points"), format(entity["points"], report.lead_format), notes
        notes = []
        if pd.notna(entity["rank_low"]) and entity["rank_low"] < entity["rank_high"]:
            notes.append(text("your_range", low=entity["rank_low"], high=entity["rank_high"]))
        if pd.notna(change) and change:
            key = "gained" if change > 0 else "lost"
            notes.append(text(key, count=abs(change), period=self.group.periods[-2]))
        yield text("rank"), text("place", rank=entity["rank"], n=len(self.group.ranked)), notes
        grade = entity["grade"]
        if pd.notna(grade):
            yield (
                text("grade"),
                grade,
                [grade_sentence(entity["entity"], grade, entity["grade_chance"], self.group, text)],
            )
        if not self.is_small and self.group.report.lead == "score_100":
            yield text("score"), format(entity["score_100"], self.group.report.lead_format), [text("scale")]

    def _results(self, own: dict[str, Floats]) -> ShownTable:
        text, spec = self.text, self.group.report.spec
        values = _written(own["source_value"])
        for k in _treated(own):
            values[k] += "†"
        listing = [
            column(text("indicator"), (label_with_unit(name, spec) for name in self.names)),
            column(text("direction"), (direction_text(each, text) for each in self.indicators)),
            column(text("your_value"), values, "s"),
            column(text("rank"), own["indicator_rank"], ",.0f"),
        ]
        if self.is_small:
            return listing
        quartiles = _written(self._coarse(own["best_quartile"]))
        for k in np.flatnonzero(self.is_distance).tolist():
            quartiles[k] = f"±{quartiles[k]}"
        return [
            *listing,
            column(text("peer_median"), _written(self._coarse(own["peer_median"])), "s"),
            column(text("best_quartile"), quartiles, "s"),
            column(text("obstacle"), own["obstacle_degree"], ".0%"),
        ]

    def _treatments(self, own: dict[str, Floats]) -> Iterator[str]:
        """A footnote for each value that was imputed or winsorized."""
        used = _written(self._coarse(own["value"]))
        for k in _treated(own):
            key = "estimated" if np.isnan(own["source_value"][k]) else "limited"
            note = self.text(f"{key}_only") if self.is_small else self.text(key, value=used[k])
            yield f"{note} ({self.labels[k]})"

    def _largest(self, sizes: Floats, helps: bool) -> list[str]:
        """The indicators with the largest positive sizes, as strengths or as weaknesses."""
        chosen = [k for k in np.argsort(-sizes, kind="stable")[:_MOST_NAMED].tolist() if sizes[k] > 0]
        return [standing_text(k, helps, self.group, self.text) for k in chosen]

    def _ways(self, row: int) -> Iterator[str]:
        """Changes that would each be enough, and that ask for nothing that no peer has achieved."""
        text, now, needed = self.text, self.figures["value"][row], self.needed[row]
        is_achieved = (self.lowest <= needed) & (needed <= self.highest)
        efforts = np.where(is_achieved, np.abs(needed - now) / self.widths, np.nan)
        is_own = now == self.figures["source_value"][row]
        shown_now = _written(np.where(is_own, now, self._coarse(now)))
        shown_needed = _written(self._rounded_onward(now, needed))
        for k in np.argsort(efforts, kind="stable")[: min(is_achieved.sum(), _MOST_NAMED)].tolist():
            yield text("change_to", name=self.labels[k], now=shown_now[k], needed=shown_needed[k])
        together = np.compress(self.together[row], self.labels)
        if len(together) > 1:
            yield text("together", names=text("comma").join(together))

    def _rounded_onward(self, now: Floats, needed: Floats) -> Floats:
        """The needed values, rounded away from the present ones so that they are still enough."""
        up = self.grid * np.ceil(needed / self.grid)
        down = self.grid * np.floor(needed / self.grid)
        # Zero has no reciprocal, so such a value keeps its first digit.
        for k in np.flatnonzero(self.is_reciprocal & (down <= 0)):
            place = 10.0 ** np.floor(np.log10(needed[k]))
            down[k] = place * np.floor(needed[k] / place)
        # Past a target, more is worse again; and past its range, a value is refused.
        ceiling = np.fmin(self.group.weights["ideal_high"].to_numpy(), self.ranges[1])
        floor = np.fmax(self.group.weights["ideal_low"].to_numpy(), self.ranges[0])
        return np.asarray(np.where(needed > now, np.fmin(up, ceiling), np.fmax(down, floor)))

    def _trend(self, row: int) -> ShownTable | None:
        periods = self.past_ranks.columns
        if len(periods) < 2:
            return None
        lines = {self.text("rank"): _written(self.past_ranks.iloc[row].to_numpy(), ",.0f")}
        report = self.group.report
        if self.group.has_one_scale and (report.lead == "points" or not self.is_small):
            heading = self.text("points" if report.lead == "points" else "score")
            lines[heading] = _written(self.past_scores[row], report.lead_format)
        by_column = zip(periods, *lines.values(), strict=True)
        return [column("", lines), *(column(period, cells, "s") for period, *cells in by_column)]

    def _coarse(self, values: Floats) -> Floats:
        """On the grid, and never zero where a value needs a reciprocal."""
        # Adding zero turns −0 into 0.
        rounded = np.round(values / self.grid) * self.grid + 0.0
        return np.where(self.is_reciprocal, np.maximum(rounded, self.grid), rounded)


def _rounding_grid(values: Floats) -> Floats:
    """For each indicator, the power of ten between a thirtieth and a third of its interquartile range."""
    upper, lower = np.quantile(values, [0.75, 0.25], axis=0)
    otherwise = np.where(
        np.ptp(values, axis=0) > 0, values.std(axis=0), np.abs(values[0]) / 100 + (values[0] == 0)
    )
    spread = np.where(upper > lower, upper - lower, otherwise)
    return np.asarray(10.0 ** np.floor(np.log10(spread / 3)))


def _next_ranks(group: GroupResults, text: Texts) -> tuple[Floats, list[str | None]]:
    """The score that would gain each entity a place, and that goal's heading, if it has one."""
    scores, ranks = group.ranked["score"].to_numpy(), group.ranked["rank"].to_numpy(int)
    return scores[np.maximum(ranks - 2, 0)], [text("next_rank") if rank > 1 else None for rank in ranks]


def _next_grades(group: GroupResults, text: Texts) -> tuple[Floats, list[str | None]]:
    """The score that would give each entity the next grade, and that goal's heading, if it has one."""
    grades, verdict, scores = group.report.spec.grades, group.verdict, group.ranked["score"].to_numpy()
    assert grades
    level_of = {name: level for level, name in enumerate(grades.names)}
    levels = group.ranked["grade"].map(level_of).fillna(len(level_of)).to_numpy(int)
    if grades.by == "points":
        above = levels - 1
        goals = np.take(grades.grading.bounds, above) / group.report.shown_per_score
    elif grades.by == "score":
        above = levels - 1
        width = verdict["score_at_100"] - verdict["score_at_60"]
        goals = verdict["score_at_60"] + width * (np.take(grades.grading.bounds, above) - 60) / 40
    else:
        last_ranks = grades.grading.sizes_from_top(len(scores))
        rank_to_reach = np.append(0, last_ranks)[levels]
        # A level's share may round to nobody.
        above = np.where(rank_to_reach > 0, np.searchsorted(last_ranks, rank_to_reach), -1)
        goals = scores[rank_to_reach - 1]
    # No value changes a grade that was given by decision.
    above = np.where(
        group.ranked["entity"].isin(group.table("adjusted").query("kind == 'grade'")["entity"]), -1, above
    )
    return goals, [text("next_grade", grade=grades.names[k]) if k >= 0 else None for k in above]


def _treated(own: dict[str, Floats]) -> list[int]:
    """The indicators whose value was imputed or winsorized."""
    return list(np.flatnonzero(own["value"] != own["source_value"]).tolist())


def _written(values: Floats, number_format: str = ",.6g") -> list[str]:
    cells = column("", values, number_format)
    return [cells.shown(k) or "–" for k in range(len(values))]
