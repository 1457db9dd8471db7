"""What the benchmarks share: simulated tables and a stopwatch."""

from time import perf_counter

import numpy as np
import pandas as pd


def simulate(n, p, seed=0):
    """Three factors plus noise, in no row order; a third of the columns skewed, a quarter negative."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n, 3)) @ rng.uniform(0.1, 1, (3, p)) + rng.normal(size=(n, p))
    values[rng.choice(n, n // 500, replace=False), rng.integers(p, size=n // 500)] += 12
    directions = {f"x{j}": "negative" if j % 4 == 3 else "positive" for j in range(p)}
    values[:, 3::4] *= -1
    values[:, ::3] = np.exp(values[:, ::3] / 3)
    frame = pd.DataFrame(50 + 10 * values, columns=list(directions))
    frame.insert(0, "supplier", [f"S{number:07}" for number in rng.permutation(n)])
    return frame, directions


def timed(function, *arguments):
    start = perf_counter()
    result = function(*arguments)
    return perf_counter() - start, result
