"""Combine an entity's source rows into one value, and say how firm that value is."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Flags, Floats, Integers, reciprocal_or_zero
from eigenrank.schemas.coercion import LARGEST_NUMBER
from eigenrank.spec.evaluation import Spec

# The other entities' spread counts as much as so many of an entity's own rows.
_BORROWED_ROWS = 2
_FEWEST_FOR_GROWTH = 5


class CombinationRule(NamedTuple):
    way: str | None
    denominator: str | None = None
    weight: str | None = None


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


def combination_rules(spec: Spec) -> dict[str, CombinationRule]:
    """For each indicator, and then for each column under `gates`."""
    rules = {
        name: CombinationRule(each.aggregate or spec.aggregate, each.denominator, each.weight_by)
        for name, each in spec.indicators.items()
    }
    return rules | {
        name: CombinationRule(each.aggregate or spec.aggregate) for name, each in spec.gates.items()
    }


def combine(
    way: str | None,
    entity: Integers,
    values: Floats,
    denominators: Floats | None,
    weights: Floats | None,
    stated: Flags | None,
) -> Combined:
    """Combine rows by their `entity`'s number. In a long source, `stated` says which parts had a row.

    A ratio or a weighted mean uses the rows that have every part, and a plain sum over a gap is missing.
    """

    def count(flags: Any) -> Integers:
        return np.bincount(entity[flags], minlength=entity[-1] + 1)

    def reduce(cells: Floats, how: str) -> Floats:
        by_entity = pd.Series(cells).groupby(entity)
        return np.array(
            by_entity.quantile(float(how[1:]) / 100) if how[0] == "p" else by_entity.agg(how), float
        )

    parts = [each for each in (values, denominators, weights) if each is not None]
    counted = np.ones(len(entity), dtype=bool) if stated is None else stated.any(axis=1)
    rows, none = count(counted), np.zeros(entity[-1] + 1, dtype=np.intp)
    if way in (None, "count"):
        # In a wide source a second row is a duplicate even if it is empty.
        repeats = rows if stated is None else np.max([count(~np.isnan(each)) for each in parts], axis=0)
        return Combined(
            _divided(*(reduce(each, way or "first") for each in parts)), rows, none, (repeats > 1) & (not way)
        )

    complete = ~np.isnan(parts).any(axis=0)
    used, gaps = count(complete), count(counted & ~complete)
    scale = np.where(complete, 1.0 if weights is None else weights, np.nan)
    top, bottom = values * scale, scale if denominators is None else denominators * scale
    how = "sum" if weights is not None else str(way)
    is_ratio = len(parts) > 1
    result = _divided(reduce(top, how), *([reduce(bottom, how)] if is_ratio else []))
    result[(used == 0) | ((gaps > 0) & (way == "sum" and not is_ratio))] = np.nan
    if weights is not None:
        result[reduce(scale, "sum") == 0] = np.nan
    is_estimate = way not in ("min", "max") and (is_ratio or way != "sum") and used.max() > 1
    errors = (
        _standard_errors(entity[complete], top[complete], bottom[complete], used) if is_estimate else None
    )
    return Combined(result, rows, gaps, none > 0, errors)


def _divided(top: Floats, bottom: Floats | None = None) -> Floats:
    if bottom is None:
        return top
    with np.errstate(all="ignore"):
        return np.where((bottom == 0) & ~np.isnan(top), np.inf, top / bottom)


def _standard_errors(entity: Integers, top: Floats, bottom: Floats, used: Integers) -> Floats:
    """Of each entity's Σ top / Σ bottom, where a mean has bottoms of 1. A percentile gets its mean's."""
    tops, sizes = (np.bincount(entity, each, len(used)) for each in (top, bottom))
    inverse = reciprocal_or_zero(np.abs(sizes))
    with np.errstate(over="ignore", invalid="ignore"):
        residuals = top - (tops * inverse * np.sign(sizes))[entity] * bottom
        squares = np.bincount(entity, residuals**2, len(used)) * used / np.maximum(used - 1, 1)
        growth = _spread_growth(tops * inverse, squares * inverse, used)
        pooled = (
            growth * (squares / growth).sum() * reciprocal_or_zero(np.abs(sizes[used > 1]).sum(keepdims=True))
        )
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
    power = np.clip(centred @ np.log(variances[known]) / max(centred @ centred, 1e-12), 0, 2)
    return np.asarray(np.exp(np.maximum(power * sizes, -200)))
