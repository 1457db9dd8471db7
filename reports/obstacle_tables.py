"""The report's section on obstacle degrees: by entity, and by indicator and dimension over the periods."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports.blocks import MOST_LINES, Block, lines_chart, shares_chart
from eigenrank.reports.columns import ShownTable, column
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.indicator_system import ancestors
from eigenrank.reports.pivoting import positions
from eigenrank.reports.tables import ranks_and_names

MOST_CHIEF = 3


def degrees_of(group: GroupResults, entities: pd.DataFrame | None = None) -> pd.DataFrame:
    """The obstacle degrees of these entities, or of all ranked ones, with a column for each indicator."""
    return pd.DataFrame(group.matrix("obstacles", "obstacle_degree", entities), columns=group.names)


def by_dimension(group: GroupResults, degrees: pd.DataFrame) -> pd.DataFrame:
    """The degrees added up by each indicator's widest dimension. An indicator in none keeps its column."""
    parents = group.report.spec.parents
    widest = [[*ancestors(name, parents), name][0] for name in degrees.columns]
    return degrees.T.groupby(np.array(widest), sort=False).sum(min_count=1).T


def obstacles(group: GroupResults, text: Texts, entities: pd.DataFrame) -> Iterator[Block]:
    """The section on obstacle degrees, unless no entity falls short on anything."""
    report, means = group.report, _means_by_period(group)
    if means.iloc[-1].isna().all():
        return
    labels, own = _labels(group, means.columns), degrees_of(group, entities)
    yield Block("heading", text("obstacles"))
    yield Block("paragraph", text("obstacles_note"))
    if (group.weights["coefficient"] < 0).any():
        yield Block("paragraph", text("no_obstacle"))
    largest_first = means.sort_values(means.index[-1], axis="columns", ascending=False, kind="stable")
    yield _table_of_means(largest_first, labels, "indicator", text)
    now = largest_first.iloc[-1].dropna()
    yield shares_chart(text("obstacle_chart"), text("obstacles"), map(labels.__getitem__, now.index), now)
    if report.spec.parents:
        dimensions = by_dimension(group, means)
        yield _table_of_means(dimensions, labels, "dimension", text)
        if len(dimensions) > 1 and dimensions.shape[1] <= MOST_LINES:
            series = {labels[str(name)]: 100 * each for name, each in dimensions.items()}
            yield lines_chart(
                text("obstacle_lines"),
                text("period"),
                list(dimensions.index),
                text("obstacle_percent"),
                series,
            )
        listing = [*ranks_and_names(entities, text), *_columns(by_dimension(group, own), labels)]
        yield Block("table", text("entity_obstacles"), listing, keys=2)
    listing = [*ranks_and_names(entities, text), *_chief(own, labels, text)]
    yield Block("table", text("chief_obstacles"), listing, sheet="chief_sheet", keys=2, together=2)


def obstacle_panel(group: GroupResults, text: Texts, entities: pd.DataFrame) -> ShownTable:
    """The workbook's table of obstacle degrees, with a row for each of these entities in each period."""
    report, past = group.report, group.own_rows(group.report.past_obstacles)
    keys = pd.MultiIndex.from_product([[report.run.period], entities["entity"]], names=["period", "entity"])
    degrees = degrees_of(group, entities).set_axis(keys)
    if len(past):
        earlier = past.pivot(index=["period", "entity"], columns="indicator", values="obstacle_degree")
        degrees = pd.concat([earlier.reindex(columns=degrees.columns), degrees])
    rows = entities[["entity", "entity_label"]].merge(degrees.index.to_frame(index=False).reset_index())
    degrees, labels = degrees.iloc[rows["index"].to_numpy()], report.spec.labels
    dimensions = by_dimension(group, degrees).drop(columns=degrees.columns, errors="ignore")
    return [
        column(text("entity"), rows["entity_label"]),
        column(text("period"), rows["period"]),
        *_columns(dimensions, labels),
        *_columns(degrees, labels),
    ]


def _labels(group: GroupResults, names: Iterable[str]) -> dict[str, str]:
    """The spec's labels. An indicator of an earlier period that the spec no longer has keeps its name."""
    return {name: name for name in names} | group.report.spec.labels


def _means_by_period(group: GroupResults) -> pd.DataFrame:
    """The entities' mean degrees, with a row for each period and a column for each indicator."""
    past = group.own_rows(group.report.past_obstacles)
    periods = [*group.report.past_obstacles["period"].unique(), group.report.run.period]
    names = list(dict.fromkeys([*group.names, *sorted(past["indicator"].unique())]))
    cells = positions(past["period"], periods) * len(names) + positions(past["indicator"], names)
    earlier = past["obstacle_degree"].groupby(cells).mean()
    means = np.full((len(periods), len(names)), np.nan)
    means.flat[earlier.index] = earlier
    means[-1, : len(group.names)] = degrees_of(group).mean()
    return pd.DataFrame(means, periods, names)


def _table_of_means(means: pd.DataFrame, labels: dict[str, str], kind: str, text: Texts) -> Block:
    """The table of mean degrees by period. `kind` says whether its rows are indicators or dimensions."""
    listing = [
        column(text(kind), map(labels.get, means.columns)),
        *(
            column(period or text("obstacle_degree"), each, ".1%")
            for period, each in zip(means.index, means.to_numpy(), strict=True)
        ),
    ]
    return Block("table", text(f"mean_obstacles_{kind}"), listing, sheet=f"obstacles_{kind}", covers="named")


def _columns(degrees: pd.DataFrame, labels: dict[str, str]) -> ShownTable:
    return [column(labels[str(name)], each, ".1%") for name, each in degrees.items()]


def _chief(degrees: pd.DataFrame, labels: dict[str, str], text: Texts) -> ShownTable:
    """Each entity's largest obstacles, by name and degree. An indicator with none is not named."""
    names, values = np.array([labels[name] for name in degrees.columns], dtype=object), degrees.to_numpy()
    listing = []
    for place, chosen in enumerate(np.argsort(-values, axis=1, kind="stable").T[:MOST_CHIEF], 1):
        own = values[np.arange(len(values)), chosen]
        listing += [
            column(text("obstacle_number", number=place), np.where(own > 0, names[chosen], np.array(None))),
            column(text("obstacle_degree"), np.where(own > 0, own, np.nan), ".1%"),
        ]
    return listing
