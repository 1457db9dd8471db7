"""Time whole commands, each in a process of its own, beside what they cannot do without.

Usage: python benchmarks/commands.py [small | backfill | large | stream ...]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from shutil import rmtree

import duckdb
import pandas as pd

from common import side_by_side, simulate, simulate_period, simulate_plant

HERE = Path(__file__).parent
HEADINGS = "| command | time | peak memory | beside | its time | ratio of times |\n" + "|---" * 6 + "|"
IMPORTS = "import duckdb, pandas, pandera.pandas; from prefect import flow"
EMPTY_FLOW = "from prefect import flow; flow(lambda: None, name='empty')()"

BARE_MATHEMATICS = """
import duckdb, numpy as np
from eigenrank.methods import draws
from eigenrank.methods.arrays import one_blas_thread
from eigenrank.methods.model import fit
from eigenrank.methods.moments import Sample
from eigenrank.methods.ranks import rank
from eigenrank.methods.recipe import Recipe

rows = duckdb.connect("source.duckdb", read_only=True).sql("SELECT COLUMNS('^x') FROM kpis").df().to_numpy()
with one_blas_thread():
    for values in rows.reshape(-1, 200, 15):
        sample = Sample.of(np.asfortranarray(values))
        model = fit(sample.whole, Recipe(formula="distinct"))
        refits = draws.refit(sample, model.recipe, draws.draw_dropped(200, 200, 0.1, 0))
        draws.summarize_draws(rank(model.scores(sample)), draws.rank_batches(refits, sample)[0])
"""

PEER_TO_WAREHOUSE = """
import duckdb, json, peer

directions = json.load(open("spec.yaml"))["indicators"]
results = peer.evaluate(duckdb.connect("source.duckdb").sql("FROM kpis").df(), "supplier", directions, 0)
with duckdb.connect("warehouse.duckdb") as connection:
    for name in ("ranking", "loadings", "contributions", "comparison"):
        connection.from_df(results[name]).create(name)
"""


class Folder:
    def __init__(self, path, frame, **settings):
        self.path = Path(path)
        self.path.mkdir(exist_ok=True)
        with duckdb.connect(self.path / "source.duckdb") as connection:
            connection.from_df(frame).create("kpis")
        source = {"database": "source.duckdb", "table": "kpis"}
        (self.path / "spec.yaml").write_text(json.dumps({"name": "test", "source": source, **settings}))

    def python(self, *arguments, fresh=True):
        """The process's peak memory in GiB. A `fresh` one finds no warehouse and no reports."""
        for each in [*self.path.glob("warehouse*"), *self.path.glob("reports")] if fresh else ():
            rmtree(each) if each.is_dir() else each.unlink()
        environment = os.environ | {
            "PYTHONPATH": str(HERE),
            # Compiling the libraries on both sides would bring every ratio nearer to 1.
            "PYTHONDONTWRITEBYTECODE": "",
            "DO_NOT_TRACK": "1",
            "PREFECT_SERVER_ANALYTICS_ENABLED": "0",
        }
        environment |= {
            "PREFECT_HOME": str(self.path / "prefect"),
            "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "120",
        }
        # A child's peak starts at its parent's size, so a small process stands between them.
        measured = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, "
            "capture_output=True); "
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        command = [sys.executable, "-S", "-c", measured, sys.executable, *arguments]
        return int(subprocess.check_output(command, cwd=self.path, env=environment)) / 2**20

    def eigenrank(self, name, *options, fresh=True):
        return self.python("-m", "eigenrank", name, "spec.yaml", *options, fresh=fresh)


def show(name, beside, ours, theirs, rounds=3):
    (own, memory), (other, _) = side_by_side(ours, theirs, rounds=rounds)
    print(
        f"| {name} | {own:.1f} s | {memory:.2f} GiB | {beside} | {other:.1f} s | {own / other:.2f} |",
        flush=True,
    )


def small(path):
    frame, directions = simulate(60, 9)
    folder = Folder(path, frame, entity="supplier", indicators=directions)
    show(
        "`evaluate --direct`, 60 × 9",
        "importing the libraries",
        lambda: folder.eigenrank("evaluate", "--direct"),
        lambda: folder.python("-c", IMPORTS),
    )
    show(
        "`evaluate`, 60 × 9",
        "an empty Prefect flow",
        lambda: folder.eigenrank("evaluate"),
        lambda: folder.python("-c", EMPTY_FLOW),
    )


def backfill(path):
    quarters = [f"{year}Q{quarter}" for year in range(2010, 2020) for quarter in range(1, 5)]
    groups = [(quarter, f"region {number}") for quarter in quarters for number in range(25)]
    tables = [simulate_period(200, 15, seed) for seed in range(len(groups))]
    frame = pd.concat(
        table.assign(quarter=quarter, region=region)
        for (table, _), (quarter, region) in zip(tables, groups, strict=True)
    )
    settings = {"period": "quarter", "group": "region", "robustness": {"resamples": 200}}
    folder = Folder(path, frame, entity="supplier", indicators=tables[0][1], **settings)
    for options, start_up in ((["--direct"], IMPORTS), ([], EMPTY_FLOW)):
        show(
            f"`{' '.join(['backfill', *options])}`, 40 × 25 × 200 × 15",
            "bare mathematics and start-up",
            lambda options=options: folder.eigenrank("backfill", "--from", "2010", "--to", "2019", *options),
            lambda start_up=start_up: folder.python("-c", f"{start_up}\n{BARE_MATHEMATICS}"),
            rounds=1,
        )


def large(path):
    frame, directions = simulate(1_000_000, 30)
    folder = Folder(path, frame, entity="supplier", indicators=directions, robustness={"resamples": 0})
    show(
        "`evaluate --direct`, 1,000,000 × 30",
        "scikit-learn, table to table",
        lambda: folder.eigenrank("evaluate", "--direct"),
        lambda: folder.python("-c", PEER_TO_WAREHOUSE),
        rounds=1,
    )


def stream(path):
    folder = Folder(
        path, simulate_plant(5_000_000, 52), kind="monitor", time="time", lags=2, train={"to": "2016-01-31"}
    )
    read_all = "import duckdb; duckdb.connect('source.duckdb').sql('FROM kpis').df()"
    show(
        "`monitor --direct`, 5,000,000 × 52",
        "reading it into pandas",
        lambda: folder.eigenrank("monitor", "--direct"),
        lambda: folder.python("-c", read_all),
        rounds=1,
    )


if __name__ == "__main__":
    print(HEADINGS)
    for part in sys.argv[1:] or ("small", "backfill", "large", "stream"):
        with tempfile.TemporaryDirectory() as scratch:
            {"small": small, "backfill": backfill, "large": large, "stream": stream}[part](scratch)
