"""From a period's source rows to one sorted row for each entity."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from eigenrank.methods.arrays import Flags, Floats, Integers, fill_columns
from eigenrank.schemas.coercion import as_text
from eigenrank.schemas.results import KEYS
from eigenrank.schemas.stages import ENTITIES
from eigenrank.schemas.text import repeated, sort_order
from eigenrank.sources.totals import add_up
from eigenrank.spec.aggregation import combination_rules
from eigenrank.spec.evaluation import Spec
from eigenrank.tasks.ingested import Ingested
from eigenrank.tasks.preparation.aggregates import Combined, divided, from_totals


@dataclass(frozen=True)
class EntityRows:
    """A sorted row for each entity, with its (n, k) values: the indicators', then the gates' columns'.

    A value whose denominator is zero is infinite. `combined` says how each column came from several rows, if
    it did. `positions` lists the period's source rows in the entities' order, and `numbers` gives the entity
    of each of those rows.
    """

    entities: pd.DataFrame
    values: Floats
    combined: dict[str, Combined]
    positions: Integers
    numbers: Integers

    @property
    def source_order(self) -> Integers:
        """The entities' rows, in the order in which they first come in the source."""
        return np.argsort(self.positions[np.unique(self.numbers, return_index=True)[1]])


def entity_rows(cells: pd.DataFrame, spec: Spec, source: Ingested) -> EntityRows:
    """Sort a period's rows by entity, and combine each entity's rows into one."""
    positions = sort_order(cells[spec.entity.id])
    if spec.group:
        groups = pd.factorize(cells[spec.group], sort=True)[0]
        positions = positions[np.argsort(groups[positions], kind="stable")]
    entities = _sorted_names(cells, positions, spec)
    group, entity = entities["group_name"].array, entities["entity"].array
    is_first = np.append(True, (entity[1:] != entity[:-1]) | (group[1:] != group[:-1]))
    rules = combination_rules(spec)
    columns = {name: cells[name].to_numpy() for name in spec.measures}
    number = np.cumsum(is_first) - 1
    is_computed = any(each.way and (each.is_ratio or each.way == "count") for each in rules.values())
    if is_first.all() and not is_computed and not source.totals:
        plain = [divided(columns[name], columns.get(rule.denominator or "")) for name, rule in rules.items()]
        values = fill_columns(
            (len(cells), len(plain)), lambda j, out: plain[j].take(positions, out=out, mode="clip")
        )
        return EntityRows(entities, values, {}, positions, number)

    index = cells.index[positions]
    if source.totals:
        totals = {name: {key: each[index] for key, each in source.totals[name].items()} for name in rules}
    else:
        has_row = source.stated
        stated = (
            {}
            if has_row is None
            else {name: has_row[own][index].to_numpy() for name, own in spec.measures.items()}
        )
        totals = add_up(spec, number, {name: each[positions] for name, each in columns.items()}, stated)
    combined = {name: from_totals(rule, totals[name]) for name, rule in rules.items()}
    # The least label is taken, where they differ, so that row order changes nothing.
    firsts = entities[is_first].reset_index(drop=True)
    described = {"entity_label": spec.entity.label, "peers": spec.missing.by, "category": spec.category}
    for name in compress(described, described.values()):
        firsts[name] = entities[name].groupby(number).min()
    firsts["source_rows"] = pd.Series(
        np.max([each.rows for each in combined.values()], axis=0), dtype="Int64"
    )
    values = np.array([each.values for each in combined.values()]).T
    return EntityRows(firsts, values, combined, positions, number)


def _sorted_names(cells: pd.DataFrame, positions: Integers, spec: Spec) -> pd.DataFrame:
    """The group, id, label, peers and category of each source row, in the order of `positions`."""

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


def is_listed(entities: pd.DataFrame, names: Collection[str]) -> Flags:
    """Which entities are among the names, by id or by label."""
    if not names:
        return np.zeros(len(entities), dtype=bool)
    return (entities["entity"].isin(names) | entities["entity_label"].isin(names)).to_numpy()


def is_named(entities: pd.DataFrame, name: str, group: str | None) -> Flags:
    """Which entities have this id or label, within the group if one is given."""
    return np.asarray(is_listed(entities, [name]) & (entities["group_name"] == group if group else True))


def display_name(entities: pd.DataFrame, row: int) -> str:
    return display_names(entities, np.array([row]))[0]


def display_names(entities: pd.DataFrame, rows: Integers) -> list[str]:
    """What findings call these entities: the label, with the id if that differs."""
    ids, labels = (entities[name].array.take(rows).tolist() for name in ("entity", "entity_label"))
    return [each if each == label else f"{label} [{each}]" for each, label in zip(ids, labels, strict=True)]


def ids_and_labels(entities: pd.DataFrame, rows: Integers | list[int]) -> dict[str, str]:
    """The ids of these entities, each with its label."""
    ids, labels = (entities[name].array.take(rows).tolist() for name in ("entity", "entity_label"))
    return dict(zip(ids, labels, strict=True))


def rows_in(entities: pd.DataFrame, wanted: pd.DataFrame) -> Integers:
    """For each of the `wanted` entities, its row among another period's `entities`, or −1."""
    keys = list(KEYS)
    if entities[keys].equals(wanted[keys]):
        return np.arange(len(wanted))
    rows = pd.MultiIndex.from_frame(entities[keys]).get_indexer(pd.MultiIndex.from_frame(wanted[keys]))
    # An entity that was in one other group then has moved, and its past moves with it.
    only = entities["entity"].drop_duplicates(keep=False)
    moved = np.append(only.index, -1)[pd.Index(only).get_indexer(pd.Index(wanted["entity"]))]
    return np.asarray(np.where(rows >= 0, rows, np.where(wanted["entity"].duplicated(keep=False), -1, moved)))
