"""`columns` and `where`: what they give, what they refuse, and that every kind of source agrees."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import eigenrank
from eigenrank.messages.errors import EigenrankError, NotReadyError
from eigenrank.sources import condensing
from eigenrank.tasks import ingest, load_spec, validate

from helpers import NO_REFITS, by_entity, evaluate, plant, quarters, suppliers

LATE = {
    "days_late": """greatest(0, date_diff('day', "Due date", Delivered))""",
    "on_time": "100 * (days_late = 0)::INT",
}


def values_of(result, indicator):
    rows = result.contributions
    return rows[rows["indicator"] == indicator].set_index("entity")["value"].sort_index()


def worked_out(expression, **columns):
    """The expression's value for each of 12 suppliers, whose further columns repeat these cells."""
    frame = suppliers(12).assign(**{name: (cells * 12)[:12] for name, cells in columns.items()})
    result = evaluate(frame, columns={"out": expression}, indicators={"out": "positive"}, **NO_REFITS)
    return values_of(result, "out").tolist()


def deliveries(n=900):
    rng = np.random.default_rng(0)
    due = pd.Timestamp("2024-01-13") + pd.to_timedelta(rng.integers(300, size=n), "D")
    return pd.DataFrame(
        {
            "supplier": rng.choice([*"ABCDEFGHIJKL", "Own"], n),
            "Due date": due,
            "Delivered": due + pd.to_timedelta(rng.integers(-5, 4, n), "D"),
            "freight": np.where(rng.random(n) < 0.1, "Included", rng.integers(10, 99, n).astype(str)),
        }
    )


@pytest.mark.parametrize("kind", ["frame", "csv", "xlsx", "parquet", "database", "large database"])
def test_every_kind_of_source_gives_what_pandas_works_out(project, monkeypatch, kind):
    frame = deliveries()
    source = {"file": project.folder / f"deliveries.{kind}"}
    if "database" in kind:
        project.load(frame)
        source = {"database": project.source, "table": "kpis"}
    elif kind != "frame":
        write = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}[kind]
        write(source["file"], index=False, **{"date_format": "%d-%b-%y"} if kind == "csv" else {})
    if kind == "large database":
        monkeypatch.setattr(condensing, "LEAST_ROWS", 0)
    spec = {
        "entity": "supplier",
        "aggregate": "mean",
        "columns": LATE | {"freight": "CASE WHEN freight = 'Included' THEN 0 ELSE freight END"},
        "where": "supplier <> 'Own'",
        "indicators": {"on_time": "positive", "days_late": "negative", "freight": "negative"},
    }
    spec = load_spec(spec if kind == "frame" else spec | {"source": source})
    ingested = ingest(spec, ["2024"], frame if kind == "frame" else None)
    late = (frame["Delivered"] - frame["Due date"]).dt.days.clip(lower=0)
    freight = frame["freight"].replace("Included", "0").astype(float)
    expected = pd.concat([100.0 * (late == 0), late, freight], axis=1).groupby(frame["supplier"]).mean()
    assert_allclose(validate(ingested, "2024", spec).values, expected.drop("Own"))
    assert bool(ingested.totals) == (kind == "large database")


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    ("expression", "cells", "expected"),
    [
        ("day(own) + year(own)", ["2-Jun-06", "30-Sep-07"], [2008, 2037]),
        ("month(own)", ["13/02/2024", "01/03/2024"], [2, 3]),
        ("month(own)", ["2024年2月13日", "2024年3月1日"], [2, 3]),
        ("hour(own)", ["2024-02-13 08:30", "2024-02-13 17:00:05"], [8, 17]),
        ("(own >= '2024-03-01')::INT", ["2/13/24", "3/1/24"], [0, 1]),
        ("own * 2", ["1,234.5", "$7"], [2469, 14]),
        ("own * 2", ["1.234,5", "7,25"], [2469, 14.5]),
        ("own * 2", ["Yes", "no"], [2, 0]),
        ("(own > 9)::INT", ["10", "2"], [1, 0]),
        ("(own >= '1000')::INT", ["$900", "$1,200"], [0, 1]),
        ("(own = '12')::INT", ["A7", "12", "13"], [0, 1, 0]),
        ("coalesce(TRY(1 / own), 7)", [0, 2], [7, 0.5]),
        ("length(own)", ["007", "12"], [3, 2]),
        ("(own LIKE 'See%')::INT", ["See above", "12", "13"], [1, 0, 0]),
        ("coalesce(TRY_CAST(own AS DOUBLE), 5)", ["See above", "1,200.5", "13"], [5, 1200.5, 13]),
        ("coalesce(greatest(0, own), 9)", [None, -1.5, 2], [9, 0, 2]),
        ("day(make_date(own, 3, 1) - 1)", [2024.0, 2023.0], [29, 28]),
        ("own * own", [np.int8(100), np.int8(3)], [10_000, 9]),
        ("own / 2", [1, 2], [0.5, 1]),
        ("own > 1", [1, 2], [0, 1]),
        ("list_sum(list_transform([own, 1], lambda k: 2 * k))", [1, 2], [4, 6]),
    ],
)
def test_cells_are_used_as_people_write_them(expression, cells, expected):
    assert worked_out(expression, own=cells)[: len(expected)] == expected


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("a +", "not valid"),
        ("aa + 1", 'no column "aa"'),
        ("sqr(a)", 'Did you mean "sqrt"'),
        ("a - avg(a)", "use aggregate"),
        ("rank() OVER (ORDER BY a)", "own row"),
        ("a + random()", "could not be repeated"),
        ("a + year(today())", "could not be repeated"),
        ("a + month(age(TIMESTAMP '2020-01-01'))", "could not be repeated"),
        ("(a >= '$1,000')::INT", "Write a number as 1000"),
        ("(a / (b - b) > 0.95)::INT", "Division by zero"),
        ("a + year(current_date)", "current_date"),
        ("a + supplier", "No function matches"),
        ("a, b", "one expression"),
        ("a FROM 'secret.csv'", "one expression"),
        ("(SELECT count(*) FROM read_csv('secret.csv'))", "no other row, table or file"),
        ("len(read_text('secret.csv'))", "not about one row"),
        ("1; COPY (SELECT 1) TO 'written.csv'", "one expression"),
    ],
)
def test_a_mistake_names_its_expression_and_touches_no_file(tmp_path, monkeypatch, expression, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret.csv").write_text("a\n1\n")
    with pytest.raises(EigenrankError) as raised:
        worked_out(expression)
    assert f"columns.out: {expression}" in str(raised.value)
    assert cause in str(raised.value)
    assert [each.name for each in tmp_path.iterdir()] == ["secret.csv"]


@pytest.mark.parametrize("is_large", [False, True])
def test_a_cell_that_cannot_be_used_names_its_row_and_the_advice_works(project, monkeypatch, is_large):
    monkeypatch.setattr(condensing, "LEAST_ROWS", 0 if is_large else 10**6)
    frame = suppliers().assign(cost=lambda rows: rows["a"].round(1).astype(str))
    frame.loc[[7, 30], "cost"] = ["Not captured", "pending approval"]
    project.create(frame, aggregate="mean", columns={"e": "cost / b"}, indicators={"e": "negative"})
    output = project.evaluate("--period", "2024", succeeds=False)
    assert 'row 8, supplier "S07", cost "Not captured"' in output
    project.configure(missing_values=json.loads(re.search("missing_values: (.*)", output)[1]))
    project.evaluate("--period", "2024")
    assert project.values("SELECT entity FROM ranking WHERE rank IS NULL ORDER BY 1") == ["S07", "S30"]


def test_a_division_by_zero_is_an_error_unless_where_drops_its_row():
    frame = suppliers().assign(count=[0, *range(1, 40)])
    settings = {"columns": {"e": "a / count"}, "indicators": {"e": "positive"}}
    with pytest.raises(EigenrankError, match=r'(?s)"S00".*Division by zero'):
        evaluate(frame, **settings)
    assert len(evaluate(frame, where="count > 0", **settings).ranking) == 39


@pytest.mark.parametrize(("where", "cause"), [("a", "true or false"), ("a < 0", "no row is left")])
def test_where_is_a_condition_that_leaves_some_rows(where, cause):
    with pytest.raises(EigenrankError, match=cause):
        evaluate(suppliers(), where=where)


@pytest.mark.parametrize("day", ["01/01/2024", "1-Jan-24", "01/02/24"])
def test_a_date_in_an_expression_is_never_compared_as_text(day):
    with pytest.raises(EigenrankError, match="'2024-01-31'"):
        evaluate(suppliers().assign(day=["25/12/2023", "13/02/2024"] * 20), where=f"day >= '{day}'")


@pytest.mark.parametrize("is_large", [False, True])
def test_rows_that_where_drops_for_an_empty_cell_are_counted(project, monkeypatch, is_large):
    monkeypatch.setattr(condensing, "LEAST_ROWS", 0 if is_large else 10**6)
    frame = suppliers().assign(state=[None, "Cancelled", *["Done"] * 18] * 2)
    project.create(frame, aggregate="mean", where="state <> 'Cancelled'").evaluate("--period", "2024")
    assert (
        "2 rows are left out"
        in project.values("SELECT message FROM findings WHERE code = 'undecided_rows'")[0]
    )
    project.configure(where="coalesce(state <> 'Cancelled', true)").evaluate("--period", "2024")
    assert project.values("SELECT count(rank) FROM ranking") == [38]


def test_a_source_without_rows_is_not_ready_whatever_its_formulas(tmp_path):
    (tmp_path / "empty.csv").write_text("supplier,Due date,Delivered\n")
    spec = {"source": {"file": tmp_path / "empty.csv"}, "entity": "supplier", "columns": LATE}
    with pytest.raises(NotReadyError):
        ingest(load_spec(spec | {"indicators": dict.fromkeys(LATE, "positive")}))


def test_a_code_for_no_value_never_enters_a_formula():
    frame = suppliers()
    frame.loc[3, "a"] = -999
    spec = {"entity": "supplier", "columns": {"e": "a + b"}, "indicators": dict.fromkeys("cde", "positive")}
    assert by_entity(eigenrank.evaluate(frame, spec | {"missing_values": [-999]}), "rank").isna()["S03"]


def test_the_entity_and_the_period_may_be_worked_out():
    frame = quarters("2024Q1", "2024Q2")
    packed = frame.assign(key=frame["supplier"] + "/" + frame["quarter"]).drop(
        columns=["supplier", "quarter"]
    )
    columns = {"supplier": "split_part(key, '/', 1)", "quarter": "split_part(key, '/', 2)"}
    assert_frame_equal(
        evaluate(packed, period="quarter", columns=columns).contributions.drop(columns="run_id"),
        evaluate(frame).contributions.drop(columns="run_id"),
    )


def test_a_long_source_is_filtered_by_its_own_columns_and_its_indicators_are_combined():
    frame = suppliers()
    long = frame.melt("supplier").assign(kind="final")
    long = pd.concat([long, long.assign(kind="draft", value=1.0)])
    settings = {"columns": {"e": "a / b"}, "indicators": dict.fromkeys("cde", "positive")}
    spec = {"entity": "supplier", **settings}
    widened = spec | {"long": {"indicator": "variable", "value": "value"}, "where": "kind = 'final'"}
    assert_allclose(by_entity(eigenrank.evaluate(long, widened)), by_entity(eigenrank.evaluate(frame, spec)))


def test_a_monitor_has_both_keys():
    frame = plant(2_000).assign(mode=["run"] * 1_500 + ["wash"] * 100 + ["run"] * 400)
    spec = {
        "time": "time",
        "variables": [*"abcd", "rise"],
        "train": {"from": "2026-01-01", "to": "2026-01-01"},
    }
    by_hand = frame.assign(rise=frame["e"] - frame["a"]).query("mode == 'run'")
    keys = {"columns": {"rise": "e - a"}, "where": "mode = 'run'"}
    found = eigenrank.fit_monitor(frame, spec | keys).score(frame)
    expected = eigenrank.fit_monitor(by_hand, spec).score(by_hand)
    assert found["t2"][1_500:1_600].isna().all()
    assert_allclose(found.loc[expected.index, ["t2", "spe"]], expected[["t2", "spe"]])


def test_factors_have_both_keys():
    frame = plant(120).assign(time=pd.date_range("2010-01-01", periods=120, freq="MS"))
    spec = {"time": "time", "variables": [*"abcd", "gap"]}
    by_hand = frame.assign(gap=frame["e"] * frame["a"]).query("time >= '2011-01-01'")
    keys = {"columns": {"gap": "e * a"}, "where": "time >= '2011-01-01'"}
    found, expected = eigenrank.find_factors(frame, spec | keys), eigenrank.find_factors(by_hand, spec)
    assert_frame_equal(found.factors, expected.factors)
