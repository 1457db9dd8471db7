"""Write the report of a published run."""

from dataclasses import replace

from eigenrank.messages.errors import EigenrankError
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.publication import IncompletePublicationError, Publication
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.shelf import has_files, renew_ranking, write_scorecards


@step
def report(publication: Publication, spec: Spec, every_period: bool = False) -> Publication:
    """Write the site and the latest periods' reports, and renew every report and card that is outdated.

    Under `report: false` it adds no report, and still renews those that were written on request.

    Args:
        publication: The result of `publish`.
        every_period: Whether the run's own periods come before the recent ones, where not all get a report.
    Returns:
        The same, with the reports' paths.
    Raises:
        IncompletePublicationError: A report cannot be written. The results stay published.
    """
    if not (spec.report or has_files(spec)) or not spec.warehouse.exists():
        return publication
    report_progress("Writing the report")
    try:
        paths = renew_ranking(spec, publication.runs, _wanted(publication, every_period))
    except (OSError, EigenrankError) as error:
        problem = (
            f"The results were published, but not the report: {error} Correct that, or set report: false."
        )
        raise IncompletePublicationError(publication.with_problem(problem)) from None
    return replace(publication, report=next(iter(paths.values()), None), reports=paths)


def _wanted(publication: Publication, every_period: bool) -> list[str]:
    """The periods that this run would like a report of: first those whose ranks moved, the latest first."""
    revised, current = set(publication.revisions["period"]), publication.periods("current")[::-1]
    others = [each for each in current if every_period and each not in revised]
    return [*(each for each in current if each in revised), *others]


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
    published, drafts = publication.periods("current"), publication.periods("draft")
    # If a later period was only kept as a draft, an earlier one's cards might be sent in its place.
    if not spec.scorecards or not published or any(each > published[-1] for each in drafts):
        return publication
    report_progress("Writing the scorecards")
    try:
        return replace(publication, scorecards=write_scorecards(spec, published[-1], None)[0])
    except (OSError, EigenrankError) as error:
        problem = f"The results were published, but not the scorecards: {error}"
        raise IncompletePublicationError(publication.with_problem(problem)) from None
