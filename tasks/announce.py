"""Show what a flow run published in Prefect's log and as its artifacts."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from eigenrank.messages.errors import listed
from eigenrank.schemas.runs import Run, open_questions
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.questions import questions_in_words
from eigenrank.tasks.publication import Publication, moves_among
from eigenrank.tasks.runtime.artifacts import (
    BELOW_FIRST,
    FIRST_ON_PAGE,
    bullets,
    create_artifact,
    report_link,
    table,
    verbatim,
)
from eigenrank.tasks.runtime.flow_run import in_flow_run, log, tell_operator
from eigenrank.tasks.runtime.step import step

_MOST_ROWS = 100
_LEAST_OF_A_GROUP = 3
_OUTCOMES = {
    "current": "published",
    "skipped": "unchanged",
    "overtaken": "overtaken by a later run",
    "draft": "locked, kept as a draft",
    "withdrawn": "withdrawn, still hidden",
    "failed": "failed",
}


@step
def announce(publication: Publication, spec: Spec) -> None:
    """In a flow run, log what was published, and attach a summary and each period's results.

    Args:
        publication: The result of `publish` or of `report`.
    """
    if not in_flow_run():
        return
    if published := publication.periods("current"):
        tell_operator(f"{spec.name}: published {listed(published) or 'the ranking'}.")
    for note in publication.notes():
        log(note)
        tell_operator(f"{spec.name}: {note}")
    revisions = publication.named_revisions()
    _summarize(publication, spec)
    for run in publication.runs:
        if run.has_results and publication.state_of(run) not in ("skipped", "overtaken"):
            for subject, text in _results(run, revisions[revisions["run_id"] == run.run_id], spec).items():
                title = f"{spec.name} {run.period} ({publication.state_of(run)}): {subject}"
                create_artifact(spec.name, f"{run.period} {subject}", title, text, ids=BELOW_FIRST)


def _summarize(publication: Publication, spec: Spec) -> None:
    runs, moved = publication.runs[-_MOST_ROWS:], moves_among(publication.revisions)["run_id"].value_counts()
    outcomes = {run.run_id: _OUTCOMES.get(publication.state_of(run), "published") for run in publication.runs}
    outcomes |= {run.run_id: "stopped by a question" for run in publication.runs if run.questions}
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in Counter(outcomes.values()).items())
    has_report = [publication.state_of(run) not in ("failed", "withdrawn") for run in runs]
    periods: dict[str, Any] = {
        "Period": [run.period for run in runs],
        "Outcome": [outcomes[run.run_id] for run in runs],
        "Verdict": [", ".join(run.frame("verdicts")["verdict"].unique()) for run in runs],
        "Warnings": [(run.frame("findings")["severity"] == "warning").sum() or "" for run in runs],
        "Ranks moved": [moved.get(run.run_id, "") for run in runs],
        "Report": [
            report_link(spec, run.period, publication.reports.get(run.period)) if is_shown else ""
            for run, is_shown in zip(runs, has_report, strict=True)
        ],
    }
    errors = list(dict.fromkeys(run.error for run in publication.runs if run.error and not run.questions))
    create_artifact(
        spec.name,
        "summary",
        f"{spec.name}: {counts}",
        bullets("What went wrong", [*errors, *publication.problems]),
        _questions(publication, spec),
        table(periods, len(publication.runs)),
        bullets("What changed", publication.notes()),
        ids=FIRST_ON_PAGE,
    )


def _questions(publication: Publication, spec: Spec) -> str:
    questions = open_questions(publication.runs)
    return f"**Questions**\n\n{verbatim(questions_in_words(questions, spec))}" if questions else ""


def _results(run: Run, revisions: pd.DataFrame, spec: Spec) -> dict[str, str]:
    """A period's tables, by subject. The ranking has the top of every group."""
    ranking, verdicts, findings = (run.tables[name] for name in ("ranking", "verdicts", "findings"))
    each = max(_MOST_ROWS // ranking["group_name"].nunique(), _LEAST_OF_A_GROUP)
    top = ranking.sort_values(["group_name", "rank"]).groupby("group_name").head(each).head(10 * _MOST_ROWS)
    findings = findings.sort_values("severity", ascending=False, kind="stable")

    def shown(rows: pd.DataFrame, total: int, **columns: Iterable[object]) -> str:
        groups = {spec.group: rows["group_name"]} if spec.group else {}
        return table(groups | {name.replace("_", " "): cells for name, cells in columns.items()}, total)

    ranges = top["rank_low"].astype("string") + "\N{EN DASH}" + top["rank_high"].astype("string")
    scores = top["score"].map("{:.3f}".format, na_action="ignore")
    few, moves, some = verdicts.head(10 * _MOST_ROWS), revisions.head(_MOST_ROWS), findings.head(_MOST_ROWS)
    tables = {
        "ranking": shown(
            top,
            len(ranking),
            Rank=top["rank"].astype("string").fillna(top["status"]),
            Name=top["entity_label"],
            **(
                {"Points": top["points"].round(spec.shown_decimals)} if spec.has_points else {"Score": scores}
            ),
            Range=ranges,
            **({"Grade": top["grade"]} if spec.grades else {}),
        ),
        "verdict": shown(few, len(verdicts), Verdict=few["verdict"], Why=few["reasons"]),
        "findings": shown(some, len(findings), Severity=some["severity"], Finding=some["message"]),
    }
    if len(moves):
        tables["revisions"] = shown(
            moves,
            len(revisions),
            Name=moves["entity_label"],
            Rank_before=moves["rank_before"],
            Rank_now=moves["rank"],
            Changes=moves["changes"],
        )
    return tables
