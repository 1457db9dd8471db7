"""Time a whole evaluation through the Python API beside the same work on pandas and scikit-learn.

Usage: python benchmarks/evaluation.py [ENTITIESxINDICATORSxREFITS ...]
"""

import os
import sys
from statistics import median
from time import perf_counter

import numpy as np

import eigenrank
from eigenrank.methods.arrays import one_blas_thread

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


def machine_limit(values, refits):
    """The sorts, products and decompositions that the method cannot do without, spread over every core."""
    p, rankings = values.shape[1], refits + 8
    with one_blas_thread():
        start = perf_counter()
        for column in values.T:
            np.sort(column)
        # Screening and the fit each need the cross products, and the distances a product as large.
        covariance, _ = values.T @ values, values.T @ values
        for block in np.array_split(values, len(values) // 10_000 + 1):
            block @ covariance
        np.linalg.eigh(np.broadcast_to(covariance, (refits + 1, p, p)))
        (np.ones((rankings, p)) @ values.T).sort()
        return (perf_counter() - start) / os.cpu_count()


def compare(n, p, refits):
    frame, directions = simulate(n, p)
    spec = {"entity": "supplier", "indicators": directions, "robustness": {"resamples": refits}}

    def evaluate():
        result = eigenrank.evaluate(frame, spec)
        return {name: getattr(result, name) for name in FRAMES}

    def evaluate_peer():
        seconds, result = timed(peer.evaluate, frame, "supplier", directions, refits)
        mcd_shares.append(peer.MCD_SECONDS[-1] / seconds)
        return result

    mcd_shares = []
    (ours, own), (theirs, other) = side_by_side(
        evaluate,
        evaluate_peer,
        rounds=5 if n * p < 500_000 else 3,
    )
    # StandardScaler divides by n, and eigenrank by n - 1.
    np.testing.assert_allclose(
        own["ranking"]["score"] * np.sqrt(n / (n - 1)), other["ranking"]["score"], atol=1e-8
    )
    logged = peer.far_values(frame[list(directions)].to_numpy())[2]
    limit = min(machine_limit(np.asfortranarray(logged), refits) for _ in range(3))
    return ours, theirs, theirs * median(mcd_shares), limit


if __name__ == "__main__":
    print("| entities × indicators | refits | eigenrank | scikit-learn | ratio | without MCD | × the limit |")
    print("|---" * 7 + "|")
    for shape in sys.argv[1:] or SHAPES:
        n, p, refits = map(int, shape.split("x"))
        ours, theirs, mcd, limit = compare(n, p, refits)
        ratios = f"{theirs / ours:.1f}× | {(theirs - mcd) / ours:.1f}× | {ours / limit:.1f}"
        print(f"| {n:,} × {p} | {refits} | {ours:.3f} s | {theirs:.2f} s | {ratios} |", flush=True)
