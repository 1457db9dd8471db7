import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from helpers import Project, command, suppliers

# Runs in each Python process, the server's too. It notes every host that is asked for, and stops the attempt.
_WATCH_NETWORK = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0] if "get" in event else arguments[1][0]
        host = host.decode() if isinstance(host, bytes) else host
        with open(os.path.join(os.path.dirname(__file__), "hosts"), "a") as log:
            print(host, file=log)
        if host != "127.0.0.1":
            raise OSError("not loopback")

sys.addaudithook(watch)
"""


@pytest.mark.slow
def test_the_demo_is_a_flow_run_on_a_server_of_its_own_and_reaches_only_loopback(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(_WATCH_NETWORK)
    # Without the settings by which the tests themselves turn analytics off.
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    environment |= {
        "HOME": str(tmp_path),
        "PREFECT_HOME": str(tmp_path / "prefect"),
        "PYTHONPATH": str(tmp_path),
    }
    done = subprocess.run(command("demo", tmp_path), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert set((tmp_path / "hosts").read_text().split()) == {"127.0.0.1"}
    with closing(sqlite3.connect(tmp_path / "prefect" / "prefect.db")) as recorded:
        states = dict(recorded.execute("SELECT name, state_name FROM task_run"))
    assert set(states.values()) == {"Completed"}
    assert {"publish", "report", *(f"compare {year}" for year in range(2000, 2011))} <= set(states)
    project = Project(tmp_path)
    assert project.values("SELECT count(flow_run_id) FROM runs WHERE status = 'succeeded'") == [11]
    first, *_, last = project.values("SELECT entity FROM ranking WHERE is_latest ORDER BY rank")
    for phrase in (first, last, "Median income", "Verdict", "Findings", "warehouse.duckdb", "Data Docs"):
        assert phrase in done.stdout
    assert len(done.stdout.splitlines()) < 100


def test_help_imports_no_heavy_library():
    script = "import eigenrank.cli, sys; print({'pandas', 'duckdb', 'pandera', 'prefect'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_names_are_not_markup_or_control_codes_in_the_terminal(project):
    frame = suppliers(5).assign(supplier=["[bold]x[/bold]", "[/oops]", "a\x1b[2Jb", ":smile:", "plain"])
    output = project.create(frame).evaluate()
    assert all(name in output for name in ("[bold]x[/bold]", "[/oops]", ":smile:"))
    assert "\x1b" not in output
