"""The report as a document: its headings, sentences, tables and charts in order, for Word and PDF alike."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from eigenrank.messages.findings import CODES
from eigenrank.messages.labels import Texts
from eigenrank.reports import over_time, sections, tables
from eigenrank.reports.blocks import MOST_BARS, Bar, Block, shares_chart, split_to_fit, without_empty_columns
from eigenrank.reports.columns import ShownTable, column
from eigenrank.reports.decisions import changes_table, decisions_table
from eigenrank.reports.findings import findings_by_kind
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.method_text import method_steps, variants_in_words, weights_in_words
from eigenrank.reports.report_data import ReportData

MOST_ROWS = 1_000
# The shared sections have several tables with a row for each entity.
_MOST_ANALYSED = 400
_MOST_COMPONENTS = 6
_MOST_OF_A_KIND = 10
# Chinese texts put spaces around a name, in case it is in Latin letters. A Chinese name needs none.
_CHINESE = r"[\u3000-\u9fff\uff00-\uffef]"
_SPACE_IN_CHINESE = re.compile(f"(?<={_CHINESE}) (?={_CHINESE})")


def outline(report: ReportData, groups: Sequence[GroupResults]) -> Iterator[Block]:
    """The blocks of the whole document. Each group has its conclusion first, and then a paper's order."""
    text, counts, named = Texts(report.language), Counter[str](), report.with_distinct_names()
    data, working, analyses = (
        partial(_shared, each) for each in (sections.DATA, sections.WORKING, sections.ANALYSES)
    )
    parts = (
        _conclusion,
        data,
        _method,
        _components,
        working,
        _weights,
        _ranking,
        _periods,
        analyses,
        _doubts,
    )
    for group in (GroupResults(named, each.name) for each in groups):
        if group.name:
            yield Block("heading", group.name)
        for part in parts:
            for block in part(group, text):
                kind = "subheading" if block.kind == "heading" and group.name else block.kind
                counts[kind] += 1
                yield replace(
                    block, kind=kind, number=counts[kind], text=_SPACE_IN_CHINESE.sub("", block.text)
                )


def _shared(own: Sequence[sections.Section], group: GroupResults, text: Texts) -> Iterator[Block]:
    """The blocks of sections that the page has too, with their tables fitted to paper."""
    for block in sections.blocks_of(own, group, text, _MOST_ANALYSED):
        yield from _table(block.text, block.table, text, block.keys) if block.table else [block]


def _table(caption: str, listing: ShownTable, text: Texts, keys: int = 1) -> Iterator[Block]:
    """A table fitted to paper: split if wide, cut if long, without empty columns, and omitted if empty."""
    if not (count := len(listing[0].cells)):
        return
    columns = without_empty_columns([replace(each, cells=each.cells[:MOST_ROWS]) for each in listing])
    for k, part in enumerate(split_to_fit(columns, keys)):
        yield Block("table", text("continued", caption=caption) if k else caption, part)
    if count > MOST_ROWS:
        yield Block("paragraph", text("showing", shown=f"{MOST_ROWS:,}", total=f"{count:,}"))


def _conclusion(group: GroupResults, text: Texts) -> Iterator[Block]:
    headline, sentences = tables.conclusion(group, text)
    yield Block("heading", text("conclusion"))
    yield Block("paragraph", " ".join([headline + text("full_stop"), *sentences]))
    yield Block("paragraph", tables.verdict_text(group, text) + text("full_stop"))
    yield from (Block("item", each) for each in group.reasons)


def _method(group: GroupResults, text: Texts) -> Iterator[Block]:
    yield Block("heading", text("method"))
    yield from (Block("paragraph", step) for step in method_steps(group))


def _weights(group: GroupResults, text: Texts) -> Iterator[Block]:
    yield Block("heading", text("weights"))
    yield Block("paragraph", " ".join(weights_in_words(group)))
    yield from _table(text("parameters"), tables.parameters(group, text, with_adequacy=False), text)
    heaviest = group.heaviest
    yield shares_chart(
        text("weights"), group.weights["indicator_label"][heaviest], group.signed_weights[heaviest].tolist()
    )
    if len(heaviest) > MOST_BARS:
        yield Block("paragraph", text("widest", count=MOST_BARS))
    if group.report.spec.dimensions:
        yield from _table(text("dimensions"), tables.tree(group, text), text)


def _components(group: GroupResults, text: Texts) -> Iterator[Block]:
    """The section on principal components. Factor analysis has its own instead."""
    if not group.has_components or group.is_by_factors:
        return
    yield Block("heading", text("structure"))
    if group.report.spec.dimensions:
        yield Block("paragraph", text("components_of_all"))
    if adequacy := tables.adequacy(group.verdict, text):
        yield Block("paragraph", adequacy)
    yield from _table(text("components"), tables.components(group, text), text)
    rows = group.table("components")
    yield shares_chart(text("scree"), [text("pc", number=each) for each in rows["component"]], rows["share"])
    yield from _table(
        text("loadings_defined"), tables.by_component(group, text, "loading", _MOST_COMPONENTS), text
    )
    if group.report.spec.pca.rotation != "none":
        yield from _table(
            text("rotated"), tables.by_component(group, text, "rotated_loading", _MOST_COMPONENTS), text
        )
    if (retained := len(group.retained_shares)) > _MOST_COMPONENTS:
        yield Block("paragraph", text("hidden_components", shown=_MOST_COMPONENTS, retained=retained))


def _ranking(group: GroupResults, text: Texts) -> Iterator[Block]:
    """The section with the ranking, its ranges and grades, the unranked, and the decisions."""
    report, ranked, has_ranges = group.report, group.ranked, bool(group.verdict["refits"])
    spans = (
        list(map(tables.span_text, ranked["rank_low"], ranked["rank_high"], strict=True))
        if has_ranges
        else []
    )
    listing = [
        *tables.ranks_and_names(ranked, text),
        *(
            [column(text("grade"), tables.grade_texts(ranked, report.spec, text))]
            if report.spec.grades
            else []
        ),
        *([column(text("score"), ranked["score"], ".4f")] if report.lead != "points" else []),
        column(text(report.lead), ranked[report.lead], report.lead_format),
        column(
            text("change"),
            (
                f"{each:+}".replace("+0", "0") if pd.notna(each) else None
                for each in group.changes["rank_change"][: len(ranked)]
            ),
            "s",
        ),
        *([column(text("range"), spans, "s")] if has_ranges else []),
    ]
    yield Block("heading", text("ranking"))
    if has_ranges:
        yield Block(
            "paragraph",
            " ".join([text("ranking_note"), *([text("star_note")] if report.spec.grades else [])]),
        )
    yield from _table(text("ranking"), listing, text, keys=2)
    if has_ranges:
        first = ranked[:MOST_BARS]
        last = max(first["rank_high"].max(), 2)
        places = (first[["rank_low", "rank_high", "rank"]].to_numpy(float) - 1) / (last - 1)
        bars = [
            Bar(name, span, *own)
            for name, span, own in zip(first["entity_label"], spans, places.tolist(), strict=False)
        ]
        yield Block("figure", text("ranges_of_first", count=len(first)), bars=bars, axis=("1", f"{last:,}"))
    if report.spec.grades:
        yield from _table(text("grades"), over_time.grade_counts(group, text), text)
    rest = group.ranking[len(ranked) :]
    yield from _table(
        text("not_ranked_table"),
        [column(text("entity"), rest["entity_label"]), column(text("reason"), map(text, rest["status"]))],
        text,
    )
    yield from _table(text("decisions"), decisions_table(group, text), text)
    yield from _table(text("reissued"), changes_table(group, text), text)


def _periods(group: GroupResults, text: Texts) -> Iterator[Block]:
    """The section on ranks and grades over the periods, if there are several."""
    if len(group.periods) < 2:
        return
    yield Block("heading", text("years"))
    yield from _table(
        text("ranks_by_period"), over_time.periods_table(group, text, group.ranked, "rank", ",.0f"), text
    )
    if group.report.spec.grades:
        yield from _table(text("grade_moves"), over_time.grade_moves(group, text), text)


def _doubts(group: GroupResults, text: Texts) -> Iterator[Block]:
    """The sections on how far other choices would change the ranking, and on the findings."""
    yield Block("heading", text("robustness_checks"))
    yield from _table(text("comparison"), tables.agreement(group, text), text)
    yield from (Block("item", each) for each in variants_in_words(group))
    if len(group.findings):
        yield Block("heading", text("findings"))
    for severity, _, messages, more in findings_by_kind(group.findings, CODES, _MOST_OF_A_KIND):
        yield from (Block("item", text("named", name=text(severity), value=each)) for each in messages)
        if more:
            yield Block("item", text("and_more", count=more))
