"""False alarms, detection and delay of every monitor model and alarm rule, on two public data sets.

Usage: python benchmarks/monitoring_accuracy.py FOLDER

FOLDER has tennessee_eastman/{train,normal,faults}.parquet (Braatz's group, University of Illinois) and
skab/*/*.csv (Katser and Kozitsin). Neither is part of this repository.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import eigenrank

FAULT_START, SKAB_TRAINING, NEARLY_INVISIBLE = 160, 400, (3, 9, 15)
# An alarm counts as a detection, for the delay, once so many come in a row.
SUSTAINED = 3
TEXTBOOK = {"alarm": "t2_or_spe", "limits": "theory", "smoothing": 1, "drift": "alarm"}
SETTINGS = {
    "**dpca, residual: the default**": {},
    "the same with `drift: alarm`": {"drift": "alarm"},
    "dpca, textbook": TEXTBOOK,
    "pca, textbook": TEXTBOOK | {"model": "pca"},
    **{
        f"{model}, {alarm}": {"model": model, "alarm": alarm}
        for model in ("dpca", "pca", "dipca", "kpca")
        for alarm in ("residual", "combined", "t2_or_spe")
        # Without lags, the residuals are the rows themselves.
        if alarm != "residual" or model in ("dipca", "kpca")
    },
}


def alarms(model, frame):
    return model.score(frame)["alarm"].to_numpy(bool, na_value=False)


def wait_for(flags):
    sustained = np.flatnonzero(np.convolve(flags, np.ones(SUSTAINED), "valid") == SUSTAINED)
    return sustained[0] if len(sustained) else np.inf


def tennessee_eastman(folder, settings):
    train, normal, faults = (
        pd.read_parquet(folder / f"{name}.parquet") for name in ("train", "normal", "faults")
    )
    model = eigenrank.fit_monitor(train, {"time": "sample", **settings})
    raised = {fault: alarms(model, rows)[FAULT_START:] for fault, rows in faults.groupby("fault")}
    visible = [each for fault, each in raised.items() if fault not in NEARLY_INVISIBLE]
    return {
        "false": alarms(model, normal).mean(),
        "all": np.mean(list(raised.values())),
        "visible": np.mean(visible),
        "delay": np.median([wait_for(each) for each in visible]),
    }


def skab(folder, settings):
    raised, truth, delays, clears = [], [], [], []
    for path in sorted(folder.glob("*/*.csv")):
        frame = pd.read_csv(path, sep=";")
        sensors = frame.drop(columns=["anomaly", "changepoint"])
        model = eigenrank.fit_monitor(sensors[:SKAB_TRAINING], {"time": "datetime", **settings})
        raised.append(alarms(model, sensors)[SKAB_TRAINING:])
        truth.append(frame["anomaly"].to_numpy(bool)[SKAB_TRAINING:])
        first, last = np.flatnonzero(truth[-1])[[0, -1]]
        delays.append(wait_for(raised[-1][first : last + 1]))
        clears.append(wait_for(~raised[-1][last + 1 :]))
    raised, truth = np.concatenate(raised), np.concatenate(truth)
    return {
        "f1": 2 * (raised & truth).sum() / (raised.sum() + truth.sum()),
        "false": raised[~truth].mean(),
        "delay": np.median(delays),
        "clear": np.median(clears),
    }


if __name__ == "__main__":
    data = Path(sys.argv[1])
    print(
        "| model and rule | TE false | detected, 21 | detected, 18 | delay | SKAB F1 | false | delay | "
        "all-clear |"
    )
    print("|---" * 9 + "|")
    for name, chosen in SETTINGS.items():
        plant, rig = tennessee_eastman(data / "tennessee_eastman", chosen), skab(data / "skab", chosen)
        first = "{false:.1%} | {all:.1%} | {visible:.1%} | {delay:g}".format(**plant)
        print(
            f"| {name} | {first} | " + "{f1:.3f} | {false:.1%} | {delay:g} | {clear:g} |".format(**rig),
            flush=True,
        )
