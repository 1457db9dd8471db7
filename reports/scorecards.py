"""A period's scorecards as files: a page or a PDF for each entity, mail drafts, and a list of them all."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from email.message import EmailMessage
from email.policy import SMTP, SMTPUTF8
from typing import Any

from eigenrank.messages.errors import EigenrankError
from eigenrank.messages.labels import Texts
from eigenrank.messages.scorecard_labels import SCORECARD_TEXTS
from eigenrank.messages.site_labels import SITE_TEXTS
from eigenrank.reports.decisions import decisions
from eigenrank.reports.group_results import GroupResults
from eigenrank.reports.page import render_plain
from eigenrank.reports.pdf import card_pdf
from eigenrank.reports.report_data import ReportData
from eigenrank.reports.scorecard_contents import Card, Part, RankedCards
from eigenrank.reports.unranked_cards import UnrankedCards
from eigenrank.reports.writing import readable_stem

MOST_SCORECARDS = 50_000
# Chinese has no spaces, so its characters are the words beside an address, and never a part of it.
_LETTER = r"[^\W\u2e80-\u9fff]"
_ADDRESS = re.compile(rf"(?:{_LETTER}|[.+'&-])+@(?:{_LETTER}|-)+(?:\.(?:{_LETTER}|-)+)+")
_MEDIA_TYPES = {"html": ("text", "html"), "pdf": ("application", "pdf")}
# A row of the ranking.
type Entity = dict[Any, Any]


class Scorecards:
    """The cards of one published period. `entities` has each one's row, by the name of its files."""

    def __init__(self, report: ReportData) -> None:
        ranking = report.run.tables["ranking"]
        if len(ranking) > MOST_SCORECARDS:
            raise EigenrankError(
                f"{report.spec.name} has {len(ranking):,} entities, past the limit of {MOST_SCORECARDS:,} "
                "scorecards. The view scorecards has their figures."
            )
        self.report, self.text = report, Texts(report.language, SCORECARD_TEXTS | SITE_TEXTS)
        self.entities = dict(_with_stems(ranking.sort_values(["group_name", "entity"]).to_dict("records")))

    def cards(self, only: Collection[str] | None = None) -> Iterator[tuple[str, Card]]:
        """Each card, or `only` those with some names, with the name of its files."""
        text = self.text
        reissue = text("reissued_card", day=day) if (day := self.report.reissued_on) else ""
        stems = {
            (each["group_name"], each["entity"]): stem
            for stem, each in self.entities.items()
            if only is None or stem in only
        }
        for name in dict.fromkeys(name for name, _ in stems):
            group = GroupResults(self.report, name)
            ranked = RankedCards(group, text) if len(group.ranked) else None
            unranked, decided = UnrankedCards(group, text), defaultdict(list)
            for each in decisions(group, text):
                decided[each.entity].append(text("decided", change=each.what, reason=each.reason))
            for row, entity in enumerate(group.ranking.to_dict("records")):
                if stem := stems.get((name, entity["entity"])):
                    is_ranked = row < len(group.ranked)
                    card = ranked.card(row, entity) if ranked and is_ranked else unranked.card(entity)
                    if items := decided.get(entity["entity"]):
                        card = replace(card, parts=[Part(text("decisions"), items=items), *card.parts])
                    yield stem, replace(card, notice=reissue + card.notice)

    def content(self, stem: str, card: Card, form: str) -> bytes:
        """A card as `html` or as `pdf`."""
        text, entity = self.text, self.entities[stem]
        kicker = " · ".join(filter(None, (text("scorecard"), self.report.title, entity["group_name"])))
        if form == "pdf":
            return card_pdf(card, entity["entity_label"], kicker, text)
        return render_plain(
            "scorecard.html", t=text, title=entity["entity_label"], kicker=kicker, card=card
        ).encode()

    def files(
        self,
        cards: Iterable[tuple[str, Card]],
        formats: Sequence[str],
        contacts: Mapping[str, str] | None,
        named: Callable[[str], str],
    ) -> Iterator[tuple[str, bytes]]:
        """Each file's name and content. A draft has the card in the last of the `formats` attached.

        `named` gives the name under which a file will be saved, which differs if that one is taken.
        """
        text, listing = self.text, []
        for stem, card in cards:
            entity, contents = (
                self.entities[stem],
                {f"{stem}.{each}": self.content(stem, card, each) for each in formats},
            )
            addresses = ", ".join(_ADDRESS.findall((contacts or {}).get(entity["entity"], "")))
            if addresses:
                contents[f"{stem}.eml"] = self._draft(entity, addresses, *list(contents.items())[-1])
            yield from contents.items()
            listing.append(
                [
                    entity["entity_label"],
                    entity["entity"],
                    entity["group_name"],
                    named(f"{stem}.{formats[-1]}"),
                    addresses,
                ]
            )
        yield (
            "list.csv",
            _as_csv([list(map(text, ("entity", "id", "group", "file", "contact"))), *sorted(listing)]),
        )

    def list_page(
        self,
        formats: Sequence[str],
        root: str,
        front_page: str = "index.html",
        named: Callable[[str], str] = str,
    ) -> bytes:
        """The site's page of links to the cards, which lies beside their folder."""
        cards = sorted(self.entities.items(), key=lambda each: each[0].casefold())
        return render_plain(
            "scorecards.html",
            t=self.text,
            title=self.report.title,
            cards=cards,
            formats=formats,
            front_page=front_page,
            named=named,
            root=root,
        ).encode()

    def _draft(self, entity: Entity, addresses: str, name: str, card: bytes) -> bytes:
        """An unsent mail to the entity, with its card attached."""
        message, title = EmailMessage(), " ".join(self.report.title.split())
        message["To"], message["Subject"] = addresses, f"{self.text('scorecard')}: {title}"
        # Outlook then opens it for sending, and not as a mail that has come.
        message["X-Unsent"] = "1"
        message.set_content(self.text("mail_body", title=title, name=entity["entity_label"]))
        maintype, subtype = _MEDIA_TYPES[name.rpartition(".")[2]]
        message.add_attachment(card, maintype=maintype, subtype=subtype, filename=name)
        # An address cannot be encoded as other headers are, so müller@ needs headers in plain UTF-8.
        return message.as_bytes(policy=SMTP if addresses.isascii() else SMTPUTF8)


def _with_stems(entities: list[Entity]) -> Iterator[tuple[str, Entity]]:
    """Each entity with a name for its files, which is unique even where letter case is ignored."""
    taken = set()
    for entity in entities:
        name = entity["entity_label"] + (
            f" ({entity['entity']})" if entity["entity"] != entity["entity_label"] else ""
        )
        stem = first = readable_stem(" - ".join(filter(None, (entity["group_name"], name))))
        number = 1
        while stem.casefold() in taken:
            stem = f"{first} ({(number := number + 1)})"
        taken.add(stem.casefold())
        yield stem, entity


def _as_csv(rows: list[list[str]]) -> bytes:
    """The rows as a CSV file. An apostrophe keeps a spreadsheet from taking a name for a formula."""
    target = io.StringIO()
    csv.writer(target).writerows([re.sub(r"^(?=[=+\-@\t\r])", "'", cell) for cell in row] for row in rows)
    return target.getvalue().encode("utf-8-sig")
