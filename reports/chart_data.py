"""What the HTML report's script draws, kept small enough that the file stays under 10 MB."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenrank.messages.labels import Texts
from eigenrank.reports.page import numbers, pack
from eigenrank.reports.report_data import GroupResults
from eigenrank.reports.tables import retained_count
from eigenrank.schemas.text import to_arrow

MOST_ENTITIES = 120_000
MOST_CHARTED = 40
MOST_COMPONENTS = 8
_MOST_CELLS = 3_600_000
_MOST_EXACT_CELLS = 300_000
_MOST_PAST_RANKS = 200_000
_MOST_POINTS = 1_500
_MOST_OUTSIDE = 15
# A rounded contribution is within 1% of a typical one.
_STEPS_PER_DEVIATION = 40


def entity_limit(groups: list[GroupResults]) -> int:
    """How many entities of each group fit."""
    room = min(MOST_ENTITIES, _MOST_CELLS // len(groups[0].weights))
    sizes = sorted(len(group.ranking) for group in groups)
    for k, size in enumerate(sizes):
        if size > (share := (room - sum(sizes[:k])) // (len(sizes) - k)):
            return share
    return sizes[-1]


def is_exact(groups: list[GroupResults]) -> bool:
    return sum(len(group.ranked) * len(group.weights) for group in groups) <= _MOST_EXACT_CELLS


def chart_data(group: GroupResults, text: Texts, limit: int, exact: bool, share: float) -> dict[str, Any]:
    """What the page draws for one group, which has this `share` of the room for past ranks."""
    ranking = group.ranking[:limit]
    weights = group.weights
    ranked = group.ranked[:limit]
    indicators = group.report.spec.indicators
    charted = np.sort(np.argsort(-weights["weight"].to_numpy(), kind="stable")[:MOST_CHARTED])
    gaps = group.matrix("contributions", "contribution", ranked) - group.matrix(
        "contributions", "contribution"
    ).mean(axis=0)
    history = group.report.history[group.report.history["group_name"] == group.name]
    return {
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
        "scores": numbers(ranked["score"], 5 if exact else 4),
        "ends": [group.verdict["score_at_60"], group.verdict["score_at_100"]],
        "indicators": weights["indicator_label"].tolist(),
        "units": [indicators[name].unit or "" for name in weights["indicator"]],
        "weights": numbers(weights["weight"] * np.sign(weights["coefficient"])),
        "charted": charted.tolist(),
        "gaps": numbers(gaps.ravel(), 4) if exact else _rounded(gaps),
        "values": numbers(group.matrix("contributions", "value", ranked).ravel(), 6) if exact else None,
        "history": _history(ranking, history, share),
        **_structure(group, text, charted),
        "boxes": _boxes(group, charted),
        "distances": _distances(group),
    }


def _integers(column: "pd.Series[Any]") -> list[int | None]:
    return [] if column.isna().all() else to_arrow(column).to_pylist()


def _rounded(gaps: NDArray[np.float64]) -> dict[str, object]:
    """Whole steps, as low bytes and then high bytes, which compress to about a byte each."""
    step = max(float(gaps.std()) / _STEPS_PER_DEVIATION, float(np.abs(gaps).max()) / 32_000) or 1.0
    steps = (np.round(gaps / step).ravel() + 32_768 + 128).astype("<u2")
    return {"step": step, "packed": pack(steps.view(np.uint8).reshape(-1, 2).T.tobytes(), level=1)}


def _history(ranking: pd.DataFrame, history: pd.DataFrame, share: float) -> dict[str, object] | None:
    periods = history["period"].unique().tolist()
    if len(periods) < 2:
        return None
    entities = ranking["entity"][: int(share * _MOST_PAST_RANKS) // len(periods)]
    ranks = history[history["entity"].isin(entities)].pivot(index="entity", columns="period", values="rank")
    return {
        "periods": periods,
        "ranks": numbers(ranks.reindex(index=entities, columns=periods).astype(float), 9),
    }


def _structure(group: GroupResults, text: Texts, charted: NDArray[np.intp]) -> dict[str, object]:
    components = group.table("components")[:MOST_CHARTED]
    loadings = group.by_component("loading")
    lengths = np.linalg.norm(loadings, axis=0)
    lengths[lengths == 0] = np.nan
    # All the loadings together hold the matrix that was decomposed, and as correlations they share one scale.
    unit = (loadings / lengths)[:, charted]
    shown = (group.by_component("rotated_loading") / lengths)[: min(retained_count(group), MOST_COMPONENTS)]
    labels = group.weights["indicator_label"].tolist()
    names = []
    for number, row in enumerate(np.nan_to_num(shown), 1):
        chief = np.argsort(-np.abs(row), kind="stable")[:2]
        names.append([text("pc", number=number), *(("−" if row[k] < 0 else "") + labels[k] for k in chief)])
    return {
        "correlations": numbers(np.round(unit.T @ unit, 2)),
        "loadings": numbers(np.round(shown[:, charted].T, 2)),
        "componentNames": names,
        "shares": numbers(components["share"], 4),
        "retained": retained_count(group),
    }


def _boxes(group: GroupResults, charted: NDArray[np.intp]) -> list[dict[str, object]]:
    values = group.matrix("contributions", "value")
    ids = group.ranked_ids
    boxes = []
    for column in (values[:, k] for k in charted):
        ordered = np.sort(column)
        q1, median, q3 = np.interp(
            np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1), np.arange(len(ordered)), ordered
        )
        first = np.searchsorted(ordered, q1 - 1.5 * (q3 - q1))
        last = np.searchsorted(ordered, q3 + 1.5 * (q3 - q1), "right")
        low = ordered[min(first, _MOST_OUTSIDE)]
        high = ordered[max(last, len(ordered) - _MOST_OUTSIDE) - 1]
        outside = np.flatnonzero((column < low) | (column > high))
        unit = (q3 - q1) or np.ptp(ordered) or 1.0
        boxes.append(
            {
                "box": numbers(
                    (np.array([ordered[first], q1, median, q3, ordered[last - 1]]) - median) / unit, 3
                ),
                "outside": numbers((column[outside] - median) / unit, 3),
                "who": [f"{ids.iloc[row]}: {column[row]:.6g}" for row in outside],
            }
        )
    return boxes


def _distances(group: GroupResults) -> dict[str, object] | None:
    """The farthest entities, and an even sample of the others."""
    judged = group.ranked[["entity_label", "rank", "distance"]].dropna()
    if judged.empty:
        return None
    if len(judged) > _MOST_POINTS:
        rows = np.argpartition(-judged["distance"].to_numpy(), _MOST_POINTS // 5)[: _MOST_POINTS // 5]
        judged = judged.iloc[np.union1d(rows, np.arange(0, len(judged), len(judged) // _MOST_POINTS + 1))]
    return {
        "who": judged["entity_label"].tolist(),
        "ranks": judged["rank"].tolist(),
        "values": numbers(judged["distance"], 3),
        "limit": group.verdict["distance_limit"],
    }
