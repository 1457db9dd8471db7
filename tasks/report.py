"""Write the report of a published run."""

from dataclasses import replace
from pathlib import Path

from eigenrank.messages.errors import EigenrankError
from eigenrank.reports.factors import factors_report
from eigenrank.reports.monitor import monitor_report
from eigenrank.reports.writing import refresh_report, report_folder, save
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.tasks.publication import Publication
from eigenrank.tasks.runtime.flow_run import report_progress
from eigenrank.tasks.runtime.step import step
from eigenrank.warehouse.series_reading import factor_results, monitor_results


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


@step
def report_series(spec: MonitorSpec | FactorsSpec, folder: Path | None = None) -> Path:
    """Write the HTML report of a monitor or a factor analysis, from the warehouse.

    Args:
        folder: By default, reports/NAME beside the warehouse.
    Returns:
        The report's path.
    Raises:
        WarehouseError: The spec has no results yet.
    """
    if isinstance(spec, MonitorSpec):
        page = monitor_report(monitor_results(spec.warehouse, spec.name), spec.name, spec.language)
    else:
        page = factors_report(factor_results(spec.warehouse, spec.name), spec.name, spec.language)
    return save((folder or report_folder(spec)) / "report.html", page.encode(), spec)
