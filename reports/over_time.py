"""A group's results over its periods, and by grade and category: tables for the report and the workbook."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.messages.labels import Texts
from eigenrank.reports.columns import ShownTable, column
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.pivoting import pivoted, positions
from eigenrank.reports.tables import grade_name, grade_texts, span_text
from eigenrank.schemas.views import FIRM_GRADE


def by_period(group: GroupResults, measure: str, entities: pd.DataFrame, kind: type = float) -> NDArray[Any]:
    """A column of the ranking, with a row for each of these entities and a column for each period."""
    return pivoted(group.history, measure, kind, entity=entities["entity"], period=group.periods)


def periods_table(
    group: GroupResults, text: Texts, entities: pd.DataFrame, measure: str, form: str
) -> ShownTable:
    """A measure of these entities in each period of any group, since all groups share a sheet."""
    periods = group.report.periods
    cells = pivoted(group.history, measure, entity=entities["entity"], period=periods)
    return [column(text("entity"), entities["entity_label"]), *_columns(periods, cells, form)]


def weights_over_time(group: GroupResults, text: Texts) -> ShownTable:
    """Each indicator's weight in each period, with the heaviest of this period first."""
    rows, periods = group.own_rows(group.report.past_weights), group.report.periods
    labels = dict(zip(rows["indicator"].tolist(), rows["indicator_label"].tolist(), strict=True))
    names = sorted(labels)
    cells = pivoted(rows, "weight", indicator=names, period=periods)
    order = np.argsort(-cells[:, -1], kind="stable")
    return [
        column(text("indicator"), (labels[names[k]] for k in order)),
        *_columns(periods, cells[order], ".1%"),
    ]


def category_means(group: GroupResults, text: Texts) -> ShownTable:
    """Each category's mean score of 60 to 100 in each period, with the best of this period first."""
    rows, period = group.own_rows(group.report.category_means), group.report.run.period
    now = rows[rows["period"] == period].sort_values("mean_score", ascending=False)
    periods = group.report.periods or [period]
    cells = pivoted(rows, "mean_score_100", category=now["category"], period=periods)
    return [
        column(str(group.report.spec.category), now["category"]),
        column(text("ranked_count"), now["entities"], ",d"),
        column(text("mean_rank"), now["mean_rank"], ".1f"),
        *_columns([each or text("score_100") for each in periods], cells, ".1f"),
    ]


def grade_counts(group: GroupResults, text: Texts) -> ShownTable:
    """Each grade's rule, size and span of ranks, and how many in it are borderline."""
    grades, ranked = group.report.spec.grades, group.ranked
    assert grades
    rules = {name: text(f"by_{grades.by}", bound=grades.levels[name]) for name in grades.names}
    # The level is -1 below the last grade.
    levels = positions(ranked["grade"], grades.names)
    members = [levels == level for level in range(len(rules))]
    if (levels < 0).any():
        bound = grades.levels[grades.names[-1]]
        rules[grade_name(None, group.report.spec, text)] = text("under_bound", bound=bound)
        members.append(levels < 0)
    ranks, is_borderline = ranked["rank"].to_numpy(int), ranked["grade_chance"].to_numpy() < FIRM_GRADE
    spans = (span_text(*ranks[each][[0, -1]]) if each.any() else None for each in members)
    return [
        column(text("grade"), rules),
        column(text("rule"), rules.values()),
        column(text("ranked_count"), np.sum(members, axis=1), ",d"),
        column(text("rank"), spans, "s"),
        column(text("borderline"), np.sum(members & is_borderline, axis=1), ",d"),
    ]


def grade_moves(group: GroupResults, text: Texts) -> ShownTable:
    """The table of the entities whose grade differs from the period before, the best now first."""
    spec, ranked, changes = group.report.spec, group.ranked, group.changes[: len(group.ranked)]
    below = grade_name(None, spec, text)
    before, now = (
        each.to_numpy(object, na_value=below) for each in (changes["grade_before"], ranked["grade"])
    )
    # An entity that was ranked below every level had no grade, and may have gained one.
    has_moved = changes["rank_change"].notna().to_numpy() & group.has_grades_before & (before != now)
    rows = ranked[has_moved]
    return [
        column(text("entity"), rows["entity_label"]),
        column(text("rank"), rows["rank"], ",d"),
        column(text("grade_before"), before[has_moved]),
        column(text("grade"), grade_texts(rows, spec, text, group.graded_by_decision)),
        column(text("grade_chance"), rows["grade_chance"], ".0%"),
    ]


def _columns(headings: list[str], cells: NDArray[Any], form: str) -> ShownTable:
    return [column(heading, each, form) for heading, each in zip(headings, cells.T, strict=True)]
