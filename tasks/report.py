"""Write the report of a published run."""

from dataclasses import replace
from itertools import accumulate

from eigenrank.messages.errors import EigenrankError
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.publication import IncompletePublicationError, Publication
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.shelf import MOST_ENTITIES, MOST_PERIODS, has_files, renew_ranking, write_scorecards


@step
def report(publication: Publication, spec: Spec, every_period: bool = False) -> Publication:
    """Write the site and the latest periods' reports, and renew every report and card that is outdated.

    Under `report: false` it adds no report, and still renews those that were written on request.

    Args:
        publication: The result of `publish`.
        every_period: Whether old periods get reports too, up to 24 periods or 10,000 entities in all.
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
    """The periods whose ranks moved come first, and the first is taken however large it is."""
    revised = set(publication.revisions["period"])
    current = [run for run in publication.runs if publication.state_of(run) == "current"]
    runs = [run for run in reversed(current) if every_period or run.period in revised]
    runs = sorted(runs, key=lambda run: run.period not in revised)[:MOST_PERIODS]
    entities_before = accumulate((len(run.tables["ranking"]) for run in runs), initial=0)
    return [run.period for run, count in zip(runs, entities_before, strict=False) if count < MOST_ENTITIES]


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
        return replace(publication, scorecards=write_scorecards(spec, published[-1], None)[0])
    except (OSError, EigenrankError) as error:
        problem = f"The results were published, but not the scorecards: {error}"
        raise IncompletePublicationError(publication.with_problem(problem)) from None
