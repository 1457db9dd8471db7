"""Keep the files that were written from the warehouse true to it, wherever they lie.

Each publication and decision ends here. What it has outdated is written again, or removed.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Protocol

from eigenrank.messages.errors import EigenrankError
from eigenrank.messages.words import Language
from eigenrank.methods.arrays import one_blas_thread
from eigenrank.reports.ledger import LEDGER_FILE, Ledger, Order, Record, afterwards, ledger_of, locked
from eigenrank.reports.site import site_page
from eigenrank.reports.writing import (
    CARDS,
    CARDS_PAGE,
    FRONT_PAGE,
    REPORT_PAGE,
    period_folder,
    report_folder,
    site_folder,
)
from eigenrank.schemas.runs import Run
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.job import Job
from eigenrank.tasks.pages import RankingPages, Track
from eigenrank.warehouse.reading import no_results, reading

# Each report takes time and about 2 MB, so a run writes only those of the latest periods.
MOST_PERIODS = 24
MOST_ENTITIES = 10_000


class Pages(Protocol):
    """What makes a spec's files: `RankingPages`, or the same for a series."""

    def stamp(self, order: Order) -> str | None: ...
    def files(self, order: Order) -> Iterator[tuple[str, bytes]]: ...
    def reads_source(self, order: Order) -> bool: ...


def has_files(spec: Job) -> bool:
    """Whether anything was ever written for this spec."""
    return report_folder(spec).exists()


@contextmanager
def shelf_of(spec: Job) -> Iterator[Ledger]:
    """The spec's ledger, on one state of the warehouse. Afterwards the site's front page is written."""
    if not spec.warehouse.exists():
        raise no_results(spec.warehouse)
    with ExitStack() as last, ledger_of(spec) as ledger, one_blas_thread():
        if ledger.is_writable:
            last.enter_context(afterwards(partial(_write_front_page, ledger)))
        # The warehouse is opened under the lock, so that the last to write has seen the latest results.
        with reading(spec.warehouse):
            yield ledger


def front_page(spec: Job) -> Path:
    """Where the site's front page is written."""
    return Ledger(spec, is_writable=False).free_place(site_folder(spec) / FRONT_PAGE)


def _write_front_page(own: Ledger) -> None:
    """Write the site's front page, with a section for every spec whose warehouse lies in this folder."""
    with locked(site := site_folder(own.spec), own.spec):
        sections = [each.section for each in map(Record.read, site.glob(f"*/{LEDGER_FILE}")) if each.section]
        own.save_shared(site / FRONT_PAGE, site_page(sections))


def fill(ledger: Ledger, pages: Pages, order: Order) -> list[Path]:
    """Write an order's files, unless they are up to date. Those that rest on the source never count as so."""
    stamp = pages.stamp(order) or ""
    current = [] if pages.reads_source(order) else ledger.current_files(order, stamp)
    return current or ledger.write(order, stamp, pages.files(order))


def renew(ledger: Ledger, pages: Pages, wanted: Sequence[Order] = ()) -> None:
    """Write what is `wanted` and missing, and write again or remove whatever is outdated."""
    missing = {each.place: each for each in wanted if not ledger.has_all_files(each)}
    orders = {place: entry.order for place, entry in ledger.entries.items()} | missing
    wanted_places, problems = {each.place for each in wanted}, []
    for place, order in sorted(orders.items(), key=lambda each: each[1].period or ""):
        entry, stamp = ledger.entries.get(place), pages.stamp(order)
        if entry and entry.stamp == stamp and place not in missing:
            continue
        try:
            if entry and place not in wanted_places and not ledger.is_kept_up(entry):
                ledger.remove(entry)
            elif stamp:
                fill(ledger, pages, order)
            elif entry:
                ledger.put_away(entry)
        except (OSError, EigenrankError) as error:
            problems.append(str(error))
            ledger.clear(order)
    if problems:
        raise EigenrankError(" ".join(dict.fromkeys(problems)))


@contextmanager
def _ranking_shelf(
    spec: Spec, at_hand: Sequence[Run] = (), track: Track | None = None
) -> Iterator[tuple[Ledger, RankingPages]]:
    """An evaluation's ledger and pages. Afterwards its section of the front page is brought up to date."""
    with shelf_of(spec) as ledger:
        pages = RankingPages(spec, at_hand, track=track)
        if ledger.is_new:
            _adopt_earlier_files(ledger, pages)
        pages.reported, pages.locate = _reported(ledger, pages), cache(ledger.place_of)
        try:
            yield ledger, pages
        finally:
            pages.reported = _reported(ledger, pages)
            folders = {each: period_folder(spec, each) for each in pages.periods}
            with_cards = {
                each
                for each, own in folders.items()
                if ledger.can_link_to(CARDS, own / CARDS, own / CARDS_PAGE)
            }
            ledger.section = pages.section(with_cards)


def _follow_contacts(ledger: Ledger, pages: RankingPages) -> None:
    """Outdate all mail drafts if an address in the source has changed, also those of a locked period."""
    if drafts := [each for each in ledger.entries.values() if pages.reads_source(each.order)]:
        # A decision needs no source, and its being out of reach is no reason to remove cards.
        with suppress(EigenrankError):
            if (contacts := fingerprint(pages.contacts)) != ledger.contacts:
                ledger.contacts = contacts
                for each in drafts:
                    ledger.outdate(each)


def _reported(ledger: Ledger, pages: RankingPages) -> set[str]:
    """The periods that have a report on the site."""
    folders = {each: pages.folder_of_report(each) for each in pages.periods}
    return {each for each, own in folders.items() if ledger.can_link_to(REPORT_PAGE, own, own / REPORT_PAGE)}


def _adopt_earlier_files(ledger: Ledger, pages: RankingPages) -> None:
    """Enter the files of release 0.2.0 in the ledger. It kept none, so they are known by where they lie."""
    spec = pages.spec
    for period in (None, *pages.runs["period"].unique()):
        folder = report_folder(spec) if period is None else period_folder(spec, period)
        for name in ("report.xlsx", REPORT_PAGE):
            ledger.adopt(Order(what=name, folder=folder, period=period), [folder / name])
        ledger.adopt(
            Order(what=CARDS, folder=folder / CARDS, period=period, formats=("html",)),
            [folder / CARDS_PAGE, *(folder / CARDS).glob("*.html")],
        )


def _periods_to_report(pages: RankingPages, wanted: Sequence[str]) -> list[str]:
    """The periods that get a report: the latest and the most wanted, then others within the limits."""
    queue = list(dict.fromkeys([*wanted, *reversed(pages.periods)]))[:MOST_PERIODS]
    sizes = pages.leaders.drop_duplicates(["period", "group_name"]).groupby("period")["ranked_count"].sum()
    totals = accumulate(sizes[queue])
    fitting = (each for each, total in zip(queue, totals, strict=True) if total <= MOST_ENTITIES)
    return list(dict.fromkeys([*pages.periods[-1:], *queue[:1], *fitting]))


def renew_ranking(spec: Spec, at_hand: Sequence[Run] = (), wanted: Sequence[str] = ()) -> dict[str, Path]:
    """Bring an evaluation's files up to date. Returns the latest report, and then the `wanted` ones.

    The most wanted period comes first, since not all of them may get a report.
    """
    with _ranking_shelf(spec, at_hand) as (ledger, pages):
        latest, wanted = pages.periods[-1:], [each for each in wanted if each in pages.periods]
        orders = {
            each: Order(
                what=REPORT_PAGE, folder=pages.folder_of_report(each), period=None if each in latest else each
            )
            for each in (_periods_to_report(pages, wanted) if spec.report else [])
        }
        pages.reported = {*pages.reported, *orders}
        _follow_contacts(ledger, pages)
        renew(ledger, pages, list(orders.values()))
        return {
            each: entry.files[0]
            for each in [*latest, *(each for each in pages.periods if each in wanted)]
            if each in orders and (entry := ledger.entry_of(REPORT_PAGE, orders[each].folder))
        }


def write_reports(
    spec: Spec,
    period: str | None,
    group: str | None,
    folder: Path | None,
    formats: Sequence[str] = ("html", "xlsx"),
    language: Language | None = None,
) -> list[Path]:
    """Write the report of a shown period, by default the latest, in each of these formats."""
    with _ranking_shelf(spec) as (ledger, pages):
        period = pages.loader.find(period)
        folder = folder or period_folder(spec, period, group)
        orders = [
            Order(what=f"report.{each}", folder=folder, period=period, group=group, language=language)
            for each in formats
        ]
        # An earlier release's workbook is known by the page beside it, so it is entered before that is
        # replaced.
        for order in reversed(orders):
            ledger.adopt(order, [folder / order.what])
        return [path for order in orders for path in fill(ledger, pages, order)]


def write_scorecards(
    spec: Spec,
    period: str | None,
    folder: Path | None,
    form: str = "html",
    language: Language | None = None,
    track: Track | None = None,
) -> tuple[Path, list[Path]]:
    """Write a shown period's cards, and renew any in another format. Returns their folder and files."""
    with _ranking_shelf(spec, track=track) as (ledger, pages):
        period = pages.loader.find(period)
        folder = folder or period_folder(spec, period) / CARDS
        earlier = ledger.entry_of(CARDS, folder)
        formats = {
            form,
            *(
                each.suffix[1:]
                for each in (earlier.files if earlier else [])
                if each.parent == folder.resolve() and each.exists()
            ),
        }
        order = Order(
            what=CARDS,
            folder=folder,
            period=period,
            language=language,
            formats=tuple(sorted(formats & {"html", "pdf"})),
        )
        _follow_contacts(ledger, pages)
        files = fill(ledger, pages, order)
        if pages.reads_source(order):
            ledger.contacts = fingerprint(pages.contacts)
        return folder, files
