"""Markdown for a flow run's page in the Prefect UI. Users' text stays text in it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlencode
from uuid import UUID

import pandas as pd
from prefect.artifacts import create_markdown_artifact
from prefect.client.orchestration import get_client

from eigenrank.messages.errors import counted
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.job import Job
from eigenrank.tasks.runtime.served import served_reports


class Link(str):
    """A Markdown link that we wrote, which a table does not escape."""


def inert(cell: object) -> str:
    """The cell as text that Markdown shows literally: anything that could begin markup is escaped."""
    text = " ".join(str("" if cell is None else cell).split())
    return re.sub(
        r"[\\`*\[\]<>&|~!#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.",
        lambda mark: f"&#{ord(mark[0])};",
        text,
    )


def table(columns: Mapping[str, Iterable[object]], total: int | None = None) -> str:
    """A Markdown table, whose cells are escaped unless they are a Link.

    `total` is how many rows there are in all, if only some are given.
    """
    rows = list(zip(*columns.values(), strict=True))
    lines = [map(inert, columns), ["---"] * len(columns), *(map(_cell, row) for row in rows)]
    text = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    if total and total > len(rows):
        text += f"\n\nThe warehouse has {counted(total - len(rows), 'more row')}."
    return text


def bullets(heading: str, lines: Sequence[str], most: int = 20) -> str:
    shown = [inert(line) for line in lines[:most]]
    if len(lines) > most:
        shown.append(f"and {len(lines) - most:,} more")
    return "\n".join([f"**{heading}**\n", *(f"- {line}" for line in shown)]) if lines else ""


def verbatim(text: str) -> str:
    """A block that Markdown shows exactly, with its indentation, so that lines can be copied from it."""
    fence = "`" * max([3, *(len(each) + 1 for each in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def site_link() -> str:
    """A link to the results site under `eigenrank serve`; or else nothing."""
    return "[All results](/reports)" if served_reports() else ""


def report_link(spec: Job, period: str, path: Path | None) -> Link | str:
    """A link to the report under `eigenrank serve`; or else its file, or the command that writes it."""
    if served_reports():
        return Link(f"[Open the report](/reports?{urlencode({'name': spec.name, 'period': period})})")
    if path:
        return str(path)
    command = f"eigenrank report {spec.file.name if spec.file else 'SPEC'}"
    return f"{command} --period {period}" if period else command


@dataclass(frozen=True)
class Artifact:
    """A page of Markdown, in `parts`. Prefect keeps the versions of one spec's `subject` together."""

    subject: str
    title: str
    parts: Sequence[str]


def summary_of(title: str, *parts: str) -> Artifact:
    return Artifact("summary", title, [*parts, site_link()])


def create_artifacts(owner: str, artifacts: Sequence[Artifact]) -> None:
    """Attach these to the flow run, so that the UI lists them in this order.

    The UI sorts them by their random ids, highest first, so each is made again until its id is in its own
    share of the range. That takes n² tries for n artifacts, so there should be few.
    """
    # A key has only lower-case letters, digits and dashes, so a hash tells other names apart.
    owner = owner if re.fullmatch(r"[a-z0-9_]+", owner) else f"{owner} {fingerprint(owner)[:6]}"
    with get_client(sync_client=True) as client:
        for share, artifact in enumerate(reversed(artifacts)):
            key = "-".join(re.findall(r"[a-z0-9]+", f"{owner} {artifact.subject}".lower()))
            title = inert(artifact.title)
            markdown = "\n\n".join([f"### {title}", *filter(None, artifact.parts)])
            while True:
                drawn = cast(UUID, create_markdown_artifact(markdown, key, title))
                if drawn.int * len(artifacts) // 2**128 == share:
                    break
                client.delete_artifact(drawn)


def _cell(cell: Any) -> str:
    return cell if isinstance(cell, Link) else inert(None if pd.isna(cell) else cell)
