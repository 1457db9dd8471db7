"""The news of a publication: a ranking's verdict, leaders and moves, or the factors that were found."""

from typing import Any

import pandas as pd

from eigenrank.messages.labels import Texts
from eigenrank.schemas.runs import Run
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.tasks.notification.links import report_address
from eigenrank.tasks.notification.notices import Notice, some_of
from eigenrank.tasks.notification.outbox import Outbox
from eigenrank.tasks.publication import Publication, leaders_of
from eigenrank.warehouse.news import ranks_before

_MOST_GROUPS, _MOST_CORRECTED = 5, 4


def note_ranking(outbox: Outbox, publication: Publication) -> None:
    """Add the notice of a published ranking: its latest changed period in full, and earlier corrections."""
    if not (changed := publication.changed()):
        return
    spec, text, (*earlier, latest) = outbox.spec, outbox.text, changed
    ranks, is_correction = ranks_before(spec.warehouse, spec.name, latest.period)
    lines = [*_standings(latest, text), *_changes(ranks, is_correction, text)]
    if earlier:
        lines.append(text("also_published", periods=some_of([run.period for run in earlier[::-1]], text)))
    revised = set(publication.revisions["run_id"])
    for run in [run for run in earlier[::-1] if run.run_id in revised][:_MOST_CORRECTED]:
        changes = _changes(*ranks_before(spec.warehouse, spec.name, run.period), text)
        lines += [f"{run.period}: {line}" for line in changes]
    headline = text("corrected" if is_correction else "published", what=latest.period or text("the_ranking"))
    link = report_address(spec, latest.period, publication.reports.get(latest.period))
    outbox.add(Notice(kind="published", headline=headline, lines=lines, link=link))


def _standings(run: Run, text: Texts) -> list[str]:
    """A line for each of the first groups, with its verdict and its leaders."""
    verdicts, leaders, lines = run.tables["verdicts"], leaders_of(run), []
    for group, verdict in verdicts[["group_name", "verdict"]].head(_MOST_GROUPS).to_numpy():
        own = leaders[leaders["group_name"] == group]
        names = ", ".join(own["rank"].astype(str) + ". " + own["entity_label"])
        standing = text("standing", verdict=text(verdict), leaders=names)
        lines.append(f"{group}: {standing}" if group else standing)
    if len(verdicts) > _MOST_GROUPS:
        lines.append(text("more_groups", count=len(verdicts) - _MOST_GROUPS))
    return lines


def _changes(ranks: pd.DataFrame, is_correction: bool, text: Texts) -> list[str]:
    """Lines that say whose rank has moved, the furthest first, and whose grade has changed."""
    if ranks.empty:
        return []
    since = text("since_publication" if is_correction else "since_period")
    distance = (ranks["rank"] - ranks["rank_before"]).abs().astype(float)
    ranks = ranks.loc[distance.sort_values(ascending=False, na_position="first", kind="stable").index]
    names = ranks["entity_label"] + (" (" + ranks["group_name"] + ")").where(ranks["group_name"] != "", "")

    def differences(column: str, kind: Any, absent: str) -> list[str]:
        before, now = (
            ranks[each].astype(kind).astype("string").fillna(absent) for each in (f"{column}_before", column)
        )
        return list((names + " " + before + " → " + now)[before != now])

    moves, grades = (
        differences("rank", "Int64", text("no_rank")),
        differences("grade", "string", text("no_grade")),
    )
    lines = [text("moves" if moves else "no_moves", since=since, changes=some_of(moves, text))]
    # A period that had no grades at all has none to change from.
    if grades and ranks["grade_before"].notna().any():
        lines.append(text("grade_changes", since=since, changes=some_of(grades, text, 20)))
    return lines


def note_factors(outbox: Outbox, publication: Publication) -> None:
    """Add the notice of published factors, if they differ from those last reported.

    Every run finds the factors anew, so a publication alone is no news.
    """
    spec = outbox.spec
    for run in publication.changed():
        values = fingerprint(None, run.frame("factors")[["value"]].round(6) + 0.0)
        for earlier in outbox.standing("published").keys() - {values}:
            outbox.ends("published", earlier)
        if outbox.begins("published", values):
            shares, text = run.frame("factor_shares"), outbox.text
            found = text(
                "factors_found",
                factors=int(shares["retained"].sum()),
                series=len(run.frame("factor_series")),
                share=float(shares["share"].iloc[0]),
            )
            headline, link = (
                text("published", what=text("the_factors")),
                report_address(spec, "", publication.report),
            )
            outbox.add(Notice(kind="published", headline=headline, lines=[found], link=link))
