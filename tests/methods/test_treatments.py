"""Goalposts, logs, winsorizing and interpolation."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eigenrank

from helpers import by_entity, evaluate, findings, quarters, spec_for, suppliers

HDI = {
    "entity": "country",
    "indicators": {
        "life": {"direction": "positive", "goalposts": [20, 85]},
        "expected": {"direction": "positive", "goalposts": [0, 18]},
        "schooling": {"direction": "positive", "goalposts": [0, 15]},
        "income": {"direction": "positive", "goalposts": [100, 75_000], "transform": "log"},
    },
    "dimensions": {"education": ["expected", "schooling"]},
    "method": "equal",
    "aggregation": "geometric",
}
COUNTRIES = pd.DataFrame(
    [
        ("A", 65.3, 7.9, 3.8, 3829),
        ("B", 83.2, 21.1, 12.9, 88_000),
        ("C", 54.0, 6.5, 2.1, 750),
        ("D", 74.1, 14.0, 8.3, 15_200),
        ("E", 86.0, 16.3, 13.4, 41_000),
    ],
    columns=["country", "life", "expected", "schooling", "income"],
)


@pytest.mark.parametrize("rows", [slice(None), slice(3)], ids=["all", "fewer"])
def test_the_human_development_index_is_reproduced_whoever_else_is_ranked(rows):
    frame = COUNTRIES[rows]
    health = ((frame["life"] - 20) / 65).clip(upper=1)
    education = ((frame["expected"] / 18).clip(upper=1) + frame["schooling"] / 15) / 2
    income = (np.log(frame["income"] / 100) / np.log(750)).clip(upper=1)
    assert_allclose(by_entity(eigenrank.evaluate(frame, HDI)), (health * education * income) ** (1 / 3))


def test_goalposts_of_a_negative_indicator_score_its_lower_bound_as_one():
    spec = {"entity": "country", "indicators": {"life": {"direction": "negative", "goalposts": [60, 80]}}}
    assert_allclose(by_entity(eigenrank.evaluate(COUNTRIES, spec)), [0.735, 0, 1, 0.295, 0], atol=1e-12)


@pytest.mark.parametrize(
    ("keys", "treat"),
    [
        ({"transform": "log"}, np.log),
        ({"transform": "log1p"}, np.log1p),
        ({"winsorize": 0.1}, lambda values: values.clip(*values.quantile([0.1, 0.9]))),
    ],
)
def test_a_treatment_equals_treating_the_column_beforehand(keys, treat):
    frame = suppliers().assign(a=lambda rows: np.exp(rows["a"] / 10 - 9))
    result = evaluate(frame, indicators={"a": {"direction": "negative", **keys}})
    expected = evaluate(frame.assign(a=treat(frame["a"])), indicators={"a": "negative"})
    assert_allclose(by_entity(result), by_entity(expected))


def test_a_value_that_has_no_log_is_named():
    frame = suppliers()
    frame.loc[7, "a"] = 0
    with pytest.raises(eigenrank.InputError, match="S07"):
        evaluate(frame, indicators={"a": {"direction": "positive", "transform": "log"}})


def test_a_gap_is_interpolated_in_time_carried_at_the_end_and_left_at_the_start():
    frame = quarters("2024Q1", "2024Q2", "2024Q4", "2025Q1")
    frame.loc[[0, 40, 80], "a"] = 91, np.nan, 97
    frame.loc[[1, 122], "a"] = np.nan
    result = evaluate(frame, missing="interpolate")
    values = result.contributions.query("indicator == 'a'").set_index(["period", "entity"])["value"]
    assert values["2024-Q2", "S00"] == pytest.approx(93)
    assert values["2025-Q1", "S02"] == frame.loc[82, "a"]
    assert result.ranking.query("status != 'ranked'")[["period", "entity"]].to_numpy().tolist() == [
        ["2024-Q1", "S01"]
    ]


def test_skew_treatment_counts_tied_points():
    """Six points stand out, in two values: past COINr's five, so that the indicator is logged."""
    frame = suppliers(200)
    frame.loc[:5, "a"] = [900] * 5 + [800]
    assert findings(evaluate(frame, skew="treat"), "logged")["indicator"].tolist() == ["a"]
    assert len(findings(evaluate(frame, skew="treat_distinct"), "winsorized")) == 6


@pytest.mark.parametrize(("wrong", "keys"), [(1030, {}), (150, {"range": [0, 140]})])
def test_a_gap_is_not_filled_from_a_value_that_its_own_period_refuses(wrong, keys):
    frame = quarters("2021", "2022", "2023", "2024")
    frame.loc[[0, 40, 80, 120], "a"] = 100, np.nan, wrong, 106
    spec = spec_for(frame, missing="interpolate", indicators={"a": {"direction": "positive", **keys}})
    assert (
        eigenrank.evaluate(frame, spec, "2022").contributions.query("entity == 'S00'")["value"].iloc[0] == 102
    )


def test_near_a_lower_goalpost_the_geometric_mean_is_still_the_formulas():
    frame = pd.DataFrame({"supplier": list("xyz"), "a": [0, 0.5, 60], "b": [90, 50, 60]})
    posts = {name: {"direction": "positive", "goalposts": [0, 100]} for name in "ab"}
    result = evaluate(frame, indicators=posts, method="equal", aggregation="geometric")
    assert_allclose(by_entity(result), [0, 0.05, 0.6], atol=1e-4)
