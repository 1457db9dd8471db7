"""Write the report of a published run."""

from dataclasses import replace
from itertools import accumulate

from eigenrank.messages.errors import EigenrankError
from eigenrank.reports.scorecards import write_scorecards
from eigenrank.reports.writing import period_folder, refresh_reports
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.publication import IncompletePublicationError, Publication
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.runtime.step import step

# A report takes longer than its period's evaluation, so a long backfill writes only the latest few.
_MOST_PERIODS = 24
_MOST_ENTITIES = 10_000


@step
def report(publication: Publication, spec: Spec, every_period: bool = False) -> Publication:
    """Bring the HTML reports up to date, unless the spec has `report: false`.

    They are the latest period's, and that of any other published one whose ranks moved or that has one.

    Args:
        publication: The result of `publish`.
        every_period: Whether to write those of the others too, up to 24 periods or 10,000 entities in all.
    Returns:
        The same, with the reports' paths.
    Raises:
        IncompletePublicationError: A report cannot be written. The results stay published.
    """
    if not spec.report or all(run.error for run in publication.runs):
        return publication
    report_progress("Writing the report")
    published, wanted = publication.periods("current"), _wanted(publication, every_period)
    try:
        latest, others = refresh_reports(spec, publication.runs, published, wanted)
    except (OSError, EigenrankError) as error:
        problem = (
            f"The results were published, but not the report: {error} Correct that, or set report: false."
        )
        raise IncompletePublicationError(publication.with_problem(problem)) from None
    return replace(publication, report=latest, reports=others)


def _wanted(publication: Publication, every_period: bool) -> list[str]:
    """The periods whose ranks moved come first, and the first is taken however large it is."""
    revised = set(publication.revisions["period"])
    current = [run for run in publication.runs if publication.state_of(run) == "current"]
    runs = [run for run in reversed(current) if every_period or run.period in revised]
    runs = sorted(runs, key=lambda run: run.period not in revised)[:_MOST_PERIODS]
    entities_before = accumulate((len(run.tables["ranking"]) for run in runs), initial=0)
    return [run.period for run, count in zip(runs, entities_before, strict=False) if count < _MOST_ENTITIES]


@step
def scorecards(publication: Publication, spec: Spec) -> Publication:
    """Write each entity's scorecard for the latest of the periods that were published, if the spec asks.

    Args:
        publication: The result of `publish`.
    Returns:
        The same, with the scorecards' folder.
    Raises:
        IncompletePublicationError: They cannot be written. The results stay published.
    """
    if not spec.scorecards or not (published := publication.periods("current")):
        return publication
    report_progress("Writing the scorecards")
    try:
        # Those of a corrected period would otherwise be out of date.
        for period in published[:-1]:
            if (period_folder(spec, period) / "scorecards").exists():
                write_scorecards(spec, period, None)
        return replace(publication, scorecards=write_scorecards(spec, published[-1], None)[0])
    except (OSError, EigenrankError) as error:
        problem = f"The results were published, but not the scorecards: {error}"
        raise IncompletePublicationError(publication.with_problem(problem)) from None
