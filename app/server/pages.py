"""The pages of the results site under `serve`, by their addresses."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from eigenrank.messages.errors import EigenrankError, WarehouseError
from eigenrank.messages.labels import Texts
from eigenrank.messages.site_labels import SITE_TEXTS
from eigenrank.reports.ledger import Order
from eigenrank.reports.site import Link, Section, site_page
from eigenrank.reports.writing import CARDS, CARDS_PAGE, REPORT_PAGE, period_folder, report_folder
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.job import Job
from eigenrank.tasks.pages import RankingPages
from eigenrank.tasks.series.pages import SeriesPages
from eigenrank.warehouse.reading import find_runs, reading

_ROOT = "/reports/"


def front_page(specs: Mapping[Path, Job], mistakes: Mapping[Path, str]) -> bytes:
    sections = []
    for path, spec in specs.items():
        sections.append(_section(spec))
        if path in mistakes:
            error = " ".join(mistakes[path].split())
            sections[-1].failures.insert(
                0, Texts(spec.language, SITE_TEXTS)("broken_spec", name=path.name, error=error)
            )
    return site_page(sections, _ROOT)


def _section(spec: Any) -> Section:
    try:
        with reading(spec.warehouse):
            if isinstance(spec, Spec):
                ranking = RankingPages(spec)
                return ranking.section(with_cards=ranking.periods)
            series = SeriesPages(spec)
            return series.section(report_folder(spec) / REPORT_PAGE if series.has_results else None)
    except WarehouseError as error:
        state = str(error) if spec.warehouse.exists() else Texts(spec.language, SITE_TEXTS)("nothing_yet")
        return Section(
            title=Link(text=spec.name), language=spec.language, states=[], freshness=state, failures=[]
        )


def report_of(specs: Sequence[Job], name: str, period: str | None) -> bytes:
    """The report of a spec's period, or of its latest."""
    spec: Any = next((each for each in specs if each.name == name), None)
    if not spec:
        raise EigenrankError(f'No spec named "{name}" is being served.')
    with reading(spec.warehouse):
        pages = RankingPages(spec, root=_ROOT) if isinstance(spec, Spec) else SeriesPages(spec)
        if isinstance(pages, RankingPages):
            period = find_runs(pages.runs, spec, period, None)["period"].iloc[-1]
        return next(pages.files(Order(what=REPORT_PAGE, folder=report_folder(spec), period=period)))[1]


def page_at(specs: Sequence[Job], address: str) -> bytes:
    """The page that the folder `reports` has, or would have, at this address."""
    folder, *rest = address.split("/")
    for spec in (each for each in specs if report_folder(each).name == folder):
        if rest == [REPORT_PAGE]:
            return report_of([spec], spec.name, None)
        if isinstance(spec, Spec) and len(rest) > 1 and (page := _page_of_period(spec, rest[0], rest[1:])):
            return page
    raise EigenrankError("There is no such page. /reports lists them all.")


def _page_of_period(spec: Spec, folder: str, rest: list[str]) -> bytes | None:
    with reading(spec.warehouse):
        pages = RankingPages(spec, root=_ROOT)
        for period in (each for each in pages.periods if period_folder(spec, each).name == folder):
            if rest == [REPORT_PAGE]:
                return report_of([spec], spec.name, period)
            cards = pages.scorecards(Order(what=CARDS, folder=period_folder(spec, period), period=period))
            if rest == [CARDS_PAGE]:
                return cards.list_page(["html"], _ROOT)
            for stem, card in cards.cards([rest[-1].removesuffix(".html")] if rest[:-1] == [CARDS] else []):
                return cards.content(stem, card, "html")
    return None
