"""Write a page for each entity that is fit to send to it."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from eigenrank.messages.errors import EigenrankError
from eigenrank.messages.labels import Texts
from eigenrank.messages.scorecard_labels import SCORECARD_TEXTS
from eigenrank.reports.decisions import decisions
from eigenrank.reports.loading import load_report_data
from eigenrank.reports.page import file_name, render_plain
from eigenrank.reports.report_data import GroupResults, ReportData
from eigenrank.reports.scorecard_contents import RankedCards, unranked_card
from eigenrank.reports.writing import period_folder, save
from eigenrank.schemas.views import INPUTS, SCORECARDS
from eigenrank.spec.evaluation import Spec
from eigenrank.warehouse.reading import read_view, reading

MOST_SCORECARDS = 50_000


def write_scorecards(spec: Spec, period: str | None, folder: Path | None) -> tuple[Path, int]:
    """Write the cards of a shown period: the latest, by default. Returns their folder and their number."""
    with reading(spec.warehouse):
        report = load_report_data(spec, period)
        count = len(report.run.tables["ranking"])
        if count > MOST_SCORECARDS:
            raise EigenrankError(
                f"{spec.name} has {count:,} entities, past the limit of {MOST_SCORECARDS:,} scorecards. "
                "The view scorecards has their figures."
            )
        figures = read_view(spec.warehouse, SCORECARDS, spec.name, period=report.run.period)
        inputs = read_view(spec.warehouse, INPUTS, spec.name, period=report.run.period)
    target = folder or period_folder(spec, report.run.period) / "scorecards"
    written: dict[str, Path] = {}
    for stem, row, page in _pages(report, figures, inputs):
        # Two ids may give one name, if only where capitals do not count.
        while stem.casefold() in written:
            stem += f"-{row}"
        written[stem.casefold()] = save(target / f"{stem}.html", page.encode(), spec)
    # A folder that the user named may hold other pages.
    if not folder:
        for outdated in set(target.glob("*.html")) - set(written.values()):
            outdated.unlink()
    return target, len(written)


def _pages(report: ReportData, figures: pd.DataFrame, inputs: pd.DataFrame) -> Iterator[tuple[str, int, str]]:
    """For each entity: a name for its file, its row in its group, and its page."""
    text = Texts(report.language, SCORECARD_TEXTS)
    for name in report.run.tables["ranking"]["group_name"].unique():
        group = GroupResults(report, name)
        cards = (
            RankedCards(group, figures[figures["group_name"] == name], text) if len(group.ranked) else None
        )
        decided = decisions(group, text)
        for row, entity in enumerate(group.ranking.to_dict("records")):
            if cards and row < len(group.ranked):
                card = cards.card(row, entity)
            else:
                card = unranked_card(entity, inputs, report.spec, text)
            own = decided[decided["entity"] == entity["entity"]]
            card["decisions"] = [
                text("decided", change=change, reason=reason) for _, change, reason in own.to_numpy()
            ]
            page = render_plain(
                "scorecard.html", t=text, title=entity["entity_label"], report=report, group=name, **card
            )
            yield file_name("-".join(filter(None, (name, entity["entity"])))), row, page
