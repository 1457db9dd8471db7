"""The HTML report of one run."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from eigenrank.messages.findings import CODES
from eigenrank.messages.labels import Texts
from eigenrank.reports import chart_data, over_time, sections, tables
from eigenrank.reports.blocks import Block, without_empty_columns
from eigenrank.reports.columns import ShownTable, column
from eigenrank.reports.decisions import changes_table, decisions_table
from eigenrank.reports.findings import findings_by_kind
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.method_text import (
    method_steps,
    run_record,
    variants_formulas,
    variants_in_words,
    varied_choices,
    weights_in_words,
)
from eigenrank.reports.page import render
from eigenrank.reports.pivoting import records, rows_with
from eigenrank.reports.report_data import ReportData
from eigenrank.schemas.results import STATUSES

MOST_GROUPS = 30
_LEADERS = 10
_ENDS = 5
_MOST_OF_A_KIND = 20
_MOST_IN_APPENDIX = 20
_MOST_LISTED = 200
# The groups share room for so many entities in the sections that Word has too.
_MOST_ANALYSED = 400
_MOST_SEARCHED = 10_000
_SCRIPT_TEXTS = (
    *("showing", "showing_last", "share", "cumulative", "rank", "component", "score_100", "indicator"),
    *("entity", "own_value", "peer_median", "effect", "was_imputed", "was_winsorized", "no_weights"),
    *("adjustments", "no_spec_lines", "no_match", "found_in", "printed_search", "trial_cut", "too_few_in"),
    *STATUSES,
)


def html_report(report: ReportData, groups: list[GroupResults], links: Sequence[tuple[str, str]] = ()) -> str:
    """The page for these groups of a report. Each of the `links` is a text and an address on the site."""
    text, is_whole = Texts(report.language), len(groups) == len(report.groups)
    report = report.with_distinct_names()
    groups = [GroupResults(report, group.name) for group in groups]
    ranking = report.run.tables["ranking"]
    too_small = set(ranking["group_name"].unique()) - {each.name for each in groups} if is_whole else ()
    ungrouped = rows_with(ranking, "group_name", list(too_small))
    shown = groups[:MOST_GROUPS]
    limit, exact = chart_data.entity_limit(shown), chart_data.is_exact(shown)
    data = {
        "texts": {key: text(key) for key in _SCRIPT_TEXTS}
        | {
            "score_100": text(report.lead),
            "effect": text("effect_points" if report.lead == "points" else "effect"),
        },
        "ungrouped": {
            key: ungrouped[name][:_MOST_SEARCHED].tolist()
            for key, name in (("names", "entity_label"), ("ids", "entity"), ("groups", "group_name"))
        },
        "groups": [chart_data.chart_data(group, text, limit, exact, 1 / len(shown)) for group in shown],
    }
    return render(
        "ranking.html",
        data,
        t=text,
        title=report.title,
        report=report,
        links=links,
        overview=_overview(report, text) if len(groups) > 1 or len(ungrouped) else None,
        ungrouped=[
            column(text("entity"), ungrouped["entity_label"][:_MOST_LISTED]),
            column(text("group"), ungrouped["group_name"][:_MOST_LISTED]),
        ],
        ungrouped_count=len(ungrouped),
        groups_cut=_if_cut(len(groups), MOST_GROUPS),
        exact=exact,
        groups=[
            _sections(group, text, limit)
            | _shared_sections(group, text, max(_MOST_ANALYSED // len(shown), _LEADERS))
            for group in shown
        ],
    )


def _if_cut(count: int, most: int) -> int | None:
    """The limit, if the count is over it; and otherwise None."""
    return most if count > most else None


def _overview(report: ReportData, text: Texts) -> ShownTable:
    """The table of all groups, each with its leader and verdict."""
    firsts = report.run.tables["ranking"].drop_duplicates("group_name")
    return [
        column(text("group"), firsts["group_name"]),
        column(text("ranked_count"), firsts["ranked_count"], ",d"),
        column(text("first"), firsts["entity_label"].where(firsts["rank"].notna())),
        column(text("verdict"), map(text, firsts["verdict"].fillna("too_few"))),
    ]


def _sections(group: GroupResults, text: Texts, limit: int) -> dict[str, Any]:
    """The template's context for one group. A part that is not to be shown is false."""
    verdict = group.verdict
    headline, sentences = tables.conclusion(group, text)
    return {
        "name": group.name,
        "headline": headline,
        "sentences": [*sentences, *tables.pointer_to_warnings(group, text)],
        "verdict": verdict["verdict"],
        "reasons": group.reasons,
        "podium": records(group.ranked[:3]),
        "beside": list(group.beside_rank),
        "has_ranges": bool(varied_choices(group)),
        "cut": _if_cut(len(group.ranking), limit),
        "findings": findings_by_kind(group.findings, CODES, _MOST_OF_A_KIND),
        "decisions": _first_rows(decisions_table(group, text), text),
        "reissued": _first_rows(changes_table(group, text), text),
        "steps": [*method_steps(group), run_record(group.report)],
        "parameters": tables.parameters(group, text),
        **_grades_and_periods(group, text),
        **_weights_and_robustness(group, text),
        **_structure(group, text),
        **_appendix(group, text),
    }


def _shared_sections(group: GroupResults, text: Texts, most: int) -> dict[str, list[list[Any]]]:
    """The sections that Word has too, each as its heading and then its other blocks."""
    found: dict[str, list[list[Any]]] = {}
    for key, own in (("data", sections.DATA), ("working", sections.WORKING), ("analyses", sections.ANALYSES)):
        found[key] = []
        for block in sections.blocks_of(own, group, text, most):
            if block.kind == "heading":
                found[key].append([])
            found[key][-1].append(_for_the_page(block, group.report, text))
    return found


def _for_the_page(block: Block, report: ReportData, text: Texts) -> dict[str, Any]:
    """A block as the template needs it, with its table cut to the rows that a page shows."""
    rows = block.table and _first_rows(without_empty_columns(block.table), text, _MOST_ANALYSED)
    lines = block.lines and block.axis and asdict(block.lines) | {"measure": block.axis.title}
    is_dated = block.kind in ("table", "figure") and block.covers == "period" and report.periods
    return vars(block) | {
        "text": report.in_period(block.text) if is_dated else block.text,
        "lines": lines,
        "rows": rows,
    }


def _grades_and_periods(group: GroupResults, text: Texts) -> dict[str, Any]:
    """The template's context for the grades, earlier periods and categories."""
    spec, has_past = group.report.spec, len(group.periods) > 1
    return {
        "grades": spec.grades and over_time.grade_counts(group, text),
        "moves": spec.grades and _first_rows(over_time.grade_moves(group, text), text),
        "has_grades_before": group.has_grades_before,
        "has_decided_grades": bool(group.graded_by_decision),
        "has_past": has_past,
        "has_one_scale": group.has_one_scale,
        "past_weights": has_past and _first_rows(over_time.weights_over_time(group, text), text),
        "categories": spec.category and _first_rows(over_time.category_means(group, text), text),
    }


def _weights_and_robustness(group: GroupResults, text: Texts) -> dict[str, Any]:
    """The template's context for the weights, and for the ranks under other choices."""
    spec, leaders = group.report.spec, group.ranked[:_LEADERS]
    return {
        "weighing": list(weights_in_words(group)),
        "widest": _if_cut(len(group.weights), chart_data.MOST_CHARTED),
        "is_sum": group.is_sum,
        "tree": spec.dimensions and tables.tree(group, text),
        "dimensions": spec.dimensions and tables.by_entity(group, text, leaders, "dimensions", "rank", "d"),
        "agreement_note": tables.agreement_note(group, text),
        "variant_notes": [*variants_in_words(group), *variants_formulas(group)],
        "agreement": tables.agreement(group, text),
        "variants": tables.by_entity(group, text, leaders, "comparison", "rank", "d"),
        "sensitivity": spec.sensitivity and tables.sensitivity(group, text, leaders),
        "influence": spec.sensitivity and tables.influence(group, text, _LEADERS),
    }


def _structure(group: GroupResults, text: Texts) -> dict[str, Any]:
    """The template's context for the principal components."""
    most, retained = chart_data.MOST_COMPONENTS, len(group.retained_shares)
    factor_scores = []
    if "component_scores" in group.report.run.grids:
        factor_scores = tables.by_entity(
            group, text, group.ranked[:_LEADERS], "component_scores", "score", ".2f"
        )
    return {
        "has_components": group.has_components,
        "is_by_factors": group.is_by_factors,
        "components": tables.components(group, text, chart_data.MOST_CHARTED),
        "adequacy": tables.adequacy(group.verdict, text),
        "hidden_components": {"shown": most, "retained": retained} if retained > most else None,
        "rotated": group.report.spec.pca.rotation != "none",
        "score_coefficients": tables.by_component(group, text, "score_coefficient", most),
        "factor_scores": factor_scores[: 2 + min(most, retained)],
    }


def _first_rows(listing: ShownTable, text: Texts, most: int = _MOST_LISTED) -> dict[str, Any]:
    """A table's first rows, its count of rows, and a note on those that are left out."""
    more = len(listing[0].cells) - most
    return {
        "table": [replace(each, cells=each.cells[:most]) for each in listing],
        "count": len(listing[0].cells),
        "note": text("and_more", count=more) if more > 0 else "",
    }


def _appendix(group: GroupResults, text: Texts) -> dict[str, Any]:
    """The template's context for the appendix: as many loadings and raw values as fit on one sheet."""
    ranked, most = group.ranked, chart_data.MOST_COMPONENTS
    ends = ranked if len(ranked) <= 2 * _ENDS else ranked.iloc[np.r_[:_ENDS, -_ENDS:0]]
    rows = np.sort(group.heaviest[:_MOST_IN_APPENDIX])
    loadings = tables.by_component(group, text, "loading", most)
    components = zip(
        *(group.table("components")[key][:most] for key in ("eigenvalue", "cumulative")), strict=True
    )
    totals = [
        [text("eigenvalue"), text("cumulative")],
        *([f"{eigenvalue:.4g}", f"{cumulative:.1%}"] for eigenvalue, cumulative in components),
    ]
    values = group.raw_values(ends)[:, rows]
    return {
        "appendix_loadings": [
            column(each.heading, [*map(each.shown, rows), *total], "s" if each.format else "")
            for each, total in zip(loadings, totals, strict=False)
        ],
        "appendix_values": [
            column(text("indicator"), group.weights["indicator_label"].iloc[rows]),
            *(
                column(f"{rank}. {name}", own, ",.6g")
                for rank, name, own in zip(ends["rank"], ends["entity_label"], values, strict=True)
            ),
        ],
        "appendix_cut": _if_cut(len(group.weights), _MOST_IN_APPENDIX),
    }
