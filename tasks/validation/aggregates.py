"""Combine an entity's source rows into one value, and say how firm that value is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Flags, Floats, Integers, reciprocal_or_zero
from eigenrank.schemas.coercion import LARGEST_NUMBER
from eigenrank.spec.aggregation import CombinationRule

# The other entities' spread counts as much as so many of an entity's own rows.
_BORROWED_ROWS = 2
_FEWEST_FOR_GROWTH = 5


@dataclass(frozen=True)
class Combined:
    """Each entity's value, its count of source rows, and how many of those have a gap.

    `unresolved` marks repeats that the spec cannot combine. Totals and extremes have no `errors`.
    """

    values: Floats
    rows: Integers
    gaps: Integers
    unresolved: Flags
    errors: Floats | None = None


def combine(
    rule: CombinationRule, entity: Integers, parts: Sequence[Floats | None], stated: Flags | None
) -> Combined:
    """Combine rows by their `entity`'s number. `parts` are the values, denominators and weights.

    In a long source, `stated` says which parts had a row. A ratio or a weighted mean uses the rows that have
    every part.
    """

    def count(flags: Any) -> Integers:
        return np.bincount(entity[flags], minlength=entity[-1] + 1)

    def reduce(cells: Floats, how: str) -> Floats:
        by_entity = pd.Series(cells).groupby(entity)
        is_percentile = how.startswith("p")
        reduced = by_entity.quantile(float(how[1:]) / 100) if is_percentile else by_entity.agg(how)
        return np.array(reduced, float)

    _, denominators, weights = parts
    given = [each for each in parts if each is not None]
    rows = count(np.ones(len(entity), dtype=bool) if stated is None else stated.any(axis=1))
    if rule.way in (None, "count"):
        # In a wide source a second row is a duplicate even if it is empty.
        repeats = rows if stated is None else np.max([count(~np.isnan(each)) for each in given], axis=0)
        values = _divided(*(reduce(each, rule.way or "first") for each in given))
        return Combined(values, rows, gaps=np.zeros_like(rows), unresolved=(repeats > 1) & (not rule.way))

    complete = ~np.isnan(given).any(axis=0)
    scale = np.where(complete, 1.0 if weights is None else weights, np.nan)
    top = given[0] * scale
    bottom = scale if denominators is None else denominators * scale
    totals = {"rows": rows, "used": count(complete), "top": reduce(top, rule.reduction)}
    if rule.is_ratio:
        totals |= {"bottom": reduce(bottom, rule.reduction), "weight": reduce(scale, "sum")}
    if rule.is_estimate:
        entity, top, bottom = entity[complete], top[complete], bottom[complete]
        tops, bottoms = (np.bincount(entity, each, len(rows)) for each in (top, bottom))
        with np.errstate(over="ignore", invalid="ignore"):
            residuals = top - (tops * reciprocal_or_zero(np.abs(bottoms)) * np.sign(bottoms))[entity] * bottom
            totals |= {
                "tops": tops,
                "bottoms": bottoms,
                "squares": np.bincount(entity, residuals**2, len(rows)),
            }
    return from_totals(rule, totals)


def from_totals(rule: CombinationRule, totals: Mapping[str, Any]) -> Combined:
    """From what `sources/totals.py` describes, added up there or here. A plain sum over a gap is missing."""
    rows, used = totals["rows"], totals["used"]
    values = np.array(_divided(totals["top"], totals.get("bottom")), float)
    values[used == 0] = np.nan
    if rule == CombinationRule("sum"):
        values[used < rows] = np.nan
    if rule.weight:
        values[totals["weight"] == 0] = np.nan
    errors = None
    if rule.is_estimate and used.max() > 1:
        errors = _standard_errors(totals["tops"], totals["bottoms"], totals["squares"], used)
    return Combined(values, rows, rows - used, np.zeros(len(rows), bool), errors)


def _divided(top: Floats, bottom: Floats | None = None) -> Floats:
    if bottom is None:
        return top
    with np.errstate(all="ignore"):
        return np.where((bottom == 0) & ~np.isnan(top), np.inf, top / bottom)


def _standard_errors(tops: Floats, sizes: Floats, squares: Floats, used: Integers) -> Floats:
    """Of each entity's Σ top / Σ bottom, where a mean has bottoms of 1. A percentile gets its mean's."""
    inverse = reciprocal_or_zero(np.abs(sizes))
    with np.errstate(over="ignore", invalid="ignore"):
        squares = squares * used / np.maximum(used - 1, 1)
        growth = _spread_growth(tops * inverse, squares * inverse, used)
        total_size = np.abs(sizes[used > 1]).sum(keepdims=True)
        pooled = growth * (squares / growth).sum() * reciprocal_or_zero(total_size)
        own = np.maximum(used - 1, 0)
        variance = (own * squares * inverse + _BORROWED_ROWS * pooled) / (own + _BORROWED_ROWS)
        errors = np.sqrt(variance * inverse)
    return np.where((used > 0) & (errors < LARGEST_NUMBER), errors, np.nan)


def _spread_growth(means: Floats, variances: Floats, used: Integers) -> Floats:
    """Each entity's likely variance, up to a factor. For amounts, it is a power of the mean."""
    known = (used > 2) & (variances > 0) & np.isfinite(variances)
    if known.sum() < _FEWEST_FOR_GROWTH or not (means[known] > 0).all():
        return np.ones(len(means))
    sizes = np.log(np.maximum(means, means[known].min()) / means[known].max())
    centred = sizes[known] - sizes[known].mean()
    power = np.clip(centred @ np.log(variances[known]) / np.maximum(centred @ centred, 1e-12), 0, 2)
    return np.asarray(np.exp(np.maximum(power * sizes, -200)))
