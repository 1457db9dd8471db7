"""The Excel workbook of one run: its tables, and formulas that work each score out."""

import io
from collections.abc import Mapping, Sequence

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports import over_time, sections, tables
from eigenrank.reports.columns import ShownTable, column
from eigenrank.reports.coupling_tables import coupling_panel
from eigenrank.reports.decisions import changes_table, decisions_table
from eigenrank.reports.excel_writer import ExcelWriter
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.method_text import method_steps, run_record
from eigenrank.reports.obstacle_tables import obstacle_panel
from eigenrank.reports.report_data import ReportData
from eigenrank.reports.worked_steps import add_steps

MOST_RANKED = 200_000
# Each of these is a cell in six sheets, and 100,000 cells take a second to write.
_MOST_WORKED_CELLS = 25_000
_MOST_PAST_RANKS = 100_000


def workbook(report: ReportData, groups: Sequence[GroupResults]) -> bytes:
    """The workbook for these groups of a report, as the contents of an .xlsx file."""
    target = io.BytesIO()
    text = Texts(report.language)
    writer = ExcelWriter(target, text, bool(report.spec.group))
    most = max(_MOST_WORKED_CELLS // (len(groups) * len(groups[0].weights)), 20)
    for group in groups:
        _add_summary(writer, group, most)
    _add_ranking(writer, report, groups)
    for group in groups:
        _add_over_time(writer, group, _MOST_PAST_RANKS // (len(groups) * max(len(report.periods), 1)))
    for group in groups:
        _add_sections(writer, group, most)
    for group in groups:
        parameters = tables.parameters(group, text)
        rows = range(writer.next_row("weights"), writer.next_row("weights") + len(group.weights))
        headings = [each.heading for each in parameters]
        cells = {
            key: [writer.cell("weights", headings.index(text(key)), row) for row in rows]
            for key in ("coefficient", "anchor", "centre", "spread")
        }
        writer.add("weights", group.name, parameters)
        _add_tables(writer, group, group.ranked[:most])
        add_steps(writer, group, group.ranked[:most], cells)
    writer.workbook.close()
    return target.getvalue()


def _add_summary(writer: ExcelWriter, group: GroupResults, most: int) -> None:
    """Add a group's conclusion and verdict to the first sheet."""
    text, report = writer.text, group.report
    headline, sentences = tables.conclusion(group, text)
    sentences += tables.pointer_to_warnings(group, text)
    lines = [headline, *sentences, "", tables.verdict_text(group, text), *group.reasons, "", text("steps")]
    if len(group.ranked) > most:
        lines.append(text("cut", count=most))
    writer.add("summary", group.name, [column(report.title, [*lines, ""])])


def _add_ranking(writer: ExcelWriter, report: ReportData, groups: Sequence[GroupResults]) -> None:
    """Add the ranking. Groups that are too small to rank are listed too, unless one was asked for."""
    text, ranked = writer.text, {group.name: group for group in groups}
    names = (
        ranked if len(groups) < len(report.groups) else report.run.tables["ranking"]["group_name"].unique()
    )
    listed = [ranked.get(name) or GroupResults(report, name) for name in names]
    fits = sum(len(each.ranking) for each in listed) <= MOST_RANKED
    most = MOST_RANKED if fits else MOST_RANKED // len(listed)
    beside = dict.fromkeys(key for group in groups for key in group.beside_rank)
    for group in listed:
        rows = group.ranking[:most]
        own = pd.DataFrame(group.beside_rank if group.name in ranked else {})
        own = own.reindex(rows.index, columns=list(beside))
        listing = [
            *tables.ranks_and_names(rows, text),
            *([column(text("id"), rows["entity"])] if report.spec.entity.label else []),
            *(_points(group, text, most) if report.lead == "points" else []),
            column(text("score"), rows["score"], ".4f"),
            column(text("score_100"), rows["score_100"], ".1f"),
            *(column(text(key), rows[key], "d") for key in ("rank_low", "rank_high")),
            column(text("change"), group.changes["rank_change"][:most], "d"),
            column(text("status"), map(text, rows["status"])),
            *(column(text(key), own[key], ",d") for key in beside),
        ]
        if report.spec.category:
            listing.append(column(report.spec.category, rows["category"]))
        if report.spec.grades:
            listing.append(column(text("grade"), rows["grade"]))
            listing.append(column(text("grade_chance"), rows["grade_chance"], ".0%"))
        writer.add("ranking", group.name, listing)


def _points(group: GroupResults, text: Texts, most: int) -> ShownTable:
    """The ranking's columns of points and their change."""
    form = group.report.lead_format
    return [
        column(text("points"), group.ranking["points"][:most], form),
        column(text("points_change"), group.changes["points_change"][:most], form),
    ]


def _add_over_time(writer: ExcelWriter, group: GroupResults, most: int) -> None:
    """Add the sheets on grades, periods and categories, for the best so many entities."""
    text, spec, entities = writer.text, group.report.spec, group.ranking[:most]
    has_past = len(group.report.periods) > 1
    listings = {
        "grades": spec.grades and over_time.grade_counts(group, text),
        "grade_moves": spec.grades and has_past and over_time.grade_moves(group, text),
        "ranks_by_period": has_past and over_time.periods_table(group, text, entities, "rank", "d"),
        f"{group.report.lead}_by_period": has_past
        and over_time.periods_table(group, text, entities, group.report.lead, group.report.lead_format),
        "weights_by_period": has_past and over_time.weights_over_time(group, text),
        "categories": spec.category and over_time.category_means(group, text),
    }
    _add_sheets(writer, group, listings)
    if has_past and len(group.ranking) > most:
        writer.add("summary", group.name, [column(group.report.title, [text("years_cut", count=most)])])


def _add_sections(writer: ExcelWriter, group: GroupResults, most: int) -> None:
    """Add the tables of the shared sections, and the panels that are too long for paper."""
    text, entities = writer.text, group.ranked[:most]
    for block in sections.blocks_of(
        (*sections.DATA, *sections.WORKING, *sections.ANALYSES), group, text, most
    ):
        if block.sheet:
            writer.add(block.sheet, group.name, block.table)
    listings = {
        "coupling": group.report.spec.coupling and coupling_panel(group, text, entities),
        "obstacles": obstacle_panel(group, text, entities),
    }
    _add_sheets(writer, group, listings)


def _component_tables(group: GroupResults, text: Texts, entities: pd.DataFrame) -> dict[str, object]:
    """The tables on principal components, by the key of their sheet."""
    return {
        "adequacy_table": pd.notna(group.verdict["kmo"]) and tables.adequacy_table(group.verdict, text),
        "components": tables.components(group, text),
        "loadings": tables.by_component(group, text, "loading"),
        "rotated": group.report.spec.pca.rotation != "none"
        and tables.by_component(group, text, "rotated_loading"),
        "score_coefficients": tables.by_component(group, text, "score_coefficient"),
        "factor_sheet" if group.is_by_factors else "factor_scores": "component_scores"
        in group.report.run.grids
        and tables.by_entity(group, text, entities, "component_scores", "score", ".3f"),
    }


def _add_tables(writer: ExcelWriter, group: GroupResults, entities: pd.DataFrame) -> None:
    """Add the sheets on decisions, components, variants, findings and the method."""
    text = writer.text
    spec = group.report.spec
    findings = group.findings[:MOST_RANKED]
    decided, changed = decisions_table(group, text), changes_table(group, text)
    listings = {
        "decisions": bool(decided[0].cells) and decided,
        "reissued": bool(changed[0].cells) and changed,
        **(_component_tables(group, text, entities) if group.has_components else {}),
        "overall_weight": spec.dimensions and tables.tree(group, text),
        "comparison": tables.by_entity(group, text, entities, "comparison", "rank", "d"),
        "rank_correlation": tables.agreement(group, text),
        "sensitivity": spec.sensitivity and tables.sensitivity(group, text, entities),
        "choice": spec.sensitivity and tables.influence(group, text),
        "findings": [
            column(text("status"), map(text, findings["severity"])),
            column(text("findings"), findings["message"]),
        ],
        "method": [column(text("method"), [*method_steps(group), run_record(group.report)])],
    }
    _add_sheets(writer, group, listings)


def _add_sheets(writer: ExcelWriter, group: GroupResults, listings: Mapping[str, object]) -> None:
    """Add each table to the sheet of its key. One that does not apply is false."""
    for key, listing in listings.items():
        if isinstance(listing, list):
            writer.add(key, group.name, listing)
