"""Write the views as Parquet, for tools that have no DuckDB driver."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from eigenrank.schemas.table import Table
from eigenrank.sources.connections import identifier, literal, rows
from eigenrank.warehouse.reading import no_results, reading


def export(path: Path, views: Iterable[Table], name: str, folder: Path) -> list[Path]:
    """One job's rows of each view, all from one state of the warehouse.

    A view's first column names the job.
    """
    selects = {
        view.name: f"FROM {identifier(view.name)} WHERE {identifier(view.names[0])} = ?" for view in views
    }
    with reading(path) as connection:
        if not any(rows(connection, f"{select} LIMIT 1", name) for select in selects.values()):
            raise no_results(path)
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".export-", dir=folder) as pending:
            for view, select in selects.items():
                target = literal(Path(pending, f"{view}.parquet"))
                rows(connection, f"COPY ({select}) TO {target} (FORMAT parquet)", name)
            return [file.replace(folder / file.name) for file in sorted(Path(pending).iterdir())]
