"""PostgreSQL as a copy of the views, and as a source, on a real server."""

from collections import Counter

import duckdb
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from eigenrank.schemas.views import VIEWS_BY_KIND
from eigenrank.warehouse import postgres_copy

from helpers import free_port, plant, quarters

YEAR = quarters("2024Q1", "2024Q2", "2024Q3").replace({"S00": 'O\'Neil, "100%"\n\\N', "S01": "华东"})
TARGET = {"url_env": "BI_URL", "schema": "Buying dept"}
BACKFILL = ("backfill", "--from", "2024Q1", "--to", "2024Q3", "--direct")
MONITOR = {"name": "tank", "kind": "monitor", "time": "time", "train": {"to": "2026-01-01"}, "report": False}


def assert_equal(project, postgres, kind="evaluation"):
    with duckdb.connect(project.warehouse, read_only=True) as warehouse:
        for view in VIEWS_BY_KIND[kind]:
            select = "SELECT " + ", ".join(f'"{name}"' for name in view.names)
            theirs = postgres.execute(f'{select} FROM "Buying dept".{view.name}').fetchall()
            assert Counter(theirs) == Counter(warehouse.sql(f"{select} FROM {view.name}").fetchall()), (
                view.name
            )


def load(postgres, frame, columns):
    postgres.execute(f'CREATE SCHEMA erp; CREATE TABLE erp."Kpis" ({columns})')
    with postgres.cursor().copy('COPY erp."Kpis" FROM STDIN (FORMAT csv)') as copy:
        copy.write(frame.to_csv(index=False, header=False))


def test_the_tables_equal_the_views_after_every_run_and_decision(project, postgres):
    project.create(
        YEAR, publish_to=TARGET, indicators={"a": {"direction": "positive", "range": [0, 999]}}
    ).evaluate()
    assert_equal(project, postgres)
    project.run("lock", "--period", "2024Q1")
    project.load(quarters("2024Q3", "2024Q1", "2024Q2"))
    for step in (BACKFILL, ("withdraw", "--period", "2024Q3"), ("restore", "--period", "2024Q3"), ("prune",)):
        project.run(*step)
        assert_equal(project, postgres)
    described = postgres.execute(
        "SELECT pg_get_constraintdef(oid), col_description(conrelid, 7) FROM pg_constraint "
        "WHERE conrelid = '\"Buying dept\".ranking'::regclass AND contype = 'p'"
    )
    assert described.fetchall() == [
        ("PRIMARY KEY (evaluation, period, group_name, entity)", "Higher is better.")
    ]


def test_only_the_rows_that_changed_are_written_and_other_specs_rows_stay(project, postgres):
    project.create(YEAR, publish_to=TARGET, name="other").evaluate()
    project.configure(name="suppliers").evaluate()
    versions = 'SELECT evaluation, period, max(xmin::text) FROM "Buying dept".contributions GROUP BY 1, 2'
    before = set(postgres.execute(versions))
    project.load(YEAR.assign(a=YEAR["a"].mask(YEAR.index == 50, 101)))
    project.run(*BACKFILL)
    assert [row[:2] for row in before - set(postgres.execute(versions))] == [("suppliers", "2024-Q2")]
    assert_equal(project, postgres)


def test_a_correction_never_compares_each_old_row_with_each_new_one(project, postgres, monkeypatch):
    project.create(YEAR, publish_to=TARGET).evaluate()
    run, plans = postgres_copy._run, []

    def explained(connection, statement):
        if statement.startswith(("DELETE", "INSERT")) and "incoming" in statement:
            plans.append(str(run(connection, f"EXPLAIN {statement}").fetchall()))
        return run(connection, statement)

    monkeypatch.setattr(postgres_copy, "_run", explained)
    project.load(YEAR.assign(a=YEAR["a"].mask(YEAR.index == 50, 101)))
    project.run(*BACKFILL)
    assert plans
    assert [plan for plan in plans if "Nested Loop" in plan] == []


def test_a_server_that_is_down_fails_the_run_after_the_warehouse_and_is_caught_up(
    project, postgres, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setenv("BI_URL", f"postgresql://admin:s3cret-pass@127.0.0.1:{free_port()}/bi")
        output = project.create(YEAR, publish_to=TARGET, report=True).run(*BACKFILL, succeeds=False)
    assert "PostgreSQL lags behind" in output
    assert project.values("SELECT count(*) FROM ranking") == [120]
    assert (project.folder / "reports" / "suppliers" / "report.html").exists()
    assert "Unchanged" in project.run(*BACKFILL)
    assert_equal(project, postgres)


def test_a_failure_halfway_changes_no_table_and_tables_that_were_tampered_with_are_mended(project, postgres):
    project.create(YEAR, publish_to=TARGET).evaluate("--period", "2024Q1")
    postgres.execute("""ALTER TABLE "Buying dept".freshness ADD CONSTRAINT stop CHECK (period = '2024-Q1')""")
    project.evaluate(succeeds=False)
    assert postgres.execute('SELECT count(*) FROM "Buying dept".ranking').fetchone() == (40,)
    postgres.execute('DROP TABLE "Buying dept".freshness; DELETE FROM "Buying dept".ranking WHERE rank = 1')
    project.run("upgrade")
    assert_equal(project, postgres)


def test_a_users_own_table_is_never_written_to(project, postgres):
    postgres.execute("CREATE TABLE weights AS SELECT 70 AS kilograms")
    project.create(YEAR, publish_to={"url_env": "BI_URL", "schema": "public"})
    assert "that eigenrank did not make" in project.evaluate(succeeds=False)
    assert postgres.execute("SELECT * FROM weights").fetchall() == [(70,)]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://admin:hunter2@127.0.0.1:{}/postgres",
        "postgresql://admin:a@hunter2@127.0.0.1:{}/x",
        "postgresql://admin:hunter2/a@127.0.0.1:{}/x",
        "postgresql://admin:hunter2%zz@127.0.0.1:{}/x",
        "hunter2",
    ],
)
def test_a_password_reaches_no_message_and_no_file(project, postgres, monkeypatch, url):
    monkeypatch.setenv("BI_URL", url := url.format(postgres.info.port))
    project.create(YEAR, publish_to="BI_URL", source={"url_env": "BI_URL", "table": "kpis"})
    said = [project.evaluate(succeeds=False), str(project.query("FROM runs").to_dict())]
    for misplaced in ({"publish_to": url}, {"publish_to": None, "source": url}) if "://" in url else ():
        said.append(project.configure(**misplaced).evaluate(succeeds=False))
    assert "BI_URL" in said[0]
    assert "hunter2" not in "".join(said)


@pytest.mark.parametrize(
    "relation", [{"table": "erp.kpis"}, {"query": "SELECT * FROM erp.\"Kpis\" WHERE quarter LIKE '2%'; "}]
)
def test_a_source_in_postgres_gives_the_results_of_the_same_rows_in_duckdb(project, postgres, relation):
    frame = YEAR.assign(supplier=np.arange(120) % 40 + 1_000, b=YEAR["b"].mask(YEAR.index == 3))
    project.create(frame).evaluate()
    sql = "SELECT period, entity, score, rank FROM ranking ORDER BY ALL"
    expected = project.query(sql)
    load(
        postgres,
        frame[["supplier", "quarter", *"abcd"]],
        "supplier numeric(9, 3), quarter text, a numeric, b float8, c float8, d float8",
    )
    project.configure(source={"url_env": "BI_URL", **relation}).evaluate()
    assert_frame_equal(project.query(sql), expected)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT nextval('counter')",
        "SELECT 1) AS a; COMMIT; SELECT nextval('counter'); SELECT * FROM (SELECT 1",
    ],
)
def test_a_source_is_only_ever_read(project, postgres, query):
    postgres.execute("CREATE SEQUENCE counter")
    project.create(YEAR, source={"url_env": "BI_URL", "query": query}).evaluate(succeeds=False)
    assert postgres.execute("SELECT is_called FROM counter").fetchone() == (False,)


def test_a_monitor_reads_from_postgres_and_publishes_to_it(project, postgres):
    frame = pd.concat(plant(3_000, seed=seed).assign(pump=seed) for seed in (1, 2))
    frame["time"] = frame["time"].dt.tz_localize("Europe/Berlin")
    load(postgres, frame, "a float8, b float8, c float8, d float8, e float8, time timestamptz, pump int")
    project.settings = MONITOR | {"source": {"url_env": "BI_URL", "table": "erp.Kpis"}, "publish_to": TARGET}
    project.configure(per="pump", timezone="Europe/Berlin")
    for last in ("2026-01-02 12:00", "2026-01-04"):
        project.run("monitor", "--direct", "--to", last)
    assert project.values("SELECT count(*) FROM monitoring") == [6_000]
    assert_equal(project, postgres, "monitor")


def test_a_monitors_corrected_rows_arrive_however_the_server_writes_dates(project, postgres):
    postgres.execute(f"ALTER DATABASE {postgres.info.dbname} SET DateStyle = 'SQL, DMY'")
    frame = plant(3_000)
    project.settings = MONITOR | {"source": {"database": "erp.duckdb", "table": "kpis"}, "publish_to": TARGET}
    project.configure()
    for correction in (0, 5):
        frame.loc[2_800:, "a"] += correction
        project.load(frame)
        project.run("monitor", "--direct", "--from", "2026-01-02 12:00")
    assert_equal(project, postgres, "monitor")
