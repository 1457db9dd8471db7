"""Write the views as Parquet, for tools that have no DuckDB driver."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from eigenrank.schemas.table import Table
from eigenrank.sources.connections import identifier, literal, rows
from eigenrank.warehouse.files import replacing
from eigenrank.warehouse.reading import no_results, reading


def export(path: Path, views: Iterable[Table], name: str, folder: Path) -> list[Path]:
    """Write one job's rows of each view to Parquet files, all from one state of the warehouse.

    A view's first column names the job.
    """
    selects = {
        view.name: f"FROM {identifier(view.name)} WHERE {identifier(view.names[0])} = ?" for view in views
    }
    with reading(path) as connection:
        if not any(rows(connection, f"{select} LIMIT 1", name) for select in selects.values()):
            raise no_results(path)
        folder.mkdir(parents=True, exist_ok=True)
        targets = [folder / f"{view}.parquet" for view in selects]
        with ExitStack() as pending:
            for target, select in zip(targets, selects.values(), strict=True):
                file = pending.enter_context(replacing(target))
                rows(connection, f"COPY ({select}) TO {literal(file)} (FORMAT parquet)", name)
        return targets
