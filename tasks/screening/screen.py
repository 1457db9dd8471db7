"""Decide who is ranked, and on what values."""

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenrank.messages.errors import counted
from eigenrank.messages.findings import AT_LEAST, AT_MOST, Finding
from eigenrank.methods.arrays import select_rows
from eigenrank.methods.ranks import MIN_ENTITIES
from eigenrank.schemas.results import EXCLUDED, GATED, INCOMPLETE, LOW_VOLUME, STATUSES, TOO_FEW
from eigenrank.schemas.stages import STANDING
from eigenrank.schemas.text import from_arrow
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import baseline_key
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.matrices import group_slices, to_frame
from eigenrank.tasks.preparation.entities import is_listed
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.screening.gaps import fill_averages, settle_gaps
from eigenrank.tasks.screening.outliers import screen_outliers
from eigenrank.tasks.screening.state import ScreeningState
from eigenrank.tasks.stages import Panel, Screened

_FEW_ROWS = 30
# A mean of fewer rows than this is easily the best or the worst by chance.
FIRM_ROWS = 5


@step
def screen(panel: Panel, spec: Spec, source: Ingested | None = None) -> Screened:
    """Apply exclusions, gates, and the treatments of gaps and outliers.

    Args:
        panel: The result of `validate`.
        source: It may be passed, and is not needed: `validate` has looked at the other periods.
    Returns:
        Every entity's standing, and the values to score.
    Raises:
        InputError: Too few can be ranked, or the spec says to fail.
    """
    state = ScreeningState(panel, spec.in_period(panel.period))
    _apply_exclusions(state)
    _set_totals_aside(state)
    _require_rows(state)
    _apply_gates(state)
    settle_gaps(state)
    screen_outliers(state)
    fill_averages(state)
    _set_small_groups_aside(state)
    _report_thin_samples(state)

    status = from_arrow(pa.array(STATUSES, pa.large_string()).take(state.status))
    standing = STANDING.frame(
        status=status,
        outlier=state.outlier,
        suspect=state.suspect,
        treated=state.treated,
        distance=state.distance,
    )
    ranked = panel.entities if state.ranked.all() else panel.entities[state.ranked]
    values = select_rows(state.values, state.ranked)
    return panel.extended(
        Screened,
        state.findings,
        standing=standing,
        is_ranked=state.ranked,
        source_values=panel.values,
        ranked=ranked,
        groups=group_slices(ranked),
        values=panel.values if values is state.raw else to_frame(values, state.indicators),
        distance_limits=state.distance_limits,
        baseline_key=baseline_key(spec, panel.period),
    )


def _apply_exclusions(state: ScreeningState) -> None:
    reasons, entities = state.spec.exclude, state.panel.entities
    if reasons:
        rows = np.flatnonzero(is_listed(entities, list(reasons)))
        names = entities.iloc[rows][["entity", "entity_label"]].to_numpy()
        state.set_aside(rows, EXCLUDED)
        state.report(
            Finding.EXCLUDED, rows, reason=[reasons.get(entity) or reasons[label] for entity, label in names]
        )


def _set_totals_aside(state: ScreeningState) -> None:
    if len(rows := np.flatnonzero(state.panel.is_summary & state.ranked)):
        state.set_aside(rows, EXCLUDED)
        is_named = is_listed(state.panel.entities, state.spec.summaries)[rows]
        state.report(Finding.TOTAL_ROW, rows[~is_named])
        state.report(Finding.LISTED_SUMMARY, rows[is_named])


def _require_rows(state: ScreeningState) -> None:
    if (least := state.spec.min_rows) > 1:
        counts = state.panel.entities["source_rows"].to_numpy(np.int64)
        rows = np.flatnonzero(state.ranked & (counts < least))
        state.set_aside(rows, LOW_VOLUME)
        state.report(Finding.LOW_VOLUME, rows, rows_behind=counts[rows], least=least)


def _report_thin_samples(state: ScreeningState) -> None:
    """Report the ranked entities whose means rest on few rows, and on far fewer than most entities' do."""
    if state.panel.standard_errors.shape[1] and state.spec.min_rows == 1:
        counts = state.panel.entities["source_rows"].to_numpy(np.int64)
        median, mean = np.median(counts[state.ranked]), counts[state.ranked].mean()
        # Where a few entities have most of the rows, the median entity is itself thin.
        least = max(min(_FEW_ROWS, median / 10), min(FIRM_ROWS, mean / 2))
        rows = np.flatnonzero(state.ranked & (counts < least))
        state.report(Finding.THIN_SAMPLE, rows, rows_behind=counts[rows], usual=mean)


def _apply_gates(state: ScreeningState) -> None:
    candidates, spec = state.ranked, state.spec
    gates = [
        (name, each.gate, state.raw[:, j])
        for j, (name, each) in enumerate(spec.indicators.items())
        if each.gate
    ]
    gates += [(name, gate, state.panel.gate_values[name].to_numpy()) for name, gate in spec.gates.items()]
    for name, gate, values in gates:
        for words, bound, fails in ((AT_LEAST, gate.min, np.less), (AT_MOST, gate.max, np.greater)):
            if bound is not None:
                rows = np.flatnonzero(candidates & fails(values, bound))
                state.set_aside(rows, GATED)
                state.report(
                    Finding.GATED, rows, indicator=name, value=values[rows], bound=words.filled(bound=bound)
                )
    for name in spec.gates:
        rows = np.flatnonzero(state.ranked & state.panel.gate_values[name].isna().to_numpy())
        state.set_aside(rows, INCOMPLETE)
        state.report(Finding.UNFILLED, rows, indicator=name, lacking=name)


def _set_small_groups_aside(state: ScreeningState) -> None:
    sizes = {group: len(rows) for group, rows in state.ranked_rows_by_group()}
    if max(sizes.values()) < MIN_ENTITIES:
        counts = pd.Series(np.take(STATUSES, state.status[~state.ranked])).value_counts()
        where = " in any one group" if state.spec.group else ""
        raise state.panel.refusal(
            f"a ranking needs {MIN_ENTITIES} entities, and only {max(sizes.values())} can be ranked{where}.",
            [f"{counted(count, 'entity is', 'entities are')} {status}" for status, count in counts.items()]
            + state.findings.frame().query("code == 'gated'")["message"][:3].tolist(),
            "Add entities, fill their gaps, or loosen the gates and exclusions.",
        )
    for group, size in sizes.items():
        if 0 < size < MIN_ENTITIES:
            state.set_aside(state.groups[group], TOO_FEW)
            state.findings.add(Finding.TOO_FEW, group, n=size)
