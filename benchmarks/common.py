"""What the benchmarks share: simulated tables and a stopwatch."""

from statistics import median
from time import perf_counter

import numpy as np
import pandas as pd
from scipy import signal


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


def simulate_period(n, p, seed):
    """Without far values: beside other periods, the screening would take one for a typing error and stop."""
    frame, directions = simulate(n, p, seed)
    frame[list(directions)] = frame[list(directions)].clip(15, 150)
    return frame, directions


def timed(function, *arguments):
    start = perf_counter()
    result = function(*arguments)
    return perf_counter() - start, result


def side_by_side(ours, theirs, *arguments, rounds=5):
    """Each one's median time and last result. They take turns, so that both meet the same machine."""
    times, results = ([], []), [None, None]
    # Work that is too long to repeat needs no warming up.
    warm_up = int(rounds > 1)
    for _ in range(warm_up + rounds):
        for side, function in enumerate((ours, theirs)):
            results[side] = None
            seconds, results[side] = timed(function, *arguments)
            times[side].append(seconds)
    return [(median(each[warm_up:]), result) for each, result in zip(times, results, strict=True)]


def simulate_plant(n, p, seed=0):
    """Five autocorrelated states behind p noisy sensors, once a minute."""
    rng = np.random.default_rng(seed)
    states = signal.lfilter([1], [1, -0.8], rng.normal(size=(n, 5)), axis=0)
    frame = pd.DataFrame(states @ rng.normal(size=(5, p)) + rng.normal(size=(n, p))).add_prefix("x")
    frame.insert(0, "time", pd.date_range("2016-01-01", periods=n, freq="min"))
    return frame
