"""Put the spec's `corrections` in place of a period's values."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eigenrank.messages.errors import InputError, listed
from eigenrank.methods.arrays import Flags, Floats, Integers
from eigenrank.schemas.inputs import CORRECTED
from eigenrank.schemas.results import KEYS
from eigenrank.schemas.table import stack
from eigenrank.spec.aggregation import combination_rules
from eigenrank.spec.entries import Correction
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.preparation.aggregates import Combined
from eigenrank.tasks.preparation.entities import EntityRows, is_named


def corrections_in(period: str, spec: Spec) -> list[Correction]:
    """The corrections that apply in a period, with those of whole columns first."""
    names = combination_rules(spec)
    own = (each for each in spec.corrections if each.holds_in(period) and each.indicator in names)
    return sorted(own, key=lambda each: bool(each.entity))


def with_corrections(
    found: EntityRows, period: str, spec: Spec, place: str
) -> tuple[EntityRows, Flags, pd.DataFrame]:
    """Apply a period's corrections.

    Returns the corrected entities, a mask of the values that the spec states outright, and a row of
    `corrected` for each change.
    """
    is_stated = np.zeros(found.values.shape, dtype=bool)
    if not (corrections := corrections_in(period, spec)):
        return found, is_stated, CORRECTED.from_rows([])
    names, values, combined = list(combination_rules(spec)), found.values.copy("F"), dict(found.combined)
    parts = []
    for each in corrections:
        j = names.index(each.indicator)
        if each.entity:
            rows = named_row(found.entities, each.entity, each.group, f"{place}: corrections")
            values[rows, j] = np.nan if each.value == "missing" else each.value
            is_stated[rows, j] = True
            if combined:
                combined[each.indicator] = _stated_outright(combined[each.indicator], is_stated[:, j])
        else:
            origin, times = each.taken_from or each.indicator, each.times or 1.0
            if origin not in names:
                raise InputError(
                    f"{place}: corrections: {origin} does not count in this period. Remove the entry."
                )
            rows = np.arange(len(values))
            values[:, j] = multiplied(found.values[:, names.index(origin)], times)
            if own := found.combined.get(origin):
                errors = None if own.errors is None else own.errors * times
                combined[each.indicator] = replace(own, errors=errors)
        before, after = (
            np.where(np.isfinite(own), own, np.nan) for own in (found.values[rows, j], values[rows, j])
        )
        changes = {"indicator": each.indicator, "source_value": before, "value": after, "reason": each.reason}
        parts.append(CORRECTED.frame(**found.entities.take(rows), **changes))
    corrected = stack(parts).drop_duplicates([*KEYS, "indicator"], keep="last", ignore_index=True)
    return replace(found, values=values, combined=combined), is_stated, corrected


def named_row(entities: pd.DataFrame, name: str, group: str | None, place: str) -> Integers:
    """The row of the one entity that has this id, or else this label; or no row, if the period lacks it."""
    matches = is_named(entities, name, group)
    has_id = matches & (entities["entity"] == name)
    if len(rows := np.flatnonzero(has_id if has_id.any() else matches)) > 1:
        several = (
            (entities["entity"].iloc[rows] + " " + entities["group_name"].iloc[rows]).str.strip().tolist()
        )
        raise InputError(f'{place}: "{name}" could be any of {listed(several)}. Give its id, or its group.')
    return rows


def multiplied(values: Floats, times: float) -> Floats:
    """The products, rounded to 15 digits: 0.07 × 100 is not quite 7 in binary, and a gate would notice."""
    return values if times == 1 else np.array([float(f"{each:.15g}") for each in (values * times).tolist()])


def _stated_outright(combined: Combined, is_stated: Flags) -> Combined:
    """The combined values, without gaps or a standard error where the spec states a value outright."""
    errors = None if combined.errors is None else np.where(is_stated, np.nan, combined.errors)
    return replace(combined, gaps=np.where(is_stated, 0, combined.gaps), errors=errors)
