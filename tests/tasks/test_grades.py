"""Grades, by share and by score."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eigenrank

from helpers import evaluate, quarters, suppliers

SHARES = {"levels": {"A": 0.2, "B": 0.5, "C": 0.3}}
SCORES = {"by": "score", "levels": {"C": 65, "A": 90, "B": 75}}


def test_each_level_takes_its_share_of_each_group_in_order_of_rank():
    frame = suppliers(53).assign(region=["north"] * 40 + ["south"] * 13)
    ranking = evaluate(frame, group="region", grades=SHARES).ranking
    assert ranking.groupby("group_name")["grade"].sum().tolist() == [
        "A" * 8 + "B" * 20 + "C" * 12,
        "AAABBBBBBCCCC",
    ]


def test_tied_entities_share_the_better_grade():
    frame = suppliers(10, 1).assign(a=[9, 8, 8, 8, 5, 4, 3, 3, 2, 1])
    assert evaluate(frame, grades=SHARES).ranking["grade"].sum() == "AAAABBBBCC"


@pytest.mark.parametrize("baseline", ["each", "2024Q1"])
def test_by_score_a_level_starts_at_its_lowest_score_and_below_them_all_is_no_grade(baseline):
    ranking = evaluate(quarters("2024Q1", "2024Q2"), grades=SCORES, baseline=baseline).ranking
    expected = pd.cut(ranking["score_100"], [65, 75, 90, np.inf], right=False, labels=list("CBA"))
    assert ranking["grade"].fillna("").tolist() == expected.astype("str").fillna("").tolist()
    nearness = np.abs(ranking[["score_100"]].to_numpy() - [65, 75, 90]).min(axis=1)
    assert ranking["grade_chance"][nearness > 4].min() > 0.9 > ranking["grade_chance"][nearness < 0.2].max()


def test_the_chance_is_of_the_draws_that_give_the_range():
    ranking = evaluate(suppliers(100, noise=3), grades=SHARES).ranking
    first, last = (
        ranking["grade"].map(dict(zip("ABC", ends, strict=True))) for ends in ([1, 21, 71], [20, 70, 100])
    )
    is_inside = (ranking["rank_low"] >= first) & (ranking["rank_high"] <= last)
    # A range leaves out at most a twentieth of the draws at each end.
    assert ranking["grade_chance"][is_inside].min() >= 0.9
    assert ranking["grade_chance"][~is_inside].max() < 0.96
    assert ranking["is_borderline"].tolist() == (ranking["grade_chance"] < 0.8).tolist()
    assert ranking["is_borderline"].any()


def test_moves_between_grades_and_means_by_category_reach_the_views_and_the_run_verifies(project):
    frame = quarters("2024Q1", "2024Q2").assign(size=["big", "small"] * 40)
    assert "Grades: 8 A, 20 B, 12 C" in project.create(frame, grades=SHARES, category="size").evaluate()
    rows = project.query("FROM ranking ORDER BY period, entity")
    assert rows["grade_before"][40:].tolist() == rows["grade"][:40].tolist()
    means = project.values("SELECT mean_score FROM category_means ORDER BY period, category")
    assert_allclose(means, rows.groupby(["period", "category"])["score"].mean(), atol=1e-9)
    assert project.run("verify", "--direct").count("is reproduced") == 2


@pytest.mark.parametrize(
    ("grades", "phrase"),
    [
        ({"levels": {"A": 90, "B": 75}}, "add by: score"),
        ({"by": "score", "levels": {"A": 0.2, "B": 0.8}}, "from 60 to 100"),
    ],
)
def test_shares_and_scores_that_are_mixed_up_are_refused(grades, phrase):
    with pytest.raises(eigenrank.SpecError, match=phrase):
        evaluate(suppliers(), grades=grades)
