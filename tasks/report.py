"""Write the report of a published run."""

from dataclasses import replace

from eigenrank.messages.errors import EigenrankError
from eigenrank.reports.writing import refresh_report
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.publication import Publication
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.runtime.step import step


@step
def report(publication: Publication, spec: Spec) -> Publication:
    """Bring the HTML report of the latest period up to date, unless the spec has `report: false`.

    Args:
        publication: The result of `publish`.
    Returns:
        The same, with the report's path.
    Raises:
        EigenrankError: The report cannot be written. The results stay published.
    """
    if not spec.report or not publication.periods("current"):
        return publication
    report_progress("Writing the report")
    try:
        return replace(publication, report=refresh_report(spec, publication.runs))
    except OSError as error:
        raise EigenrankError(
            f"The results were published, but the report cannot be written: {error}. "
            "Correct that, or set report: false."
        ) from None
