"""Monitors in the warehouse."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from prefect.client.schemas.filters import ArtifactFilter

import eigenrank
from eigenrank.demo import write_demo
from eigenrank.flows import series

from helpers import Project, eventually, plant

ROWS, EPISODES = "FROM monitoring ORDER BY time", "FROM alarms ORDER BY start_time"
RETRAINED = {"retrain": {"window": "20h", "every": "5h"}}


def faulty():
    """Two days, once a minute, the first of them normal.

    From 16:00 on the second, c is biased for 100 minutes.
    """
    frame = plant(2_880)
    frame.loc[2_400:2_499, "c"] += 15
    frame.loc[[1_999, 2_000], "b"] = np.nan
    return frame


def create(project, frame, **settings):
    project.load(frame)
    project.settings = {
        "name": "tank",
        "kind": "monitor",
        "source": {"database": "erp.duckdb", "table": "kpis"},
        "time": "time",
    }
    return project.configure(
        **{"train": {"from": "2026-01-01", "to": "2026-01-01"}, "report": False, **settings}
    )


def monitor(project, *options, succeeds=True):
    return project.run("monitor", "--direct", *options, succeeds=succeeds)


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    "settings", [{}, {"alarm": "t2_or_spe", "model": "dipca"}, {"model": "kpca"}, RETRAINED]
)
def test_any_split_into_runs_and_any_backfill_gives_the_rows_of_one_run(project, settings):
    monitor(create(project, faulty(), **settings))
    expected = project.query(ROWS), project.query(EPISODES)
    project.warehouse.unlink()
    for rows in (1_740, 2_000, 2_450, 2_880):
        project.load(faulty()[:rows])
        monitor(project)
    assert project.values("SELECT count(*) FROM run_history.monitor_rows") == [2_880]
    project.run("backfill", "--from", "2026-01-02 16:30", "--to", "2026-01-02 17:00", "--direct")
    for _ in ("as published", "once pruned"):
        assert_frame_equal(project.query(ROWS), expected[0], rtol=1e-9)
        assert_frame_equal(project.query(EPISODES), expected[1], rtol=1e-9)
        project.run("prune")
    assert project.values("SELECT count(*) FROM runs") == [1]
    with duckdb.connect(project.folder / "warehouse_bi.duckdb", read_only=True) as dashboard:
        assert_frame_equal(dashboard.sql(ROWS).df(), project.query(ROWS))


@pytest.mark.slow
def test_the_view_has_the_python_apis_rows_whatever_the_chunks_or_the_source(project, monkeypatch):
    frame = faulty().sample(frac=1, random_state=0)
    create(project, frame)
    expected = eigenrank.fit_monitor(frame, project.spec).score(faulty())
    monkeypatch.setattr("eigenrank.tasks.series.monitor.watcher._CHUNK_CELLS", 1)
    frame.assign(time=frame["time"].dt.strftime("%d/%m/%Y %H:%M")).to_csv(
        project.folder / "k.csv", sep=";", decimal=",", index=False
    )
    for source in (project.settings["source"], {"file": "k.csv", "date_order": "dmy"}):
        project.warehouse.unlink(missing_ok=True)
        monitor(project.configure(source=source))
        assert_frame_equal(project.query(ROWS)[list(expected)], expected, check_dtype=False, rtol=1e-9)


def test_an_episode_names_its_variable_and_becomes_one_event(client, project):
    create(project, faulty()[:2_450], false_alarm_rate=1e-5).run("monitor")
    project.load(faulty())
    project.run("monitor")
    (episode,) = project.query(EPISODES).to_dict("records")
    assert (episode["start_time"], episode["variables"]) == (pd.Timestamp("2026-01-02 16:00"), "c")
    assert 100 <= episode["alarm_rows"] <= 115

    def events():
        query = {"filter": {"event": {"name": ["eigenrank.alarm.started"]}}}
        return client._client.post("/events/filter", json=query).json()["events"]

    (event,) = eventually(events)
    assert (event["resource"]["prefect.resource.name"], event["payload"]["variables"]) == ("tank", "c")


@pytest.mark.slow
@pytest.mark.parametrize("change", ["late", "late and long ago", "corrected"])
def test_late_and_corrected_rows_are_scored_again_and_announce_only_what_is_new(project, monkeypatch, change):
    frame = faulty()
    frame.loc[2_110:2_130, "a"] += 15
    monitor(create(project, frame, false_alarm_rate=1e-5))
    expected = project.query(ROWS)
    project.warehouse.unlink()
    if change == "late and long ago":
        monkeypatch.setattr("eigenrank.tasks.series.monitor.progress._RECHECKED_CELLS", 500)
    project.load(faulty() if change == "corrected" else frame.drop(range(2_110, 2_140)))
    assert "1 new episode" in monitor(project)
    assert "No new rows" in monitor(project)
    project.load(frame)
    output = monitor(project)
    assert "Scored 770 rows: 1 new episode" in output
    assert "The row of 2026-01-02 11:10:00 came late or was corrected" in output
    assert_frame_equal(project.query(ROWS), expected, rtol=1e-9)


def test_a_slow_ramp_in_a_variable_that_drifts_raises_an_alarm_and_its_usual_drift_does_not(project):
    frame = plant(5_760)
    frame["z"] = np.random.default_rng(1).normal(size=len(frame)).cumsum()
    assert "z wanders" in monitor(create(project, frame, false_alarm_rate=1e-4))
    assert project.values("SELECT avg(alarm::INT) FROM monitoring")[0] < 0.005
    # Half of a usual change, each row.
    project.load(frame.assign(z=frame["z"] + 0.5 * np.maximum(frame.index - 1_440, 0)))
    monitor(project)
    episode = project.query("FROM alarms ORDER BY alarm_rows").iloc[-1]
    assert (episode["variables"], episode["alarm_rows"] > 2_000) == ("z", True)


@pytest.mark.slow
def test_a_changed_spec_or_training_set_starts_a_version_and_dropped_rows_do_not(project):
    frame = faulty()
    create(project, frame)
    monitor(project, "--to", "2026-01-02 00:59")
    monitor(project.configure(smoothing=0.3), "--to", "2026-01-02 01:59")
    frame.loc[5, "a"] += 1
    project.load(frame)
    monitor(project, "--to", "2026-01-02 02:59")
    project.load(frame[1_500:])
    monitor(project)
    assert project.values(
        "SELECT count(*) FROM monitoring GROUP BY model_version ORDER BY model_version"
    ) == [1_500, 60, 1_320]


@pytest.mark.slow
def test_retraining_follows_slow_change_and_does_not_learn_a_fault_within_a_window(project):
    frame = plant(7_200)
    frame["a"] += np.maximum(frame.index - 1_440, 0) / 500
    frame.loc[6_000:, "c"] += 15
    share = "SELECT avg(alarm::INT) FROM monitoring WHERE time BETWEEN '{}' AND '{}'"
    monitor(create(project, frame))
    assert project.values(share.format("2026-01-04", "2026-01-05"))[0] > 0.5
    project.warehouse.unlink()
    assert "Retraining was skipped" in monitor(project.configure(**RETRAINED))
    assert project.values(share.format("2026-01-04", "2026-01-05"))[0] < 0.06
    assert project.values(share.format("2026-01-05 04:05", "2026-01-05 23:00")) == [1]


def test_a_range_that_runs_backwards_is_refused(project):
    range_ = ("--from", "2026-01-02 16:00", "--to", "2026-01-02 08:00")
    assert "Swap" in monitor(create(project, faulty()), *range_, succeeds=False)


def test_sensors_that_die_stick_or_wake_are_named(project):
    frame = faulty().assign(z=np.where(np.arange(2_880) < 2_000, 4.0, 5.0))
    frame.loc[2_700:, "a"], frame.loc[1_600:1_700, "d"] = np.nan, 1.5
    monitor(create(project, frame))
    found = project.query("FROM findings").set_index("code")["indicator"]
    assert found[["dead_sensor", "stuck_sensor", "constant_variable_moved"]].tolist() == ["a", "d", "z"]


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    ("frame", "settings", "phrase"),
    [
        (faulty(), {"train": {"to": "2025-01-01"}}, "no rows in the training stretch"),
        (faulty(), {"train": {"to": "soon"}}, '"soon" is not a time'),
        (faulty(), {"variables": ["a", "bb"]}, 'Did you mean "b"'),
        (faulty(), {"retrain": {"window": "1d", "every": "5m"}}, "Make it 20 rows or more"),
        (faulty().assign(time=["noon", *faulty()["time"][1:].astype(str)]), {}, 'row 1: "noon"'),
    ],
)
def test_what_cannot_work_is_refused(project, frame, settings, phrase):
    assert phrase in monitor(create(project, frame, **settings), succeeds=False)


@pytest.mark.parametrize(
    ("kind", "name", "charts"), [("monitor", "simulated_plant", 9), ("factors", "us_economy", 3)]
)
def test_the_demos_reports_draw_in_a_browser(tmp_path, page, kind, name, charts):
    project = Project(tmp_path)
    project.spec = write_demo(tmp_path, kind)
    project.run(kind, "--direct")
    page.goto((tmp_path / "reports" / name / "report.html").as_uri())
    page.wait_for_selector("article[data-drawn]")
    assert page.locator("[data-chart]:has(.plot-container, tbody tr)").count() == charts
    assert page.errors == page.refused == []
    assert f"of kind {kind}" in project.evaluate(succeeds=False)


def test_correcting_a_training_row_takes_its_alarm_away(project):
    frame = faulty()
    monitor(create(project, frame.assign(a=frame["a"].mask(frame.index == 700, 1_048))))
    peak = "SELECT max(peak) FROM alarms WHERE in_training"
    assert project.values(peak)[0] > 10
    project.load(frame)
    monitor(project)
    assert project.values(peak)[0] < 3


@pytest.mark.slow
def test_retraining_recovers_from_a_shift_that_lasts_a_window_and_says_so(project):
    frame = plant(7_200)
    frame.loc[3_000:, "c"] += 15
    assert "took it as the new normal" in monitor(create(project, frame, **RETRAINED))
    alarms = project.query(ROWS)["alarm"]
    assert alarms[3_000:4_200].all()
    assert alarms[4_800:].mean() < 0.03


@pytest.mark.slow
@pytest.mark.parametrize("deleted", [range(2_400, 2_520), range(2_400, 2_880)])
def test_rows_deleted_from_the_source_lose_their_alarms(project, deleted):
    monitor(create(project, faulty(), false_alarm_rate=1e-5))
    project.load(faulty().drop(deleted))
    assert "deleted" in monitor(project)
    assert project.values("SELECT count(*) FROM monitoring") == [2_880 - len(deleted)]
    assert project.query(EPISODES).empty
    assert "No new rows" in monitor(project)


def test_a_source_that_keeps_only_its_training_and_its_latest_rows_loses_no_history(project):
    monitor(create(project, faulty()[:2_700]))
    project.load(faulty().drop(range(1_440, 2_600)))
    assert "Scored 180 rows" in monitor(project)
    assert project.values("SELECT count(*) FROM monitoring") == [2_880]


@pytest.mark.slow
def test_prune_keeps_recent_runs_of_a_monitor_and_counts_those_that_it_folds(project):
    create(project, faulty())
    for hour in ("06", "12", "23"):
        monitor(project, "--to", f"2026-01-02 {hour}:00")
    assert "Deleted 0 runs" in project.run("prune", "--keep-days", "1")
    assert project.values("SELECT count(*) FROM runs") == [3]
    assert "Would delete 2 runs" in project.run("prune", "--dry-run")
    assert "Deleted 2 runs" in project.run("prune")


def test_verify_refuses_a_monitor_before_it_starts_a_server(project, monkeypatch):
    monkeypatch.setattr(
        "eigenrank.server.reaching.prefect_server", lambda: pytest.fail("A server was started.")
    )
    assert "of kind monitor" in create(project, faulty()).run("verify", succeeds=False)


@pytest.mark.slow
def test_an_episode_is_announced_once_in_the_run_in_which_it_has_lasted_long_enough(project):
    create(project, faulty(), false_alarm_rate=1e-5, min_duration="30m")
    news = [monitor(project, "--to", f"2026-01-02 {time}") for time in ("16:20", "16:40", "17:00")]
    assert ["1 new episode" in each for each in news] == [False, True, False]


@pytest.mark.slow
@pytest.mark.parametrize("source", [{"database": "erp.duckdb", "table": "kpis"}, {"file": "k.csv"}])
def test_units_are_scored_apart_and_one_that_cannot_be_trained_stops_no_other(project, source):
    states = np.where(np.arange(2_880) % 300 < 100, "OFF", "ON")
    units = {"P1": plant(2_880, seed=3), "P'2": faulty(), "new": plant(2_880)[2_000:]}
    frame = pd.concat(rows.assign(pump=name, valve=states[rows.index]) for name, rows in units.items())
    frame.to_csv(project.folder / "k.csv", index=False)
    create(project, frame, per="pump", source=source, false_alarm_rate=1e-5)
    for last in ("2026-01-02 10:00", "2026-01-03"):
        assert "pump new has no rows in the training stretch" in monitor(
            project, "--to", last, succeeds=False
        )
    assert project.values("SELECT count(*) FROM monitoring GROUP BY unit") == [2_880, 2_880]
    assert project.query(EPISODES)[["unit", "variables"]].to_numpy().tolist() == [["P'2", "c"]]
    assert project.values("SELECT DISTINCT role FROM monitor_tags WHERE variable = 'valve'") == ["state"]
    project.configure(running={"pump": ["P1", "P'2"]})
    assert "Scored 0 rows" in monitor(project)


def open_report_of_many_episodes(project, page):
    frame = faulty().assign(time=lambda rows: rows["time"].dt.tz_localize("Asia/Shanghai"))
    frame.loc[2_700:, "a"] = np.nan
    monitor(create(project, frame, timezone="Asia/Shanghai", report=True, false_alarm_rate=0.1))
    page.goto((project.folder / "reports" / "tank" / "report.html").as_uri())
    page.wait_for_selector("article[data-drawn]")


def test_the_report_opens_with_a_dead_sensor_and_shows_every_episode_in_the_specs_zone(project, page):
    open_report_of_many_episodes(project, page)
    opening = page.locator(".conclusion").inner_text()
    assert "2026-01-02 23:59 (Asia/Shanghai)" in opening
    assert "a has had no reading since 2026-01-02 21:00" in opening
    rows = page.locator(".tall .episodes tbody tr")
    episode = rows.filter(has_text="2026-01-02 17:").filter(has_text="drift")
    episode.press("Enter")
    page.keyboard.press("Tab")
    assert not episode.evaluate("(row) => row === document.activeElement")
    page.wait_for_selector("[data-chart=traces] h3:first-child:text-is('c')")
    actual, expected = page.evaluate(
        "document.querySelector('[data-chart=traces] .canvas').data.map((t) => t.y)"
    )
    assert np.median(np.subtract(actual, expected)[np.subtract(actual, expected) > 5]) == pytest.approx(
        15, abs=1
    )
    assert [rows.count()] == project.values("SELECT count(*) FROM alarms WHERE NOT in_training")
    assert page.errors == []


@pytest.mark.chromium_only
def test_every_episode_is_printed(project, page):
    open_report_of_many_episodes(project, page)
    page.emulate_media(media="print")
    box = page.locator(".tall:has(.episodes)")
    assert box.evaluate("(box) => box.clientHeight === box.scrollHeight")
    shown = box.locator("tbody tr").filter(visible=True)
    assert [shown.count()] == project.values("SELECT count(*) FROM alarms WHERE NOT in_training")


def test_retraining_never_drops_a_sensor_that_is_out_for_a_while(project):
    frame = plant(4_600)
    frame.loc[2_000:3_599, "c"], frame.loc[3_600:, "c"] = np.nan, frame["c"][3_600:] + 15
    monitor(create(project, frame, **RETRAINED))
    assert project.query(ROWS)["alarm"][3_610:3_900].all()


def test_readings_that_come_too_seldom_to_be_scored_are_named(project):
    frame = faulty()
    assert "rows_without_lags" in monitor(
        create(project, frame[(frame.index < 1_500) | (frame.index % 6 == 0)])
    )


@pytest.mark.slow
def test_machines_that_share_their_times_are_not_averaged_and_init_tells_them_apart(project):
    frame = pd.concat(plant(1_500, seed=seed).assign(pump=name) for seed, name in enumerate("AB"))
    assert "Add per: pump" in monitor(create(project, frame), succeeds=False)
    frame.to_csv(project.folder / "k.csv", index=False)
    project.spec = project.folder / "drafted.yaml"
    assert "per: pump" in project.init(project.folder / "k.csv", "--kind", "monitor")
    assert "Scored 3,000 rows" in monitor(project)


def test_every_flow_run_says_what_it_scored_which_alarms_go_on_and_its_warnings(client, project):
    frame = faulty()
    frame.loc[2_300:, "a"] = np.nan
    create(project, frame, false_alarm_rate=1e-5)
    summaries = []
    stages = [(None, "2026-01-02 16:30")] * 2 + [("2026-01-02 15:00", None), (None, None)]
    for ends in stages:
        run_id = series.monitor(str(project.spec), *ends, return_state=True).state_details.flow_run_id
        found = client.read_artifacts(artifact_filter=ArtifactFilter(flow_run_id={"any_": [run_id]}))
        summaries += [each.data for each in found if each.key == "tank-summary"]
    assert "| new | 2026-01-02 16:00" in summaries[0]
    assert all(phrase in summaries[1] for phrase in ("No new rows", "| continuing |", "a has had no reading"))
    assert "| scored again |" in summaries[2]
    assert "tank: no new rows; no new alarm" in summaries[3]


@pytest.mark.slow
def test_an_episode_that_runs_on_under_a_model_with_more_sensors_is_still_reported(project):
    frame = faulty()
    frame.loc[2_400:2_449, "a"] += 200
    monitor(create(project, frame[:2_450], variables=["a", "b", "d", "e"]))
    project.load(frame)
    assert "Report:" in monitor(project.configure(variables=list("abcde"), report=True))
