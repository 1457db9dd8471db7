"""Findings say only what the reader can use, in the reader's names."""

import numpy as np
import pytest

from helpers import evaluate, findings, quarters, suppliers


def test_a_method_that_suits_the_data_gets_no_advice():
    assert findings(evaluate(suppliers(200)), "advice").empty


def test_stated_weights_get_no_advice_on_pca():
    result = evaluate(suppliers(8, noise=50), method="manual", weights=dict.fromkeys("abcd", 1))
    assert not result.findings["message"].str.contains("PCA|pca|Recommended").any()


def test_a_gap_that_the_chosen_treatment_cannot_fill_does_not_ask_for_a_treatment():
    frame = quarters("2024Q1")
    frame.loc[0, "a"] = np.nan
    assert "choose a treatment" in findings(evaluate(frame), "incomplete")["message"].item()
    assert "choose" not in findings(evaluate(frame, missing="previous"), "incomplete")["message"].item()


def test_indicators_that_all_correlate_are_not_said_to_have_little_in_common():
    frame = suppliers(200, noise=0.3)
    result = evaluate(frame, indicators={"a": "negative", "b": "negative"}, pca={"formula": "textbook"})
    assert not result.findings["message"].str.contains("little in common").any()


@pytest.mark.parametrize(
    "settings", [{}, {"missing": "mean", "outliers": "winsorize", "pca": {"sign": "largest"}}]
)
def test_every_finding_uses_labels(settings):
    frame = suppliers(60).eval("e = a + b / 99").assign(f=1.0)
    frame.loc[0, "a"], frame.loc[1, "c"], frame.loc[2, "d"] = np.nan, 1015, 10
    frame = frame.rename(columns=lambda name: f"col_{name}" if len(name) == 1 else name)
    indicators = {name: {"direction": "positive", "label": name[-1].upper()} for name in frame.columns[1:]}
    indicators["col_b"] |= {"direction": "negative"}
    indicators["col_d"] |= {"gate": {"min": 50}}
    result = evaluate(frame, indicators=indicators, **settings)
    assert result.findings["indicator"].nunique() >= 5
    assert not result.findings["message"].str.contains("col_").any()
    assert "col_" not in result.verdicts["reasons"].item()


def test_a_trees_reasons_name_their_dimension():
    dimensions = {"q": {"members": list("abcd"), "label": "Quality"}, "cost": {"members": ["e"]}}
    reasons = evaluate(suppliers(10, 5), dimensions=dimensions).verdicts["reasons"].item()
    assert "Quality: 10 entities for 4 indicators" in reasons


def test_rank_moves_name_their_group(project):
    frame = suppliers().assign(region=["north", "south"] * 20)
    project.create(frame, group="region").evaluate()
    frame.loc[0, "a"] -= 15
    project.load(frame)
    (moves,) = (line for line in project.evaluate().splitlines() if "moved" in line)
    assert "north" in moves


def test_one_outlier_neither_makes_nor_hides_a_reversed_direction():
    frame = suppliers()
    frame.loc[frame["a"].argmin(), "b"] = 9_876
    assert findings(evaluate(frame), "reversed_direction").empty
    reversed_ = evaluate(frame, indicators={"b": "negative"})
    assert findings(reversed_, "reversed_direction")["indicator"].tolist() == ["b"]


def test_a_direction_that_a_table_of_points_confirms_is_not_doubted():
    frame, negative = suppliers(), {"direction": "negative"}
    assert len(findings(evaluate(frame, indicators={"b": negative}), "reversed_direction")) == 1
    with_points = {"b": negative | {"points": {80: 100, 120: 0}}}
    assert findings(evaluate(frame, indicators=with_points), "reversed_direction").empty
