"""A monitor on a plant as it really runs: with switches, shutdowns, modes, and sensors that fail."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import eigenrank
from eigenrank.demo.plant import simulate_plant
from eigenrank.methods.series.blur import Blur

from helpers import plant

NORMAL = plant(6_000)
TRAINING = 3_000
# Off for the first 200 rows of every 400.
IS_ON = NORMAL.index % 400 >= 200


def fit(frame, **settings):
    return eigenrank.fit_monitor(frame[:TRAINING], {"time": "time", **settings})


def alarm_share(model, frame, rows=slice(TRAINING, None)):
    return model.score(frame)["alarm"][rows].mean()


def largest(model, frame):
    return model.episodes(frame).nlargest(1, "alarm_rows").iloc[0]


def with_fault(frame, name="c", size=6, first=5_000):
    return frame.assign(**{name: frame[name] + size * (frame.index >= first)})


def test_the_rehearsal_is_a_fit_on_three_quarters_scored_on_the_last():
    summary = fit(NORMAL, lags=2, false_alarm_rate=0.05).summary.iloc[0]
    earlier = fit(NORMAL[:2_250], lags=2, false_alarm_rate=0.05)
    assert summary["checked_rows"] == 750
    assert summary["checked_false_alarms"] == pytest.approx(
        alarm_share(earlier, NORMAL, slice(2_250, 3_000)), abs=0.003
    )
    assert summary["checked_episodes_per_week"] == pytest.approx(
        summary["checked_episodes"] * 7 * 1_440 / 750
    )


def test_short_or_unsteady_training_is_said_to_promise_nothing_and_good_training_has_no_warning():
    assert "warning" not in fit(NORMAL).findings["severity"].tolist()
    assert "little_training" in fit(NORMAL[:400]).findings["code"].tolist()
    noisy = NORMAL.assign(
        d=NORMAL["d"] + (NORMAL.index > 2_300) * np.random.default_rng(5).normal(0, 2, 6_000)
    )
    assert "mainly from d" in fit(noisy).findings.query("code == 'unsteady_training'")["message"].item()


def test_a_slow_ramp_in_a_sensor_with_a_long_memory_is_marked_as_drift():
    slow = pd.Series(np.random.default_rng(3).normal(size=6_000)).ewm(alpha=0.05).mean()
    frame = NORMAL.assign(z=slow + slow.std() * np.linspace(-6, 6, 6_000).clip(0))
    model = fit(frame)
    assert (model.score(frame)["alarm_kind"][-800:] == "drift").mean() > 0.6
    assert largest(model, frame)[["variables", "alarm_kind"]].tolist() == ["z", "drift"]


@pytest.mark.parametrize("settings", [{}, {"alarm": "t2_or_spe"}])
def test_the_smallest_detectable_step_is_where_alarms_set_in(settings):
    model = fit(NORMAL, **settings)
    for name, step in model.tags[["variable", "detectable_step"]].to_numpy():
        below, above = (
            alarm_share(model, with_fault(NORMAL, name, times * step, 3_000)) for times in (0.5, 1.5)
        )
        assert below < 0.3 < 0.8 < above


@pytest.mark.parametrize("rough", ["spiky", "steps once", "glitches"])
def test_one_rough_sensor_hides_no_fault_in_another(rough):
    rng = np.random.default_rng(1)
    extra = {
        "spiky": rng.normal(size=6_000) + 60 * rng.normal(size=6_000) * (rng.random(6_000) < 0.04),
        "steps once": rng.normal(size=6_000) / 1e4 + (NORMAL.index // 300 == 4) * rng.normal(size=6_000),
        "glitches": rng.normal(size=6_000)
        + np.isin(NORMAL.index, [400, 1_300, 2_200]) * [[500, -900, 1e5] * 2_000][0],
    }
    frame = NORMAL.assign(z=extra[rough])
    model = fit(frame)
    assert alarm_share(model, frame) < 0.03
    assert alarm_share(model, with_fault(frame, size=4), slice(5_020, None)) > 0.9


@pytest.mark.costly_cases
@pytest.mark.parametrize("model", ["dpca", "kpca", "dipca", "pca"])
def test_a_dead_sensor_leaves_the_rest_scored(model):
    frame = NORMAL.assign(a=NORMAL["a"].mask(NORMAL.index >= 3_500))
    fitted = fit(frame, model=model)
    assert fitted.score(frame)["alarm"][10:].notna().all()
    assert alarm_share(fitted, frame) < 0.03
    assert alarm_share(fitted, with_fault(frame), slice(5_020, None)) > 0.9
    assert largest(fitted, with_fault(frame))["variables"] == "c"


def test_a_sensor_that_is_absent_for_most_of_training_is_named_and_costs_no_rows():
    model = fit(
        NORMAL.assign(a=NORMAL["a"].mask(NORMAL.index < 1_300), b=NORMAL["b"].mask(NORMAL.index > 1_600))
    )
    assert model.findings.query("code == 'mostly_empty'")["indicator"].tolist() == ["b"]
    assert model.summary["trained_rows"].item() > 1_600


@pytest.mark.parametrize(("usual", "moved"), [(4.0, 4.01), (0, 1), ("OK", "TRIP")])
def test_a_constant_that_moves_raises_an_alarm_in_its_own_name(usual, moved):
    frame = NORMAL.assign(z=np.where(NORMAL.index // 100 == 45, moved, usual))
    episode = largest(fit(frame), frame)
    assert episode[["variables", "alarm_kind"]].tolist() == ["z", "new_state"]
    assert episode["alarm_rows"] in range(100, 115)


@pytest.mark.parametrize("states", [(0, 1), (False, True), ("OFF", "ON"), ("关", "开"), (10, 20)])
def test_switching_is_no_alarm_but_a_pump_that_ignores_its_switch_is(states):
    frame = NORMAL.assign(pump=np.where(IS_ON, states[1], states[0]), a=NORMAL["a"] + 30 * IS_ON)
    model = fit(frame)
    assert model.tags.set_index("variable")["role"]["pump"] == "state"
    assert alarm_share(model, frame, frame.index.isin(range(3_000, 6_000, 200))) < 0.15
    assert alarm_share(model, frame) < 0.03
    assert alarm_share(model, frame.assign(a=NORMAL["a"]), IS_ON) > 0.9


@pytest.mark.parametrize(
    ("values", "settings"), [(["low", "mid", "high", "wash"], {}), ([1, 2, 3, 4], {"categorical": ["gear"]})]
)
def test_a_category_that_training_never_had_raises_an_alarm(values, settings):
    places = np.where(NORMAL.index // 100 == 50, 3, NORMAL.index // 150 % 3)
    frame = NORMAL.assign(gear=np.take(values, places), b=NORMAL["b"] + np.take([0, 20, 5, 0], places))
    model = fit(frame, **settings)
    assert alarm_share(model, frame, slice(3_000, 5_000)) < 0.03
    assert largest(model, frame)[["variables", "alarm_kind"]].tolist() == ["gear", "new_state"]


def test_batch_numbers_totals_and_the_calendar_are_named_as_not_watched_and_raise_no_alarms():
    frame = NORMAL.assign(
        batch=[f"B{row // 500}" for row in NORMAL.index],
        month=1 + NORMAL.index // 4_000,
        total=NORMAL["a"].abs().cumsum(),
    )
    model = fit(frame)
    assert model.findings.query("code == 'not_watched'")["indicator"].tolist() == ["batch", "month", "total"]
    assert alarm_share(model, frame) < 0.03


@pytest.mark.parametrize("running", [{"status": "on"}, {"status": ["ON", "AUTO"]}, {"speed": {"min": 50}}])
def test_shutdowns_are_neither_fitted_nor_scored(running):
    frame = NORMAL.assign(
        status=np.where(IS_ON, "ON", "OFF"), speed=100 + NORMAL["a"] / 3 + np.sin(NORMAL.index**2)
    )
    frame.loc[~IS_ON, [*"abcde", "speed"]] = -40.0
    model = fit(frame, running=running)
    scored = model.score(with_fault(frame))["alarm"]
    assert scored[~IS_ON].isna().all()
    assert scored[IS_ON].notna().mean() > 0.98
    assert scored[3_000:5_000].mean() < 0.03 < 0.9 < scored[5_000:].mean()


def test_each_unit_has_the_model_that_it_would_have_alone():
    units = {"P1": NORMAL, "P2": with_fault(plant(6_000, seed=7).eval("a = -3 * a"))}
    frame = pd.concat([rows.assign(pump=name) for name, rows in units.items()], ignore_index=True).sample(
        frac=1, random_state=0
    )
    settings = {"time": "time", "train": {"to": "2026-01-02"}}
    model = eigenrank.fit_monitor(frame, settings | {"per": "pump"})
    for name, rows in units.items():
        own = model.score(frame)[frame["pump"] == name].sort_values("time", ignore_index=True)
        assert_frame_equal(own, eigenrank.fit_monitor(rows, settings).score(rows))
    assert largest(model, frame)[["unit", "variables"]].tolist() == ["P2", "c"]


def test_rows_between_training_stretches_are_not_fitted_and_their_alarms_count():
    frame = NORMAL.assign(c=NORMAL["c"] + 8 * (NORMAL.index // 1_440 == 1))
    days = [{"from": day, "to": day} for day in ("2026-01-01", "2026-01-03")]
    model = eigenrank.fit_monitor(frame, {"time": "time", "train": days})
    assert model.summary["trained_rows"].item() in range(2_870, 2_880)
    assert largest(model, frame)[["variables", "in_training"]].tolist() == ["c", False]


def test_readings_that_lose_their_decimals_raise_no_alarms_and_a_fault_in_them_still_does():
    fine = NORMAL.assign(z=NORMAL["a"] / 3 + np.random.default_rng(2).normal(0, 0.01, 6_000))
    frame = fine.assign(z=fine["z"].where(fine.index < TRAINING, fine["z"].round()))
    model = fit(frame)
    assert alarm_share(model, frame) < 0.03
    assert alarm_share(model, with_fault(frame, "z", 2), slice(5_020, None)) > 0.9


def test_an_episode_shorter_than_the_least_duration_is_not_listed():
    frame = NORMAL.assign(c=NORMAL["c"] + 15 * (NORMAL.index.isin([4_000, *range(5_000, 5_060)])))
    assert frame["time"][4_000] in fit(frame, false_alarm_rate=1e-5).episodes(frame)["start_time"].tolist()
    (episode,) = fit(frame, false_alarm_rate=1e-5, min_duration="30m").episodes(frame).to_dict("records")
    assert (episode["start_time"], episode["confirmed_time"]) == tuple(frame["time"][[5_000, 5_030]])


def test_the_demos_leak_is_blamed_on_the_sensors_that_it_touches():
    frame = simulate_plant()
    model = eigenrank.fit_monitor(
        frame, {"time": "read_at", "labels": "fault", "train": {"to": "2026-01-14"}}
    )
    leak, bias = model.episodes(frame).nlargest(2, "alarm_rows")["variables"]
    assert set(leak.split(", ")) <= {"tank_level", "outlet_pressure"}
    assert bias == "outlet_temperature"


def test_an_episodes_cause_comes_from_all_of_its_rows_and_not_from_its_peak():
    frame = with_fault(NORMAL)
    frame.loc[5_500, "e"] += 300
    model = fit(frame)
    episode = largest(model, frame)
    assert episode["peak_time"] in frame["time"][5_500:5_503].tolist()
    causes = model.causes(frame).set_index("start_time").loc[episode["start_time"]]
    assert (episode["variables"], causes["variable"].iloc[0]) == ("c", "c")


def test_a_loop_that_follows_a_new_setpoint_is_healthy_and_one_that_does_not_is_not():
    setpoint = np.where(NORMAL.index >= 5_000, 64, np.take([50, 60, 70], NORMAL.index // 250 % 3))
    frame = NORMAL.assign(setpoint=setpoint, a=NORMAL["a"] + setpoint)
    model = fit(frame)
    assert alarm_share(model, frame, slice(5_000, None)) < 0.03
    assert alarm_share(model, with_fault(frame, "a", -4), slice(5_020, None)) > 0.9


def test_the_size_of_the_blocks_changes_no_score(monkeypatch):
    frame = NORMAL.copy()
    frame.loc[3_500:3_700, "a"] = np.nan
    frame.loc[4_000:4_200, "b"] += 12 * (-1) ** np.arange(201)
    frame.loc[5_000:, "c"] += 20
    model = fit(frame)
    whole = model.score(frame)
    assert {"swing", "drift"} <= set(whole["alarm_kind"])
    monkeypatch.setattr("eigenrank.methods.arrays._BLOCK_CELLS", 1)
    assert_frame_equal(model.score(frame), whole, rtol=1e-9)


@pytest.mark.parametrize("first", range(100, 108))
def test_eight_rounded_readings_are_noticed_wherever_they_begin(first):
    values = np.full((200, 1), 0.37)
    values[first : first + 8] = 3.0
    (variances,) = Blur.of(values, 0, finest=np.ones(1), deviation=np.ones(1)).variances.values()
    assert np.flatnonzero(variances).tolist() == [first + 7]
