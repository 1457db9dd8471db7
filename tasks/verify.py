"""Rebuild a published run's input from the warehouse, and compare a recomputation with what was published."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eigenrank.schemas import results
from eigenrank.warehouse.stored_runs import choose_runs, load_run

__all__ = ["choose_runs", "load_run"]
from eigenrank.schemas.grid import KEYS
from eigenrank.schemas.runs import Run
from eigenrank.schemas.stages import ENTITIES
from eigenrank.schemas.table import DOUBLE, Table
from eigenrank.tasks.matrices import to_frame
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Panel

# Messages may be reworded by a later release, and the user's rules need columns that are not stored.
_WORDS = {"reasons", "translation"}
_NOT_RECOMPUTED = (results.FINDINGS, results.CHECKS)
_TOLERANCE = 1e-8


@step
def stored_panel(run: Run) -> Panel:
    """The period as validation handed it on."""
    ranking = run.tables["ranking"].sort_values(list(KEYS), ignore_index=True)
    entities = ENTITIES.frame(**ranking, peers=ranking["peer_group"])
    labels = run.grids["contributions"].labels
    values = np.full((len(entities), len(labels)), np.nan, order="F")
    index = pd.MultiIndex.from_frame(entities[list(KEYS)])
    for name in ("contributions", "originals"):
        if grid := run.grids.get(name):
            rows = index.get_indexer(pd.MultiIndex.from_frame(grid.entities[list(KEYS)]))
            values[rows] = grid.matrices["value"]
    place = f"Run {run.run_id}"
    nothing = results.FINDINGS.from_rows([])
    return Panel(
        run.period,
        place,
        entities,
        to_frame(values, labels),
        run.frame("checks"),
        run.frame("carried"),
        nothing,
    )


def differences(published: Run, recomputed: Run) -> Iterator[str]:
    for table in results.SHOWN_TABLES:
        if table not in _NOT_RECOMPUTED:
            yield from _differences(table, published.frame(table.name), recomputed.frame(table.name))


def _differences(table: Table, published: pd.DataFrame, recomputed: pd.DataFrame) -> Iterator[str]:
    if len(published) != len(recomputed):
        yield f"{table.name}: {len(published):,} rows published, {len(recomputed):,} recomputed"
        return
    keys = [
        name
        for name in table.names
        if name in (*KEYS, "indicator", "component", "variant", "dimension", "member", "choice")
    ]
    if not published[keys].equals(recomputed[keys]):
        published, recomputed = (
            each.sort_values(keys, ignore_index=True) for each in (published, recomputed)
        )
    for column in (each for each in table.columns if each.name not in _WORDS):
        old, new = published[column.name], recomputed[column.name]
        if column.kind is DOUBLE:
            same = np.isclose(
                old, new, _TOLERANCE, _TOLERANCE * np.nan_to_num(new.abs().max()), equal_nan=True
            )
        else:
            same = ((old == new).fillna(False) | (old.isna() & new.isna())).to_numpy(bool)
        if not same.all():
            row = int(same.argmin())
            where = " ".join(filter(None, map(str, published[keys].iloc[row])))
            example = f"{where}: published {old[row]}, recomputed {new[row]}"
            yield f"{table.name}.{column.name}: {(~same).sum():,} differ, such as {example}"
