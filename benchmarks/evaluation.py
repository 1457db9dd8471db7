"""Time a whole evaluation through the Python API beside the same work on pandas and scikit-learn.

Usage: python benchmarks/evaluation.py [ENTITIESxINDICATORSxREFITS ...]
"""

import sys

import numpy as np

import eigenrank

import peer
from common import side_by_side, simulate, timed

# 2000x300x100 is not a default: there scikit-learn's MCD takes a minute a round.
SHAPES = ["60x9x500", "500x12x500", "3000x20x500", "50000x30x50", "1000000x30x0"]
FRAMES = (
    "ranking",
    "weights",
    "components",
    "loadings",
    "contributions",
    "comparison",
    "agreement",
    "findings",
)


def compare(n, p, refits):
    frame, directions = simulate(n, p)
    spec = {"entity": "supplier", "indicators": directions, "robustness": {"resamples": refits}}

    def evaluate():
        result = eigenrank.evaluate(frame, spec)
        return {name: getattr(result, name) for name in FRAMES}

    (ours, own), (theirs, other) = side_by_side(
        evaluate,
        lambda: peer.evaluate(frame, "supplier", directions, refits),
        rounds=5 if n * p < 500_000 else 3,
    )
    # StandardScaler divides by n, and eigenrank by n - 1.
    np.testing.assert_allclose(
        own["ranking"]["score"] * np.sqrt(n / (n - 1)), other["ranking"]["score"], atol=1e-8
    )
    logged = peer.far_values(frame[list(directions)].to_numpy())[2]
    return ours, theirs, timed(peer.robust_start, logged, np.random.default_rng(0))[0]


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
