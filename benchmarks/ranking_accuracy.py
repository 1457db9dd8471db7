"""How far default rankings can be relied on, on public tables.

Usage: python benchmarks/ranking_accuracy.py [development]
"""

import sys

import numpy as np
import pandas as pd
from scipy import stats

import eigenrank

from real_tables import DEVELOPMENT, HELD_OUT, PANELS, panel, table

QUICK = {"robustness": {"resamples": 0}}
TRIALS = 40


def ranking(frame, spec):
    return eigenrank.evaluate(frame, spec).ranking.set_index("entity").loc[frame["entity"]]


def ranges(frame, spec):
    """The ranges' median width, and the shares of the ranks that they hold under other choices."""
    result = eigenrank.evaluate(frame, spec)
    own = result.ranking.set_index("entity").loc[frame["entity"]]
    low, high = own[["rank_low", "rank_high"]].to_numpy(int).T
    parts = result.contributions.pivot(index="entity", columns="indicator", values="contribution")
    factors = np.random.default_rng(1).uniform(0.75, 1.25, (200, parts.shape[1]))
    others = {
        "other weights": stats.rankdata(-(factors @ parts.loc[own.index].to_numpy().T), "min", axis=1),
        "other scaling": ranking(frame, spec | QUICK | {"scaling": "minmax"})["rank"].to_numpy(int),
        "equal weights": ranking(frame, spec | QUICK | {"method": "equal"})["rank"].to_numpy(int),
    }
    held = {name: ((low <= ranks) & (ranks <= high)).mean() for name, ranks in others.items()}
    return {"verdict": own["verdict"].iloc[0], "width": np.median(high - low) / len(own), **held}


def cells(frame, spec, count):
    rng = np.random.default_rng(0)
    return zip(rng.integers(len(frame), size=count), rng.choice(list(spec["indicators"]), count), strict=True)


def places_lost(frame, spec, count=TRIALS):
    """For each of some values, the places that its entity loses when it improves and all is fitted again."""
    before, lost = ranking(frame, spec | QUICK)["rank"], []
    for trial, (row, name) in enumerate(cells(frame, spec, count)):
        step = (0.05, 0.3, 1)[trial % 3] * frame[name].std()
        better = frame.copy()
        better.loc[row, name] += step if spec["indicators"][name] == "positive" else -step
        lost.append(ranking(better, spec | QUICK)["rank"].iloc[row] - before.iloc[row])
    return np.maximum(lost, 0)


def found(frame, spec, *codes):
    return eigenrank.evaluate(frame, spec | QUICK).findings.query("code in @codes")


def planted_zeros(frame, spec, count=TRIALS):
    """For each extra zero that makes a value twice its column's largest, the code of its finding."""
    outcomes = []
    for row, name in cells(frame, spec, count):
        if 10 * frame.loc[row, name] >= 2 * frame[name].max():
            slipped = frame.copy()
            slipped.loc[row, name] = float(f"{10 * frame.loc[row, name]:.12g}")
            named = eigenrank.evaluate(slipped, spec | QUICK).findings
            codes = set(
                named["code"][(named["entity"] == frame["entity"][row]) & (named["indicator"] == name)]
            )
            outcomes.append("suspect_typo" if "suspect_typo" in codes else min(codes, default=""))
    return outcomes


def planted_reversals(frame, spec):
    """Whether each indicator is found out when its direction is reversed."""
    for name, direction in spec["indicators"].items():
        wrong = spec["indicators"] | {name: "negative" if direction == "positive" else "positive"}
        yield name in set(found(frame, spec | {"indicators": wrong}, "reversed_direction")["indicator"])


def measure(frame, spec):
    zeros, lost = planted_zeros(frame, spec), places_lost(frame, spec)
    return {
        "entities": len(frame),
        **ranges(frame, spec),
        "improved": len(lost),
        "fell": np.count_nonzero(lost),
        "fell by": lost.max(),
        "fell, textbook": np.count_nonzero(places_lost(frame, spec | {"pca": {"formula": "textbook"}})),
        "false typos": len(found(frame, spec, "suspect_typo")),
        "zeros": len(zeros),
        "as typos": zeros.count("suspect_typo"),
        "unnamed": zeros.count(""),
        "reversals": len(spec["indicators"]),
        "found": sum(planted_reversals(frame, spec)),
        "trade-offs": len(found(frame, spec, "reversed_direction")),
    }


def stops(frame, spec, year):
    try:
        eigenrank.evaluate(frame, spec | QUICK, str(year))
    except eigenrank.InputError as error:
        return "typing error" in str(error)
    return False


def measure_panel(frame, spec):
    years, stopped = frame["year"].unique(), []
    for row, name in cells(frame, spec, TRIALS):
        slipped = frame.copy()
        slipped.loc[row, name] = float(f"{10 * frame.loc[row, name]:.12g}")
        if slipped.loc[row, name] >= 2 * frame[name][frame["year"] == frame["year"][row]].max():
            stopped.append(stops(slipped, spec, frame["year"][row]))
    clean = [year for year in years if not stops(frame, spec, year)]
    return {
        "years": len(years),
        "stopped": len(years) - len(clean),
        "false typos": sum(
            (eigenrank.evaluate(frame, spec | QUICK, str(year)).findings["code"] == "suspect_typo").sum()
            for year in clean
        ),
        "zeros": len(stopped),
        "stopped by them": sum(stopped),
    }


if __name__ == "__main__":
    names = DEVELOPMENT if "development" in sys.argv else HELD_OUT
    tables = pd.DataFrame([measure(*table(name)) for name in names], list(names))
    print(tables.round(2).to_string(), tables.select_dtypes(float).median().round(3), sep="\n")
    print(tables.select_dtypes(int).sum(), flush=True)
    if names is HELD_OUT:
        print(pd.DataFrame([measure_panel(*panel(name)) for name in PANELS], list(PANELS)).to_string())
