"""Write the report of a monitor or of a factor analysis."""

from collections.abc import Sequence
from pathlib import Path

from eigenrank.messages.errors import WarehouseError
from eigenrank.messages.words import Language
from eigenrank.reports.ledger import Order
from eigenrank.reports.writing import REPORT_PAGE, report_folder
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.series.pages import SeriesPages
from eigenrank.tasks.series.timeline import Timeline
from eigenrank.tasks.shelf import fill, renew, shelf_of
from eigenrank.warehouse.monitor_states import UnitState


@step
def report_series(
    spec: MonitorSpec | FactorsSpec,
    folder: Path | None = None,
    timelines: Sequence[Timeline] = (),
    language: Language | None = None,
    states: Sequence[UnitState] = (),
) -> Path:
    """Write the HTML report of a monitor or a factor analysis, and renew any that was written before.

    Args:
        folder: By default, reports/NAME beside the warehouse.
        timelines: The results of `split_units`, for the sensors' traces. By default, they are read again.
        language: By default, the spec's.
        states: How a monitor's units stand. By default, that is read from the warehouse.
    Returns:
        The report's path.
    Raises:
        WarehouseError: The spec has no results yet.
    """
    order = Order(what=REPORT_PAGE, folder=folder or report_folder(spec), period=None, language=language)
    return _write(spec, timelines, states, [order])[0]


def renew_series(
    spec: MonitorSpec | FactorsSpec, timelines: Sequence[Timeline], states: Sequence[UnitState]
) -> None:
    """Bring what was written before up to date, with the site, and add no report."""
    _write(spec, timelines, states, [])


def _write(
    spec: MonitorSpec | FactorsSpec,
    timelines: Sequence[Timeline],
    states: Sequence[UnitState],
    orders: list[Order],
) -> list[Path]:
    if not spec.warehouse.exists():
        raise WarehouseError(f"{spec.warehouse} has no results yet. Run eigenrank {spec.kind} first.")
    with shelf_of(spec) as ledger:
        pages = SeriesPages(spec, timelines, states)
        paths = [path for order in orders for path in fill(ledger, pages, order)]
        has_report = pages.has_results and ledger.entry_of(REPORT_PAGE, report_folder(spec))
        ledger.section = pages.section(
            ledger.free_place(report_folder(spec) / REPORT_PAGE) if has_report else None
        )
        renew(ledger, pages)
        return paths
