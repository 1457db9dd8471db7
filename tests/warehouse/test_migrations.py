"""Warehouses that releases 0.1.0 and 0.2.0 wrote, under today's code."""

import gzip
from functools import partial

import duckdb
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from eigenrank.methods import weighting
from eigenrank.schemas.views import VIEWS, schema_of
from eigenrank.warehouse import layout, migrations

from helpers import ROOT, quarters, suppliers
from released_jobs import JOBS, job

RELEASED = gzip.decompress((ROOT / "tests" / "warehouse_v1_all_kinds.duckdb.gz").read_bytes())
# What the changelog says keeps the ranks of release 0.1.0.
AS_RELEASED = {"pca": {"sign": "auto"}}


@pytest.fixture
def released(tmp_path):
    """Gives the project of any job in the released warehouse."""
    (tmp_path / "warehouse.duckdb").write_bytes(RELEASED)
    return partial(job, tmp_path)


def contents(path, columns=None):
    """Every view's rows, sorted; of the given views and columns, or of all."""
    with duckdb.connect(path, read_only=True) as connection:
        sql = (
            "SELECT table_name, list(column_name) FROM duckdb_columns() WHERE NOT internal "
            "AND schema_name = 'main' AND column_name NOT IN ('spec', 'method_key') GROUP BY ALL"
        )
        columns = columns or dict(connection.sql(sql).fetchall())
        return columns, {
            view: connection.table(view).select(*names).order("ALL").fetchall()
            for view, names in columns.items()
        }


def alter(project, sql):
    with duckdb.connect(project.warehouse) as connection:
        connection.execute(sql)


def test_a_committed_version_1_warehouse_opens_whole_and_takes_new_runs(project):
    project.create(quarters("2024Q1", "2024Q2", "2024Q3"), baseline="2024Q1", dimensions={"cost": ["a", "b"]})
    project.configure(**AS_RELEASED)
    project.warehouse.write_bytes(gzip.decompress((ROOT / "tests" / "warehouse_v1.duckdb.gz").read_bytes()))
    assert project.values("SELECT state FROM runs WHERE kind = 'evaluation' ORDER BY period") == [
        "locked",
        "current",
    ]
    assert project.run("verify", "--direct").count("is reproduced") == 2
    project.evaluate("--period", "2024Q3")
    assert project.values("SELECT count(score_change) FROM ranking WHERE is_latest") == [40]
    assert project.values("SELECT count(*) FROM monitoring") == [300]


@pytest.mark.slow
def test_an_upgrade_keeps_every_row_and_the_users_own_tables(released):
    project = released("pooled")
    alter(
        project,
        "CREATE INDEX a ON run_history.provenance(run_number); CREATE INDEX b ON run_history.ranking(entity)",
    )
    columns, before = contents(project.warehouse)
    assert all(before.values())
    project.run("upgrade")
    assert project.values("SELECT version FROM run_history.format") == [migrations.FORMAT_VERSION]
    assert contents(project.warehouse, columns)[1] == before
    ours = {view: names for view, names in columns.items() if view not in ("notes", "leaders", "my_runs")}
    assert contents(project.folder / "warehouse_bi.duckdb", ours)[1] == {view: before[view] for view in ours}
    assert project.values("SELECT comment FROM duckdb_views() WHERE view_name = 'leaders'") == ["Ours"]
    # What DuckDB 1.x compares a view with.
    assert "algorithm" in project.values(
        "SELECT column_name FROM duckdb_columns() WHERE table_name = 'my_runs'"
    )
    for view in VIEWS:
        schema_of(view.name).validate(project.query(f"FROM {view.name}"))


@pytest.mark.slow
def test_a_migrated_warehouse_is_laid_out_as_a_new_one(released, tmp_path_factory):
    old, new = released("tree"), job(tmp_path_factory.mktemp("new"), "tree")
    old.run("upgrade")
    new.evaluate("--period", "2024Q1")
    sql = (
        "SELECT schema_name, table_name, column_name, data_type, is_nullable, comment FROM duckdb_columns() "
        "WHERE NOT internal AND table_name NOT IN ('notes', 'leaders', 'my_runs') ORDER BY ALL"
    )
    assert_frame_equal(old.query(sql), new.query(sql))


@pytest.mark.slow
def test_reading_commands_work_on_an_older_warehouse_and_leave_it_untouched(released):
    for name, count in (("pooled", 2), ("tree", 3)):
        project = released(name)
        assert project.run("verify", "--direct").count("is reproduced") == count
    assert "superseded" in project.run("runs")
    assert "ranks" in project.run("explain", "S03")
    assert "Would delete 1 run" in project.run("prune", "--dry-run")
    project.run("export", "--out", project.folder / "out")
    assert len(pd.read_parquet(project.folder / "out" / "ranking.parquet")) == 72
    for name in ("tree", "kernel", "economy"):
        assert "report.html" in released(name).run("report")
    assert project.warehouse.read_bytes() == RELEASED


@pytest.mark.slow
def test_new_runs_compare_with_old_ones_on_the_old_baseline_and_decisions_stand(released):
    project = released("pooled").configure(pca={"rotation": "varimax", **AS_RELEASED["pca"]})
    project.run("restore", "--period", "2024Q2")
    locked = project.query("FROM ranking WHERE evaluation = 'pooled' AND period = '2024-Q1' ORDER BY rank")
    project.load(JOBS["pooled"][0][24:])
    project.evaluate("--period", "2024Q3")
    assert project.values("SELECT count(DISTINCT baseline_id) FROM runs") == [1]
    assert project.values(
        "SELECT count(score_change) FROM ranking WHERE evaluation = 'pooled' AND is_latest"
    ) == [24]
    assert project.query(
        "FROM ranking WHERE evaluation = 'pooled' AND period = '2024-Q1' ORDER BY rank"
    ).equals(locked)


@pytest.mark.costly_cases
@pytest.mark.parametrize("name", ["drifting", "kernel", "inner"])
def test_a_monitor_keeps_its_rows_and_carries_on_with_a_model_of_this_release(released, name):
    project = released(name)
    sql = (
        f"SELECT time, statistic, alarm, model_version FROM monitoring WHERE monitor = '{name}' ORDER BY time"
    )
    before = project.query(sql)
    assert "Scored 70 rows" in project.run("monitor", "--direct")
    assert_frame_equal(project.query(sql)[:450], before)
    assert project.query(sql)["model_version"][450:].min() > before["model_version"].max()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["drifting", "kernel", "inner"])
def test_a_stored_model_whose_training_rows_are_gone_scores_as_it_did(released, name):
    project = released(name)
    own = f"FROM monitoring WHERE monitor = '{name}'"
    sql = f"SELECT t2, spe, statistic {own} ORDER BY time LIMIT 15 OFFSET 435"
    before = project.query(sql)
    project.load(JOBS[name][0][100:])
    assert "fitted by release 0.1.0" in project.run("monitor", "--direct", "--from", "2026-01-01 07:15")
    assert_frame_equal(project.query(sql), before, rtol=1e-6)


@pytest.mark.parametrize("array", ["leash.width", "detector.loadings"])
def test_a_stored_model_that_lacks_an_array_is_refused(released, array):
    project = released("drifting")
    alter(project, f"UPDATE run_history.monitor_arrays SET name = 'renamed' WHERE name = '{array}'")
    assert f"of drifting lacks '{array}'" in project.run("monitor", "--direct", succeeds=False)


@pytest.mark.slow
def test_an_earlier_run_verifies_after_a_method_is_added(released, monkeypatch):
    project = released("tree")
    project.evaluate("--period", "2024Q3")
    monkeypatch.setitem(weighting.METHODS, "level", weighting.METHODS["equal"])
    assert project.run("verify", "--direct").count("is reproduced") == 3


@pytest.mark.slow
@pytest.mark.parametrize("change", ["a default", "the algorithm"])
def test_a_backfill_does_not_skip_what_a_new_release_computes_otherwise(project, monkeypatch, change):
    backfill = partial(
        project.create(quarters("2024Q1")).run, "backfill", "--from", "2024Q1", "--to", "2024Q1", "--direct"
    )
    backfill()
    assert "skipped" in backfill()
    if change == "a default":
        monkeypatch.setitem(weighting.METHODS, "level", weighting.METHODS["equal"])
    else:
        monkeypatch.setattr("eigenrank.spec.fingerprints.ALGORITHM_VERSION", 99)
    assert "skipped" not in backfill()


@pytest.mark.slow
def test_a_view_that_was_dropped_or_has_changed_is_made_again(project, monkeypatch):
    project.create(suppliers()).evaluate()
    alter(project, "DROP VIEW weights")
    project.evaluate()
    assert project.values("SELECT count(*) FROM weights") == [4]
    script = layout.refresh_script().replace("The entity''s score; higher is better.", "More is better.")
    for module in (layout, migrations):
        monkeypatch.setattr(module, "refresh_script", lambda: script)
    project.run("upgrade")
    sql = (
        "SELECT DISTINCT comment FROM duckdb_columns() WHERE table_name = 'ranking' AND column_name = 'score'"
    )
    assert project.values(sql) == ["More is better."]


@pytest.mark.parametrize("command", [["evaluate", "--direct"], ["runs"]])
def test_a_missing_column_is_named_and_the_file_left_alone(released, command):
    project = released("tree")
    alter(project, "ALTER TABLE run_history.ranking DROP COLUMN distance")
    before = project.warehouse.read_bytes()
    output = project.run(*command, succeeds=False)
    assert "run_history.ranking.distance" in output
    assert "free space" not in output
    assert project.warehouse.read_bytes() == before


def test_a_migration_that_fails_leaves_the_warehouse_as_it_was(released, monkeypatch, tmp_path):
    (broken := tmp_path / "broken.sql").write_text("DELETE FROM run_history.ranking; SELECT error('no')")
    monkeypatch.setitem(migrations._SCRIPTS, migrations.FORMAT_VERSION, broken)
    project = released("tree")
    assert "is as it was" in project.run("upgrade", succeeds=False)
    assert project.warehouse.read_bytes() == RELEASED


def test_a_users_table_is_not_replaced_by_a_view_that_a_new_release_adds(project):
    project.create(suppliers()).evaluate()
    alter(
        project,
        "DROP VIEW tree; CREATE VIEW tree AS SELECT 'oak' AS name; "
        "UPDATE run_history.format SET views = list_filter(views, lambda name: name <> 'tree')",
    )
    assert "has its own tree" in project.evaluate(succeeds=False)
    assert project.values("FROM tree") == ["oak"]


def test_a_users_table_in_place_of_a_view_is_not_replaced(released):
    project = released("tree")
    alter(project, "DROP VIEW checks; CREATE TABLE checks AS SELECT 1")
    assert "has its own checks" in project.run("upgrade", succeeds=False)


@pytest.mark.slow
def test_the_bi_copy_of_an_earlier_layout_is_written_again(project):
    project.create(suppliers()).evaluate()
    files = project.folder / "warehouse_bi_files"
    (files / "views.sql").write_text("CREATE SCHEMA IF NOT EXISTS run_history")
    next(each for each in files.iterdir() if each.is_dir()).rename(files / "runs")
    project.run("upgrade")
    assert contents(project.folder / "warehouse_bi.duckdb") == contents(project.warehouse)
    assert not (files / "runs").exists()


@pytest.fixture
def of_format_2(tmp_path):
    """Gives the project of any job in the warehouse that release 0.2.0 wrote."""
    frozen = ROOT / "tests" / "warehouse_v2.duckdb.gz"
    (tmp_path / "warehouse.duckdb").write_bytes(gzip.decompress(frozen.read_bytes()))
    return partial(job, tmp_path)


@pytest.mark.slow
def test_a_warehouse_of_format_2_keeps_every_row_and_its_runs_verify(of_format_2):
    project = of_format_2("pooled")
    columns, before = contents(project.warehouse)
    project.run("upgrade")
    assert contents(project.warehouse, columns)[1] == before
    for name, count in {"pooled": 3, "coded": 3, "orders": 1, "many": 1}.items():
        assert of_format_2(name).run("verify", "--direct").count("is reproduced") == count
    assert "Scored 70 rows" in of_format_2("kernel").run("monitor", "--direct")


def test_the_report_of_earlier_factors_names_the_rule_that_counted_them(of_format_2):
    project = of_format_2("economy")
    project.run("report", "--out", project.folder / "out")
    assert "elbow of the scree plot" in (project.folder / "out" / "report.html").read_text("utf-8")


def test_check_yes_gives_the_ranks_of_release_0_2_0_on_its_baseline(of_format_2):
    project = of_format_2("coded").configure(report=False)
    sql = "SELECT period, entity, rank, baseline_id FROM ranking WHERE evaluation = 'coded' ORDER BY ALL"
    before = project.query(sql)
    assert "Is -999 in a a code" in project.evaluate(succeeds=False)
    project.run("check", "--yes")
    project.evaluate()
    assert_frame_equal(project.query(sql), before)
