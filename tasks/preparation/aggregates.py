"""Work out each entity's value and its standard error from the totals of its source rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenrank.methods.arrays import Flags, Floats, Integers, reciprocal_or_zero
from eigenrank.schemas.coercion import LARGEST_NUMBER
from eigenrank.spec.aggregation import CombinationRule

# The other entities' spread counts as much as this many of an entity's own rows.
_BORROWED_ROWS = 2
_FEWEST_FOR_GROWTH = 5


@dataclass(frozen=True)
class Combined:
    """One indicator's value for each entity, with its count of source rows and how many of those have a gap.

    `unresolved` marks the entities with several rows that the spec gives no way to combine. `errors` are
    standard errors, which sums and extremes lack. Everything follows from the `totals`, which
    `sources/totals.py` describes.
    """

    values: Floats
    rows: Integers
    gaps: Integers
    unresolved: Flags
    errors: Floats | None
    totals: Mapping[str, Any]


def from_totals(rule: CombinationRule, totals: Mapping[str, Any]) -> Combined:
    """Combine one indicator's totals by its rule.

    A ratio or a weighted mean uses the rows that have every part. A plain sum over a gap is missing.
    """
    rows, used = totals["rows"], totals.get("used", totals["rows"])
    values = np.array(divided(totals["top"], totals.get("bottom")), float)
    if rule.way != "count":
        values[used == 0] = np.nan
    if rule == CombinationRule("sum"):
        values[used < rows] = np.nan
    if rule.weight:
        values[totals["weight"] == 0] = np.nan
    errors = None
    if "squares" in totals and used.max() > 1:
        errors = _standard_errors(totals["tops"], totals["bottoms"], totals["squares"], used)
    unresolved = totals.get("repeats", np.zeros(len(rows))) > 1
    return Combined(values, rows, rows - used, unresolved, errors, totals)


def divided(top: Floats, bottom: Floats | None = None) -> Floats:
    """top / bottom, with infinity where the bottom is zero; or `top` itself, if there is no bottom."""
    if bottom is None:
        return top
    with np.errstate(all="ignore"):
        return np.where((bottom == 0) & ~np.isnan(top), np.inf, top / bottom)


def _standard_errors(tops: Floats, sizes: Floats, squares: Floats, used: Integers) -> Floats:
    """The standard error of each entity's Σ top / Σ bottom, steadied by the other entities' spread.

    A plain mean has bottoms of 1. A percentile is given the standard error of the mean.
    """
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
