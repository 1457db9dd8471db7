"""Rebuild a published run's input from the warehouse, and compare a recomputation with what was published."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenrank.messages.errors import counted
from eigenrank.schemas import results
from eigenrank.schemas.baselines import Baseline
from eigenrank.schemas.catalogue import SHOWN_TABLES
from eigenrank.schemas.results import KEYS
from eigenrank.schemas.runs import Run
from eigenrank.schemas.stages import ENTITIES
from eigenrank.schemas.table import DOUBLE, Table
from eigenrank.spec.evaluation import Spec
from eigenrank.spec.fingerprints import ALGORITHM_VERSION
from eigenrank.tasks.matrices import to_frame
from eigenrank.tasks.runtime.step import step
from eigenrank.tasks.stages import Panel
from eigenrank.warehouse.reading import find_runs, list_runs, read_run

# Messages may be reworded by a later release, and the user's rules need columns that are not stored.
_WORDS = {"reasons", "translation"}
_NOT_RECOMPUTED = (results.FINDINGS, results.CHECKS)
# The verdict needs these findings, which cannot be recomputed: single rows and other periods are not stored.
_FROM_THE_SOURCE = ("uneven_total", "suspect_typo", "not_whole")
_TOLERANCE = 1e-8
# An earlier algorithm left these columns empty.
_ADDED = {"firm_leaders", "points", "entropy", "divergence"}
_ADDED |= {"rotated_variance", "rotated_share", "rotated_cumulative"}
# The first algorithm let rounding error sign a component whose entries are level, as with two indicators.
_SIGNED_BY_CHANCE = {"eigenvector", "loading"}
# What each version of the algorithm computes otherwise than the one before, under the same choices.
_CHANGED_BY = {
    2: (
        *("ranking.verdict", "verdicts.verdict", "influence"),
        *("loadings.rotated_loading", "loadings.score_coefficient", "component_scores"),
        # The variant without outliers leaves suspect values out, and fewer are suspect.
        *("comparison", "agreement"),
    ),
    # The verdict has more reasons, and there are more variants. Obstacle degrees are on the model's scale.
    3: ("ranking.verdict", "verdicts.verdict", "comparison", "agreement", "obstacles", "topsis"),
}


@dataclass(frozen=True)
class StoredInputs:
    """A published run's period as validation handed it on, with its spec and baseline."""

    panel: Panel
    spec: Spec
    baseline: Baseline | None

    def check(self, spec: Spec) -> None:
        self.panel.check(self.spec)


def choose_runs(spec: Spec, run_id: str | None = None) -> dict[str, str]:
    """The runs to verify, as each one's period by its id: the one asked for, or all that the views show."""
    runs = find_runs(list_runs(spec.warehouse, spec.name), spec, None, run_id)
    return dict(zip(runs["run_id"], runs["period"], strict=True))


@step
def load_inputs(spec: Spec, run_id: str) -> StoredInputs:
    """Rebuild what a published run was computed from. Only the spec's warehouse is used."""
    run, spec_then = read_run(spec.warehouse, run_id)
    ranking = run.tables["ranking"].sort_values(list(KEYS), ignore_index=True)
    entities = ENTITIES.frame(**ranking, peers=ranking["peer_group"])
    labels = run.grids["contributions"].labels
    values = np.full((len(entities), len(labels)), np.nan, order="F")
    index = _key_index(entities)
    for grid in filter(None, map(run.grids.get, ("contributions", "originals"))):
        values[index.get_indexer(_key_index(grid.entities))] = grid.matrices["value"]
    panel = Panel(
        period=run.period,
        place=f"Run {run_id}",
        entities=entities,
        values=to_frame(values, labels),
        is_summary=index.isin(_key_index(run.frame("findings").query("code == 'total_row'"))),
        checks=run.frame("checks"),
        carried=run.frame("carried"),
        corrected=run.frame("corrected"),
        standard_errors=_by_entity(run, "standard_errors", index),
        gate_values=_by_entity(run, "gate_values", index),
        findings=run.frame("findings").query("code in @_FROM_THE_SOURCE").reset_index(drop=True),
    )
    return StoredInputs(panel, spec_then, run.baseline)


def _by_entity(run: Run, name: str, index: pd.MultiIndex) -> pd.DataFrame:
    """A stored grid's values, row for row with the entities. It has no column if the run lacks the grid."""
    if not (grid := run.grids.get(name)):
        return pd.DataFrame(index=range(len(index)))
    (matrix,) = grid.matrices.values()
    return to_frame(matrix[_key_index(grid.entities).get_indexer(index)], grid.labels)


def _key_index(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[list(KEYS)])


@step
def find_differences(recomputed: Run, spec: Spec, run_id: str) -> tuple[list[str], list[str]]:
    """Compare a recomputation with the published run that has this id.

    Returns a line for each column that differs. Columns that a later version of the algorithm is known to
    change are not among them, and are returned by name as a second list.
    """
    published, _ = read_run(spec.warehouse, run_id)
    made_by = list_runs(spec.warehouse, spec.name).set_index("run_id")["algorithm"][run_id]
    changed = tuple(name for version, names in _CHANGED_BY.items() if version > made_by for name in names)
    lines, excused = [], []
    for table in (table for table in SHOWN_TABLES if table not in _NOT_RECOMPUTED):
        for line in _differences(table, published.frame(table.name), recomputed.frame(table.name), made_by):
            name = line.partition(":")[0]
            if name in changed or table.name in changed:
                excused.append(name)
            else:
                lines.append(line)
    return lines, excused


def _differences(
    table: Table, published: pd.DataFrame, recomputed: pd.DataFrame, made_by: int
) -> Iterator[str]:
    """A line for each column of one table that differs. `made_by` is the published run's algorithm."""
    if len(published) != len(recomputed):
        yield f"{table.name}: {counted(len(published), 'row')} published, {len(recomputed):,} recomputed"
        return
    keys = list(table.key)
    if not published[keys].equals(recomputed[keys]):
        published, recomputed = (
            each.sort_values(keys, ignore_index=True) for each in (published, recomputed)
        )
    for column in (each for each in table.columns if each.name not in _WORDS):
        old, new = published[column.name], recomputed[column.name]
        if made_by < ALGORITHM_VERSION and column.name in _ADDED and old.isna().all():
            continue
        if made_by == 1 and column.name in _SIGNED_BY_CHANCE:
            old, new = old.abs(), new.abs()
        if column.kind is DOUBLE:
            largest = np.nan_to_num(new.abs().max())
            same = np.isclose(old, new, rtol=_TOLERANCE, atol=_TOLERANCE * largest, equal_nan=True)
        else:
            same = ((old == new).fillna(False) | (old.isna() & new.isna())).to_numpy(bool)
        if not same.all():
            row = int(same.argmin())
            where = " ".join(filter(None, map(str, published[keys].iloc[row])))
            example = f"{where}: published {old[row]}, recomputed {new[row]}"
            count = counted(int((~same).sum()), "value differs", "values differ")
            yield f"{table.name}.{column.name}: {count}, such as {example}"
