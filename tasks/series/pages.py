"""Make the report of a monitor or a factor analysis, and its part of the site, to be saved or served."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from eigenrank.messages.errors import InputError
from eigenrank.reports.factors import factors_report
from eigenrank.reports.ledger import Order
from eigenrank.reports.monitor import monitor_report, monitor_states
from eigenrank.reports.site import Section, plain_section
from eigenrank.reports.writing import REPORT_PAGE
from eigenrank.spec.fingerprints import fingerprint
from eigenrank.spec.series import FactorsSpec, MonitorSpec
from eigenrank.tasks.pages import on_site
from eigenrank.tasks.series.timeline import Timeline, read_timeline, split_units
from eigenrank.tasks.series.traces import read_traces
from eigenrank.warehouse.monitor_states import UnitState, find_lapses, unit_states
from eigenrank.warehouse.reading import list_runs
from eigenrank.warehouse.series_reading import Results, factor_results, monitor_results


class SeriesPages:
    """The pages of one monitor or factor analysis. Use it within one `reading` of the warehouse.

    Without `timelines`, a monitor's source is read again for the sensors' traces. Without `states`, those
    are read from the warehouse.
    """

    def __init__(
        self,
        spec: MonitorSpec | FactorsSpec,
        timelines: Sequence[Timeline] = (),
        states: Sequence[UnitState] = (),
    ) -> None:
        self.spec, self.timelines = spec, timelines
        self.runs = list_runs(spec.warehouse, spec.name)
        self.has_results = bool((self.runs["status"] != "failed").any())
        is_monitored = isinstance(spec, MonitorSpec) and self.has_results
        self.states = list(states or unit_states(spec)) if is_monitored else []
        self.lapses = find_lapses(spec, self.states) if is_monitored else []

    @cached_property
    def units(self) -> dict[str, Results]:
        return monitor_results(self.spec.warehouse, self.spec.name)

    def stamp(self, order: Order) -> str | None:
        """A hash of all that the report rests on; or None, if there are no results."""
        latest = self.runs.drop_duplicates("period", keep="last")["run_id"].tolist()
        latest += [each.cause for each in self.lapses]
        return fingerprint([latest, order.language or self.spec.language]) if self.has_results else None

    def reads_source(self, order: Order) -> bool:
        """Always true: a monitor's traces come from the source, and either report follows today's spec."""
        return True

    def files(self, order: Order) -> Iterator[tuple[str, bytes]]:
        spec = self.spec.model_copy(update={"language": order.language or self.spec.language})
        if isinstance(spec, FactorsSpec):
            yield REPORT_PAGE, factors_report(factor_results(spec.warehouse, spec.name), spec).encode()
            return
        units = self.units
        # Without its source, the report has all but the traces.
        with suppress(InputError):
            for timeline in self.timelines or split_units.fn(read_timeline.fn(spec)):
                if results := units.get(timeline.unit):
                    results["traces"] = read_traces(timeline, results, spec, 1 / len(units))
        yield REPORT_PAGE, monitor_report(units, spec, self.states, self.lapses).encode()

    def section(self, report: Path | None) -> Section:
        spec = self.spec
        states = (
            monitor_states(self.units, spec, self.lapses)
            if isinstance(spec, MonitorSpec) and self.has_results
            else []
        )
        return plain_section(spec, self.runs, states, on_site(report, spec) if report else None)
