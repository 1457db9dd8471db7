"""The warehouse among other processes."""

import os
import shutil
import signal
import subprocess
import sys

import duckdb
import pandas as pd
import pytest

from eigenrank.schemas.views import VIEWS, VIEWS_BY_KIND

from helpers import Project, ask, command, holder, plant, quarters

PERIODS = "SELECT count(DISTINCT period) FROM ranking"
COUNTS = "SELECT " + ", ".join(f"(SELECT count(*) FROM {view.name})" for view in VIEWS)


@pytest.fixture
def published(project, monkeypatch):
    """The first of three periods is published."""
    monkeypatch.setenv("EIGENRANK_WAIT_SECONDS", "0.5")
    project.create(quarters("2024Q1", "2024Q2", "2024Q3")).evaluate("--period", "2024Q1")
    project.bi = project.folder / "warehouse_bi.duckdb"
    return project


def answer(database, sql):
    with duckdb.connect(database, read_only=True) as connection:
        return connection.sql(sql).fetchall()[0]


@pytest.mark.slow
def test_a_reader_neither_blocks_a_run_nor_is_disturbed_by_it(published):
    with holder(published.warehouse, read_only=True) as reader:
        published.evaluate()
        assert ask(reader, PERIODS) == "[(1,)]"
    assert published.values(PERIODS) == [3]


@pytest.mark.costly_cases
@pytest.mark.parametrize("read_only", [True, False])
def test_a_held_connection_to_the_bi_database_sees_every_change(published, read_only):
    with holder(published.bi, read_only) as pooled:
        assert ask(pooled, PERIODS) == "[(1,)]"
        published.evaluate()
        assert ask(pooled, PERIODS) == "[(3,)]"
        published.run("withdraw", "--period", "2024Q2")
        published.run("prune")
        assert ask(pooled, PERIODS) == "[(2,)]"
        assert ask(pooled, COUNTS) == str([answer(published.warehouse, COUNTS)])


@pytest.mark.slow
def test_a_reader_that_never_pauses_sees_only_whole_runs(published):
    script = (
        "import duckdb, os, sys\n"
        "connection, seen = duckdb.connect(sys.argv[1], read_only=True), set()\n"
        "print(flush=True)\n"
        "while not os.path.exists(sys.argv[2]):\n"
        "    seen.add(connection.sql('SELECT count(*) FROM contributions').fetchall()[0][0])\n"
        "print(sorted(seen))"
    )
    stop = published.folder / "stop"
    with subprocess.Popen(
        [sys.executable, "-c", script, published.bi, stop], stdout=subprocess.PIPE, text=True
    ) as reader:
        try:
            reader.stdout.readline()
            for _ in range(8):
                published.evaluate()
        finally:
            stop.touch()
        assert reader.stdout.read() == "[160, 480]\n"


@pytest.mark.slow
def test_the_bi_database_follows_a_folder_that_is_copied(published, tmp_path_factory):
    copy = Project(shutil.copytree(published.folder, tmp_path_factory.mktemp("copy") / "it's [a] period=1"))
    copy.evaluate()
    assert answer(copy.folder / "warehouse_bi.duckdb", PERIODS) == (3,)
    assert answer(published.bi, PERIODS) == (1,)


def test_any_text_in_an_error_or_a_name_reaches_the_bi_database_whole(published):
    published.configure(name="NULL", indicators={'no "such",\r\ncolumn\\': "positive"}).evaluate(
        succeeds=False
    )
    sql = "SELECT list((evaluation, period, error, previous_period, state) ORDER BY finished_at) FROM runs"
    assert answer(published.bi, sql) == answer(published.warehouse, sql)


def test_the_bi_files_are_as_private_as_the_warehouse(published):
    published.warehouse.chmod(0o600)
    published.evaluate()
    assert published.warehouse.stat().st_mode & 0o777 == 0o600
    assert (published.folder / "warehouse_bi_files").stat().st_mode & 0o777 == 0o700


@pytest.mark.slow
def test_a_writer_is_waited_for_and_named_and_loses_nothing(published):
    with holder(published.warehouse, read_only=False) as writer:
        ask(writer, "CREATE TABLE notes AS SELECT 1")
        output = published.evaluate(succeeds=False)
        assert "held by another program" in output
        assert f"PID {writer.pid}" in output
        ask(writer, "INSERT INTO notes VALUES (2)")
        # Its changes are now only in the write-ahead log.
        writer.kill()
    published.evaluate()
    assert published.values("SELECT count(*) FROM notes") + published.values(PERIODS) == [2, 3]


def test_a_writer_in_the_same_process_loses_nothing_either(published):
    with duckdb.connect(published.warehouse) as notebook:
        assert "held by another program" in published.evaluate(succeeds=False)
        notebook.execute("CREATE TABLE notes AS SELECT 1")
    assert published.values("FROM notes") == [1]


@pytest.mark.slow
def test_two_runs_at_once_are_both_published(published):
    runs = [
        subprocess.Popen(
            command("evaluate", published.spec, "--direct", "--period", each), stdout=subprocess.DEVNULL
        )
        for each in ("2024Q2", "2024Q3")
    ]
    assert [run.wait() for run in runs] == [0, 0]
    assert answer(published.warehouse, PERIODS) == answer(published.bi, PERIODS) == (3,)


# Kills itself at the given count of calls that touch the database or the file system while publishing.
_KILLER = """
import os, sys
from eigenrank.flows.evaluation import evaluate_periods
from eigenrank.tasks import ingest, load_spec, publish

spec = load_spec(sys.argv[1])
runs = evaluate_periods(ingest(spec), spec)
print(flush=True)
for line in sys.stdin:
    if not (child := os.fork()):
        remaining = int(line)

        def count(frame, event, function):
            global remaining
            if event == "c_call" and function.__name__ in ("execute", "write", "replace", "rename", "unlink"):
                owner = getattr(function, "__self__", None)
                if not isinstance(owner, str) and (remaining := remaining - 1) == 0:
                    os.kill(os.getpid(), 9)

        sys.setprofile(count)
        publish(runs, spec)
        print(int(line) - remaining, end=" ", flush=True)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.slow
def test_a_kill_at_any_moment_of_publishing_shows_all_of_the_run_or_none(published, tmp_path_factory):
    pristine = shutil.copytree(published.folder, tmp_path_factory.mktemp("pristine") / "project")
    with subprocess.Popen(
        [sys.executable, "-c", _KILLER, published.spec],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as killer:
        killer.stdout.readline()
        before = answer(published.warehouse, COUNTS)
        calls = int(ask(killer, 10**6).split()[0])
        after, seen = answer(published.warehouse, COUNTS), set()
        for moment in sorted({*range(1, calls, 12), *range(calls - 5, calls + 1)}):
            shutil.rmtree(published.folder)
            shutil.copytree(pristine, published.folder)
            assert ask(killer, moment) == str(-signal.SIGKILL)
            seen.add((answer(published.warehouse, COUNTS), answer(published.bi, COUNTS)))
            if moment % 48 == 1 or moment > calls - 4:
                published.run("backfill", "--from", "2024Q1", "--to", "2024Q3", "--direct")
                assert answer(published.bi, COUNTS) == answer(published.warehouse, COUNTS)
    assert seen - {(after, before)} == {(before, before), (after, after)}


@pytest.mark.slow
def test_a_write_that_fails_leaves_everything_as_it_was(published):
    resource = pytest.importorskip("resource")
    before = published.warehouse.read_bytes()

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before), len(before)))

    done = subprocess.run(
        command("evaluate", published.spec, "--direct"),
        preexec_fn=fill_the_disk,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "is as it was" in done.stderr
    assert "Traceback" not in done.stderr
    assert published.warehouse.read_bytes() == before
    assert answer(published.bi, PERIODS) == (1,)
    assert not list(published.folder.glob("*draft*"))


@pytest.mark.parametrize("version", ["1.1.3", "1.4.1", "1.5.0"])
@pytest.mark.slow
def test_a_1_x_driver_reads_every_view(published, version):
    uv = os.environ.get("UV") or shutil.which("uv")
    if (
        not uv
        or subprocess.run([uv, "python", "find", "--no-project", "3.11"], capture_output=True).returncode
    ):
        pytest.skip("needs uv and Python 3.11, for which the old drivers were built")
    published.configure(dimensions={"cost": ["a", "b"]}, baseline="pooled").evaluate()
    script = (
        "import duckdb, sys\n"
        f"assert duckdb.__version__ == '{version}'\n"
        "for path in sys.argv[1:]:\n"
        "    connection = duckdb.connect(path, read_only=True)\n"
        f"    print(tuple(len(connection.sql('FROM ' + name).fetchall()) for name in "
        f"{[view.name for view in VIEWS]}))"
    )
    old_python = [
        uv,
        "run",
        "--quiet",
        "--isolated",
        "--no-project",
        "--python",
        "3.11",
        "--with",
        f"duckdb=={version}",
        "python",
    ]
    output = subprocess.check_output(
        [*old_python, "-c", script, published.warehouse, published.bi], text=True
    )
    assert output.splitlines() == [str(answer(published.warehouse, COUNTS))] * 2


def test_export_writes_this_evaluations_views_as_parquet(published):
    published.configure(name="other").evaluate()
    published.run("export", "--out", published.folder / "out")
    assert {file.name for file in (published.folder / "out").iterdir()} == {
        f"{view.name}.parquet" for view in VIEWS_BY_KIND["evaluation"]
    }
    ranking = pd.read_parquet(published.folder / "out" / "ranking.parquet").sort_values(["period", "rank"])
    assert ranking["score"].tolist() == published.values(
        "SELECT score FROM ranking WHERE evaluation = 'other' ORDER BY period, rank"
    )


@pytest.mark.slow
def test_a_backup_that_is_put_back_reaches_the_bi_copy_even_if_nothing_is_evaluated(published):
    backfill = ("backfill", "--from", "2024Q1", "--to", "2024Q1", "--direct")
    ranks, backup = "SELECT list(entity ORDER BY rank) FROM ranking", published.warehouse.read_bytes()
    before = answer(published.bi, ranks)
    published.load(quarters("2024Q2", "2024Q1"))
    published.run(*backfill)
    published.warehouse.write_bytes(backup)
    published.load(quarters("2024Q1"))
    assert "Unchanged" in published.run(*backfill)
    assert answer(published.bi, ranks) == before


def test_a_run_under_a_strict_umask_hides_nothing_from_other_readers(published):
    published.configure(report=True).warehouse.chmod(0o644)
    before = os.umask(0o077)
    try:
        published.run("backfill", "--from", "2024Q1", "--to", "2024Q3", "--direct")
    finally:
        os.umask(before)
    made = [
        *published.folder.glob("warehouse_bi_files/**/*"),
        *published.folder.glob("reports/**/*"),
        published.bi,
    ]
    assert {each.stat().st_mode & 0o777 for each in made} == {0o644, 0o755}


@pytest.mark.slow
@pytest.mark.parametrize("place", ["period=2024/warehouse.duckdb", "run_number=1/w.duckdb", "memory.duckdb"])
def test_the_bi_copy_works_whatever_the_warehouse_is_called(published, place):
    published.configure(warehouse=place).evaluate()
    warehouse = published.folder / place
    assert answer(warehouse.with_stem(f"{warehouse.stem}_bi"), PERIODS) == answer(warehouse, PERIODS) == (3,)


def test_a_warehouse_that_duckdb_could_not_query_is_refused(published):
    assert "Rename it" in published.configure(warehouse="run_history.duckdb").evaluate(succeeds=False)


@pytest.mark.slow
def test_the_bi_copy_does_not_grow_with_the_runs(published):
    def files():
        return len(list(published.folder.glob("warehouse_bi_files/**/*")))

    ranking = dict(published.settings)
    monitor = {"name": "tank", "kind": "monitor", "source": "k.csv", "time": "time", "report": False}
    plant(600).to_csv(published.folder / "k.csv", index=False)
    counts = []
    for hour in range(5, 10):
        published.settings = monitor | {"train": {"to": "2026-01-01 04:00"}}
        published.configure().run("monitor", "--direct", "--to", f"2026-01-01 0{hour}:00")
        published.settings = ranking
        published.configure().evaluate("--period", "2024Q1")
        counts.append(files())
    assert counts[1] == counts[-1]
    assert answer(published.bi, COUNTS) == answer(published.warehouse, COUNTS)


def test_a_file_that_is_open_elsewhere_is_named_as_the_user_knows_it(published, monkeypatch):
    def refuse(pending, target):
        raise PermissionError(13, "Access is denied", str(pending))

    monkeypatch.setattr("pathlib.Path.replace", refuse)
    for name, options, file in (
        ("report", (), "report.html"),
        ("export", ("--out", published.folder), ".parquet"),
    ):
        assert f"{file} cannot be written: Access is denied" in published.run(name, *options, succeeds=False)
