"""Explain a published rank, and lay the explanation out as text."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table

from eigenrank.progress import plain
from eigenrank.reports import explain as reasoning
from eigenrank.reports.columns import Passage
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.loading import SpecLike, load_publishable


@dataclass(frozen=True)
class Explanation:
    """Why an entity has its rank. As text, it is what `eigenrank explain` prints.

    Each of its `passages` has a `heading`, `notes`, and a table's columns in `listing`.
    """

    passages: list[Passage]

    def __str__(self) -> str:
        text = io.StringIO()
        show_passages(self.passages, Console(file=text, width=110, color_system=None, force_jupyter=False))
        return text.getvalue().rstrip()


def explain(
    spec: SpecLike,
    entity: str | int,
    *,
    versus: str | int | None = None,
    period: str | int | None = None,
    group: str | None = None,
) -> Explanation:
    """Say what lifts and holds back an entity, what has changed, and what the next rank would take.

    Args:
        entity: Its id or its label.
        versus: Another entity. The explanation is then of why one of the two is above the other.
        period: By default, the latest that is published.
        group: It is needed only if the entity is in several.
    """
    rival, label, within = (None if each is None else str(each) for each in (versus, period, group))
    return Explanation(reasoning.explain(load_publishable(spec, Spec), str(entity), rival, label, within))


def show_passages(passages: Sequence[Passage], console: Console) -> None:
    """Print each passage's heading, table and notes."""
    for passage in passages:
        console.print(plain(passage.heading, "bold"))
        if passage.listing and passage.listing[0].cells:
            table = Table(box=box.SIMPLE_HEAD, show_edge=False)
            for each in passage.listing:
                table.add_column(
                    plain(each.heading), justify="right" if each.format else "left", overflow="fold"
                )
            for row in range(len(passage.listing[0].cells)):
                table.add_row(*(plain(each.shown(row)) for each in passage.listing))
            console.print(table)
        for note in passage.notes:
            console.print(plain(note))
        console.print()
