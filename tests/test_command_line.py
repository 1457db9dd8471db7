import os
import subprocess
import sys

from helpers import Project, command, suppliers


def test_the_demo_is_a_flow_run_on_a_server_of_its_own(tmp_path):
    environment = os.environ | {"PREFECT_HOME": str(tmp_path / "prefect")}
    done = subprocess.run(command("demo", tmp_path), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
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
