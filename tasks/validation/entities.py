"""From a period's source rows to one sorted row for each entity."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Flags, Floats, Integers, fill_columns
from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.stages import ENTITIES
from eigenrank.schemas.text import repeated, sort_order
from eigenrank.spec.aggregation import combination_rules
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.stages import Ingested
from eigenrank.tasks.validation.aggregates import Combined, combine, from_totals


@dataclass(frozen=True)
class EntityRows:
    """A sorted row for each entity, with its (n, k) values: the indicators', then the gates' columns'.

    A value whose denominator is zero is infinite. `combined` says how each came from several rows, if it did.
    """

    entities: pd.DataFrame
    values: Floats
    combined: dict[str, Combined]


def entity_rows(cells: pd.DataFrame, spec: Spec, source: Ingested) -> EntityRows:
    """Sort some of the source's rows, whose `cells` have been read, and combine each entity's."""
    positions = sort_order(cells[spec.entity.id])
    if spec.group:
        groups = pd.factorize(cells[spec.group], sort=True)[0]
        positions = positions[np.argsort(groups[positions], kind="stable")]
    entities = _sorted_names(cells, positions, spec)
    group, entity = entities["group_name"].array, entities["entity"].array
    is_first = np.append(True, (entity[1:] != entity[:-1]) | (group[1:] != group[:-1]))
    rules = combination_rules(spec)
    columns = {name: cells[name].to_numpy() for name in spec.measures}
    is_computed = any(each.denominator or each.way in ("count", "weighted_mean") for each in rules.values())
    if is_first.all() and not is_computed and not source.totals:
        plain = [columns[name] for name in rules]
        values = fill_columns(
            (len(cells), len(plain)), lambda j, out: plain[j].take(positions, out=out, mode="clip")
        )
        return EntityRows(entities, values, {})

    number = np.cumsum(is_first) - 1
    index = cells.index[positions]
    has_row = None if source.stated is None else source.stated.loc[index]
    combined = {}
    for name, rule in rules.items():
        if source.totals:
            totals = {key: each[index] for key, each in source.totals[name].items()}
            combined[name] = from_totals(rule, totals)
            continue
        parts = [name, rule.denominator, rule.weight]
        own = None if has_row is None else has_row[[spec.measures[part] for part in parts if part]].to_numpy()
        combined[name] = combine(
            rule, number, [columns[part][positions] if part else None for part in parts], own
        )
    # The least label is taken, where they differ, so that row order changes nothing.
    firsts = entities[is_first].reset_index(drop=True)
    described = {"entity_label": spec.entity.label, "peers": spec.missing.by, "category": spec.category}
    for name in compress(described, described.values()):
        firsts[name] = entities[name].groupby(number).min()
    firsts["source_rows"] = pd.Series(
        np.max([each.rows for each in combined.values()], axis=0), dtype="Int64"
    )
    return EntityRows(firsts, np.array([each.values for each in combined.values()]).T, combined)


def _sorted_names(cells: pd.DataFrame, positions: Integers, spec: Spec) -> pd.DataFrame:
    def text(column: str | None) -> "pd.Series[str]":
        return pd.Series(
            as_text(cells[column]).array.take(positions) if column else repeated([""], len(cells))
        )

    ids = text(spec.entity.id)
    labels = text(spec.entity.label).fillna(ids) if spec.entity.label else ids
    return ENTITIES.frame(
        group_name=text(spec.group),
        entity=ids,
        entity_label=labels,
        peers=text(spec.missing.by),
        source_rows=1,
        category=text(spec.category) if spec.category else None,
    )


def is_listed(entities: pd.DataFrame, names: list[str]) -> Flags:
    """The spec may name an entity by its id or by its label."""
    return (entities["entity"].isin(names) | entities["entity_label"].isin(names)).to_numpy()


def display_names(entities: pd.DataFrame, rows: Integers) -> list[str]:
    """What findings call these entities: the label, with the id if that differs."""
    ids, labels = (entities[name].array.take(rows).tolist() for name in ("entity", "entity_label"))
    return [each if each == label else f"{label} [{each}]" for each, label in zip(ids, labels, strict=True)]
