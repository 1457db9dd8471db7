"""Real servers, runners, workers and clusters."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import takewhile
from zoneinfo import ZoneInfo

import httpx
import psutil
import pytest
from playwright.sync_api import TimeoutError as BrowserTimeout
from prefect.client.schemas.actions import DeploymentScheduleCreate, WorkPoolCreate
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.schedules import CronSchedule
from prefect.runner import Runner
from prefect.states import Completed, Running, Scheduled
from prefect.workers.process import ProcessWorker

from eigenrank import SpecError
from eigenrank.deploy import find_spec
from eigenrank.flows.ranking import scheduled
from eigenrank.server.backlog import Backlog
from eigenrank.server.deployments import deploy
from eigenrank.tasks import load_spec

from helpers import ROOT, Project, command, eventually, free_port, quarters, suppliers, type_into

# In seconds. Each served run starts a Python of its own.
PATIENCE = 240
COUNTED = "SELECT * EXCLUDE (run_id, published_at) FROM ranking ORDER BY period, group_name, entity"


def published(project):
    return project.values("SELECT period FROM verdicts ORDER BY 1") if project.warehouse.exists() else []


@contextmanager
def started(project, port, **variables):
    """`serve` behind a dead proxy, once it is ready. Yields its process, and the lines so far."""
    environment = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")} | {
        "PREFECT_HOME": str(project.folder / "prefect"),
        "PREFECT_RUNNER_POLL_FREQUENCY": "1",
        "HTTP_PROXY": f"http://127.0.0.1:{free_port()}",
        **variables,
    }
    arguments = command("serve", project.spec, "--port", port)
    with subprocess.Popen(
        arguments, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as serve:
        try:
            yield serve, list(takewhile(lambda line: "Prefect UI" not in line, serve.stderr))
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(serve.pid, signal.SIGKILL)
            raise


def have_ended(processes):
    return not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in processes)


@contextmanager
def serving(project, port, **variables):
    """Yields its lines; Ctrl-C then goes to its whole group."""
    with started(project, port, **variables) as (serve, said):
        yield said
        children = psutil.Process(serve.pid).children(recursive=True)
        os.killpg(serve.pid, signal.SIGINT)
        said += serve.stderr.readlines()
    assert (serve.returncode, "Traceback" in "".join(said)) == (0, False), "".join(said)
    eventually(lambda: have_ended(children))


def runs_of(client, deployment):
    """Those that have begun, oldest first."""
    runs = client.read_flow_runs(flow_run_filter=FlowRunFilter(deployment_id={"any_": [deployment.id]}))
    return sorted((run for run in runs if run.start_time), key=lambda run: run.start_time)


@pytest.mark.slow
def test_serve_catches_up_backfills_from_the_ui_links_reports_and_stops_cleanly(project, page):
    year, port = datetime.now(ZoneInfo("Asia/Shanghai")).year, free_port()
    # The latest year's data is late, so its run waits.
    years = [str(year - back) for back in (3, 2)]
    project.create(quarters(*years), schedule="annual", timezone="Asia/Shanghai", report=True)
    url, password = f"http://127.0.0.1:{port}", {"PREFECT_SERVER_API_AUTH_STRING": "ops:secret"}
    api = httpx.Client(base_url=f"{url}/api", auth=("ops", "secret"), trust_env=False, timeout=PATIENCE)
    page.set_default_timeout(1_000 * PATIENCE)

    def states():
        runs = api.post("/flow_runs/filter").json()
        return sorted(run["state_name"] for run in runs if not run["auto_scheduled"])

    with serving(project, port, **password) as said:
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

        eventually(submit, PATIENCE)
        page.close()
        eventually(lambda: states() == ["Completed", "Running"], PATIENCE)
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
        assert f"Next due {year + 1}-01-01 00:00. [All results](/reports)" in scheduled["description"]
        (schedule,) = scheduled["schedules"]
        assert schedule["schedule"].items() >= {"cron": "0 0 1 1 *", "timezone": "Asia/Shanghai"}.items()
        api.patch(f"/deployments/{scheduled['id']}/schedules/{schedule['id']}", json={"active": False})
    with serving(project, port, **password) as said:
        assert "paused" in "".join(said)
        assert states() == ["Cancelled", "Completed"]


def test_serve_joins_a_server_catches_up_in_order_and_leaves_no_run_behind_when_killed(client, project):
    began = datetime.now(UTC)
    years = [str(began.year - back) for back in (4, 3, 2)]
    project.create(quarters(*years), name="killed", schedule="annual").evaluate("--period", years[0])
    with started(project, port := free_port()) as (serve, _):
        # It has started no server of its own.
        socket.create_server(("127.0.0.1", port)).close()
        second = subprocess.run(
            command("serve", project.spec), capture_output=True, text=True, timeout=PATIENCE
        )
        assert "Another eigenrank serve is serving killed" in second.stderr
        deployment = client.read_deployment_by_name("scheduled/killed")
        # The last year's data is late, so the third run waits.
        eventually(
            lambda: len(runs := runs_of(client, deployment)) == 3 and runs[2].name == "killed", 2 * PATIENCE
        )
        children = psutil.Process(serve.pid).children(recursive=True)
        serve.kill()
        assert children
        eventually(lambda: have_ended(children))
    first, second, third = runs_of(client, deployment)
    assert [first.name, second.name] == [f"killed {year}" for year in years[1:]]
    assert began < first.expected_start_time < first.end_time < second.start_time
    client.set_flow_run_state(third.id, Running(), force=True)
    client.update_deployment_schedule(deployment.id, deployment.schedules[0].id, active=False)
    with serving(project, port):
        assert client.read_flow_run(third.id).state.is_crashed()


def test_a_schedule_fires_by_itself(client, project):
    project.create(suppliers(), name="minutely", schedule="* * * * *")
    with serving(project, free_port()):
        deployment = client.read_deployment_by_name("scheduled/minutely")
        eventually(
            lambda: any(
                run.auto_scheduled and run.state.is_completed() for run in runs_of(client, deployment)
            ),
            2 * PATIENCE,
        )
    assert project.values("SELECT count(*) FROM ranking") == [40]


def test_runs_that_prefect_had_planned_take_their_turn_among_those_that_it_had_not(client, project):
    year = datetime.now(UTC).year
    years = [str(year - back) for back in (4, 3, 2, 1)]
    project.create(quarters(*years), name="late", schedule="annual").evaluate("--period", years[0])
    served = deploy(client, Runner(), project.spec, load_spec(project.spec))
    late = Scheduled(scheduled_time=datetime(year - 1, 1, 1, tzinfo=UTC))
    client.create_flow_run_from_deployment(served.deployment, state=late)
    backlog, due = Backlog(client, served), []
    waiting = FlowRunFilter(
        deployment_id={"any_": [served.deployment]}, state={"type": {"any_": ["SCHEDULED"]}}
    )
    for _ in range(4):
        backlog.advance(client)
        backlog.advance(client)
        runs = [run for run in client.read_flow_runs(flow_run_filter=waiting) if not run.auto_scheduled]
        due.append([int(run.parameters["due"][:4]) for run in runs])
        for run in runs:
            client.set_flow_run_state(run.id, Completed(), force=True)
    assert due == [[year - 2], [year - 1], [year], []]


@pytest.mark.parametrize("slug", [None, "mine"])
def test_a_restart_keeps_what_was_paused_and_added_in_the_ui(client, project, slug):
    project.create(quarters("2024Q1"), name=f"restarted {slug}", schedule="quarterly")
    # As release 0.2.0 made it.
    old = scheduled.to_deployment(f"restarted {slug}", cron="0 0 1 1,4,7,10 *", entrypoint_type="module_path")
    deployment = old.apply()

    def restart(schedule):
        deploy(client, Runner(), project.spec, load_spec(project.configure(schedule=schedule).spec))
        return {each.schedule.cron: each.active for each in client.read_deployment_schedules(deployment)}

    assert restart("quarterly") == {"0 0 1 1,4,7,10 *": True}
    client.update_deployment_schedule(
        deployment, client.read_deployment_schedules(deployment)[0].id, active=False
    )
    added = DeploymentScheduleCreate(
        schedule=CronSchedule(cron="0 9 1 6 *"), slug=slug, parameters={"frequency": "year"}
    )
    client.create_deployment_schedules(deployment, [added])
    theirs = {"0 9 1 6 *": True}
    assert (
        restart({"every": "quarterly", "delay": "45d"})
        == {"0 0 16 5 *": False, "0 0 15 2,8,11 *": False} | theirs
    )
    assert restart("annual") == {"0 0 1 1 *": False} | theirs
    assert "annual (UTC), paused" in client.read_deployment(deployment).description
    assert restart(None) == theirs
    assert client.read_deployment_schedules(deployment)[0].parameters == {"frequency": "year"}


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


def prefect(*arguments, folder, **variables):
    program = [sys.executable, "-m", "prefect", "--no-prompt", *arguments]
    subprocess.run(program, cwd=folder, env=os.environ | variables, check=True)


@pytest.fixture
def work(client, tmp_path_factory):
    """Has a worker in a folder of its own run the backfill deployment, and gives the run's final state."""
    # Made through the API: Prefect's own command would fetch the template from GitHub.
    template = ProcessWorker.get_default_base_job_template()
    client.create_work_pool(WorkPoolCreate(name="eigenrank", type="process", base_job_template=template))

    def backfill(first, last):
        deployment = client.read_deployment_by_name("backfill/backfill")
        range_ = {"first_period": first, "last_period": last}
        run = client.create_flow_run_from_deployment(deployment.id, parameters=range_)
        options = ("--pool", "eigenrank", "--type", "process", "--run-once")
        prefect("worker", "start", *options, folder=tmp_path_factory.mktemp("worker"))
        return client.read_flow_run(run.id).state

    yield backfill
    for name in ("scheduled/annual", "scheduled/quarterly", "backfill/backfill", "evaluate/evaluate"):
        client.delete_deployment(client.read_deployment_by_name(name).id)
    client.delete_work_pool("eigenrank")


def test_a_worker_elsewhere_pulls_the_spec_from_git_and_keeps_the_warehouse(work, tmp_path, monkeypatch):
    repository, lasting = tmp_path / "repository", Project(tmp_path / "lasting")
    (repository / "specs").mkdir(parents=True)
    project = Project(repository / "specs").create(quarters("2023", "2024"))
    pull = f"pull: [prefect.deployments.steps.git_clone: {{repository: '{repository.as_uri()}'}}]"
    (repository / "prefect.yaml").write_text((ROOT / "prefect.yaml").read_text().replace("pull: []", pull))

    def commit(**settings):
        project.configure(**settings)
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for step in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Edit the spec"]):
            subprocess.run(["git", *step], cwd=repository, check=True)

    commit()
    monkeypatch.chdir(repository)
    monkeypatch.setenv("EIGENRANK_SPEC", "specs/spec.yaml")
    with pytest.raises(SpecError, match="thrown away"):
        find_spec()
    commit(warehouse=str(lasting.warehouse))
    prefect("deploy", "--all", folder=repository)
    # Only what is committed can reach the worker.
    project.spec.unlink()
    assert work("2023", "2023").is_completed()
    commit(outliers="winsorize")
    assert work("2024", "2024").is_completed()
    assert published(lasting) == ["2023", "2024"]
    commit(warehouse="../../warehouse.duckdb")
    assert "thrown away" in work("2024", "2024").message


def test_prefect_yaml_deploys_as_committed_and_a_process_worker_runs_it(client, work, tmp_path):
    shutil.copy(ROOT / "prefect.yaml", tmp_path)
    prefect("deploy", "--all", folder=tmp_path)
    for name in ("annual", "quarterly"):
        assert client.read_deployment_by_name(f"scheduled/{name}").schedules
    assert work("2009", "2010").is_completed()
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
