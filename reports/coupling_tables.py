"""The report's section on coupling coordination, by entity and over periods."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.methods.coupling import LEVELS, level_of
from eigenrank.reports.blocks import MOST_BARS, Bar, Block, bars_chart, lines_chart, value_axis
from eigenrank.reports.columns import ShownTable, column
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.pivoting import pivoted

_DEGREES = ("coupling", "development", "coordination")


def coupling_of(group: GroupResults, entities: pd.DataFrame) -> pd.DataFrame:
    """These entities' rows of `coupling`, the best coordinated first. An entity may have none."""
    rows = entities[["entity", "entity_label"]].join(
        group.table("coupling").set_index("entity"), "entity", "inner"
    )
    return rows.sort_values("coordination", ascending=False, kind="stable")


def coupled_scores(group: GroupResults, rows: pd.DataFrame) -> ShownTable:
    """A column for each coupled dimension, with the scores of the entities in these rows."""
    spec, names = group.report.spec, list(group.report.run.grids["dimensions"].labels)
    scores = group.matrix("dimensions", "score", rows)
    return [column(spec.labels[name], scores[:, names.index(name)], ".4f") for name in spec.coupling]


def degree_columns(group: GroupResults, text: Texts, rows: pd.DataFrame) -> ShownTable:
    """The columns of coupling C, development T, coordination D, its level, and the lagging dimension."""
    return [
        *(column(text(f"degree_{key}"), rows[key], ".4f") for key in _DEGREES),
        column(text("coupling_level"), (text(f"level_{each}") for each in rows["level"])),
        column(text("lagging"), _lagging(group, text, rows)),
    ]


def coupling_coordination(group: GroupResults, text: Texts, entities: pd.DataFrame) -> Iterator[Block]:
    """The section on coupling coordination, if the spec asks for it."""
    if group.table("coupling").empty or (rows := coupling_of(group, entities)).empty:
        return
    everyone = group.table("coupling")
    mean = everyone["coordination"].mean()
    yield Block("heading", text("coupling"))
    yield Block("paragraph", text("coupling_mean", mean=mean, level=text(f"level_{level_of(mean):.0f}")))
    if uncoupled := len(group.ranked) - len(everyone):
        yield Block("paragraph", text("uncoupled", count=uncoupled))
    yield Block("table", text("coupling_levels"), _levels(everyone, text))
    listing = [
        column(text("entity"), rows["entity_label"]),
        *coupled_scores(group, rows),
        *degree_columns(group, text, rows),
    ]
    yield Block("table", text("coupling"), listing)
    yield _chart(rows[:MOST_BARS], text)
    yield from _over_periods(group, text, rows)


def coupling_panel(group: GroupResults, text: Texts, entities: pd.DataFrame) -> ShownTable:
    """The workbook's table of coupling, with a row for each of these entities in each period."""
    rows = entities[["entity", "entity_label"]].merge(group.coupling_history)
    return [
        column(text("entity"), rows["entity_label"]),
        column(text("period"), rows["period"]),
        *degree_columns(group, text, rows),
        *(column(text(f"degree_{end}"), rows[f"coordination_{end}"], ".4f") for end in ("low", "high")),
    ]


def _lagging(group: GroupResults, text: Texts, rows: pd.DataFrame) -> "pd.Series[str]":
    """The label of each row's weakest dimension."""
    return rows["lagging"].map(group.report.spec.labels).fillna(text("none")).astype("str")


def _levels(rows: pd.DataFrame, text: Texts) -> ShownTable:
    """The table of the levels of coordination, with the number of entities in each."""
    levels = range(1, LEVELS + 1)
    spans = (f"[{(k - 1) / LEVELS:.1f}, {k / LEVELS:.1f}{']' if k == LEVELS else ')'}" for k in levels)
    return [
        column(text("coupling_level"), (text(f"level_{each}") for each in levels)),
        column(text("degree_coordination"), spans, "s"),
        column(text("entity_count"), rows["level"].value_counts().reindex(levels, fill_value=0), ",d"),
    ]


def _chart(rows: pd.DataFrame, text: Texts) -> Block:
    """A chart of each entity's coordination: a dot within its range, or a bar if there were no draws."""
    figures = rows[["entity_label", "coordination", "coordination_low", "coordination_high"]].to_numpy()
    bars = [
        Bar(name, f"{own:.3f}", 0, own)
        if np.isnan(low)
        else Bar(name, f"{own:.3f} ({low:.3f}–{high:.3f})", low, high, own)
        for name, own, low, high in figures
    ]
    key, measure = "coupling_chart", text("degree_coordination")
    if bars[0].mark is not None:
        key, measure = "coupling_chart_ranges", text("dot_and_band", name=measure)
    ends = [end for each in bars for end in (each.start, each.end, each.mark or each.end)]
    return bars_chart(text(key, count=len(bars)), value_axis(measure, ends), bars)


def _over_periods(group: GroupResults, text: Texts, now: pd.DataFrame) -> Iterator[Block]:
    """The tables and chart of coordination by period, for the entities that have it `now`."""
    history = group.coupling_history
    periods = list(history["period"].unique())
    if len(periods) < 2:
        return
    history = history.assign(lagging=_lagging(group, text, history))
    for measure, form in (("coordination", ".3f"), ("lagging", "")):
        cells = pivoted(history, measure, float if form else object, entity=now["entity"], period=periods)
        listing = [
            column(text("entity"), now["entity_label"]),
            *(column(period, each, form) for period, each in zip(periods, cells.T, strict=True)),
        ]
        yield Block("table", text(f"{measure}_by_period"), listing, covers="named")
    by_period = history.groupby("period", sort=False)
    means = by_period[list(_DEGREES)].mean()
    listing = [
        column(text("period"), periods),
        column(text("entity_count"), by_period.size(), ",d"),
        *(column(text(f"degree_{key}"), means[key], ".4f") for key in _DEGREES),
        column(
            text("coupling_level"), (text(f"level_{each:.0f}") for each in level_of(means["coordination"]))
        ),
        column(text("mostly_lagging"), by_period["lagging"].agg(lambda own: text("comma").join(own.mode()))),
    ]
    yield Block("table", text("coupling_means"), listing, covers="named")
    series = {text(f"degree_{key}"): means[key] for key in _DEGREES}
    yield lines_chart(text("coupling_means"), text("period"), periods, text("mean"), series)
    if not group.has_one_scale:
        yield Block("paragraph", text("coupling_own_scales"))
