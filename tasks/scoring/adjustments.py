"""Apply the spec's `adjustments` to a period's ranked entities: bonuses, penalties and grades."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, listed
from eigenrank.messages.findings import Finding
from eigenrank.methods.marks import Marking
from eigenrank.schemas.findings import Findings
from eigenrank.spec.entries import Adjustment
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.preparation.entities import display_name, is_named
from eigenrank.tasks.stages import Screened


def adjustments_of(entities: pd.DataFrame, period: str, spec: Spec) -> Iterator[tuple[int, Adjustment]]:
    """The row and the entry, for each adjustment of this period that names one of these entities."""
    for entry in (each for each in spec.adjustments if each.holds_in(period)):
        rows = np.flatnonzero(is_named(entities, entry.entity, entry.group))
        yield from ((row, entry) for row in rows.tolist())


def marking_for(ranked: pd.DataFrame, period: str, spec: Spec) -> Marking:
    """The scale, bonuses and rounding for one group's ranked entities."""
    bonus = None
    for row, entry in adjustments_of(ranked, period, spec):
        if entry.points:
            bonus = np.zeros(len(ranked)) if bonus is None else bonus
            bonus[row] += entry.points
    return Marking(spec.per_point, bonus, spec.decimals)


def given_levels(ranked: pd.DataFrame, period: str, spec: Spec) -> dict[int, int]:
    """The level of each grade that an adjustment gives, by the entity's row."""
    names = spec.grades.names if spec.grades else []
    return {
        row: names.index(entry.grade) for row, entry in adjustments_of(ranked, period, spec) if entry.grade
    }


def report_adjustments(findings: Findings, screened: Screened, spec: Spec) -> None:
    """Add a note for each bonus, penalty and grade; or a warning, if its entity has no rank to adjust."""
    entities, rows_of = screened.entities, dict[Adjustment, list[int]]()
    for row, entry in adjustments_of(entities, screened.period, spec):
        rows_of.setdefault(entry, []).append(row)
    for entry, rows in rows_of.items():
        if len(ids := entities["entity"].iloc[rows].unique().tolist()) > 1:
            raise InputError(
                f'{screened.place}: adjustments: "{entry.entity}" could be any of {listed(ids)}. Give its id.'
            )
        for row in () if entry.exclude else rows:
            who = entities["group_name"].iloc[row], ids[0], "", display_name(entities, row)
            if not screened.is_ranked[row]:
                findings.add(Finding.IDLE_ADJUSTMENT, *who, reason=entry.reason)
                continue
            if entry.points:
                findings.add(Finding.GIVEN_POINTS, *who, points=entry.points, reason=entry.reason)
            if entry.grade:
                findings.add(Finding.GIVEN_GRADE, *who, grade=entry.grade, reason=entry.reason)
    if spec.has_points and spec.grades and spec.grades.by == "score":
        findings.add(Finding.RELATIVE_GRADES)
