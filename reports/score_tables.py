"""The report's sections on the scores themselves: in every period of a panel, and in each dimension."""

from collections.abc import Iterator

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports import tables
from eigenrank.reports.blocks import Block, lines_chart
from eigenrank.reports.columns import column
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.over_time import by_period, periods_table


def panel_scores(group: GroupResults, text: Texts, entities: pd.DataFrame) -> Iterator[Block]:
    """The section on each entity's score in every period, if one baseline scored them all."""
    if len(group.periods) < 2 or not group.has_one_scale or group.report.lead == "points":
        return
    means = column(text("mean"), by_period(group, "score", entities).mean(axis=1), ".4f")
    listing = [*periods_table(group, text, entities, "score", ".4f"), means]
    yield Block("heading", text("panel_scores"))
    yield Block("table", text("panel_scores"), listing, sheet="panel_scores", covers="named")
    scores = group.history.groupby("period", sort=False)["score"]
    series = {text("maximum"): scores.max(), text("mean"): scores.mean(), text("minimum"): scores.min()}
    yield lines_chart(text("trend_score"), text("period"), group.periods, text("score"), series)


def dimension_scores(group: GroupResults, text: Texts, entities: pd.DataFrame) -> Iterator[Block]:
    """The section on each entity's score in each dimension, if the spec has any."""
    if "dimensions" in group.report.run.grids:
        listing = tables.by_entity(group, text, entities, "dimensions", "score", ".4f")
        yield Block("heading", text("dimension_scores"))
        yield Block("table", text("dimension_scores"), listing, sheet="dimensions", keys=2)
