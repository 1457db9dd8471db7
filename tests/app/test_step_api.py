"""One step on a DataFrame, in one call."""

import pandas as pd
from numpy.testing import assert_allclose

import eigenrank

from helpers import evaluate, quarters, spec_for, suppliers

FRAME = pd.DataFrame({"shop": list("DCBA"), "sales": [1.0, 2, 6, None], "cost": [9.0, 7, 8, 4]})
SPEC = {"entity": "shop", "indicators": {"sales": "positive", "cost": "negative"}, "method": "equal"}


def test_screening_gives_every_entitys_standing_and_the_treated_values():
    entities, values, found = eigenrank.screen(
        FRAME, SPEC | {"missing": "median", "exclude": {"D": "closed"}}
    )
    assert entities["status"].to_dict() == {"A": "ranked", "B": "ranked", "C": "ranked", "D": "excluded"}
    assert values["sales"].to_dict() == {"A": 4, "B": 6, "C": 2}
    assert {"imputed", "excluded"} <= set(found["code"])


def test_orienting_turns_a_negative_indicator():
    assert eigenrank.orient(FRAME, SPEC).values["cost"].to_dict() == {"B": 1, "C": 2, "D": 0}


def test_scoring_takes_another_steps_values():
    entities, parts, _ = eigenrank.score(eigenrank.screen(FRAME, SPEC).values, SPEC)
    assert_allclose(parts, [[0.5, 0.25], [0.1, 0.5], [0, 0]])
    assert entities["rank"].to_dict() == {"B": 1, "C": 2, "D": 3}


def test_scores_are_those_of_a_whole_evaluation_under_the_sources_own_keys():
    frame = quarters("2024Q1", "2024Q2").assign(region=["north", "south"] * 40)
    spec = spec_for(frame, group="region", baseline="pooled")
    scores = eigenrank.score(frame, spec).entities["score"]
    assert scores.index.names == ["quarter", "region", "supplier"]
    whole = eigenrank.evaluate(frame, spec).ranking.sort_values(["period", "group_name", "entity"])
    assert_allclose(scores, whole["score"])


def test_results_can_be_written_to():
    result = evaluate(suppliers())
    for frame in (
        result.ranking,
        result.contributions,
        result.weights,
        eigenrank.screen(FRAME[:3], SPEC).values,
    ):
        frame.iloc[0] = frame.iloc[1]
        assert frame.iloc[0].equals(frame.iloc[1])
