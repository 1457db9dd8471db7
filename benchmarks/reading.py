"""Time `init` on large files, beside reading them with pandas. A lower ratio is better.

Usage: python benchmarks/reading.py [csv long workbook]
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import eigenrank

from common import side_by_side, simulate

HEADINGS = "| work | time | beside | its time | ratio of times |\n" + "|---" * 5 + "|"


def show(name, file, read):
    def init():
        with tempfile.TemporaryDirectory() as scratch:
            return eigenrank.init(file, Path(scratch, "spec.yaml"), rest="positive")

    (own, _), (other, _) = side_by_side(init, lambda: read(file), rounds=3)
    print(f"| {name} | {own:.1f} s | `{read.__name__}` | {other:.2f} s | {own / other:.1f} |", flush=True)


def csv(path):
    simulate(200_000, 20)[0].round(4).to_csv(file := path / "kpis.csv", index=False)
    show("`init` of a CSV, 200,000 × 20", file, pd.read_csv)


def long(path):
    rows = simulate(50_000, 20)[0].round(4).melt("supplier", var_name="indicator")
    rows.to_csv(file := path / "kpis.csv", index=False)
    show("`init` of a CSV with a row for each value, 50,000 × 20", file, pd.read_csv)


def read_excel(file):
    """By the library that eigenrank reads workbooks with."""
    return pd.read_excel(file, engine="calamine")


def workbook(path):
    simulate(20_000, 20)[0].round(4).to_excel(file := path / "kpis.xlsx", index=False)
    show("`init` of a workbook, 20,000 × 20", file, read_excel)


if __name__ == "__main__":
    print(HEADINGS)
    parts = {each.__name__: each for each in (csv, long, workbook)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
