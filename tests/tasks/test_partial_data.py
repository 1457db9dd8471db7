"""A period or an entity that lacks some of its dates is not passed off as whole."""

from datetime import UTC, datetime

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import eigenrank
from eigenrank.messages.errors import NotReadyError
from eigenrank.tasks import await_period, load_spec

from helpers import NO_REFITS, evaluate, findings, spec_for, suppliers

YEARLY = {"period": {"column": "day", "frequency": "year"}, "aggregate": "sum"}


def dated(days):
    return pd.concat([suppliers(20, noise=0.1).assign(day=day) for day in days], ignore_index=True)


def months(first, last):
    return dated(map(str, pd.period_range(first, last, freq="M")))


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    ("days", "whole"),
    [
        (pd.date_range("2021-01", "2023-07", freq="MS"), ["2021", "2022"]),
        (pd.date_range("2021-01", "2023-12", freq="ME"), ["2021", "2022"]),
        (pd.date_range("2021-10", "2023-12-31", freq="W"), ["2022", "2023"]),
        (["2022Q1", "2022Q2", "2022Q3", "2022Q4", "2023Q1", "2023Q2", "2023Q3"], ["2022"]),
        (pd.date_range("2022-01", "2023-12-31", freq="ME"), ["2022", "2023"]),
        pytest.param(pd.bdate_range("2022-01-10", "2023-12-20"), ["2022", "2023"], id="holidays"),
        pytest.param(["2022-05", "2022-06", "2023-05", "2023-06"], ["2022", "2023"], id="a season"),
        pytest.param(
            [*pd.date_range("2019-01", "2022-08", freq="MS").strftime("%Y-%m"), "2023-08"],
            ["2019", "2020", "2021"],
            id="a stray date",
        ),
        pytest.param(["2022-06-30", "2023-06-30"], ["2022", "2023"], id="a date a year"),
    ],
)
def test_only_whole_periods_are_evaluated(days, whole):
    assert sorted(set(evaluate(dated(days), **YEARLY, **NO_REFITS).ranking["period"])) == whole


def test_a_partial_period_changes_no_other_even_through_a_pooled_baseline():
    short, whole = (
        evaluate(months("2021-01", end), **YEARLY, baseline="pooled") for end in ("2023-07", "2022-12")
    )
    assert_frame_equal(*(each.ranking.drop(columns="run_id") for each in (short, whole)))
    (message,) = findings(short, "partial_period")["message"]
    assert message.startswith("2023 was left out, since its dates run only from 2023-01 to 2023-07.")


@pytest.mark.parametrize(("first", "named"), [("2022-01", "2023"), ("2023-01", None)])
def test_one_that_is_named_or_alone_is_evaluated_with_a_warning(first, named):
    frame = months(first, "2023-07")
    result = eigenrank.evaluate(frame, spec_for(frame, **YEARLY), named)
    assert "only a part of 2023" in findings(result, "partial_period")["message"].item()


def test_a_scheduled_run_waits_for_the_last_months(project):
    spec, due = (
        load_spec(project.create(months("2022-01", "2023-10"), **YEARLY).spec),
        datetime(2024, 1, 2, tzinfo=UTC),
    )
    with pytest.raises(NotReadyError, match="Its last date is 2023-10"):
        await_period(spec, due)
    project.load(months("2022-01", "2023-12"))
    assert await_period(spec, due).periods == ("2023",)


@pytest.mark.parametrize(
    ("settings", "short", "verdict"),
    [({}, ["S00"], "caution"), ({"aggregate": "mean"}, [], "stable"), ({"min_rows": 12}, [], "stable")],
)
def test_a_total_over_fewer_months_than_most_have_is_not_called_stable(settings, short, verdict):
    frame = months("2023-01", "2023-12")
    result = evaluate(frame[(frame["supplier"] != "S00") | (frame["day"] < "2023-12")], **YEARLY | settings)
    assert findings(result, "uneven_total")["entity"].tolist() == short
    assert result.verdicts["verdict"].item() == verdict


def test_min_rows_does_not_excuse_repeated_rows():
    frame = months("2023-01", "2023-12")
    frame = pd.concat([frame, frame[frame["supplier"] == "S03"].head(6)])
    assert findings(evaluate(frame, **YEARLY, min_rows=12), "uneven_total")["entity"].tolist() == ["S03"]


def test_transactions_have_no_usual_number_of_rows():
    orders = months("2023-01", "2023-12").sample(frac=0.6, random_state=0)
    assert findings(evaluate(orders, **YEARLY), "uneven_total").empty


@pytest.mark.parametrize(("first", "month"), [(12, "2023-07"), (19, "2023-04")])
def test_totals_are_uneven_also_when_most_of_them_are_short(first, month):
    frame = months("2023-01", "2023-12")
    frame = frame[(frame["supplier"] >= f"S{first}") | (frame["day"] < month)]
    result = evaluate(frame, **YEARLY, accept=[{"period": 2023, "reason": "whole"}])
    assert findings(result, "uneven_total")["entity"].tolist() == [f"S{k}" for k in range(first, 20)]


def test_one_short_indicator_of_a_long_table_is_named_and_its_run_verifies(project):
    rows = months("2023-01", "2023-12").melt(["supplier", "day"], var_name="kpi")
    rows = rows.query("supplier != 'S03' or kpi != 'c' or day < '2023-12'")
    indicators = dict.fromkeys("abcd", "positive")
    project.create(
        rows, **YEARLY, indicators=indicators, long={"indicator": "kpi", "value": "value"}
    ).evaluate()
    found = project.query("SELECT entity, indicator FROM findings WHERE code = 'uneven_total'")
    assert found.to_numpy().tolist() == [["S03", "c"]]
    assert "is reproduced." in project.run("verify", "--direct")


def orders_in(*spans):
    """Ten suppliers' orders on every third day of each span."""
    days = [day for first, last in spans for day in pd.date_range(first, last, freq="3D")]
    return pd.concat([suppliers(10, seed=k).assign(day=day) for k, day in enumerate(days)], ignore_index=True)


@pytest.mark.costly_cases
@pytest.mark.parametrize(
    ("spans", "frequency", "thin"),
    [
        ([("2021-01", "2022-03-31"), ("2022-12-30", "2023-12-31")], "year", ["2022"]),
        ([("2021-01", "2022-09-30"), ("2022-12-30", "2022-12-30")], "year", ["2022"]),
        ([("2022-01", "2022-03-31"), ("2022-12-30", "2022-12-30")], "year", ["2022"]),
        ([("2022-01", "2022-04-30"), ("2022-06-30", "2022-12-31")], "quarter", ["2022-Q2"]),
        pytest.param([("2021-01", "2022-07-31"), ("2022-09", "2023-12-31")], "year", [], id="a closed month"),
        pytest.param([(f"{year}-05", f"{year}-08-31") for year in (2021, 2022)], "year", [], id="a season"),
    ],
)
def test_a_period_that_is_thin_inside_is_a_question(spans, frequency, thin):
    frame = orders_in(*spans)
    spec = spec_for(frame, period={"column": "day", "frequency": frequency}, aggregate="mean", **NO_REFITS)
    assert [each.period for each in eigenrank.check(frame, spec).questions] == thin


def test_a_thin_period_is_waited_for_and_if_named_is_not_stable_nor_in_the_pool(project):
    frame = orders_in(("2022-01", "2023-03-31"), ("2023-12-30", "2023-12-30"))
    project.create(frame, **YEARLY, baseline="pooled")
    with pytest.raises(NotReadyError, match="Is 2023 whole"):
        await_period(load_spec(project.spec), datetime(2024, 1, 2, tzinfo=UTC))
    project.evaluate("--period", "2023")
    (verdict,) = project.query("FROM verdicts").to_dict("records")
    assert "only a part of this period" in verdict["reasons"]
    assert verdict["fitted_count"] == 10
    assert "is reproduced." in project.run("verify", "--direct")
