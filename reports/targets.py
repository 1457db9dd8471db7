"""The values that would bring an entity to the next rank or grade, checked by ranking everyone again."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenrank.methods.arrays import Floats, Integers, batches
from eigenrank.methods.what_if import needed_values
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.precision import on_grid
from eigenrank.reports.rerun import Changes, Rerun
from eigenrank.reports.standing import Standing
from eigenrank.reports.stored_model import stored_model

# Each check fits and ranks the whole group, so checking all of a group's targets grows with its square.
MOST_CHECKED = 2_000
_MOST_TOGETHER = 12
_EASING_STEPS = 20


@dataclass(frozen=True)
class Goals:
    """What each ranked entity aims at next.

    Attributes:
        scores: The published score that it would have to reach.
        aims: The rank that it aims at, or the grade's level from 0. It is below 0 if there is none.
        are_levels: Whether the aims are grade levels.
    """

    scores: Floats
    aims: Integers
    are_levels: bool

    @classmethod
    def next_ranks(cls, group: GroupResults) -> Goals:
        """The goal of each entity to reach the next better rank."""
        scores, ranks = group.ranked["score"].to_numpy(), group.ranked["rank"].to_numpy(int)
        ahead = np.maximum(ranks - 2, 0)
        return cls(scores[ahead], np.where(ranks > 1, ranks[ahead], -1), are_levels=False)

    @classmethod
    def next_grades(cls, group: GroupResults) -> Goals:
        """The goal of each entity to reach the next better grade."""
        grades, verdict, ranked = group.report.spec.grades, group.verdict, group.ranked
        assert grades
        level_of = {name: level for level, name in enumerate(grades.names)}
        levels = ranked["grade"].map(level_of).fillna(len(level_of)).to_numpy(int)
        above = levels - 1
        bounds = np.take(grades.grading.bounds, above)
        if grades.by == "points":
            scores = bounds / group.report.shown_per_score
        elif grades.by == "score":
            scores = (
                verdict["score_at_60"]
                + (verdict["score_at_100"] - verdict["score_at_60"]) * (bounds - 60) / 40
            )
        else:
            last_ranks = grades.grading.sizes_from_top(len(ranked))
            rank_to_reach = np.append(0, last_ranks)[levels]
            # A level's share may round to nobody.
            above = np.where(rank_to_reach > 0, np.searchsorted(last_ranks, rank_to_reach), -1)
            scores = ranked["score"].to_numpy()[rank_to_reach - 1]
        # No value changes a grade that was given by decision.
        is_given = ranked["entity"].isin(group.graded_by_decision)
        return cls(scores, np.where(is_given, -1, above), are_levels=True)


class Targets:
    """The targets of the entities in these `rows` of a group's ranking, for whom `standing` was made.

    The published model suggests a value, which is rounded to `grid`. It is then moved on until a run on the
    changed values would meet the goal. `are_checked` is false where that run cannot be foreseen exactly.
    """

    def __init__(self, standing: Standing, rows: Integers, goals: Goals, grid: Floats) -> None:
        self.group, self.standing, self.rows, self.goals = standing.group, standing, rows, goals
        self.orientation, self.model = stored_model(self.group)
        self.scores = (goals.scores - self.group.extra_scores(self.group.ranked))[rows]
        is_affordable = len(rows) * len(self.group.ranked) <= MOST_CHECKED**2
        self.rerun = Rerun(self.group, (self.orientation, self.model)) if is_affordable else None
        self.are_checked = bool(self.rerun and self.rerun.is_faithful())
        given = np.nan_to_num(self.rerun.given) if self.rerun else standing.ordered
        self.grid = np.where((given == np.round(given)).all(axis=0), np.maximum(grid, 1), grid)
        self.stated = self._stated_bounds()
        self.bounds = np.where(np.isnan(self.stated), standing.ordered[[0, -1]].T, self.stated)
        self.widths = np.ptp(standing.ordered[[0, -1]], axis=0)
        self.widths[self.widths == 0] = 1
        own = standing.values
        self.suggested = np.concatenate(
            [
                needed_values(
                    self.orientation, self.model, own[part], self.scores[part], self.bounds, self.widths
                )
                for part in batches(len(own), own.shape[1] ** 2, 1)
            ]
        )

    def single(self, entity: int) -> Iterator[tuple[int, float]]:
        """Each indicator that would meet the goal alone, with the value needed, the smallest change first."""
        now, suggested = self.standing.values[entity], self.suggested[entity]
        efforts = np.abs(suggested - now) / self.widths
        for k in np.argsort(efforts, kind="stable")[: np.isfinite(efforts).sum()].tolist():
            values = self._onward(k, now[k], suggested[k])
            if (found := next((each for each in values if self._meets(entity, {k: each})), None)) is not None:
                yield k, found

    def together(self, entity: int, aims: Floats) -> Changes:
        """The fewest of the (p,) `aims` that would meet the goal together; none, if a dozen would not."""
        aims = np.clip(
            aims, np.nan_to_num(self.stated[:, 0], nan=-np.inf), np.nan_to_num(self.stated[:, 1], nan=np.inf)
        )
        own, aimed = self.orientation.apply(np.array([self.standing.values[entity], aims]))
        gains = np.maximum(aimed - own, 0) * self.model.coefficients / self.model.scaler.spread
        chosen = np.argsort(-gains, kind="stable")[: min((gains > 0).sum(), _MOST_TOGETHER)].tolist()
        if len(chosen) < 2:
            return {}
        trials = np.tile(own, (len(chosen), 1))
        for count, k in enumerate(chosen):
            trials[count:, k] = aimed[k]
        for last in np.flatnonzero(self.model.apply(trials) >= self.scores[entity]).tolist():
            changes = {k: aims[k] for k in chosen[: last + 1]}
            for each in (self._eased(entity, changes), changes) if last else (changes,):
                if each and self._meets(entity, each):
                    return each if last else {}
        return {}

    def _eased(self, entity: int, changes: Changes) -> Changes:
        """The changes, with the last cut back to what the published model needs; none, if it cannot be."""
        k, own = list(changes)[-1], self.standing.values[entity]
        steps = on_grid(np.linspace(own[k], changes[k], _EASING_STEPS), self.grid[k : k + 1])
        steps = steps[(steps - own[k]) * (changes[k] - steps) > 0]
        trials = np.tile(own, (len(steps) + 1, 1))
        trials[:, list(changes)] = list(changes.values())
        trials[:-1, k] = steps
        enough = steps[self.model.apply(self.orientation.apply(trials))[:-1] >= self.scores[entity]]
        return {**changes, k: float(enough[0])} if len(enough) else {}

    def _meets(self, entity: int, changes: Changes) -> bool:
        """Whether a run with these changes would meet the entity's goal. True, if none is affordable."""
        if not self.rerun:
            return True
        if not (outcome := self.rerun.outcome(self.rows[entity], changes)):
            return False
        place, level = outcome
        return bool((level if self.goals.are_levels else place) <= self.goals.aims[self.rows[entity]])

    def _stated_bounds(self) -> Floats:
        """(p, 2) limits that the spec sets by a range or a gate; NaN where it sets none."""
        indicators = self.standing.indicators
        ranges = np.array([each.range or (None, None) for each in indicators], dtype=float)
        gates = np.array(
            [(each.gate.min, each.gate.max) if each.gate else (None, None) for each in indicators],
            dtype=float,
        )
        lowest = np.fmax(ranges[:, 0], gates[:, 0])
        highest = np.fmin(ranges[:, 1], gates[:, 1])
        return np.column_stack([lowest, highest])

    def _onward(self, k: int, now: float, suggested: float) -> Iterator[float]:
        """Round values from the suggested one on, in growing steps, for as long as they are possible."""
        way, grid, indicator = (
            1 if suggested >= now else -1,
            self.grid[k : k + 1],
            self.standing.indicators[k],
        )
        end = self.bounds[k, (way + 1) // 2]
        # Only a bound that the spec states may be given away. Past a target, more is worse again.
        is_stated = not np.isnan(self.stated[k, (way + 1) // 2])
        if not np.isnan(ideal := self.standing.ideals[k, 0 if way > 0 else 1]):
            end, is_stated = ideal, True
        if indicator.least is not None and suggested > 0:
            # Zero has no reciprocal or log, so a small value keeps its first digit.
            grid = np.minimum(grid, 10.0 ** np.floor(np.log10(suggested)))
        first, steps = way * np.ceil(way * suggested / grid[0]), 0
        while True:
            value = float(on_grid((first + way * steps) * grid, grid)[0])
            is_past = way * (value - end) > 0
            value = float(end) if is_past else value
            if (is_stated or not is_past) and (indicator.least is None or value > indicator.least):
                yield value
            if value == end:
                return
            steps = max(1, 2 * steps)
