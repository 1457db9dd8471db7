import duckdb
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eigenrank

from helpers import by_entity, evaluate, holder, quarters, spec_for, suppliers

COLUMNS = {"indicator": "metric", "value": "amount"}
LONG = {"long": COLUMNS}
either_spelling = pytest.mark.parametrize("key", ["long", "layout"])


def melted(frame):
    keys = [name for name in frame if len(name) > 1]
    return frame.melt(keys, var_name="metric", value_name="amount").sample(frac=1, random_state=0)


def test_a_long_source_gives_the_wide_ones_result():
    frame = quarters("2024Q1", "2024Q2")
    result = eigenrank.evaluate(melted(frame), spec_for(frame, **LONG))
    assert_allclose(result.ranking["score"], evaluate(frame).ranking["score"])


def test_a_long_sources_absent_row_is_a_gap_and_its_repeated_row_a_duplicate():
    rows, spec = melted(suppliers()), spec_for(suppliers(), **LONG)
    assert eigenrank.evaluate(rows[1:], spec).ranking["status"].eq("incomplete").sum() == 1
    supplier, metric, _ = rows.iloc[0]
    with pytest.raises(eigenrank.InputError, match=f'supplier "{supplier}", for {metric}'):
        eigenrank.evaluate(pd.concat([rows, rows[:1]]), spec)


@either_spelling
def test_a_long_sources_own_columns_and_row_numbers_are_kept(key):
    frame = quarters("2024Q1", n=15)
    rows, spec = melted(frame).reset_index(drop=True), spec_for(frame, **{key: COLUMNS})
    with_void = pd.concat([rows, rows[:1].assign(amount=-1.0)])
    scores = eigenrank.score(with_void, spec | {"where": "amount >= 0"}).entities["score"]
    assert_allclose(scores, by_entity(evaluate(frame)))
    rows.loc[6, "quarter"] = "soon"
    with pytest.raises(eigenrank.InputError, match='"soon" in 1 row, first in row 7'):
        eigenrank.score(rows, spec)


@either_spelling
def test_a_period_with_no_value_is_left_out_but_an_entity_with_an_empty_day_is_not(key):
    frame = suppliers(15).assign(day="2024-02-01")
    rows = melted(pd.concat([frame, frame.assign(day="2024-05-01")]))
    rows.loc[rows["supplier"].eq("S00") & rows["day"].eq("2024-02-01"), "day"] = "2024-02-02"
    rows.loc[rows["day"] != "2024-02-01", "amount"] = None
    spec = spec_for(frame, period={"column": "day", "frequency": "quarter"}, **{key: COLUMNS})
    statuses = eigenrank.screen(rows, spec).entities["status"]
    assert statuses.index.unique("day").tolist() == ["2024-Q1"]
    assert statuses["2024-Q1", "S00"] == "incomplete"


@either_spelling
def test_an_indicator_may_be_packed_into_the_first_column(key):
    rows = melted(suppliers(15))
    packed = pd.DataFrame({"metric,supplier\\time": rows["metric"] + "," + rows["supplier"]})
    scores = eigenrank.score(packed.assign(amount=rows["amount"]), spec_for(suppliers(), **{key: COLUMNS}))
    assert_allclose(scores.entities["score"], by_entity(evaluate(suppliers(15))))


def test_repeated_rows_are_combined_as_the_spec_says():
    frame = pd.concat([suppliers(seed=0), suppliers(seed=1)])
    combined = frame.groupby("supplier").agg({"a": "sum", "b": "mean", "c": "mean", "d": "mean"})
    result = evaluate(
        frame, aggregate="mean", indicators={"a": {"direction": "positive", "aggregate": "sum"}}
    )
    assert_allclose(result.contributions["value"], combined.to_numpy().ravel("F"))


def test_an_entity_in_the_index_and_headers_in_another_case_are_found():
    frame = suppliers().set_index("supplier").rename(columns={"a": " A "})
    assert_allclose(
        by_entity(eigenrank.evaluate(frame, spec_for(suppliers()))), by_entity(evaluate(suppliers()))
    )


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    "source",
    [
        {"table": "kpis"},
        {"table": "KPIS"},
        {"table": 'sales.odd "name"; --'},
        {"query": "SELECT * FROM kpis WHERE a > 0 -- all of them"},
    ],
)
def test_a_table_a_view_and_a_query_are_read_without_changing_the_file(project, source):
    project.create(suppliers(), source={"database": "erp.duckdb", **source})
    with duckdb.connect(project.source) as connection:
        connection.execute('CREATE SCHEMA sales; CREATE VIEW sales."odd ""name""; --" AS FROM main.kpis')
    before = project.source.read_bytes()
    project.evaluate()
    assert_allclose(
        project.values("SELECT score FROM ranking ORDER BY entity"), by_entity(evaluate(suppliers()))
    )
    assert project.source.read_bytes() == before


def test_duckdbs_own_types_are_understood(project):
    query = """SELECT substr(supplier, 2)::DECIMAL(20) AS supplier, a::DECIMAL(9, 3) AS a, b::HUGEINT AS b,
        c::VARCHAR AS c, d > 100 AS d, 'north'::ENUM('north') AS region, DATE '2024-05-17' AS day FROM kpis"""
    period = {"column": "day", "frequency": "quarter"}
    project.create(
        suppliers(), source={"database": "erp.duckdb", "query": query}, group="region", period=period
    ).evaluate()
    row = project.query(
        "FROM contributions WHERE entity = '7' AND period = '2024-Q2' AND group_name = 'north' ORDER BY "
        "indicator"
    )
    a, b, c, d = suppliers().iloc[7, 1:]
    assert_allclose(row["value"], [round(a, 3), round(b), c, d > 100])


def test_a_query_cannot_write(project):
    query = f"COPY kpis TO '{project.folder / 'leak.csv'}'"
    project.create(suppliers(), source={"database": "erp.duckdb", "query": query})
    assert "single SELECT" in project.evaluate(succeeds=False)
    assert not (project.folder / "leak.csv").exists()


def test_a_source_held_for_writing_is_named(project):
    project.create(suppliers())
    with holder(project.source, read_only=False):
        assert "erp.duckdb is open for writing elsewhere" in project.evaluate(succeeds=False)


def test_the_warehouse_may_be_the_source_database(project):
    project.create(suppliers(), warehouse="erp.duckdb").warehouse = project.source
    project.evaluate()
    project.evaluate()
    assert project.values("SELECT count(*) FROM kpis JOIN ranking ON entity = supplier") == [40]


@pytest.mark.costly_cases
@pytest.mark.parametrize("name", ["self", "entity", "group_name", "index"])
@pytest.mark.parametrize("column", ["supplier", "quarter", "a"])
def test_a_column_may_have_a_name_that_the_code_uses(column, name):
    frame = quarters("2024Q1", "2024Q2")
    names = {each: each for each in frame} | {column: name}
    spec = {
        "entity": names["supplier"],
        "period": names["quarter"],
        "indicators": {names[each]: {"direction": "positive", "range": [0, 200]} for each in "abcd"},
    }
    renamed = eigenrank.evaluate(frame.rename(columns=names), spec)
    assert_allclose(renamed.ranking["score"], evaluate(frame).ranking["score"])
