"""The kinds of news, and how the notices of a run become one message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field

from eigenrank.messages.labels import Texts
from eigenrank.messages.notice_labels import NOTICE_TEXTS
from eigenrank.messages.series_labels import SERIES_TEXTS
from eigenrank.messages.words import printable
from eigenrank.schemas.runs import utc_now
from eigenrank.spec.job import Job
from eigenrank.spec.notify import Event

Tone = Literal["failure", "warning", "success", "info"]

_IN_FULL, _BY_HEADLINE = 10, 40
_LONGEST_TITLE, _LONGEST_LINE = 200, 1_000
_LATE = timedelta(minutes=5)
# What a chat service would take for a mention, such as @here or <!channel>.
_MENTION = re.compile(r"(?<![^\W_])@(?=\S)|<(?=[!#])")


@dataclass(frozen=True)
class Kind:
    """A kind of notice. It is sent if the spec asks for any of its `events`."""

    events: tuple[Event, ...]
    tone: Tone


# The gravest comes first. Each has its headline in NOTICE_TEXTS.
KINDS = {
    "alarm": Kind(("alarm",), "failure"),
    "failed": Kind(("failed",), "failure"),
    "stopped": Kind(("alarm", "failed"), "warning"),
    "published": Kind(("published",), "success"),
    "all_clear": Kind(("alarm",), "success"),
    "resumed": Kind(("alarm", "failed"), "success"),
    "recovered": Kind(("failed",), "success"),
}


class Notice(BaseModel):
    """One piece of news, in plain text. `delivered` has the keys of the channels that have taken it."""

    kind: str
    headline: str
    lines: list[str] = Field(default_factory=list)
    link: str = ""
    time: datetime = Field(default_factory=utc_now)
    delivered: set[str] = Field(default_factory=set)


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    tone: Tone = "info"


def texts_of(spec: Job) -> Texts:
    return Texts(spec.language, SERIES_TEXTS | NOTICE_TEXTS)


def some_of(names: Sequence[str], text: Texts, most: int = 8) -> str:
    """The first few names as one text, with how many more there are."""
    some = ", ".join(names[:most])
    return text("and_more", some=some, count=len(names) - most) if len(names) > most else some


def compose(notices: Sequence[Notice], spec: Job, footnote: str = "") -> Message:
    """Put the notices into one message. The latest come first, since some channels cut a message short."""
    text, now = texts_of(spec), utc_now()
    latest_first = sorted(notices, key=lambda each: each.time, reverse=True)
    gravest_first = sorted(latest_first, key=lambda each: list(KINDS).index(each.kind))
    title = f"{spec.name}: {some_of(list(dict.fromkeys(each.headline for each in gravest_first)), text, 3)}"
    paragraphs = []
    for number, notice in enumerate(latest_first[: _IN_FULL + _BY_HEADLINE]):
        headline = f"{spec.name}: {notice.headline}"
        if now - notice.time > _LATE:
            headline = text("held_since", headline=headline, time=notice.time)
        paragraphs.append([headline, *(notice.lines if number < _IN_FULL else ())])
    if more := len(notices) - len(paragraphs):
        paragraphs.append([text("more_notices", count=more)])
    links = dict.fromkeys(each.link for each in latest_first[:_IN_FULL] if each.link)
    paragraphs.append([*(text("report_at", link=link) for link in links), *filter(None, [footnote])])
    body = "\n\n".join("\n".join(_inert(line, _LONGEST_LINE) for line in each) for each in paragraphs if each)
    return Message(_inert(title, _LONGEST_TITLE), body, KINDS[gravest_first[0].kind].tone)


def _inert(line: str, longest: int) -> str:
    """The line, shortened and made unable to @-mention anyone in a chat.

    Apprise escapes it for the channels that read HTML or Markdown.
    """
    short = line if len(line) <= longest else f"{line[: longest - 1]}…"
    return _MENTION.sub("\\g<0>\N{ZERO WIDTH SPACE}", " ".join(printable(short).splitlines()))
