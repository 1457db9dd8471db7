"""Real servers, runners, workers and clusters."""

import os
import shutil
import signal
import subprocess
import sys
from datetime import UTC, datetime

import httpx
import psutil
import pytest
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.workers.process import ProcessWorker

from helpers import ROOT, Project, command, eventually, free_port, quarters

COUNTED = "SELECT * EXCLUDE (run_id, published_at) FROM ranking ORDER BY period, group_name, entity"


def published(project):
    return project.values("SELECT period FROM verdicts ORDER BY 1") if project.warehouse.exists() else []


def test_serve_catches_up_backfills_from_the_ui_and_leaves_no_process_behind(project, page):
    years, port = [str(datetime.now(UTC).year - back) for back in (3, 2, 1)], free_port()
    project.create(quarters(*years), schedule="annual", timezone="Asia/Shanghai")
    url = f"http://127.0.0.1:{port}"
    environment = os.environ | {
        "PREFECT_HOME": str(project.folder / "prefect"),
        "PREFECT_RUNNER_POLL_FREQUENCY": "1",
    }
    with subprocess.Popen(
        command("serve", project.spec, "--port", port), env=environment, stderr=subprocess.PIPE, text=True
    ) as serve:
        try:
            assert any(url in line for line in serve.stderr)
            eventually(lambda: published(project) == years[2:], 120)
            backfill = httpx.get(f"{url}/api/deployments/name/backfill/suppliers").json()
            page.goto(f"{url}/v2/deployments/deployment/{backfill['id']}/run")
            page.get_by_text("The first period of the range").wait_for()
            page.get_by_label("first_period").fill(years[0])
            page.get_by_label("last_period").fill(years[1])
            page.get_by_role("button", name="Submit").click()
            eventually(lambda: published(project) == years, 120)
            foreign = httpx.get(f"{url}/api/health", headers={"Origin": "http://elsewhere.test"})
            assert "access-control-allow-origin" not in foreign.headers
            (schedule,) = httpx.get(f"{url}/api/deployments/name/scheduled/suppliers").json()["schedules"]
            assert schedule["schedule"].items() >= {"cron": "0 0 1 1 *", "timezone": "Asia/Shanghai"}.items()
            children = psutil.Process(serve.pid).children(recursive=True)
        finally:
            serve.send_signal(signal.SIGINT)
        said = serve.stderr.read()
    assert "Traceback" not in said
    assert f"suppliers: published {years[2]}." in said
    assert serve.returncode == 0
    assert children
    eventually(
        lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in children), 10
    )


def test_serve_refuses_another_address_without_authentication(project):
    output = project.create(quarters("2024")).run("serve", "--host", "0.0.0.0", succeeds=False)
    assert "PREFECT_SERVER_API_AUTH_STRING" in output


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


def test_a_local_cluster_is_started_for_the_run(project):
    project.create(quarters("2024Q1", "2024Q2")).evaluate()
    serial = project.query(COUNTED)
    assert "Dask" in project.configure(dask={"workers": 1}).evaluate()
    assert project.query(COUNTED).equals(serial)
