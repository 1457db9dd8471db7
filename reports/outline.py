"""The report as a document: its headings, sentences, tables and charts in order, for Word and PDF alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.reports import over_time, tables
from eigenrank.reports.decisions import changes_table, decisions_table
from eigenrank.reports.method_text import method_steps, weights_in_words
from eigenrank.reports.report_data import GroupResults, ReportData
from eigenrank.reports.tables import ShownTable, column

MOST_ROWS = 1_000
_MOST_BARS = 30
_MOST_PERIODS = 8
_MOST_COMPONENTS = 6
_MOST_OF_A_KIND = 10


@dataclass(frozen=True)
class Bar:
    """A row of a chart: a bar from `start` to `end`, with a dot at `mark` if it has one, all from 0 to 1."""

    name: str
    figure: str
    start: float
    end: float
    mark: float | None = None


@dataclass(frozen=True)
class Block:
    """One element of the document. The `text` of a table or a figure is its caption, after its `number`."""

    kind: Literal["heading", "subheading", "paragraph", "item", "table", "figure"]
    text: str
    table: ShownTable = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    number: int = 0


def outline(report: ReportData, groups: Sequence[GroupResults]) -> Iterator[Block]:
    text, counts, named = Texts(report.language), Counter[str](), report.with_distinct_names()
    for group in (GroupResults(named, each.name) for each in groups):
        if group.name:
            yield Block("heading", group.name)
        for part in (_conclusion, _method, _weights, _components, _ranking, _periods, _doubts):
            for block in part(group, text):
                kind = "subheading" if block.kind == "heading" and group.name else block.kind
                counts[kind] += 1
                yield replace(block, kind=kind, number=counts[kind])


def _table(caption: str, listing: ShownTable, text: Texts) -> Iterator[Block]:
    """A table that has rows, without its empty columns, and with a note if it is cut."""
    if count := len(listing[0].cells):
        columns = (replace(each, cells=each.cells[:MOST_ROWS]) for each in listing)
        yield Block("table", caption, [each for each in columns if pd.notna(list(each.cells)).any()])
    if count > MOST_ROWS:
        yield Block("paragraph", text("showing", shown=f"{MOST_ROWS:,}", total=f"{count:,}"))


def _shares_chart(caption: str, names: Sequence[str], shares: "pd.Series[float]") -> Block:
    largest = shares.max() or 1
    bars = [Bar(name, f"{share:.1%}", 0, share / largest) for name, share in zip(names, shares, strict=True)]
    return Block("figure", caption, bars=bars[:_MOST_BARS])


def _conclusion(group: GroupResults, text: Texts) -> Iterator[Block]:
    headline, sentences = tables.conclusion(group, text)
    yield Block("heading", text("conclusion"))
    yield Block("paragraph", " ".join([headline + text("full_stop"), *sentences]))
    yield Block("paragraph", f"{text('verdict')}: {text(group.verdict['verdict'])}{text('full_stop')}")
    yield from (
        Block("item", each) for each in group.verdict[group.report.words_column("reasons")].splitlines()
    )


def _method(group: GroupResults, text: Texts) -> Iterator[Block]:
    yield Block("heading", text("method"))
    yield from (Block("paragraph", step) for step in method_steps(group))


def _weights(group: GroupResults, text: Texts) -> Iterator[Block]:
    yield Block("heading", text("weights"))
    yield Block("paragraph", " ".join(weights_in_words(group)))
    shown = [
        each for each in tables.parameters(group, text) if each.heading not in ("KMO", text("communality"))
    ]
    yield from _table(text("parameters"), shown, text)
    heaviest = group.weights.sort_values("weight", ascending=False, kind="stable")
    yield _shares_chart(text("weights"), heaviest["indicator_label"].tolist(), heaviest["weight"])
    if len(heaviest) > _MOST_BARS:
        yield Block("paragraph", text("widest", count=_MOST_BARS))
    if group.report.spec.dimensions:
        yield from _table(text("dimensions"), tables.tree(group, text), text)


def _components(group: GroupResults, text: Texts) -> Iterator[Block]:
    if not group.table("tree")["method"].isin(["pca", "distinct"]).any():
        return
    yield Block("heading", text("structure"))
    if adequacy := tables.adequacy(group.verdict, text):
        yield Block("paragraph", adequacy)
    yield from _table(text("components"), tables.components(group, text), text)
    rows = group.table("components")
    yield _shares_chart(text("scree"), [text("pc", number=each) for each in rows["component"]], rows["share"])
    yield from _table(
        text("loadings_defined"), tables.by_component(group, text, "loading", _MOST_COMPONENTS), text
    )
    if group.report.spec.pca.rotation != "none":
        yield from _table(
            text("rotated"), tables.by_component(group, text, "rotated_loading", _MOST_COMPONENTS), text
        )
    if (retained := tables.retained_count(group)) > _MOST_COMPONENTS:
        yield Block("paragraph", text("hidden_components", shown=_MOST_COMPONENTS, retained=retained))


def _ranking(group: GroupResults, text: Texts) -> Iterator[Block]:
    report, ranked, has_ranges = group.report, group.ranked, bool(group.verdict["refits"])
    spans = (
        list(map(tables.span_text, ranked["rank_low"], ranked["rank_high"], strict=True))
        if has_ranges
        else []
    )
    listing = [
        column(text("rank"), ranked["rank"], ",d"),
        column(text("entity"), ranked["entity_label"]),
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
    yield from _table(text("ranking"), listing, text)
    if has_ranges:
        first = ranked[:_MOST_BARS]
        places = (first[["rank_low", "rank_high", "rank"]].to_numpy(float) - 1) / max(
            first["rank_high"].max() - 1, 1
        )
        bars = [
            Bar(name, span, *own)
            for name, span, own in zip(first["entity_label"], spans, places.tolist(), strict=False)
        ]
        yield Block("figure", text("ranges_of_first", count=len(first)), bars=bars)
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
    if len(group.periods) < 2:
        return
    names, *periods = over_time.years(group, text, group.ranked, "rank", ",.0f")
    yield Block("heading", text("years"))
    yield from _table(text("ranks_by_period"), [names, *periods[-_MOST_PERIODS:]], text)
    if len(periods) > _MOST_PERIODS:
        yield Block("paragraph", text("latest_periods", count=_MOST_PERIODS))
    if group.report.spec.grades:
        yield from _table(text("grade_moves"), over_time.grade_moves(group, text), text)


def _doubts(group: GroupResults, text: Texts) -> Iterator[Block]:
    yield Block("heading", text("robustness"))
    yield from _table(text("comparison"), tables.agreement(group, text), text)
    if len(group.findings):
        yield Block("heading", text("findings"))
    for (severity, _), rows in group.findings.groupby(["severity", "code"], sort=False):
        yield from (
            Block("item", f"{text(str(severity))}: {each}") for each in rows["message"][:_MOST_OF_A_KIND]
        )
        if len(rows) > _MOST_OF_A_KIND:
            yield Block("item", text("and_more", count=len(rows) - _MOST_OF_A_KIND))
