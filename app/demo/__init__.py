"""The demo's source database and spec."""

from importlib.resources import files
from pathlib import Path

import pandas as pd

from eigenrank.warehouse.sources import create_database


def write_demo(folder: Path) -> Path:
    """Return the spec's path. Files from an earlier demo are kept, since they may have been edited."""
    folder.mkdir(parents=True, exist_ok=True)
    packaged, spec, database = files(__name__), folder / "us_states.yaml", folder / "us_states.duckdb"
    if not database.exists():
        with (packaged / "us_states.csv").open("rb") as data:
            create_database(database, "states", pd.read_csv(data))
    if not spec.exists():
        spec.write_bytes((packaged / "us_states.yaml").read_bytes())
    return spec
