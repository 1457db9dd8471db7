import pandas as pd
import pytest

import eigenrank
from eigenrank.spec.periods import parse_period

from helpers import NO_REFITS, evaluate, quarters, spec_for, suppliers

WRITTEN = {
    "2024": ["2024", "FY2024", "2024年", " ２０２４ "],  # noqa: RUF001
    "2024-H2": ["2024H2", "h2 2024", "2024年下半年"],
    "2024-Q1": ["2024Q1", "2024-Q1", "Q1 2024", "2024 q1", "1Q2024", "2024年第1季度", "2024年一季度"],
    "2024-03": ["2024-03", "2024/3", "202403", "03/2024", "Mar 2024", "March 2024", "2024年3月", "2024M03"],
}


@pytest.mark.parametrize(
    ("written", "label"), [(form, label) for label in WRITTEN for form in WRITTEN[label]]
)
def test_periods_are_read_as_people_write_them(written, label):
    assert str(parse_period(written)) == label


@pytest.mark.parametrize("written", ["2024Q5", "2024-13", "24Q1", "2024.1", "last year", ""])
def test_what_names_no_period_is_not_guessed(written):
    assert parse_period(written) is None


def placed(day, timezone=None, **period):
    frame = suppliers(5).assign(day=day)
    result = evaluate(frame, period={"column": "day", **period}, timezone=timezone, **NO_REFITS)
    return result.ranking["period"][0], str(result.ranking["period_start"][0].date())


@pytest.mark.parametrize(
    "day", ["2024-05-17", "2024年5月17日", 20240517, pd.Timestamp("2024-05-17 09:00"), "2024-05"]
)
def test_dates_fall_into_periods_of_the_stated_frequency(day):
    assert placed(day, frequency="quarter") == ("2024-Q2", "2024-04-01")


def test_a_fiscal_year_is_named_by_its_end_unless_the_spec_says_otherwise():
    fiscal = {"frequency": "quarter", "fiscal_year_start": 4}
    assert placed("2024-05-17", **fiscal) == ("2025-Q1", "2024-04-01")
    assert placed("2024-02-17", **fiscal, fiscal_year_named_by="start") == ("2023-Q4", "2024-01-01")


def test_an_instant_belongs_to_its_period_in_the_specs_time_zone():
    instant = pd.Timestamp("2023-12-31 20:00", tz="UTC")
    assert placed(instant, "Asia/Shanghai", frequency="year")[0] == "2024"


@pytest.mark.parametrize(
    ("periods", "message"),
    [
        (["2024Q1", "soon"], '"soon" in 40 rows, first in row 41'),
        (["2024Q1", "2024"], "mixes periods of different lengths"),
        (["2024-03-31"], "frequency: quarter"),
    ],
)
def test_a_period_column_that_cannot_be_read_says_why(periods, message):
    with pytest.raises(eigenrank.InputError, match=message):
        evaluate(quarters(*periods))


def test_rank_change_is_against_the_preceding_calendar_period():
    ranking = evaluate(quarters("2023Q4", "2024Q1", "2024Q3")).ranking
    ranks, changes = (
        ranking.pivot(index="entity", columns="period", values=name) for name in ("rank", "rank_change")
    )
    assert changes["2024-Q1"].equals(ranks["2023-Q4"] - ranks["2024-Q1"])
    assert changes[["2023-Q4", "2024-Q3"]].isna().all(axis=None)
    assert ranking["score_change"].isna().all()
    assert set(ranking.query("is_latest")["period"]) == {"2024-Q3"}


def test_a_named_period_selects_rows_or_else_labels_the_run():
    for frame in (quarters("2024Q1", "2024Q2"), suppliers()):
        assert (
            eigenrank.evaluate(frame, spec_for(frame), "Q2 2024").ranking["period"].tolist()
            == ["2024-Q2"] * 40
        )
