"""Weigh the evidence for each reading of a table."""

import numpy as np
import pandas as pd

from eigenrank.schemas.coercion import as_text
from eigenrank.sources.summary_names import are_countries
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.columns import Column, Kind, combinations
from eigenrank.sources.survey.readings import Reading

_SAMPLED_ROWS = 300
_SAMPLED_COLUMNS = 60


def weigh(readings: list[Reading]) -> dict[Reading, dict[str, int]]:
    """The facts that speak for or against each reading, with their weights."""
    axes = readings[0].axes
    sizes = _sizes(axes.values[:_SAMPLED_COLUMNS], axes.height)
    most_names = max((each.count for each in readings if each.entity), default=0)
    return {each: _facts(each, sizes, most_names) for each in readings}


def _facts(reading: Reading, sizes: pd.DataFrame, most_names: int) -> dict[str, int]:
    axes, entity = reading.axes, reading.entity
    column = entity if entity and not entity.place else None
    headings = [each.name for each in (entity, reading.label) if each]
    across = {_labels(each, reading, "indicator") for each in axes.values}
    indicators = combinations(*reading.indicator) * max(len(across), 1)
    # Rows with no name may be totals, and are not counted.
    keys = reading.roles.keys() - {reading.within}
    has_namesakes = column and not reading.repeats and combinations(*keys) + column.blanks < axes.height
    within_indicator = _variance(sizes, reading, reading.indicator, "indicator")
    within_entity = _variance(sizes, reading, [entity] if entity else [], "entity")
    facts = {
        "each has one row for a value": (6, not reading.repeats),
        "some share a name": (-4, has_namesakes),
        "they are named down the side": (2, column),
        "their heading is a kind of entity": (4, any(map(clues.names_entities, headings))),
        "their names are those of places or firms": (4, are_places_or_firms(reading.names)),
        "they outnumber the indicators": (2, reading.count > indicators),
        "they are three times as many": (2, reading.count >= 3 * indicators),
        "each indicator has a scale of its own": (3, within_indicator < 0.15 * within_entity),
        "the scales are far apart": (2, within_indicator < 0.02 * within_entity),
        "their heading speaks of dates": (-4, any(map(clues.names_date, headings))),
        "their names are those of quantities": (-4, clues.is_quantity.fits_most(reading.names)),
        "another column has more names": (-2, column and most_names > reading.count),
        "they only number the rows": (-6, column and column.kind == Kind.COUNTER),
    }
    return {fact: weight for fact, (weight, holds) in facts.items() if holds}


def are_places_or_firms(names: list[str]) -> bool:
    return are_countries(names) or clues.is_place_or_firm.fits_most(names)


def _labels(column: Column, reading: Reading, role: str) -> str:
    """A column's labels in the header rows that have this role."""
    return " ".join(label for label, own in zip(column.labels, reading.header, strict=True) if role in own)


def _sizes(columns: list[Column], height: int) -> pd.DataFrame:
    """The order of magnitude of the values in a sample of rows, with a column for each of `columns`."""
    rows, sizes = np.random.default_rng(0).permutation(height)[:_SAMPLED_ROWS], {}
    for k, column in enumerate(columns):
        texts = as_text(column.cells.iloc[rows]).str.replace(r",(\d{3})", r"\1", regex=True)
        amounts = texts.str.extract(r"(\d{1,30}(?:\.\d+)?)")[0].astype(float)
        sizes[k] = np.log10(amounts.where(amounts > 0))
    return pd.DataFrame(sizes, rows)


def _variance(sizes: pd.DataFrame, reading: Reading, down: list[Column], role: str) -> float:
    """How much sizes vary within one indicator or entity, which the header and the axes `down` name."""
    across = [_labels(reading.axes.values[k], reading, role) for k in range(sizes.shape[1])]
    keys = [np.tile(across, len(sizes)), *(each.codes[sizes.index].repeat(len(across)) for each in down)]
    return float(pd.Series(sizes.to_numpy(float).ravel()).groupby(keys).var().mean()) + 1e-3
