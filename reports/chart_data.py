"""What the HTML report's script draws, kept small enough that the file stays under 10 MB."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.messages.labels import Texts
from eigenrank.methods.arrays import Integers
from eigenrank.methods.model import Node
from eigenrank.reports.decisions import value_text
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.over_time import by_period
from eigenrank.reports.page import numbers, pack
from eigenrank.reports.pivoting import pivoted, positions, records
from eigenrank.reports.precision import quantile_of_sorted
from eigenrank.reports.report_data import MOST_EXACT_CELLS
from eigenrank.reports.stored_model import stored_model
from eigenrank.reports.tables import component_name, grade_name, grade_texts
from eigenrank.schemas.text import to_arrow
from eigenrank.spec.weighing import top_members

MOST_ENTITIES = 120_000
MOST_CHARTED = 40
MOST_COMPONENTS = 8
_MOST_CELLS = 3_600_000
_MOST_PAST_RANKS = 120_000
_DIGITS = 12
_MOST_POINTS = 1_500
_MOST_OUTSIDE = 15
# A rounded contribution is within 1% of a typical one.
_STEPS_PER_DEVIATION = 40


def entity_limit(groups: list[GroupResults]) -> int:
    """The most entities of one group that the page has room for. Small groups leave theirs to the large."""
    room = min(MOST_ENTITIES, _MOST_CELLS // len(groups[0].weights))
    sizes = sorted(len(group.ranking) for group in groups)
    for k, size in enumerate(sizes):
        share = (room - sum(sizes[:k])) // (len(sizes) - k)
        if size > share:
            return share
    return sizes[-1]


def is_exact(groups: list[GroupResults]) -> bool:
    """Whether the page has room for every value of these groups, unrounded."""
    return sum(len(group.ranked) * len(group.weights) for group in groups) <= MOST_EXACT_CELLS


def chart_data(group: GroupResults, text: Texts, limit: int, exact: bool, share: float) -> dict[str, Any]:
    """What the page draws for one group, which has this `share` of the room for past ranks."""
    ranking, ranked = group.ranking[:limit], group.ranked[:limit]
    charted = np.sort(group.heaviest[:MOST_CHARTED])
    report, has_points = group.report, group.report.lead == "points"
    gaps = group.effects(ranked) * report.shown_per_score
    extra = group.extra_scores(ranked) * report.shown_per_score
    width = 100 if has_points else group.verdict["score_at_100"] - group.verdict["score_at_60"]
    magnitude = float(np.floor(np.log10(width or 1)))
    decimals = int(np.clip(3 - magnitude, 0, 12))
    grades = group.report.spec.grades
    return {
        "name": group.name,
        "count": len(group.ranked),
        "names": ranking["entity_label"].tolist(),
        "ids": None if ranking["entity"].equals(ranking["entity_label"]) else ranking["entity"].tolist(),
        "statuses": ranking["status"][len(ranked) :].tolist(),
        # Differences between neighbours take less room than the ranks themselves.
        "behind": (np.arange(1, len(ranked) + 1) - ranked["rank"].to_numpy(int)).tolist(),
        "up": _integers(ranked["rank"] - ranked["rank_low"]),
        "down": _integers(ranked["rank_high"] - ranked["rank"]),
        "change": _integers(group.changes["rank_change"][: len(ranked)]),
        "beside": [[key, _integers(each[:limit])] for key, each in group.beside_rank.items()],
        # Each is rounded once, to what is shown.
        "decimals": decimals,
        "scores": ranked["score"].round(decimals).tolist(),
        "points": ranked[report.lead].round(report.spec.shown_decimals).tolist(),
        "pointDecimals": report.spec.shown_decimals,
        "pointChanges": numbers(group.changes["points_change"][: len(ranked)], 9) if has_points else None,
        "extra": {row: extra[row] for row in np.flatnonzero(extra).tolist()},
        "grades": grades and grade_texts(ranked, report.spec, text, group.graded_by_decision),
        "chances": _integers((100 * ranked["grade_chance"]).round().astype("Int64")),
        "indicators": group.weights["indicator_label"].tolist(),
        "units": [each.unit or "" for each in group.indicators],
        "weights": numbers(group.signed_weights),
        "charted": charted.tolist(),
        "gaps": numbers(gaps.ravel(), 4) if exact else _rounded(gaps),
        **(
            _values(group, text, ranked)
            | {"model": _model(group, ranked), "marking": _marking(group, ranked)}
            if exact
            else {}
        ),
        "history": _history(group, text, ranking, share),
        **_structure(group, text, charted),
        "boxes": _boxes(group, charted),
        "distances": _distances(group),
    }


def _integers(column: "pd.Series[Any]") -> list[int | None]:
    """A column of whole numbers as a list, which is empty if the column has no value."""
    return [] if column.isna().all() else to_arrow(column).to_pylist()


def _rounded(gaps: NDArray[np.float64]) -> dict[str, object]:
    """The effects as whole multiples of a step, packed. Low bytes come first, so that they compress well."""
    step = max(float(gaps.std()) / _STEPS_PER_DEVIATION, float(np.abs(gaps).max()) / 32_000) or 1.0
    steps = (np.round(gaps / step).ravel() + 32_768 + 128).astype("<u2")
    return {"step": step, "packed": pack(steps.view(np.uint8).reshape(-1, 2).T.tobytes())}


def _values(group: GroupResults, text: Texts, ranked: pd.DataFrame) -> dict[str, object]:
    """The values that were scored, with their originals, medians, corrections and last period's values."""
    values, raw = group.matrix("contributions", "value", ranked).ravel(), group.raw_values(ranked).ravel()
    treated = np.flatnonzero(values != raw)
    corrected = records(group.table("corrected"))
    rows = positions([each["entity"] for each in corrected], ranked["entity"]).tolist()
    found = {
        "values": numbers(values, _DIGITS),
        "originals": dict(zip(treated.tolist(), numbers(raw[treated], _DIGITS), strict=True)),
        "medians": numbers(quantile_of_sorted(group.sorted_values, 0.5), _DIGITS),
        "corrected": {
            row * len(group.names) + group.names.index(each["indicator"]): text(
                "was_corrected", before=value_text(each["source_value"], text), reason=each["reason"]
            )
            for row, each in zip(rows, corrected, strict=True)
            if row >= 0 and each["indicator"] in group.names
        },
    }
    if (before := group.report.before) is not None:
        past = pivoted(group.own_rows(before), "value", entity=ranked["entity"], indicator=group.names)
        found["before"] = [group.report.periods[-2], numbers(past.ravel(), _DIGITS)]
    return found


def _model(group: GroupResults, ranked: pd.DataFrame) -> dict[str, object]:
    """What the page needs to score under other weights: the tree, with each indicator's scaled values."""
    orientation, model = stored_model(group)
    oriented = orientation.apply(group.matrix("contributions", "value", ranked))
    names, labels = group.names, group.report.spec.labels
    columns = model.columns(oriented)

    def describe(node: Node) -> dict[str, object]:
        members = []
        for member, weight, *ends in zip(
            node.members, node.weights.tolist(), node.lowest, node.highest, strict=True
        ):
            own: dict[str, object] = {"weight": weight, "ends": numbers(ends, 15)}
            if isinstance(member, Node):
                # A dimension's extremes move with its weights, unless a baseline or goalposts fix them.
                scores = member.scores(columns)
                own |= describe(member) | {"refitted": bool(np.allclose([scores.min(), scores.max()], ends))}
            else:
                own |= {
                    "name": names[member],
                    "label": labels[names[member]],
                    "scaled": numbers(columns(member), _DIGITS),
                }
            members.append(own)
        return {
            "name": node.name,
            "label": labels.get(node.name),
            "aggregation": node.aggregation,
            "members": members,
        }

    return describe(model.root)


def _marking(group: GroupResults, ranked: pd.DataFrame) -> dict[str, object]:
    """What the page needs to finish a trial's scores as methods/marks.py does, and to write spec lines."""
    spec, verdict = group.report.spec, group.verdict
    bonus = group.given_points(ranked)
    # An indicator may not count in this period, but a spec must weigh it too.
    members = {name: list(each.members) for name, each in spec.dimensions.items()}
    members[""], counted = top_members(spec.dimensions, spec.indicators), set(group.table("tree")["member"])
    return {
        "perPoint": spec.per_point,
        "bonus": {row: points for row, points in enumerate(bonus.tolist()) if points},
        "decimals": spec.decimals,
        "ends": [verdict["score_at_60"], verdict["score_at_100"]] if group.has_baseline else None,
        "scaling": spec.scaling,
        "absent": {name: [each for each in own if each not in counted] for name, own in members.items()},
    }


def _history(
    group: GroupResults, text: Texts, ranking: pd.DataFrame, share: float
) -> dict[str, object] | None:
    """The ranks, grades and scores of the best entities in each period; or None, if there is only one."""
    if len(group.periods) < 2:
        return None
    entities = ranking[: int(share * _MOST_PAST_RANKS) // len(group.periods)]
    report, ranks, grades = group.report, by_period(group, "rank", entities), None
    if report.spec.grades:
        grades = by_period(group, "grade", entities, object)
        is_empty = pd.isna(grades)
        # A period may have been published before the spec had grades.
        is_graded = ~np.isnan(ranks) & ~is_empty.all(axis=0)
        below = grade_name(None, report.spec, text)
        grades = np.where(is_graded, np.where(is_empty, below, grades), "").tolist()
    return {
        "periods": group.periods,
        "grades": grades,
        "ranks": numbers(ranks, 9),
        "scores": numbers(by_period(group, report.lead, entities).round(report.spec.shown_decimals), 9),
    }


def _structure(group: GroupResults, text: Texts, charted: Integers) -> dict[str, object]:
    """The correlations, loadings and shares of variance, for the charts of how the indicators relate."""
    components = group.table("components")[:MOST_CHARTED]
    loadings = group.by_component("loading")
    lengths = np.linalg.norm(loadings, axis=0)
    lengths[lengths == 0] = np.nan
    # All the loadings together hold the matrix that was decomposed, and as correlations they share one scale.
    unit = (loadings / lengths)[:, charted]
    rotated = (group.by_component("rotated_loading") / lengths)[
        : min(len(group.retained_shares), MOST_COMPONENTS)
    ]
    labels = group.weights["indicator_label"].tolist()
    names = []
    for number, row in enumerate(np.nan_to_num(rotated), 1):
        chief = np.argsort(-np.abs(row), kind="stable")[:2]
        names.append(
            [component_name(group, text, number), *(("−" if row[k] < 0 else "") + labels[k] for k in chief)]
        )
    return {
        "correlations": numbers(np.round(unit.T @ unit, 2)),
        "loadings": numbers(np.round(rotated[:, charted].T, 2)),
        "componentNames": names,
        "shares": numbers(components["share"], 4),
        "retained": len(group.retained_shares),
    }


def _boxes(group: GroupResults, charted: Integers) -> list[dict[str, object]]:
    """Each charted indicator's boxplot, in interquartile ranges from its median."""
    values = group.matrix("contributions", "value")
    ids = group.ranked_ids
    boxes = []
    for column, ordered in ((values[:, k], group.sorted_values[:, k]) for k in charted):
        q1, median, q3 = (quantile_of_sorted(ordered, share) for share in (0.25, 0.5, 0.75))
        first = int(np.searchsorted(ordered, q1 - 1.5 * (q3 - q1)))
        last = int(np.searchsorted(ordered, q3 + 1.5 * (q3 - q1), "right"))
        low = ordered[min(first, _MOST_OUTSIDE)]
        high = ordered[max(last, len(ordered) - _MOST_OUTSIDE) - 1]
        outside = np.flatnonzero((column < low) | (column > high))
        unit = (q3 - q1) or np.ptp(ordered) or 1.0
        box = np.array([ordered[first], q1, median, q3, ordered[last - 1]])
        boxes.append(
            {
                "box": numbers((box - median) / unit, 3),
                "outside": numbers((column[outside] - median) / unit, 3),
                "who": [f"{ids.iloc[row]}: {column[row]:,.12g}" for row in outside],
            }
        )
    return boxes


def _distances(group: GroupResults) -> dict[str, object] | None:
    """The Mahalanobis distances to plot: the farthest entities, and an even sample of the others."""
    ranked, distances = group.ranked, group.ranked["distance"].to_numpy()
    rows = np.flatnonzero(~np.isnan(distances))
    if not len(rows):
        return None
    if len(rows) > _MOST_POINTS:
        farthest = np.argpartition(-distances[rows], _MOST_POINTS // 5)[: _MOST_POINTS // 5]
        rows = np.union1d(rows[farthest], rows[:: len(rows) // _MOST_POINTS + 1])
    return {
        "who": ranked["entity_label"].iloc[rows].tolist(),
        "ranks": ranked["rank"].iloc[rows].tolist(),
        "values": numbers(distances[rows], 3),
        "limit": group.verdict["distance_limit"],
    }
