"""Show results in a terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from eigenrank.messages.errors import counted
from eigenrank.messages.findings import CODES
from eigenrank.messages.labels import Texts
from eigenrank.progress import plain, plain_console
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.report_data import ReportData
from eigenrank.reports.tables import grade_texts
from eigenrank.schemas.runs import Run
from eigenrank.schemas.views import FIRM_GRADE, RESULT_VIEWS
from eigenrank.sources.connections import literal
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.drafts import advice_on_drafts
from eigenrank.tasks.publication import Publication
from eigenrank.tasks.shelf import front_page

_ENDS = 5
_MOST_GROUPS = 3
_BESIDE = {"source_rows": "rows", "textbook_rank": "textbook"}
_MOST_WEIGHTS = 20
_MOST_DECISIONS = 5
_COLOURS = {
    "stable": "green",
    "caution": "yellow",
    "reference_only": "red",
    "warning": "yellow",
    "note": "dim",
}


def show_results(publication: Publication, spec: Spec) -> None:
    """Print what a run published, and where it can be read."""
    console = plain_console()
    shown, drafts = publication.periods("current"), publication.periods("draft")
    if ranked := [run for run in publication.runs if run.period in (*shown, *drafts)]:
        _show_rankings(console, ranked, spec, is_draft=ranked[-1].period in drafts)
    for note in publication.notes():
        console.print(plain(note))
    for advice in advice_on_drafts(publication, spec):
        console.print(plain(advice), soft_wrap=True)
    if shown:
        published = _span(shown) or "the ranking"
        console.print(plain(f"Published {published} to {spec.warehouse}"), soft_wrap=True)
        query = f"SELECT * FROM ranking WHERE evaluation = {literal(spec.name)} AND is_latest ORDER BY rank"
        console.print(plain(f"  {query}"), soft_wrap=True)
        for period, path in publication.reports.items():
            name = "Report" if path == publication.report else f"Report of {period}"
            console.print(plain(f"{name}: {path}"), soft_wrap=True)
        if publication.reports:
            console.print(plain(f"All results: {front_page(spec)}"), soft_wrap=True)


def _show_rankings(console: Console, good: Sequence[Run], spec: Spec, is_draft: bool) -> None:
    """Print the latest period's rankings in full, and the warnings of every period."""
    latest = good[-1]
    report = ReportData(latest, spec, "en", RESULT_VIEWS["ranking"].from_rows([]), {})
    verdicts, *tables = (latest.tables[name] for name in ("verdicts", "ranking", "weights"))
    for _, verdict in verdicts.head(_MOST_GROUPS).iterrows():
        group = verdict["group_name"]
        ranking, weights = (table[table["group_name"] == group] for table in tables)
        title = ", ".join(filter(None, (spec.name, latest.period, group)))
        title += " (a draft, not published)" if is_draft else ""
        console.print()
        console.print(plain(f"{title}: {verdict['ranked_count']:,} of {len(ranking):,} ranked", "bold"))
        console.print(_ranking_table(GroupResults(report, group)))
        if spec.grades:
            counts = ", ".join(f"{(ranking['grade'] == name).sum():,} {name}" for name in spec.grades.names)
            if below := (ranking["rank"].notna() & ranking["grade"].isna()).sum():
                counts += f", {below:,} below {spec.grades.names[-1]}"
            borderline = (ranking["grade_chance"] < FIRM_GRADE).sum()
            marked = f"the {counted(borderline, 'that is', 'that are')} borderline"
            console.print(plain(f"Grades: {counts}." + (f" * marks {marked}." if borderline else "")))
        for line in _decisions(latest, ranking):
            console.print(plain(line))
        console.print(_weights_table(weights))
        console.print(
            Text.assemble(("Verdict: ", "bold"), (verdict["verdict"], _COLOURS[verdict["verdict"]]))
        )
        console.print(Padding(Text(verdict["reasons"]), (0, 2), expand=False))
    if len(verdicts) > _MOST_GROUPS:
        console.print(f"\nThe warehouse has {counted(len(verdicts) - _MOST_GROUPS, 'more group')}.")
    if len(good) > 1 or len(verdicts) > 1:
        levels = pd.concat(run.tables["verdicts"]["verdict"] for run in good).value_counts()
        console.print("All verdicts: " + ", ".join(f"{count:,} {level}" for level, count in levels.items()))
    findings = pd.concat([run.tables["findings"].assign(period=run.period) for run in good])
    _show_findings(
        console, findings[(findings["severity"] == "warning") | (findings["period"] == latest.period)]
    )


def _decisions(run: Run, ranking: pd.DataFrame) -> Iterator[str]:
    """A line for each grade or bonus in a group's ranking that the spec's `adjustments` gave."""
    adjusted = run.frame("adjusted").query("kind != 'exclude'")
    decided = adjusted.merge(ranking[["group_name", "entity", "entity_label"]])
    for each in decided.head(_MOST_DECISIONS).to_dict("records"):
        given = (
            f"the grade {each['grade']}†" if each["kind"] == "grade" else f"{each['points']:+g} to its points"
        )
        yield f"By decision, {each['entity_label']} gets {given}: {each['reason']}"
    if len(decided) > _MOST_DECISIONS:
        yield f"The view adjusted has {counted(len(decided) - _MOST_DECISIONS, 'more decision')}."


def _ranking_table(group: GroupResults) -> Table:
    ranked, entity = group.ranked, group.report.spec.entity
    beside = {_BESIDE[key]: cells for key, cells in group.beside_rank.items()}
    grades = ["grade"] if group.report.spec.grades else []
    table, has_points = Table(box=box.SIMPLE_HEAD), group.report.lead == "points"
    for heading in (
        "rank",
        "range",
        entity.label or entity.id,
        *(["points"] if has_points else ["score", "60-100"]),
        *beside,
        *grades,
    ):
        table.add_column(plain(heading), justify="left" if len(table.columns) == 2 else "right")
    ends = [ranked] if len(ranked) <= 2 * _ENDS + 1 else [ranked.head(_ENDS), ranked.tail(_ENDS)]
    for end in ends:
        if table.rows:
            table.add_row("...")
        row: Any
        for row in end.itertuples():
            span = "" if pd.isna(row.rank_low) else f"{row.rank_low}-{row.rank_high}"
            cells = [] if has_points else [f"{row.score:.3f}"]
            cells.append(format(getattr(row, group.report.lead), group.report.lead_format))
            cells += [f"{each[row.Index]:,}" for each in beside.values()]
            if grades:
                own = end.loc[[row.Index]]
                cells += grade_texts(own, group.report.spec, Texts("en"), group.graded_by_decision)
            table.add_row(str(row.rank), span, plain(row.entity_label), *map(plain, cells))
    return table


def _weights_table(weights: pd.DataFrame) -> Table:
    table = Table("indicator", "direction", "weight", "coefficient", box=box.SIMPLE_HEAD)
    table.columns[2].justify = table.columns[3].justify = "right"
    row: Any
    for row in weights.nlargest(_MOST_WEIGHTS, "weight").itertuples():
        table.add_row(
            plain(row.indicator_label), row.direction, f"{row.weight:.1%}", f"{row.coefficient:.3f}"
        )
    if len(weights) > _MOST_WEIGHTS:
        table.add_row(f"... and {len(weights) - _MOST_WEIGHTS:,} more")
    return table


def _show_findings(console: Console, findings: pd.DataFrame) -> None:
    """Print each kind of finding once, with its count, its periods and its latest message."""
    console.print()
    console.print(plain("Findings" if len(findings) else "No findings.", "bold"))
    kinds = findings.groupby(["severity", "code"])
    for (severity, code), kind in sorted(
        kinds, key=lambda each: (each[0][0] != "warning", CODES.index(str(each[0][1])))
    ):
        periods = list(kind["period"].unique())
        example = kind[kind["period"] == periods[-1]].iloc[0]
        heading = " in ".join(filter(None, (f"{code} ({len(kind):,})", _span(periods))))
        console.print(Text.assemble("  ", (str(severity), _COLOURS[str(severity)]), " ", plain(heading)))
        where = ", ".join(
            filter(None, (example["period"] if len(periods) > 1 else "", example["group_name"]))
        )
        message = f"[{where}] {example['message']}" if where else example["message"]
        console.print(Padding(plain(message), (0, 0, 0, 4), expand=False))
    console.print()


def _span(periods: Sequence[str]) -> str:
    if len(periods) <= 3:
        return ", ".join(periods)
    return f"{len(periods)} periods from {periods[0]} to {periods[-1]}"
