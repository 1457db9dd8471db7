"""What the warehouse knew before a flow run, and what that run did to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from eigenrank.messages.errors import InputError, counted, listed
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.grid import KEYS
from eigenrank.schemas.runs import Run, failures_of

_NAMED_MOVES = 8


@dataclass(frozen=True)
class Memory:
    """The fingerprint of each period that may be skipped, and the stored baselines by key."""

    fingerprints: dict[str, str] = field(default_factory=dict)
    baselines: dict[str, Baseline] = field(default_factory=dict)


@dataclass(frozen=True)
class Publication:
    """`states` has each new run's state in `runs`, by run id, and `revisions` its rows of that view."""

    warehouse: Path
    runs: Sequence[Run]
    states: dict[str, str]
    revisions: pd.DataFrame
    report: Path | None = None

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
