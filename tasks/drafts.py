"""Tell the analyst how to publish a run that a lock has kept as a draft."""

import pandas as pd

from eigenrank.messages.words import pasteable
from eigenrank.schemas.views import REVISIONS
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.publication import Publication
from eigenrank.warehouse.news import rankings_differ
from eigenrank.warehouse.reading import find_runs, list_runs, read_view, reading


def waiting_draft(spec: Spec, period: str | None) -> str:
    """Advice on a locked period's newest draft, or "" if it has none that differs from what is shown.

    Without a period, it is about the latest one that is shown.
    """
    found = list_runs(spec.warehouse, spec.name)
    return _advice(found, spec, find_runs(found, spec, period, None)["period"].iloc[-1])


def _advice(found: pd.DataFrame, spec: Spec, period: str) -> str:
    """The advice on one shown period, given all of the spec's runs."""
    newest = found[found["period"] == period].groupby("state")["run_id"].last()
    if not (draft := newest.get("draft")):
        return ""
    is_revised = len(read_view(spec.warehouse, REVISIONS, spec.name, ["run_id"], run_id=draft))
    # A grade or a score may change while every rank stays, and `revisions` then has no row.
    if not is_revised and not rankings_differ(spec.warehouse, draft, newest["locked"]):
        return ""
    return (
        f"{period or 'The ranking'} is locked, so its published ranks, reports and scorecards lack the "
        "changes in its draft. To publish the draft: "
        f"eigenrank lock {pasteable(spec.file or 'SPEC')} --run {draft[:8]}"
    )


def advice_on_drafts(publication: Publication, spec: Spec) -> list[str]:
    """The advice on each of a publication's periods whose draft differs from what is shown."""
    periods = [
        *publication.periods("draft"),
        *(each for each, state in publication.unshown.items() if state == "draft"),
    ]
    if not periods:
        return []
    with reading(spec.warehouse):
        found = list_runs(spec.warehouse, spec.name)
        return list(filter(None, (_advice(found, spec, period) for period in periods)))
