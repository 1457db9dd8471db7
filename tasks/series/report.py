"""Write the report of a monitor or of a factor analysis."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from eigenrank.messages.errors import InputError
from eigenrank.reports.factors import factors_report
from eigenrank.reports.monitor import monitor_report
from eigenrank.reports.writing import report_folder, save
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series.timeline import Timeline, read_timeline, split_units
from eigenrank.tasks.series.traces import read_traces
from eigenrank.warehouse.reading import reading
from eigenrank.warehouse.series_reading import factor_results, monitor_results


@step
def report_series(
    spec: MonitorSpec | FactorsSpec, folder: Path | None = None, timelines: Sequence[Timeline] = ()
) -> Path:
    """Write the HTML report of a monitor or a factor analysis, from the warehouse.

    Args:
        folder: By default, reports/NAME beside the warehouse.
        timelines: The results of `split_units`, for the sensors' traces. By default, they are read again.
    Returns:
        The report's path.
    Raises:
        WarehouseError: The spec has no results yet.
    """
    return save((folder or report_folder(spec)) / "report.html", series_page(spec, timelines), spec)


def series_page(spec: MonitorSpec | FactorsSpec, timelines: Sequence[Timeline] = ()) -> bytes:
    if isinstance(spec, FactorsSpec):
        return factors_report(factor_results(spec.warehouse, spec.name), spec).encode()
    with reading(spec.warehouse):
        units = monitor_results(spec.warehouse, spec.name)
        # Without its source, the report has all but the traces.
        with suppress(InputError):
            for timeline in timelines or split_units.fn(read_timeline.fn(spec)):
                if results := units.get(timeline.unit):
                    results["traces"] = read_traces(timeline, results, spec, 1 / len(units))
    return monitor_report(units, spec).encode()
