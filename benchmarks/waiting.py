"""Time the work that users wait for, each beside the least that it could take. A lower ratio is better.

Usage: python benchmarks/waiting.py [csv transactions formulas period periods monitor wide cross_table
postgres migration]
"""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd
import psycopg

from eigenrank.schemas.views import VIEWS_BY_KIND
from eigenrank.tasks import ingest, load_spec

from commands import HEADINGS, IMPORTS, Folder, show
from common import side_by_side, simulate, simulate_period, simulate_plant

ORDERS = """
SELECT 'S' || hash(i) % 2000 AS supplier, DATE '2024-01-01' + (i % 366)::INT AS day,
    1 + hash(i, 1) % 50 AS units,
    random() * (1 + hash(i) % 2000 % 7) AS delay, random() * (20 + hash(i) % 2000 % 11) AS price,
    (random() < 0.9 + hash(i) % 2000 % 5 / 100)::INT AS on_time, (random() < 0.1)::INT AS defects
FROM range(10000000) AS numbers(i)
"""
GROUP_BY = """
duckdb.connect("source.duckdb", read_only=True).sql('''
    SELECT quarter(day), supplier, avg(delay), sum(price * units) / sum(units), avg(on_time),
        sum(defects) / sum(units), sum(units)
    FROM kpis GROUP BY ALL
''').df()
"""


def csv(path):
    frame, directions = simulate(500_000, 20)
    frame.round(4).to_csv(file := path / "kpis.csv", index=False)
    spec = load_spec({"entity": "supplier", "indicators": directions, "source": {"file": file}})
    (own, _), (other, _) = side_by_side(lambda: ingest(spec), lambda: pd.read_csv(file))
    print(
        f"| `ingest` of a CSV, 500,000 × 20 | {own:.2f} s | | `read_csv` | {other:.2f} s | {own / other:.2f} "
        "|"
    )


def evaluated(path, n, p, **settings):
    frame, directions = simulate(n, p)
    folder = Folder(path, frame, entity="supplier", **{"indicators": directions} | settings)
    # Each round has a new warehouse, which must take over the rows of the last in PostgreSQL.
    return folder, lambda: folder.eigenrank("evaluate", "--direct", "--replace")


def transactions(path):
    indicators = {
        "delay": "negative",
        "price": {"direction": "negative", "aggregate": "weighted_mean", "weight_by": "units"},
        "on_time": "positive",
        "defects": {"direction": "negative", "aggregate": "sum", "denominator": "units"},
        "units": {"direction": "positive", "aggregate": "sum"},
    }
    settings = {"period": {"column": "day", "frequency": "quarter"}, "aggregate": "mean"}
    folder = Folder(path, duckdb.sql(ORDERS).df(), entity="supplier", indicators=indicators, **settings)
    show(
        "`evaluate`, 10,000,000 orders of 2,000 suppliers in 4 quarters",
        "`GROUP BY` and start-up",
        lambda: folder.eigenrank("evaluate", "--direct"),
        lambda: folder.python("-c", IMPORTS + GROUP_BY),
    )


def formulas(path):
    orders = duckdb.sql(f"SELECT *, day + delay::INT AS came FROM ({ORDERS})").df()
    days_late = "greatest(0, date_diff('day', day, came) - 2)"
    settings = {
        "entity": "supplier",
        "period": {"column": "day", "frequency": "quarter"},
        "aggregate": "mean",
        "indicators": {"days_late": "negative", "punctual": "positive", "cost": "negative"},
    }
    columns = {"days_late": days_late, "punctual": "100 * (days_late = 0)::INT", "cost": "price * units"}
    selected = ", ".join(f"{sql} AS {name}" for name, sql in columns.items())
    folders = (
        Folder(path / "columns", orders, columns=columns, where="units > 1", **settings),
        Folder(
            path / "ready", duckdb.sql(f"SELECT *, {selected} FROM orders WHERE units > 1").df(), **settings
        ),
    )
    runs = (partial(each.eigenrank, "evaluate", "--direct") for each in folders)
    show("`evaluate`, 10,000,000 orders with three `columns` and a `where`", "a table that has them", *runs)


def century(path, n):
    """Two folders: one with 100 years of n × 12, which end with 2024, and one with that year alone."""
    tables = [simulate_period(n, 12, year) for year in range(100)]
    frames = [frame.assign(year=1925 + k) for k, (frame, _) in enumerate(tables)]
    settings = {"entity": "supplier", "period": "year", "indicators": tables[0][1]}
    return Folder(path / "all", pd.concat(frames), **settings), Folder(path / "one", frames[-1], **settings)


def period(path):
    runs = (
        partial(each.eigenrank, "evaluate", "--direct", "--period", "2024") for each in century(path, 20_000)
    )
    show("`evaluate --period`, of 100 periods of 20,000 × 12", "that period alone", *runs)


def periods(path):
    runs = (partial(each.eigenrank, "evaluate", "--direct") for each in century(path, 150))
    show("`evaluate`, 100 periods of 150 × 12", "one period", *runs, rounds=1)


def monitor(path):
    def after(days):
        frame = simulate_plant(1_440 * days + 100, 20)
        settings = {"kind": "monitor", "time": "time", "lags": 2, "train": {"to": "2016-01-04"}}
        folder, later = Folder(path / str(days), frame[:-100], **settings), iter(range(-100, 0, 15))
        folder.eigenrank("monitor", "--direct")

        def run():
            with duckdb.connect(folder.path / "source.duckdb") as connection:
                connection.from_df(frame[next(later) :][:15]).insert_into("kpis")
            return folder.eigenrank("monitor", "--direct", fresh=False)

        return run

    show("`monitor`, 15 new rows after a year of minutes × 20", "after a week", after(365), after(7))


def wide(path):
    ranged = {name: {"direction": each, "range": [-1e6, 1e6]} for name, each in simulate(3, 300)[1].items()}
    plain, with_ranges = evaluated(path / "plain", 1_000, 300), evaluated(path, 1_000, 300, indicators=ranged)
    show("`evaluate`, 1,000 × 300 with a `range` on each", "without", with_ranges[1], plain[1], rounds=1)
    large, small = evaluated(path / "large", 50, 1_000), evaluated(path / "small", 50, 10)
    show("`evaluate`, 50 × 1,000", "50 × 10", large[1], small[1], rounds=1)


def postgres(path):
    """Set BI_URL to an empty PostgreSQL database to time this."""
    for n in (50, 50_000) if os.environ.get("BI_URL") else ():
        folder, correct = evaluated(path / f"copied{n}", n, 12, publish_to={"url_env": "BI_URL"})
        alone = evaluated(path / f"alone{n}", n, 12)[1]

        def add(correct=correct):
            with psycopg.connect(os.environ["BI_URL"]) as server:
                server.execute("DROP SCHEMA IF EXISTS eigenrank CASCADE")
            return correct()

        show(f"`evaluate` with `publish_to`, {n:,} × 12", "without", add, alone, rounds=1)
        if n > 50:
            copy = bare_copy(folder)
            show("the same", "PostgreSQL's bare COPY of those rows", add, copy, rounds=1)
            show("the same, in place of earlier rows", "a bare DELETE and COPY", correct, copy, rounds=1)


def bare_copy(folder):
    """A function that fills tables like ours with the folder's results, from finished CSV."""
    with duckdb.connect(folder.path / "warehouse.duckdb", read_only=True) as warehouse:
        files = {
            view.name: folder.path / f"{view.name}.csv" for view in VIEWS_BY_KIND["evaluation"] if view.key
        }
        for name, file in files.items():
            warehouse.table(name).write_csv(str(file), header=False)

    def copy_all():
        with psycopg.connect(os.environ["BI_URL"]) as server:
            for name, file in files.items():
                table = f"eigenrank.bare_{name}"
                server.execute(
                    f"CREATE TABLE IF NOT EXISTS {table} (LIKE eigenrank.{name} INCLUDING INDEXES)"
                )
                server.execute(f"DELETE FROM {table}")
                with server.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv)") as copy:
                    copy.write(file.read_bytes())

    return copy_all


def cross_table(path):
    for n in (50, 20_000):
        tables = {year: simulate_period(n, 12, year) for year in range(2020, 2025)}
        tidy = pd.concat(frame.assign(year=year) for year, (frame, _) in tables.items())
        across = tidy.melt(["supplier", "year"]).pivot(
            index=["supplier", "variable"], columns="year", values="value"
        )
        settings = {"entity": "supplier", "period": "year", "indicators": tables[2020][1]}
        layout = {"header": "period", "indicator": "variable"}
        folders = (
            Folder(path / f"across{n}", across.rename(columns=str).reset_index(), layout=layout, **settings),
            Folder(path / f"tidy{n}", tidy, **settings),
        )
        runs = (partial(each.eigenrank, "evaluate", "--direct") for each in folders)
        show(f"`evaluate` of a cross-table, 5 years of {n:,} × 12", "a tidy table", *runs, rounds=1)


def migration(path):
    """Set RELEASED to the `eigenrank` command of release 0.1.0 to time this."""
    for n in (50, 200_000) if os.environ.get("RELEASED") else ():
        folder, evaluate = evaluated(path / str(n), n, 12)
        released = [os.environ["RELEASED"], "evaluate", "spec.yaml", "--direct"]
        subprocess.run(released, cwd=folder.path, check=True, capture_output=True)
        (folder.path / "warehouse.duckdb").rename(old := folder.path / "old.duckdb")

        def upgrade(folder=folder, old=old):
            shutil.copy(old, folder.path / "warehouse.duckdb")
            return folder.eigenrank("evaluate", "--direct", fresh=False)

        show(f"`evaluate` that migrates a warehouse of {n:,} × 12", "a new one", upgrade, evaluate, rounds=1)


if __name__ == "__main__":
    print(HEADINGS)
    timings = (csv, transactions, formulas, period, periods, monitor, wide, cross_table, postgres, migration)
    parts = {each.__name__: each for each in timings}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
