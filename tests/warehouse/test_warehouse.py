import duckdb
import pytest
from pandas.testing import assert_frame_equal

import eigenrank
from eigenrank.schemas.views import RESULT_VIEWS, VIEWS

from helpers import quarters, suppliers


def test_the_views_hold_what_the_python_api_returns(project):
    frame = quarters("2024Q1", "2024Q2", "2024Q3", "2025Q1").assign(region=["north", "south"] * 80)
    frame.loc[0, "a"] = None
    project.create(
        frame,
        group="region",
        baseline="pooled",
        sensitivity={"draws": 2},
        dimensions={"cost": {"members": ["a", "b"], "aggregation": "topsis"}, "service": ["c"]},
        coupling=["cost", "service"],
        corrections=[
            {"entity": "S01", "period": "2024Q2", "indicator": "a", "value": 99, "reason": "appeal"}
        ],
        adjustments=[{"entity": "S02", "period": "2024Q2", "points": -2, "reason": "late"}],
        indicators={
            "b": {"direction": "negative", "range": [0, 200]},
            "d": {"direction": "positive", "from": "2024Q2"},
        },
    ).evaluate()
    result = eigenrank.evaluate(frame, project.spec)
    for name in RESULT_VIEWS:
        view = RESULT_VIEWS[name]
        compared = [column for column in view.names if column not in ("run_id", "published_at", "result")]
        stored, returned = (
            each[compared].sort_values(compared, ignore_index=True)
            for each in (view.frame(**project.query(f"FROM {name}")), getattr(result, name))
        )
        assert len(stored), name
        assert_frame_equal(stored, returned, obj=name)


def test_every_view_has_its_declared_columns_types_and_comments(project):
    project.create(suppliers()).evaluate()
    for view in VIEWS:
        sql = (
            f"SELECT column_name, data_type, comment FROM duckdb_columns() WHERE schema_name = 'main' AND "
            f"table_name = '{view.name}'"
        )
        assert project.query(sql).to_numpy().tolist() == [
            [each.name, each.kind.sql, each.meaning] for each in view.columns
        ]


def test_the_file_has_the_storage_version_that_1_x_drivers_read(project):
    project.create(suppliers()).evaluate()
    project.evaluate()
    # https://duckdb.org/docs/stable/internals/storage: eight bytes of checksum, DUCK, then the version.
    assert project.warehouse.read_bytes()[8:20] == b"DUCK" + (64).to_bytes(8, "little")


def test_a_new_run_replaces_all_groups_of_its_period_and_history_keeps_both(project):
    frame = quarters("2024Q1", "2024Q2")
    project.create(frame.assign(region=["north", "south"] * 40), group="region").evaluate()
    project.load(frame.assign(region="all"))
    project.evaluate("--period", "2024Q2")
    assert project.values("SELECT DISTINCT period || group_name FROM ranking ORDER BY 1") == [
        "2024-Q1north",
        "2024-Q1south",
        "2024-Q2all",
    ]
    assert project.values("SELECT count(*) FROM run_history.ranking") == [120]


def test_evaluations_share_a_warehouse_with_each_other_and_with_users_tables(project):
    project.create(suppliers()).evaluate()
    with duckdb.connect(project.warehouse) as connection:
        connection.execute(
            "CREATE TABLE notes AS SELECT 'mine' AS note; CREATE VIEW top AS FROM ranking WHERE rank = 1"
        )
    project.configure(name="O'Brien\"; --").evaluate()
    assert project.values("SELECT note || evaluation FROM notes, top ORDER BY 1") == [
        "mineO'Brien\"; --",
        "minesuppliers",
    ]


@pytest.mark.parametrize("contents", ["a database", "text"])
def test_a_file_that_is_something_else_is_left_untouched(project, contents):
    if contents == "text":
        project.warehouse.write_text("notes")
    else:
        with duckdb.connect(project.warehouse) as connection:
            connection.execute("CREATE TABLE ranking AS SELECT 1")
    before = project.warehouse.read_bytes()
    assert "warehouse" in project.create(suppliers()).evaluate(succeeds=False)
    assert project.warehouse.read_bytes() == before
