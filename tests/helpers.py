"""Tables, projects and waits that many tests share."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from prefect.client.schemas.filters import FlowRunFilter
from scipy import signal

import eigenrank
from eigenrank.cli import main

ROOT = Path(__file__).parents[1]
STATES_SPEC = Path(str(files("eigenrank.demo") / "us_states.yaml"))
# How many cases the tests of awkward data and of the parsers try.
SEEDS = int(os.environ.get("EIGENRANK_TEST_SEEDS", "100"))
NO_REFITS = {"robustness": {"resamples": 0}}


def reference(name):
    path = ROOT.parent / "shared" / "reference" / name
    if not path.exists():
        pytest.skip(f"{name} is third-party data, which is not part of this repository")
    return path


def states():
    return pd.read_csv(STATES_SPEC.with_suffix(".csv"))


def suppliers(n=40, p=4, seed=0, noise=0.6):
    """Correlated indicators a, b, c, ... around 100, with nothing far from the rest."""
    rng = np.random.default_rng(seed)
    values = 100 + 10 * (rng.uniform(-1, 1, (n, 1)) + noise * rng.uniform(-1, 1, (n, p)))
    frame = pd.DataFrame(values, columns=list("abcdefghijklmnopqrstuvwxyz"[:p]))
    frame.insert(0, "supplier", [f"S{number:0{len(str(max(n - 1, 10)))}}" for number in range(n)])
    return frame


def plant(n, p=5, seed=0, noise=0.5):
    """Two autocorrelated states behind the sensors a, b, c, ..., once a minute from 1 January 2026."""
    rng = np.random.default_rng(seed)
    states = signal.lfilter([1], [1, -0.8], rng.normal(size=(n + 50, 2)), axis=0)[50:]
    values = states @ np.array([np.ones(p), np.linspace(-1, 1, p)]) + noise * np.random.default_rng(
        seed + 1
    ).normal(size=(n, p))
    frame = pd.DataFrame(values, columns=list("abcdefghijklmnopqrstuvwxyz"[:p]))
    return frame.assign(time=pd.date_range("2026-01-01", periods=n, freq="min"))


def quarters(*periods, n=40, p=4):
    frames = [suppliers(n, p, seed).assign(quarter=period) for seed, period in enumerate(periods)]
    return pd.concat(frames, ignore_index=True)


def spec_for(frame, **settings):
    """Every one-letter column is a positive indicator, unless `indicators` says otherwise."""
    indicators = {name: "positive" for name in frame.columns if len(name) == 1}
    period = {"period": "quarter"} if "quarter" in frame else {}
    indicators |= settings.pop("indicators", {})
    return {"entity": "supplier", **period, "indicators": indicators, **settings}


def evaluate(frame, **settings):
    return eigenrank.evaluate(frame, spec_for(frame, **settings))


def by_entity(result, column="score"):
    return result.ranking.set_index("entity")[column].sort_index()


def findings(result, code):
    return result.findings[result.findings["code"] == code]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.2)
    return outcome


def task_runs(client, flow_run_id):
    return client.read_task_runs(flow_run_filter=FlowRunFilter(id={"any_": [flow_run_id]}))


def task_states(client, flow_run_id):
    return {run.name: run.state_name for run in task_runs(client, flow_run_id)}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def command(*arguments):
    return [sys.executable, "-m", "eigenrank", *map(str, arguments)]


def holder(path, read_only):
    """Another process that has the database open, and prints the answer to each line of SQL it is sent."""
    script = (
        "import duckdb, sys\n"
        f"connection = duckdb.connect({str(path)!r}, read_only={read_only})\n"
        "print('open', flush=True)\n"
        "for sql in sys.stdin: print(connection.execute(sql).fetchall(), flush=True)"
    )
    process = subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    assert process.stdout.readline() == "open\n"
    return process


def ask(process, sql):
    print(sql, file=process.stdin, flush=True)
    return process.stdout.readline().strip()


class Project:
    """A folder with a source database, a spec and, once evaluated, a warehouse."""

    def __init__(self, folder):
        self.folder = folder
        self.spec = folder / "spec.yaml"
        self.source = folder / "erp.duckdb"
        self.warehouse = folder / "warehouse.duckdb"

    def create(self, frame, **settings):
        self.load(frame)
        self.settings = spec_for(frame, name="suppliers", source={"database": "erp.duckdb", "table": "kpis"})
        # It would add a third to each run, so the tests of it ask for it.
        return self.configure(**{"report": False} | settings)

    def load(self, frame):
        with duckdb.connect(self.source) as connection:
            connection.register("frame", frame)
            connection.execute("CREATE OR REPLACE TABLE kpis AS FROM frame")

    def configure(self, **settings):
        if "indicators" in settings:
            settings["indicators"] = self.settings["indicators"] | settings["indicators"]
        self.settings |= settings
        self.spec.write_text(json.dumps(self.settings, ensure_ascii=False), "utf-8")
        return self

    def run(self, name, *options, succeeds=True):
        """Everything that the command printed. An error that it does not handle is raised."""
        result = CliRunner().invoke(main, [name, str(self.spec), *map(str, options)], catch_exceptions=False)
        assert (result.exit_code == 0) == succeeds, result.output
        return result.output

    def init(self, source, *options):
        arguments = ["init", str(source), "--out", str(self.spec), *options]
        return CliRunner().invoke(main, arguments, catch_exceptions=False).output

    def evaluate(self, *options, succeeds=True):
        return self.run("evaluate", "--direct", *options, succeeds=succeeds)

    def query(self, sql):
        with duckdb.connect(self.warehouse, read_only=True) as connection:
            return connection.sql(sql).df()

    def values(self, sql):
        return self.query(sql).iloc[:, 0].tolist()


def recalculated(path):
    """The workbook, after LibreOffice has worked its formulas out."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice to work the formulas out")
    # Saving it through openpyxl drops the results that we stored with the formulas.
    openpyxl.load_workbook(path).save(path)
    profile, out = f"-env:UserInstallation={(path.parent / 'office').as_uri()}", path.parent / "out"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", out, path], check=True
    )
    return out / path.name


def open_report(page, project, *options):
    project.run("report", "--out", project.folder / "out", *options)
    page.goto((project.folder / "out" / "report.html").as_uri())
    page.wait_for_selector("article[data-drawn]")


def type_into(field, text):
    """Replace a field's text key by key, as a person does. `fill` would pass on a page that cancels keys."""
    field.press("ControlOrMeta+a")
    field.press_sequentially(text)
