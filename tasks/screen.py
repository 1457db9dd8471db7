"""Decide who is ranked, and on what values."""

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenrank.methods.arrays import select_rows
from eigenrank.methods.ranks import MIN_ENTITIES
from eigenrank.schemas.errors import counted
from eigenrank.schemas.finding_kinds import Finding
from eigenrank.schemas.panels import STANDING
from eigenrank.schemas.results import EXCLUDED, GATED, STATUSES, TOO_FEW
from eigenrank.schemas.spec import Spec
from eigenrank.schemas.text import from_arrow
from eigenrank.schemas.words import Words
from eigenrank.tasks.gaps import fill_averages, settle_gaps
from eigenrank.tasks.matrices import to_frame
from eigenrank.tasks.outliers import screen_outliers
from eigenrank.tasks.stages import Ingested, Panel, Screened
from eigenrank.tasks.step import step
from eigenrank.tasks.tidy import is_listed, is_total
from eigenrank.tasks.worksheet import Worksheet

_AT_LEAST = Words("at least {bound:.10g}", "不低于 {bound:.10g}")
_AT_MOST = Words("at most {bound:.10g}", "不高于 {bound:.10g}")


@step
def screen(panel: Panel, spec: Spec, source: Ingested | None = None) -> Screened:
    """Apply exclusions, gates, missing-value and outlier treatments.

    `source` supplies the other periods, for confirming typing errors.
    """
    sheet = Worksheet(panel, spec.in_period(panel.period))
    _apply_exclusions(sheet)
    _set_totals_aside(sheet)
    _apply_gates(sheet)
    settle_gaps(sheet)
    screen_outliers(sheet, source)
    fill_averages(sheet)
    _set_small_groups_aside(sheet)

    status = from_arrow(pa.array(STATUSES, pa.large_string()).take(sheet.status))
    standing = STANDING.frame(
        status=status,
        outlier=sheet.outlier,
        suspect=sheet.suspect,
        treated=sheet.treated,
        distance=sheet.distance,
    )
    values = to_frame(select_rows(sheet.values, sheet.ranked), sheet.indicators)
    return Screened(panel, standing, values, sheet.distance_limits, sheet.findings.frame())


def _apply_exclusions(sheet: Worksheet) -> None:
    reasons, entities = sheet.spec.exclude, sheet.panel.entities
    if reasons:
        rows = np.flatnonzero(is_listed(entities, list(reasons)))
        names = entities.iloc[rows][["entity", "entity_label"]].to_numpy()
        sheet.set_aside(rows, EXCLUDED)
        sheet.report(
            Finding.EXCLUDED, rows, reason=[reasons.get(entity) or reasons[label] for entity, label in names]
        )


def _set_totals_aside(sheet: Worksheet) -> None:
    entities = sheet.panel.entities
    totals = is_total(entities["entity"])
    if sheet.spec.entity.label:
        totals = totals | is_total(entities["entity_label"])
    if totals.any():
        accepted = is_listed(entities, [entry.entity for entry in sheet.spec.accept])
        rows = np.flatnonzero(totals & sheet.ranked & ~accepted)
        sheet.set_aside(rows, EXCLUDED)
        sheet.report(Finding.TOTAL_ROW, rows)


def _apply_gates(sheet: Worksheet) -> None:
    candidates = sheet.ranked
    for column, indicator in enumerate(sheet.spec.indicators.values()):
        if not indicator.gate:
            continue
        values = sheet.raw[:, column]
        for words, bound, fails in (
            (_AT_LEAST, indicator.gate.min, np.less),
            (_AT_MOST, indicator.gate.max, np.greater),
        ):
            if bound is not None:
                rows = np.flatnonzero(candidates & fails(values, bound))
                sheet.set_aside(rows, GATED)
                sheet.report(Finding.GATED, rows, column, value=values[rows], bound=words.filled(bound=bound))


def _set_small_groups_aside(sheet: Worksheet) -> None:
    sizes = {group: len(rows) for group, rows in sheet.ranked_rows_by_group()}
    if max(sizes.values()) < MIN_ENTITIES:
        counts = pd.Series(np.take(STATUSES, sheet.status[~sheet.ranked])).value_counts()
        where = " in any one group" if sheet.spec.group else ""
        raise sheet.panel.refusal(
            f"a ranking needs {MIN_ENTITIES} entities, and only {max(sizes.values())} can be ranked{where}.",
            [f"{counted(count, 'entity is', 'entities are')} {status}" for status, count in counts.items()]
            + sheet.findings.frame().query("code == 'gated'")["message"][:3].tolist(),
            "Add entities, fill their gaps, or loosen the gates and exclusions.",
        )
    for group, size in sizes.items():
        if 0 < size < MIN_ENTITIES:
            sheet.set_aside(sheet.groups[group], TOO_FEW)
            sheet.findings.add(Finding.TOO_FEW, group, n=size)
