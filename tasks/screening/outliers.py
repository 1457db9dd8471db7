"""Find outliers, and treat them as the spec says."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from eigenrank.messages.errors import counted
from eigenrank.messages.findings import NOTHING, WINSORIZING_HELPS, Finding
from eigenrank.methods import boxplot, mahalanobis
from eigenrank.methods.arrays import Flags, Floats, Integers, map_threads, select_rows
from eigenrank.methods.combinations import unusual_combinations
from eigenrank.methods.ranks import MIN_ENTITIES
from eigenrank.schemas.results import EXCLUDED
from eigenrank.spec.recipe import direction_of
from eigenrank.tasks.screening.acceptances import Acceptances
from eigenrank.tasks.screening.state import ScreeningState


@dataclass
class _Search:
    """The search for one period's outliers.

    `details` are the lines of the error under `outliers: fail`, and are formatted only if it is raised.
    `excluded` has the rows that are to be left unranked.
    """

    state: ScreeningState
    acceptances: Acceptances
    details: list[Iterable[str]] = field(default_factory=list)
    excluded: set[int] = field(default_factory=set)


def screen_outliers(state: ScreeningState) -> None:
    """Find each group's outliers, in single values and in combinations, and treat them as the spec says."""
    search = _Search(state, Acceptances(state))
    ranked = state.ranked
    for group, rows in state.ranked_rows_by_group():
        if len(rows) >= MIN_ENTITIES:
            span = state.groups[group]
            values = select_rows(state.values[span], ranked[span])
            boxes = _screen_indicators(search, rows, values)
            _screen_combinations(search, group, rows, values, boxes)
            if state.spec.outliers == "winsorize":
                _winsorize(state, rows, values, boxes)
    excluded = np.array(sorted(search.excluded), dtype=np.intp)
    state.set_aside(excluded, EXCLUDED)
    state.report(Finding.EXCLUDED_OUTLIER, excluded)
    state.suspect = state.panel.have_finding(Finding.SUSPECT_TYPO) & ranked
    state.outlier |= state.suspect
    if state.spec.outliers == "fail" and (details := list(chain.from_iterable(search.details))):
        problem = f"screening found {counted(len(details), 'outlier')}, and the spec says outliers: fail."
        raise state.panel.refusal(problem, details, "Correct them, or list them under accept.")


def _screen_indicators(search: _Search, rows: Integers, values: Floats) -> dict[int, boxplot.Box]:
    """Report each indicator's far values, and return the boxes of the indicators that have one."""
    boxes = {}
    for column, found in enumerate(map_threads(_inspect, values.T, values.size)):
        if found is not None:
            boxes[column], far, is_apart = found
            if len(far):
                _report_far_values(search, rows[far], is_apart, column, boxes[column])
    return boxes


def _inspect(values: Floats) -> tuple[boxplot.Box, Integers, Flags] | None:
    """An indicator's box, the rows of its far values, and which of those stand apart.

    The sorted values are dropped here, so that they are not held for every indicator at once.
    """
    if (found := boxplot.inspect(values)) is None:
        return None
    return found.box, found.outliers, found.apart(values[found.outliers])


def _report_far_values(
    search: _Search, rows: Integers, is_apart: Flags, column: int, box: boxplot.Box
) -> None:
    state = search.state
    state.outlier[rows] = True
    doubted = search.acceptances.doubted(rows, column)
    rows, is_apart = rows[doubted], is_apart[doubted]
    values = state.values[rows, column]
    indicator = state.spec.indicators[state.indicators[column]]
    is_bounded = state.spec.skew != "keep" or direction_of(indicator).is_treated or bool(indicator.points)
    advice = WINSORIZING_HELPS if state.spec.outliers == "flag" and not is_bounded else NOTHING
    for finding, own in ((Finding.BOXPLOT_OUTLIER, is_apart), (Finding.IN_THE_TAIL, ~is_apart)):
        state.report(finding, rows[own], column, value=values[own], q1=box.q1, q3=box.q3, advice=advice)
    search.details.append(
        f"{state.describe(row, column)}: {value:.10g}" for row, value in zip(rows, values, strict=True)
    )
    if state.spec.outliers == "exclude":
        search.excluded.update(rows.tolist())


def _screen_combinations(
    search: _Search, group: str, rows: Integers, values: Floats, boxes: dict[int, boxplot.Box]
) -> None:
    """Find and report the entities whose combination of values is unusual.

    Only complete rows are judged: a filled-in value must not make an outlier of its entity.
    """
    state = search.state
    complete = ~state.has_gaps[rows]
    rows = rows[complete]
    # Among five entities or fewer, every indicator has too few values for a box.
    p = len(boxes) or values.shape[1]
    names = state.indicators if state.spec.robustness.draw_by == "values" else []
    if found := unusual_combinations(select_rows(values, complete), boxes, names):
        state.distance[rows] = found.distances
        state.distance_limits[group] = found.cutoff
        if len(found.rows):
            others = np.delete(found.distances, found.rows).max()
            is_apart = boxplot.stand_apart(found.distances[found.rows], others)
            _report_combinations(search, rows[found.rows], is_apart, found.causes, found.cutoff)
    elif len(rows) < (least := mahalanobis.ROWS_PER_INDICATOR * p):
        state.findings.add(Finding.MAHALANOBIS_UNJUDGED, group, n=len(rows), p=p, least=least)


def _report_combinations(
    search: _Search, rows: Integers, is_apart: Flags, causes: list[list[int]], cutoff: float
) -> None:
    state = search.state
    state.outlier[rows] = True
    chief = np.array([each[0] for each in causes])
    names = np.array(
        [state.findings.listed(state.indicators[column] for column in each) for each in causes], dtype=object
    )
    doubted = search.acceptances.doubted(rows, chief)
    rows, chief, names, is_apart = rows[doubted], chief[doubted], names[doubted], is_apart[doubted]
    for finding, own in ((Finding.MAHALANOBIS_OUTLIER, is_apart), (Finding.AT_THE_EDGE, ~is_apart)):
        distances = state.distance[rows[own]]
        state.report(finding, rows[own], chief[own], distance=distances, cutoff=cutoff, causes=names[own])
    search.details.append(
        f"{state.describe(row)}: an unusual combination, mainly in {each}"
        for row, each in zip(rows, names, strict=True)
    )
    if state.spec.outliers in ("exclude", "exclude_combinations"):
        search.excluded.update(rows.tolist())


def _winsorize(state: ScreeningState, rows: Integers, values: Floats, boxes: dict[int, boxplot.Box]) -> None:
    for column, box in boxes.items():
        fences = box.fences(boxplot.USUAL_REACH)
        outside = fences.outside(values[:, column])
        before = values[outside, column]
        after = np.clip(before, fences.low, fences.high)
        state.report(Finding.WINSORIZED, rows[outside], column, value=before, fence=after)
        state.replace(rows[outside], column, after)
