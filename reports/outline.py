"""The report as a document: its headings, sentences, tables and charts in order, for Word and PDF alike."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import pandas as pd

from eigenrank.messages.findings import CODES
from eigenrank.messages.labels import Texts
from eigenrank.reports import over_time, sections, tables
from eigenrank.reports.blocks import (
    MOST_BARS,
    Bar,
    Block,
    bars_chart,
    rank_axis,
    shares_chart,
    without_empty_columns,
)
from eigenrank.reports.columns import column
from eigenrank.reports.decisions import changes_table, decisions_table
from eigenrank.reports.findings import findings_by_kind
from eigenrank.reports.fitting import split_to_fit
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.method_text import (
    in_prose,
    method_steps,
    run_record,
    span_of,
    variants_formulas,
    variants_in_words,
    varied_choices,
    weights_in_words,
)
from eigenrank.reports.report_data import ReportData

MOST_ROWS = 1_000
# The shared sections have several tables with a row for each entity.
_MOST_ANALYSED = 400
_MOST_COMPONENTS = 6
_MOST_OF_A_KIND = 10
_fitted_table = partial(Block, "table", covers="fit")
# Chinese texts put spaces around a name, in case it is in Latin letters. A Chinese name needs none, and
# Chinese punctuation has its own.
_CHINESE, _STOPS = r"[\u3000-\u9fff\uff00-\uffef]", r"[\u3000-\u303f\uff00-\uffef]"
_SPACE_IN_CHINESE = re.compile(f"(?<={_CHINESE}) (?={_CHINESE})|(?<={_STOPS}) | (?={_STOPS})")


def title(report: ReportData) -> str:
    """The document's title. That of a pooled panel has all of its periods, and any other has its own."""
    pooled = {period for each in report.groups if each.is_pooled for period in each.fitted_periods}
    span = span_of(sorted({*pooled, report.run.period}), Texts(report.language))
    return _SPACE_IN_CHINESE.sub("", report.in_period(report.undated_title, span))


def outline(report: ReportData, groups: Sequence[GroupResults]) -> Iterator[Block]:
    """The blocks of the whole document: each group's chapter, and then the notes for its author."""
    text, counts, named = Texts(report.language), Counter[str](), report.with_distinct_names()
    groups = [GroupResults(named, each.name) for each in groups]
    chapters = (block for group in groups for block in _chapter(group, text))
    for block in chain(chapters, _notes(report, groups, text)):
        counts[block.kind] += 1
        yield replace(block, number=counts[block.kind], text=_SPACE_IN_CHINESE.sub("", block.text))


def _chapter(group: GroupResults, text: Texts) -> Iterator[Block]:
    """One group's conclusion, and then its sections in a paper's order. They never speak of this program."""
    data, working, analyses = (
        partial(sections.blocks_of, each, most=_MOST_ANALYSED)
        for each in (sections.DATA, sections.WORKING, sections.ANALYSES)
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
        _variants,
    )
    if group.name:
        yield Block("heading", group.name)
    for block in (block for part in parts for block in part(group, text)):
        if block.kind == "table":
            yield from _on_paper(_dated(block, group, text), group, text)
        elif block.kind == "figure":
            yield _dated(block, group, text)
        else:
            yield replace(block, kind="subheading") if block.kind == "heading" and group.name else block


def _notes(report: ReportData, groups: Sequence[GroupResults], text: Texts) -> Iterator[Block]:
    """The last pages, with all that concerns whoever runs the spec: findings, changed inputs and the run."""
    yield Block("heading_on_new_page", text("authors_notes"))
    yield Block("paragraph", text("authors_notes_are"))
    yield Block("paragraph", run_record(report))
    for group in groups:
        if group.name:
            yield Block("subheading", group.name)
        for severity, _, messages, more in findings_by_kind(group.findings, CODES, _MOST_OF_A_KIND):
            yield from (Block("item", text("named", name=text(severity), value=each)) for each in messages)
            if more:
                yield Block("item", text("and_more", count=more))
        if len(group.periods) > 1 and not group.has_one_scale and report.lead != "points":
            yield Block("item", text("named", name=text("note"), value=text("own_scales")))
        yield from _on_paper(Block("table", text("reissued"), changes_table(group, text)), group, text)


def _dated(block: Block, group: GroupResults, text: Texts) -> Block:
    """A table or figure with its periods in its caption, if the document is about more than one."""
    report = group.report
    if block.covers == "named" or not (report.periods or group.fitted_periods):
        return block
    periods = (block.covers == "fit" and group.fitted_periods) or [report.run.period]
    return replace(block, text=report.in_period(block.text, span_of(periods, text)))


def _on_paper(block: Block, group: GroupResults, text: Texts) -> Iterator[Block]:
    """A table fitted to paper: split if wide, cut if long, without empty columns, and omitted if empty.

    Its entities are headed as they are in the source.
    """
    if not (count := len(block.table[0].cells)):
        return
    entity = group.report.spec.entity
    name = (entity.label or entity.id).replace("_", " ")
    headings = {text("entity"): name.capitalize() if name.islower() else name}
    columns = without_empty_columns(
        [
            replace(each, heading=headings.get(each.heading, each.heading), cells=each.cells[:MOST_ROWS])
            for each in block.table
        ]
    )
    for k, part in enumerate(split_to_fit(columns, block.keys, block.together)):
        yield Block("table", text("continued", caption=block.text) if k else block.text, part)
    if count > MOST_ROWS:
        yield Block("paragraph", text("showing", shown=f"{MOST_ROWS:,}", total=f"{count:,}"))


def _conclusion(group: GroupResults, text: Texts) -> Iterator[Block]:
    headline, sentences = tables.conclusion(group, text)
    if period := group.report.run.period:
        headline = text("in_period", period=in_prose([period], text), sentence=headline)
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
    yield _fitted_table(text("parameters"), tables.parameters(group, text, with_adequacy=False))
    heaviest = group.heaviest
    labels, weights = group.weights["indicator_label"][heaviest], group.signed_weights[heaviest].tolist()
    yield shares_chart(text("weights"), text("weight"), labels, weights, "fit")
    if len(heaviest) > MOST_BARS:
        yield Block("paragraph", text("widest", count=MOST_BARS))
    if group.report.spec.dimensions:
        yield _fitted_table(text("dimensions"), tables.tree(group, text))


def _components(group: GroupResults, text: Texts) -> Iterator[Block]:
    """The section on principal components. Factor analysis has its own instead."""
    if not group.has_components or group.is_by_factors:
        return
    yield Block("heading", text("structure"))
    if group.report.spec.dimensions:
        yield Block("paragraph", text("components_of_all"))
    if adequacy := tables.adequacy(group.verdict, text):
        yield Block("paragraph", adequacy)
    yield _fitted_table(text("components"), tables.components(group, text))
    rows = group.table("components")
    names = [text("pc", number=each) for each in rows["component"]]
    yield shares_chart(text("scree"), text("share"), names, rows["share"], "fit")
    yield _fitted_table(
        text("loadings_defined"), tables.by_component(group, text, "loading", _MOST_COMPONENTS)
    )
    if group.report.spec.pca.rotation != "none":
        yield _fitted_table(
            text("rotated"), tables.by_component(group, text, "rotated_loading", _MOST_COMPONENTS)
        )
    if (retained := len(group.retained_shares)) > _MOST_COMPONENTS:
        yield Block("paragraph", text("hidden_components", shown=_MOST_COMPONENTS, retained=retained))


def _ranking(group: GroupResults, text: Texts) -> Iterator[Block]:
    """The section with the ranking, its ranges and grades, the unranked, and the decisions."""
    report, ranked, has_ranges = group.report, group.ranked, bool(varied_choices(group))
    spans = (
        list(map(tables.span_text, ranked["rank_low"], ranked["rank_high"], strict=True))
        if has_ranges
        else []
    )
    listing = [
        *tables.ranks_and_names(ranked, text),
        *(
            [column(text("grade"), tables.grade_texts(ranked, report.spec, text, group.graded_by_decision))]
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
    notes = [text("ranking_note")] if has_ranges else []
    notes += [text("star_note")] if has_ranges and report.spec.grades else []
    notes += [text("decided_note")] if group.graded_by_decision else []
    if notes:
        yield Block("paragraph", " ".join(notes))
    yield Block("table", text("ranking"), listing, keys=2)
    if has_ranges:
        first = ranked[:MOST_BARS]
        places = first[["rank_low", "rank_high", "rank"]].to_numpy(int)
        bars = (
            Bar(name, span, *own)
            for name, span, own in zip(first["entity_label"], spans, places.tolist(), strict=False)
        )
        yield bars_chart(
            text("ranges_of_first", count=len(first)),
            rank_axis(text("dot_and_band", name=text("rank")), places.max()),
            bars,
        )
    if report.spec.grades:
        yield Block("table", text("grades"), over_time.grade_counts(group, text))
    rest = group.ranking[len(ranked) :]
    unranked = [
        column(text("entity"), rest["entity_label"]),
        column(text("reason"), map(text, rest["status"])),
    ]
    yield Block("table", text("not_ranked_table"), unranked)
    yield Block("table", text("decisions"), decisions_table(group, text))


def _periods(group: GroupResults, text: Texts) -> Iterator[Block]:
    """The section on ranks and grades over the periods, if there are several."""
    if len(group.periods) < 2:
        return
    yield Block("heading", text("years"))
    ranks = over_time.periods_table(group, text, group.ranked, "rank", ",.0f")
    yield Block("table", text("ranks_by_period"), ranks, covers="named")
    if group.report.spec.grades:
        yield Block("table", text("grade_moves"), over_time.grade_moves(group, text))


def _variants(group: GroupResults, text: Texts) -> Iterator[Block]:
    """The section on how far other choices would change the ranking."""
    yield Block("heading", text("robustness_checks"))
    yield Block("paragraph", tables.agreement_note(group, text))
    yield from (Block("item", each) for each in variants_in_words(group))
    yield Block("table", text("comparison"), tables.agreement(group, text))
    yield from (Block("paragraph", each) for each in variants_formulas(group))
