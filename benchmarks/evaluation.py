"""Time a whole evaluation through the Python API beside the same work on pandas and scikit-learn.

Usage: python benchmarks/evaluation.py [ENTITIESxINDICATORSxREFITS ...]
"""

import sys
from statistics import median

import numpy as np

import eigenrank

import peer
from common import simulate, timed

SHAPES = ["60x9x500", "3000x20x500", "50000x30x50", "1000000x30x0"]
ROUNDS = 5


def compare(n, p, refits):
    frame, directions = simulate(n, p)
    spec = {"entity": "supplier", "indicators": directions, "robustness": {"resamples": refits}}
    ours, theirs, mcd = [], [], []
    # The two take turns, so that both meet the same machine. The first round only warms up.
    for _ in range(ROUNDS + 1):
        seconds, result = timed(eigenrank.evaluate, frame, spec)
        ours.append(seconds)
        # StandardScaler divides by n, and eigenrank by n - 1.
        scores = result.ranking["score"].to_numpy() * np.sqrt(n / (n - 1))
        seconds, result = timed(peer.evaluate, frame, "supplier", directions, refits)
        theirs.append(seconds)
        np.testing.assert_allclose(scores, result["ranking"]["score"], atol=1e-8)
        del result
        logged = peer.far_values(frame[list(directions)].to_numpy())[2]
        mcd.append(timed(peer.robust_start, logged, np.random.default_rng(0))[0])
    return median(ours[1:]), median(theirs[1:]), median(mcd[1:])


if __name__ == "__main__":
    print(
        "| entities × indicators | refits | eigenrank | scikit-learn | ratio | ratio, its MCD not counted |"
    )
    print("|---|---|---|---|---|---|")
    for shape in sys.argv[1:] or SHAPES:
        n, p, refits = map(int, shape.split("x"))
        ours, theirs, mcd = compare(n, p, refits)
        ratios = f"{theirs / ours:.1f}× | {(theirs - mcd) / ours:.1f}×"
        print(f"| {n:,} × {p} | {refits} | {ours:.3f} s | {theirs:.2f} s | {ratios} |", flush=True)
