"""What a scorecard says. No other entity's name, id or own values are in it.

A median or a quartile is often some entity's own value, so whatever rests on the others is rounded to a
coarse grid, and in a small group is withheld.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.methods.arrays import Floats
from eigenrank.reports.columns import ShownTable, cell_text, column, written
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.method_text import direction_text, varied_choices
from eigenrank.reports.over_time import by_period
from eigenrank.reports.precision import readable
from eigenrank.reports.standing import MOST_NAMED, Standing
from eigenrank.reports.tables import grade_name, grade_sentence, label_with_unit
from eigenrank.reports.targets import Goals, Targets

LEAST_PEERS = 10
_TREND_PERIODS = 12


@dataclass(frozen=True)
class Part:
    """A section of a card: its heading, and then its sentence, list, table and notes, if it has each.

    `places` has a number from 0 to 1 for each row of the table, which is drawn beside it.
    """

    heading: str
    sentence: str = ""
    items: list[str] = field(default_factory=list)
    table: ShownTable = field(default_factory=list)
    places: list[float] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Card:
    """All that a card says, for its page and its PDF alike.

    Attributes:
        notice: The verdict, or why there is no rank, in the colour of the verdict `tone`.
        tiles: The heading, figure and notes of each of the chief results.
        sides: The parts that stand beside each other, above the other `parts`.
    """

    notice: str
    tone: str
    parts: list[Part]
    tiles: list[tuple[str, str, list[str]]] = field(default_factory=list)
    sides: list[Part] = field(default_factory=list)


class RankedCards:
    """The cards of one group's ranked entities. Figures are (n, p) matrices in the order of the ranking."""

    def __init__(self, group: GroupResults, text: Texts) -> None:
        ranked, spec = group.ranked, group.report.spec
        self.group, self.text, self.spec = group, text, spec
        self.is_small = len(ranked) < LEAST_PEERS
        self.fills_from_peers = spec.missing.method in ("mean", "median")
        self.has_own_points = group.report.lead == "points" and not self.fills_from_peers
        self.names = group.names
        self.standing = Standing(group, ranked)
        self.labels, self.places = self.standing.labels, self.standing.places
        self.starts, self.ranks = self.standing.starts, self.standing.ranks
        self.is_distance = ~np.isnan(self.standing.ideals[:, 0])

        self.earned, self.full_marks = None, 100 * group.signed_weights
        if group.report.lead == "points" and group.is_sum:
            self.earned = group.matrix("contributions", "contribution", ranked) * group.report.shown_per_score
        self.quartiles = self.standing.coarse(self.standing.best_quartiles)
        self.descriptions, self.benchmarks = self._shared_columns()

        self.goals = Goals.next_grades(group) if spec.grades else Goals.next_ranks(group)
        self.targets = Targets(self.standing, np.arange(len(ranked)), self.goals, self.standing.grid)
        self.carried = {
            (each["entity"], each["indicator"]): each for each in group.table("carried").to_dict("records")
        }
        self.periods = group.periods[-_TREND_PERIODS:]
        self.past_ranks = by_period(group, "rank", ranked)[:, -_TREND_PERIODS:]
        self.past_scores = self._past_scores()
        self.changes = group.changes.to_dict("records")
        self.about = self._about()

    def card(self, row: int, entity: dict[Any, Any]) -> Card:
        """The card of the entity in this row of the ranking."""
        text, verdict = self.text, self.group.verdict["verdict"]
        sides = []
        for key, helps in (("lifts", True), ("holds", False)):
            named = self.standing.in_words(row, helps, text)
            sides.append(Part(text(key), "" if named else text("nothing"), named))
        parts = (self._results(row, entity), self._goal(row, entity), self._trend(row), self.about)
        notice = text("card_verdict", verdict=text(verdict), meaning=text(f"means_{verdict}"))
        return Card(notice, verdict, list(filter(None, parts)), list(self._tiles(row, entity)), sides)

    def _tiles(self, row: int, entity: dict[Any, Any]) -> Iterator[tuple[str, str, list[str]]]:
        """The figures at the top of a card: points, rank, grade and score, each with its notes."""
        text, report = self.text, self.group.report
        if report.lead == "points":
            yield from self._points_tile(row, entity)
        place = text("place", rank=entity["rank"], n=len(self.group.ranked))
        yield text("rank"), place, list(self._rank_notes(row, entity))
        if self.spec.grades:
            yield (
                text("grade"),
                grade_name(entity["grade"], self.spec, text),
                [grade_sentence(entity, self.group, text)],
            )
        if not self.is_small and report.lead == "score_100":
            yield (
                text("score_100"),
                format(entity["score_100"], report.lead_format),
                [text("scale" if pd.isna(entity["baseline_id"]) else "baseline_scale")],
            )

    def _points_tile(self, row: int, entity: dict[Any, Any]) -> Iterator[tuple[str, str, list[str]]]:
        """The tile of points. They are rounded where they would give away the average that fills a gap."""
        text, form = self.text, self.group.report.lead_format
        if self.fills_from_peers and np.isnan(self.standing.source_values[row]).any():
            if not self.is_small:
                yield text("points"), format(entity["points"], ".0f"), [text("points_with_average")]
            return
        notes = [text("points_scale")]
        if pd.notna(gain := self.changes[row]["points_change"]) and not (
            self.fills_from_peers and self.is_small
        ):
            shown = cell_text(gain, "+.0f" if self.fills_from_peers else f"+{form}")
            notes.append(text("points_since", change=shown, period=self.group.periods[-2]))
        yield text("points"), format(entity["points"], form), notes

    def _rank_notes(self, row: int, entity: dict[Any, Any]) -> Iterator[str]:
        """The notes under the rank: its range, and the places gained among those ranked in both periods."""
        change, alike = (self.changes[row][key] for key in ("rank_change", "like_for_like_change"))
        if pd.notna(entity["rank_low"]) and entity["rank_low"] < entity["rank_high"]:
            yield self.text("your_range", low=entity["rank_low"], high=entity["rank_high"])
        if pd.notna(alike) and (alike or change):
            move = self.text(
                "gained" if alike > 0 else "lost" if alike else "level",
                count=abs(alike),
                period=self.group.periods[-2],
            )
            yield move if alike == change else self.text("among_both", move=move)

    def _shared_columns(self) -> tuple[ShownTable, ShownTable]:
        """The columns that are the same on every card: those about the indicators, and about the peers."""
        text, standing = self.text, self.standing
        quartiles = (
            "±" * bool(near) + each
            for near, each in zip(self.is_distance, written(self.quartiles), strict=True)
        )
        descriptions = [
            column(text("indicator"), (label_with_unit(name, self.spec, text) for name in self.names)),
            column(text("direction"), (direction_text(each, text) for each in standing.indicators)),
        ]
        return descriptions, [
            column(text("peer_median"), written(standing.coarse(standing.medians)), "s"),
            column(text("best_quartile"), quartiles, "s"),
        ]

    def _results(self, row: int, entity: dict[Any, Any]) -> Part:
        """The table of the entity's value and rank on each indicator, beside the peers' figures."""
        text, standing = self.text, self.standing
        values = written(readable(standing.source_values[row], standing.grid))
        treatments = dict(self._treatments(row, entity["entity"]))
        listing = [
            *self.descriptions,
            column(
                text("your_value"), (each + "†" * (k in treatments) for k, each in enumerate(values)), "s"
            ),
            column(text("rank"), self.ranks[row], ",.0f"),
        ]
        if not self.is_small:
            listing += [*self.benchmarks, column(text("obstacle"), standing.shortfalls[row], ".0%")]
        if self.earned is not None:
            # A value that was filled in or limited may come from the others', and would give theirs away.
            earned = (
                "–" if k in treatments else text("earned_of", earned=own, full=full)
                for k, (own, full) in enumerate(zip(self.earned[row], self.full_marks, strict=True))
            )
            listing.append(column(text("earned"), earned, "s"))
        notes = [text("footnote", name=self.labels[k], note=note) for k, note in treatments.items()]
        if self.spec.aggregates:
            notes.append(text("your_rows", count=entity["source_rows"]))
        notes.append(text("small_group", least=LEAST_PEERS) if self.is_small else text("peers_note"))
        return Part(
            text("your_results"), table=listing, places=self.places[row].round(3).tolist(), notes=notes
        )

    def _shown(self, values: Floats, row: int, entity: str) -> list[str]:
        """An entity's (p,) values as text. A value that was derived from the others' is rounded coarsely."""
        is_own = (values == self.standing.source_values[row]) | [
            (entity, name) in self.carried for name in self.names
        ]
        return written(np.where(is_own, readable(values, self.standing.grid), self.standing.coarse(values)))

    def _treatments(self, row: int, entity: str) -> Iterator[tuple[int, str]]:
        """A footnote for each value that was filled in or winsorized."""
        source = self.standing.source_values[row]
        for k in np.flatnonzero(self.standing.values[row] != source).tolist():
            used = self._shown(self.standing.values[row], row, entity)[k]
            key = "estimated" if np.isnan(source[k]) else "limited"
            if carried := self.carried.get((entity, self.names[k])):
                key = "carried" if pd.isna(carried["to_period"]) else "interpolated"
                yield k, self.text(key, value=used, period=carried["from_period"])
            else:
                yield k, self.text(f"{key}_only") if self.is_small else self.text(key, value=used)

    def _goal(self, row: int, entity: dict[Any, Any]) -> Part | None:
        """The changes that would reach the next grade or rank. The best, and a small group, get none."""
        text, aim, grades = self.text, self.goals.aims[row], self.spec.grades
        if self.is_small or aim < 0:
            return None
        now = self._shown(self.starts[row], row, entity["entity"])

        def change(k: int, value: float) -> str:
            return text("change_to", name=self.labels[k], now=now[k], needed=cell_text(value, ",.12g"))

        ways = [change(*each) for each in islice(self.targets.single(row), MOST_NAMED)]
        # A value is near enough to a target on its own side of it.
        low, high = self.standing.ideals.T
        near = np.clip(self.standing.values[row], low - self.quartiles, high + self.quartiles)
        if several := self.targets.together(row, np.where(self.is_distance, near.round(12), self.quartiles)):
            ways.append(
                text("together", changes=text("semicolon").join(change(*each) for each in several.items()))
            )
        promise = "any_one" if len(ways) > 1 else "only_this"
        if grades and grades.by == "points" and self.has_own_points:
            promise += "_for_points"
        sentence = "no_one" if not ways else promise if self.targets.are_checked else "about_this"
        return Part(
            text("next_grade", grade=grades.names[aim]) if grades else text("next_rank"), text(sentence), ways
        )

    def _past_scores(self) -> Floats:
        """The (n, periods) points or scores, with NaN where a small group's scores must be withheld."""
        group, periods = self.group, self.periods
        ranked_counts = group.history.groupby("period")["rank"].count().reindex(periods).to_numpy(int)
        scores = by_period(group, group.report.lead, group.ranked)[:, -_TREND_PERIODS:]
        return np.where((ranked_counts >= LEAST_PEERS) | self.has_own_points, scores, np.nan)

    def _trend(self, row: int) -> Part | None:
        """The table of the entity's rank and score in recent periods, if there are several."""
        periods, report = self.periods, self.group.report
        if len(periods) < 2:
            return None
        lines = {self.text("rank"): written(self.past_ranks[row], ",.0f")}
        if self.group.has_one_scale and (self.has_own_points or not self.is_small):
            heading = self.text(report.lead)
            lines[heading] = written(
                self.past_scores[row], ".0f" if self.fills_from_peers else report.lead_format
            )
        by_column = zip(periods, *lines.values(), strict=True)
        listing = [column("", lines), *(column(period, cells, "s") for period, *cells in by_column)]
        return Part(self.text("trend"), table=listing)

    def _about(self) -> Part | None:
        """The closing notes, on how grades are given and how rank ranges are found."""
        text, grades, notes = self.text, self.spec.grades, []
        if grades:
            rules = (
                text(f"takes_{grades.by}", grade=name, bound=grades.levels[name]) for name in grades.names
            )
            notes.append(text(f"grades_are_{grades.by}", rules=text("semicolon").join(rules)))
        if varied := varied_choices(self.group):
            notes.append(
                text("trials_vary", choices=text("semicolon").join(text(f"varies_{each}") for each in varied))
            )
        return Part(text("how_to_read"), notes=notes) if notes else None
