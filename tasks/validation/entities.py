"""From a period's source rows to one sorted row for each entity."""

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Flags, Floats, fill_columns
from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.stages import ENTITIES
from eigenrank.schemas.text import repeated, sort_order
from eigenrank.spec.evaluation import Spec


def entity_rows(cells: pd.DataFrame, spec: Spec) -> tuple[pd.DataFrame, Floats, Flags]:
    """A sorted row for each entity, its (n, p) values, and the cells that repeats leave undecided.

    A value whose denominator is zero is infinite.
    """
    entities, values, unresolved = _aggregate_rows(*_sort_entities(cells, spec), spec)
    p = len(spec.indicators)
    measures = spec.measures
    divided = {
        j: measures.index(each.denominator)
        for j, each in enumerate(spec.indicators.values())
        if each.denominator
    }
    if divided:
        numerators, denominators = values[:, list(divided)], values[:, list(divided.values())]
        with np.errstate(all="ignore"):
            values[:, list(divided)] = np.where(
                (denominators == 0) & ~np.isnan(numerators), np.inf, numerators / denominators
            )
        unresolved[:, list(divided)] |= unresolved[:, list(divided.values())]
    return entities, values[:, :p], unresolved[:, :p]


def _sort_entities(cells: pd.DataFrame, spec: Spec) -> tuple[pd.DataFrame, Floats]:
    """The entities and their (n, p) values, in order of group and entity, repeats included."""
    positions = sort_order(cells[spec.entity.id])
    if spec.group:
        groups = pd.factorize(cells[spec.group], sort=True)[0]
        positions = positions[np.argsort(groups[positions], kind="stable")]

    def sorted_text(column: str | None) -> "pd.Series[str]":
        return pd.Series(
            as_text(cells[column]).array.take(positions) if column else repeated([""], len(cells))
        )

    ids = sorted_text(spec.entity.id)
    entities = ENTITIES.frame(
        group_name=sorted_text(spec.group),
        entity=ids,
        entity_label=sorted_text(spec.entity.label).fillna(ids) if spec.entity.label else ids,
        peers=sorted_text(spec.missing.by),
    )
    columns = [cells[name].to_numpy() for name in spec.measures]
    values = fill_columns(
        (len(cells), len(columns)), lambda j, out: columns[j].take(positions, out=out, mode="clip")
    )
    return entities, values


def _first_rows(entities: pd.DataFrame) -> Flags:
    """Which of the sorted rows are the first of their entity."""
    group, entity = entities["group_name"].array, entities["entity"].array
    return np.append(True, (entity[1:] != entity[:-1]) | (group[1:] != group[:-1]))


def _aggregate_rows(entities: pd.DataFrame, values: Floats, spec: Spec) -> tuple[pd.DataFrame, Floats, Flags]:
    """One row for each entity, and the (n, p) cells whose repeats the spec does not say how to combine."""
    first = _first_rows(entities)
    if first.all():
        return entities, values, np.zeros(values.shape, dtype=bool)
    entity = np.cumsum(first) - 1
    by_entity = pd.DataFrame(values).groupby(entity)
    counts = by_entity.count().to_numpy()
    ways = [indicator.aggregate or spec.aggregate for indicator in spec.indicators.values()]
    ways += [spec.aggregate] * len(spec.denominators)
    combined = np.array([by_entity[j].agg(way or "first") for j, way in enumerate(ways)]).T
    combined[counts == 0] = np.nan
    # In a wide source a second row is a duplicate even if it is empty.
    repeats = counts if spec.long else np.bincount(entity)[:, None]
    unresolved = (repeats > 1) & np.array([way is None for way in ways])
    # The least label is taken, where they differ, so that row order changes nothing.
    return entities.groupby(entity).min().reset_index(drop=True), combined, unresolved


def is_listed(entities: pd.DataFrame, names: list[str]) -> Flags:
    """The spec may name an entity by its id or by its label."""
    return (entities["entity"].isin(names) | entities["entity_label"].isin(names)).to_numpy()
