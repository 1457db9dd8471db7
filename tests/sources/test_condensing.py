"""A large source, which DuckDB filters and adds up, gives what reading all of its rows gives."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import eigenrank
from eigenrank.sources import condensing
from eigenrank.tasks import ingest, load_spec, validate

INDICATORS = {
    "mean": {"column": "a"},
    "total": {"column": "b", "aggregate": "sum"},
    "gappy_total": {"column": "gappy", "aggregate": "sum"},
    "ratio": {"column": "gappy", "aggregate": "sum", "denominator": "b"},
    "ratio_of_medians": {"column": "a", "aggregate": "median", "denominator": "b"},
    "weighted": {"column": "gappy", "aggregate": "weighted_mean", "weight_by": "b"},
    "p90": {"column": "gappy", "aggregate": "p90"},
    "least": {"column": "late", "aggregate": "min"},
    "complaints": {"column": "note", "aggregate": "count", "denominator": "a"},
}


def orders(n=6_000):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": 1e9 + rng.normal(size=n), "b": rng.integers(1, 50, n), "late": rng.random(n) > 0.01}
    )
    return frame.assign(
        supplier=rng.integers(30, size=n).astype(str),
        name=lambda rows: "Firm " + rows["supplier"],
        region=rng.choice(["north", "south"], n),
        day=pd.Timestamp("2023-01-01", tz="UTC") + pd.to_timedelta(rng.integers(729 * 24, size=n), "h"),
        gappy=np.where(rng.random(n) < 0.05, np.nan, rng.lognormal(size=n)),
        note=rng.choice(["late", " ", None], n),
    )


def spec_of(project, frame, **settings):
    settings = {
        "entity": {"id": "supplier", "label": "name"},
        "period": {"column": "day", "frequency": "quarter"},
        "timezone": "Asia/Shanghai",
        "group": "region",
        "aggregate": "mean",
        "gates": {"b": {"min": 0}},
        "exclude": {"Firm 3": "closed", "nobody": "a slip"},
        "missing": "previous",
    } | settings
    project.load(frame)
    indicators = {name: {"direction": "positive", **each} for name, each in INDICATORS.items()}
    return load_spec(
        settings | {"source": {"database": project.source, "table": "kpis"}, "indicators": indicators}
    )


def both_ways(spec, monkeypatch):
    whole = ingest(spec, ["2023Q2"])
    monkeypatch.setattr(condensing, "LEAST_ROWS", 0)
    condensed = ingest(spec, ["2023Q2"])
    assert list(condensed.positions) == list(whole.positions)
    expected, found = (validate(each, "2023Q2", spec) for each in (whole, condensed))
    for name in ("entities", "values", "standard_errors", "gate_values", "carried", "findings", "checks"):
        tolerance = 1e-6 if name in ("standard_errors", "carried") else 1e-13
        assert_frame_equal(getattr(found, name), getattr(expected, name), rtol=tolerance, atol=0)
    return condensed


def test_the_database_adds_up_every_kind_of_value_in_the_periods_that_are_looked_at(project, monkeypatch):
    source = both_ways(spec_of(project, orders()), monkeypatch)
    assert [len(rows) for rows in source.positions.values()] == [60] * 4 + [0] * 4


def test_a_last_period_in_part_is_known_from_its_totals_too(project, monkeypatch):
    source = both_ways(spec_of(project, orders().query("day < '2023-05-15 00:00Z'")), monkeypatch)
    assert source.totals
    assert list(source.partial) == ["2023-Q2"]


def test_rules_still_see_single_rows_of_those_periods(project, monkeypatch):
    rule = {"type": "expect_column_values_to_not_be_null", "column": "gappy", "severity": "warning"}
    source = both_ways(spec_of(project, orders(), expectations=[rule]), monkeypatch)
    assert 2_500 < len(source.rows) < 3_500


@pytest.mark.parametrize(
    ("column", "cell"),
    [("region", "North"), ("region", "north "), ("name", "Another name"), ("gappy", 1e80)],
)
def test_an_irregular_source_gives_the_same(project, monkeypatch, column, cell):
    frame = orders()
    frame.loc[frame["day"].dt.strftime("%Y-%m").eq("2023-05").idxmax(), column] = cell
    assert not both_ways(spec_of(project, frame), monkeypatch).totals


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("supplier", None, "row 5001: no supplier"),
        ("day", None, "first in row 5001"),
        ("gappy", np.inf, "cannot be read as numbers"),
        ("b", -1, "is a weight, and is below 0"),
    ],
)
def test_a_bad_cell_is_still_named(project, monkeypatch, column, cell, message):
    frame = orders()
    frame.loc[5_000, "day"] = pd.Timestamp("2023-05-01", tz="UTC")
    frame.loc[5_000, column] = cell
    monkeypatch.setattr(condensing, "LEAST_ROWS", 0)
    spec = spec_of(project, frame)
    with pytest.raises(eigenrank.InputError, match=message):
        validate(ingest(spec, ["2023Q2"]), "2023Q2", spec)


ROWS = (
    "SELECT 'S' || i % 13 AS supplier, DATE '2023-01-01' + (i * 7 % 700)::INT AS day, i / 7 AS a, "
    "1 + i % 50 AS b, {} FROM range(3000) AS numbers(i)"
)
COUNTED = {"indicators": {"c": {"direction": "negative", "aggregate": "count"}}}
LABELLED = {"entity": {"id": "supplier", "label": "c"}}
MEDIAN_RATIO = {"indicators": {"a": {"direction": "positive", "aggregate": "median", "denominator": "c"}}}
RISING = {"expectations": [{"type": "expect_column_values_to_be_increasing", "column": "c"}]}
LIMITED = {"type": "expect_column_values_to_be_between", "column": "c", "max_value": 9, "severity": "warning"}


def spec_of_query(project, query, **settings):
    project.load(orders(1))
    usual = {
        "entity": "supplier",
        "period": {"column": "day", "frequency": "quarter"},
        "aggregate": "mean",
        "indicators": {"a": "positive", "b": "positive"},
    }
    return load_spec(usual | settings | {"source": {"database": project.source, "query": query}})


@pytest.mark.parametrize(
    ("column", "settings"),
    [
        ("['late', chr(160), chr(12288), chr(11), NULL][1 + i % 5]", COUNTED),
        ("['1', 'NaN'][1 + i % 2]::FLOAT", COUNTED),
        ("['12e150', 'ab12'][1 + i % 2]", COUNTED),
        ("['acme', 'ACME'][1 + i % 2] COLLATE NOCASE", LABELLED),
        ("0", {"category": "b"}),
        ("0", {"entity": {"id": "supplier", "label": "b"}, "exclude": {"S1": "closed"}}),
        ("i", {"expectations": [LIMITED]}),
    ],
)
def test_an_unusual_column_gives_the_same(project, monkeypatch, column, settings):
    both_ways(spec_of_query(project, ROWS.format(f"{column} AS c"), **settings), monkeypatch)


@pytest.mark.parametrize(
    ("columns", "size", "settings"),
    [
        # The period's column is the label too.
        (
            "i % 9, DATE '2023-04-01' + (i % 9)::INT, i, i, 0",
            90,
            {"entity": {"id": "supplier", "label": "day"}},
        ),
        # No entity has a second row, and some have a gap.
        ("i, DATE '2023-04-01', nullif(i % 9, 0), i, 0", 90, {}),
        # One entity's denominators cancel out.
        ("i % 7, DATE '2023-04-01', i, i, if(i % 7 = 0, [1, 1, -2][1 + i // 7 % 3], 2)", 84, MEDIAN_RATIO),
        # The rule needs the rows in their order.
        ("i, DATE '2023-04-01' + (i % 80)::INT, i, i, i", 5_000, RISING),
    ],
)
def test_an_unusual_shape_gives_the_same(project, monkeypatch, columns, size, settings):
    query = f"FROM (SELECT {columns} FROM range({size}) AS numbers(i)) AS named(supplier, day, a, b, c)"
    both_ways(spec_of_query(project, query, **settings), monkeypatch)


def test_a_month_that_is_read_alone_is_not_taken_for_a_split_year(project, monkeypatch):
    query = ROWS.format("['2011/12', '2012/01'][1 + i % 2] AS c")
    spec = spec_of_query(project, query, period={"column": "c", "skip": ["2012-01"]})
    monkeypatch.setattr(condensing, "LEAST_ROWS", 0)
    assert list(ingest(spec, ["2011-12"]).positions) == ["2011-12"]


def test_subtotals_are_still_told_by_their_place_in_the_source(project, monkeypatch):
    members = np.random.default_rng(0).integers(10_000, 99_999, (3, 3, 3))
    values = np.concatenate([members, members.sum(axis=1, keepdims=True)], axis=1).reshape(-1, 3)
    frame = pd.DataFrame(values, columns=list("abc")).assign(supplier=list("kcgxafjydhbz"), day="2023Q2")
    spec = spec_of_query(project, "FROM kpis", indicators=dict.fromkeys("abc", "positive"))
    project.load(frame.loc[frame.index.repeat(2)])
    monkeypatch.setattr(condensing, "LEAST_ROWS", 0)
    source = ingest(spec, ["2023Q2"])
    panel = validate(source, "2023Q2", spec)
    assert source.totals
    assert panel.entities["entity"][panel.is_summary].tolist() == ["x", "y", "z"]


def test_a_code_is_asked_about_and_once_listed_is_left_out_by_the_database(project, monkeypatch):
    frame = orders()
    frame.loc[frame["day"].dt.strftime("%Y-%m").eq("2023-05").idxmax(), "gappy"] = -999
    assert both_ways(spec_of(project, frame, missing_values={"gappy": [-999]}), monkeypatch).totals
    (question,) = eigenrank.check(spec_of(project, frame), periods="2023Q2").questions
    assert question.text == "Is -999 in gappy a code for no value?"


def test_combined_rows_give_what_pandas_gives(project):
    frame = orders().assign(day="2023Q2", region="north")
    spec = spec_of(project, frame)
    values = validate(ingest(spec), "2023Q2", spec).values
    rows, full = (
        frame.groupby("supplier"),
        frame.dropna(subset="gappy").eval("both = gappy * b").groupby("supplier"),
    )
    expected = {
        "mean": rows["a"].mean(),
        "total": rows["b"].sum(),
        "gappy_total": rows["gappy"].sum(skipna=False),
        "ratio": full["gappy"].sum() / full["b"].sum(),
        "ratio_of_medians": rows["a"].median() / rows["b"].median(),
        "weighted": full["both"].sum() / full["b"].sum(),
        "p90": rows["gappy"].quantile(0.9),
        "least": rows["late"].min(),
        "complaints": rows["note"].agg(lambda notes: notes.eq("late").mean()),
    }
    assert_frame_equal(values, pd.DataFrame(expected).astype(float).reset_index(drop=True), rtol=1e-12)
