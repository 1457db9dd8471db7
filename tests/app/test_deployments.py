"""Real servers, runners, workers and clusters."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import takewhile
from zoneinfo import ZoneInfo

import httpx
import psutil
import pytest
from playwright.sync_api import TimeoutError as BrowserTimeout
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.workers.process import ProcessWorker

from helpers import ROOT, Project, command, eventually, free_port, quarters, type_into

COUNTED = "SELECT * EXCLUDE (run_id, published_at) FROM ranking ORDER BY period, group_name, entity"


def published(project):
    return project.values("SELECT period FROM verdicts ORDER BY 1") if project.warehouse.exists() else []


@contextmanager
def serving(project, port):
    """Behind a password and a dead proxy. Yields its lines; Ctrl-C then goes to its whole group."""
    environment = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")} | {
        "PREFECT_HOME": str(project.folder / "prefect"),
        "PREFECT_RUNNER_POLL_FREQUENCY": "1",
        "PREFECT_SERVER_API_AUTH_STRING": "ops:secret",
        "HTTP_PROXY": f"http://127.0.0.1:{free_port()}",
    }
    arguments = command("serve", project.spec, "--port", port)
    with subprocess.Popen(
        arguments, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as serve:
        try:
            said = list(takewhile(lambda line: "Prefect UI" not in line, serve.stderr))
            yield said
            children = psutil.Process(serve.pid).children(recursive=True)
        finally:
            os.killpg(serve.pid, signal.SIGINT)
        said += serve.stderr.readlines()
    assert (serve.returncode, "Traceback" in "".join(said), bool(children)) == (0, False, True)
    eventually(
        lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in children), 10
    )


@pytest.mark.slow
def test_serve_catches_up_backfills_from_the_ui_links_reports_and_stops_cleanly(project, page):
    year, port = datetime.now(ZoneInfo("Asia/Shanghai")).year, free_port()
    # The latest year's data is late, so its run waits.
    years = [str(year - back) for back in (3, 2)]
    project.create(quarters(*years), schedule="annual", timezone="Asia/Shanghai", report=True)
    url = f"http://127.0.0.1:{port}"
    api = httpx.Client(base_url=f"{url}/api", auth=("ops", "secret"), trust_env=False)

    def states():
        return sorted(run["state_name"] for run in api.post("/flow_runs/filter").json())

    with serving(project, port) as said:
        assert f"next due {year + 1}-01-01 00:00" in "".join(said)
        backfill = api.get("/deployments/name/backfill/suppliers").json()
        page.goto(f"{url}/v2/deployments/deployment/{backfill['id']}/run")
        type_into(page.locator("input[type=password]"), "ops:secret")
        page.keyboard.press("Enter")

        def submit():
            """Whether the form was sent. On a busy machine the page may not be ready for it."""
            type_into(page.get_by_label("first_period"), years[0])
            type_into(page.get_by_label("last_period"), years[1])
            with suppress(BrowserTimeout):
                with page.expect_request("**/create_flow_run", timeout=5_000) as sent:
                    page.get_by_role("button", name="Submit").click()
                return sent.value.response().ok

        eventually(submit)
        eventually(lambda: states() == ["Completed", "Running"], 120)
        assert published(project) == years
        assert f"suppliers {years[0]} to {years[1]}" in [
            run["name"] for run in api.post("/flow_runs/filter").json()
        ]
        link = re.search(r"\((/reports\S+)\)", api.get("/artifacts/suppliers-summary/latest").json()["data"])[
            1
        ]
        assert f"<h1>Ranking of suppliers, {years[0]}" in api.get(url + link).text
        assert api.get(url + link, auth=("ops", "guess")).status_code == 401
        assert (
            "access-control-allow-origin"
            not in api.get("/health", headers={"Origin": "http://a.test"}).headers
        )
        scheduled = api.get("/deployments/name/scheduled/suppliers").json()
        (schedule,) = scheduled["schedules"]
        assert schedule["schedule"].items() >= {"cron": "0 0 1 1 *", "timezone": "Asia/Shanghai"}.items()
        api.patch(f"/deployments/{scheduled['id']}/schedules/{schedule['id']}", json={"active": False})
    with serving(project, port) as said:
        assert "paused" in "".join(said)
        assert states() == ["Cancelled", "Completed"]


def test_redirected_output_is_utf_8_whatever_the_code_page(project):
    done = subprocess.run(
        command("runs", project.folder / "在.yaml"),
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert "在.yaml" in done.stderr.decode()


def test_serve_refuses_another_address_without_authentication(project):
    output = project.create(quarters("2024")).run("serve", "--host", "0.0.0.0", succeeds=False)
    assert "PREFECT_SERVER_API_AUTH_STRING" in output


@pytest.mark.slow
def test_prefect_yaml_deploys_as_committed_and_a_process_worker_runs_it(client, tmp_path):
    shutil.copy(ROOT / "prefect.yaml", tmp_path)
    # Made through the API: Prefect's own command would fetch the template from GitHub.
    client.create_work_pool(
        WorkPoolCreate(
            name="eigenrank", type="process", base_job_template=ProcessWorker.get_default_base_job_template()
        )
    )
    prefect = [sys.executable, "-m", "prefect", "--no-prompt"]
    subprocess.run([*prefect, "deploy", "--all"], cwd=tmp_path, check=True)
    for name in ("annual", "quarterly"):
        assert client.read_deployment_by_name(f"scheduled/{name}").schedules
    backfill = client.read_deployment_by_name("backfill/backfill")
    run = client.create_flow_run_from_deployment(
        backfill.id, parameters={"first_period": "2009", "last_period": "2010"}
    )
    subprocess.run(
        [*prefect, "worker", "start", "--pool", "eigenrank", "--type", "process", "--run-once"], check=True
    )
    assert client.read_flow_run(run.id).state.is_completed()
    assert published(Project(tmp_path / "eigenrank-demo")) == ["2009", "2010"]


@pytest.fixture(scope="module")
def scheduler():
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster


@pytest.mark.parametrize(
    ("fanned", "options"), [("evaluate_period", []), ("compare_group", ["--period", "2024Q3"])]
)
@pytest.mark.slow
def test_dask_gives_the_serial_results_for_periods_and_for_groups(
    client, project, scheduler, fanned, options
):
    frame = quarters("2024Q1", "2024Q2", "2024Q3").assign(region=["north", "south"] * 60)
    frame.loc[[45, 85], "a"], frame.loc[0, "supplier"] = None, "S02"
    good = bool(options)
    project.create(frame, group="region", missing="previous", baseline="pooled").evaluate(
        *options, succeeds=good
    )
    serial = project.query(COUNTED)
    project.warehouse.unlink()
    project.configure(dask=scheduler.scheduler_address).run("evaluate", *options, succeeds=good)
    assert project.query(COUNTED).equals(serial)
    assert any(fanned in name for name in scheduler.scheduler.task_prefixes)


@pytest.mark.slow
def test_a_local_cluster_is_started_for_the_run(project):
    project.create(quarters("2024Q1", "2024Q2")).evaluate()
    serial = project.query(COUNTED)
    assert "Dask" in project.configure(dask={"workers": 1}).evaluate()
    assert project.query(COUNTED).equals(serial)
