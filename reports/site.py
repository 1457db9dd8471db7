"""The results site's front page: each spec's latest state, and links to its reports and scorecards."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath
from urllib.parse import quote

import pandas as pd
from pydantic import BaseModel

from eigenrank.messages.labels import Texts
from eigenrank.messages.site_labels import SITE_TEXTS
from eigenrank.messages.words import Language
from eigenrank.reports.page import render_plain
from eigenrank.reports.pivoting import records
from eigenrank.spec.job import Job

_VERDICTS = ["stable", "caution", "reference_only"]
_MOST_NAMED = 3
_MOST_FAILURES = 5


class Link(BaseModel):
    """A text, which leads to a `path` below the site's folder if it has one."""

    text: str
    path: str = ""

    def url(self, root: str) -> str:
        """The link's address on a page from which `root` leads to the site's folder."""
        return root + quote(self.path)


class Section(BaseModel):
    """One spec's part of the page, in its language. Each of its `states` is a colour and a sentence."""

    title: Link
    language: Language
    states: list[tuple[str, str]]
    freshness: str
    failures: list[str]
    headings: list[str] = []
    rows: list[list[Link]] = []


def site_page(sections: Sequence[Section], root: str = "") -> bytes:
    """The front page, with these sections in the order of their titles."""
    text = Texts("zh" if {each.language for each in sections} == {"zh"} else "en", SITE_TEXTS)
    ordered = sorted(sections, key=lambda each: each.title.text.casefold())
    return render_plain("site.html", t=text, title=text("site"), sections=ordered, root=root).encode()


def plain_section(
    spec: Job, runs: pd.DataFrame, states: list[tuple[str, str]], report: PurePosixPath | None
) -> Section:
    """A spec's section without a table: when it last published, and which periods or units have failed."""
    text, published = Texts(spec.language, SITE_TEXTS), runs["published_at"][runs["status"] != "failed"]
    last = runs.drop_duplicates("period", keep="last")
    # A failure that belongs to no period is over once any later run has succeeded.
    is_over = (last["period"] == "") & (last["published_at"] < published.max())
    failed = last[(last["status"] == "failed") & ~is_over].to_dict("records")[::-1]
    failures = [
        text(
            "failed_at",
            what=each["period"] or spec.name,
            time=each["finished_at"],
            error=each["error"].partition("\n")[0],
        )
        for each in failed[:_MOST_FAILURES]
    ]
    if len(failed) > _MOST_FAILURES:
        failures.append(text("more_failures", count=len(failed) - _MOST_FAILURES))
    return Section(
        title=Link(text=getattr(spec, "title", None) or spec.name, path=str(report or "")),
        language=spec.language,
        states=states,
        freshness=text("updated", time=published.max()) if len(published) else text("nothing_yet"),
        failures=failures,
    )


def ranking_section(
    spec: Job,
    runs: pd.DataFrame,
    leaders: pd.DataFrame,
    pages_of: Callable[[str], Mapping[str, PurePosixPath]],
) -> Section:
    """An evaluation's section, with a row for each period. `pages_of` gives the pages that a period has."""
    text, states, report = Texts(spec.language, SITE_TEXTS), [], None
    rows: list[list[Link]] = []
    by_period = defaultdict(list)
    for each in records(leaders):
        by_period[each["period"]].append(each)
    for period, state in runs[["period", "state"]][runs["is_current"]].to_numpy()[::-1]:
        own, pages = by_period[period], pages_of(period)
        verdict = max((each["verdict"] for each in own), key=_VERDICTS.index)
        names = [": ".join(filter(None, (each["group_name"], each["leader"]))) for each in own[:_MOST_NAMED]]
        first = text("semicolon").join(names) + "…" * (len(own) > _MOST_NAMED)
        if not rows:
            report = pages.get("report")
            states.append(
                (verdict, text("latest", period=period or spec.name, first=first, verdict=text(verdict)))
            )
        heading = " · ".join(filter(None, (period, text("locked") if state == "locked" else "")))
        ranked_counts = {each["group_name"]: each["ranked_count"] for each in own}
        cells = (heading or "–", first, f"{sum(ranked_counts.values()):,}", text(verdict))
        links = (
            Link(text=text(f"open_{key}"), path=str(pages[key])) if key in pages else Link(text="–")
            for key in ("report", "scorecards")
        )
        rows.append([*(Link(text=each) for each in cells), *links])
    headings = [*map(text, ("period", "first", "ranked_count", "verdict")), "", ""]
    return plain_section(spec, runs, states, report).model_copy(update={"headings": headings, "rows": rows})
