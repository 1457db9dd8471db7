"""PostgreSQL as a copy of the views, and as a source, on a real server."""

import os
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pytest
from pandas.testing import assert_frame_equal

from eigenrank.schemas.views import VIEWS_BY_KIND

from helpers import Project, eventually, free_port, plant, quarters

YEAR = quarters("2024Q1", "2024Q2", "2024Q3").replace({"S00": 'O\'Neil, "100%"\n\\N', "S01": "华东"})
TARGET = {"url_env": "BI_URL", "schema": "Buying dept"}
BACKFILL = ("backfill", "--from", "2024Q1", "--to", "2024Q3", "--direct")
MONITOR = {"name": "tank", "kind": "monitor", "time": "time", "train": {"to": "2026-01-01"}, "report": False}


KPIS = "supplier text, quarter text, a float8, b float8, c float8, d float8"
FROM_POSTGRES = {"url_env": "BI_URL", "table": "erp.kpis"}


@pytest.fixture
def pooled(postgres, monkeypatch):
    """BI_URL leads through PgBouncer in transaction mode, which gives every client the same few sessions."""
    if not (program := shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")):
        pytest.skip("needs PgBouncer")
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory(prefix="eigenrank-pgbouncer-") as folder:
        Path(folder).chmod(0o755)
        Path(folder, "users").write_text('"admin" "s3cret-pass"')
        Path(folder, "pool.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.info.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = md5\n"
            "auth_file = users\npool_mode = transaction\ndefault_pool_size = 2\n"
        )
        with subprocess.Popen(
            [program, "pool.ini"], cwd=folder, user=user, stderr=subprocess.DEVNULL
        ) as pool:
            url = f"postgresql://admin:s3cret-pass@127.0.0.1:{port}/{postgres.info.dbname}"
            try:
                eventually(lambda: psycopg.pq.PGconn.ping(url.encode()) == psycopg.pq.Ping.OK)
                monkeypatch.setenv("BI_URL", url)
                yield
            finally:
                pool.terminate()


def beside(project, name):
    (project.folder / name).mkdir()
    return Project(project.folder / name)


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
        ("PRIMARY KEY (evaluation, period, group_name, entity)", "The entity's score; higher is better.")
    ]


def test_only_the_periods_that_changed_are_written_and_other_specs_rows_stay(project, postgres):
    project.create(YEAR, publish_to=TARGET, name="other").evaluate()
    project.configure(name="suppliers").evaluate()
    versions = 'SELECT evaluation, period, max(xmin::text) FROM "Buying dept".contributions GROUP BY 1, 2'
    before = set(postgres.execute(versions))
    project.load(YEAR.assign(a=YEAR["a"].mask(YEAR.index == 50, 101)))
    project.run(*BACKFILL)
    assert [row[:2] for row in before - set(postgres.execute(versions))] == [("suppliers", "2024-Q2")]
    assert_equal(project, postgres)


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
@pytest.mark.parametrize("way", ["postgres", "pooled"])
def test_a_source_is_only_ever_read(project, postgres, request, query, way):
    request.getfixturevalue(way)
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


def as_release_0_2_0_left_it(postgres):
    postgres.execute("""DELETE FROM "Buying dept".eigenrank_parts WHERE table_name = ''""")


@pytest.mark.parametrize("is_owner_noted", [True, False])
def test_another_warehouse_cannot_erase_the_rows_of_a_spec_of_its_name(project, postgres, is_owner_noted):
    project.create(YEAR, publish_to=TARGET).evaluate()
    if not is_owner_noted:
        as_release_0_2_0_left_it(postgres)
    other = beside(project, "other").create(quarters("2023Q1"), publish_to=TARGET)
    assert 'a different spec named "suppliers"' in other.evaluate(succeeds=False)
    for command in (["upgrade"], ["prune"], ["lock", "--period", "2023Q1"]):
        other.run(*command, succeeds=False)
    assert_equal(project, postgres)
    project.evaluate()
    other.evaluate("--replace")
    assert_equal(other, postgres)
    project.evaluate(succeeds=False)


def test_a_restored_backup_and_a_moved_folder_are_still_the_owner(project, postgres):
    first = beside(project, "first").create(YEAR, publish_to=TARGET)
    first.evaluate("--period", "2024Q1")
    backup = first.warehouse.read_bytes()
    first.evaluate()
    # Now PostgreSQL lists no run that the backup has.
    first.run("prune")
    moved = Project(first.folder.rename(project.folder / "moved"))
    moved.warehouse.write_bytes(backup)
    moved.run("upgrade")
    assert_equal(moved, postgres)


def test_a_warehouse_and_its_copy_cannot_go_on_erasing_each_other(project, postgres):
    first = beside(project, "first").create(YEAR, publish_to=TARGET)
    first.evaluate("--period", "2024Q1")
    copy = Project(shutil.copytree(first.folder, project.folder / "copy"))
    copy.evaluate("--period", "2024Q2")
    assert "another warehouse" in first.evaluate("--period", "2024Q3", succeeds=False)
    assert_equal(copy, postgres)


def test_a_spec_that_replaces_one_of_another_kind_leaves_none_of_its_rows(project, postgres):
    project.create(YEAR, publish_to=TARGET, name="tank").evaluate()
    other = beside(project, "other")
    other.load(plant(1_500))
    other.settings = MONITOR | {"source": {"database": "erp.duckdb", "table": "kpis"}}
    other.configure(publish_to=TARGET).run("monitor", "--direct", "--replace")
    assert_equal(other, postgres)


def test_dropped_columns_heal_for_every_spec_and_upgrade_mends_edited_rows(project, postgres):
    project.create(YEAR, publish_to=TARGET, name="other").evaluate()
    project.configure(name="suppliers").evaluate()
    postgres.execute(
        'ALTER TABLE "Buying dept".ranking DROP score; ALTER TABLE "Buying dept".weights DROP period'
    )
    for name in ("suppliers", "other"):
        assert "Unchanged" in project.configure(name=name).run(*BACKFILL)
    assert_equal(project, postgres)
    with pytest.raises(psycopg.errors.UniqueViolation):
        postgres.execute('INSERT INTO "Buying dept".weights SELECT * FROM "Buying dept".weights')
    postgres.execute("""UPDATE "Buying dept".ranking SET rank = 1 WHERE evaluation = 'other'""")
    project.run("upgrade")
    assert_equal(project, postgres)


def test_runs_go_on_working_behind_a_pooler(project, postgres, pooled):
    load(postgres, YEAR[["supplier", "quarter", *"abcd"]], KPIS)
    project.create(YEAR, source=FROM_POSTGRES, publish_to=TARGET)
    for _ in range(2):
        project.evaluate()
    assert_equal(project, postgres)


@pytest.mark.parametrize(
    ("way", "statement"),
    [
        ("postgres", 'LOCK erp."Kpis"'),
        ("postgres", 'SELECT FROM "Buying dept".ranking FOR UPDATE'),
        ("pooled", 'LOCK "Buying dept".verdicts'),
    ],
)
def test_another_clients_lock_is_waited_for_and_its_holder_named(
    project, postgres, request, monkeypatch, way, statement
):
    request.getfixturevalue(way)
    load(postgres, YEAR[["supplier", "quarter", *"abcd"]], KPIS)
    project.create(YEAR, source=FROM_POSTGRES, publish_to=TARGET).evaluate("--period", "2024Q1")
    monkeypatch.setenv("EIGENRANK_WAIT_SECONDS", "3")
    postgres.execute("SET application_name = 'nightly load'")
    with postgres.transaction():
        postgres.execute(statement)
        output = project.evaluate(succeeds=False)
    assert f"locked by process {postgres.info.backend_pid} of user admin (nightly load)" in output
    project.evaluate()
    assert_equal(project, postgres)


def test_no_unused_column_fails_a_run(project, postgres):
    load(postgres, YEAR[["supplier", "quarter", *"abcd"]], KPIS)
    unused = {
        "int[]": "'{1,2}'",
        "numeric[]": "'{1.5}'",
        "timestamptz[]": "'{2024-01-01}'",
        "date": "'infinity'",
        "timestamp": "'0044-03-15 BC'",
        "timestamptz": "'0001-01-01'",
        "timestamptz(0)": "'2024-01-01'",
        "numeric": "1e400",
        "float8": "'NaN'",
        "bool": "true",
        "jsonb": "'{}'",
        "interval": "'1 day'",
        "aclitem": "'=r/admin'",
        "text": "repeat('x', 3000000)",
    }
    for number, (kind, value) in enumerate(unused.items()):
        postgres.execute(f'ALTER TABLE erp."Kpis" ADD unused{number} {kind}')
        postgres.execute(
            f'UPDATE erp."Kpis" SET unused{number} = {value} WHERE a = (SELECT max(a) FROM erp."Kpis")'
        )
    rule = {"type": "expect_column_values_to_not_be_null", "column": "a"}
    project.create(YEAR, source=FROM_POSTGRES, expectations=[rule], timezone="Asia/Shanghai").evaluate()
    assert project.values("SELECT count(rank) FROM ranking") == [120]
    assert 'column "unused3"' in project.configure(period="unused3").evaluate(succeeds=False)


def test_a_role_needs_only_its_schema_and_the_columns_that_it_reads(project, postgres, monkeypatch):
    load(postgres, YEAR[["supplier", "quarter", *"abcd"]].assign(salary=1), f"{KPIS}, salary int")
    name = postgres.info.dbname
    postgres.execute(
        f"CREATE ROLE {name} LOGIN PASSWORD 'pass'; REVOKE TEMP ON DATABASE {name} FROM PUBLIC; "
        f'CREATE SCHEMA "Buying dept" AUTHORIZATION {name}; GRANT USAGE ON SCHEMA erp TO {name}; '
        f'GRANT SELECT (supplier, quarter, a, b, c, d) ON erp."Kpis" TO {name}'
    )
    monkeypatch.setenv("BI_URL", f"postgresql://{name}:pass@127.0.0.1:{postgres.info.port}/{name}")
    project.create(YEAR, source=FROM_POSTGRES, publish_to=TARGET).evaluate()
    assert_equal(project, postgres)


def test_a_latin1_database_gets_stand_ins_for_the_characters_that_it_lacks(project, postgres, monkeypatch):
    postgres.execute(f"CREATE DATABASE {postgres.info.dbname}_1 ENCODING LATIN1 TEMPLATE template0")
    monkeypatch.setenv("BI_URL", url := f"{os.environ['BI_URL']}_1")
    frame = YEAR.replace({"S02": "Müller", "S03": "A – “B”"})
    project.create(frame, publish_to=TARGET, name="供应商").evaluate()
    project.load(frame.assign(a=frame["a"].mask(frame.index == 50, 101)))
    project.run(*BACKFILL)
    with psycopg.connect(url) as latin1:
        names = Counter(name for (name,) in latin1.execute('SELECT entity FROM "Buying dept".ranking'))
    assert [names[each] for each in ("Müller", "A - 'B'", r"\u534e\u4e1c")] == [3, 3, 3]


@pytest.mark.parametrize(
    ("options", "phrase"),
    [("ssl=require", '"ssl"'), ("ssl=false", "sslmode"), ("sslmod=disable", 'mean "sslmode"')],
)
def test_an_option_that_the_driver_does_not_take_is_named(project, monkeypatch, options, phrase):
    monkeypatch.setenv("BI_URL", f"postgresql://admin:hunter2@127.0.0.1:{free_port()}/bi?{options}")
    output = project.create(YEAR, source=FROM_POSTGRES).evaluate(succeeds=False)
    assert phrase in output
    assert "password" not in output
