"""A group's results over its periods, and by grade and category: tables for the report and the workbook."""

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports.report_data import GroupResults
from eigenrank.reports.tables import ShownTable, column, grade_name, grade_texts, span_text
from eigenrank.schemas.views import FIRM_GRADE


def by_period(group: GroupResults, measure: str, entities: pd.DataFrame, kind: type = float) -> pd.DataFrame:
    """A column of the ranking, with a row for each of these entities and a column for each period."""
    history = group.history
    own = history[history["entity"].isin(entities["entity"])]
    cells = own.pivot(index="entity", columns="period", values=measure)
    return cells.reindex(index=entities["entity"], columns=group.periods).astype(kind)


def years(group: GroupResults, text: Texts, entities: pd.DataFrame, measure: str, form: str) -> ShownTable:
    """`by_period` as a table, over the periods of all groups, which share a sheet."""
    cells = by_period(group, measure, entities).reindex(columns=group.report.periods)
    return [column(text("entity"), entities["entity_label"]), *_columns(cells, form)]


def weights_over_time(group: GroupResults, text: Texts) -> ShownTable:
    rows = group.report.past_weights
    rows = rows[rows["group_name"] == group.name]
    cells = rows.pivot(index="indicator", columns="period", values="weight")
    cells = cells.reindex(columns=group.report.periods).sort_values(group.report.run.period, ascending=False)
    labels = dict(rows[["indicator", "indicator_label"]].to_numpy())
    return [column(text("indicator"), map(labels.get, cells.index)), *_columns(cells, ".1%")]


def category_means(group: GroupResults, text: Texts) -> ShownTable:
    """The mean of 60 to 100 in each period, for the categories of the latest, best first."""
    rows, period = group.report.category_means, group.report.run.period
    rows = rows[rows["group_name"] == group.name]
    now = rows[rows["period"] == period].sort_values("mean_score", ascending=False)
    cells = rows.pivot(index="category", columns="period", values="mean_score_100")
    cells = cells.reindex(index=now["category"], columns=group.report.periods or [period])
    return [
        column(str(group.report.spec.category), now["category"]),
        column(text("ranked_count"), now["entities"], ",d"),
        column(text("mean_rank"), now["mean_rank"], ".1f"),
        *_columns(cells.rename(columns={"": text("score_100")}), ".1f"),
    ]


def grade_counts(group: GroupResults, text: Texts) -> ShownTable:
    """Each grade's rule, size and span of ranks, and how many in it are borderline."""
    grades, ranked = group.report.spec.grades, group.ranked
    assert grades
    rules = {name: text(f"by_{grades.by}", bound=grades.levels[name]) for name in grades.names}
    below = grade_name(None, group.report.spec, text)
    if ranked["grade"].isna().any():
        rules[below] = text("under_bound", bound=grades.levels[grades.names[-1]])
    by_grade = ranked.assign(is_close=ranked["grade_chance"] < FIRM_GRADE).groupby(
        ranked["grade"].fillna(below)
    )
    names = list(rules)
    return [
        column(text("grade"), names),
        column(text("rule"), rules.values()),
        column(text("ranked_count"), by_grade.size().reindex(names, fill_value=0), ",d"),
        column(
            text("rank"),
            by_grade["rank"].agg(lambda own: span_text(own.min(), own.max())).reindex(names),
            "s",
        ),
        column(text("borderline"), by_grade["is_close"].sum().reindex(names, fill_value=0), ",d"),
    ]


def grade_moves(group: GroupResults, text: Texts) -> ShownTable:
    """Those whose grade differs from the period before, the best now first."""
    changes = group.changes[: len(group.ranked)]
    rows = group.ranked.assign(before=changes["grade_before"])
    # One that was ranked below every level had no grade, and may have gained one.
    was_graded = changes["rank_change"].notna() & group.has_grades_before
    rows = rows[was_graded & (rows["before"].fillna("") != rows["grade"].fillna(""))]
    return [
        column(text("entity"), rows["entity_label"]),
        column(text("rank"), rows["rank"], ",d"),
        column(text("grade_before"), (grade_name(each, group.report.spec, text) for each in rows["before"])),
        column(text("grade"), grade_texts(rows, group.report.spec, text)),
        column(text("grade_chance"), rows["grade_chance"], ".0%"),
    ]


def _columns(cells: pd.DataFrame, form: str) -> ShownTable:
    return [column(str(period), each, form) for period, each in cells.items()]
