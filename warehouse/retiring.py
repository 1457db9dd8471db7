"""Periods that the views show, and that a new reading of the source contradicts.

A source may drop its old periods. But a period that overlaps one of another length, or that is later than
all that the source has, would pass for the latest ranking.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from eigenrank.messages.errors import WarehouseError, listed
from eigenrank.schemas.runs import Run
from eigenrank.sources.connections import Connection, rows
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.periods import parse_period
from eigenrank.warehouse.decisions import record_decision
from eigenrank.warehouse.layout import HISTORY


@dataclass(frozen=True)
class Leftovers:
    """The periods that were `retired`, and the `doubtful` ones that only the user can judge."""

    retired: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)


def retire_leftovers(
    connection: Connection, spec: Spec, runs: Sequence[Run], in_source: Sequence[str], is_other_spec: bool
) -> Leftovers:
    """Hide the shown periods that these runs contradict, before the runs are stored.

    `in_source` has every period of the source if the runs are of all of it, and is empty otherwise.

    Raises:
        WarehouseError: The runs are of only some periods, and would overlap shown ones.
    """
    good = [run.period for run in runs if not run.error]
    sql = (
        f"SELECT period, run_number, read_at, state = 'locked' OR run_number IN "
        f"(SELECT run_number FROM {HISTORY}.decisions WHERE action = 'restore') "
        f"FROM {HISTORY}.run_states WHERE evaluation = ? AND is_current ORDER BY period"
    )
    shown = rows(connection, sql, spec.name) if good else []
    own = {period: _days(period, spec) for period in (*in_source, *good)}
    readings = {read_at for period, _, read_at, _ in shown if period in own}
    others = [period for period, *_ in shown if period not in own]
    if good == [""] and others and not is_other_spec:
        raise WarehouseError(
            f"{spec.name} shows {listed(others[::-1])}, and this run names no period, "
            "so it would not be the latest. Nothing was published. Name one with --period, or withdraw those."
        )
    leftovers, spans = Leftovers(), [each for each in own.values() if each]
    for period, number, read_at, was_chosen in shown:
        if period in own or was_chosen:
            continue
        days = _days(period, spec)
        overlaps = bool(days) and any(days and start < days[1] and days[0] < end for start, end in spans)
        if overlaps and not in_source and not is_other_spec:
            raise WarehouseError(
                f"{spec.name} shows {period}, which overlaps a period of this run. Nothing was published. "
                "After a change of frequency, run eigenrank evaluate on the whole source, "
                "or withdraw that period."
            )
        is_later = bool(in_source and days and days[0] >= max(end for _, end in spans))
        # A later period that was read together with one that is still there has been taken out of the source.
        if is_other_spec or overlaps or (in_source and not period) or (is_later and read_at in readings):
            record_decision(connection, spec.name, period, "retire", number, "The source no longer has it.")
            leftovers.retired.append(period)
        elif is_later:
            leftovers.doubtful.append(period)
    return leftovers


def _days(label: str, spec: Spec) -> tuple[date, date] | None:
    """When a period starts and ends, or None if the label is not a period."""
    period = parse_period(label)
    return (spec.calendar.start(period), spec.calendar.end(period)) if period else None
