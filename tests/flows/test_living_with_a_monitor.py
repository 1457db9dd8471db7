"""A monitor after its training: outages, standing alarms, and what the engineer says of an episode."""

import re
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import eigenrank
from eigenrank.schemas.runs import utc_now

import plants
from helpers import plant, reference

DAY = 1_440
TRAINING = {"from": "2026-01-01", "to": "2026-01-01"}


def create(project, frame, **settings):
    project.load(frame)
    source = {"database": "erp.duckdb", "table": "kpis"}
    project.settings = {"name": "tank", "kind": "monitor", "source": source, "time": "time"}
    return project.configure(**{"train": TRAINING, "report": False, **settings})


def monitor(project, frame=None, succeeds=True):
    if frame is not None:
        project.load(frame)
    return project.run("monitor", "--direct", succeeds=succeeds)


def acknowledge(project, start, *options, succeeds=True):
    return project.run("acknowledge", "--direct", "--alarm", start, *options, succeeds=succeeds)


def report(project):
    return (project.folder / "reports" / "tank" / "report.html").read_text("utf-8")


def shifted(days=4):
    """From noon on the second day, c reads 20 higher."""
    frame = plant(days * DAY)
    frame.loc[DAY + 720 :, "c"] += 20
    return frame


def fit(frame, **settings):
    return eigenrank.fit_monitor(frame, {"time": "time", **settings})


def test_rows_without_readings_are_no_all_clear(project):
    frame, path = plant(2 * DAY), project.folder / "tank.csv"
    frame = frame[["time", *"abcde"]]
    create(project, frame, source="tank.csv", report=True)
    frame[:2_000].to_csv(path, index=False)
    monitor(project)
    assert "No alarm at" in report(project)
    frame.loc[2_000:2_479, list("abcde")] = np.nan
    frame[:2_480].to_csv(path, index=False)
    assert "Not watching: the rows since 2026-01-02 09:20" in monitor(project)
    assert "<strong>Not watching" in report(project)
    frame.to_csv(path, index=False)
    assert "Not watching" not in monitor(project)
    assert "<strong>Not watching" not in report(project)


@pytest.mark.slow
def test_a_source_that_has_stopped_or_failed_is_not_being_watched(project, monkeypatch):
    monitor(create(project, plant(2_000), report=True))
    monkeypatch.setattr("eigenrank.warehouse.monitor_states.utc_now", lambda: utc_now() + timedelta(hours=2))
    assert "Not watching: no row has been scored since that of 2026-01-02 09:19" in monitor(project)
    assert "<strong>Not watching: no row" in report(project)
    monitor(project, plant(2_100).drop(columns="time"), succeeds=False)
    assert "<strong>Not watching: the last run failed" in report(project)


@pytest.mark.slow
@pytest.mark.pages
def test_a_page_that_nothing_renews_stops_saying_that_all_is_well(project, page):
    monitor(create(project, shifted(2), report=True))
    address = (project.folder / "reports" / "tank" / "report.html").as_uri()
    page.goto(address)
    assert "Not watching" not in page.locator(".verdict").first.inner_text()
    page.add_init_script("const now = Date.now(); Date.now = () => now + 7_200_000;")
    page.goto(address)
    assert page.locator(".verdict").first.inner_text().startswith("Not watching")


@pytest.mark.slow
def test_a_unit_that_cannot_be_trained_comes_first_in_the_report(project):
    frame = pd.concat([plant(2_000).assign(pump="P1"), plant(2_000)[DAY:].assign(pump="P2")])
    monitor(create(project, frame, per="pump", report=True), succeeds=False)
    assert report(project).index("P2: Not watching") < report(project).index("<article")


@pytest.mark.slow
def test_a_standing_drift_hides_no_new_alarm_and_any_split_gives_the_same_episodes(project):
    frame = shifted(3)
    frame.loc[3_500:3_519, "a"] += 25
    monitor(create(project, frame))
    sql = "FROM alarms WHERE alarm_rows > 15 ORDER BY start_time"
    whole = project.query(sql)
    standing, new = whole.iloc[0], whole[whole["start_time"] == frame["time"][3_500]].iloc[0]
    assert (standing["variables"], standing["alarm_kind"], standing["end_time"]) == (
        "c",
        "drift",
        frame["time"].max(),
    )
    assert new["variables"].split(", ")[0] == "a"
    project.warehouse.unlink()
    said = [monitor(project, frame[:rows]) for rows in (2_170, 3_400, 3_505, len(frame))]
    assert "2026-01-03 10:20" in said[2]
    assert_frame_equal(project.query(sql), whole)


@pytest.mark.parametrize("rows", [range(700, 900), range(1_100, DAY)])
def test_a_lasting_level_in_the_training_is_normal(rows):
    frame = plant(2 * DAY)
    frame.loc[[*rows, *range(DAY, 2 * DAY)], "c"] += 20
    model = fit(frame, train=TRAINING)
    assert model.score(frame)["alarm"][DAY + 20 :].mean() < 0.03
    frame.loc[2_000:2_019, "a"] += 25
    assert model.score(frame)["alarm"][2_000:2_020].all()


@pytest.mark.slow
def test_an_episode_that_is_normal_is_learnt_until_that_is_undone(project):
    frame, start = shifted(), "2026-01-02 12:00"
    frame.loc[3_500:3_519, "a"] += 25
    monitor(create(project, frame[: 2 * DAY], report=True))
    assert "Too noisy" in report(project)
    said = acknowledge(project, start, "--as", "normal", "--reason", "new <pump>")
    assert "part of the training" in said
    assert not re.search("unsteady_training|fault_in_training|uneven_sampling", said)
    assert "normal: new &lt;pump&gt;" in report(project)
    assert "Quiet enough" in monitor(project, frame[: 3 * DAY])
    alarms = project.query("SELECT alarm FROM monitoring ORDER BY time")["alarm"]
    assert alarms[2 * DAY : 3_500].mean() < 0.03
    assert alarms[3_500:3_520].all()
    assert project.values("SELECT acknowledged || reason FROM alarms WHERE reason IS NOT NULL") == [
        "normalnew <pump>"
    ]
    acknowledge(project, start, "--undo")
    monitor(project, frame)
    assert project.query("SELECT alarm FROM monitoring ORDER BY time")["alarm"][3 * DAY :].mean() > 0.95
    assert project.values(
        "SELECT verdict FROM acknowledgements WHERE NOT holds ORDER BY acknowledged_at"
    ) == ["normal", "undone"]


@pytest.mark.slow
def test_what_was_learnt_outlasts_the_rows_and_nothing_is_learnt_without_them(project):
    frame = shifted()
    monitor(create(project, frame[: 2 * DAY]))
    project.load(frame[100 : 2 * DAY])
    assert "no longer has the training rows" in acknowledge(
        project, "2026-01-02 12:00", "--as", "normal", succeeds=False
    )
    assert project.values("SELECT count(*) FROM acknowledgements") == [0]
    project.load(frame[: 2 * DAY])
    acknowledge(project, "2026-01-02 12:00", "--as", "normal")
    monitor(project, pd.concat([frame[:DAY], frame[2 * DAY - 200 :]]))
    assert project.values("SELECT count(*) FROM monitoring") == [len(frame)]
    assert project.values("SELECT avg(alarm::INT) FROM monitoring WHERE time >= '2026-01-03'")[0] < 0.03


@pytest.mark.costly_cases
@pytest.mark.parametrize(("verdict", "stays_in_alarm"), [("fault", True), ("known", False)])
def test_a_fault_is_kept_out_of_any_training(project, verdict, stays_in_alarm):
    frame = shifted(2)
    monitor(create(project, frame))
    acknowledge(project, "2026-01-02 12:00", "--as", verdict)
    project.configure(train={"from": "2026-01-01", "to": "2026-01-02"})
    project.run("monitor", "--direct", "--from", "2026-01-02 12:00")
    share = project.values("SELECT avg(alarm::INT) FROM monitoring WHERE time >= '2026-01-02 12:30'")[0]
    assert (share > 0.9) == stays_in_alarm


@pytest.mark.slow
def test_a_known_alarm_is_silenced_for_its_time_and_hides_no_other_variable(project):
    frame = plant(2 * DAY)
    for row, name in [(1_600, "c"), (1_800, "c"), (1_900, "a"), (2_700, "c")]:
        frame.loc[row : row + 9, name] += 30
    monitor(create(project, frame[:1_700]))
    assert "until 2026-01-02 10:19" in acknowledge(
        project, "2026-01-02 02:40", "--as", "known", "--for", "6h"
    )
    said = monitor(project, frame)
    assert [f"2026-01-02 {time}" in said for time in ("06:00", "07:40", "21:00")] == [False, True, True]
    assert project.values("SELECT acknowledged FROM alarms WHERE start_time = '2026-01-02 06:00'") == [
        "known"
    ]


@pytest.mark.slow
def test_a_time_at_which_no_episode_starts_gets_the_nearest(project):
    monitor(create(project, shifted(2)))
    assert "2026-01-02 12:00" in acknowledge(project, "2026-01-02 12:05", "--as", "fault", succeeds=False)


def test_a_value_far_beyond_the_training_alarms_in_its_own_row_on_its_own_tag():
    readings = pd.read_csv(reference("wastewater/readings.csv"))
    model = eigenrank.fit_monitor(readings, {"time": readings.columns[0], "train": {"to": "1990-12-31"}})
    episodes = model.episodes(readings).set_index("start_time")["variables"]
    assert [episodes[day] for day in ("1991-05-24", "1991-07-08")] == ["SS-E", "ZN-E"]


@pytest.mark.slow
@pytest.mark.parametrize(("last_day", "events", "weekly"), [("2016-02-24", 70, 24), ("2016-03-27", 44, 7)])
def test_most_of_a_waterworks_events_start_an_episode_and_false_ones_stay_few(last_day, events, weekly):
    found = plants.gecco(reference("gecco"), last_day)
    assert (found["events"], found["found"]) == (events, events)
    assert found["started"] >= 0.9 * events
    assert found["weekly"] <= weekly


@pytest.mark.slow
def test_an_episode_is_acknowledged_and_taken_back_in_python(project):
    monitor(create(project, shifted(2)))
    start = pd.Timestamp("2026-01-02 12:00")
    said = eigenrank.acknowledge(project.spec, start, "known", silence="2h", reason="ordered")
    assert str(said).endswith(
        "is known. No alarm in those variables alone is announced until 2026-01-03 01:59:00."
    )
    assert project.values("SELECT reason FROM acknowledgements WHERE holds") == ["ordered"]
    with pytest.raises(eigenrank.SpecError, match='"fine" is not a verdict'):
        eigenrank.acknowledge(project.spec, start, "fine")
    eigenrank.acknowledge(project.spec, start, "undone")
    assert project.values("SELECT reason FROM acknowledgements WHERE holds") == []


def test_an_episode_of_a_unit_that_has_left_the_source_is_refused_and_not_just_said_to_be_stored(project):
    frame = pd.concat([shifted(2).assign(pump="P1"), plant(2 * DAY).assign(pump="P2")])
    monitor(create(project, frame, per="pump"))
    project.load(frame[frame["pump"] == "P2"])
    said = acknowledge(project, "2026-01-02 12:00", "--as", "fault", "--unit", "P1", succeeds=False)
    assert "has no rows of P1" in said


def test_a_variable_that_the_spec_names_is_watched_even_if_it_only_rises():
    frame = plant(DAY).assign(well=np.linspace(100, 100.17, DAY))
    assert "well" not in fit(frame).variables
    assert "well" in fit(frame, variables=[*"abcde", "well"]).variables


def test_a_bound_in_engineering_units_alarms_where_the_model_sees_nothing():
    frame = plant(DAY)
    highest = frame["a"].nlargest(2)
    model = fit(frame, bounds={"a": {"max": float(highest.mean())}})
    assert model.score(frame).query("alarm_kind == 'bound'").index.tolist() == [highest.index[0]]
    with pytest.raises(eigenrank.InputError, match='"A1" is under bounds'):
        fit(frame, bounds={"A1": {"max": 1}})


def test_an_input_helps_to_predict_and_never_alarms():
    frame = plant(2 * DAY).assign(weather=np.random.default_rng(5).normal(0, 5, 2 * DAY))
    frame.loc[2_000:2_099, "weather"] += 18
    frame["a"] += frame["weather"]
    frame.loc[2_500:2_539, "a"] += 6
    model = fit(frame, train=TRAINING, inputs=["weather"])
    alarms = model.score(frame)["alarm"]
    assert (alarms[2_000:2_100].mean() < 0.1, alarms[2_500:2_540].mean() > 0.8) == (True, True)
    assert "weather" not in ", ".join(model.episodes(frame)["variables"])


def test_labels_judge_events_over_the_whole_history(project):
    frame = plant(2 * DAY).assign(fault=0)
    frame.loc[[*range(100, 110), *range(1_600, 1_610), *range(1_800, 1_810)], "fault"] = 1
    frame.loc[1_600:1_609, "c"] += 30
    monitor(create(project, frame[:2_000], labels="fault"))
    assert "It found 1 of 2 labelled events" in monitor(project, frame)
    tail = (
        "SELECT count(*) FROM monitoring WHERE alarm AND NOT is_fault AND episode_start = '2026-01-02 02:40'"
    )
    others = (
        "SELECT count(*) FROM monitoring WHERE alarm AND NOT in_training AND episode_start <> "
        "'2026-01-02 02:40'"
    )
    assert project.values(tail) > [0]
    assert project.values("SELECT normal_alarms FROM monitor_record") == project.values(others)


def test_a_dead_sensors_date_stays_where_it_is(project):
    frame = plant(2 * DAY)
    frame.loc[1_500:, "b"] = np.nan
    create(project, frame)
    for rows in (1_700, 2 * DAY):
        assert "b has had no reading since 2026-01-02 01:00:00." in monitor(project, frame[:rows])
