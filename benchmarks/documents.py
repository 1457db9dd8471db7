"""Time reports, scorecards, `diff` and the site as whole commands. A lower ratio is better.

Usage: python benchmarks/documents.py [formats workbook recent million diff site]

`site` first writes a thousand reports, which takes some minutes and 2 GB of temporary disk.
"""

import json
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from eigenrank.tasks import load_spec, shelf

from commands import HEADINGS, Folder, show
from common import simulate, simulate_period

GRADES = {"levels": {"A": 0.2, "B": 0.5, "C": 0.3}}
EARLIER_RUNS = 1_000


def project(path, n, **settings):
    """A folder with a table of n × 12, and its spec."""
    frame, directions = simulate(n, 12)
    return Folder(path, frame, entity="supplier", indicators=directions, **settings)


def periods(path, labels, n, p, **settings):
    """A folder with a table of n × p for each of these periods, and its spec."""
    tables = [simulate_period(n, p, seed) for seed in range(len(labels))]
    frame = pd.concat(table.assign(period=label) for label, (table, _) in zip(labels, tables, strict=True))
    return Folder(path, frame, entity="supplier", period="period", indicators=tables[0][1], **settings)


def evaluating(folder):
    """The command that evaluates a folder's spec into a new warehouse, where no report is there yet."""
    return partial(folder.eigenrank, "evaluate", "--direct")


def writing(folder, *command):
    """A command on the folder's published results, which finds none of its files written yet."""
    if not (folder.path / "warehouse.duckdb").exists():
        folder.eigenrank("evaluate", "--direct")

    def write():
        shutil.rmtree(folder.path / "reports", ignore_errors=True)
        return folder.eigenrank(*command, fresh=False)

    return write


def formats(path):
    own, beside = (project(path / name, 1_000, grades=GRADES) for name in ("own", "beside"))
    for command, form in (
        ("scorecards", "html"),
        ("scorecards", "pdf"),
        ("report", "docx"),
        ("report", "pdf"),
    ):
        write = writing(own, command, "--format", form)
        show(f"`{command} --format {form}`, 1,000 × 12", "`evaluate`", write, evaluating(beside), rounds=1)


def workbook(path):
    own, beside = (project(path / name, 10_000) for name in ("own", "beside"))
    show("`report`, page and workbook, 10,000 × 12", "`evaluate`", writing(own, "report"), evaluating(beside))


def recent(path):
    labels = [f"{2023 + k // 12}-{k % 12 + 1:02}" for k in range(24)]
    runs = (evaluating(periods(path / str(each), labels, 60, 9, report=each)) for each in (True, False))
    show("`evaluate` with a report of each of 24 months, 60 × 9", "`report: false`", *runs, rounds=1)


def million(path):
    runs = (
        writing(project(path / str(n), n, report=False), "report", "--format", "html")
        for n in (1_000_000, 100)
    )
    show("`report --format html`, 1,000,000 × 12", "100 × 12", *runs, rounds=1)


def diff(path):
    for n in (100, 100_000):
        folder = project(path / str(n), n, grades=GRADES)
        spec = json.loads((folder.path / "spec.yaml").read_text())
        (folder.path / "other.yaml").write_text(json.dumps(spec | {"method": "entropy"}))
        compare = partial(folder.eigenrank, "diff", "other.yaml")
        show(f"`diff`, {n:,} × 12", "`evaluate`", compare, evaluating(folder), rounds=1)


def site(path):
    def after(count):
        """The command that adds a period to so many, each of which has left its report on the site."""
        months = pd.period_range("1930-01", periods=count + 2, freq="M").astype(str).tolist()
        folder, later = (
            periods(path / str(count), months, 30, 4, robustness={"resamples": 50}),
            iter(months[count:]),
        )
        folder.eigenrank("backfill", "--from", months[0], "--to", months[count - 1], "--direct")
        with patch.multiple(shelf, MOST_PERIODS=count, MOST_ENTITIES=30 * count):
            shelf.renew_ranking(load_spec(folder.path / "spec.yaml"))
        return lambda: folder.eigenrank("evaluate", "--direct", "--period", next(later), fresh=False)

    name = f"`evaluate` of a new period, with the site of {EARLIER_RUNS:,} earlier ones"
    show(name, "of 10", after(EARLIER_RUNS), after(10), rounds=1)


if __name__ == "__main__":
    print(HEADINGS)
    parts = {each.__name__: each for each in (formats, workbook, recent, million, diff, site)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
