"""The tables that the HTML report and the workbook both show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports.method_text import direction_text
from eigenrank.reports.report_data import GroupResults
from eigenrank.schemas.views import FIRM_GRADE


@dataclass(frozen=True)
class ShownColumn:
    """A column: its heading, its cells, and a Python format for them if they are numbers."""

    heading: str
    cells: Sequence[Any]
    format: str = ""

    def shown(self, row: int) -> str:
        cell = self.cells[row]
        if pd.isna(cell) or not self.format:
            return "" if pd.isna(cell) else str(cell)
        # 1,234,567 reads better than 1.23457e+06.
        is_large = (
            self.format.endswith("g") and 1_000 <= abs(cell) < 1e15 and "e" in format(cell, self.format)
        )
        return re.sub("^-", "−", format(cell, ",.0f" if is_large else self.format))


ShownTable = list[ShownColumn]


def column(heading: str, cells: Any, number_format: str = "") -> ShownColumn:
    return ShownColumn(heading, cells.tolist() if hasattr(cells, "tolist") else list(cells), number_format)


def grade_text(grade: Any, chance: float) -> str:
    """A star marks a borderline one."""
    return "" if pd.isna(grade) else grade + "*" * bool(chance < FIRM_GRADE)


def grade_sentence(grade: str, chance: float, text: Texts) -> str:
    key = "graded" if np.isnan(chance) else "graded_borderline" if chance < FIRM_GRADE else "graded_firmly"
    return text(key, grade=grade, chance=chance)


def standing_text(name: str, is_good: bool, group: GroupResults, text: Texts) -> str:
    """An indicator as a strength or a weakness, such as "low Poverty"."""
    spec = group.report.spec
    ways = {"positive": ("low", "high"), "negative": ("high", "low")}
    way = ways.get(spec.indicators[name].direction, ("off_target", "on_target"))[is_good]
    return text(f"is_{way}", name=spec.labels[name])


def parameters(group: GroupResults, text: Texts) -> ShownTable:
    """Enough to work out any score by hand."""
    weights = group.weights
    indicators = [group.report.spec.indicators[name] for name in group.weights["indicator"]]
    return [
        column(text("indicator"), weights["indicator_label"]),
        column(text("direction"), (direction_text(each, text) for each in indicators)),
        *(
            column(text(key), (getattr(each, key) for each in indicators))
            for key in ("basis", "unit")
            if any(getattr(each, key) for each in indicators)
        ),
        column(text("weight"), weights["weight"], ".1%"),
        *(column(text(key), weights[key], ".7g") for key in ("coefficient", "anchor", "centre", "spread")),
        column("KMO", weights["kmo"], ".2f"),
        column(text("communality"), weights["communality"], ".2f"),
    ]


def tree(group: GroupResults, text: Texts) -> ShownTable:
    rows = group.table("tree")
    labels = group.report.spec.labels
    return [
        column(text("dimension"), (labels.get(name, text("overall")) for name in rows["dimension"])),
        column(text("member"), map(labels.get, rows["member"])),
        column(text("method"), map(text, rows["method"])),
        column(text("weight"), rows["weight"], ".1%"),
        column(text("overall_weight"), rows["overall_weight"], ".1%"),
    ]


def components(group: GroupResults, text: Texts, most: int | None = None) -> ShownTable:
    rows = group.table("components")[:most]
    return [
        column(text("component"), rows["component"], "d"),
        column(text("eigenvalue"), rows["eigenvalue"], ".4g"),
        *(column(text(key), rows[key], ".1%") for key in ("share", "cumulative")),
        column(text("retained"), np.where(rows["retained"], "✓", "")),
    ]


def retained_count(group: GroupResults) -> int:
    return int(group.table("components")["retained"].sum())


def by_component(group: GroupResults, text: Texts, name: str, most: int | None = None) -> ShownTable:
    """A column of `loadings`, with a row for each indicator."""
    entries = group.by_component(name)[: retained_count(group)][:most]
    return [
        column(text("indicator"), group.weights["indicator_label"]),
        *(column(text("pc", number=number), each, ".3f") for number, each in enumerate(entries, 1)),
    ]


def by_entity(
    group: GroupResults, text: Texts, entities: pd.DataFrame, grid: str, measure: str, number_format: str
) -> ShownTable:
    labels = group.report.run.grids[grid].labels
    matrix = group.matrix(grid, measure, entities)
    if grid == "component_scores":
        headings = [text("pc", number=label) for label in labels]
    else:
        headings = list(map(text if grid == "comparison" else group.report.spec.labels.__getitem__, labels))
    return [
        column(text("rank"), entities["rank"], "d"),
        column(text("entity"), entities["entity_label"]),
        *(column(heading, cells, number_format) for heading, cells in zip(headings, matrix.T, strict=True)),
    ]


def agreement(group: GroupResults, text: Texts) -> ShownTable:
    rows = group.table("agreement")
    return [
        column(text("variant"), map(text, rows["variant"])),
        column(text("rank_correlation"), rows["rank_correlation"], ".3f"),
        column(text("top_overlap", top=rows["top_k"].iloc[0]), rows["top_overlap"], ".0%"),
    ]


def sensitivity(group: GroupResults, text: Texts, entities: pd.DataFrame) -> ShownTable:
    rows = entities[["entity", "entity_label"]].merge(group.table("sensitivity"))
    return [
        column(text("rank"), rows["rank"], "d"),
        column(text("entity"), rows["entity_label"]),
        *(column(text(key), rows[key], "d") for key in ("rank_low", "rank_high")),
        column(text("top_chance", top=rows["top_k"].iloc[0]), rows["top_chance"], ".0%"),
    ]


def influence(group: GroupResults, text: Texts, most: int | None = None) -> ShownTable:
    rows = group.table("influence")[:most]
    labels = group.report.spec.labels
    choices = (
        text("without", name=labels[name]) if name else text(choice)
        for choice, name in rows[["choice", "indicator"]].to_numpy()
    )
    return [column(text("choice"), choices), column(text("shift"), rows["mean_rank_shift"], ".1f")]


def conclusion(group: GroupResults, text: Texts) -> tuple[str, list[str]]:
    """A headline, and the sentences that support it."""
    ranked = group.ranked
    weights = group.weights
    comma = text("comma")
    first = ranked[ranked["rank"] == 1]
    names = comma.join(first["entity_label"][:3]) + ("…" if len(first) > 3 else "")
    headline = text("headline" if len(first) == 1 else "headline_tied", first=names, n=len(ranked))
    usual = group.matrix("contributions", "contribution").mean(axis=0)

    def chief(entity: pd.DataFrame, is_good: bool) -> str:
        effects = (group.matrix("contributions", "contribution", entity)[0] - usual) * (1 if is_good else -1)
        names = (weights["indicator"].iloc[k] for k in np.argsort(-effects)[:3] if effects[k] > 0)
        return comma.join(standing_text(name, is_good, group, text) for name in names)

    last = ranked[ranked["rank"] == ranked["rank"].iloc[-1]]
    strengths, weaknesses = chief(first[:1], True), chief(last[:1], False)
    lasts = comma.join(last["entity_label"][:3]) + ("…" if len(last) > 3 else "")
    heaviest = weights.nlargest(3, "weight")[["indicator_label", "weight"]].to_numpy()
    unranked = len(group.ranking) - len(ranked)
    warnings = int((group.findings["severity"] == "warning").sum())
    sentences = (
        len(first) == 1 and strengths and text("why_first", names=strengths),
        len(last) < len(ranked) and text("last", names=lasts),
        len(last) == 1 and weaknesses and text("why_last", names=weaknesses),
        np.ptp(weights["weight"]) > 1e-9
        and text("heaviest", names=comma.join(f"{name} ({weight:.1%})" for name, weight in heaviest)),
        unranked and text("unranked", count=unranked),
        warnings and text("warnings", count=warnings),
    )
    return headline, [each for each in sentences if isinstance(each, str)]
