"""A period or an entity that lacks some of its dates is not passed off as whole."""

from dataclasses import replace
from datetime import UTC, datetime

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import eigenrank
from eigenrank.messages.errors import NotReadyError
from eigenrank.tasks import await_period, ingest, load_spec, screen, validate

from helpers import NO_REFITS, evaluate, findings, spec_for, suppliers

YEARLY = {"period": {"column": "day", "frequency": "year"}, "aggregate": "sum"}


def dated(days):
    return pd.concat([suppliers(20, noise=0.1).assign(day=day) for day in days], ignore_index=True)


def months(first, last):
    return dated(map(str, pd.period_range(first, last, freq="M")))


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
    assert message.startswith("2023 was left out, since its dates run only from 2023-01-01 to 2023-07-01.")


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
    with pytest.raises(NotReadyError, match="Its last date is 2023-10-01"):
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
    assert findings(result, "short_total")["entity"].tolist() == short
    assert result.verdicts["verdict"].item() == verdict


def test_transactions_have_no_usual_number_of_rows():
    orders = months("2023-01", "2023-12").sample(frac=0.6, random_state=0)
    assert findings(evaluate(orders, **YEARLY), "short_total").empty


def test_totals_that_were_stored_without_their_counts_of_rows_can_be_screened():
    frame = months("2023-01", "2023-12")
    spec = load_spec(spec_for(frame, **YEARLY))
    panel = validate(ingest(spec, frame=frame), "2023", spec)
    uncounted = panel.entities.assign(source_rows=pd.array([None] * 20, "Int64"))
    assert screen(replace(panel, entities=uncounted), spec).is_ranked.all()
