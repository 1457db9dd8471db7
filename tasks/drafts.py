"""Tell the analyst how to publish a run that a lock has kept as a draft."""

from eigenrank.messages.words import pasteable
from eigenrank.schemas.views import REVISIONS
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.publication import Publication
from eigenrank.warehouse.reading import find_runs, list_runs, read_view


def waiting_draft(spec: Spec, period: str | None) -> str:
    """Advice on a locked period's newest draft, or "" if it has none that differs from what is shown.

    Without a period, it is about the latest one that is shown.
    """
    found = list_runs(spec.warehouse, spec.name)
    period = find_runs(found, spec, period, None)["period"].iloc[-1]
    drafts = found["run_id"][(found["period"] == period) & (found["state"] == "draft")].tolist()
    if not drafts or read_view(spec.warehouse, REVISIONS, spec.name, ["run_id"], run_id=drafts[-1]).empty:
        return ""
    return (
        f"{period or 'The ranking'} is locked, so its published ranks, reports and scorecards lack the "
        "changes in its draft. To publish the draft: "
        f"eigenrank lock {pasteable(spec.file or 'SPEC')} --run {drafts[-1][:8]}"
    )


def advice_on_drafts(publication: Publication, spec: Spec) -> list[str]:
    """The advice on each of a publication's periods whose draft differs from what is shown."""
    periods = [
        *publication.periods("draft"),
        *(each for each, state in publication.unshown.items() if state == "draft"),
    ]
    return list(filter(None, (waiting_draft(spec, period) for period in periods)))
