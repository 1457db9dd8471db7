"""Weigh the evidence for each reading of a table."""

import numpy as np
import pandas as pd

from eigenrank.schemas.coercion import as_text
from eigenrank.sources.summary_names import are_countries
from eigenrank.sources.survey import clues
from eigenrank.sources.survey.axes import Axes
from eigenrank.sources.survey.columns import Kind
from eigenrank.sources.survey.readings import Reading, value_columns

# A reading that is not ahead of the next by so much is put to the user.
CLEAR_LEAD = 2
_SAMPLED_ROWS = 1_000
_SAMPLED_COLUMNS = 60


def evidence_for(reading: Reading, axes: Axes, rivals: list[Reading], sizes: pd.DataFrame) -> dict[str, int]:
    """Each fact that speaks for or against a reading, with its weight. `sizes` come from `sizes_of`."""
    names, entities = entity_names(reading, axes), count_entities(reading, axes)
    headings = list(filter(None, (reading.entity, reading.label)))
    indicators = count_indicators(reading, axes)
    is_column = reading.entity is not None and reading.entity not in axes.places
    contrast = _contrast(reading, axes, sizes)
    has_larger_rival = any(each.entity and count_entities(each, axes) > entities for each in rivals)
    facts = {
        "each has one row for a value": (6, not reading.repeats),
        "some share a name": (-4, is_column and not reading.repeats and _has_namesakes(reading, axes)),
        "they are named down the side": (2, is_column),
        "their heading is a kind of entity": (4, any(map(clues.names_entities, headings))),
        "their names are those of places or firms": (4, are_places_or_firms(names)),
        "they outnumber the indicators": (2, entities > indicators),
        "they are three times as many": (2, entities >= 3 * indicators),
        "each indicator has a scale of its own": (3, contrast < 0.15),
        "the scales are far apart": (2, contrast < 0.02),
        "their heading speaks of dates": (-4, any(map(clues.names_date, headings))),
        "the indicators would be dates": (-8, any(map(clues.names_date, reading.indicator))),
        "their names are those of quantities": (-4, clues.is_quantity.fits_most(names)),
        "another column has more names": (-2, is_column and has_larger_rival),
        "they only number the rows": (-6, is_column and axes.kinds[str(reading.entity)] == Kind.COUNTER),
    }
    return {fact: weight for fact, (weight, holds) in facts.items() if holds}


def _has_namesakes(reading: Reading, axes: Axes) -> bool:
    """Whether rows repeat their keys, apart from those with no name, which may be totals."""
    keys = set(reading.used) - {reading.within}
    return axes.count(*keys) + axes.blanks(str(reading.entity)) < axes.height


def are_places_or_firms(names: list[str]) -> bool:
    return are_countries(names) or clues.is_place_or_firm.fits_most(names)


def entity_names(reading: Reading, axes: Axes) -> list[str]:
    """Some of the names of what a reading ranks."""
    if reading.entity:
        return axes.columns[reading.label or reading.entity].texts[:300]
    return list(dict.fromkeys(filter(None, axes.header[reading.header.index("entity")])))


def count_entities(reading: Reading, axes: Axes) -> int:
    return axes.count(reading.entity) if reading.entity else len(entity_names(reading, axes))


def count_indicators(reading: Reading, axes: Axes) -> int:
    rows = [row for row, role in zip(axes.header, reading.header, strict=True) if role == "indicator"]
    across = len(value_columns(axes)) if reading.header == ("indicator",) else len({*zip(*rows, strict=True)})
    return axes.count(*reading.indicator) * max(across, 1)


def sizes_of(axes: Axes) -> pd.DataFrame:
    """The order of magnitude of a sample of the values: a `size` for each `row` and `column`."""
    rows = np.random.default_rng(0).permutation(axes.height)[:_SAMPLED_ROWS]
    numbers = axes.of_kind(Kind.NUMBERS)
    columns = [numbers.index(name) for name in value_columns(axes)[:_SAMPLED_COLUMNS]]
    texts = pd.concat(
        [pd.Series(dtype="str"), *(as_text(axes.columns[numbers[k]].cells.iloc[rows]) for k in columns)]
    )
    amounts = (
        texts.str.replace(r",(\d{3})", r"\1", regex=True)
        .str.extract(r"(\d{1,30}(?:\.\d+)?)")[0]
        .astype(float)
    )
    return pd.DataFrame(
        {
            "row": np.tile(rows, len(columns)),
            "column": np.repeat(np.array(columns, np.intp), len(rows)),
            "size": np.log10(amounts.where(amounts > 0).to_numpy()),
        }
    ).dropna()


def _contrast(reading: Reading, axes: Axes, sizes: pd.DataFrame) -> float:
    """How much sizes vary within one indicator, against how much they do within one entity."""

    def variance_within(down: list[str], role: str) -> float:
        keys = [axes.hashes(name)[sizes["row"]] for name in down]
        keys += [
            np.array(row)[sizes["column"]]
            for row, own in zip(axes.header, reading.header, strict=True)
            if role in own
        ]
        return float(sizes["size"].groupby(keys).var().mean()) + 1e-3 if keys else np.nan

    entity = [reading.entity] if reading.entity else []
    return variance_within(reading.indicator, "indicator") / variance_within(entity, "entity")
