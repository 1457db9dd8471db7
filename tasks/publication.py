"""What publishing did to the warehouse, and the error of a run in which not everything was published."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from eigenrank.messages.errors import InputError, counted, listed
from eigenrank.schemas.results import KEYS
from eigenrank.schemas.runs import Run, open_questions
from eigenrank.schemas.views import REVISIONS
from eigenrank.spec.job import Job

_LEADERS = 3
_NAMED_MOVES = 8
_NAMED_CHANGES = 3
_STATE_NOTES = {
    "skipped": "Unchanged, so skipped: {periods}. Force a backfill to evaluate anyway.",
    "overtaken": "Not stored, since a later reading of the source was published first: {periods}.",
    "draft": "Locked, so kept as a draft: {periods}. The locked ranking still stands.",
    "withdrawn": "Withdrawn, so still hidden: {periods}. eigenrank restore shows a period again.",
}


@dataclass(frozen=True)
class Publication:
    """The runs that were published, and their rows of `revisions`.

    Attributes:
        states: By id, each run's state in `runs`; or `skipped` or `overtaken`, if it was not stored.
        report: The latest period's report.
        reports: The reports that were written, by period.
        scorecards: The folder of scorecards, if they were written.
        retired: The periods that are no longer shown, since the source contradicts them.
        problems: What went wrong once the warehouse had the runs.
        failures: Why runs failed, with every open question.
        repeats: The ids of the runs that had the same inputs, spec and baseline as the one before.
        unshown: The skipped periods whose results are not the ones shown: a `draft`, or `withdrawn`.
    """

    warehouse: Path
    runs: Sequence[Run]
    states: dict[str, str]
    revisions: pd.DataFrame
    report: Path | None = None
    reports: Mapping[str, Path] = field(default_factory=dict)
    scorecards: Path | None = None
    retired: Sequence[str] = ()
    problems: Sequence[str] = ()
    failures: str = ""
    repeats: Collection[str] = ()
    unshown: Mapping[str, str] = field(default_factory=dict)

    def check(self, spec: Job) -> None:
        REVISIONS.validate(self.revisions)
        for run in self.runs:
            run.check(spec)

    def with_problem(self, problem: str) -> Publication:
        return replace(self, problems=(*self.problems, problem))

    def state_of(self, run: Run) -> str:
        return self.states.get(run.run_id, "skipped")

    def periods(self, state: str) -> list[str]:
        return [run.period for run in self.runs if self.state_of(run) == state]

    def changed(self) -> list[Run]:
        """The runs that are now shown, but for those that only repeat the one before."""
        return [
            run for run in self.runs if self.state_of(run) == "current" and run.run_id not in self.repeats
        ]

    def named_revisions(self) -> pd.DataFrame:
        """The rows of `revisions` with each entity's label, or its id if it is no longer in the ranking."""
        revised = set(self.revisions["run_id"])
        labels = [
            run.tables["ranking"][[*KEYS, "entity_label"]].assign(run_id=run.run_id)
            for run in self.runs
            if run.run_id in revised
        ]
        if not labels:
            return self.revisions.assign(entity_label="")
        named = self.revisions.merge(pd.concat(labels), "left", ["run_id", *KEYS])
        return named.assign(entity_label=named["entity_label"].fillna(named["entity"]))

    def notes(self) -> list[str]:
        """What became of the periods that were not simply published, and whose rank moved."""
        states = [(run.period, self.unshown.get(run.period, self.state_of(run))) for run in self.runs]
        notes = [
            note.format(periods=listed([period or "the ranking" for period in periods]))
            for state, note in _STATE_NOTES.items()
            if (periods := [period for period, its_state in states if its_state == state])
        ]
        if self.scorecards:
            notes.append(f"Scorecards: {self.scorecards}")
        if self.retired:
            retired = listed([period or "the ranking without a period" for period in self.retired])
            notes.append(
                f"No longer in the source, so retired: {retired}. eigenrank restore shows a period again."
            )
        revisions = self.named_revisions()
        for period, rows in revisions.dropna(subset="changes").groupby("period"):
            changes = (rows["entity_label"] + ", " + rows["changes"]).tolist()
            more = f" And {len(changes) - _NAMED_CHANGES:,} more." if len(changes) > _NAMED_CHANGES else ""
            notes.append(f"{f'{period!s}: ' if period else ''}{'. '.join(changes[:_NAMED_CHANGES])}.{more}")
        for period, rows in moves_among(revisions).groupby("period"):
            ranks = rows[["rank_before", "rank"]].astype("string").fillna("unranked")
            moves = rows["entity_label"] + " " + ranks["rank_before"] + " → " + ranks["rank"]
            moves += (" in " + rows["group_name"]).where(rows["group_name"] != "", "")
            where = f"{period!s}: " if period else ""
            verb = "would move" if (rows["state"] == "draft").all() else "moved"
            notes.append(
                f"{where}{counted(len(rows), 'rank')} {verb}: {listed(moves.tolist(), _NAMED_MOVES)}."
            )
        return notes


def leaders_of(run: Run) -> pd.DataFrame:
    """The rows of a run's ranking that are the first few of each group, in order."""
    ranked = run.tables["ranking"].dropna(subset="rank").sort_values(["group_name", "rank"])
    return ranked.groupby("group_name").head(_LEADERS)


def moves_among(revisions: pd.DataFrame) -> pd.DataFrame:
    """The rows of `revisions` in which the rank has changed."""
    return revisions[revisions["rank"].fillna(0) != revisions["rank_before"].fillna(0)]


class IncompletePublicationError(InputError):
    """Some of a run failed. It is raised at the end, once all that could be published has been."""

    # What a monitor's flow would have returned.
    outcome: object = None

    def __init__(self, publication: Publication) -> None:
        lines = list(publication.problems)
        if failed := [run.period for run in publication.runs if run.error]:
            some = f"Not published: {listed(failed, 40)}. The others were not affected."
            everything = len(failed) == len(publication.runs)
            lines = [publication.failures, "Nothing was published." if everything else some, *lines]
        super().__init__("\n".join(lines))
        self.publication, self.questions = publication, open_questions(publication.runs)

    def __reduce__(self) -> tuple[object, ...]:
        return InputError, self.args


def despite_problems(step: Callable[[], Publication]) -> Publication:
    """Run a step and return its publication even if it met problems, so that later steps still run."""
    try:
        return step()
    except IncompletePublicationError as error:
        return error.publication


def complete(publication: Publication) -> Publication:
    """The publication, if nothing went wrong. Otherwise it raises IncompletePublicationError."""
    if publication.problems or any(run.error for run in publication.runs):
        raise IncompletePublicationError(publication)
    return publication
