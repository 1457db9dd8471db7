"""Public plant data, split as each is usually judged. None of it is part of this repository.

A folder has these, and docs/monitoring.md credits their authors:
tennessee_eastman/{train,normal,faults}.parquet, skab/*/*.csv, gas_turbine/readings.parquet,
batadal/{train,attacks}.parquet, gecco/readings.parquet and bibmon/readings.csv.gz.
"""

import numpy as np
import pandas as pd

import eigenrank

FAULT_START, SKAB_TRAINING, NEARLY_INVISIBLE = 160, 400, (3, 9, 15)
NINETY_DAYS = 2_160
# An alarm counts as a detection, for the delay, once so many come in a row.
SUSTAINED = 3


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


def turbine_years(folder):
    """The readings of 2011, and those of 2012."""
    readings = pd.read_parquet(folder / "readings.parquet")
    return [rows.drop(columns="year") for _, rows in readings.groupby("year")]


def turbine(folder, settings):
    """False alarms after 90 days and after a year; and alarms in the last third of a ramp to 6 deviations."""
    first, second = turbine_years(folder)
    short, long = (
        eigenrank.fit_monitor(rows, {"time": "hour", **settings}) for rows in (first[:NINETY_DAYS], first)
    )
    ramped, name = second[:NINETY_DAYS].copy(), "Air filter difference pressure"
    ramped[name] += np.linspace(0, 6, NINETY_DAYS) * first[name].std()
    last_third = long.score(ramped)[-NINETY_DAYS // 3 :]
    return {
        "90 days": alarms(short, first)[NINETY_DAYS:].mean(),
        "year": alarms(long, second).mean(),
        "ramp": (last_third["alarm_kind"] == "drift").mean(),
    }


def batadal(folder, settings, decimals=2):
    """False alarms are outside the attacks and the day after each. Training is rounded to `decimals`."""
    train, attacks = (pd.read_parquet(folder / f"{name}.parquet") for name in ("train", "attacks"))
    sensors = train.select_dtypes("number").drop(columns="ATT_FLAG")
    train = train.assign(**sensors.round(decimals)).drop(columns="ATT_FLAG")
    raised = alarms(eigenrank.fit_monitor(train, {"time": train.columns[0], **settings}), attacks)
    attacked = attacks["ATT_FLAG"] == 1
    number = (attacked & ~attacked.shift(fill_value=False)).cumsum()
    return {
        "false": raised[attacked.rolling(25, min_periods=1).sum() == 0].mean(),
        "rows": raised[attacked].mean(),
        "attacks": number[attacked & raised].nunique(),
    }


def bibmon_model(folder, settings):
    readings = pd.read_csv(folder / "readings.csv.gz", low_memory=False)
    train = {"from": "2017-12-24 12:00", "to": "2017-12-31"}
    return eigenrank.fit_monitor(readings, {"time": "time", "train": train, **settings}), readings


def bibmon(folder, settings):
    """Alarms before its fault, with and without constants that move; in it; and tags seen at 5 deviations."""
    model, readings = bibmon_model(folder, settings)
    scored = model.score(readings).set_index("time")
    before = scored["2018-01-01":"2018-01-02 05:00"]
    tags = model.tags.dropna()
    return {
        "before": before["alarm"].mean(),
        "measured": (before["alarm"] & (before["alarm_kind"] != "new_state")).mean(),
        "fault": scored["2018-01-02 06:00":"2018-01-02 09:01"]["alarm"].mean(),
        "seen": (tags["detectable_step"] <= 5 * tags["deviation"]).mean(),
    }


def gecco(folder, last_day, also_normal=None):
    """After training up to this day: its events, those found, those that start an episode, and false alarms.

    An episode is false unless it begins in an event, or within half an hour after one. `also_normal` is a
    later stretch to learn, as if it were acknowledged as normal. False alarms are then counted after it.
    """
    readings = pd.read_parquet(folder / "readings.parquet")
    train = [{"to": last_day}, also_normal] if also_normal else [{"to": last_day}]
    model = eigenrank.fit_monitor(readings, {"time": "Time", "labels": "EVENT", "train": train})
    is_event, starts = readings["EVENT"].astype(bool), model.episodes(readings)["start_time"]
    later = readings.assign(
        alarm=alarms(model, readings),
        starts=readings["Time"].isin(starts),
        event=(~is_event).cumsum().where(is_event),
        is_near=is_event.rolling(31, min_periods=1).sum() > 0,
    )[readings["Time"].dt.normalize() > last_day]
    events = later.groupby("event")[["alarm", "starts"]].any()
    later = later[later["Time"] > model.summary["trained_to"].item()]
    weeks = (later["Time"].max() - later["Time"].min()) / pd.Timedelta(weeks=1)
    return {
        "events": len(events),
        "found": events["alarm"].sum(),
        "started": events["starts"].sum(),
        "false": later["alarm"][later["event"].isna()].mean(),
        "weekly": (later["starts"] & ~later["is_near"]).sum() / weeks,
    }


def planted_faults(train, later, time, trials=4):
    """Whether a bias, a ramp and noise, of 5 deviations, in each measurement are found, and blamed on it."""
    model, rng = eigenrank.fit_monitor(train, {"time": time}), np.random.default_rng(0)
    shapes = {
        "bias": lambda: np.ones(60),
        "ramp": lambda: np.linspace(0, 1.5, 60),
        "noise": lambda: rng.normal(size=60) / 2,
    }
    outcomes = []
    for name, deviation in model.tags.dropna()[["variable", "deviation"]].to_numpy():
        for kind, shape in list(shapes.items()) * trials:
            start = rng.integers(len(later) - 150)
            frame = later[start : start + 150].astype({name: float})
            frame.loc[frame.index[70:130], name] += rng.choice([-5, 5]) * deviation * shape()
            episodes = model.episodes(frame)
            during = episodes[
                episodes["end_time"].ge(frame[time].iloc[70])
                & episodes["start_time"].le(frame[time].iloc[129])
            ]
            chief = during.nlargest(1, "alarm_rows")["variables"].str.split(", ").str[0].tolist()
            outcomes.append((kind, bool(chief), chief == [name]))
    return pd.DataFrame(outcomes, columns=["kind", "found", "first"])
