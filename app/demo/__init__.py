"""The demos' source databases and specs."""

from importlib.resources import files
from pathlib import Path

import pandas as pd

from eigenrank.demo.plant import simulate_plant
from eigenrank.sources.databases import create_database


def _states() -> pd.DataFrame:
    with (files(__name__) / "us_states.csv").open("rb") as data:
        return pd.read_csv(data)


def _economy() -> pd.DataFrame:
    from statsmodels.datasets import macrodata

    data: pd.DataFrame = macrodata.load_pandas().data
    return data.assign(
        quarter=[f"{year:.0f}-Q{quarter:.0f}" for year, quarter in data[["year", "quarter"]].to_numpy()]
    )


_DEMOS = {
    "evaluation": ("us_states", "states", _states),
    "monitor": ("simulated_plant", "readings", simulate_plant),
    "factors": ("us_economy", "quarters", _economy),
}


def write_demo(folder: Path, kind: str = "evaluation") -> Path:
    """Write a demo's database and spec, and return the spec's path.

    Files from an earlier demo are kept, since they may have been edited.
    """
    name, table, read = _DEMOS[kind]
    folder.mkdir(parents=True, exist_ok=True)
    spec, database = folder / f"{name}.yaml", folder / f"{name}.duckdb"
    if not database.exists():
        create_database(database, table, read())
    if not spec.exists():
        spec.write_bytes((files(__name__) / spec.name).read_bytes())
    return spec
