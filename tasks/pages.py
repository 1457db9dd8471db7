"""Make a spec's reports, scorecards and part of the site from the warehouse, to be saved or served."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path, PurePosixPath

import pandas as pd

from eigenrank.messages.errors import EigenrankError, did_you_mean
from eigenrank.messages.labels import Texts
from eigenrank.messages.site_labels import SITE_TEXTS
from eigenrank.reports.html import html_report
from eigenrank.reports.ledger import Order
from eigenrank.reports.loading import ReportLoader
from eigenrank.reports.report_data import ReportData
from eigenrank.reports.scorecard_contents import Card
from eigenrank.reports.scorecards import Scorecards
from eigenrank.reports.site import Link, Section, ranking_section
from eigenrank.reports.writing import (
    CARDS,
    CARDS_PAGE,
    FRONT_PAGE,
    REPORT_PAGE,
    period_folder,
    report_folder,
    site_folder,
)
from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.runs import Run
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.job import Job
from eigenrank.tasks.ingestion.ingest import read_rows
from eigenrank.warehouse.reading import list_leaders

# Wraps the cards as they are made, given their number, such as with a progress bar.
type Track = Callable[[Iterable[tuple[str, Card]], int], Iterable[tuple[str, Card]]]


class RankingPages:
    """An evaluation's pages. Use it within one `reading` of the warehouse, so that they agree.

    Attributes:
        root: The address of the site, if it is served. Otherwise links are relative.
        reported: The periods that have a report on the site, which is all of them if it is served.
        locate: Gives where a file of ours lies, which is under another name if a user's has taken its own.
    """

    def __init__(
        self, spec: Spec, at_hand: Sequence[Run] = (), root: str = "", track: Track | None = None
    ) -> None:
        self.spec, self.root, self.track = spec, root, track
        self.loader = ReportLoader(spec, at_hand)
        self.runs, self.periods = self.loader.runs, list(self.loader.shown)
        self.reported: Collection[str] = self.periods
        self.locate: Callable[[Path], Path] = Path
        self._addresses: dict[tuple[str, str], PurePosixPath] = {}
        self._version = version("eigenrank")
        self._loaded: tuple[object, ReportData] | None = None

    @cached_property
    def leaders(self) -> pd.DataFrame:
        """The entities that rank first in each period and group."""
        return list_leaders(self.spec.warehouse, self.spec.name)

    @cached_property
    def _inputs_so_far(self) -> dict[str, str]:
        """For each period, a hash of its inputs and those of all earlier periods."""
        hashes, so_far = {}, ""
        for period, run in self.loader.shown.items():
            # A repeated run of the same inputs changes no later page, and no card.
            inputs = run["fingerprint"] if pd.notna(run["fingerprint"]) else run["run_id"]
            hashes[period] = so_far = fingerprint([so_far, period, inputs])
        return hashes

    @cached_property
    def contacts(self) -> dict[str, str]:
        """Each entity's latest contact in today's source. They are no result, so the warehouse has none."""
        contact = str(self.spec.entity.contact)
        # A category is read in just this way: as a text that describes each row's entity.
        source = read_rows(self.spec.model_copy(update={"category": contact}))
        rows = pd.concat(source.rows.iloc[each] for each in source.positions.values())
        latest = as_text(rows[contact]).groupby(as_text(rows[self.spec.entity.id])).last().dropna()
        return dict(zip(latest.index, latest, strict=True))

    @property
    def front_page(self) -> Path:
        """Where the site's front page lies."""
        return self.locate(site_folder(self.spec) / FRONT_PAGE)

    def folder_of_report(self, period: str) -> Path:
        """The folder of a period's report. That of the latest period is always the same one."""
        return report_folder(self.spec) if period == self.periods[-1] else period_folder(self.spec, period)

    def stamp(self, order: Order) -> str | None:
        """A hash of all that an order's files rest on; or None, if its period is not shown."""
        if (period := self._period_of(order)) not in self.periods:
            return None
        run, inputs = self.loader.shown[period], self._inputs_so_far[period]
        own = [run["run_id"], run["state"]]
        if order.what == CARDS:
            own = [self.spec.entity.contact, str(self.loader.reissued_on(period))]
        links = [each.path for each in self._links(order)]
        return fingerprint([inputs, own, links, order.language or self.spec.language, self._version])

    def reads_source(self, order: Order) -> bool:
        """Whether an order's files also rest on today's source, as mail drafts do for their addresses."""
        return order.what == CARDS and bool(self.spec.entity.contact)

    def files(self, order: Order) -> Iterator[tuple[str, bytes]]:
        """The name and content of each of an order's files."""
        if order.what != CARDS:
            yield order.what, self._report(order)
            return
        cards = self.scorecards(order)
        each = self.track(cards.cards(), len(cards.entities)) if self.track else cards.cards()
        contacts = self.contacts if self.reads_source(order) else None

        def named(name: str) -> str:
            return self.locate(order.folder / name).name

        yield from cards.files(each, order.formats, contacts, named)
        if order.folder.resolve() == (period_folder(self.spec, self._period_of(order)) / CARDS).resolve():
            yield f"../{CARDS_PAGE}", cards.list_page(order.formats, "../../", self.front_page.name, named)

    def scorecards(self, order: Order) -> Scorecards:
        """The cards of an order's period."""
        return Scorecards(self._data(order))

    def section(self, with_cards: Collection[str]) -> Section:
        """The evaluation's part of the site's front page."""

        def pages_of(period: str) -> Mapping[str, PurePosixPath]:
            pages = {"report": self._address(period)} if period in self.reported else {}
            return pages | ({"scorecards": self._address(period, CARDS_PAGE)} if period in with_cards else {})

        return ranking_section(self.spec, self.runs, self.leaders, pages_of)

    def _period_of(self, order: Order) -> str:
        """The period that an order is for, which is the latest if it names none."""
        return self.periods[-1] if order.period is None and self.periods else order.period or ""

    def _data(self, order: Order) -> ReportData:
        """The data for an order. The last is kept, since a period's formats are made one after another."""
        key = (self._period_of(order), order.language or self.spec.language)
        if not self._loaded or self._loaded[0] != key:
            self._loaded = key, self.loader.load(*key)
        return self._loaded[1]

    def _links(self, order: Order) -> list[Link]:
        """The links of a report on the site: to the front page, and to the periods before and after."""
        period = self._period_of(order)
        own_folders = (report_folder(self.spec), period_folder(self.spec, period))
        if order.what != REPORT_PAGE or order.place[1] not in map(Path.resolve, own_folders):
            return []
        text, place = Texts(order.language or self.spec.language, SITE_TEXTS), self.periods.index(period)
        links = [Link(text=text("site"), path=self.front_page.name)]
        for form, others in (("← {}", reversed(self.periods[:place])), ("{} →", self.periods[place + 1 :])):
            if (other := next((each for each in others if each in self.reported), None)) is not None:
                links.append(Link(text=form.format(other), path=str(self._address(other))))
        return links

    def _address(self, period: str, page: str = REPORT_PAGE) -> PurePosixPath:
        """The path, below the site's folder, of a period's report or of its list of cards."""
        if (period, page) not in self._addresses:
            folder = (
                self.folder_of_report(period) if page == REPORT_PAGE else period_folder(self.spec, period)
            )
            self._addresses[period, page] = on_site(self.locate(folder / page), self.spec)
        return self._addresses[period, page]

    def _report(self, order: Order) -> bytes:
        """The content of a report, in the format that the order's file name gives."""
        report = self._data(order)
        groups = [each for each in report.groups if order.group in (None, each.name)]
        if not groups:
            hint = did_you_mean(order.group or "", (each.name for each in report.groups))
            raise EigenrankError(
                f'{self.spec.name} {report.run.period} has no ranked group "{order.group}".{hint} '
                f"Correct --group."
            )
        if order.what == REPORT_PAGE:
            root = self.root or (
                "../" if order.folder.resolve() == report_folder(self.spec).resolve() else "../../"
            )
            return html_report(
                report, groups, [(each.text, each.url(root)) for each in self._links(order)]
            ).encode()
        # Most runs write only the page, and start sooner without the others' libraries.
        from eigenrank.reports import outline, pdf, word, workbook

        if order.what == "report.xlsx":
            return workbook.workbook(report, groups)
        write = word.word_document if order.what == "report.docx" else pdf.report_pdf
        return write(outline.title(report), outline.outline(report, groups), Texts(report.language))


def on_site(path: Path, spec: Job) -> PurePosixPath:
    """A path as the site's links give it, from the site's folder."""
    return PurePosixPath(path.relative_to(site_folder(spec)).as_posix())
