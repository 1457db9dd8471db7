"""What publishing did to the warehouse, and the error of a run in which some periods failed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from eigenrank.messages.errors import InputError, counted, listed
from eigenrank.schemas.results import KEYS
from eigenrank.schemas.runs import Run, failures_of
from eigenrank.schemas.views import REVISIONS
from eigenrank.spec.job import Job

_NAMED_MOVES = 8


@dataclass(frozen=True)
class Publication:
    """The runs that were published, each one's state in `runs` by its id, and their rows of `revisions`."""

    warehouse: Path
    runs: Sequence[Run]
    states: dict[str, str]
    revisions: pd.DataFrame
    report: Path | None = None

    def check(self, spec: Job) -> None:
        REVISIONS.validate(self.revisions)
        for run in self.runs:
            run.check(spec)

    def periods(self, state: str) -> list[str]:
        return [run.period for run in self.runs if self.states.get(run.run_id, "skipped") == state]

    def notes(self) -> list[str]:
        """What became of the periods that were not simply published, and whose rank moved."""
        notes = [
            note.format(periods=listed([period or "the ranking" for period in periods]))
            for state, note in (
                ("skipped", "Unchanged, so skipped: {periods}. Force a backfill to evaluate anyway."),
                ("draft", "Locked, so kept as a draft: {periods}. The revisions view has the differences."),
                (
                    "withdrawn",
                    "Withdrawn, so still hidden: {periods}. eigenrank restore shows a period again.",
                ),
            )
            if (periods := self.periods(state))
        ]
        for period, rows in self.revisions.groupby("period"):
            ranks = rows[["rank_before", "rank"]].astype("string").fillna("unranked")
            (ranking,) = (run.tables["ranking"] for run in self.runs if run.period == period)
            labels = rows.merge(ranking, "left", KEYS)["entity_label"].set_axis(rows.index)
            moves = labels.fillna(rows["entity"]) + " " + ranks["rank_before"] + " → " + ranks["rank"]
            moves += (" in " + rows["group_name"]).where(rows["group_name"] != "", "")
            where = f"{period!s}: " if period else ""
            notes.append(
                f"{where}{counted(len(rows), 'rank')} moved: {listed(moves.tolist(), _NAMED_MOVES)}."
            )
        return notes


class PeriodsFailedError(InputError):
    """Raised once every period has had its turn, and the good ones are published."""

    def __init__(self, publication: Publication) -> None:
        failed = [run.period for run in publication.runs if run.error]
        outcome = f"Not published: {listed(failed, 40)}. The other periods were not affected."
        everything = len(failed) == len(publication.runs)
        super().__init__(
            f"{failures_of(publication.runs)}\n{'Nothing was published.' if everything else outcome}"
        )
        self.publication = publication

    def __reduce__(self) -> tuple[object, ...]:
        return InputError, self.args
