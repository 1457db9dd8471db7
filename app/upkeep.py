"""Look after a spec's warehouse: list, verify, prune, upgrade and export what it holds."""

from datetime import timedelta
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from eigenrank.schemas.runs import utc_now
from eigenrank.schemas.views import VIEWS_BY_KIND
from eigenrank.spec.job import Job
from eigenrank.spec.loading import SpecLike, load_publishable
from eigenrank.spec.periods import period_label
from eigenrank.warehouse import exporting, pruning
from eigenrank.warehouse.postgres.copying import update_postgres
from eigenrank.warehouse.reading import list_runs
from eigenrank.warehouse.swap import editing

if TYPE_CHECKING:
    from eigenrank.flows.verification import Reproduced


def runs(spec: SpecLike, period: str | int | None = None) -> pd.DataFrame:
    """The spec's rows of the view `runs`, oldest first: those of one period, or of all."""
    settings = load_publishable(spec, Job)
    found = list_runs(settings.warehouse, settings.name)
    if period is None:
        return found
    return found[found["period"] == period_label(str(period))].reset_index(drop=True)


def verify(spec: SpecLike, run_id: str | None = None) -> Reproduced:
    """Recompute published runs from what was stored with them. The source is not needed.

    Args:
        run_id: A run's id, or its start. By default, every run that the views show is recomputed.
    Returns:
        A dict of each run's period, by run id. For a run of an earlier release, `but_for[run_id]` names
        the columns that this release computes differently.
    Raises:
        EigenrankError: A published number differs from its recomputation.
    """
    # Only this function needs Prefect, which takes a second to import.
    from eigenrank.flows import verification

    any_spec: Any = spec
    return verification.verify.fn(any_spec, run_id)


def prune(spec: SpecLike, *, keep_days: float = 0, dry_run: bool = False) -> pd.DataFrame:
    """Delete superseded and failed runs. Shown, locked, draft and withdrawn ones stay.

    Args:
        keep_days: The runs of the last so many days stay too.
        dry_run: Delete nothing, and only say what would go.
    Returns:
        The `period` and `run_id` of each run that is deleted.
    """
    if not 0 <= keep_days <= 36_500:
        raise ValueError(f"keep_days must be from 0 to 36,500, not {keep_days}.")
    settings = load_publishable(spec, Job)
    pruned = pruning.prune(settings.warehouse, settings.name, utc_now() - timedelta(days=keep_days), dry_run)
    if not dry_run:
        update_postgres(settings)
    return pd.DataFrame(pruned, columns=["period", "run_id"], dtype="str")


def upgrade(spec: SpecLike) -> Path:
    """Bring the warehouse and its copies up to this release, and return the warehouse's path.

    Rows that someone has edited in PostgreSQL are written again.
    """
    settings = load_publishable(spec, Job)
    # Opening a warehouse to edit it migrates it.
    with editing(settings.warehouse, must_exist=True):
        pass
    update_postgres(settings, mend=True)
    return settings.warehouse


def export(spec: SpecLike, out: str | PathLike[str]) -> list[Path]:
    """Write the spec's rows of each view as a Parquet file in the folder `out`, and return their paths."""
    settings = load_publishable(spec, Job)
    views = VIEWS_BY_KIND[settings.kind]
    return exporting.export(settings.warehouse, views, settings.name, Path(out).expanduser())
