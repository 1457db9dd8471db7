"""Time `check` beside the `evaluate --direct` that it is a rehearsal of. A lower ratio is better.

Usage: python benchmarks/checking.py
"""

import tempfile
from functools import partial

from commands import HEADINGS, Folder, show
from common import simulate_period

if __name__ == "__main__":
    print(HEADINGS)
    for n, p in ((60, 9), (200_000, 20)):
        frame, directions = simulate_period(n, p, seed=0)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Folder(scratch, frame, entity="supplier", indicators=directions)
            check, evaluate = (
                partial(folder.eigenrank, "check"),
                partial(folder.eigenrank, "evaluate", "--direct"),
            )
            show(f"`check`, {n:,} × {p}", "`evaluate --direct`", check, evaluate, rounds=1)
