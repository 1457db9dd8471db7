"""Show what a flow run published in Prefect's log and as its artifacts."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from eigenrank.messages.errors import listed
from eigenrank.schemas.runs import Run, open_questions
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.questions import questions_in_words
from eigenrank.tasks.drafts import advice_on_drafts
from eigenrank.tasks.publication import Publication, leaders_of, moves_among
from eigenrank.tasks.runtime.artifacts import (
    Artifact,
    bullets,
    create_artifacts,
    inert,
    report_link,
    summary_of,
    table,
    verbatim,
)
from eigenrank.tasks.runtime.flow_run import emit, in_flow_run, log, tell_operator
from eigenrank.tasks.runtime.step import step

PUBLICATION_EVENT = "eigenrank.results.published"
_MOST_ROWS = 100
_PERIODS_APART, _MOST_PERIODS = 3, 24
_LEAST_OF_A_GROUP = 3
_OUTCOMES = {
    "current": "published",
    "skipped": "unchanged",
    "overtaken": "overtaken by a later run",
    "draft": "locked, kept as a draft",
    "withdrawn": "withdrawn, still hidden",
    "failed": "failed",
}
_STILL_UNSHOWN = {"draft": "locked, and its draft differs", "withdrawn": _OUTCOMES["withdrawn"]}


@step
def announce(publication: Publication, spec: Spec) -> None:
    """In a flow run, log what was published, attach a summary and each period's results, and emit an event.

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
    create_artifacts(spec.name, [_summary(publication, spec), *_periods(publication, spec)])
    if changed := publication.changed():
        latest = changed[-1]
        facts = {
            "period": latest.period,
            "periods": [run.period for run in changed],
            "run_id": latest.run_id,
            "verdict": ", ".join(latest.tables["verdicts"]["verdict"].unique()),
            "leaders": leaders_of(latest)["entity_label"].head(_MOST_ROWS).tolist(),
        }
        emit(PUBLICATION_EVENT, spec, facts)


def _periods(publication: Publication, spec: Spec) -> list[Artifact]:
    """An artifact for each of the latest stored periods, latest first, and one for all the earlier ones."""
    revisions, artifacts = publication.named_revisions(), []
    stored = [run for run in publication.runs if run.has_results]
    stored = [run for run in stored if publication.state_of(run) not in ("skipped", "overtaken")]
    for run in stored[::-1][:_MOST_PERIODS]:
        # An artifact never changes, so it says what happened and when, which stays true.
        outcome = _OUTCOMES.get(publication.state_of(run), "published")
        title = f"{f'{spec.name} {run.period}'.strip()}: {outcome}, {run.finished_at:%Y-%m-%d %H:%M} UTC"
        tables = _results(run, revisions[revisions["run_id"] == run.run_id], spec)
        parts = [f"**{subject.capitalize()}**\n\n{text}" for subject, text in tables.items()]
        artifacts.append(Artifact(f"{run.period} ranking", title, parts))
    if len(artifacts) <= _PERIODS_APART + 1:
        return artifacts
    earlier = [
        part for each in artifacts[_PERIODS_APART:] for part in (f"#### {inert(each.title)}", *each.parts)
    ]
    return [
        *artifacts[:_PERIODS_APART],
        Artifact("earlier periods", f"{spec.name}: earlier periods", earlier),
    ]


def _summary(publication: Publication, spec: Spec) -> Artifact:
    """The artifact that sums up a flow run: its errors, its questions and each period's outcome."""
    runs, moved = publication.runs[-_MOST_ROWS:], moves_among(publication.revisions)["run_id"].value_counts()
    outcomes = {run.run_id: _OUTCOMES.get(publication.state_of(run), "published") for run in publication.runs}
    outcomes |= {
        run.run_id: _STILL_UNSHOWN[publication.unshown[run.period]]
        for run in publication.runs
        if run.period in publication.unshown
    }
    outcomes |= {run.run_id: "stopped by a question" for run in publication.runs if run.questions}
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in Counter(outcomes.values()).items())
    has_report = [
        publication.unshown.get(run.period, publication.state_of(run)) not in ("failed", "withdrawn")
        for run in runs
    ]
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
    return summary_of(
        f"{spec.name}: {counts}",
        bullets("What went wrong", [*errors, *publication.problems]),
        _questions(publication, spec),
        table(periods, len(publication.runs)),
        bullets("What changed", [*publication.notes(), *advice_on_drafts(publication, spec)]),
    )


def _questions(publication: Publication, spec: Spec) -> str:
    questions = open_questions(publication.runs)
    return f"**Questions**\n\n{verbatim(questions_in_words(questions, spec))}" if questions else ""


def _results(run: Run, revisions: pd.DataFrame, spec: Spec) -> dict[str, str]:
    """A period's tables in Markdown, by subject. The ranking shows the top of every group."""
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
